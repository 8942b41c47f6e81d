// The output of `aws cloudwatch get-metric-data` and `get-metric-statistics`.
import * as z from 'zod';
import { InputError, parseWith } from '../../shared/base/errors.ts';
import { getOrAdd } from '../../shared/base/lists.ts';
import { awsTimeMs } from '../../shared/base/time.ts';
import { isGauge } from '../../shared/model/metrics.ts';
import type { MetricsSource } from './metrics-csv.ts';
import { addPoint, type Draft, emptyDraft } from './series-draft.ts';
import { parseLabel, requireSum, squashed, statisticIn } from './series-label.ts';

const time = z.unknown().transform(awsTimeMs).pipe(z.number('expected an ISO 8601 time'));
const value = z.number().nonnegative().max(1e15);

const metricData = z.object({
  MetricDataResults: z.array(
    z
      .object({
        Id: z.string().default(''),
        Label: z.string().default(''),
        Timestamps: z.array(time),
        Values: z.array(value),
        StatusCode: z.string().default('Complete'),
      })
      .refine(
        ({ Timestamps, Values }) => Timestamps.length === Values.length,
        'Timestamps and Values differ in length',
      ),
  ),
});

const STATISTICS = ['Sum', 'Average', 'Maximum', 'Minimum', 'SampleCount'] as const;
const optional = value.optional();
const metricStatistics = z.object({
  Label: z.string().default(''),
  Datapoints: z.array(
    z.object({
      Timestamp: time,
      Sum: optional,
      Average: optional,
      Maximum: optional,
      Minimum: optional,
      SampleCount: optional,
    }),
  ),
});

export interface JsonSource extends MetricsSource {
  /** The value of --metric. */
  metric?: string;
  /** By id and label, since the pages of one series come as separate results. */
  drafts: Map<string, Draft>;
}

function draftFor(source: JsonSource, id: string, text: string): Draft {
  return getOrAdd(source.drafts, `${id}\n${text}`, () => {
    const label =
      [parseLabel(text), parseLabel(id)].find(({ metric }) => metric) ?? parseLabel(`${source.metric ?? ''} ${text}`);
    if (!label.metric) {
      throw new InputError(
        `the series "${text || id}" does not name a DynamoDB metric. Say which it is with --metric, or label it "TABLE [INDEX] METRIC"`,
      );
    }
    // A label says nothing of the statistic when every query has the same one, but the id often does.
    if (!statisticIn(text) && !isGauge(label.metric)) requireSum(label.metric, statisticIn(id));
    return emptyDraft(source.nameOf({ ...label, metric: label.metric }), label.periodMinutes);
  });
}

/**
 * A label does not say which statistic was asked for, but the values can. Requests consume whole or half units, so
 * a Sum has no other fractions, and an Average is about the size of one request.
 */
function doubtAverage(source: JsonSource, { metric, table }: Draft, values: number[]): void {
  const busy = values.filter((units) => units > 0);
  const holdsForMost = (test: (units: number) => boolean): boolean => busy.filter(test).length > busy.length / 2;
  if (!metric.startsWith('Consumed') || busy.length < 10 || !holdsForMost((units) => units <= 25)) return;
  const remedy = 'Export it again with "Stat": "Sum"; if it is one, put Sum in its label';
  if (holdsForMost((units) => !Number.isInteger(2 * units)))
    throw new InputError(`${metric} looks like an Average, since a Sum has only whole and half units. ${remedy}`);
  if (busy.every((units) => units === busy[0]) && busy[0] <= 1)
    source.note(
      `${source.name}: every point of ${metric} of ${table} is ${busy[0]}, as its Average would be. ${remedy}.`,
    );
}

function readMetricData(source: JsonSource, document: unknown): void {
  for (const result of parseWith(metricData, document, 'it is not the output of get-metric-data').MetricDataResults) {
    const draft = draftFor(source, result.Id, result.Label);
    if (!statisticIn(result.Label) && !statisticIn(result.Id)) doubtAverage(source, draft, result.Values);
    for (const [i, atMs] of result.Timestamps.entries()) addPoint(draft, atMs, result.Values[i]);
    // Every page but the last says PartialData.
    const hasFailed = draft.failure && !draft.failure.endsWith('PartialData');
    if (!hasFailed)
      draft.failure =
        squashed(result.StatusCode) === 'complete' ? undefined : `CloudWatch answered ${result.StatusCode}`;
  }
}

function readMetricStatistics(source: JsonSource, document: unknown): void {
  const { Label, Datapoints } = parseWith(metricStatistics, document, 'it is not the output of get-metric-statistics');
  const draft = draftFor(source, '', Label);
  const preferred = isGauge(draft.metric) ? [...STATISTICS.slice(1, 4), ...STATISTICS] : STATISTICS;
  for (const point of Datapoints) {
    const statistic = preferred.find((name) => point[name] !== undefined);
    requireSum(draft.metric, statistic ?? 'a percentile');
    addPoint(draft, point.Timestamp, point[statistic ?? 'Sum'] ?? 0);
  }
}

export function readMetricsDocument(source: JsonSource, document: object): void {
  if ('MetricDataResults' in document) readMetricData(source, document);
  else if ('Datapoints' in document) readMetricStatistics(source, document);
  else if ('Table' in document || 'TableDescription' in document)
    throw new InputError('it is a table description. Pass it with --table');
  else if ('ScalableTargets' in document || 'ScalingPolicies' in document)
    throw new InputError('it describes auto scaling. Pass it with --scaling');
  else throw new InputError('it is not the output of "aws cloudwatch get-metric-data" or "get-metric-statistics"');
}
