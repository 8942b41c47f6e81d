import * as z from 'zod';
import { runBefore, type WatchRun } from '../../monitor/fleet.ts';
import { boutsOfIncident } from '../../monitor/from-history.ts';
import { withReceipts } from '../../monitor/receipts.ts';
import { blankWatch, type TableWatch } from '../../monitor/table-watch.ts';
import { amount, finding, operation, severity, span, stage, text, texts, time } from './common.ts';
import { alertV1, alertV2, incidentV2, storedIncident, troubles, untoldIncidentV1, withThreads } from './incident.ts';
import { spending } from './spending.ts';
import { lateMarkV1 } from './summary.ts';

const flag = z.boolean();
const gap = span.extend({
  source: z.enum(['throttles', 'stream', 'outbox', 'destination']),
  destination: text.optional(),
});
const subject = z.tuple([text, text, text.nullable(), operation, z.record(text, text), z.null()]);

function isSubject(json: string): boolean {
  try {
    return subject.safeParse(JSON.parse(json)).success;
  } catch {
    return false;
  }
}

// Checked as a whole, since the path of a fault would put a key in the logs.
const streaks = z
  .custom<Record<string, z.input<typeof span>>>(
    (value) => !!value && Object.entries(value).every(([name, one]) => isSubject(name) && span.safeParse(one).success),
  )
  .pipe(z.record(text, span));

const foldedMinute = z.object({
  minuteMs: time,
  units: amount,
  isSilent: flag,
  isMissing: flag,
  heat: z.array(
    z.object({ finding, meanUnitsPerSecond: amount, shard: z.object({ standsOut: flag, isBusiest: flag }).optional() }),
  ),
  notes: texts,
  blindSpots: texts,
});

const secondWatch = z.object({
  name: text,
  incident: incidentV2.nullable(),
  settled: z.array(z.object({ id: text, troubles })),
  streaks,
  lastAlertMs: time,
  tableId: text.nullable(),
  judgedUntilMs: time,
  isRewound: flag,
  inUse: z.object({ atMs: time, peak: amount, series: texts }).optional(),
  heat: z
    .object({
      cursor: z.object({ untilMs: time, checkedAtMs: time, owed: z.array(lateMarkV1) }),
      minutes: z.array(foldedMinute),
      missingUntilMs: time,
    })
    .nullable(),
  outbox: z.array(z.object({ alert: alertV2, to: texts })),
  gaps: z.array(gap.extend({ noticedAtMs: time, to: texts })),
  unfiled: z.array(incidentV2),
});

const bout = span.extend({
  line: text,
  cause: finding.shape.cause.transform((cause) => cause ?? null),
  stage,
  severity,
  peak: amount,
  told: z.object({ atMs: time, peak: amount }).nullable(),
});

export const storedWatch = secondWatch.extend({
  incident: storedIncident.nullable(),
  recovered: storedIncident.nullable(),
  unfiled: z.array(storedIncident),
  bouts: z.array(bout),
  addresses: z.record(text, text),
});

const upgraded = (old: Partial<TableWatch> & Pick<TableWatch, 'name' | 'incident' | 'outbox'>): TableWatch =>
  old.outbox.reduce<TableWatch>(
    (watch, { alert, to }) => withReceipts(watch, alert, Object.fromEntries(to.map((name) => [name, null]))),
    { ...blankWatch(old.name), ...old, bouts: boutsOfIncident(old.incident) },
  );

export const tableWatchV2 = secondWatch.transform(upgraded);

/** It kept a closed incident in the place of an open one, and had no progress but the fleet's. */
export const tableWatchV1 = z
  .object({
    name: text,
    tableId: text.nullable(),
    incident: untoldIncidentV1.nullable(),
    told: texts,
    outbox: z.array(z.object({ alert: alertV1, to: texts })),
    streaks,
  })
  .transform(
    ({ incident, told, ...rest }): TableWatch =>
      upgraded({
        ...rest,
        tableId: incident?.closed ? null : rest.tableId,
        incident: incident && !incident.closed ? withThreads({ ...incident, told }) : null,
        settled: incident?.closed ? [{ id: incident.id, troubles: incident.troubles }] : [],
      }),
  );

export const muteV1 = span.extend({ table: text.min(1), comment: text.optional(), dailyUntilMs: time.optional() });

export const surveyRunV1 = z.object({
  atMs: time,
  tables: amount,
  throttled: z.array(z.object({ table: text, index: text.nullable(), operation, atMs: time })),
  problems: texts,
  turns: z.array(z.object({ name: text, readAtMs: time, closeUntilMs: time, spendDueMs: time.default(0) })).default([]),
  passedOver: texts.default([]),
  spending: spending.nullable().default(null),
});

const firstRun = z.object({
  atMs: time,
  firstAtMs: time,
  tables: amount,
  insights: z.object({ sinceMs: time, seen: z.record(text, time), distrustedUntilMs: time }).nullable(),
  digest: z.object({ dueMs: time, sentTo: texts }).nullable(),
  undelivered: amount,
  problems: texts,
  notes: texts,
});

const progress = z.array(z.object({ untilMs: time, tables: texts }));

export const watchRunV2 = firstRun.extend({
  progress,
  undescribed: progress.default([]),
  surveyAskedAtMs: time.default(0),
  mutes: z.array(muteV1),
  gaps: z.array(gap.extend({ tables: texts, tableCount: amount })),
  gapsToldAtMs: time,
  redacted: z
    .object({ rules: text, againAtMs: time.nullable(), summariesFromMs: time.optional() })
    .nullable()
    .default(null),
  sweep: z.object({ atMs: time, doubt: text.nullable() }).default({ atMs: 0, doubt: null }),
  paceNews: z.object({ sweepMinutes: amount, sentTo: texts }).nullable().default(null),
  costToldTo: texts.default([]),
});

export const watchRunV1 = firstRun.transform((run): WatchRun => ({ ...runBefore(run.atMs, run.firstAtMs), ...run }));

export const secretV1 = z.object({ secret: text.min(32) });
