import type { Prices, TableClass } from '../formulas/prices.ts';
import { storageMonthlyUsd } from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import type { PerOperation } from '../formulas/units.ts';
import type { IndexSchema, TableSchema } from '../formulas/write-cost.ts';

/** Names a table as far as the input allows. */
export interface TableRef {
  name: string;
  region: string | null;
  account: string | null;
}

/** A table or one of its GSIs: something with capacity of its own. `index` is null for the table. */
export interface Resource {
  index: string | null;
  /** A GSI is building until its backfill ends. The table's own resource is always active: see `TableInfo.state`. */
  state: 'active' | 'building' | 'deleting';
  sizeBytes: number;
  /** What storage is billed on. The table's includes its LSIs. Absent if the description gives no size. */
  stored?: { bytes: number; items: number };
  /** Null in on-demand mode. */
  provisioned: PerOperation<number> | null;
  /** When its capacity last changed, if that was a decrease. */
  cutAtMs?: number;
  /** The read capacity of the replicas that have their own, by Region. */
  replicaReads: Record<string, number>;
  onDemandMax: PerOperation<number | null>;
  warm: PerOperation<number | null>;
}

/** A Lambda function of the owner's that reads the table's stream. */
export interface Consumer {
  name: string;
  /** How long its mapping holds records back on purpose. */
  waitMs: number;
  isPaused: boolean;
  /** Why Lambda cannot call it, which lasts until someone acts. */
  problem: string | null;
  hasFailedLast?: boolean;
}

export type KeyType = 'S' | 'N' | 'B';

/** What only code that declares the table has to know. */
export interface Declaration {
  keyTypes: { name: string; type: KeyType }[];
  isProtected: boolean;
  /** The KMS keys of the replicas that state one, by Region. */
  replicaKeys: Record<string, string>;
  isStronglyConsistent: boolean;
  witnessRegion: string | null;
}

export interface TableInfo extends TableRef, TableSchema {
  id: string | null;
  arn: string | null;
  createdAtMs: number | null;
  /** A table that is being updated is active. One that is archived, or cannot use its key, is unavailable. */
  state: 'active' | 'creating' | 'deleting' | 'unavailable';
  mode: CapacityMode;
  lastToOnDemandMs: number | null;
  tableClass: TableClass;
  /** The table first, then its GSIs. */
  resources: Resource[];
  /** The other Regions of a global table. */
  replicaRegions: string[];
  /** The table class of the replicas that state their own, by Region. */
  replicaClasses: Record<string, TableClass>;
  stream: { arn: string | null; viewType: string } | null;
  /** Lambda knows these, and DynamoDB does not. Absent if there are none, or they were not read. */
  consumers?: Consumer[];
  kmsKeyArn: string | null;
  /** Absent from what earlier releases stored. */
  declaration?: Declaration;
}

export const resourceOf = (table: TableInfo | null, index: string | null): Resource | undefined =>
  table?.resources.find((resource) => resource.index === index);

export const withConsumers = (table: TableInfo, consumers: Consumer[] | undefined): TableInfo =>
  consumers?.length ? { ...table, consumers } : table;

export const localIndexes = (table: TableSchema | null): IndexSchema[] =>
  table?.indexes.filter(({ type }) => type === 'local') ?? [];

const TABLE_ARN = /^arn:[^:]*:dynamodb:([^:]*):([^:]*):table\/([^/|]+)/;

/** Reads the ARN of a table, index or stream. */
export function tableOfArn(arn: unknown): TableRef | undefined {
  const parts = typeof arn === 'string' && TABLE_ARN.exec(arn);
  return parts ? { name: parts[3], region: parts[1] || null, account: parts[2] || null } : undefined;
}

const agree = (a: string | null, b: string | null): boolean => a === null || b === null || a === b;

/** Two references name one table unless something that both state differs. */
export const isSameTable = (a: TableRef, b: TableRef): boolean =>
  a.name === b.name && agree(a.region, b.region) && agree(a.account, b.account);

export const regionFlag = ({ region }: Pick<TableRef, 'region'>): string[] => (region ? ['--region', region] : []);

/** AWS bills this for each item, on top of the size that DescribeTable gives. */
const ITEM_OVERHEAD_BYTES = { single: 100, global: 148 };

/** Null when its size is unknown. */
export function storageUsd(info: TableInfo | null, index: string | null, prices: Prices): number | null {
  const stored = resourceOf(info, index)?.stored;
  const overhead = ITEM_OVERHEAD_BYTES[info?.replicaRegions.length ? 'global' : 'single'];
  return stored ? storageMonthlyUsd(prices, stored.bytes + stored.items * overhead) : null;
}
