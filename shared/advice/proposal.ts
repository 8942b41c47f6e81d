// A decision as a change for the gate, with the way back from it.

import { peakOf } from '../base/lists.ts';
import type { ScalingState } from '../capacity/targets.ts';
import { utilisationMetric } from '../change/calls.ts';
import type { Refused } from '../change/change.ts';
import { onDemandMaximum } from '../change/checks/advice.ts';
import { type Gated, gate, isPassed, type Passed } from '../change/gate.ts';
import { startingUnits } from '../change/play.ts';
import {
  keepingWarm,
  onDemandSetup,
  type Setup,
  type Slot,
  sharing,
  withClass,
  withLines,
  withSlots,
} from '../change/setup.ts';
import type { TableClass } from '../formulas/prices.ts';
import type { ChangeAsCode } from '../model/code.ts';
import type { Command } from '../model/command.ts';
import { scalingResourceId } from '../model/scaling.ts';
import type { Decision } from './decision.ts';
import { changedLines, warmingsOf } from './hazards.ts';
import { periodMinutesOf } from './history.ts';
import { type AdviceInput, isServedToday, setupOfInput } from './lines.ts';
import { isChanged, type PlannedLine, retuned } from './plan.ts';

function plannedScaling(table: string, line: PlannedLine, { scaling, replica }: Slot): ScalingState | null {
  const { index, operation } = line;
  const { min, max, targetPercent, schedules = [] } = line.plan.settings;
  // Fixed capacity needs no target, unless one is there already, or it is a replica's own.
  if (targetPercent === null && !scaling && !(replica && operation === 'read')) return null;
  // A target can have one policy for a metric, so an existing one has to be replaced under its own name.
  const name =
    scaling?.policy?.name ?? `${utilisationMetric(operation)}:${scalingResourceId(table, index)}`.slice(0, 256);
  // The plan was simulated with scaling in both directions, and with its own schedules running.
  const suspended = scaling?.range.suspended && {
    DynamicScalingInSuspended: false,
    DynamicScalingOutSuspended: false,
    ScheduledScalingSuspended: schedules.length === 0 && scaling.range.suspended.ScheduledScalingSuspended,
  };
  return { range: { min, max, suspended }, policy: targetPercent === null ? null : { name, targetPercent }, schedules };
}

/** Where there is a target, registering it moves the capacity into its range. */
function plannedUnits(today: Setup, line: PlannedLine, slot: Slot): number | null {
  const { settings } = line.plan;
  const isMovedByTarget = slot.scaling || (slot.replica && !slot.isFollowing);
  if (today.mode === 'provisioned' && isMovedByTarget) return slot.units;
  const units = startingUnits(line.demand, settings);
  // UpdateTable rejects an entry that changes nothing, and the way back will have to set today's capacity.
  return units === slot.units && settings.min < settings.max ? units + (units < settings.max ? 1 : -1) : units;
}

const provisionedSetup = (today: Setup, lines: readonly PlannedLine[]): Setup => ({
  ...withLines(today, lines, (line, slot) => ({
    units: plannedUnits(today, line, slot),
    maximum: today.mode === 'on-demand' ? null : slot.maximum,
    scaling: plannedScaling(today.table.name, line, slot),
  })),
  mode: 'provisioned',
});

/** A usual peak that on-demand would not serve at once is warmed for first. */
function onDemandFor(input: AdviceInput, from: Setup, decision: Decision): Setup {
  const { lines, rules } = decision;
  const switched = onDemandSetup(from, (slot) => onDemandMaximum(sharing(lines, slot), rules));
  const warmed = warmingsOf(input, decision);
  return withSlots(switched, (slot) => {
    const warm = peakOf(sharing(warmed, slot).map(({ units }) => units));
    return warm > 0 ? { ...slot, warm } : slot;
  });
}

export interface Proposal {
  change: Passed;
  wayBack: Gated;
}

function propose(input: AdviceInput, today: Setup, [before, after]: Setup[], decision: Decision): Proposal | Refused {
  const { lines, rules, costs } = decision;
  const [atMs, periodMinutes] = [input.span.untilMs, periodMinutesOf(input)];
  const change = gate(
    { before, after, atMs, purpose: { is: 'advice', lines, isRepair: costs.hasFault, periodMinutes } },
    rules,
  );
  if (!isPassed(change)) return change;
  const warmed = keepingWarm(today, change.after);
  // Scaling that was left from an earlier time does nothing on-demand.
  const old = today.mode === 'on-demand' ? withSlots(warmed, (slot) => ({ ...slot, scaling: null })) : warmed;
  const loads = lines.map((line) => ({ ...line, wasServed: isServedToday(line, rules) }));
  const purpose = { is: 'return', loads, periodMinutes } as const;
  return { change, wayBack: gate({ before: change.after, after: old, atMs, purpose }, rules) };
}

export interface Proposals {
  main: Proposal;
  /** The retune for the time that a switch to on-demand has to wait. */
  meanwhile: Proposal | null;
}

/** Null when there is nothing to change, or the table was not described. */
export function proposalsFor(input: AdviceInput, decision: Decision, mustWait: boolean): Proposals | Refused | null {
  const { action, verdict, lines } = decision;
  const today = setupOfInput(input);
  if (!today || !action || action === 'keep') return null;
  const interim = mustWait && verdict === 'on-demand' ? lines.map(retuned).filter(isChanged) : [];
  const retune = interim.length > 0 ? propose(input, today, [today, provisionedSetup(today, interim)], decision) : null;
  const meanwhile = retune && 'change' in retune ? retune : null;
  const from = meanwhile?.change.after ?? today;
  const after =
    verdict === 'on-demand' ? onDemandFor(input, from, decision) : provisionedSetup(from, changedLines(decision));
  const main = propose(input, today, [from, after], decision);
  return 'refusal' in main ? main : { main, meanwhile };
}

/** A move of every Region to another table class, at today's capacity. Null when the table was not described. */
export function classProposal(
  input: AdviceInput,
  { lines, rules }: Pick<Decision, 'lines' | 'rules'>,
  to: TableClass,
): Proposal | Refused | null {
  const today = setupOfInput(input);
  if (!today) return null;
  const moved = (before: Setup, after: Setup): Gated =>
    gate({ before, after, atMs: input.span.untilMs, purpose: { is: 'class', lines } }, rules);
  const change = moved(today, withClass(today, to));
  return isPassed(change) ? { change, wayBack: moved(change.after, today) } : change;
}

/** AWS CLI commands, in order. There is no way back to settings that refuse the traffic. */
export interface AdvisedChange extends ChangeAsCode {
  commands: Command[];
  wayBack: Command[];
}

export const advisedChange = ({ change, wayBack }: Proposal): AdvisedChange => ({
  commands: change.commands,
  ...change.code(),
  wayBack: isPassed(wayBack) ? wayBack.commands : [],
});
