import { plural, usd } from '../../base/text.ts';
import { type Saving, savedUsd } from '../../model/saving.ts';
import { atMost, type Content, section } from '../blocks.ts';
import type { Tile } from '../page.ts';
import { savingSection, savingsGrid, uncheckedNote } from '../savings.ts';

const LISTED = 20;
const DETAILED = 4;

const basisOf = (savings: readonly Saving[]): Saving['basis'] =>
  savings.some(({ basis }) => basis === 'assumed') ? 'assumed' : 'estimated';

export const wasteText = (savings: readonly Saving[]): string =>
  `${plural(savings.length, 'change')} to the writes could save an ${basisOf(savings)} ${usd(savedUsd(savings))} a month`;

export const wasteTiles = (savings: readonly Saving[]): Tile[] =>
  savings.slice(0, 1).map(({ title }) => ({
    title: 'Write waste',
    figure: `${usd(savedUsd(savings))} a month`,
    basis: basisOf(savings),
    remarks: [`The largest saving: ${title}.`],
  }));

export function wasteSections(savings: readonly Saving[]): Content {
  const [listed, more] = atMost(LISTED, savings, '; --json lists them all');
  const hasTables = savings.some(({ table }) => table !== savings[0].table);
  return [
    section('Write waste', savingsGrid(listed, { isLinked: false }), more, uncheckedNote(savings)),
    savings
      .slice(0, DETAILED)
      .map((one) => savingSection(hasTables ? { ...one, title: `${one.table}: ${one.title}` } : one)),
  ];
}
