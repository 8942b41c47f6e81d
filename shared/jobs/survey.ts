// Hourly: discovers tables, notes mode switches, checks for mismatches and queues the daily advice.

import pMap from 'p-map';
import { announcedIn, type Outlook, setupOf } from '../advice/follow-up/stack.ts';
import { knownSwitches } from '../advice/verdict.ts';
import { readSeries } from '../aws/cloudwatch.ts';
import { type Attached, attachedStreams } from '../aws/mappings.ts';
import { queueTables } from '../aws/queue.ts';
import { describeScaling } from '../aws/tables.ts';
import { messageOf } from '../base/errors.ts';
import { groupBy } from '../base/lists.ts';
import { DAY_MS, floorTo, MINUTE_MS, type Span } from '../base/time.ts';
import { throttlesOf } from '../capacity/throttles.ts';
import { settingsFor } from '../config/table-settings.ts';
import { parseScaling } from '../descriptions/scaling.ts';
import { streamFindings, unknownFinding } from '../diagnosis/blind-spots.ts';
import { findMismatches } from '../diagnosis/mismatches.ts';
import { type ModeSwitch, SWITCH_WINDOW_MS } from '../formulas/switch-rule.ts';
import { OPERATIONS } from '../formulas/units.ts';
import { type Finding, type FindingKind, worstPerSubject } from '../model/finding.ts';
import { consumedMetric, type TableMetrics, throttleMetric } from '../model/metrics.ts';
import type { ScalingTarget } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
import { blankEntry, type InventoryEntry, SURVEY_SPAN_MS, type SurveyRun } from '../monitor/fleet.ts';
import { ADVICE, INVENTORY, LATEST, OUTLOOK, SURVEY_RUN } from '../store/collections.ts';
import { list, put, remove } from '../store/state-table.ts';
import { discoverTables, streamedTableName } from './discover.ts';
import type { Job } from './stack.ts';

type SurveyJob = Job<'cloudWatch' | 'scaling' | 'lambda' | 'sqs'>;

// The 15 minutes of a sustained load, and three that may still be filling.
const LATEST_MS = 18 * MINUTE_MS;
// Half an hour short of a day, so that the hourly schedule's jitter cannot push advice back by a run.
const ADVICE_EVERY_MS = DAY_MS - 30 * MINUTE_MS;

/** AWS does not record when a table went back to provisioned. The moment it is noticed is the cautious stand-in. */
function switchesOf(info: TableInfo, previous: InventoryEntry | undefined, nowMs: number): ModeSwitch[] {
  const before = previous?.info;
  const wentOnDemand = !!before && before.lastToOnDemandMs !== info.lastToOnDemandMs;
  const wentBack = info.mode === 'provisioned' && (before?.mode === 'on-demand' || wentOnDemand);
  const noticed: ModeSwitch[] = wentBack ? [{ atMs: nowMs, to: 'provisioned' }] : [];
  return knownSwitches(info, [...(previous?.switches ?? []), ...noticed]).filter(
    ({ atMs }) => atMs > nowMs - 2 * SWITCH_WINDOW_MS,
  );
}

const blindTo = (name: string, reason: string, previous: InventoryEntry | undefined, span: Span): Finding =>
  unknownFinding(name, reason, !!previous?.findings.some(({ kind }) => kind === 'metrics-unknown'), span);

interface Gathered {
  span: Span;
  metrics: Map<string, TableMetrics>;
  scaling: Map<string, ScalingTarget[]> | null;
  attached: Attached | null;
  outlooks: Map<string, Outlook> | null;
}

/**
 * Only a limit that is near right now alerts. Too little capacity is left to watch, which announces the
 * throttling and its end on time; and the hour's traffic may have run under other settings than today's.
 */
