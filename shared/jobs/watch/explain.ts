// What changed, for the tables that have an alert to send. An alert takes whatever has been found by the time that it
// goes.

import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { contributorsOf } from '../../aws/contributors.ts';
import { loggedMinutes, readProbeLogs } from '../../aws/probe-logs.ts';
import { readTraffic } from '../../aws/traffic.ts';
import { LOOKUPS_PER_SECOND, readTrail } from '../../aws/trail.ts';
import { messageOf } from '../../base/errors.ts';
import { getOrAdd } from '../../base/lists.ts';
import { EDITS_MS, explain, hasKeyShares, isSharedLimit, symptomOf } from '../../cause/explain.ts';
import { mostThrottled } from '../../cause/keys.ts';
import { buildingIndexes, trafficLineOf } from '../../cause/settings.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { EDIT_CALLS, editsOf } from '../../descriptions/trail.ts';
import { shortLabel, wholeLabel } from '../../heat/key-id.ts';
import type { Explanation } from '../../model/explanation.ts';
import type { Finding } from '../../model/finding.ts';
import { subjectOf } from '../../model/finding.ts';
import type { TableMetrics } from '../../model/metrics.ts';
import type { InventoryEntry } from '../../monitor/fleet.ts';
import type { Alert, ToldCause } from '../../monitor/incident.ts';
import { isClosing } from '../../monitor/routes.ts';
import type { Judged, Reading } from '../../monitor/table-watch.ts';
import { probingOf, TROUBLE_MINUTES } from '../../requests/callers.ts';
import type { LoggedLines } from '../../requests/logged.ts';
import { explained } from '../../rules/remedies/cause.ts';
import { busiestStoredKey } from '../busiest-key.ts';
import type { Run, Search, WatchedTable, WatchJob } from './run.ts';

/** When many tables throttle at once, the cause is seldom in any one of them. */
const MOST_SEARCHES = 3;

/** No longer than a run waits for its searches anyway. */
const LOGS_PATIENCE_MS = 2500;

async function askProbe(job: WatchJob, run: Run, name: string, search: Search, traffic: Promise<TableMetrics>) {
  const { symptom, info } = search.settings;
  const span = loggedMinutes(symptom.span, TROUBLE_MINUTES, job.nowMs);
  run.logs ??= new Map();
  async function read(): Promise<LoggedLines> {
    const fromMs = job.elapsedMs();
    const lines = await readProbeLogs(job.clients.logs, job.config.probeLogs, span, LOGS_PATIENCE_MS);
    // A run's readings go on side by side.
    run.logsMs = Math.max(run.logsMs ?? 0, job.elapsedMs() - fromMs);
    return lines;
  }
  const [logged, metrics] = await Promise.all([getOrAdd(run.logs, JSON.stringify(span), read), traffic]);
  const { thresholds } = settingsFor(job.config, name);
  const table = { name, region: job.state.region ?? null, info, metrics, thresholds };
  const { callers, keys } = probingOf(logged, { ...table, label: run.redactorOf(name) ?? shortLabel }, symptom);
  search.callers = callers;
  search.keys.push(...keys);
  if (logged.gaps.length > 0) throw new Error(logged.gaps.join(' '));
}

function sourcesOf(job: WatchJob, run: Run, table: WatchedTable, search: Search, reading: Reading): Promise<unknown>[] {
  const { clients, state, nowMs } = job;
  const { name } = table.entry;
  const { settings, keys } = search;
  const { symptom, info } = settings;
  const redact = run.redactorOf(name);
  const editsSpan = { fromMs: nowMs - EDITS_MS, untilMs: nowMs };
  run.trail ??= readTrail(clients.cloudTrail, EDIT_CALLS.slice(0, LOOKUPS_PER_SECOND), editsSpan, LOOKUPS_PER_SECOND);
  const line = trafficLineOf(symptom, info);
  const traffic = readTraffic(clients.cloudWatch, name, line, symptom.span, buildingIndexes(info));
  const sources: Promise<unknown>[] = [
    traffic.then((metrics) => {
      settings.metrics = metrics;
    }),
    run.trail.then(({ events, failure }) => {
      settings.edits = editsOf(events, name);
      if (failure) throw new Error(failure);
    }),
  ];
  if (table.streamArn && hasKeyShares(symptom))
    sources.push(
      busiestStoredKey(state, table.streamArn, symptom, nowMs, redact ?? wholeLabel).then((found) =>
        keys.unshift(...found),
      ),
    );
  if (isSharedLimit(symptom) && run.contributorCallsLeft-- > 0)
    sources.push(
      contributorsOf(clients, table.entry, symptom.index, symptom.span, redact ?? shortLabel).then((one) =>
        keys.push(...mostThrottled([one], reading.metrics, symptom)),
      ),
    );
  if (job.config.probeLogs.length > 0) sources.push(askProbe(job, run, name, search, traffic));
  return sources;
}

