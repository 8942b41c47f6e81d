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

function amongRegions(charges: readonly Charge[], amountUsd: number): BillLine['regions'] {
  const regional = [...groupBy(charges, ({ region }) => region)];
  const shares = centsAmong(
    amountUsd,
    regional.map(([, own]) => totalUsd(own)),
  );
  return Object.fromEntries(regional.map(([region], i) => [region, shares[i]]));
}

/** `throughputNowUsd` is the advice's own figure, so that the two agree to the cent. */
export const billOf = (charges: readonly MaybeCharge[], throughputNowUsd: number | null): BillLine[] =>
  BILL_ITEMS.map((item) => {
    const own = charges.filter((charge) => charge.item === item);
    const known = own.filter(isKnown);
    const amountUsd = item === 'throughput' ? throughputNowUsd : cents(totalUsd(known));
    const regions = amountUsd === null ? {} : amongRegions(known, amountUsd);
    return { item, monthlyUsd: known.length === own.length ? amountUsd : null, regions };
  });

export interface BillSum {
  item: BillItem;
  /** Of what is known. Null if that is nothing, so that no zero stands for an unknown cost. */
  monthlyUsd: number | null;
  /** Those for which some or all of it is unknown. */
  unknownTables: number;
}

export const sumOfBills = (bills: readonly (readonly BillLine[])[]): BillSum[] =>
  BILL_ITEMS.map((item) => {
    const lines = bills.flat().filter((line) => line.item === item);
    const amountUsd = cents(sum(lines.flatMap(({ regions }) => Object.values(regions))));
    const unknownTables = lines.filter(({ monthlyUsd }) => monthlyUsd === null).length;
    return {
      item,
      monthlyUsd: amountUsd === 0 && (unknownTables > 0 || lines.length === 0) ? null : amountUsd,
      unknownTables,
    };
  });

/** Null if nothing is known. */
export function knownUsd(lines: readonly Pick<BillSum, 'monthlyUsd'>[]): number | null {
  const known = lines.flatMap(({ monthlyUsd }) => monthlyUsd ?? []);
  return known.length > 0 ? cents(sum(known)) : null;
}

export const knownBillUsd = (bill: readonly BillLine[]): number | null => knownUsd(sumOfBills([bill]));

export const billIn = (bill: readonly BillLine[], region: string): BillLine[] =>
  bill.map(({ item, monthlyUsd, regions: { [region]: ownUsd = 0 } }) => ({
    ...{ item, monthlyUsd: monthlyUsd === null ? null : ownUsd },
    regions: { [region]: ownUsd },
  }));
