// Each minute: reads every table's throttles and heat from where it left off, moves its incident on, and delivers.
// It alone writes incidents, and every alert is in a saved outbox before it is sent.

import pMap from 'p-map';
import { type Meter, metered, newMeter } from '../../aws/meter.ts';
import { messageOf } from '../../base/errors.ts';
import { hashBucket } from '../../base/hash.ts';
import { sum, unique } from '../../base/lists.ts';
import { addressesOf, configuredDestinations } from '../../destinations/configured.ts';
import { readdressed } from '../../monitor/addresses.ts';
import type { MeteredUse } from '../../monitor/budget.ts';
import { progressOf, SURVEY_SPAN_MS, type WatchRun } from '../../monitor/fleet.ts';
import { fleetGaps, gapHistory } from '../../monitor/gaps.ts';
import { hasThrottles } from '../../monitor/polling.ts';
import { redactedWatch } from '../../monitor/redaction.ts';
import { INSIGHTS_QUERIES } from '../../monitor/running-cost.ts';
import type { HeatReply } from '../../monitor/stream-heat.ts';
import {
  type Reading,
  readFromMs,
  rewoundTo,
  streamProblems,
  type TableWatch,
  withHeat,
} from '../../monitor/table-watch.ts';
import { LATEST, WATCH_RUN } from '../../store/collections.ts';
import { releaseLease, takeLease } from '../../store/lease.ts';
import { put } from '../../store/state-table.ts';
import { addUsage } from '../usage.ts';
import { deliverAlerts, type Post } from './deliver.ts';
import { deliverDigest, digestOwedTo } from './digest.ts';
import { startSurveyIfNeeded } from './first-survey.ts';
import { finishSearches } from './follow-up.ts';
import { askForHeat } from './heat.ts';
import { stillUndescribed } from './indexes.ts';
import { loadFleet, type WatchedFleet } from './load.ts';
import { deliverCostNews, deliverGaps, deliverPaceNews } from './news.ts';
import { beginSweep, readThrottles, type Swept } from './poll.ts';
import { CONCURRENCY, type Run, type WatchedTable, type WatchJob } from './run.ts';
import { redactStoredKeys } from './stored-keys.ts';
import { moveOn } from './table.ts';

const LISTED = 20;

function heated({ watch }: WatchedTable, reply: HeatReply, run: Run): TableWatch {
  const [next, redact] = [withHeat(watch, reply, run), run.redactorOf(watch.name)];
  return redact ? redactedWatch(next, redact) : next;
}

/**
 * Two passes, so that throttles never wait for heat. The first takes the heat that is in by the time CloudWatch has
 * answered. The second is for the tables whose heat came later, or reaches further back than their throttles were read.
 */
async function judgeFleet(job: WatchJob, fleet: WatchedFleet, post: Post): Promise<Swept> {
  const { run, tables, survey } = fleet;
  const watched = tables.filter(({ isGone }) => !isGone);
  const heat = askForHeat(job, run, watched);
  const swept = await beginSweep(job, fleet);
  const { insights, sweep } = swept;
  for (const table of watched.filter(({ entry }) => insights?.missed.has(entry.name)))
    table.watch = rewoundTo(table.watch, (survey?.atMs ?? job.nowMs) - SURVEY_SPAN_MS);
  const readings = await readThrottles(job, run, watched, insights, sweep);
  const isCovered = (table: WatchedTable, watch: TableWatch): boolean =>
    readFromMs(watch, job.nowMs) >= (readings.get(table) as Reading).span.fromMs;

  async function pass(chosen: readonly WatchedTable[]): Promise<void> {
    // Those that throttle go first, in an order that changes, so that a run which is short of time or calls starves none.
    const rank = (table: WatchedTable): number =>
      (hasThrottles(readings.get(table)) ? 0 : 1000) + hashBucket(`${job.nowMs}${table.entry.name}`, 1000);
    const inOrder = chosen.map((table) => ({ table, rank: rank(table) })).sort((a, b) => a.rank - b.rank);
    await pMap(inOrder, ({ table }) => moveOn(job, run, table, readings.get(table)), { concurrency: CONCURRENCY });
    await deliverAlerts(job, run, post, chosen);
  }

  const later = new Set<WatchedTable>();
  for (const table of watched.filter(({ watch }) => watch.heat)) {
    const reply = heat.replies.get(table);
    const watch = reply && heated(table, reply, run);
    if (watch && isCovered(table, watch)) table.watch = watch;
    else later.add(table);
  }
  await pass(tables.filter((table) => !later.has(table) || hasThrottles(readings.get(table))));

  await heat.done;
  const second = [...later].filter(({ isLost }) => !isLost);
  for (const table of second) {
    const reply = heat.replies.get(table);
    if (reply) table.watch = heated(table, reply, run);
  }
  const uncovered = second.filter((table) => !isCovered(table, table.watch));
  for (const [table, reading] of await readThrottles(job, run, uncovered, null)) readings.set(table, reading);
  await pass(second);
  return swept;
}

