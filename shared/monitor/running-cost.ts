// What the deployed stack itself costs, in us-east-1 and without free tiers.

import { sum } from '../base/lists.ts';
import { SECOND_MS } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { metricsPer } from '../evidence/plan.ts';
import { HOURS_PER_MONTH } from '../formulas/prices.ts';
import { OPERATIONS } from '../formulas/units.ts';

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

export const WATCH_MEMORY_MB = 1024;

/**
 * CloudWatch Logs has no charge for FilterLogEvents or DescribeLogGroups, nor for data that stays in its Region.
 * That leaves the time of the watch function, all of which is counted although it does other work meanwhile.
 */
export const logReadingUsd = (durationMs: number): number =>
  (durationMs / SECOND_MS) * (WATCH_MEMORY_MB / 1024) * RUNNING_PRICES_USD.lambdaGbSecond;

/** Up to this many tables and GSIs, asking each one costs under $9 a month and relies on less. */
const MAX_DIRECT_RESOURCES = 10;

export const usesInsights = (polling: Config['polling'], resources: number): boolean =>
  polling === 'auto' ? resources > MAX_DIRECT_RESOURCES : polling === 'insights';

/** How often each kind of reading is done. Streams and open incidents are always read every minute. */
export interface Pace {
  /** The survey of a table that is far from every limit and has not throttled. */
  calmHours: number;
  adviceDays: number;
  /** The survey of the other tables. */
  closeHours: number;
  /** The sweep, which looks for new throttling on every table. */
  sweepMinutes: number;
}

export const FULL_PACE: Pace = { calmHours: 12, adviceDays: 1, closeHours: 1, sweepMinutes: 1 };

/** How often the cost of an on-demand table is read, while it keeps to its pattern. */
export const spendHours = ({ calmHours }: Pace): number => calmHours / 4;

/** For each table or GSI. Advice reads its history in two parts. */
export const METRICS_PER = {
  sweep: metricsPer('sweep'),
  calmSurvey: metricsPer('survey'),
  closeSurvey: metricsPer('close-survey'),
  advice: 2 * metricsPer('history'),
};
export const INSIGHTS_QUERIES = 4;

// The benchmark's figures, rounded up: alarms, custom metrics and the watch; a table or GSI in the state table; a shard.
const BASE_USD = 3;
const RESOURCE_USD = 0.001;
const SHARD_USD = 0.6;

export interface FleetSize {
  /** Tables and GSIs. */
  resources: number;
  /** Those of them whose table is near a limit or throttles. */
  closeResources?: number;
  onDemandResources?: number;
  shards: number;
  polling: Config['polling'];
}

/** A month without throttling. `analysed` is how many metrics Metrics Insights bills for one sweep. */
export function estimateRunningCost(
  { resources, closeResources = 0, onDemandResources = 0, shards, polling }: FleetSize,
  pace = FULL_PACE,
  analysed = INSIGHTS_QUERIES,
): { monthlyUsd: number; parts: Record<string, number> } {
  const monthly = (metricsPerHour: number): number =>
    metricsPerHour * HOURS_PER_MONTH * RUNNING_PRICES_USD.metricRequested;
  const swept = usesInsights(polling, resources) ? analysed : METRICS_PER.sweep * resources;
  const surveyed =
    (METRICS_PER.closeSurvey * closeResources) / pace.closeHours +
    (METRICS_PER.calmSurvey * (resources - closeResources)) / pace.calmHours +
    (OPERATIONS.length * onDemandResources) / spendHours(pace);
  const parts = {
    'fixed costs': BASE_USD + RESOURCE_USD * resources,
    'watching throttles': monthly((swept * 60) / pace.sweepMinutes),
    'the survey': monthly(surveyed),
    'daily advice': monthly((METRICS_PER.advice * resources) / (24 * pace.adviceDays)),
    streams: SHARD_USD * shards,
  };
  return { monthlyUsd: sum(Object.values(parts)), parts };
}

/** Twice the estimate and a little more, which leaves room for incidents and for some tables that have throttled. */
export const defaultBudgetUsd = (fleet: FleetSize): number =>
  5 * Math.ceil((2 * estimateRunningCost({ ...fleet, closeResources: 0 }).monthlyUsd + 5) / 5);
