// Runs a recording through the production detector and incident lifecycle.

import { InputError } from '../base/errors.ts';
import { compareText, getOrAdd, unique } from '../base/lists.ts';
import { count, keyLabel, sentences } from '../base/text.ts';
import { cover, type Span, timeText } from '../base/time.ts';
import { settingsFor } from '../config/table-settings.ts';
import { hasKeyRangeThrottles } from '../evidence/assess.ts';
import { type Heat, isFinding, isPartOf } from '../heat/detect.ts';
import { detectHeat } from '../heat/fold.ts';
import { type Finding, isAlerting, resourceName, subjectOf, worstFirst } from '../model/finding.ts';
import { dataSpan, isThrottleMetric, type NamedMetrics, type TableMetrics } from '../model/metrics.ts';
import { largestFirst, type Saving } from '../model/saving.ts';
import type { ScalingTarget } from '../model/scaling.ts';
import { isSameTable, type TableInfo, type TableRef } from '../model/table.ts';
import type { Alert, Pending } from '../monitor/incident.ts';
import type { Recipient } from '../monitor/threads.ts';
import type { ProbedTable } from '../requests/probed.ts';
import type { Attribution } from '../requests/ranking.ts';
import { dearestRequestFirst } from '../requests/ranking.ts';
import { minutesOf } from './heat-store.ts';
import { driveIncidents } from './incidents.ts';
import { recordingNotes, tableGaps } from './notes.ts';
import type { ProbedReplay } from './probed-table.ts';
import { loggedSpan, pairLines, replayProbed, unsketchedGaps } from './probed-table.ts';
import { type AdvisedSavings, recordedSavings, spanOf } from './recorded-waste.ts';
import type { RecordedTable, Recording } from './recording.ts';
import { busyTracks } from './rolling-keys.ts';
import { heaviestKeys, type Timeline, type TopKey, traceMinute } from './top-keys.ts';

const TOP_KEYS = 10;

export interface ReplayedTable {
  ref: TableRef;
  records: number;
  writeUnits: number;
  indexes: { name: string; writeUnits: number }[];
  topKeys: TopKey[];
  /** The time of its records; null when none had a time. */
  span: Span | null;
  probed: ProbedReplay;
  findings: Finding[];
  /** The load of each heat finding's subject. */
  timelines: Map<string, Timeline>;
  /** As a destination that takes every alert gets them. */
  alerts: Alert[];
  /** Those of the recipients, if there are any. Their keys are never put under a view. */
  routed: Pending[];
  savings: Saving[];
  notes: string[];
  gaps: string[];
}

export interface ReplayResult extends Attribution {
  records: Recording['counts'];
  /** How many of the records that were counted are the probe's lines. */
  probeLines: number;
  tables: ReplayedTable[];
  findings: Finding[];
  alerts: Alert[];
  savings: Saving[];
  notes: string[];
  /** Why a hot key could have been missed, each as a clause. With any, there is no all-clear. */
  gaps: string[];
}

/** A saved scan also says how the table is set up, which decides the remedy. */
export type ReplayMetrics = NamedMetrics & {
  account?: string | null;
  info?: TableInfo | null;
  scaling?: readonly ScalingTarget[] | null;
};

const metricGaps = (table: string, metrics: TableMetrics): string[] =>
  metrics
    .filter(({ metric, failure }) => failure && isThrottleMetric(metric))
    .slice(0, 1)
    .map(({ metric, index }) => `${metric} of ${resourceName(table, index)} could not be read`);

function addHeat(heat: Map<number, Heat[]>, timelines: Map<string, Timeline>, hot: readonly Heat[]): void {
  for (const one of hot) {
    getOrAdd(heat, one.finding.facts.minuteMs, () => []).push(one);
    getOrAdd(timelines, subjectOf(one.finding), () => new Map()).set(one.finding.facts.minuteMs, one.unitsEachSecond);
  }
}

