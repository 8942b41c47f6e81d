import { peakOf, sum } from '../base/lists.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import { type Demand, simulate } from './simulate.ts';

export const STRESS_FACTOR = 1.5;
const STRESS_BASELINE_MINUTES = 60;
/** This much of the throttle budget is kept for what neither the history nor the stress test holds. */
const RESERVED_BUDGET = 0.001;
/** What a plan may pay for a minimum that stops capacity collapsing during an outage. */
const FLOOR_PREMIUM = 0.01;
const PRECISION = 0.02;
const TARGETS = [90, 85, 80, 75, 70, 65, 60, 55, 50, 45, 40, 35, 30, 25];
export const USUAL_TARGET = 70;

export interface SearchLimits {
  lowestMin: number;
  max: number;
  highestTarget: number;
  throttleBudget: number;
}

/**
 * The history with every rise above the last hour's level half as tall again. Next week will not repeat last
 * week, and it is the rises that throttle. Raising all demand alike would prove little, since auto scaling
 * follows a higher level with the same relative margin.
 */
export function stressed(demand: Demand): Demand {
  const rates = new Float64Array(demand.rates.length);
  let level = demand.rates[0];
  for (let minute = 0; minute < rates.length; minute++) {
    const rise = demand.rates[minute] - level;
    rates[minute] = demand.rates[minute] + Math.max(0, rise) * (STRESS_FACTOR - 1);
    level += rise / STRESS_BASELINE_MINUTES;
  }
  return { ...demand, rates };
}

/** Narrows down the boundary between a value that fails and one that passes, and returns its passing side. */
function bisect(fails: number, passes: number, test: (value: number) => boolean): number {
  let [bad, good] = [fails, passes];
  while (Math.abs(good - bad) > Math.max(1, good * PRECISION)) {
    const middle = Math.round(Math.sqrt((bad + 0.5) * (good + 0.5)));
    const probe = Math.min(Math.max(middle, Math.min(bad, good) + 1), Math.max(bad, good) - 1);
    if (test(probe)) good = probe;
    else bad = probe;
  }
  return good;
}

const scaled = (min: number, max: number, targetPercent: number): CapacitySettings => ({
  min,
  max,
  targetPercent: min === max ? null : targetPercent,
});

export interface SearchResult {
  settings: CapacitySettings;
  /** False when even the maximum refuses too much. `settings` is then that maximum. */
  isFeasible: boolean;
  /** The smallest fixed capacity that passes the same test. */
  fixedUnits: number;
}

/** The cheapest settings that serve both the history and its stressed form. */
export function searchSettings(demand: Demand, limits: SearchLimits): SearchResult {
  const { lowestMin, max, highestTarget } = limits;
  const total = sum(demand.rates);
  if (total === 0)
    return {
      settings: scaled(lowestMin, max, Math.min(USUAL_TARGET, highestTarget)),
      isFeasible: true,
      fixedUnits: lowestMin,
    };

  const stress = stressed(demand);
  // A hair above zero, so that floating-point dust is no refusal.
  const allowed = { giveUpAbove: Math.max(1e-12, limits.throttleBudget - RESERVED_BUDGET) * total };
  const holds = (settings: CapacitySettings, on = stress): boolean => simulate(on, settings, allowed).refusedShare < 1;
  const ceiling = Math.min(max, Math.max(lowestMin, Math.ceil(peakOf(stress.rates))));
  if (!holds(scaled(ceiling, ceiling, 0))) {
    const settings = scaled(max, max, 0);
    return { settings, isFeasible: simulate(demand, settings).refusedShare <= limits.throttleBudget, fixedUnits: max };
  }
  const fixedUnits = bisect(lowestMin - 1, ceiling, (units) => holds(scaled(units, units, 0)));

  let best = {
    settings: scaled(ceiling, max, Math.min(USUAL_TARGET, highestTarget)),
    capacity: Number.POSITIVE_INFINITY,
  };
  for (const target of [highestTarget, ...TARGETS.filter((percent) => percent < highestTarget)]) {
    const passes = (min: number): boolean => holds(scaled(min, max, target));
    // No plan costs less than its minimum, so only minimums under the best cost so far are worth trying.
    const highest = Math.min(fixedUnits, Math.floor(best.capacity));
    const needsNoFloor = passes(lowestMin);
    if (!needsNoFloor && !passes(highest)) continue;
    const settings = scaled(needsNoFloor ? lowestMin : bisect(lowestMin, highest, passes), max, target);
    const outcome = simulate(demand, settings, allowed);
    if (outcome.refusedShare < 1 && outcome.meanCapacity < best.capacity)
      best = { settings, capacity: outcome.meanCapacity };
    // Lower targets could only add capacity.
    if (needsNoFloor && outcome.refusedShare < 1) break;
  }

  const affordable = best.capacity * (1 + FLOOR_PREMIUM);
  const withMin = (min: number): CapacitySettings => scaled(min, max, best.settings.targetPercent ?? USUAL_TARGET);
  const isAffordable = (min: number): boolean => simulate(demand, withMin(min)).meanCapacity <= affordable;
  const floored = withMin(bisect(Math.floor(Math.min(max, best.capacity)) + 1, best.settings.min, isAffordable));
  return { settings: holds(floored) && holds(floored, demand) ? floored : best.settings, isFeasible: true, fixedUnits };
}

const SURGE_MINUTES = 60;
const LEAD_IN_MINUTES = 360;
const MAX_MULTIPLE = 100;

/**
 * The largest sudden multiple of the last day's traffic that the settings serve for an hour without a refusal,
 * at the worst of its hours. Null when that day was idle.
 */
export function survivedMultiple({ rates, startMinuteOfDay }: Demand, settings: CapacitySettings): number | null {
  const ends = Array.from({ length: 24 }, (_, hour) => rates.length - hour * SURGE_MINUTES).filter(
    (end) => end > LEAD_IN_MINUTES,
  );
  if (sum(rates.subarray(-24 * SURGE_MINUTES)) === 0) return null;
  const survives = (tenths: number): boolean =>
    ends.every((end) => {
      const start = Math.max(0, end - SURGE_MINUTES - LEAD_IN_MINUTES);
      const surge = rates.slice(start, end);
      for (let minute = surge.length - SURGE_MINUTES; minute < surge.length; minute++) surge[minute] *= tenths / 10;
      return (
        simulate({ rates: surge, startMinuteOfDay: startMinuteOfDay + start }, settings, { giveUpAbove: 1e-6 })
          .refusedShare < 1
      );
    });
  return bisect(MAX_MULTIPLE * 10 + 1, 10, survives) / 10;
}