function mismatchesOf(
  job: SurveyJob,
  entry: Pick<InventoryEntry, 'scaling' | 'switches'> & { info: TableInfo },
  metrics: TableMetrics,
  span: Span,
): Finding[] {
  const { config, nowMs } = job;
  const { switchRule, tableQuota } = config.advice;
  const { thresholds } = settingsFor(config, entry.info.name);
  const context = { ...entry, table: entry.info, switchRule, nowMs, metrics, thresholds, tableQuota, prices: null };
  const isScheduled = entry.scaling?.some((target) => target.isScheduled);
  const latest = isScheduled ? [] : findMismatches({ ...context, span: { ...span, fromMs: span.untilMs - LATEST_MS } });
  return [
    ...findMismatches({ ...context, span }).map((finding): Finding => ({ ...finding, severity: 'info' })),
    ...latest.filter(({ kind }) => kind === 'near-limit'),
  ];
}

function entryOf(
  job: SurveyJob,
  info: TableInfo,
  earlier: InventoryEntry | undefined,
  gathered: Gathered,
): InventoryEntry {
  const { nowMs } = job;
  const { name } = info;
  const { span } = gathered;
  // A table that was recreated starts its evidence again.
  const previous = earlier?.info && earlier.info.id !== info.id ? undefined : earlier;
  const metrics = gathered.metrics.get(name) ?? [];
  const scaling = gathered.scaling ? (gathered.scaling.get(name) ?? []) : (previous?.scaling ?? null);
  const switches = switchesOf(info, previous, nowMs);
  const failure = metrics.find((series) => series.failure)?.failure;
  const mapping = gathered.attached?.byTable.get(name);
  // What could not be looked at this time is not known to have ended.
  const carried = (kind: FindingKind): Finding[] => previous?.findings.filter((finding) => finding.kind === kind) ?? [];
  const ofStream = mapping ? streamFindings(info, mapping.arn, mapping, span) : [];
  const findings = worstPerSubject([
    ...mismatchesOf(job, { info, scaling, switches }, metrics, span),
    ...(failure ? [...carried('near-limit'), blindTo(name, failure, previous, span)] : []),
    ...(gathered.attached ? [] : carried('stream-blind')),
    ...ofStream,
    ...(gathered.outlooks
      ? announcedIn(gathered.outlooks.get(name), span)
      : [...carried('event-unready'), ...carried('change-regressed')]),
  ]);
  return {
    name,
    info,
    scaling,
    switches,
    findings,
    adviceQueuedAtMs: previous?.adviceQueuedAtMs ?? 0,
  };
}

async function gather(
  job: SurveyJob,
  tables: TableInfo[],
  attempt: <T>(what: string, action: Promise<T>) => Promise<T | null>,
): Promise<Omit<Gathered, 'attached'>> {
  const untilMs = floorTo(job.nowMs, MINUTE_MS);
  const span = { fromMs: untilMs - SURVEY_SPAN_MS, untilMs };
  const metricNames = OPERATIONS.flatMap((operation) => [consumedMetric(operation), throttleMetric(operation)]);
  const queries = tables.flatMap(({ name, resources }) =>
    resources.flatMap(({ index }) => metricNames.map((metric) => ({ table: name, index, metric }))),
  );
  const [metrics, scaling] = await Promise.all([
    readSeries(job.clients.cloudWatch, queries, span),
    attempt('Auto scaling could not be read', describeScaling(job.clients)),
  ]);
  const targets =
    scaling && groupBy(parseScaling([{ source: 'Application Auto Scaling', reply: scaling }]), ({ table }) => table);
  const stored = await attempt('The latest advice could not be read', list(job.state, OUTLOOK));
  const outlooks = stored && new Map(stored.bodies.map((outlook) => [outlook.name, outlook]));
  return { span, metrics, scaling: targets, outlooks };
}

function throttledLines(
  { config }: SurveyJob,
  tables: TableInfo[],
  { metrics, span }: Gathered,
): SurveyRun['throttled'] {
  return tables.flatMap(({ name, resources }) => {
    const atLeast = settingsFor(config, name).thresholds.warningThrottlesPerMinute;
    return resources.flatMap(({ index }) =>
      OPERATIONS.flatMap((operation) => {
        const minute =
          throttlesOf(metrics.get(name) ?? [], index, operation, span)?.events.findLastIndex(
            (events) => events >= atLeast,
          ) ?? -1;
        return minute < 0 ? [] : [{ table: name, index, operation, atMs: span.fromMs + minute * MINUTE_MS }];
      }),
    );
  });
}