function replayTable(
  table: RecordedTable,
  lines: ProbedTable | undefined,
  given: ReplayMetrics | undefined,
  recorded: Span | null,
  recording: Recording,
  recipients: readonly Recipient[],
  advised?: AdvisedSavings<ReplayMetrics>,
): ReplayedTable {
  const { ref, store } = table;
  const { config } = recording.options;
  const { metrics = [], scaling = null } = given ?? {};
  const info = table.info ?? given?.info ?? null;
  const { thresholds } = settingsFor(config, ref.name);
  const topKeys = heaviestKeys(store, TOP_KEYS);
  const heat = new Map<number, Heat[]>();
  const timelines = new Map<string, Timeline>();
  const notes = new Set<string>();
  const blindSpots = new Set<string>();
  const suspects = new Map<string, string>();
  for (const [minuteMs, windows] of minutesOf(store)) {
    traceMinute(store, topKeys, minuteMs, windows);
    const isThrottled = hasKeyRangeThrottles(metrics, minuteMs, thresholds.warningThrottlesPerMinute);
    const found = detectHeat(
      {
        table: ref.name,
        info,
        thresholds,
        minuteMs,
        isOrderKept: !table.isRedacted,
        isStreamAlone: metrics.length === 0,
      },
      windows,
    );
    const hot = [...found.heat.filter((one) => isFinding(one, true, () => isThrottled)), ...found.nearMiss];
    addHeat(heat, timelines, hot);
    for (const note of found.notes) notes.add(note);
    for (const clause of found.blindSpots) blindSpots.add(clause);
    for (const { index, attributes } of found.suspects.length === 0 ? busyTracks(windows, thresholds) : [])
      if (!hot.some(({ finding }) => isAlerting(finding) && finding.index === index))
        blindSpots.add(
          `the busiest ${attributes.join('+')} of ${resourceName(ref.name, index)} is at a hot key's load but keeps changing, which "tablewise keys" measures`,
        );
    for (const key of found.suspects) getOrAdd(suspects, Object.keys(key)[0], () => keyLabel(key));
  }
  const [span, metricsSpan] = [spanOf(table), dataSpan(metrics)];
  if (span && metricsSpan && (span.fromMs < metricsSpan.fromMs || span.untilMs > metricsSpan.untilMs)) {
    notes.add(
      `${ref.name}: the metrics run from ${timeText(metricsSpan.fromMs)} to ${timeText(metricsSpan.untilMs)}. Outside that time, throttling is unknown.`,
    );
  }
  const { probed, ...ofProbe } = replayProbed(recording, { ref, info, metrics, lines, stream: table });
  addHeat(heat, timelines, ofProbe.heat);
  const driven = driveIncidents(
    { ref, info, scaling, metrics, heat, watched: cover(cover(recorded, probed.span), metricsSpan) },
    config,
    recipients,
  );
  const isExplained = ({ track, key }: TopKey): boolean =>
    driven.findings.some(
      (finding) => finding.operation !== 'read' && finding.index === track.index && isPartOf(finding.key, key),
    );
  for (const top of topKeys
    .filter(({ track }) => track.scope !== 'candidate' || !suspects.has(track.attributes[0]))
    .filter((one) => one.peakUnitsPerSecond >= thresholds.warningUnitsPerSecond && !isExplained(one))
    .slice(0, 3)) {
    const rule = `a finding needs one partition key at ${count(thresholds.warningUnitsPerSecond)} on one shard for ${thresholds.hotSeconds} seconds of a clock minute`;
    notes.add(
      `${ref.name}: ${keyLabel(top.key)} peaked at ${count(top.peakUnitsPerSecond)} units a second and is no finding, since ${rule}.`,
    );
  }
  const indexes = table.layout.indexes.map(({ schema }, i) => ({ name: schema.name, writeUnits: table.indexUnits[i] }));
  const { records, writeUnits } = table;
  const gaps = [
    ...[...suspects].map(
      ([name, key]) =>
        `${key} is hot if "${name}" is the partition key of ${ref.name}, which --partition-key or --table settles`,
    ),
    ...blindSpots,
    ...tableGaps(table),
    ...ofProbe.gaps,
    ...metricGaps(ref.name, metrics),
  ];
  for (const gap of gaps.slice(0, suspects.size + blindSpots.size)) notes.add(`${gap}.`);
  const { savings, notes: ofWaste } = recordedSavings(recording, table, given, advised);
  for (const note of [...ofProbe.notes, ...driven.notes, ...ofWaste]) notes.add(note);
  const totals = { records, writeUnits, indexes };
  return { ref, ...totals, topKeys, span, probed, timelines, ...driven, savings, notes: [...notes], gaps };
}

/** A table that has no stream records is judged on its throttles, and on the probe's lines if it has any. */
function replayUnrecorded(
  { name, region, metrics, account = null, scaling = null, info: scanned }: ReplayMetrics,
  lines: ProbedTable | undefined,
  recording: Recording,
  recipients: readonly Recipient[],
): ReplayedTable {
  const { options } = recording;
  const info =
    options.descriptions.find((one) => isSameTable(one, scanned ?? { name, region: null, account })) ?? scanned ?? null;
  const ref = { name, region: region ?? info?.region ?? null, account: info?.account ?? account };
  const { probed, ...ofProbe } = replayProbed(recording, { ref, info, metrics, lines });
  const [heat, timelines] = [new Map<number, Heat[]>(), new Map<string, Timeline>()];
  addHeat(heat, timelines, ofProbe.heat);
  const watched = cover(lines ? loggedSpan(recording.probed) : null, dataSpan(metrics));
  const driven = driveIncidents({ ref, info, scaling, metrics, heat, watched }, options.config, recipients);
  const notes = sentences(
    !lines && `${name}: it has metrics but no records, so only its throttles were judged.`,
    ofProbe.notes,
    driven.notes,
  );
  const unrecorded = { records: 0, writeUnits: 0, indexes: [], topKeys: [], span: null, savings: [] };
  return {
    ref,
    ...unrecorded,
    probed,
    timelines,
    ...driven,
    notes,
    gaps: [...ofProbe.gaps, ...metricGaps(name, metrics)],
  };
}