export interface WatchResult {
  openIncidents: number;
  undelivered: number;
  /** How many things it was asked to see and could not. */
  blindSpots: number;
}

async function runWatch(given: WatchJob, meter: Meter): Promise<{ result: WatchResult; used: Partial<MeteredUse> }> {
  const { state, nowMs } = given;
  const post: Post = { ...configuredDestinations(given.config, given, given.clients), down: new Set(), problems: [] };
  const fleet = await loadFleet(given, post.defaults);
  const { run, tables, last } = fleet;
  // With the tags of the tables that this run has found.
  const job = { ...given, config: run.config };
  const addresses = addressesOf(job.config);
  for (const table of tables) table.watch = readdressed(table.watch, addresses, post.defaults, run);
  const swept = await judgeFleet(job, fleet, post);
  await finishSearches(job, run, post);
  const surveyAskedAtMs = await startSurveyIfNeeded(job, fleet);
  const gaps = gapHistory(last.gaps, fleetGaps(tables.flatMap(({ watch, isLost }) => (isLost ? [] : [watch]))), nowMs);
  const gapsToldAtMs = await deliverGaps(job, run, post, tables, last.gapsToldAtMs);

  const redacted = run.hasProgress ? await redactStoredKeys(job, run, last.redacted) : last.redacted;
  const watches = tables.map(({ watch }) => watch);
  const watched = tables.filter(({ isGone }) => !isGone).map(({ watch }) => watch);
  const blindSpots = unique([...run.problems, ...watches.flatMap((watch) => streamProblems(watch, nowMs))]);
  const recordWith = ({
    digest,
    paceNews,
    costToldTo,
  }: Pick<WatchRun, 'digest' | 'paceNews' | 'costToldTo'>): WatchRun => ({
    atMs: nowMs,
    firstAtMs: last.firstAtMs,
    tables: watched.length,
    progress: progressOf(new Map(watched.map(({ name, judgedUntilMs }) => [name, judgedUntilMs])), last, fleet.isWhole),
    undescribed: stillUndescribed(fleet),
    surveyAskedAtMs,
    ...swept.record,
    paceNews,
    costToldTo,
    redacted,
    mutes: [...run.mutes],
    digest,
    gaps,
    gapsToldAtMs,
    undelivered: sum(watches.map(({ outbox }) => outbox.length)) + digestOwedTo(job, post, { ...last, digest }).length,
    problems: unique([...post.problems, ...blindSpots]).slice(0, LISTED),
    notes: unique([
      ...(watched.length === 0 && blindSpots.length === 0 ? ['No table matches the configuration.'] : []),
      ...watches.flatMap(({ heat }) => heat?.minutes.flatMap(({ notes }) => notes) ?? []),
    ]).slice(0, LISTED),
  });
  let record = recordWith(last);
  if (run.hasProgress) {
    // Saved before the digest as well as after it, which a state table that refuses writes would repeat every minute.
    await put(state, WATCH_RUN, LATEST, record, nowMs);
    if (fleet.isWhole && digestOwedTo(job, post, record).length > 0) {
      const failed = (error: unknown): WatchRun['digest'] => {
        post.problems.push(`The digest could not be made: ${messageOf(error)}`);
        return last.digest;
      };
      record = recordWith({ ...record, digest: await deliverDigest(job, post, record, tables).catch(failed) });
      await put(state, WATCH_RUN, LATEST, record, nowMs);
    }
    const paceNews = await deliverPaceNews(job, post, fleet);
    const costToldTo = await deliverCostNews(job, post, fleet);
    if (paceNews !== last.paceNews || costToldTo !== last.costToldTo) {
      record = recordWith({ ...record, paceNews, costToldTo });
      await put(state, WATCH_RUN, LATEST, record, nowMs);
    }
  }
  if (record.problems.length > 0) job.log.warn('The run had problems', { problems: record.problems });
  const result = {
    openIncidents: watches.filter(({ incident }) => incident).length,
    undelivered: record.undelivered,
    blindSpots: blindSpots.length,
  };
  const sweeps = meter.insightsQueries / INSIGHTS_QUERIES;
  const { likely, atMost } = fleet.survey?.spending?.analysed ?? { likely: INSIGHTS_QUERIES, atMost: INSIGHTS_QUERIES };
  const analysed = { likely: sweeps * likely, atMost: sweeps * atMost };
  return { result, used: { metrics: meter.metrics, paced: swept.directLines, analysed, logsMs: run.logsMs ?? 0 } };
}

/** Null when another run holds the lease. */
export async function watch(job: WatchJob): Promise<WatchResult | null> {
  if (!(await takeLease(job.state, job.runId, job.nowMs))) return null;
  // After a failure, writes may still be in flight, so the lease is left to expire.
  const meter = newMeter();
  const clients = { ...job.clients, cloudWatch: metered(job.clients.cloudWatch, meter) };
  const { result, used } = await runWatch({ ...job, clients }, meter);
  await releaseLease(job.state, job.runId);
  await addUsage(job, 'watch', used);
  return result;
}
