// A table's whole bill, and the sum of many.

import type { Charge } from '../advice/charges.ts';
import { totalUsd } from '../advice/charges.ts';
import { groupBy, sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import type { BillItem, BillLine } from '../model/bill.ts';
import { BILL_ITEMS } from '../model/bill.ts';
import type { MaybeCharge } from './storage.ts';
export const isKnown = (charge: MaybeCharge): charge is Charge => charge.monthlyUsd !== null;

/** Whole cents in proportion to `weights`, which add up to the amount exactly. */
export function centsAmong(amountUsd: number, weights: readonly number[]): number[] {
  const whole = sum(weights);
  const upTo = (end: number): number =>
    cents(whole > 0 ? (amountUsd * sum(weights.slice(0, end))) / whole : end > 0 ? amountUsd : 0);
  return weights.map((_, i) => cents(upTo(i + 1) - upTo(i)));
}

function lineOfItem(item: BillItem, charges: readonly Charge[], monthlyUsd: number | null): BillLine {
  if (monthlyUsd === null) return { item, monthlyUsd, regions: {} };
  const regional = [...groupBy(charges, ({ region }) => region)];
  const shares = centsAmong(
    monthlyUsd,
    regional.map(([, own]) => totalUsd(own)),
  );
  return { item, monthlyUsd, regions: Object.fromEntries(regional.map(([region], i) => [region, shares[i]])) };
}

/** `throughputNowUsd` is the advice's own figure, so that the two agree to the cent. */
export const billOf = (charges: readonly MaybeCharge[], throughputNowUsd: number | null): BillLine[] =>
  BILL_ITEMS.map((item) => {
    const own = charges.filter((charge) => charge.item === item);
    const known = own.filter(isKnown);
    const monthlyUsd = own.length > 0 && known.length === own.length ? cents(totalUsd(known)) : null;
    return lineOfItem(item, known, item === 'throughput' ? throughputNowUsd : monthlyUsd);
  });

export interface BillSum {
  item: BillItem;
  /** Null when it is known for no table. */
  monthlyUsd: number | null;
  /** Those for which it is unknown, and which are not in the figure. */
  unknownTables: number;
}

type Amount = Pick<BillLine, 'item' | 'monthlyUsd'>;

/** The sum of what is known, which is null if nothing is. */
export function knownUsd(lines: readonly Pick<BillLine, 'monthlyUsd'>[]): number | null {
  const known = lines.flatMap(({ monthlyUsd }) => monthlyUsd ?? []);
  return known.length > 0 ? cents(sum(known)) : null;
}

export const sumOfBills = (bills: readonly (readonly Amount[])[]): BillSum[] =>
  BILL_ITEMS.map((item) => {
    const lines = bills.flat().filter((line) => line.item === item);
    return { item, monthlyUsd: knownUsd(lines), unknownTables: lines.filter((one) => one.monthlyUsd === null).length };
  });

export const billIn = (bill: readonly BillLine[], region: string): Amount[] =>
  bill.map(({ item, monthlyUsd, regions }) => ({ item, monthlyUsd: monthlyUsd && (regions[region] ?? 0) }));
