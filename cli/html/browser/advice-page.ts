// The advice on the tables that the address asks for. Only the chosen one is drawn in full, which keeps a large fleet quick.

import { adviceBlocks } from '../../../shared/report/advice.ts';
import { adviceHead, tableHead } from '../../../shared/report/advice-head.ts';
import { type Content, heading, notesSection } from '../../../shared/report/blocks.ts';
import type { AdviceView, FleetTable } from '../../../shared/report/fleet.ts';
import { fleetSummary, fleetSums, missingSection, onlyTable } from '../../../shared/report/fleet.ts';
import { EVERY_TABLE, readAddress } from './address.ts';
import { draw } from './blocks.ts';
import { button, element } from './dom.ts';
import { filtered } from './filter.ts';
import { leaveTable } from './navigation.ts';
import type { PagePart } from './summary.ts';
import { tableList } from './table-list.ts';

const article = (...content: Content[]): HTMLElement => element('article', ...draw(content));

function chosenTables(tables: readonly FleetTable[], name: string): HTMLElement[] {
  const chosen = name ? tables.filter(({ advice }) => [advice.name, EVERY_TABLE].includes(name)) : tables.slice(0, 1);
  if (chosen.length === 0) return [article(heading(`None of these tables is "${name}".`))];
  return chosen.map((table) => article(tableHead(table), adviceBlocks(table, 'full')));
}

export function advicePart(whole: AdviceView): PagePart {
  const opening = draw(missingSection(whole.missing));
  if (whole.tables.length === 1)
    return { ...adviceHead(whole), body: [...opening, article(tableHead(whole.tables[0]), onlyTable(whole, 'full'))] };
  const address = readAddress();
  const tables = filtered(whole.tables, address.filter);
  if (tables.length === 0) {
    const headline = { tone: 'warning', text: `No table matches "${address.filter}".` } as const;
    return { headline, places: [], span: null, tiles: [], body: opening };
  }
  const isPart = tables.length < whole.tables.length;
  const view = { ...whole, tables, ...(isPart && { commitments: undefined, check: null }) };
  return {
    ...adviceHead(view),
    body: [
      ...opening,
      ...draw(fleetSummary(view)),
      tableList(tables, address),
      ...draw(fleetSums(view)),
      element(
        'div.chosen',
        element('div.controls', button('↑ Back to the list', leaveTable)),
        ...chosenTables(tables, address.table),
      ),
      ...draw(notesSection(whole.notes, 'Notes on the whole fleet')),
    ],
  };
}
