// Turns one table's summaries and metrics into findings, with the same functions that replay uses.

import { throttledKeys } from '../../aws/contributors.ts';
import { messageOf } from '../../base/errors.ts';
import { groupBy, sum, unique } from '../../base/lists.ts';
import { floorTo, HOUR_MS, MINUTE_MS, type Span } from '../../base/time.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { assessTable, hasKeyRangeThrottles, type Streaks } from '../../diagnosis/assess.ts';
import { type Contributors, KEY_CAUSES } from '../../diagnosis/throttle-findings.ts';
import { isFinding } from '../../heat/detect.ts';
import { detectHeat } from '../../heat/fold.ts';
import { redactedLabel, shortLabel } from '../../heat/key-id.ts';
import { unitsOf } from '../../heat/seconds.ts';
import type { ShardSummary } from '../../heat/shard-window.ts';
import { unpackWindow } from '../../heat/summary.ts';
import type { Finding } from '../../model/finding.ts';
import { consumedRates, findSeries, type TableMetrics, throttleMetric } from '../../model/metrics.ts';
import type { TableRef } from '../../model/table.ts';
import type { InventoryEntry } from '../../store/collections.ts';
import type { Job } from '../stack.ts';

/** Summaries and metrics of the newest minutes may be yet to come, so those minutes prove nothing clean. */
export const SETTLE_MS = 2 * MINUTE_MS;

export interface TableData {
  entry: InventoryEntry;
  summaries: readonly ShardSummary[];
  metrics: TableMetrics;
  isRestQuiet: boolean;
  span: Span;
}

export const refOf = ({ name, info }: Pick<InventoryEntry, 'name' | 'info'>): TableRef => ({
  name,
  region: info?.region ?? null,
  account: info?.account ?? null,
});

/** Heat needs an answer about throttles for every resource, including those that were not asked about. */
function withUnasked({ entry, metrics, isRestQuiet }: TableData): TableMetrics {
  const metric = throttleMetric('write');
  const unasked = (entry.info?.resources ?? [{ index: null }]).filter(
    ({ index }) => !findSeries(metrics, index, metric),
  );
  return [
    ...metrics,
    ...unasked.map(({ index }) => ({
      index,
      metric,
      layers: [],
      ...(isRestQuiet ? {} : { failure: 'not asked in this run' }),
    })),
  ];
}

export interface Judged {
  findings: Finding[];
  streaks: Streaks;
  notes: string[];
}

export function judgeTable(
  job: Job<never>,
  data: TableData,
  streaks: Streaks,
  contributors: Contributors[] = [],
): Judged {
  const { config, nowMs } = job;
  const { name, info, scaling, switches } = data.entry;
  const { thresholds } = settingsFor(config, name);
  // CloudWatch and the summaries know a table only by name, and an earlier table may have had this one.
  const span = {
    ...data.span,
    fromMs: Math.min(data.span.untilMs, Math.max(data.span.fromMs, floorTo(info?.createdAtMs ?? 0, MINUTE_MS))),
  };
  const metrics = withUnasked(data);
  const minutes = groupBy(
    data.summaries.flatMap(({ windows }) => windows),
    ({ minuteMs }) => minuteMs ?? 0,
  );
  const detected = [...minutes]
    .filter(([minuteMs]) => minuteMs >= span.fromMs && minuteMs < span.untilMs)
    .sort(([a], [b]) => a - b)
    .map(([minuteMs, windows]) => {
      const isThrottled = hasKeyRangeThrottles(metrics, minuteMs, thresholds.warningThrottlesPerMinute);
      const isComplete = minuteMs + MINUTE_MS + SETTLE_MS <= nowMs;
      const found = detectHeat(
        { table: name, info, thresholds, minuteMs, isOrderKept: true },
        windows.map(unpackWindow),
      );
      return { ...found, heat: found.heat.filter((one) => isFinding(one, isComplete, () => isThrottled)) };
    });
  const heat = detected.flatMap((minute) => minute.heat);
  const evidence = {
    table: refOf(data.entry),
    info,
    scaling,
    switches,
    switchRule: config.advice.switchRule,
    nowMs,
    thresholds,
    span,
    metricsSpan: span,
    metrics,
    heat,
    contributors,
  };
  return { ...assessTable(evidence, streaks), notes: unique(detected.flatMap(({ notes }) => notes)) };
}

/** A shard is replaced after some hours, and from then on its silence means nothing. */
const SHARD_LIFE_MS = 4 * HOUR_MS;
/** Transactions halve what a stream shows of the consumed units. Less than this is something else. */
const LEAST_VISIBLE_SHARE = 0.4;

/** A stream that lags or is paused sends no summaries, which looks like an idle table. Consumed writes tell them apart. */
export function areSummariesMissing(
  job: Job<never>,
  { entry, summaries, metrics, span }: TableData,
  heat: readonly Finding[],
): boolean {
  const { warningUnitsPerSecond, hotSeconds } = settingsFor(job.config, entry.name).thresholds;
  const byMinute = groupBy(
    summaries.flatMap(({ windows }) => windows),
    ({ minuteMs }) => minuteMs,
  );
  const hotShards = heat.flatMap(({ shardId, untilMs }) =>
    shardId && job.nowMs - untilMs < SHARD_LIFE_MS ? [shardId] : [],
  );
  const settled = { ...span, untilMs: floorTo(job.nowMs - SETTLE_MS, MINUTE_MS) };
  return !!consumedRates(metrics, null, 'write', settled)?.some((rate, minute) => {
    const windows = byMinute.get(span.fromMs + minute * MINUTE_MS) ?? [];
    const [consumed, seen] = [rate * 60, sum(windows.flatMap(({ seconds }) => seconds.map(unitsOf)))];
    const isSilent = windows.length === 0 || hotShards.some((hot) => !windows.some(({ shardId }) => shardId === hot));
    return isSilent && consumed - seen >= warningUnitsPerSecond * hotSeconds && seen < LEAST_VISIBLE_SHARE * consumed;
  });
}

/** The resources whose throttling a key could explain, where the stream has named none. */
export const keylessResources = (findings: readonly Finding[]): (string | null)[] =>
  unique(findings.filter(({ cause, key }) => cause && KEY_CAUSES.includes(cause) && !key).map(({ index }) => index));

export async function contributorsOf(
  job: Job<'cloudWatch'>,
  { entry, span }: TableData,
  index: string | null,
): Promise<Contributors> {
  const { name, info } = entry;
  const attribute =
    (index === null ? info : info?.indexes.find((schema) => schema.name === index))?.partitionKey.join('+') ??
    'partition key';
  const label = settingsFor(job.config, name).redactKeys ? redactedLabel : shortLabel;
  try {
    const keys = await throttledKeys(job.clients, name, index, span);
    return {
      index,
      status: keys ? 'on' : 'off',
      keys: (keys ?? []).map(({ value, points }) => ({ key: { [attribute]: label(value) }, points })),
    };
  } catch (error) {
    job.log.warn('Contributor Insights could not be read', { table: name, index, reason: messageOf(error) });
    return { index, status: 'unknown', keys: [] };
  }
}
