// Reserved capacity and a Database Savings Plan for a whole fleet. The plan takes what the reservations leave.

import type { Floor } from '../advice/reservation.ts';
import { listUsd, type Reservation, reservationsFor } from '../advice/reservation.ts';
import { sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { HOURS_PER_MONTH } from '../formulas/prices.ts';
import type { Statement } from '../model/bill.ts';
import type { HourlySpend, SteadyUse } from './steady-use.ts';

/** AWS gives these as "up to", for a one-year term. */
export const SAVINGS_PLAN_DISCOUNT = { onDemand: 0.18, provisioned: 0.12 } as const;
// Less is not worth a year's contract.
const MIN_PLAN_SAVING_USD = 1;

export interface SavingsPlan {
  /** At the discounted prices, which is how AWS takes a commitment. */
  hourlyCommitmentUsd: number;
  /** What it covers, at list prices. */
  onDemandHourlyUsd: number;
  provisionedHourlyUsd: number;
  savingMonthlyUsd: number;
}

export interface Commitments {
  reserved: Reservation[];
  savingsPlan: SavingsPlan | null;
  leftOut: Record<NonNullable<SteadyUse['leftOut']>, number>;
}

const leastOf = (values: Float64Array): number => values.reduce((a, b) => Math.min(a, b));

/** One table's night can be another's day. In an hour outside its history, a table counts as in its quietest. */
function quietestHourUsd(tables: readonly HourlySpend[]): number {
  const aboveLeast = new Map<number, number>();
  let baseUsd = 0;
  for (const { fromHour, usd } of tables) {
    const leastUsd = leastOf(usd);
    baseUsd += leastUsd;
    for (const [i, hourUsd] of usd.entries())
      aboveLeast.set(fromHour + i, (aboveLeast.get(fromHour + i) ?? 0) + hourUsd - leastUsd);
  }
  return tables.length > 0 ? baseUsd + leastOf(Float64Array.from(aboveLeast.values())) : 0;
}

function savingsPlanFor(onDemandHourlyUsd: number, provisionedHourlyUsd: number): SavingsPlan | null {
  const { onDemand, provisioned } = SAVINGS_PLAN_DISCOUNT;
  const hourlySavingUsd = onDemandHourlyUsd * onDemand + provisionedHourlyUsd * provisioned;
  const savingMonthlyUsd = cents(hourlySavingUsd * HOURS_PER_MONTH);
  // Down to a tenth of a cent, since what is committed and not used is lost. The nudge undoes binary rounding.
  const down = (amountUsd: number): number => Math.floor(amountUsd * 1000 + 1e-6) / 1000;
  if (savingMonthlyUsd < MIN_PLAN_SAVING_USD) return null;
  return {
    hourlyCommitmentUsd: down(onDemandHourlyUsd + provisionedHourlyUsd - hourlySavingUsd),
    onDemandHourlyUsd: down(onDemandHourlyUsd),
    provisionedHourlyUsd: down(provisionedHourlyUsd),
    savingMonthlyUsd,
  };
}

/** The floors, less what reservations cover already. An organisation's accounts share those. */
function unreserved(floors: readonly Floor[], statements: readonly Statement[]): Floor[] {
  const left = new Map<string, number>();
  return floors.map((floor) => {
    if (!floor.isReservable) return floor;
    const { prices, operation } = floor;
    const own = statements.filter(({ region }) => region === prices.region).map((one) => one.reservable[operation]);
    const key = `${prices.region} ${operation}`;
    const held =
      left.get(key) ?? Math.max(sum(own.map(({ bought }) => bought)), sum(own.map(({ covered }) => covered)));
    left.set(key, Math.max(0, held - floor.units));
    return { ...floor, units: Math.max(0, floor.units - held) };
  });
}

export function commitmentsFor(tables: readonly SteadyUse[], statements: readonly Statement[] = []): Commitments {
  const floors = unreserved(
    tables.flatMap((table) => table.floors),
    statements,
  );
  const reserved = reservationsFor(floors);
  const unreservedUsd = sum(floors.map(listUsd)) - sum(reserved.map(({ coveredUsd }) => coveredUsd));
  const leftOut = { noVerdict: 0, ownPrices: 0, awaitingEvent: 0, shortHistory: 0, awaitingSaving: 0, unchecked: 0 };
  for (const table of tables) if (table.leftOut) leftOut[table.leftOut]++;
  // A plan that is held already covers what has the larger discount first.
  const coveredUsd = sum(statements.map(({ planned }) => planned.coveredHourlyUsd));
  const onDemandUsd = quietestHourUsd(tables.flatMap(({ onDemand }) => onDemand ?? [])) - coveredUsd;
  return {
    reserved: reserved.map(({ reservation }) => reservation),
    savingsPlan: savingsPlanFor(
      Math.max(0, onDemandUsd),
      Math.max(0, unreservedUsd / HOURS_PER_MONTH + Math.min(0, onDemandUsd)),
    ),
    leftOut,
  };
}
