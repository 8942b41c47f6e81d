import * as z from 'zod';
import { MINUTE_MS } from '../../base/time.ts';
import type { LeadFacts } from '../../model/explanation.ts';
import { CERTAINTIES } from '../../model/explanation.ts';
import { isHeat } from '../../model/finding.ts';
import { namedLines } from '../../monitor/announce.ts';
import type { Alert, Incident, ToldCause } from '../../monitor/incident.ts';
import { newStory, timelineEntry } from '../../monitor/story.ts';
import { NOBODY } from '../../monitor/threads.ts';
import { withTroubles } from '../../monitor/troubles.ts';
import { amount, finding, key, severity, span, stage, tableRef, text, texts, time } from './common.ts';

const REASONS = ['opened', 'worsened', 'returned', 'identified', 'reminded', 'recovered', 'deleted'] as const;
const findings = z.array(finding);
const totals = z.object({ throttles: amount, minutes: amount });
const announced = z.object({ atMs: time, severity, stage: amount });
export const troubles = z.array(span.extend({ stage, severity }));

const firstIncident = z.object({
  id: text,
  table: tableRef,
  openedAtMs: time,
  lastBadMs: time,
  known: span.nullable(),
  active: findings,
  evidence: findings.min(1),
  announced: announced.nullable(),
  closed: z.object({ atMs: time, reason: z.enum(['recovered', 'deleted']) }).nullable(),
});

const bounds = z.object({
  mode: z.enum(['provisioned', 'on-demand']),
  lines: z.array(
    z.object({
      index: text.nullable(),
      operation: z.enum(['read', 'write']),
      replica: text.nullable(),
      floor: amount.nullable(),
      ceiling: amount.nullable(),
    }),
  ),
});

const thread = z.object({
  recipient: z.object({ name: text, severity, wakes: z.boolean(), leaves: z.array(severity).optional() }),
  fromMs: time,
  atMs: time,
  level: z.object({ severity, stage: amount }),
  named: texts,
  knowsRelapses: z.boolean(),
  isRemoved: z.boolean().optional(),
});
const eased = span.extend({ remains: z.enum(['warning', 'relapses']) }).optional();
const patterns = {
  relapsing: z.object({ untilMs: time, quietMs: amount }).optional(),
  recurrence: z.object({ days: amount, usualMs: time, window: span, needsCapacity: z.boolean().optional() }).optional(),
};

const secondIncident = firstIncident.extend({
  troubles,
  boundsBefore: bounds.optional(),
  story: z.object({
    beganMs: time,
    countedUntilMs: time.nullable(),
    isPartial: z.boolean(),
    minutes: z.array(z.tuple([time, amount, amount])),
    earlier: totals,
    timeline: z.array(
      z.object({
        atMs: time,
        event: z.enum(['found', ...REASONS]),
        finding,
        to: texts,
        accepted: z.record(text, time.nullable()).optional(),
        eased,
      }),
    ),
  }),
  announced: announced.extend({ named: texts }).nullable(),
  told: texts,
  sentKeys: z.array(z.object({ key, keyText: text.optional() })).optional(),
});

const LEAD_KINDS: LeadFacts['kind'][] = [
  'calls',
  'units-per-call',
  'traffic',
  'key',
  'edit',
  'index-building',
  'low-limit',
  'small-index',
  'scaling-held',
];

/** A cause that cannot be read, such as a later release's, is dropped, and does not cost its incident. */
const toldCause = z
  .looseObject({
    atMs: time,
    leads: z.array(z.looseObject({ kind: z.enum(LEAD_KINDS), certainty: z.enum(CERTAINTIES), key: key.optional() })),
  })
  .transform((told) => told as unknown as ToldCause);

export const storedIncident = secondIncident.omit({ told: true }).extend({
  announced: announced.nullable(),
  threads: z.array(thread),
  isLull: z.boolean().optional(),
  explained: z.object({ dueAtMs: time.nullable(), told: z.array(toldCause).catch([]) }).optional(),
  ...patterns,
});

/** All who were told had heard the same. The routes give each thread its own severity in the next run. */
export function withThreads({ told, announced, ...incident }: z.output<typeof secondIncident>): Incident {
  if (!announced) return { ...incident, announced, threads: [] };
  const { atMs, named, ...level } = announced;
  const shared = { fromMs: incident.story.beganMs, atMs, level, named, knowsRelapses: false };
  const threads = (told.length > 0 ? told : [NOBODY.name]).map((name) => ({
    recipient: { ...NOBODY, name },
    ...shared,
  }));
  return { ...incident, announced: { atMs, ...level }, threads: incident.closed ? [] : threads };
}

export const incidentV2 = secondIncident.transform(withThreads);

const beginningOf = (all: z.output<typeof findings>): number => Math.min(...all.map(({ fromMs }) => fromMs));

/** The first release sent a key only if it was known by the time of an alert, and did not record whether it was. */
function namedBy(evidence: z.output<typeof findings>, announcedAtMs: number): string[] {
  const later = evidence
    .filter((one) => isHeat(one) && one.fromMs + MINUTE_MS > announcedAtMs)
    .map(({ key }) => JSON.stringify(key));
  return namedLines(evidence.filter(({ key }) => !later.includes(JSON.stringify(key))));
}

/** It has no story. If it is still open, its totals are read again from its beginning. */
export const untoldIncidentV1 = firstIncident.transform(
  (incident): z.output<typeof secondIncident> => ({
    ...incident,
    troubles: withTroubles([], [...incident.evidence, ...incident.active]),
    story: {
      ...newStory(beginningOf(incident.evidence)),
      timeline: incident.evidence.map((one) => timelineEntry(one.fromMs, 'found', one)).sort((a, b) => a.atMs - b.atMs),
    },
    announced: incident.announced && {
      ...incident.announced,
      named: namedBy(incident.evidence, incident.announced.atMs),
    },
    told: [],
  }),
);

export const incidentV1 = untoldIncidentV1.transform(withThreads);

const firstAlert = z.object({
  atMs: time,
  reason: z.enum(REASONS),
  severity,
  incidentId: text,
  table: tableRef,
  openedAtMs: time,
  lastBadMs: time,
  findings: findings.min(1),
});

export const alertV2 = firstAlert.extend({
  dueAtMs: time.optional(),
  beganMs: time,
  totals: totals.nullable(),
  areTotalsPartial: z.boolean(),
  isDamped: z.literal(true).optional(),
  isFresh: z.literal(true).optional(),
  eased,
  ...patterns,
});

export const alertV1 = firstAlert.transform(
  (alert): Alert => ({ ...alert, beganMs: beginningOf(alert.findings), totals: null, areTotalsPartial: false }),
);
