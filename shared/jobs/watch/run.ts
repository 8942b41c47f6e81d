// What the parts of one watch run share.

import type { Trail } from '../../aws/trail.ts';
import type { Settings } from '../../cause/settings.ts';
import type { Labeller } from '../../heat/key-id.ts';
import type { BusiestKey, Callers, Explanation } from '../../model/explanation.ts';
import type { TableMetrics } from '../../model/metrics.ts';
import type { ScalingTarget } from '../../model/scaling.ts';
import { TIMEOUT_SECONDS } from '../../model/stack.ts';
import type { Subject } from '../../monitor/polling.ts';
import type { RunSettings, TableWatch } from '../../monitor/table-watch.ts';
import type { LoggedLines } from '../../requests/logged.ts';
import type { Job } from '../stack.ts';

export type WatchJob = Job<'cloudWatch' | 'cloudTrail' | 'logs' | 'scaling' | 'snsIn' | 'ssm' | 'lambda'>;

const TIMEOUT_MS = TIMEOUT_SECONDS.watch * 1000;

/**
 * After each of these, a run begins no more of that work, and leaves it to the next. One call can take 12 seconds
 * with its retries, so a dependency that hangs still leaves time to save and send what the others showed.
 */
export const DEADLINES_MS = {
  askingHeat: 12_000,
  reading: 20_000,
  judging: TIMEOUT_MS - 20_000,
  sending: TIMEOUT_MS - 8000,
} as const;

export const CONCURRENCY = 25;

export interface WatchedTable extends Subject {
  streamArn: string | null;
  /** What the state table holds of it. */
  stored: TableWatch | undefined;
  /** It is not in the inventory. */
  isGone: boolean;
  /** A save failed, so nobody knows what the state table holds. It is left alone until the next run. */
  isLost: boolean;
  /** Its auto scaling, if this run has read it. */
  scaling?: ScalingTarget[];
}

/** How the run's reading of tables' present settings has gone so far. */
export interface Refreshing {
  /** These kept one table waiting, and get no chance to do that to the next. */
  slow: Set<'description' | 'auto scaling'>;
  /** When auto scaling was first read, as `elapsedMs`. */
  scalingSinceMs?: number;
  quietScalingReads: number;
}

/** A search for what changed, which runs beside a table's alert. It fills as its sources answer. */
export interface Search {
  /** Of the finding that it is to explain. */
  subject: string;
  settings: Omit<Settings, 'metrics'> & { metrics: TableMetrics | null };
  keys: BusiestKey[];
  callers?: Callers;
  /** It never rejects. */
  done: Promise<unknown>;
  /** What an alert of this run carried. */
  told?: Explanation;
}

export interface Run extends RunSettings {
  /** Without the last run's record, nobody knows which minutes are still to be judged. */
  hasProgress: boolean;
  /** The labeller for a table whose keys are hidden, or null. */
  redactorOf: (table: string) => Labeller | null;
  /** The deployment's, which is read when it is first needed. It never rejects. */
  labeller: () => Promise<Labeller>;
  /** DescribeContributorInsights allows five calls a second, so a run makes only so many. */
  contributorCallsLeft: number;
  searches: Map<WatchedTable, Search>;
  /** CloudTrail's events are of every table, so a run reads them at most once. */
  trail?: Promise<Trail>;
  /** The probe's lines are of every table too. They are kept by the minutes that were asked for. */
  logs?: Map<string, Promise<LoggedLines>>;
  logsMs?: number;
  /** As in the run's record, by `tagOf`. */
  undescribed: Map<string, number>;
  refreshing: Refreshing;
  /** What it was asked to see and could not. */
  problems: string[];
}
