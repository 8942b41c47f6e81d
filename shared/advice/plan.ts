// The best settings for one line, within what its recent past and its user allow.

import { peakOf } from '../base/lists.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../base/time.ts';
import { allowedMaximum, capOf } from '../capacity/cap.ts';
import { floorOf, isProvisioned } from '../capacity/control.ts';
import { throttledWithin } from '../capacity/line.ts';
import { simulate } from '../capacity/simulate.ts';
import { hasUnknownSchedule } from '../capacity/targets.ts';
import { surgeTrial } from '../capacity/trials.ts';
import { roomFor } from '../capacity/usage.ts';
import { hasMargin } from '../change/checks/advice.ts';
import type { Duty, Hold } from '../change/duty.ts';
import { quotaUnits } from '../change/play.ts';
import type { ChangeRules } from '../change/rules.ts';
import { DEFAULT_MARGIN } from '../config/advice.ts';
import type { TableSettings } from '../config/table-settings.ts';
import { type CapacitySettings, fixedCapacity, type ScheduledAction } from '../model/scaling.ts';
import { type Costed, costed } from './costed.ts';
import type { PricedLine } from './lines.ts';
import { type SearchLimits, searchSettings, USUAL_TARGET } from './search.ts';
import { scheduledSettings } from './timetable.ts';

/** Why today's settings cannot stay, whatever a change costs. */
export type Fault = 'throttling' | 'refuses' | 'target' | 'surge';

export interface PlannedLine extends PricedLine {
  /** The cheapest settings that pass the trials. */
  plan: Costed;
  /** A cheaper plan with a scheduled minimum, if there is one. */
  timetable: Costed | null;
  fixed: Costed;
  usual: Costed;
  limits: SearchLimits;
  /** The owner's cap today, which `limits.max` passes only if the traffic needs that. */
  cap: number | null;
  /** False when even the maximum refuses too much. */
  isFeasible: boolean;
  /** It was throttled lately, so the plan may not go below today's settings. */
  isHeld: boolean;
  fault: Fault | null;
  /** Today's settings lack the margin, so no plan may leave them as they are. */
  isThin: boolean;
  /** Why it is left as it is, whatever its traffic. */
  hold: Hold | null;
  /** No settings within its maximum serve even today's peaks when AWS is slow. */
  lacksMargin: boolean;
}

const THROTTLING_HOLDS_MS = 7 * DAY_MS;

/** It is being throttled for capacity now, whatever the simulation says: minutes hide shorter bursts. */
const isStarved = (line: PricedLine): boolean => throttledWithin(line, HOUR_MS, 'provisioned');

/** Callers back off while they are throttled, so the demand of such a week says too little to shrink on. */
const isHeld = (line: PricedLine): boolean => !!line.present && throttledWithin(line, THROTTLING_HOLDS_MS);

/** An emergency raise since the throttling is not held too, or nobody could be told to undo one. */
function heldMinimum(line: PricedLine): number {
  const { control, usage, demand, record } = line;
  if (isStarved(line)) return roomFor(floorOf(control));
  const minuteOf = (atMs: number): number => Math.floor(atMs / MINUTE_MS) - demand.startMinute;
  const levels = usage?.shortages.map(({ fromMs }) => record?.levels[minuteOf(fromMs)] ?? floorOf(control)) ?? [];
  return Math.min(floorOf(control), roomFor(peakOf(levels)));
}

function limitsOf(line: PricedLine, settings: TableSettings, rules: ChangeRules, floor: number): SearchLimits {
  const { control } = line;
  const max = allowedMaximum(line, { ...rules, quota: quotaUnits(line, rules) });
  const heldTarget = isHeld(line) && isProvisioned(control) ? control.settings.targetPercent : null;
  return {
    lowestMin: Math.min(max, Math.max(1, floor, isHeld(line) ? heldMinimum(line) : 0)),
    max,
    highestTarget: Math.min(settings.maxTarget ?? DEFAULT_MARGIN.maxTarget, heldTarget ?? 100),
    throttleBudget: rules.throttleBudget,
    survive: rules.survive,
  };
}