/** Starts a search if one is called for, and waits for nothing. One that has begun takes the newer settings. */
export function beginSearch(
  job: WatchJob,
  run: Run,
  table: WatchedTable,
  entry: InventoryEntry,
  reading: Reading,
  judged: Judged,
): void {
  const { incident } = judged.watch;
  const finding = judged.findings.find(({ kind }) => kind === 'throttling');
  if (!incident || !finding) return;
  const beganMs = incident.active.find((one) => subjectOf(one) === subjectOf(finding))?.fromMs ?? finding.fromMs;
  const known = {
    symptom: symptomOf(finding, Math.min(beganMs, finding.fromMs)),
    info: entry.info,
    scaling: entry.scaling,
  };
  const begun = run.searches.get(table);
  if (begun) {
    const [was, is] = [begun.settings, known].map(({ symptom, info }) => trafficLineOf(symptom, info));
    if (!isDeepStrictEqual(was, is)) return;
    begun.subject = subjectOf(finding);
    Object.assign(begun.settings, known);
    return;
  }
  const isDue = job.nowMs >= (incident.explained?.dueAtMs ?? Number.POSITIVE_INFINITY);
  const hasNews = judged.alerts.some(({ alert }) => !isClosing(alert));
  if (!(isDue || hasNews) || run.searches.size >= MOST_SEARCHES) return;
  const search: Search = {
    subject: subjectOf(finding),
    settings: { ...known, metrics: null, edits: [] },
    keys: [],
    done: Promise.resolve(),
  };
  const failed = (error: unknown): void =>
    job.log.warn('Part of what changed could not be read', { table: entry.name, reason: messageOf(error) });
  search.done = Promise.all(sourcesOf(job, run, table, search, reading).map((source) => source.catch(failed)));
  run.searches.set(table, search);
}

/** Null until the traffic is in, without which any other lead could be given too much weight. */
export const foundBy = ({ settings: { metrics, ...settings }, keys, callers }: Search): Explanation | null =>
  metrics && explain({ ...settings, metrics }, keys, callers);

/** It tells one cause from another. Null if nothing stands out. */
export function causeOf(explanation: Explanation | null): string | null {
  const [lead] = explanation?.leads ?? [];
  const what = lead && lead.certainty !== 'possible' ? `${lead.kind} ${lead.kind === 'calls' ? lead.call : ''}` : null;
  const [caller] = explanation?.callers?.named ?? [];
  return caller ? `${what ?? ''} by ${caller.service}` : what;
}

const MOST_TOLD = 5;

/** A cause is no news for having lost its caller, as when the logs fail on a second look. */
export function isNewCause(explanation: Explanation, told: readonly ToldCause[]): boolean {
  const [cause, last] = [causeOf(explanation), causeOf(told.at(-1) ?? null)];
  return !!cause && cause !== last && !last?.startsWith(`${cause} by `);
}

export function withCause(told: ToldCause[], explanation: Explanation | undefined, atMs: number): ToldCause[] {
  if (!explanation || !isNewCause(explanation, told)) return told;
  const { leads, callers } = explanation;
  const brief = callers && {
    callers: { ...callers, named: callers.named.slice(0, 1), gaps: callers.gaps.slice(0, 1) },
  };
  return [...told, { ...explanation, ...brief, leads: leads.slice(0, 1), atMs }].slice(-MOST_TOLD);
}

/** The table's waiting alerts, each with what has been found so far. */
export async function explainedAlerts(run: Run, table: WatchedTable): Promise<[waiting: Alert, explained: Alert][]> {
  const search = run.searches.get(table);
  // Replies that have arrived are taken in. None is waited for.
  if (search) await setImmediate();
  const explanation = search && foundBy(search);
  return table.watch.outbox.map(({ alert }) => {
    const isIt = (finding: Finding): boolean => subjectOf(finding) === search?.subject;
    const isOfIt = !isClosing(alert) && alert.incidentId === table.watch.incident?.id && alert.findings.some(isIt);
    if (!explanation || !isOfIt) return [alert, alert];
    search.told = explanation;
    return [
      alert,
      { ...alert, findings: alert.findings.map((one) => (isIt(one) ? explained(one, explanation) : one)) },
    ];
  });
}
