// Adds the whole bill, and the savings in it, to a table's advice.

import { lineCharges } from '../advice/charges.ts';
import type { Decision } from '../advice/decision.ts';
import type { Study } from '../advice/lines.ts';
import type { AdvisedChange } from '../advice/proposal.ts';
import { advisedChange, classProposal } from '../advice/proposal.ts';
import { cents, usd } from '../base/text.ts';
import { exportCommands } from '../change/calls.ts';
import type { PlannedEvent } from '../config/events.ts';
import { billOf, isKnown } from '../costs/bill.ts';
import type { Outlay, PricedSaving, SavingsContext } from '../costs/savings.ts';
import { savingsOf } from '../costs/savings.ts';
import { sizeCharges } from '../costs/storage.ts';
import { HOLDS_WITHIN_MS } from '../events/ahead.ts';
import type { Command } from '../model/command.ts';
import type { Finding } from '../model/finding.ts';
import type { Saving, SavingKind } from '../model/saving.ts';
import { largestFirst, savedUsd } from '../model/saving.ts';
import { idleSwitchOf } from '../rules/waste.ts';
import { worded } from '../rules/worded.ts';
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

export interface BillContext extends Pick<SavingsContext, 'decision'> {
  /** The next one that is planned for the table. */
  event: PlannedEvent | undefined;
  /** Commands could reach another table of the same name. */
  isElsewhere: boolean;
}

export function withBill(advice: Advice, study: Study, context: BillContext): { advice: Advice; outlay: Outlay } {
  const { info, recovery, span } = study.input;
  const [nowUsd, sizes] = [throughputNowUsd(advice), sizeCharges(study)];
  const throughput = study.lines.flatMap((line) => lineCharges(line, line.current));
  const bill = billOf([...throughput, ...sizes], nowUsd);
  if (nowUsd === null) return { advice: { ...advice, bill }, outlay: { today: [], least: [] } };

  const today = [...throughput, ...sizes.filter(isKnown)];
  const isSizeKnown = bill.some(({ item, monthlyUsd }) => item === 'storage' && monthlyUsd !== null);
  const decision = advice.verdict === 'undecided' ? null : context.decision;
  // What an event is going to need is not deleted, and its throughput is not made dearer.
  const { event } = context;
  const isEventNear = !!event && event.fromMs - span.untilMs <= HOLDS_WITHIN_MS;
  const savingsWith = (mayDelete: boolean, mayReclass: boolean) =>
    savingsOf(study, { decision, today, mayDelete, mayReclass: mayReclass && isSizeKnown });
  const { savings: priced, ...outlay } = savingsWith(!event, !isEventNear);
  const waitingUsd = event ? cents(savedUsd(savingsWith(true, true).savings) - savedUsd(priced)) : 0;
  const waiting = event &&
    waitingUsd > 0 && {
      isHeld: true,
      notes: [
        `A deletion or a change of class would save ${usd(waitingUsd)} a month, and waits until after ${event.name}.`,
        ...advice.notes,
      ],
    };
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
  return { advice: { ...advice, ...waiting, bill, classChange, savings: savings.sort(largestFirst) }, outlay };
}

/** A young table has no verdict, but its finding can still offer the largest saving of all. */
export function earlySavings({ name }: Advice, { input }: Study, findings: readonly Finding[]): Saving[] {
  return findings.flatMap((finding): Saving | [] => {
    const monthlyUsd = -(idleSwitchOf(finding)?.addsMonthlyUsd ?? 0);
    if (monthlyUsd <= 0) return [];
    return {
      ...{ table: name, index: null, kind: 'capacity', monthlyUsd, aloneMonthlyUsd: monthlyUsd },
      ...{ isUnchecked: !input.headroom, basis: 'estimated', needs: 'setting', commands: [] },
      title: 'Switch to on-demand',
      evidence: worded(finding).evidence,
      risk: 'The table is under a week old, so this traffic may not last. The bill then follows it.',
    };
  });
}
