// Adds the whole bill, and the savings in it, to a table's advice.

import { lineCharges } from '../advice/charges.ts';
import type { Decision } from '../advice/decision.ts';
import type { Study } from '../advice/lines.ts';
import type { AdvisedChange } from '../advice/proposal.ts';
import { advisedChange, classProposal } from '../advice/proposal.ts';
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

/** Someone may paste it and nothing else, so it has to pay alone. */
function classChangeOf({ input }: Study, decision: Decision | null, savings: PricedSaving[]): AdvisedChange | null {
  const saving = savings.find((one) => one.kind === 'table-class');
  const proposal = decision && saving && saving.aloneMonthlyUsd > 0 && classProposal(input, decision, saving.to);
  return proposal && 'change' in proposal ? advisedChange(proposal) : null;
}

export interface BillContext extends Pick<SavingsContext, 'decision' | 'hasEventAhead'> {
  /** Commands could reach another table of the same name. */
  isElsewhere: boolean;
}

export function withBill(advice: Advice, study: Study, context: BillContext): { advice: Advice; outlay: Outlay } {
  const { info, recovery } = study.input;
  const [nowUsd, sizes] = [throughputNowUsd(advice), sizeCharges(study)];
  const throughput = study.lines.flatMap((line) => lineCharges(line, line.current));
  const bill = billOf([...throughput, ...sizes], nowUsd);
  if (nowUsd === null) return { advice: { ...advice, bill }, outlay: { today: [], least: [] } };

  const today = [...throughput, ...sizes.filter(isKnown)];
  const isSizeKnown = bill.some(({ item, monthlyUsd }) => item === 'storage' && monthlyUsd !== null);
  const decision = advice.verdict === 'undecided' ? null : context.decision;
  const { savings: priced, ...outlay } = savingsOf(study, { ...context, decision, today, isSizeKnown });
  const classChange = context.isElsewhere ? null : classChangeOf(study, decision, priced);
  const commands: Partial<Record<SavingKind, Command[]>> = {
    'idle-table': info && !context.isElsewhere ? exportCommands(info, !!recovery?.hasPitr) : [],
  };
  const savings = priced.map((saving): Saving => {
    const { kind, index, monthlyUsd, aloneMonthlyUsd, isUnchecked } = saving;
    return {
      ...{ table: advice.name, index, kind, monthlyUsd, aloneMonthlyUsd, isUnchecked },
      basis: advice.mode === null ? 'assumed' : 'estimated',
      needs: NEEDS[kind] ?? 'code',
      ...savingWords(saving, study, advice, decision),
      commands: commands[kind] ?? [],
    };
  });
  return { advice: { ...advice, bill, classChange, savings: savings.sort(largestFirst) }, outlay };
}
