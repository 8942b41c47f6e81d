// Finds who is throttling as cheaply as the fleet's size allows, then asks about those lines only.

import { findThrottlers, type MetricQuery, readSeries } from '../../aws/cloudwatch.ts';
import { hashBucket } from '../../base/hash.ts';
import { getOrAdd, peakOf } from '../../base/lists.ts';
import { HOUR_MS, MINUTE_MS, type Span } from '../../base/time.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { OPERATIONS } from '../../formulas/units.ts';
import {
  consumedMetric,
  findSeries,
  type TableMetrics,
  THROTTLE_REASONS,
  throttleMetric,
} from '../../model/metrics.ts';
import { usesInsights } from '../../monitor/running-cost.ts';
import type { InsightsHealth, InventoryEntry, SurveyRun, ThrottleLine } from '../../store/collections.ts';
import type { Job } from '../stack.ts';

/** Without Metrics Insights, each run asks a fifth of a large fleet. The lookback covers the minutes between. */
const ROTATION = 5;
const DISTRUST_MS = 6 * HOUR_MS;
const SEEN_KEPT_MS = 3 * HOUR_MS;
const MAX_SEEN = 3000;

const lineName = ({ table, index, operation }: ThrottleLine): string => `${table} ${index ?? ''} ${operation}`;

const linesOf = ({ name, info }: InventoryEntry): ThrottleLine[] =>
  (info?.resources ?? [{ index: null }]).flatMap(({ index }) =>
    OPERATIONS.map((operation) => ({ table: name, index, operation })),
  );

export interface PollInput {
  inventory: ReadonlyMap<string, InventoryEntry>;
  /** The lines of open incidents. They are always asked directly, so that a blind query cannot fake a recovery. */
  followed: readonly ThrottleLine[];
  /** The tables whose consumed writes show whether their summaries are missing. */
  heated: readonly string[];
  span: Span;
  health: InsightsHealth | null;
  survey: SurveyRun | null;
}

export interface Polled {
  metrics: Map<string, TableMetrics>;
  /** Whether a line that was not asked about is known to be quiet. */
  isRestQuiet: boolean;
  health: InsightsHealth | null;
  problems: string[];
}

interface Choice extends Omit<Polled, 'metrics'> {
  lines: ThrottleLine[];
}

const warningLevel = (job: Job<never>, table: string): number =>
  settingsFor(job.config, table).thresholds.warningThrottlesPerMinute;

async function chooseByInsights(
  job: Job<'cloudWatch'>,
  { inventory, span, health, survey }: PollInput,
  all: ThrottleLine[],
): Promise<Choice> {
  const { nowMs } = job;
  const { found, problem } = await findThrottlers(job.clients.cloudWatch, span);
  const throttlers = found.filter(({ table }) => inventory.has(table));
  const seen = new Map(Object.entries(health?.seen ?? {}).filter(([, atMs]) => atMs > nowMs - SEEN_KEPT_MS));
  // Also of tables that are not in the inventory yet, or the next survey would accuse the query of missing them.
  for (const one of found)
    seen.set(lineName(one), peakOf([seen.get(lineName(one)) ?? 0, ...one.points.map(([atMs]) => atMs)]));
  const sinceMs = problem ? nowMs : (health?.sinceMs ?? span.fromMs);

  // An empty answer looks the same whether all is well or the query is blind. Survey's direct read tells them apart.
  const missed = (survey?.throttled ?? []).filter(
    (line) =>
      line.atMs >= Math.max(sinceMs, nowMs - SEEN_KEPT_MS / 2) &&
      line.atMs < nowMs - 5 * MINUTE_MS &&
      (seen.get(lineName(line)) ?? 0) < line.atMs,
  );
  const distrustedUntilMs = missed.length > 0 ? nowMs + DISTRUST_MS : (health?.distrustedUntilMs ?? 0);
  const doubt = problem ?? (distrustedUntilMs > nowMs ? 'it missed throttles that the hourly survey found' : undefined);

  const troubled = new Set(
    throttlers
      .filter(({ table, points }) => points.some(([, events]) => events >= warningLevel(job, table)))
      .map(({ table }) => table),
  );
  const turn = Math.floor(nowMs / MINUTE_MS) % ROTATION;
  return {
    lines: [
      ...throttlers.filter(({ table }) => troubled.has(table)),
      ...missed,
      ...(doubt ? all.filter(({ table }) => hashBucket(table, ROTATION) === turn) : []),
    ],
    isRestQuiet: !doubt,
    health: { sinceMs, seen: Object.fromEntries([...seen].slice(-MAX_SEEN)), distrustedUntilMs },
    problems: doubt
      ? [`Metrics Insights cannot be relied on (${doubt}), so each table is asked directly every ${ROTATION} minutes.`]
      : [],
  };
}

export async function pollThrottles(job: Job<'cloudWatch'>, input: PollInput): Promise<Polled> {
  const { span, followed, heated } = input;
  const all = [...input.inventory.values()].flatMap(linesOf);
  const direct: Choice = { lines: all, isRestQuiet: true, health: null, problems: [] };
  const { lines: chosen, ...rest } = usesInsights(job.config.polling, all.length / OPERATIONS.length)
    ? await chooseByInsights(job, input, all)
    : direct;
  const lines = [...new Map([...chosen, ...followed].map((line) => [lineName(line), line])).values()];
  const query = ({ table, index }: Pick<ThrottleLine, 'table' | 'index'>, metric: string): MetricQuery => ({
    table,
    index,
    metric,
  });
  const metrics = await readSeries(
    job.clients.cloudWatch,
    lines.map((line) => query(line, throttleMetric(line.operation))),
    span,
  );

  const throttling = lines.filter(({ table, index, operation }) =>
    findSeries(metrics.get(table) ?? [], index, throttleMetric(operation))?.layers.some(
      ({ values }) => peakOf(values) >= warningLevel(job, table),
    ),
  );
  const details = [
    ...throttling.flatMap((line) =>
      [consumedMetric(line.operation), ...THROTTLE_REASONS.map((reason) => throttleMetric(line.operation, reason))].map(
        (metric) => query(line, metric),
      ),
    ),
    ...heated.map((table) => query({ table, index: null }, consumedMetric('write'))),
  ];
  const distinct = [...new Map(details.map((one) => [JSON.stringify(one), one])).values()];
  for (const [table, series] of await readSeries(job.clients.cloudWatch, distinct, span))
    getOrAdd(metrics, table, () => []).push(...series);

  const failed = [...metrics].flatMap(([table, series]) =>
    series
      .filter(({ failure }) => failure)
      .slice(0, 1)
      .map(({ failure }) => `${table} (${failure})`),
  );
  const problems =
    failed.length > 0 ? [`The throttles of ${failed.length} tables are unknown, among them ${failed[0]}.`] : [];
  return { ...rest, metrics, problems: [...rest.problems, ...problems] };
}
