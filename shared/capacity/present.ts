// The capacity that today's settings buy. What was measured outranks what is simulated.

import { meanOf } from '../base/lists.ts';
import { WEEK_MINUTES } from '../base/time.ts';
import type { CapacitySettings, ScalingTarget } from '../model/scaling.ts';
import type { Provisioned } from './control.ts';
import type { CapacityRecord } from './record.ts';
import { type LineCheck, settledFrom } from './self-check.ts';
import { type Demand, lastMinutes, simulate, type World } from './simulate.ts';
import type { Usage } from './usage.ts';

export interface Present {
  /** `described` is the capacity in the description, where the scaling policy cannot account for it. */
  basis: 'fixed' | 'simulated' | 'measured' | 'described';
  /** The settings as they act, which is what a simulation of them has to play. */
  settings: CapacitySettings;
  meanCapacity: number;
  lastWeekCapacity: number;
}

export interface PresentFacts {
  control: Provisioned;
  target: ScalingTarget | undefined;
  /** Null when the traffic is unknown, and so nothing can be simulated. */
  usage: Usage | null;
  demand: Demand;
  record: CapacityRecord | null;
  check: LineCheck | null;
}

/** Scaling that is switched off or stuck in one direction has today's capacity as its bound on that side. */
function actingSettings({ control, target, check }: PresentFacts): CapacitySettings {
  const { settings, units } = control;
  if (control.kind !== 'tracking') return settings;
  const suspended = target?.range?.suspended;
  const direction = check?.stuck?.direction;
  const cannotFall =
    direction === 'down' || suspended?.DynamicScalingInSuspended || target?.policy?.options?.DisableScaleIn;
  const cannotRise = direction === 'up' || suspended?.DynamicScalingOutSuspended;
  const min = cannotFall ? Math.max(settings.min, units) : settings.min;
  return { ...settings, min, max: Math.max(min, cannotRise ? units : settings.max) };
}

export function presentOf(facts: PresentFacts, world: World): Present {
  const { control, usage, demand, record, check } = facts;
  const isOpaque = control.kind === 'external' || !usage;
  const { units } = control;
  const settings = actingSettings(facts);
  if (control.kind === 'fixed') return { basis: 'fixed', settings, meanCapacity: units, lastWeekCapacity: units };
  if (record && (isOpaque || check?.capacityAgrees === false)) {
    const levels = record.levels.subarray(
      check?.stuck?.fromMinute ?? (check ? settledFrom({ control, record, demand }) : record.fromMinute),
    );
    const lastWeekCapacity = meanOf(levels.subarray(-WEEK_MINUTES));
    return { basis: 'measured', settings, meanCapacity: meanOf(levels), lastWeekCapacity };
  }
  const whole = simulate(demand, settings, { world });
  // With no record, the description is the one measurement. No week of this traffic would have led to it.
  const isUnexplained = !record && control.kind === 'tracking' && units > 2 * whole.peakCapacity;
  if (isOpaque || isUnexplained)
    return {
      basis: 'described',
      settings: { ...settings, min: units, max: Math.max(units, settings.max) },
      meanCapacity: units,
      lastWeekCapacity: units,
    };
  // The record corrects the simulation by what it was out on the days that both cover.
  const correction =
    check && settings.min === control.settings.min ? check.recorded.meanCapacity / check.simulated.meanCapacity : 1;
  const lastWeek = simulate(lastMinutes(demand, WEEK_MINUTES), settings, { world });
  return {
    basis: 'simulated',
    settings,
    meanCapacity: whole.meanCapacity * correction,
    lastWeekCapacity: lastWeek.meanCapacity * correction,
  };
}
