// What a fleet's throughput costs now and once the advice is followed, in total and by group.

import { compareText, groupBy, sum, unique } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import type { Prices } from '../formulas/prices.ts';
import type { Advice, Working } from '../review/result.ts';
import { throughputNowUsd } from '../review/whole-bill.ts';
import { type FleetAdvice, regionsOf } from './member.ts';

export type GroupBy = { by: 'account' | 'region' } | { by: 'tag'; tag: string };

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

export interface Group extends Spend {
  /** An account's number, a Region or a tag's value. Null is for the tables that have none. */
  key: string | null;
  /** Whether null stands for what was not read, and not for a tag that is absent. */
  isUnknown: boolean;
}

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
  const lineNowUsd = (line: Working): number => line.current?.monthlyUsd ?? line.onDemandUsd;
  const nowShare = regionShare(advice, region, advice.mode !== 'provisioned', lineNowUsd);
  const afterShare = advice.isPlanAdvised
    ? regionShare(advice, region, false, ({ plan }) => plan?.monthlyUsd ?? 0)
    : advice.verdict === 'on-demand'
      ? regionShare(advice, region, true, ({ onDemandUsd }) => onDemandUsd)
      : nowShare;
  return { nowUsd: cost.nowUsd * nowShare, afterUsd: cost.afterUsd * afterShare };
}

export const tagOf = ({ tags }: Pick<FleetAdvice, 'tags'>, name: string): string | null =>
  tags && Object.hasOwn(tags, name) ? tags[name] : null;

export const tagNamesOf = (all: readonly Pick<FleetAdvice, 'tags'>[]): string[] =>
  unique(all.flatMap(({ tags }) => Object.keys(tags ?? {}))).sort(compareText);

function partsOf(
  advice: FleetAdvice,
  grouping: GroupBy,
): (Pick<Group, 'key' | 'isUnknown'> & { cost: TableSpend | null })[] {
  if (grouping.by === 'tag')
    return [{ key: tagOf(advice, grouping.tag), isUnknown: advice.tags === null, cost: costOf(advice) }];
  if (grouping.by === 'account')
    return [{ key: advice.account, isUnknown: advice.account === null, cost: costOf(advice) }];
  return regionsOf(advice).map((region) => ({ key: region, isUnknown: false, cost: costIn(advice, region) }));
}

/** The dearest first. By Region, a global table is in each of its Regions, with what it costs there. */
export function groupedSpend(all: readonly FleetAdvice[], grouping: GroupBy): Group[] {
  const parts = all.flatMap((advice) => partsOf(advice, grouping));
  return [...groupBy(parts, ({ key, isUnknown }) => JSON.stringify([key, isUnknown])).values()]
    .map((same) => ({ key: same[0].key, isUnknown: same[0].isUnknown, ...spendOf(same.map(({ cost }) => cost)) }))
    .sort((a, b) => (b.currentMonthlyUsd ?? -1) - (a.currentMonthlyUsd ?? -1) || compareText(a.key ?? '', b.key ?? ''));
}
