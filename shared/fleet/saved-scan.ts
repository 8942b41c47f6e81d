// What a scan read about one table. `scan` and `advise` both turn this into the advisor's input, so they agree.

import * as z from 'zod';
import type { AdviceInput } from '../advice/lines.ts';
import { InputError, parseWith } from '../base/errors.ts';
import { awsTimeMs, DAY_MS, isoTime, MINUTE_MS, type Span } from '../base/time.ts';
import { consumersShape } from '../descriptions/consumers.ts';
import { quotasShape } from '../descriptions/quotas.ts';
import { parseScaling } from '../descriptions/scaling.ts';
import { statementShape } from '../descriptions/statement.ts';
import { parseTableDescription } from '../descriptions/table.ts';
import type { EarlierUse, Recovery, Statement } from '../model/bill.ts';
import { layerOf, pointsOf, type TableMetrics } from '../model/metrics.ts';
import type { Quotas } from '../model/quotas.ts';
import type { Consumer } from '../model/table.ts';
import { withConsumers } from '../model/table.ts';
import type { Origin, Unread } from './member.ts';
import { headroomOf } from './prepaid.ts';

const FORMAT = 'tablewise-scan';
const VERSION = 1;
const MAX_MINUTES = (455 * DAY_MS) / MINUTE_MS;

/** What is absent or null was not read. */
export interface ScannedRegion {
  region: string;
  metrics: TableMetrics;
  /** A replica's own, as AWS's replies came. */
  scaling?: unknown;
  quotas?: Quotas | null;
  recovery?: Recovery;
  statement?: Statement | null;
}

export interface TableScan {
  region: string;
  span: Span;
  /** AWS's replies, as they came. `scaling` is null when it could not be read. */
  description: unknown;
  scaling: unknown;
  consumers?: Consumer[];
  /** The table's own Region first, then its replicas'. */
  regions: ScannedRegion[];
  earlierUse?: EarlierUse[];
  /** Release 0.1.0 saved neither of these, and ignores them. */
  origin?: Origin;
  /** What the same scan could not read, so that a report from its files knows that it is incomplete. */
  unread?: Unread[];
}

export function scanInput(
  { region, span, description, consumers, scaling, regions, earlierUse }: TableScan,
  source = 'AWS',
): AdviceInput {
  const info = withConsumers(parseTableDescription(description, source), consumers);
  const [own, ...replicas] = regions.with(0, { ...regions[0], scaling }).map((one) => ({
    ...one,
    scaling: one.scaling ? parseScaling([{ source, reply: one.scaling }]) : null,
    quotas: one.quotas ?? null,
  }));
  const statements = regions.flatMap(({ statement }) => statement ?? []);
  const headroom = statements.length > info.replicaRegions.length ? headroomOf(statements) : undefined;
  return { ...own, name: info.name, region, info, replicas, span, switches: [], earlierUse, statements, headroom };
}

/** A point is its minute, counted from the layer's start, and its value. */
export const savedScan = ({
  region,
  span,
  description,
  consumers,
  scaling,
  regions,
  earlierUse,
  origin,
  unread,
}: TableScan): object => ({
  format: FORMAT,
  version: VERSION,
  region,
  from: isoTime(span.fromMs),
  now: isoTime(span.untilMs),
  origin,
  unread,
  description,
  consumers,
  scaling,
  earlierUse,
  regions: regions.map(({ metrics, ...settings }) => ({
    ...settings,
    metrics: metrics.map(({ layers, ...series }) => ({
      ...series,
      layers: layers.map((layer) => ({
        from: isoTime(layer.fromMs),
        periodMinutes: layer.periodMinutes,
        points: pointsOf(layer).map(([atMs, value]) => [(atMs - layer.fromMs) / MINUTE_MS, value]),
      })),
    })),
  })),
});

export const isSavedScan = (document: unknown): boolean => (document as { format?: unknown } | null)?.format === FORMAT;

const time = z.unknown().transform(awsTimeMs).pipe(z.number('expected an ISO 8601 time'));
const isPoint = (point: unknown): boolean =>
  Array.isArray(point) &&
  point.length === 2 &&
  Number.isInteger(point[0]) &&
  point[0] >= 0 &&
  point[0] <= MAX_MINUTES &&
  Number.isFinite(point[1]) &&
  point[1] >= 0;
const layer = z
  .object({
    from: time,
    periodMinutes: z.int().min(1).max(1440),
    // A scan has millions, and a schema for each would take longer than the advice.
    points: z.custom<[number, number][]>(
      (points) => Array.isArray(points) && points.every(isPoint),
      `expected pairs of a whole minute up to ${MAX_MINUTES} and a value of 0 or more`,
    ),
  })
  .transform(({ from, periodMinutes, points }) =>
    layerOf(
      points.map(([minute, value]) => [from + minute * MINUTE_MS, value]),
      periodMinutes,
    ),
  );
const series = z.object({
  index: z.string().nullable(),
  metric: z.string(),
  failure: z.string().optional(),
  layers: z.array(layer).transform((all) => all.flat()),
});
const label = z.string().nullable();

export const unreadSchema = z.object({
  account: label,
  accountName: label,
  profile: label,
  region: label,
  table: label,
  reason: z.string(),
});
const schema = z.object({
  origin: z
    .object({ accountName: label, profile: label, tags: z.record(z.string(), z.string()).nullable() })
    .optional(),
  unread: z.array(unreadSchema).optional(),
  region: z.string(),
  from: time,
  now: time,
  description: z.unknown(),
  consumers: consumersShape.optional(),
  scaling: z.unknown(),
  earlierUse: z.array(z.object({ index: label, fromMs: z.number(), usedAtMs: z.array(z.number()) })).optional(),
  regions: z
    .array(
      z.object({
        region: z.string(),
        metrics: z.array(series),
        scaling: z.unknown().optional(),
        quotas: quotasShape.nullish(),
        recovery: z
          .object({ hasPitr: z.boolean().nullable(), backupBytes: z.number().nonnegative().nullable() })
          .optional(),
        statement: statementShape.nullish(),
      }),
    )
    .min(1),
});

export function parseSavedScan(document: unknown, source: string): TableScan {
  const { version } = parseWith(z.object({ version: z.int().positive() }), document, `${source} is a damaged scan`);
  if (version > VERSION)
    throw new InputError(
      `${source} has format version ${version}, and this tablewise reads up to ${VERSION}. Upgrade tablewise.`,
    );
  const { from, now, ...rest } = parseWith(schema, document, `${source} is a damaged scan`);
  return { ...rest, span: { fromMs: from, untilMs: now } };
}
