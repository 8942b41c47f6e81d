// The whole bill of many tables, with their savings as one list, in total and by group.

import type { BillSum } from '../costs/bill.ts';
import { billIn, centsAmong, knownBillUsd, knownUsd, sumOfBills } from '../costs/bill.ts';
import type { Saving } from '../model/saving.ts';
import { largestFirst, savedUsd } from '../model/saving.ts';
import type { Advice } from '../review/result.ts';
import type { GroupBy, GroupKey } from './groups.ts';
import { groupsOf } from './groups.ts';
import type { Account, FleetAdvice } from './member.ts';
import { regionsOf } from './member.ts';
export type FleetSaving = Saving & Pick<FleetAdvice, 'account' | 'region'>;

export interface FleetBill {
  tables: number;
  lines: BillSum[];
  /** The sum of what is known. Null if nothing is. */
  monthlyUsd: number | null;
  /** The sum of `savings`. */
  savingMonthlyUsd: number;
  savings: FleetSaving[];
}

type BilledTable = Pick<Advice, 'bill' | 'savings' | 'region' | 'prices'> & Partial<Account>;

/** A global table's savings are shared among its Regions as its bill is. */
function savingsIn(advice: BilledTable, region: string): Saving[] {
  const regions = regionsOf(advice);
  const weights = regions.map((one) => knownBillUsd(billIn(advice.bill, one)) ?? 0);
  const part = (amountUsd: number): number => centsAmong(amountUsd, weights)[regions.indexOf(region)];
  return advice.savings.map((one) => ({
    ...one,
    monthlyUsd: part(one.monthlyUsd),
    aloneMonthlyUsd: part(one.aloneMonthlyUsd),
  }));
}

/** With `region`, only what is billed there. */
export function fleetBill(all: readonly BilledTable[], region: string | null = null): FleetBill {
  const lines = sumOfBills(all.map(({ bill }) => (region ? billIn(bill, region) : bill)));
  const savings = all
    .flatMap((advice) =>
      (region ? savingsIn(advice, region) : advice.savings).map((one) => ({
        ...one,
        ...{ account: advice.account ?? null, region: region ?? advice.region },
      })),
    )
    .sort(largestFirst);
  return { tables: all.length, lines, monthlyUsd: knownUsd(lines), savingMonthlyUsd: savedUsd(savings), savings };
}

/** The dearest first. */
export const groupedBills = (all: readonly FleetAdvice[], grouping: GroupBy): (FleetBill & GroupKey)[] =>
  groupsOf(all, grouping)
    .map(({ members, region, ...key }) => ({ ...key, ...fleetBill(members, region) }))
    .sort((a, b) => (b.monthlyUsd ?? -1) - (a.monthlyUsd ?? -1));
