// Only the chosen table is drawn, which keeps a large fleet quick. The focus follows the choice.
import { EVERY_TABLE, go, onAddressChange, onReturnToTable, readAddress } from './address.ts';
import { button, type Child, element, withAttributes } from './dom.ts';
import type { RankedTable } from './standing.ts';
import { tableDetail } from './table-detail.ts';

function detailsFor(name: string, tables: readonly RankedTable[]): Child[] {
  if (name === EVERY_TABLE) return tables.map(tableDetail);
  const chosen = name ? tables.find(({ advice }) => advice.name === name) : tables[0];
  if (chosen) return [tableDetail(chosen)];
  return [withAttributes(element('h2.chapter', `This report has no table "${name}".`), { tabindex: -1 })];
}

/** `ranking` is the list that the reader goes back to. */
export function chosenTable(tables: readonly RankedTable[], ranking: HTMLElement): HTMLElement {
  const holder = element('div');
  const chapter = element('div', element('div.controls', button('↑ Back to the list', leave)), holder);
  let [shown, origin]: [string, HTMLElement | null] = [readAddress().table, null];

  function focusChosen(): void {
    holder.querySelector('h2')?.focus({ preventScroll: true });
    chapter.scrollIntoView();
  }

  function focusOrigin(): void {
    const target = origin?.checkVisibility() ? origin : ranking.querySelector('h2');
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: 'center' });
  }

  function leave(): void {
    if (shown) go({ table: '' });
    else focusOrigin();
  }

  onAddressChange(() => {
    const { table } = readAddress();
    if (table === shown) return;
    shown = table;
    holder.replaceChildren(...detailsFor(table, tables));
    (table ? focusChosen : focusOrigin)();
  });
  onReturnToTable(() => setTimeout(focusChosen));
  addEventListener('click', ({ target }) => {
    if (target instanceof HTMLAnchorElement) origin = target;
  });

  holder.append(...detailsFor(shown, tables));
  // The browser would otherwise scroll away from the focus after Back or a reload.
  history.scrollRestoration = 'manual';
  if (shown) addEventListener('load', focusChosen);
  return chapter;
}