/** The ways in which today's settings lack the margin. */
function thinnessOf({ present, control, demand, worlds, usage }: PricedLine, limits: SearchLimits): Fault[] {
  if (!present || !usage || peakOf(demand.rates) === 0) return [];
  const survives = control.kind === 'external' || surgeTrial(demand, limits, worlds.slow)(present.settings);
  return [
    ...((present.settings.targetPercent ?? 0) > limits.highestTarget ? (['target'] as const) : []),
    ...(survives ? [] : (['surge'] as const)),
  ];
}

function faultOf(line: PricedLine, limits: SearchLimits, settings: TableSettings, thinness: Fault[]): Fault | null {
  const { current, present, control, usage } = line;
  if (!current || !present || !usage) return null;
  // Capacity that is fixed at the limit refuses no more than any other would.
  const canImprove = control.kind !== 'fixed' || control.units < limits.max;
  if (canImprove && isStarved(line)) return 'throttling';
  if (canImprove && current.shortfall > limits.throttleBudget) return 'refuses';
  // A table that works is not told to pay more for a margin, unless its owner asked for that margin.
  if ((present.settings.targetPercent ?? 0) > (settings.maxTarget ?? 100)) return 'target';
  return settings.survive !== null && thinness.includes('surge') ? 'surge' : null;
}

const NOTHING = { meanCapacity: 0, monthlyUsd: 0, lastWeekUsd: 0, latestUsd: 0, refusedShare: 0 };

/** A timetable takes longer to find than the plan, so it can be left out where no alternative will be shown. */
export function planLine(
  line: PricedLine,
  { hold, floor }: Duty,
  settings: TableSettings,
  rules: ChangeRules,
  wantsOffer: boolean,
): PlannedLine {
  const { demand, worlds, usage, current } = line;
  const limits = limitsOf(line, settings, rules, floor);
  const found = searchSettings(demand, limits, worlds);
  const untouched = usage ? hold && current : (current ?? { ...NOTHING, settings: found.settings });
  const cost = (one: CapacitySettings): Costed => untouched ?? costed(line, one);
  const thinness = hold ? [] : thinnessOf(line, limits);
  const fault = hold ? null : faultOf(line, limits, settings, thinness);
  const isThin = thinness.length > 0;

  const searched = cost(found.settings);
  const isTodayBest =
    !!current &&
    !fault &&
    !isThin &&
    current.monthlyUsd <= searched.monthlyUsd &&
    ['fixed', 'simulated'].includes(line.present?.basis ?? '') &&
    found.holds(current.settings);
  const plain = isTodayBest ? current : searched;
  // A job that throttles every night is what a schedule is for, and the limits keep it from going below today's settings.
  const wantsSchedule = (settings.useSchedule || (wantsOffer && !isHeld(line))) && usage && !hold;
  const schedule = wantsSchedule && scheduledSettings(demand, limits, worlds, plain.meanCapacity);
  const named = (one: ScheduledAction): ScheduledAction => ({ ...one, name: `${one.name}-${line.operation}s` });
  const timetable = schedule ? cost({ ...schedule, schedules: schedule.schedules?.map(named) }) : null;
  return {
    ...line,
    plan: (settings.useSchedule && timetable) || plain,
    timetable: settings.useSchedule ? null : timetable,
    fixed: cost(fixedCapacity(found.fixedUnits)),
    usual: cost({ min: 1, max: limits.max, targetPercent: USUAL_TARGET }),
    limits,
    cap: capOf(line, settings.keepMaximum),
    isFeasible: simulate(demand, fixedCapacity(limits.max)).refusedShare <= limits.throttleBudget + 1e-12,
    isHeld: isHeld(line),
    fault,
    isThin,
    hold,
    lacksMargin: peakOf(demand.rates) > limits.max && !hasMargin(line, fixedCapacity(limits.max), rules),
  };
}

/** A retune leaves alone what has no fault, has the margin, and costs no more than its plan. */
export function retuned(line: PlannedLine): PlannedLine {
  const { current, fault, isThin, lacksMargin, plan } = line;
  const isLeft =
    current &&
    !fault &&
    ((!isThin && current.monthlyUsd <= plan.monthlyUsd) || lacksMargin || hasUnknownSchedule(line));
  return isLeft ? { ...line, plan: current } : line;
}

export const unlessFaulty = (line: PlannedLine): PlannedLine =>
  line.fault || !line.current ? line : { ...line, plan: line.current };

export const isChanged = ({ plan, current }: PlannedLine): boolean => plan !== current;
