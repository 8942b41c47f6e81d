// What sets a line's capacity today. Findings and advice both take it from here, so they cannot disagree.

import { peakOf } from '../base/lists.ts';
import { type Span, WEEK_MINUTES } from '../base/time.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import { type CapacitySettings, fixedCapacity, type ScalingTarget, type ScheduledAction } from '../model/scaling.ts';
import { type CapacityRecord, isMoving } from './record.ts';
import { firingsIn, isPlayable, isRecurring, nextFiringMs, widestBounds } from './schedule.ts';

export interface Provisioned {
  /** `external` capacity is moved by something that cannot be simulated. Its settings are the range that was seen. */
  kind: 'fixed' | 'tracking' | 'scheduled' | 'external';
  settings: CapacitySettings;
  /** The capacity now. */
  units: number;
}

export type Control = { kind: 'unknown' } | { kind: 'on-demand'; max: number | null } | Provisioned;

export const isProvisioned = (control: Control): control is Provisioned => 'settings' in control;

export interface ControlFacts {
  /** Null when the table was not described. */
  mode: CapacityMode | null;
  describedUnits: number | null;
  onDemandMax: number | null;
  target: ScalingTarget | undefined;
  record: CapacityRecord | null;
  span: Span;
}

/** An action that recurs today is played over the whole history, since its cost from now on is what matters. */
function asOfToday(action: ScheduledAction, nowMs: number): ScheduledAction {
  const { startMs, ...rest } = action;
  const isRunning = startMs !== undefined && startMs <= nowMs && nextFiringMs(action, nowMs) !== null;
  // A rate counts from its start time.
  return isRunning && isRecurring(action) ? { ...rest, createdMs: startMs } : action;
}

function seenRange(record: CapacityRecord | null, units: number): CapacitySettings {
  const week = record?.levels.subarray(-WEEK_MINUTES);
  return week
    ? { min: week.reduce((a, b) => Math.min(a, b)), max: peakOf(week), targetPercent: null }
    : fixedCapacity(units);
}

export function controlOf({ mode, describedUnits, onDemandMax, target, record, span }: ControlFacts): Control {
  if (mode === 'on-demand') return { kind: 'on-demand', max: onDemandMax };
  const units = describedUnits ?? record?.levels.at(-1);
  if (!units) return { kind: 'unknown' };
  const external: Control = { kind: 'external', settings: seenRange(record, units), units };
  const { range, policy } = target ?? {};
  const bounds = range && { min: Math.max(1, range.min), max: Math.max(1, range.max) };

  if (target?.isScheduled && !range?.suspended?.ScheduledScalingSuspended) {
    if (!bounds || !target.schedules?.every(isPlayable)) return external;
    const schedules = target.schedules
      .map((action) => asOfToday(action, span.untilMs))
      .filter((action) => firingsIn(action, span).length > 0 || nextFiringMs(action, span.untilMs) !== null);
    // Between a one-time raise and its return, the registered bounds are the raise's and not the usual ones.
    const once = schedules.filter((action) => !isRecurring(action));
    const [returning] = once.filter((action) => nextFiringMs(action, span.untilMs) !== null);
    const isRaised =
      returning && once.some((action) => nextFiringMs(action, span.untilMs) === null && action.min === bounds.min);
    const usual =
      isRaised && (returning.min ?? bounds.min) < bounds.min
        ? { min: returning.min ?? 1, max: returning.max ?? bounds.max }
        : bounds;
    // Without a policy, capacity that lies between the bounds stays where it is.
    const resting = policy ? usual : { ...usual, min: Math.min(usual.max, Math.max(usual.min, units)) };
    const settings = { ...resting, targetPercent: policy?.targetPercent ?? null, schedules };
    if (schedules.length > 0) return { kind: 'scheduled', settings, units };
  }
  if (bounds && policy && bounds.min < bounds.max)
    return { kind: 'tracking', settings: { ...bounds, targetPercent: policy.targetPercent }, units };
  const isPinned = bounds?.min === units && bounds.max === units;
  return isMoving(record) && !isPinned ? external : { kind: 'fixed', settings: fixedCapacity(units), units };
}

/** The most that it can serve without anyone acting. Null when that is unknown, or only the quota limits it. */
export function ceilingOf(control: Control): number | null {
  if (control.kind === 'on-demand') return control.max;
  return control.kind === 'unknown' || control.kind === 'external' ? null : widestBounds(control.settings).max;
}

/** The capacity that is always paid for. */
export const floorOf = (control: Control): number => (isProvisioned(control) ? widestBounds(control.settings).min : 0);
