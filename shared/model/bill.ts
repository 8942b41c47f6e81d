// The lines of a bill, and what is read for them beyond a table's description and metrics.

import type { Operation, PerOperation } from '../formulas/units.ts';
export const BILL_ITEMS = ['throughput', 'storage', 'pitr', 'backups'] as const;
export type BillItem = (typeof BILL_ITEMS)[number];

export interface BillLine {
  item: BillItem;
  /** Of all replicas. Null when it is unknown in any of them. */
  monthlyUsd: number | null;
  /** What is known of it in each Region. They add up to `monthlyUsd`, unless that is null. */
  regions: Record<string, number>;
}

/** What a table keeps for recovery in one Region. Null was not read. */
export interface Recovery {
  hasPitr: boolean | null;
  backupBytes: number | null;
}

/** The days before a history on which a table or GSI was used. It is read only for those that seem unused. */
export interface EarlierUse {
  index: string | null;
  /** When it is known to have existed from. */
  fromMs: number;
  usedAtMs: number[];
}

/** Provisioned units in one Region, of the kind that can be reserved. */
export interface Reservable {
  /** The account's own reservations. */
  bought: number;
  /** What reservations paid for, which can be those of another account of its organisation. */
  covered: number;
  /** All that it had lately, reserved or not. */
  provisioned: number;
}

/** What Cost Explorer says of DynamoDB in one Region of one account. */
export interface Statement {
  account: string;
  region: string;
  /** Last month, as in 2026-12. */
  month: string;
  /** That month's cost by AWS's usage type, with upfront fees spread over their terms. */
  charges: { usageType: string; usd: number }[];
  reservable: PerOperation<Reservable>;
  /** Throughput at list prices, by whether a Savings Plan paid for it. Reserved units are in neither. */
  planned: { coveredHourlyUsd: number; uncoveredHourlyUsd: number };
}

/** Reads or writes in one Region, which is what a reservation is for. */
export interface Pool {
  region: string;
  operation: Operation;
  units: number;
}

/** What an account can give up before something that it has paid for goes unused. */
export interface Headroom {
  /** Only those that have a reservation. */
  pools: Pool[];
  /** At list prices. Null without a Savings Plan. */
  planMonthlyUsd: number | null;
}

export const hasCommitment = ({ reservable: { read, write }, planned }: Statement): boolean =>
  read.bought + read.covered + write.bought + write.covered + planned.coveredHourlyUsd > 0;
