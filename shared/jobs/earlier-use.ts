// Looks further back than a history goes for a table or GSI that seems unused, so that a quarterly or yearly job shows.

import type { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { readSeries } from '../aws/cloudwatch.ts';
import { peakOf, unique } from '../base/lists.ts';
import type { Span } from '../base/time.ts';
import { DAY_MINUTES, DAY_MS, floorTo, MINUTE_MS } from '../base/time.ts';
import { IDLE_MINUTES } from '../capacity/usage.ts';
import { consumptionOf } from '../evidence/plan.ts';
import type { Operation } from '../formulas/units.ts';
import { OPERATIONS } from '../formulas/units.ts';
import type { EarlierUse } from '../model/bill.ts';
import type { TableMetrics } from '../model/metrics.ts';
import { consumedMetric, consumedRates, dataSpan, pointsOf } from '../model/metrics.ts';
import type { TableInfo } from '../model/table.ts';

/** CloudWatch keeps hourly points for 455 days. */
const KEPT_MS = 454 * DAY_MS;

/** What cannot be read is left out, and the history alone then speaks for it. */
export async function readEarlierUse(
  client: CloudWatchClient,
  info: TableInfo,
  metrics: TableMetrics,
  span: Span,
): Promise<{ earlierUse: EarlierUse[]; metricsRequested: number }> {
  const before = {
    fromMs: floorTo(Math.max(span.untilMs - KEPT_MS, info.createdAtMs ?? 0), DAY_MS),
    untilMs: span.fromMs,
  };
  const recent = { ...span, fromMs: Math.max(span.fromMs, span.untilMs - IDLE_MINUTES * MINUTE_MS) };
  const isSilent = (index: string | null, operation: Operation): boolean =>
    peakOf(consumedRates(metrics, index, operation, recent) ?? [1]) === 0;
  const indexes = info.resources.map(({ index }) => index);
  const isIdle = indexes.every((index) => OPERATIONS.every((operation) => isSilent(index, operation)));
  const suspects = isIdle ? [null] : indexes.filter((index) => index !== null && isSilent(index, 'read'));
  // One Region cannot speak for a global table.
  if (suspects.length === 0 || info.replicaRegions.length > 0 || before.untilMs - before.fromMs <= DAY_MS)
    return { earlierUse: [], metricsRequested: 0 };

  const queries = consumptionOf(info)
    .filter(({ index }) => isIdle || suspects.includes(index))
    .map((wanted) => ({ ...wanted, table: info.name }));
  const read = (await readSeries(client, queries, before, DAY_MINUTES)).get(info.name) ?? [];
  const earlierUse = suspects.flatMap((index): EarlierUse[] => {
    const own = read.filter((series) => isIdle || series.index === index);
    // A GSI is known to have existed only from its first point.
    const fromMs = isIdle ? before.fromMs : dataSpan(own)?.fromMs;
    const points = own
      .filter(({ metric }) => isIdle || metric === consumedMetric('read'))
      .flatMap(({ layers }) => layers.flatMap(pointsOf));
    const usedAtMs = unique(points.flatMap(([atMs, units]) => (units > 0 ? atMs : [])));
    return fromMs === undefined || own.some(({ failure }) => failure) ? [] : [{ index, fromMs, usedAtMs }];
  });
  return { earlierUse, metricsRequested: queries.length };
}
