// A table's savings, each as a change to its charges. They are made in turn, so that none is counted twice:
// first the capacity advice, then what can be deleted, then the changes of design, and last the table class.

import type { Charge } from '../advice/charges.ts';
import { forfeitUsd, reservableUnitsOf, throughputUsd, totalUsd } from '../advice/charges.ts';
import type { Costed } from '../advice/costed.ts';
import type { Choice, Decision } from '../advice/decision.ts';
import { chargesOf } from '../advice/decision.ts';
import type { PricedLine, Study } from '../advice/lines.ts';
import type { PlannedLine } from '../advice/plan.ts';
import { cents } from '../base/text.ts';
import type { Prices, TableClass } from '../formulas/prices.ts';
import { onDemandMonthlyUsd, pricesFor, provisionedMonthlyUsd } from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import type { DesignChange, DesignKind, KeptShare, Saving } from '../model/saving.ts';
import type { Unused } from './unused.ts';
import { unusedParts } from './unused.ts';
/** What the saving is, for its words. */
export type SavingFacts = Pick<Saving, 'index'> &
  (
    | { kind: 'capacity' }
    | ({ kind: 'idle-table' | 'unread-index' } & Unused)
    | { kind: DesignKind; change: DesignChange }
    | { kind: 'table-class'; to: TableClass; storageUsd: number; throughputUsd: number }
  );

export type PricedSaving = SavingFacts & Pick<Saving, 'monthlyUsd' | 'aloneMonthlyUsd' | 'isUnchecked'>;

/** What a table is charged today, and once all of its savings are made. */
export interface Outlay {
  today: Charge[];
  least: Charge[];
}

interface SavingMove {
  facts: SavingFacts;
  next: (charges: Charge[]) => Charge[];
  /** Where it does not act on today's charges as it does on the later ones. */
  alone?: Charge[];
}

const scaled = (charge: Charge, factor: number): Charge => ({
  ...charge,
  monthlyUsd: charge.monthlyUsd * factor,
  reservableUnits: (charge.reservableUnits ?? 0) * factor,
});

/** Backups outlive their table. */
const deletion = (unused: Unused): SavingMove => ({
  facts: { kind: unused.index === null ? 'idle-table' : 'unread-index', ...unused },
  next: (charges) =>
    charges.map((charge) => {
      const isGone = unused.index === null ? charge.item !== 'backups' : charge.index === unused.index;
      return isGone ? { ...scaled(charge, charge.endedShare ?? 0), endedShare: 1 } : charge;
    }),
});

/**
 * The share of a line's cost that follows its writes. Provisioned capacity falls only as far as its plan would, which
 * scales with the traffic down to one unit, and not at all while it is held.
 */
function followingShare(line: PlannedLine | undefined, provisioned: Costed | null | undefined): number {
  if (!line || !provisioned) return Number(!!line);
  const units = Math.min(line.plan.meanCapacity, provisioned.meanCapacity);
  return line.hold || !line.usage ? 0 : Math.max(0, units - 1) / provisioned.meanCapacity;
}

function redesigns({ input }: Study, decision: Decision | null, today: Charge[], advised: Choice): SavingMove[] {
  const isPerRequest = !decision && input.info?.mode !== 'provisioned';
  const factorOf = (
    kept: readonly KeptShare[],
    { index, operation, endedShare = 0 }: Charge,
    choice: Choice,
  ): number => {
    const line = decision?.lines.find((one) => one.index === index && one.operation === 'write');
    const cut = operation === 'write' ? 1 - (kept.find((one) => one.index === index)?.share ?? 1) : 0;
    return 1 - cut * (1 - endedShare) * (isPerRequest ? 1 : followingShare(line, line && choice(line)));
  };
  return (input.designChanges ?? []).map((change, i, all) => ({
    facts: { kind: change.kind, index: change.index, change },
    next: (charges) =>
      charges.map((one) =>
        scaled(
          one,
          factorOf(change.keptTogether, one, advised) / (factorOf(all[i - 1]?.keptTogether ?? [], one, advised) || 1),
        ),
      ),
    alone: today.map((one) =>
      scaled(
        one,
        factorOf(change.keptAlone, one, ({ current }) => current),
      ),
    ),
  }));
}

