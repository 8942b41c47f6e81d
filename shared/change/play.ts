// Plays a setup against a load.

import { peakOf } from '../base/lists.ts';
import { DAY_MINUTES, MINUTE_MS } from '../base/time.ts';
import { type QuotaEvidence, quotaOf } from '../capacity/quota.ts';
import { widestBounds } from '../capacity/schedule.ts';
import { type Demand, shareAbove, simulate, worldsFor } from '../capacity/simulate.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import { wholeUnits } from '../formulas/units.ts';
import type { CapacitySettings, LineKey } from '../model/scaling.ts';
import type { LineLoad } from './change.ts';
import type { ChangeRules } from './rules.ts';
import { type Slot, settingsOf } from './setup.ts';
export const quotaUnits = ({ quota }: LineLoad, { tableQuota }: ChangeRules): number =>
  quotaOf(quota, tableQuota).units;

export function refusedShareOf(mode: CapacityMode, slot: Slot, load: LineLoad, rules: ChangeRules): number {
  return mode === 'on-demand'
    ? shareAbove(load.demand.rates, Math.min(slot.maximum ?? Number.POSITIVE_INFINITY, quotaUnits(load, rules)))
    : simulate(load.demand, settingsOf(slot), { world: load.worlds.usual }).refusedShare;
}

/** Two settings that both meet the same limit differ by a hair, which is no harm. */
export const isWorse = (share: number, than: number, { throttleBudget }: ChangeRules): boolean =>
  share > Math.max(throttleBudget, than * 1.05) + 1e-9;

/** A load that stays at one level. */
export const steadyLoad = (key: LineKey, unitsPerSecond: number, quota: QuotaEvidence, atMs: number): LineLoad => ({
  index: key.index,
  operation: key.operation,
  replica: key.replica,
  demand: { rates: new Float64Array(60).fill(unitsPerSecond), startMinute: Math.floor(atMs / MINUTE_MS) },
  worlds: worldsFor(null),
  quota,
});

/** A command can be run at any hour, so it has to set enough for the last day's peak. */
export function startingUnits(demand: Demand, { min, max, targetPercent }: CapacitySettings): number {
  const needed = wholeUnits(peakOf(demand.rates.subarray(-DAY_MINUTES)) / ((targetPercent ?? 100) / 100));
  return Math.min(max, Math.max(min, needed));
}

/** For a scaled line whose capacity is set along with something else: what it has now, if that is more. */
export function unitsAtAnyHour(slot: Slot, { demand }: LineLoad): number {
  const settings = settingsOf(slot);
  const units = startingUnits(demand, { ...settings, max: widestBounds(settings).max });
  return Math.max(units, Math.min(slot.units ?? 0, settings.max));
}
