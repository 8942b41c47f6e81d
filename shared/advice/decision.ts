// Weighs a table's planned lines, and settles what it should do.

import { sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { shareAbove } from '../capacity/simulate.ts';
import { hasUnknownSchedule } from '../capacity/targets.ts';
import type { Refusal } from '../change/change.ts';
import { blocksSwitch } from '../change/duty.ts';
import type { ChangeRules } from '../change/rules.ts';
import type { PlannedEvent } from '../config/events.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import type { Headroom } from '../model/bill.ts';
import type { Charge } from './charges.ts';
import { forfeitUsd, lineCharges } from './charges.ts';
import type { Cost, Costed } from './costed.ts';
import type { AdviceInput, PricedLine } from './lines.ts';
import { type PlannedLine, retuned, unlessFaulty } from './plan.ts';
import { type Comparison, chooseVerdict, type Ground, lasts, type Margin, type Verdict } from './verdict.ts';

export interface Decision extends Verdict {
  costs: Comparison;
  /** In a retune, a line that is left alone has today's settings as its plan. */
  lines: PlannedLine[];
  /** What the table costs once the advice is followed. */
  nextUsd: number;
  /** Against the cost now, or against on-demand when that is unknown. */
  savingUsd: number;
  rules: ChangeRules;
  headroom: Headroom | undefined;
  /** Only its faults are mended for now. */
  leavesSavings?: boolean;
  /** Why the gate would not pass the change that was chosen. */
  refusal?: Refusal;
  /** The change that would be advised, were it not for an event. */
  held?: Omit<Verdict, 'ground'> & { event: PlannedEvent; savingUsd: number };
}

/** A record of provisioned capacity shows the mode as well as a description does. */
export const modeOf = ({ info }: AdviceInput, lines: readonly PricedLine[]): CapacityMode | null =>
  info?.mode ?? (lines.every(({ current }) => current) ? 'provisioned' : null);

export const costOf = (parts: readonly Cost[]): Cost => ({
  monthlyUsd: cents(sum(parts.map(({ monthlyUsd }) => monthlyUsd))),
  lastWeekUsd: sum(parts.map(({ lastWeekUsd }) => lastWeekUsd)),
  latestUsd: sum(parts.map(({ latestUsd }) => latestUsd)),
});

export function currentCostOf(lines: readonly PricedLine[]): Cost | null {
  const parts = lines.map(({ current }) => current);
  return parts.every((part) => part !== null) ? costOf(parts) : null;
}

export const onDemandCostOf = (lines: readonly PricedLine[]): Cost => costOf(lines.map(({ onDemand }) => onDemand));

/** The maximum that on-demand would have: its own, or the owner's cap on today's capacity. */
export const onDemandCapOf = ({ control, cap, limits }: PlannedLine): number | null =>
  control.kind === 'on-demand' ? control.max : cap && limits.max;

/** The settings of each line. Null is on-demand. */
export type Choice = (line: PlannedLine) => Costed | null;

export const chargesOf = (lines: readonly PlannedLine[], choice: Choice): Charge[] =>
  lines.flatMap((line) => lineCharges(line, choice(line)));

export const forfeitOf = ({ lines, headroom }: Pick<Decision, 'lines' | 'headroom'>, choice: Choice): number =>
  forfeitUsd(
    chargesOf(lines, ({ current }) => current),
    chargesOf(lines, choice),
    headroom,
  );

/** What the owner would pay, which includes whatever is prepaid and would go unused. */
export function costWith(table: Pick<Decision, 'lines' | 'headroom'>, choice: Choice): Cost {
  const lostUsd = forfeitOf(table, choice);
  const lost = { monthlyUsd: lostUsd, lastWeekUsd: lostUsd, latestUsd: lostUsd };
  return costOf([...table.lines.map((line) => choice(line) ?? line.onDemand), lost]);
}

/** A repair is advised whatever it costs, so the history may promise it a saving that today's traffic does not. */
function outcomeOf(from: Cost, to: Cost, ground: Ground): Pick<Decision, 'nextUsd' | 'savingUsd'> {
  const isStale = ground === 'fault' && to.monthlyUsd < from.monthlyUsd && !lasts(from, to);
  const nextUsd = isStale ? cents(from.monthlyUsd + to.latestUsd - from.latestUsd) : to.monthlyUsd;
  return { nextUsd, savingUsd: cents(from.monthlyUsd - nextUsd) };
}

export function decide(input: AdviceInput, planned: PlannedLine[], rules: ChangeRules, margin: Margin): Decision {
  const { headroom } = input;
  const [current, onDemand] = [currentCostOf(planned), costWith({ lines: planned, headroom }, () => null)];
  const holds = planned
    .map(({ hold }) => hold)
    .filter((hold) => blocksSwitch(hold, current ? 'on-demand' : 'provisioned'));
  const hold = holds.includes('scheduled') ? 'scheduled' : (holds[0] ?? null);
  const candidate = current ? planned.map(hold === 'scheduled' ? unlessFaulty : retuned) : planned;
  const costs: Comparison = {
    mode: modeOf(input, planned),
    current,
    onDemand,
    plan: costWith({ lines: candidate, headroom }, ({ plan }) => plan),
    isPlanFeasible: planned.every(({ isFeasible, lacksMargin }) => isFeasible && !lacksMargin),
    // On-demand has the same quota as provisioned capacity, and no burst credit above it.
    isOnDemandFeasible: planned.every(
      (line) =>
        shareAbove(line.demand.rates, onDemandCapOf(line) ?? line.limits.max) <=
        Math.max(line.isFeasible ? line.limits.throttleBudget : 0, line.plan.refusedShare * 1.05),
    ),
    hasFault: planned.some(({ fault }) => fault),
    hasUnknownSchedule: planned.some(hasUnknownSchedule),
    hold,
  };
  const chosen = chooseVerdict(costs, margin);
  const from = current ?? onDemand;
  const to = chosen.action === 'keep' ? from : chosen.verdict === 'provisioned' ? costs.plan : onDemand;
  const lines = chosen.action === 'retune' ? candidate : planned;
  const decision = { ...chosen, costs, lines, ...outcomeOf(from, to, chosen.ground), rules, headroom };
  // Whoever is paged will paste the change, and an outage is no time to cut anything.
  return chosen.action === 'retune' && lines.some(({ fault }) => fault === 'throttling')
    ? faultsOnly(decision)
    : decision;
}

/** A fault cannot wait, but the savings on the other lines can. */
export function faultsOnly(decision: Decision): Decision {
  const lines = decision.lines.map(unlessFaulty);
  if (lines.every(({ plan }, i) => plan === decision.lines[i].plan)) return decision;
  const { costs, ground } = decision;
  const to = costWith({ ...decision, lines }, ({ plan }) => plan);
  return { ...decision, lines, ...outcomeOf(costs.current ?? costs.onDemand, to, ground), leavesSavings: true };
}

/** The decision with its change taken out. */
export const withoutChange = (decision: Decision, ground: Ground): Decision => ({
  ...decision,
  verdict: decision.costs.mode ?? decision.verdict,
  action: 'keep',
  ground,
  nextUsd: decision.nextUsd + decision.savingUsd,
  savingUsd: 0,
});
