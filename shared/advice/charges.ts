// A cost in its smallest parts, and what a change forfeits of capacity that is already paid for.

import { sum } from '../base/lists.ts';
import { onDemandMonthlyUsd, provisionedMonthlyUsd } from '../formulas/prices.ts';
import type { Operation } from '../formulas/units.ts';
import type { BillItem, Headroom, Pool } from '../model/bill.ts';
import type { Costed } from './costed.ts';
import type { PricedLine } from './lines.ts';
export interface Charge {
  item: BillItem;
  index: string | null;
  region: string;
  monthlyUsd: number;
  /** Only throughput has one. */
  operation?: Operation;
  /** The mean capacity behind it, if a reservation can cover that. */
  reservableUnits?: number;
  /** The share of it that comes from traffic which has since ended, and which no change can save. */
  endedShare?: number;
}

export const totalUsd = (charges: readonly Charge[]): number => sum(charges.map(({ monthlyUsd }) => monthlyUsd));

/** One week differs from the next by about this much. */
const ORDINARY_FALL = 0.2;

/** `provisioned` is null for on-demand. */
export function lineCharges(line: PricedLine, provisioned: Costed | null): Charge[] {
  const { index, operation, prices, onDemand } = line;
  const weights = prices.map((one) => (provisioned ? provisionedMonthlyUsd : onDemandMonthlyUsd)(one, operation, 1));
  // A global table's own writes are billed as replicated ones. Those of its GSIs are not.
  const isReplicated = index === null && prices.length > 1;
  const { monthlyUsd, lastWeekUsd, latestUsd } = provisioned ?? onDemand;
  const fall = 1 - Math.min(lastWeekUsd, latestUsd) / (monthlyUsd || 1);
  return prices.map(({ region, tableClass }, i) => ({
    ...{ item: 'throughput', index, region, operation, endedShare: fall > ORDINARY_FALL ? fall : 0 },
    monthlyUsd: (monthlyUsd * weights[i]) / (sum(weights) || 1),
    reservableUnits: provisioned && tableClass === 'standard' && !isReplicated ? provisioned.meanCapacity : 0,
  }));
}

export const NOTHING_PREPAID: Headroom = { pools: [], planMonthlyUsd: null };

export const inPool = (charges: readonly Charge[], { region, operation }: Omit<Pool, 'units'>): Charge[] =>
  charges.filter((charge) => charge.reservableUnits && charge.region === region && charge.operation === operation);

export const reservableUnitsOf = (charges: readonly Charge[]): number =>
  sum(charges.map((one) => one.reservableUnits ?? 0));

export const throughputUsd = (charges: readonly Charge[]): number =>
  totalUsd(charges.filter(({ item }) => item === 'throughput'));

/** The part of a fall in cost that is no saving, since it is paid for whether or not it is used. */
export function forfeitUsd(today: readonly Charge[], next: readonly Charge[], headroom = NOTHING_PREPAID): number {
  const reservedUsd = sum(
    headroom.pools.map((pool) => {
      const now = inPool(today, pool);
      const unusedUnits = reservableUnitsOf(now) - reservableUnitsOf(inPool(next, pool)) - pool.units;
      return unusedUnits > 0 ? (totalUsd(now) * unusedUnits) / reservableUnitsOf(now) : 0;
    }),
  );
  const fallUsd = throughputUsd(today) - throughputUsd(next) - reservedUsd;
  return reservedUsd + Math.max(0, fallUsd - (headroom.planMonthlyUsd ?? fallUsd));
}

/** What is left for the account's other tables once one has changed. */
export function headroomAfter(today: readonly Charge[], next: readonly Charge[], headroom: Headroom): Headroom {
  const less = (had: number, fall: number): number => Math.max(0, had - Math.max(0, fall));
  const { pools, planMonthlyUsd } = headroom;
  return {
    pools: pools.map((pool) => ({
      ...pool,
      units: less(pool.units, reservableUnitsOf(inPool(today, pool)) - reservableUnitsOf(inPool(next, pool))),
    })),
    planMonthlyUsd: planMonthlyUsd && less(planMonthlyUsd, throughputUsd(today) - throughputUsd(next)),
  };
}
