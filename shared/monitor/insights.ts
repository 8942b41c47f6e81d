// Whether the Metrics Insights queries can be trusted. An empty answer looks the same whether all is well or the
// query is blind, so it is held against what the survey read directly.
import { peakOf } from '../base/lists.ts';
import { HOUR_MS, MINUTE_MS, type Span } from '../base/time.ts';
import type { InsightsHealth, SurveyRun, ThrottleLine } from './fleet.ts';

const DISTRUST_MS = 6 * HOUR_MS;
const SEEN_KEPT_MS = 3 * HOUR_MS;
const MAX_SEEN = 3000;
/** A new metric can take this long to be found. */
const GRACE_MS = 5 * MINUTE_MS;

export interface Throttler extends ThrottleLine {
  points: [atMs: number, events: number][];
}

/** With a `problem`, the list is incomplete. */
export interface InsightsAnswer {
  found: Throttler[];
  problem?: string;
}

export interface Insights {
  span: Span;
  found: Throttler[];
  /** Why a line that was not found may be throttling all the same. */
  doubt: string | null;
  /** The tables whose throttles the queries have just been caught missing. */
  missed: Set<string>;
  health: InsightsHealth;
}

export const lineName = ({ table, index, operation }: ThrottleLine): string => `${table} ${index ?? ''} ${operation}`;

/** `health` is null unless the queries have run for all the time since. */
export function weighInsights(
  { found, problem }: InsightsAnswer,
  span: Span,
  health: InsightsHealth | null,
  survey: SurveyRun | null,
  nowMs: number,
): Insights {
  const seen = new Map(Object.entries(health?.seen ?? {}).filter(([, atMs]) => atMs > nowMs - SEEN_KEPT_MS));
  const see = (line: ThrottleLine, atMs: number): unknown =>
    seen.set(lineName(line), Math.max(seen.get(lineName(line)) ?? 0, atMs));
  // Also of tables that are not in the inventory yet, or the next survey would accuse the query of missing them.
  for (const line of found) see(line, peakOf(line.points.map(([atMs]) => atMs)));
  const sinceMs = problem ? nowMs : (health?.sinceMs ?? span.fromMs);
  const missed = (survey?.throttled ?? []).filter(
    (line) =>
      line.atMs >= Math.max(sinceMs, nowMs - SEEN_KEPT_MS / 2) &&
      line.atMs < nowMs - GRACE_MS &&
      (seen.get(lineName(line)) ?? 0) < line.atMs,
  );
  for (const line of missed) see(line, line.atMs);
  const distrustedUntilMs = missed.length > 0 ? nowMs + DISTRUST_MS : (health?.distrustedUntilMs ?? 0);
  return {
    span,
    found,
    doubt: problem ?? (distrustedUntilMs > nowMs ? 'it missed throttles that the hourly survey found' : null),
    missed: new Set(missed.map(({ table }) => table)),
    health: { sinceMs, seen: Object.fromEntries([...seen].slice(-MAX_SEEN)), distrustedUntilMs },
  };
}
