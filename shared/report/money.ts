// What the tables cost and what could be saved. Neither figure counts a table whose numbers are in doubt.

import { sum, when } from '../base/lists.ts';
import { count, sentences, usd } from '../base/text.ts';
import { fleetBill } from '../fleet/bills.ts';
import { costOf } from '../fleet/spend.ts';
import { isJudged } from '../fleet/standing.ts';
import type { Advice } from '../review/result.ts';
import { actionText } from '../review/wording.ts';
import { tablesText } from './attention.ts';
import { billLinesText } from './bill.ts';
import type { Basis, Tile } from './page.ts';

/** A table of unknown mode is taken to be on-demand today. */
const isAssumed = ({ mode }: Advice): boolean => mode === null;

const basisOf = (all: readonly Advice[]): Basis => (all.some(isAssumed) ? 'assumed' : 'estimated');

export function assumptionTexts(all: readonly Advice[], isComplete: boolean): string[] {
  const assumed = all.filter((one) => costOf(one) && isAssumed(one));
  return sentences(
    !isComplete && 'What could not be read is not in these figures.',
    assumed.length > 0 && `These figures assume on-demand today for ${tablesText(assumed)} without a description.`,
  );
}

/** A saving is net of these. */
export function dearerTexts(all: readonly Advice[]): string[] {
  const dearer = all.filter((one) => costOf(one) && one.savingMonthlyUsd < 0);
  const moreUsd = -sum(dearer.map((one) => one.savingMonthlyUsd));
  return when(
    dearer.length > 0,
    `These figures include ${usd(moreUsd)} a month more for ${tablesText(dearer)} that the advice makes more expensive.`,
  );
}

export function costTile(all: readonly Advice[], isComplete: boolean): Tile {
  const [title, bill] = ['Cost', fleetBill(all)];
  if (bill.monthlyUsd === null) return { title, figure: 'Not known', remarks: ['The data is missing or in doubt.'] };
  const remarks = [`Of that: ${billLinesText(bill)}`, ...assumptionTexts(all, isComplete)];
  return { title, figure: `${usd(bill.monthlyUsd)} a month`, basis: basisOf(all.filter(costOf)), remarks };
}

export function savingTile(all: readonly Advice[]): Tile {
  const [judged, { savings, savingMonthlyUsd }] = [all.filter((one) => isJudged(one) && costOf(one)), fleetBill(all)];
  const title = 'Could be saved';
  if (judged.length + savings.length === 0)
    return { title, figure: 'Not known', remarks: ['No saving is claimed without sound data.'] };
  const dearer = judged.filter((one) => one.savingMonthlyUsd < 0);
  const addedUsd = -sum(dearer.map((one) => one.savingMonthlyUsd));
  const smallUsd = sum(judged.map((one) => one.smallSavingMonthlyUsd));
  const isHeld = judged.some((one) => one.isHeld);
  const caveats = sentences(
    judged.some((one) => one.mayBeFreeTier && one.savingMonthlyUsd > 0) &&
      'The free tier may already cover some of the saving.',
    savings.some(({ isUnchecked }) => isUnchecked) && 'It is unchecked against reserved capacity and Savings Plans.',
    smallUsd > 0 && `Changes too small to advise would save an estimated ${usd(smallUsd)} a month.`,
    isHeld && 'A change that waits for an event to pass is not counted.',
  );
  const repairs =
    dearer.length === 1
      ? `The advice for ${dearer[0].name}: ${actionText(dearer[0])}.`
      : `By raising the capacity of ${tablesText(dearer)}.`;
  if (savings.length === 0)
    return dearer.length > 0
      ? {
          title: 'The advice adds',
          figure: `${usd(addedUsd)} a month`,
          basis: basisOf(dearer),
          remarks: [repairs, ...caveats],
        }
      : { title, figure: isHeld ? 'Nothing yet' : 'Nothing advised', remarks: caveats };
  const [best] = savings;
  const remarks = sentences(
    savings.length > 1
      ? `By ${count(savings.length)} changes. The largest is to ${best.table}: ${best.title}.`
      : `${best.table}: ${best.title}.`,
    dearer.length > 0 &&
      `Against that, ${usd(addedUsd)} a month more is advised for ${tablesText(dearer)} that lack${dearer.length > 1 ? '' : 's'} capacity.`,
    caveats,
  );
  return {
    title,
    figure: `${usd(savingMonthlyUsd)} a month`,
    basis: basisOf(all.filter((one) => one.savings.length > 0)),
    remarks,
  };
}
