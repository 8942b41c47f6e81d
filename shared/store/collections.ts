// What the stack keeps in its state table. A change to these shapes needs a new FORMAT_VERSION and a migration.
import type { Advice } from '../advice/advice.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../base/time.ts';
import type { Streaks } from '../diagnosis/assess.ts';
import type { ModeSwitch } from '../formulas/switch-rule.ts';
import type { Operation } from '../formulas/units.ts';
import type { ShardSummary } from '../heat/shard-window.ts';
import type { Finding } from '../model/finding.ts';
import type { ScalingTarget } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
import type { Alert, Incident } from '../monitor/incident.ts';
import type { Mute } from '../monitor/silences.ts';
import type { Collection } from './state-table.ts';

/** What survey last learned of a table. */
export interface InventoryEntry {
  name: string;
  /** Null when it has never been described. */
  info: TableInfo | null;
  scaling: ScalingTarget[] | null;
  switches: ModeSwitch[];
  /** They hold until the next survey. */
  findings: Finding[];
  adviceQueuedAtMs: number;
}

/** An alert with the destinations that have yet to accept it. */
export interface Pending {
  alert: Alert;
  to: string[];
}

/** What watch remembers of a table. It exists only while there is something to remember. */
export interface TableWatch {
  name: string;
  tableId: string | null;
  incident: Incident | null;
  /** The destinations that the incident has been routed to. */
  told: string[];
  outbox: Pending[];
  streaks: Streaks;
}

export interface ThrottleLine {
  table: string;
  index: string | null;
  operation: Operation;
}

export interface SurveyRun {
  atMs: number;
  tables: number;
  /** The latest minute of each line that throttled, for watch to check its own queries against. */
  throttled: (ThrottleLine & { atMs: number })[];
  problems: string[];
}

/** What watch knows of its Metrics Insights queries. */
export interface InsightsHealth {
  /** Since when they have answered without a break. */
  sinceMs: number;
  /** The latest throttled minute that they showed, by line. */
  seen: Record<string, number>;
  distrustedUntilMs: number;
}

export interface WatchRun {
  atMs: number;
  firstAtMs: number;
  tables: number;
  insights: InsightsHealth | null;
  /** The destinations that have had the latest digest. */
  digest: { dueMs: number; sentTo: string[] } | null;
  undelivered: number;
  /** What it could not see or deliver. */
  problems: string[];
  notes: string[];
}

/** Watch runs every minute, so a last run this old means that it has stopped. */
export const WATCH_STALE_MS = 5 * MINUTE_MS;

const collection = <Body>(name: string, buckets: number, keepMs: number | null): Collection<Body> => ({
  name,
  buckets,
  keepMs,
});

// Every shard writes at the top of the minute: 16 keys take a thousand shards at an eighth of a partition's limit.
export const SUMMARIES = collection<ShardSummary>('heat', 16, 6 * HOUR_MS);
export const INVENTORY = collection<InventoryEntry>('table', 4, null);
export const WATCHED = collection<TableWatch>('watch', 8, null);
export const PAST_INCIDENTS = collection<Incident>('incident', 4, 30 * DAY_MS);
export const ADVICE = collection<Advice>('advice', 1, 8 * DAY_MS);
export const MAX_MUTE_MS = 30 * DAY_MS;
export const MUTES = collection<Mute>('mute', 1, MAX_MUTE_MS + DAY_MS);
export const SURVEY_RUN = collection<SurveyRun>('survey-run', 1, null);
export const WATCH_RUN = collection<WatchRun>('watch-run', 1, null);
export const LATEST = 'latest';
