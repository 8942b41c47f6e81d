// Each minute: rereads recent summaries and throttles, moves every incident on, and delivers. It alone writes incidents.
import pMap from 'p-map';
import { messageOf } from '../../base/errors.ts';
import { groupBy, sum, unique } from '../../base/lists.ts';
import { floorTo, HOUR_MS, isoTime, MINUTE_MS, type Span, shortTime } from '../../base/time.ts';
import { configuredDestinations } from '../../destinations/configured.ts';
import { LOOKBACK_MS } from '../../diagnosis/assess.ts';
import { withoutOverlaps } from '../../heat/shard-window.ts';
import { isStanding } from '../../model/finding.ts';
import {
  INVENTORY,
  type InventoryEntry,
  LATEST,
  MUTES,
  PAST_INCIDENTS,
  SUMMARIES,
  SURVEY_RUN,
  type SurveyRun,
  type TableWatch,
  WATCH_RUN,
  WATCHED,
  type WatchRun,
} from '../../store/collections.ts';
import { get, list, put, releaseLease, remove, takeLease } from '../../store/state-table.ts';
import type { Job } from '../stack.ts';
import { deliverAlerts, deliverDigest } from './deliver.ts';
import { pollThrottles } from './poll.ts';
import { closeAsDeleted, heatOf, isOpen, type RunContext, stepTable } from './table-step.ts';

type WatchJob = Job<'cloudWatch' | 'snsIn' | 'ssm'>;

/** Longer than the function's timeout, so that no run outlives its lease; shorter than the wait for the next. */
export const LEASE_MS = 57_000;
const MAX_CATCH_UP_MS = HOUR_MS;
/** A closed incident is remembered for longer than any run looks back, so that its minutes cannot reopen it. */
const CLOSED_KEPT_MS = 2 * HOUR_MS;
const CONCURRENCY = 25;

/** After missed runs it reaches further back. It includes the minute that is still filling. */
function spanOf(nowMs: number, last: WatchRun | null): Span {
  const minuteMs = floorTo(nowMs, MINUTE_MS);
  const nextDueMs = last ? floorTo(last.atMs, MINUTE_MS) + MINUTE_MS : minuteMs;
  return {
    fromMs: Math.max(minuteMs - MAX_CATCH_UP_MS, Math.min(minuteMs, nextDueMs) - LOOKBACK_MS),
    untilMs: minuteMs + MINUTE_MS,
  };
}

const blankWatch = (name: string): TableWatch => ({
  name,
  tableId: null,
  incident: null,
  told: [],
  outbox: [],
  streaks: {},
});

const isWorthKeeping = ({ incident, outbox, streaks }: TableWatch, nowMs: number): boolean =>
  outbox.length > 0 ||
  Object.keys(streaks).length > 0 ||
  (!!incident && nowMs - (incident.closed?.atMs ?? nowMs) < CLOSED_KEPT_MS);

/** The history is written first: a crash between the two writes then repeats it, and cannot lose it. */
async function save({ state, nowMs }: WatchJob, before: TableWatch | undefined, after: TableWatch): Promise<void> {
  const { incident } = after;
  if (incident?.closed && before && isOpen(before)) await put(state, PAST_INCIDENTS, incident.id, incident, nowMs);
  if (!isWorthKeeping(after, nowMs)) {
    if (before) await remove(state, WATCHED, after.name);
  } else if (JSON.stringify(before) !== JSON.stringify(after)) await put(state, WATCHED, after.name, after, nowMs);
}

function surveyProblems(survey: SurveyRun | null, nowMs: number): string[] {
  if (!survey) return ['The survey has not run yet, so no table is watched.'];
  if (nowMs - survey.atMs > 3 * HOUR_MS)
    return [`The survey last finished at ${shortTime(survey.atMs)}, so new tables are not watched.`];
  return survey.tables === 0 ? ['No table matches the configuration.'] : survey.problems;
}

