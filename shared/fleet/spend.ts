// What a fleet's throughput costs now and once the advice is followed, in total and by group.

import { sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import type { Prices } from '../formulas/prices.ts';
import type { Advice, Working } from '../review/result.ts';
import { throughputNowUsd } from '../review/whole-bill.ts';
import type { GroupBy, GroupKey } from './groups.ts';
import { groupsOf } from './groups.ts';
import type { FleetAdvice } from './member.ts';

export interface TableSpend {
  nowUsd: number;
  afterUsd: number;
}

export interface Spend {
  tables: number;
  /** Those of `tables` whose cost is unknown, and is in none of the figures. */
  unpricedTables: number;
  /** All three are null when no table's cost is known. */
  currentMonthlyUsd: number | null;
  advisedMonthlyUsd: number | null;
  /** Net of the tables that are advised to spend more. */
  savingMonthlyUsd: number | null;
}

export type Group = Spend & GroupKey;

export function costOf(advice: Advice): TableSpend | null {
  const nowUsd = throughputNowUsd(advice);
  return nowUsd === null ? null : { nowUsd, afterUsd: cents(nowUsd - advice.savingMonthlyUsd) };
}

function spendOf(costs: readonly (TableSpend | null)[]): Spend {
  const known = costs.filter((cost) => cost !== null);
  const total = (usdOf: (cost: TableSpend) => number): number | null =>
    known.length > 0 ? cents(sum(known.map(usdOf))) : null;
  return {
    tables: costs.length,
    unpricedTables: costs.length - known.length,
    currentMonthlyUsd: total(({ nowUsd }) => nowUsd),
    advisedMonthlyUsd: total(({ afterUsd }) => afterUsd),
    savingMonthlyUsd: total(({ nowUsd, afterUsd }) => nowUsd - afterUsd),
  };
}

export const totalSpend = (all: readonly Advice[]): Spend => spendOf(all.map(costOf));

/** Reads are billed where they are served, and writes in every Region at its own price. */
function regionShare(advice: Advice, region: string, isOnDemand: boolean, usdOf: (line: Working) => number): number {
  const writePrice = (prices: Prices): number => (isOnDemand ? prices.millionWrites : prices.wcuHour);
  const writeShare =
    sum(advice.prices.filter((one) => one.region === region).map(writePrice)) / sum(advice.prices.map(writePrice));
  const shareOf = (line: Working): number => (line.operation === 'write' ? writeShare : Number(line.region === region));
  const wholeUsd = sum(advice.working.map(usdOf));
  return wholeUsd > 0 ? sum(advice.working.map((line) => usdOf(line) * shareOf(line))) / wholeUsd : writeShare;
}

function costIn(advice: Advice, region: string): TableSpend | null {
  const cost = costOf(advice);
  if (!cost) return null;
  const nowUsd = advice.bill.find(({ item }) => item === 'throughput')?.regions[region] ?? 0;
  const afterShare = advice.isPlanAdvised
    ? regionShare(advice, region, false, ({ plan }) => plan?.monthlyUsd ?? 0)
    : advice.verdict === 'on-demand'
      ? regionShare(advice, region, true, ({ onDemandUsd }) => onDemandUsd)
      : nowUsd / (cost.nowUsd || 1);
  return { nowUsd, afterUsd: cost.afterUsd * afterShare };
}

/** The dearest first. By Region, a global table is in each of its Regions, with what it costs there. */
export const groupedSpend = (all: readonly FleetAdvice[], grouping: GroupBy): Group[] =>
  groupsOf(all, grouping)
    .map(({ members, region, ...key }) => ({
      ...key,
      ...spendOf(members.map((advice) => (region ? costIn(advice, region) : costOf(advice)))),
    }))
    .sort((a, b) => (b.currentMonthlyUsd ?? -1) - (a.currentMonthlyUsd ?? -1));
