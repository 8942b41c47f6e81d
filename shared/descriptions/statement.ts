// Cost Explorer's days of DynamoDB usage, read into last month's bill and what the account has committed to.

import * as z from 'zod';
import { groupBy, peakOf, sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import type { Span } from '../base/time.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../base/time.ts';
import { RESERVED_BLOCK_UNITS } from '../formulas/prices.ts';
import type { Operation } from '../formulas/units.ts';
import { perOperation } from '../formulas/units.ts';
import type { BillItem, Reservable, Statement } from '../model/bill.ts';
import { OPERATION_WORD } from '../model/metrics.ts';

/** One usage type and record type, on one day. */
export interface CostRow extends Span {
  usageType: string;
  recordType: string;
  quantity: number;
  /** With upfront fees spread over their terms. */
  amortisedUsd: number;
  /** For usage that a Savings Plan covers, this is its list price. */
  unblendedUsd: number;
}

const ITEM_PATTERNS: [BillItem, RegExp][] = [
  ['throughput', /(^|-)((Repl)?(Read|Write)(CapacityUnit-Hrs|RequestUnits)|HeavyUsage:dynamodb\.\w+)$/],
  ['storage', /(^|-)TimedStorage-ByteHrs$/],
  ['pitr', /(^|-)TimedPITRStorage-ByteHrs$/],
  ['backups', /(^|-)TimedBackupStorage-ByteHrs$/],
];

/** Undefined for what tablewise does not model. */
export const itemOfUsage = (usageType: string): BillItem | undefined =>
  ITEM_PATTERNS.find(([, pattern]) => pattern.test(usageType))?.[0];

/** These carry the usage type that they offset, and would hide its cost. */
const isAdjustment = ({ recordType }: CostRow): boolean => /(Tax|Credit|Refund|Discount)$/.test(recordType);

/** The first moment of the month that is `offset` months after that of `atMs`. */
export function monthStartMs(atMs: number, offset = 0): number {
  const date = new Date(atMs);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + offset);
}

const hourly = (rows: readonly CostRow[], amountOf: (row: CostRow) => number): number =>
  sum(rows.map((row) => (amountOf(row) * HOUR_MS) / (row.untilMs - row.fromMs)));

/** A commitment that was seen at any time counts as held, since the error of buying it twice cannot be undone. */
const mostInOne = (rows: readonly CostRow[], periodOf: (row: CostRow) => number, amountOf: (row: CostRow) => number) =>
  peakOf([...groupBy(rows, periodOf).values()].map((same) => hourly(same, amountOf)));

const dayOf = ({ fromMs }: CostRow): number => fromMs;
const quantityOf = ({ quantity }: CostRow): number => quantity;

function reservableOf(rows: readonly CostRow[], recentMs: number, operation: Operation): Reservable {
  // A reservation's fee is charged on its first day in each month, for the rest of that month.
  const fees = rows
    .filter(
      ({ usageType, recordType }) => usageType.endsWith(`dynamodb.${operation}`) && !/^(Fee|Upfront)/.test(recordType),
    )
    .map((row) => ({ ...row, untilMs: monthStartMs(row.fromMs, 1) }));
  const bought = mostInOne(fees, ({ untilMs }) => untilMs, quantityOf);
  const pattern = new RegExp(`^((?!IA-)\\w+-)?${OPERATION_WORD[operation]}CapacityUnit-Hrs$`);
  const hours = rows.filter(({ usageType }) => pattern.test(usageType));
  const discounted = hours.filter(({ recordType }) => recordType === 'DiscountedUsage');
  return {
    // It is sold in blocks, and one that was bought during a day is charged for less than that day.
    bought: Math.max(0, Math.ceil(bought / RESERVED_BLOCK_UNITS - 0.05)) * RESERVED_BLOCK_UNITS,
    covered: Math.round(mostInOne(discounted, dayOf, quantityOf)),
    provisioned: Math.round(
      hourly(
        hours.filter(({ fromMs }) => fromMs === recentMs),
        quantityOf,
      ),
    ),
  };
}

/** `all` runs from the start of last month. With none, nothing is known: even an idle table pays for storage. */
export function statementOf(
  place: Pick<Statement, 'account' | 'region'>,
  all: readonly CostRow[],
  nowMs: number,
): Statement | null {
  if (all.length === 0) return null;
  const lastMonth = all.filter(({ fromMs }) => fromMs < monthStartMs(nowMs));
  const charges = [...groupBy(lastMonth, (row) => (isAdjustment(row) ? row.recordType : row.usageType))].map(
    ([usageType, same]) => ({ usageType, usd: cents(sum(same.map(({ amortisedUsd }) => amortisedUsd))) }),
  );
  const rows = all.filter((row) => !isAdjustment(row) && itemOfUsage(row.usageType) === 'throughput');
  // The last day is still filling.
  const recentMs =
    peakOf(rows.filter(({ untilMs }) => untilMs <= nowMs - DAY_MS).map(dayOf)) || peakOf(rows.map(dayOf));
  const ofType = (type: string): CostRow[] => rows.filter(({ recordType }) => recordType === type);
  const listUsd = ({ unblendedUsd }: CostRow): number => unblendedUsd;
  return {
    ...place,
    month: isoTime(monthStartMs(nowMs, -1)).slice(0, 7),
    charges: charges.filter(({ usd }) => usd !== 0),
    reservable: perOperation((operation) => reservableOf(rows, recentMs, operation)),
    planned: {
      coveredHourlyUsd: mostInOne(ofType('SavingsPlanCoveredUsage'), dayOf, listUsd),
      uncoveredHourlyUsd: hourly(
        ofType('Usage').filter(({ fromMs }) => fromMs === recentMs),
        listUsd,
      ),
    },
  };
}

const amount = z.number().nonnegative();
const reservable = z.object({ bought: amount, covered: amount, provisioned: amount });

export const statementShape = z.object({
  account: z.string(),
  region: z.string(),
  month: z.string().regex(/^\d{4}-(0[1-9]|1[0-2])$/),
  charges: z.array(z.object({ usageType: z.string(), usd: z.number() })),
  reservable: z.object({ read: reservable, write: reservable }),
  planned: z.object({ coveredHourlyUsd: z.number(), uncoveredHourlyUsd: z.number() }),
});
