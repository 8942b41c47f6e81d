// Adds the whole bill, and the savings in it, to a table's advice.

import { lineCharges } from '../advice/charges.ts';
import type { Study } from '../advice/lines.ts';
import { exportCommands } from '../change/calls.ts';
import { billOf, isKnown } from '../costs/bill.ts';
import type { Outlay, PricedSaving, SavingsContext } from '../costs/savings.ts';
import { savingsOf } from '../costs/savings.ts';
import { sizeCharges } from '../costs/storage.ts';
import type { Command } from '../model/command.ts';
import type { Saving, SavingKind } from '../model/saving.ts';
import { largestFirst } from '../model/saving.ts';
import type { Advice } from './result.ts';
import { isDoubted } from './result.ts';
import { savingWords } from './words/savings.ts';

const NEEDS: Partial<Record<SavingKind, Saving['needs']>> = {
  capacity: 'setting',
  'table-class': 'setting',
  'idle-table': 'deletion',
  'unread-index': 'deletion',
};

/** A table of unknown mode is taken to be on-demand, which is what its saving is measured against. */
export const throughputNowUsd = (advice: Advice): number | null =>
  isDoubted(advice) ? null : (advice.monthlyUsd.current ?? (advice.mode === null ? advice.monthlyUsd.onDemand : null));

function commandsFor(saving: PricedSaving, { input }: Study): Command[] {
  const { info, recovery } = input;
  return saving.kind === 'idle-table' && info ? exportCommands(info, !!recovery?.hasPitr) : [];
}

export interface BillContext extends Pick<SavingsContext, 'decision' | 'hasEventAhead'> {
  /** Some of its traffic could not be read, so the cost of the rest is not its cost. */
  isPartial: boolean;
  /** Commands could reach another table of the same name. */
  isElsewhere: boolean;
}

export function withBill(advice: Advice, study: Study, context: BillContext): { advice: Advice; outlay: Outlay } {
  const { isPartial, isElsewhere } = context;
  const nowUsd = isPartial && advice.mode !== 'provisioned' ? null : throughputNowUsd(advice);
  const sizes = sizeCharges(study);
  const throughput = study.lines.flatMap((line) => lineCharges(line, line.current));
  const bill = billOf([...throughput, ...sizes], nowUsd);
  const today = [...throughput, ...sizes.filter(isKnown)];
  if (nowUsd === null) return { advice: { ...advice, bill }, outlay: { today: [], least: [] } };
  const isSizeKnown = bill.some(({ item, monthlyUsd }) => item === 'storage' && monthlyUsd !== null);
  const decision = advice.verdict === 'undecided' ? null : context.decision;
  const { savings, ...outlay } = savingsOf(study, { ...context, decision, today, isSizeKnown });
  const worded = savings.map((saving): Saving => {
    const { kind, monthlyUsd, aloneMonthlyUsd, isUnchecked } = saving;
    return {
      ...{
        table: advice.name,
        index: 'change' in saving ? saving.change.index : 'index' in saving ? saving.index : null,
      },
      ...{ kind, monthlyUsd, aloneMonthlyUsd, isUnchecked },
      basis: advice.mode === null ? 'assumed' : 'estimated',
      needs: NEEDS[kind] ?? 'code',
      ...savingWords(saving, study, advice),
      commands: isElsewhere ? [] : commandsFor(saving, study),
    };
  });
  return { advice: { ...advice, bill, savings: worded.sort(largestFirst) }, outlay };
}