/** Gathers and decides. Every alert is in a saved outbox before any is sent. */
async function moveIncidents(job: WatchJob, inventory: Map<string, InventoryEntry>, last: WatchRun | null) {
  const { state, nowMs } = job;
  const span = spanOf(nowMs, last);
  const [stored, mutes, survey, summaries] = await Promise.all([
    list(state, WATCHED),
    list(state, MUTES),
    get(state, SURVEY_RUN, LATEST),
    job.streams.length > 0 ? list(state, SUMMARIES, isoTime(span.fromMs - MINUTE_MS)) : [],
  ]);
  const open = stored.filter((watch) => isOpen(watch) && inventory.has(watch.name));
  const followed = open.flatMap(({ name, incident }) =>
    (incident?.active ?? [])
      .filter((finding) => !isStanding(finding))
      .flatMap(({ index, operation = 'write' }) =>
        unique([null, index]).map((one) => ({ table: name, index: one, operation })),
      ),
  );
  const heated = open.filter((one) => heatOf(one).length > 0).map(({ name }) => name);
  const isUnbroken = !!last && nowMs - last.atMs < MAX_CATCH_UP_MS - LOOKBACK_MS;
  const polled = await pollThrottles(job, {
    inventory,
    followed,
    heated,
    span,
    survey,
    health: isUnbroken ? last.insights : null,
  });

  const { defaults } = configuredDestinations(job.config, job, job.clients);
  const run: RunContext = {
    mutes,
    defaults,
    contributorCallsLeft: 5,
    notes: [],
    problems: [...surveyProblems(survey, nowMs), ...polled.problems],
  };
  const previous = new Map(stored.map((watch) => [watch.name, watch]));
  const byTable = groupBy(withoutOverlaps(summaries), ({ table }) => table);
  const withFindings = [...inventory.values()].filter(({ findings }) => findings.length > 0).map(({ name }) => name);
  const step = async (name: string): Promise<TableWatch[]> => {
    const [before, entry] = [previous.get(name), inventory.get(name)];
    const watch = before ?? blankWatch(name);
    try {
      const data = entry && {
        entry,
        span,
        summaries: byTable.get(name) ?? [],
        metrics: polled.metrics.get(name) ?? [],
        isRestQuiet: polled.isRestQuiet,
      };
      const after = data ? await stepTable(job, run, watch, data) : closeAsDeleted(job, run, watch);
      await save(job, before, after);
      return [after];
    } catch (error) {
      run.problems.push(`${name} could not be judged: ${messageOf(error)}`);
      // Its stored item may or may not have changed, so it is left alone until the next run.
      return [];
    }
  };
  const names = unique([...previous.keys(), ...polled.metrics.keys(), ...byTable.keys(), ...withFindings]);
  const watches = (await pMap(names, step, { concurrency: CONCURRENCY })).flat();
  return { watches, insights: polled.health, notes: run.notes, problems: run.problems };
}

export interface WatchResult {
  openIncidents: number;
  undelivered: number;
  /** How many things it was asked to see and could not. */
  blindSpots: number;
}

async function runWatch(job: WatchJob): Promise<WatchResult> {
  const { state, nowMs } = job;
  const [entries, last] = await Promise.all([list(state, INVENTORY), get(state, WATCH_RUN, LATEST)]);
  const inventory = new Map(entries.map((entry) => [entry.name, entry]));
  const moved = await moveIncidents(job, inventory, last);

  const waiting = moved.watches.filter(({ outbox }) => outbox.length > 0);
  const delivered = await deliverAlerts(job, waiting, inventory);
  await pMap(delivered.watches, (watch, i) => save(job, waiting[i], watch), { concurrency: CONCURRENCY });
  const firstAtMs = last?.firstAtMs ?? nowMs;
  const weekly = await deliverDigest(job, { digest: last?.digest ?? null, firstAtMs }, inventory);

  const problems = unique([...moved.problems, ...delivered.problems, ...weekly.problems]).slice(0, 20);
  const undelivered = sum(delivered.watches.map(({ outbox }) => outbox.length)) + weekly.problems.length;
  const notes = unique(moved.notes).slice(0, 20);
  await put(
    state,
    WATCH_RUN,
    LATEST,
    {
      atMs: nowMs,
      firstAtMs,
      tables: inventory.size,
      insights: moved.insights,
      digest: weekly.digest,
      undelivered,
      problems,
      notes,
    },
    nowMs,
  );
  if (problems.length > 0) job.log.warn('The run had problems', { problems });
  return { openIncidents: moved.watches.filter(isOpen).length, undelivered, blindSpots: moved.problems.length };
}

/** Null when another run holds the lease. */
export async function watch(job: WatchJob): Promise<WatchResult | null> {
  if (!(await takeLease(job.state, job.runId, job.nowMs, job.nowMs + LEASE_MS))) return null;
  // After a failure, writes may still be in flight, so the lease is left to expire.
  const result = await runWatch(job);
  await releaseLease(job.state, job.runId);
  return result;
}