/** Only a saved scan says whose its metrics are, and a redacted recording hides whose it is. */
const belongs = (named: ReplayMetrics, { ref, isRedacted }: RecordedTable): boolean =>
  isSameTable({ ...named, account: isRedacted ? null : (named.info?.account ?? named.account ?? null) }, ref);

function metricsOf(table: RecordedTable, metrics: readonly ReplayMetrics[]): ReplayMetrics | undefined {
  const matching = metrics.filter((named) => belongs(named, table));
  const overlapMs = (named: ReplayMetrics): number => {
    const { fromMs = 0, untilMs = 0 } = dataSpan(named.metrics) ?? {};
    return Math.max(0, Math.min(untilMs, table.lastMs + 1) - Math.max(fromMs, table.firstMs));
  };
  const accounts = unique(matching.flatMap(({ info }) => info?.account ?? []));
  if (accounts.length > 1)
    throw new InputError(
      `--metrics has ${table.ref.name} in the accounts ${accounts.join(' and ')}, and the recording does not say whose it is. Give only that account's file.`,
    );
  return matching.toSorted((a, b) => overlapMs(b) - overlapMs(a))[0];
}

/** The tables, with the findings and alerts of them all. Each stays one object in both of the lists that hold it. */
export const gathered = (
  tables: ReplayedTable[],
): Pick<ReplayResult, 'tables' | 'findings' | 'alerts' | 'savings' | keyof Attribution> => ({
  tables,
  requests: tables.flatMap(({ probed }) => probed.requests).sort(dearestRequestFirst),
  unattributed: tables.flatMap(({ probed }) => probed.unattributed),
  findings: tables.flatMap(({ findings }) => findings).sort(worstFirst),
  alerts: tables.flatMap(({ alerts }) => alerts).sort((a, b) => a.atMs - b.atMs),
  savings: tables.flatMap(({ savings }) => savings).sort(largestFirst),
});

export function replay(
  recording: Recording,
  metrics: readonly ReplayMetrics[] = [],
  recipientsOf: (table: string) => Recipient[] = () => [],
  advised?: AdvisedSavings<ReplayMetrics>,
): ReplayResult {
  const recorded = recording.tables.map(spanOf).reduce(cover, null);
  const paired = recording.tables.map((table) => metricsOf(table, metrics));
  // Records that name no Region match the metrics of every Region, and can be paired with only one.
  const isJudged = (named: ReplayMetrics): boolean =>
    recording.tables.some((table, i) => belongs(named, table) && paired[i]?.region === named.region);
  const unrecorded = metrics.filter((named) => !isJudged(named));
  const { paired: lines, rest } = pairLines(recording.probed, [
    ...recording.tables.map(({ ref }) => ref),
    ...unrecorded.map(({ name, region }) => ({ name, region, account: null })),
  ]);
  const tables = [
    ...recording.tables.map((table, i) =>
      replayTable(table, lines[i], paired[i], recorded, recording, recipientsOf(table.ref.name), advised),
    ),
    ...unrecorded.map((named, i) => {
      const own = lines[recording.tables.length + i];
      const region = named.region ?? own?.ref.region ?? null;
      return replayUnrecorded({ ...named, region }, own, recording, recipientsOf(named.name));
    }),
    ...rest.map((own) => replayUnrecorded({ ...own.ref, metrics: [] }, own, recording, recipientsOf(own.ref.name))),
  ].sort((a, b) => compareText(a.ref.name, b.ref.name));
  return {
    records: recording.counts,
    probeLines: recording.probed.lines,
    ...gathered(tables),
    notes: [...recording.notes, ...tables.flatMap(({ notes }) => notes), ...recordingNotes(recording)],
    gaps: [
      ...(recording.counts.counted === 0 ? ['the recording has no records'] : []),
      ...recording.gaps,
      ...unsketchedGaps(recording),
      ...tables.flatMap(({ gaps }) => gaps),
    ],
  };
}
