import { type Span, WEEK_MINUTES } from '../base/time.ts';
import type { Thresholds } from '../config/schema.ts';
import type { Operation } from '../formulas/units.ts';
import type { ThrottleCause } from '../model/finding.ts';
import { consumedRates, minuteValues, provisionedMetric, type TableMetrics } from '../model/metrics.ts';
import { causesOf, episodeSpan, episodesOf, throttlesOf } from './throttles.ts';

/** What was asked of one operation on one table or GSI. */
export interface Usage {
  /** Units a second in each minute: those served, and an estimate of those refused. */
  rates: Float64Array;
  /** The estimated part of the sum of `rates`. Null when the throttles are unknown. */
  refused: number | null;
  /** How much of that was in the last 7 days. */
  refusedLastWeek: number;
  /** Throttling that was bad enough to alert on, other than on a hot partition, oldest first. */
  shortages: (Span & { cause: ThrottleCause })[];
  /** The capacity in each minute, where CloudWatch gave it. */
  provisioned: Float64Array | null;
}

/**
 * Null when consumption is unknown. Each throttle counts as one unit: too few for large items, too many where
 * one request was retried. Key-range throttles are left out, since no capacity would have served them.
 */
export function usageOf(
  metrics: TableMetrics,
  index: string | null,
  operation: Operation,
  span: Span,
  thresholds: Thresholds,
): Usage | null {
  const rates = consumedRates(metrics, index, operation, span);
  if (!rates) return null;
  const levels = minuteValues(metrics, index, provisionedMetric(operation), span);
  const provisioned = levels?.[0] ? levels : null;
  const throttles = throttlesOf(metrics, index, operation, span);
  if (!throttles) return { rates, refused: null, refusedLastWeek: 0, shortages: [], provisioned };
  const keyRange = throttles.byCause.get('key-range');
  let [refused, refusedLastWeek] = [0, 0];
  for (let minute = 0; minute < rates.length; minute++) {
    const rate = (throttles.events[minute] - (keyRange?.[minute] ?? 0)) / 60;
    rates[minute] += rate;
    refused += rate;
    if (minute >= rates.length - WEEK_MINUTES) refusedLastWeek += rate;
  }
  const shortages = episodesOf(throttles, thresholds)
    .map((episode) => ({ ...episodeSpan(throttles, episode), cause: causesOf(throttles, episode)[0][0] }))
    .filter(({ cause }) => cause !== 'key-range');
  return { rates, refused, refusedLastWeek, shortages, provisioned };
}