function attachmentProblems({ config }: SurveyJob, { byTable, strangers }: Attached, all: InventoryEntry[]): string[] {
  const infos = new Map(all.map(({ name, info }) => [name, info]));
  return [
    ...[...byTable.keys()]
      .filter((table) => !infos.has(table))
      .map((table) => `The stream of ${table} is attached, but the table is gone.`),
    ...config.streams
      .map(streamedTableName)
      .filter((table) => infos.get(table)?.stream && !byTable.has(table))
      .map((table) => `The stream of ${table} is listed but not attached, so its hot keys go unseen.`),
    ...strangers.map((arn) => `${arn} is attached, but only the streams of this account's own tables can be judged.`),
  ];
}

export async function survey(job: SurveyJob): Promise<SurveyRun> {
  const { state, nowMs } = job;
  const problems: string[] = [];
  const attempt = <T>(what: string, action: Promise<T>): Promise<T | null> =>
    action.catch((error) => {
      problems.push(`${what}: ${messageOf(error)}`);
      return null;
    });
  const [{ bodies: stored, unreadable }, attached] = await Promise.all([
    list(state, INVENTORY),
    attempt('The stream mappings could not be read', attachedStreams(job.clients, job.streamFunction)),
  ]);
  const previous = new Map(stored.map((entry) => [entry.name, entry]));
  // Without the mappings, any table with a stream may be here only because that is attached.
  const streamed = attached?.byTable.keys() ?? stored.filter(({ info }) => info?.stream).map(({ name }) => name);
  const { tables, failures } = await discoverTables(job.clients, job.config, undefined, streamed);
  const infos = tables.map(({ info }) => info);
  const gathered = { ...(await gather(job, infos, attempt)), attached };
  const entries = [
    ...infos.map((info) => entryOf(job, info, previous.get(info.name), gathered)),
    ...failures.map(({ name, reason }): InventoryEntry => {
      const others = previous.get(name)?.findings.filter(({ kind }) => kind !== 'metrics-unknown') ?? [];
      const known = previous.get(name) ?? blankEntry(name);
      return { ...known, findings: [...others, blindTo(name, reason, previous.get(name), gathered.span)] };
    }),
  ];
  const save = (entry: InventoryEntry): Promise<unknown> =>
    attempt(`${entry.name} could not be stored`, put(state, INVENTORY, entry.name, entry, nowMs));
  const names = new Set(entries.map(({ name }) => name));
  const forget = async (name: string): Promise<void> => {
    await remove(state, ADVICE, name);
    await remove(state, INVENTORY, name);
  };
  await pMap(
    entries.filter((entry) => JSON.stringify(entry) !== JSON.stringify(previous.get(entry.name))),
    save,
    { concurrency: 10 },
  );
  await pMap(
    [...previous.keys(), ...unreadable.map(({ id }) => id)].filter((name) => !names.has(name)),
    forget,
    { concurrency: 10 },
  );

  // After the saving, since the advise function reads the inventory.
  const due = entries.filter(({ name, info, scaling, adviceQueuedAtMs }) => {
    const advisedFor = gathered.outlooks?.get(name)?.setup;
    const isOutdated = info && advisedFor && advisedFor !== setupOf(info, scaling, job.config);
    return info && (isOutdated || nowMs - adviceQueuedAtMs >= ADVICE_EVERY_MS);
  });
  const queued = new Set(
    await attempt(
      'Advice could not be queued',
      queueTables(
        job.clients,
        job.adviceQueueUrl,
        due.map(({ name }) => name),
      ),
    ),
  );
  await pMap(
    due.filter(({ name }) => queued.has(name)),
    (entry) => save({ ...entry, adviceQueuedAtMs: nowMs }),
    { concurrency: 10 },
  );

  if (attached) problems.push(...attachmentProblems(job, attached, entries));
  const run = {
    atMs: nowMs,
    tables: entries.length,
    throttled: throttledLines(job, infos, gathered).slice(0, 1000),
    problems: problems.slice(0, 20),
  };
  await put(state, SURVEY_RUN, LATEST, run, nowMs);
  return run;
}
