// What a change adds to the bill.

import { meanOf } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { WEEK_MINUTES } from '../base/time.ts';
import { lastMinutes, simulate } from '../capacity/simulate.ts';
import { ON_DEMAND_START } from '../formulas/partitions.ts';
import type { Prices } from '../formulas/prices.ts';
import { HOURS_PER_MONTH, isPriced, onDemandMonthlyUsd, pricesFor, provisionedMonthlyUsd } from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import type { LineKey } from '../model/scaling.ts';
import { storageUsd } from '../model/table.ts';
import { type LineLoad, loadsOf, type SetupChange } from './change.ts';
import type { ChangeRules } from './rules.ts';
import { classIn, floorUnits, lineOf, type Setup, type Slot, settingsOf, slotOf } from './setup.ts';
export interface Price {
  /** Negative when it saves. For a higher maximum, it is the most that the new room can cost. */
  monthlyUsd: number;
  /** Warming is charged once. */
  onceUsd: number;
}

/** The Region that the advice assumes when nothing names one. */
const DEFAULT_REGION = 'us-east-1';

export function pricesOf(
  { table }: Pick<Setup, 'table'>,
  { replica }: Pick<LineKey, 'replica'>,
  { prices }: ChangeRules,
): Prices | null {
  const region = replica ?? table.region ?? DEFAULT_REGION;
  return isPriced(region, prices) ? pricesFor(region, classIn({ table }, replica), prices) : null;
}

/** Traffic that is unknown is priced at its worst, all of today's capacity. */
function runningUsd(
  mode: CapacityMode,
  slot: Slot,
  load: LineLoad | undefined,
  prices: Prices,
  unitsNow: number,
): number {
  const demand = load && lastMinutes(load.demand, WEEK_MINUTES);
  if (mode === 'on-demand') {
    const served = demand?.rates.map((rate) => Math.min(rate, slot.maximum ?? rate));
    return onDemandMonthlyUsd(prices, slot.operation, served ? meanOf(served) : unitsNow);
  }
  const units = demand ? simulate(demand, settingsOf(slot), { world: load.worlds.usual }).meanCapacity : slot.units;
  return provisionedMonthlyUsd(prices, slot.operation, units ?? 0);
}

/** A raise is priced from its own figures, since the traffic of an emergency says little of the month. */
function raiseUsd({ before, after }: SetupChange, next: Slot, prices: Prices): number {
  const now = slotOf(before, next);
  if (after.mode === 'on-demand')
    return onDemandMonthlyUsd(prices, next.operation, (next.maximum ?? 0) - (now.maximum ?? 0));
  const followed = next.isFollowing && !next.scaling ? (slotOf(after, { ...next, replica: null }).units ?? 0) : 0;
  const floor = Math.max(floorUnits(next), followed);
  const added =
    floor > floorUnits(now)
      ? floor - ((now.units ?? 0) < floor ? (now.units ?? 0) : floorUnits(now))
      : (next.scaling?.range.max ?? 0) - (now.scaling?.range.max ?? 0);
  return provisionedMonthlyUsd(prices, next.operation, added);
}

/** Null where a Region has no prices. */
export function priceOf(change: SetupChange, rules: ChangeRules): Price | null {
  const { before, after, purpose } = change;
  const price = { monthlyUsd: 0, onceUsd: 0 };
  for (const next of after.slots) {
    const [now, prices, pricesNow] = [
      slotOf(before, next),
      pricesOf(after, next, rules),
      pricesOf(before, next, rules),
    ];
    if (!prices || !pricesNow) return null;
    const load = lineOf(loadsOf(purpose), next);
    // The added units cost an hour of provisioned capacity.
    const warmed = next.warm === now.warm ? 0 : (next.warm ?? 0) - (now.warm ?? ON_DEMAND_START[next.operation]);
    price.onceUsd += provisionedMonthlyUsd(prices, next.operation, Math.max(0, warmed)) / HOURS_PER_MONTH;
    if (purpose.is === 'emergency' && before.mode === after.mode) price.monthlyUsd += raiseUsd(change, next, prices);
    else if (next !== now || prices.tableClass !== pricesNow.tableClass)
      price.monthlyUsd +=
        runningUsd(after.mode, next, load, prices, now.units ?? 0) - runningUsd(before.mode, now, load, pricesNow, 0);
    // Each Region stores the table and each GSI once.
    const storedUsd = (at: Prices): number => storageUsd(after.table, next.index, at) ?? 0;
    if (next.operation === 'write') price.monthlyUsd += storedUsd(prices) - storedUsd(pricesNow);
  }
  return { monthlyUsd: cents(price.monthlyUsd), onceUsd: cents(price.onceUsd) };
}
