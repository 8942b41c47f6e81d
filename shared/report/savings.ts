// The one layout of a saving, and of a ranked list of them, in every output.

import { count, sentences, usd } from '../base/text.ts';
import type { Saving } from '../model/saving.ts';
import type { Block, Content } from './blocks.ts';
import { commands, labelled, paragraph, section } from './blocks.ts';
import { figures, gridOf, tableLink, words } from './columns.ts';

const NEEDS_TEXT: Record<Saving['needs'], string> = {
  setting: 'a setting',
  code: 'a code change',
  deletion: 'a deletion',
};

export const UNCHECKED_TEXT =
  '"Unchecked": reserved capacity or a Savings Plan that you already hold could take it away.';

/** `firstRank` is for the later part of a list. `isLinked` is for a page that has each table's advice. */
export const savingsGrid = (
  savings: readonly Saving[],
  { firstRank = 1, isLinked = true, isOfOneTable = false } = {},
): Block[] =>
  gridOf('Savings', savings, [
    figures('#', (one) => count(firstRank + savings.indexOf(one))),
    figures('A month', ({ monthlyUsd }) => usd(monthlyUsd)),
    words('Table', ({ table }) => (isOfOneTable ? null : isLinked ? tableLink(table) : table)),
    words('What to do', ({ title }) => title),
    words('It takes', ({ needs }) => NEEDS_TEXT[needs]),
    words(
      'Note',
      (one) => sentences(one.basis === 'assumed' && 'assumed', one.isUnchecked && 'unchecked').join(', ') || null,
    ),
  ]);

export const uncheckedNote = (savings: readonly Saving[]): Content =>
  savings.some(({ isUnchecked }) => isUnchecked) && paragraph(UNCHECKED_TEXT, 'dim');

function aloneText({ monthlyUsd, aloneMonthlyUsd }: Saving): string | false {
  const alone = aloneMonthlyUsd > 0 ? `save ${usd(aloneMonthlyUsd)}` : `cost ${usd(-aloneMonthlyUsd)} more`;
  return (
    Math.abs(aloneMonthlyUsd - monthlyUsd) > 0.015 &&
    `The figure is what it adds to the table's other changes. Alone, it would ${alone}.`
  );
}

/** Its evidence and its risk. */
export const savingGrounds = (saving: Saving): Content => [
  sentences(saving.evidence, aloneText(saving)).join(' '),
  labelled('Risk', saving.risk),
];

/** `after` is for the change of a setting. */
export function savingSection(saving: Saving, { before, after }: { before?: Content; after?: Content } = {}): Block[] {
  const { title, monthlyUsd, needs, kind, basis, isUnchecked } = saving;
  const amount = `an ${basis} ${usd(monthlyUsd)} a month${isUnchecked ? ' (unchecked)' : ''}`;
  return section(
    { title: `${title}: ${NEEDS_TEXT[needs]} that saves ${amount}`, tag: kind },
    before,
    savingGrounds(saving),
    saving.commands.length > 0 && [
      'Put in your own bucket. These commands delete nothing:',
      commands(...saving.commands),
    ],
    after,
  );
}
