// Puts the questions of monitor/polling.ts to CloudWatch.
import { findThrottlers, type MetricQuery, readSeries } from '../../aws/cloudwatch.ts';
import { groupBy, sum } from '../../base/lists.ts';
import { plural } from '../../base/text.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { OPERATIONS } from '../../formulas/units.ts';
import { type TableMetrics, throttleMetric } from '../../model/metrics.ts';
import { type Insights, weighInsights } from '../../monitor/insights.ts';
import {
  detailsFor,
  linesOf,
  type Question,
  questionsFor,
  ROTATION,
  readingOf,
  recentSpan,
} from '../../monitor/polling.ts';
import { usesInsights } from '../../monitor/running-cost.ts';
import type { Reading } from '../../monitor/table-watch.ts';
import type { Fleet } from './load.ts';
import { DEADLINES_MS, type Run, type Table, type WatchJob } from './run.ts';

/** Null for a fleet that is small enough to ask directly. */
export async function askInsights(job: WatchJob, { run, tables, last, survey }: Fleet): Promise<Insights | null> {
  const resources = sum(tables.map(({ entry, isGone }) => (isGone ? 0 : linesOf(entry).length))) / OPERATIONS.length;
  if (!usesInsights(job.config.polling, resources)) return null;
  const span = recentSpan(job.nowMs);
  const isUnbroken = last.atMs >= span.fromMs + ROTATION * MINUTE_MS;
  const health = last.insights && (isUnbroken ? last.insights : { ...last.insights, sinceMs: span.fromMs });
  const insights = weighInsights(await findThrottlers(job.clients.cloudWatch, span), span, health, survey, job.nowMs);
  if (insights.doubt)
    run.problems.push(
      `Metrics Insights cannot be relied on (${insights.doubt}), so each table is asked directly every ${ROTATION} minutes.`,
    );
  return insights;
}

async function ask(
  job: WatchJob,
  questions: readonly Question[],
  seriesOf: (question: Question) => Omit<MetricQuery, 'table'>[],
): Promise<Map<string, TableMetrics>> {
  const isOutOfTime = (): boolean => job.elapsedMs() > DEADLINES_MS.reading;
  const answers = await Promise.all(
    Array.from(groupBy(questions, ({ span }) => span.fromMs).values(), (group) => {
      const queries = group.flatMap((question) =>
        seriesOf(question).map((series) => ({ ...series, table: question.table })),
      );
      return readSeries(job.clients.cloudWatch, queries, group[0].span, 1, isOutOfTime);
    }),
  );
  return new Map(answers.flatMap((answer) => [...answer]));
}

export async function readThrottles(
  job: WatchJob,
  run: Run,
  tables: readonly Table[],
  insights: Insights | null,
): Promise<Map<Table, Reading>> {
  const questions = questionsFor(tables, insights, job.config, job.nowMs);
  const throttles = await ask(job, questions, ({ lines }) =>
    lines.map(({ index, operation }) => ({ index, metric: throttleMetric(operation) })),
  );
  const details = await ask(job, questions, (question) =>
    detailsFor(question, throttles.get(question.table) ?? [], job.config),
  );
  const byName = new Map(tables.map((table) => [table.entry.name, table]));
  const failed: string[] = [];
  const readings = questions.map((question): [Table, Reading] => {
    const table = byName.get(question.table) as Table;
    const metrics = [throttles, details].flatMap((answers) => answers.get(question.table) ?? []);
    const failure = metrics.find((series) => series.failure)?.failure;
    if (failure) failed.push(`${question.table} (${failure})`);
    const reading = readingOf(table.entry, question, metrics);
    return [table, { ...reading, isRead: reading.isRead && run.hasProgress }];
  });
  if (failed.length > 0)
    run.problems.push(`The throttles of ${plural(failed.length, 'table')} are unknown, among them ${failed[0]}.`);
  return new Map(readings);
}
