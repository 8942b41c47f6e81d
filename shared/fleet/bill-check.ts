// The estimate beside what AWS billed last month, in the accounts and Regions for which Cost Explorer was read.

import { compareText, groupBy, sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { billIn, sumOfBills } from '../costs/bill.ts';
import { itemOfUsage } from '../descriptions/statement.ts';
import type { BillItem, Statement } from '../model/bill.ts';
import { hasCommitment } from '../model/bill.ts';
import type { FleetAdvice } from './member.ts';
import { regionsOf } from './member.ts';
export interface BillCheck {
  month: string;
  /** All of it, modelled or not. */
  billedUsd: number;
  lines: { item: BillItem; estimatedMonthlyUsd: number | null; billedUsd: number; isEstimateWhole: boolean }[];
  /** Largest first, by AWS's name without its Region. */
  unmodelled: { usageType: string; billedUsd: number }[];
  /** The estimate is at list prices, and the bill is after these. */
  hasCommitments: boolean;
  /** False if some tables are in a place that it leaves out. */
  isOfAllTables: boolean;
}

const billedUsd = (charges: Statement['charges']): number => cents(sum(charges.map(({ usd }) => usd)));

/** Null when nothing was billed, or none was read. */
export function billCheckOf(all: readonly FleetAdvice[], read: readonly Statement[]): BillCheck | null {
  const month = read
    .map((one) => one.month)
    .sort(compareText)
    .at(-1);
  const statements = read.filter((one) => one.month === month && one.charges.length > 0);
  if (!month || statements.length === 0) return null;
  const replicas = all.flatMap((advice) => regionsOf(advice).map((region) => ({ advice, region })));
  const checked = replicas.filter(({ advice, region }) =>
    statements.some((one) => one.account === advice.account && one.region === region),
  );
  const charges = statements.flatMap((one) => one.charges);
  const others = groupBy(
    charges.filter(({ usageType }) => !itemOfUsage(usageType)),
    ({ usageType }) => usageType.replace(/^(EU|[A-Z]{3}\d)-/, ''),
  );
  return {
    month,
    billedUsd: billedUsd(charges),
    lines: sumOfBills(checked.map(({ advice, region }) => billIn(advice.bill, region))).map(
      ({ item, monthlyUsd, unknownTables }) => ({
        ...{ item, estimatedMonthlyUsd: monthlyUsd, isEstimateWhole: unknownTables === 0 },
        billedUsd: billedUsd(charges.filter(({ usageType }) => itemOfUsage(usageType) === item)),
      }),
    ),
    unmodelled: [...others]
      .map(([usageType, same]) => ({ usageType, billedUsd: billedUsd(same) }))
      .sort((a, b) => b.billedUsd - a.billedUsd),
    hasCommitments: statements.some(hasCommitment),
    isOfAllTables: checked.length === replicas.length,
  };
}
