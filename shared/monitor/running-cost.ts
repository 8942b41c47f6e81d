// What the deployed stack itself costs, in us-east-1 and without free tiers.

import { sum } from '../base/lists.ts';
import type { Config } from '../config/schema.ts';
import { HOURS_PER_MONTH } from '../formulas/prices.ts';

export const RUNNING_PRICES_USD = {
  metricRequested: 0.01 / 1000,
  customMetricMonth: 0.3,
  alarmMonth: 0.1,
  logGb: 0.5,
  lambdaRequest: 0.2e-6,
  lambdaGbSecond: 0.0000133334,
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  sqsRequest: 0.4e-6,
  snsPublish: 0.5e-6,
  kmsRequest: 3e-6,
} as const;

/** Up to this many tables and GSIs, asking each one costs under $9 a month and relies on less. */
const MAX_DIRECT_RESOURCES = 10;

export const usesInsights = (polling: Config['polling'], resources: number): boolean =>
  polling === 'auto' ? resources > MAX_DIRECT_RESOURCES : polling === 'insights';

const MINUTES_PER_MONTH = HOURS_PER_MONTH * 60;
// The benchmark's figures, rounded up: alarms, custom metrics, the watch function and its reads; then one shard.
const BASE_USD = 3;
const SHARD_USD = 0.25;

export interface Fleet {
  /** Tables and GSIs. */
  resources: number;
  shards: number;
  polling: Config['polling'];
}

/** An estimate for a month without throttling. */
export function estimateRunningCost({ resources, shards, polling }: Fleet): {
  monthlyUsd: number;
  parts: Record<string, number>;
} {
  const metrics = (perMonth: number): number => perMonth * RUNNING_PRICES_USD.metricRequested;
  const parts = {
    'fixed costs': BASE_USD,
    'watching throttles': metrics(MINUTES_PER_MONTH * (usesInsights(polling, resources) ? 4 : 2 * resources)),
    'the hourly survey': metrics(HOURS_PER_MONTH * 4 * resources),
    'daily advice': metrics((HOURS_PER_MONTH / 24) * 12 * resources),
    streams: SHARD_USD * shards,
  };
  return { monthlyUsd: sum(Object.values(parts)), parts };
}
