import { type PerOperation, wholeUnits } from './units.ts';

/** What one partition serves in a second, in either capacity mode. */
export const PARTITION_LIMIT: Readonly<PerOperation<number>> = { read: 3000, write: 1000 };
/** What a new on-demand table, or one that has just switched, serves at once. */
export const ON_DEMAND_START: Readonly<PerOperation<number>> = { read: 12_000, write: 4000 };
/** AWS's default for each table and GSI, for reads and for writes. */
export const DEFAULT_TABLE_QUOTA = 40_000;
/** AWS's default for all provisioned tables of an account and Region together. */
export const DEFAULT_ACCOUNT_QUOTA = 80_000;
export const PARTITION_BYTES = 10 * 1024 ** 3;

export interface PartitionInput {
  rcu: number;
  wcu: number;
  sizeBytes: number;
}

/** A lower bound: partitions never merge, so a table that was once larger or busier has more. */
export function estimatePartitions({ rcu, wcu, sizeBytes }: PartitionInput): number {
  const forThroughput = rcu / PARTITION_LIMIT.read + wcu / PARTITION_LIMIT.write;
  return Math.max(1, wholeUnits(Math.max(forThroughput, sizeBytes / PARTITION_BYTES)));
}

/** Each partition's even share. It is no limit: adaptive capacity lends a busy partition what others leave. */
export function evenShare(input: PartitionInput): { rcu: number; wcu: number } {
  const partitions = estimatePartitions(input);
  return { rcu: input.rcu / partitions, wcu: input.wcu / partitions };
}

/** How many suffixes bring a key's load down to `safeUnitsPerSecond` each. */
export const suffixesNeeded = (unitsPerSecond: number, safeUnitsPerSecond: number): number =>
  Math.max(2, Math.floor(unitsPerSecond / safeUnitsPerSecond) + 1);