function reclassing({ config, prices }: Study, to: TableClass, today: Charge[], modes: CapacityMode[]): SavingMove {
  const inClass = (charges: Charge[], mode: CapacityMode): Charge[] =>
    charges.map((charge) => {
      const now = prices.find(({ region }) => region === charge.region);
      if (!now || now.tableClass === to || !['throughput', 'storage'].includes(charge.item)) return charge;
      const { operation } = charge;
      const unitUsd = (one: Prices): number =>
        operation
          ? (mode === 'on-demand' ? onDemandMonthlyUsd : provisionedMonthlyUsd)(one, operation, 1)
          : one.gbMonth;
      const factor = unitUsd(pricesFor(now.region, to, config.prices)) / (unitUsd(now) || 1);
      return { ...scaled(charge, factor), reservableUnits: 0 };
    });
  const storageUsd = totalUsd(today.filter(({ item }) => item === 'storage'));
  return {
    facts: { kind: 'table-class', index: null, to, storageUsd, throughputUsd: throughputUsd(today) },
    next: (charges) => inClass(charges, modes[1]),
    alone: inClass(today, modes[0]),
  };
}

/** Its latest traffic costs well over its history's, and by enough to matter. */
const isRising = ({ onDemand: { monthlyUsd, lastWeekUsd, latestUsd } }: PricedLine): boolean =>
  Math.max(lastWeekUsd, latestUsd) > 1.25 * monthlyUsd + 1;

/** The settings that a table has once its advice is followed. */
const advisedChoice = ({ action, verdict }: Decision): Choice =>
  action === 'keep' ? ({ current }) => current : ({ plan }) => (verdict === 'provisioned' ? plan : null);

export interface SavingsContext {
  /** Null when there is no verdict. */
  decision: Decision | null;
  /** Those that are known. */
  today: Charge[];
  mayDelete: boolean;
  mayReclass: boolean;
}

export function savingsOf(study: Study, context: SavingsContext): Outlay & { savings: PricedSaving[] } {
  const { input, config, lines } = study;
  const { decision, today, mayDelete, mayReclass } = context;
  const advised = decision ? advisedChoice(decision) : () => null;
  const paidUsd = (charges: Charge[]): number => totalUsd(charges) + forfeitUsd(today, charges, input.headroom);
  const isUnchecked = (from: Charge[], to: Charge[]): boolean =>
    !input.headroom &&
    (throughputUsd(to) < throughputUsd(from) - 0.005 || reservableUnitsOf(to) < reservableUnitsOf(from));
  const savings: PricedSaving[] = [];
  let least = decision
    ? [...today.filter(({ item }) => item !== 'throughput'), ...chargesOf(decision.lines, advised)]
    : today;
  if (decision && decision.savingUsd > 0) {
    const { savingUsd: monthlyUsd } = decision;
    savings.push({
      kind: 'capacity',
      index: null,
      monthlyUsd,
      aloneMonthlyUsd: monthlyUsd,
      isUnchecked: !input.headroom,
    });
  }
  function make({ facts, next, alone = next(today) }: SavingMove, leastUsd: number): void {
    const after = next(least);
    const [monthlyUsd, aloneMonthlyUsd] = [paidUsd(least) - paidUsd(after), totalUsd(today) - paidUsd(alone)].map(
      cents,
    );
    if (monthlyUsd < Math.max(0.01, leastUsd)) return;
    savings.push({ ...facts, monthlyUsd, aloneMonthlyUsd, isUnchecked: isUnchecked(least, after) });
    least = after;
  }

  const { minSavingUsd } = config.advice;
  const unused = decision && mayDelete ? unusedParts(input, lines).filter(({ doubt }) => !doubt) : [];
  for (const part of unused) make(deletion(part), minSavingUsd);
  for (const move of redesigns(study, decision, today, advised)) make(move, 0);
  // The class can change only twice in 30 days, so it rests on settled traffic alone.
  const isSettled = decision && !decision.costs.hold && lines.every((one) => one.usage && !isRising(one));
  if (isSettled && mayReclass && input.info) {
    const to = input.info.tableClass === 'standard' ? 'infrequent-access' : 'standard';
    make(reclassing(study, to, today, [input.info.mode, decision.verdict]), minSavingUsd);
  }
  return { savings, today, least };
}
