// What the stack knows of the whole fleet, and how far each table's throttles have been judged.
import { hashText } from '../base/hash.ts';
import { groupBy } from '../base/lists.ts';
import { HOUR_MS, MINUTE_MS, timeText } from '../base/time.ts';
import type { ModeSwitch } from '../formulas/switch-rule.ts';
import type { Operation } from '../formulas/units.ts';
import type { Finding } from '../model/finding.ts';
import type { Quotas } from '../model/quotas.ts';
import type { ScalingTarget } from '../model/scaling.ts';
import { TIMEOUT_SECONDS } from '../model/stack.ts';
import type { TableInfo } from '../model/table.ts';
import type { Spending } from './budget.ts';
import type { FleetGap } from './gaps.ts';
import { CATCH_UP_MS } from './limits.ts';
import type { Mute } from './silences.ts';

/** A table's auto scaling in one Region, and the account's quotas there. What has never been read is null. */
export interface RegionSettings {
  scaling: ScalingTarget[] | null;
  quotas: Quotas | null;
}

/** What survey last learned of a table. Watch enters a new one, with its description alone. */
export interface InventoryEntry extends RegionSettings {
  name: string;
  /** Null when it has never been described. */
  info: TableInfo | null;
  replicas: (RegionSettings & { region: string })[];
  switches: ModeSwitch[];
  /** They hold until the next survey. */
  findings: Finding[];
  adviceQueuedAtMs: number;
}

export const blankEntry = (name: string): InventoryEntry => ({
  name,
  info: null,
  scaling: null,
  quotas: null,
  replicas: [],
  switches: [],
  findings: [],
  adviceQueuedAtMs: 0,
});

/** The reads or the writes of one table or GSI. */
export interface ThrottleLine {
  table: string;
  index: string | null;
  operation: Operation;
}

/** An hour, and enough more for late points and for a 15-minute peak that straddles two runs. */
export const SURVEY_SPAN_MS = 80 * MINUTE_MS;

/** When the survey last read a table's metrics. */
export interface SurveyTurn {
  readAtMs: number;
  /** Until then it is read more often, since it came near a limit. */
  closeUntilMs: number;
}

export interface SurveyRun {
  atMs: number;
  tables: number;
  /** The latest minute of each line that throttled, for watch to check its own queries against. */
  throttled: (ThrottleLine & { atMs: number })[];
  problems: string[];
  /** `spendDueMs` is when the cost of an on-demand table is next read. */
  turns: (SurveyTurn & { name: string; spendDueMs: number })[];
  /** The tables that lack the tags which select one, each by `tagOf`. Watch does not take them for new. */
  passedOver: string[];
  spending: Spending | null;
}

/** A table is often tagged a little after it is made, so the tags of a young one settle nothing. */
export const isYoung = (info: TableInfo | null, nowMs: number): boolean => nowMs - (info?.createdAtMs ?? 0) < HOUR_MS;

/** What watch knows of its Metrics Insights queries. */
export interface InsightsHealth {
  /** Since when they have answered without a break. */
  sinceMs: number;
  /** The latest throttled minute that they showed, by line. */
  seen: Record<string, number>;
  distrustedUntilMs: number;
}

/** A quiet table has no item of its own, so all are here: by a hash of the name, which keeps 2,500 of them small. */
export type Progress = { untilMs: number; tables: string[] }[];

export interface WatchRun {
  atMs: number;
  firstAtMs: number;
  tables: number;
  progress: Progress;
  /** The tables that may have a GSI which nobody has asked about, and when each was last known not to. */
  undescribed: Progress;
  /** When watch last started a survey, or 0. */
  surveyAskedAtMs: number;
  insights: InsightsHealth | null;
  /** The last look for throttles on every table, and why it may have missed some. */
  sweep: { atMs: number; doubt: string | null };
  /** The destinations that have been told how often that is done. */
  paceNews: { sweepMinutes: number; sentTo: string[] } | null;
  /** The destinations that have been told that the cost passed the default budget. None is told twice. */
  costToldTo: string[];
  /** The rules for hiding keys that stored items have been rewritten for, and when that is to be done once more. */
  redacted: { rules: string; againAtMs: number | null; summariesFromMs?: number } | null;
  /** The silences as last read, for a run that cannot read them. */
  mutes: Mute[];
  /** The destinations that have had the latest digest. */
  digest: { dueMs: number; sentTo: string[] } | null;
  gaps: FleetGap[];
  gapsToldAtMs: number;
  undelivered: number;
  /** What it could not see or deliver. */
  problems: string[];
  notes: string[];
}

/** Watch runs every minute, so a last run that is five minutes old means that it has stopped. */
export const isWatchRunning = (last: WatchRun | null, nowMs: number): boolean =>
  !!last && nowMs - last.atMs <= 5 * MINUTE_MS;

/** Late points and the rotation of a large fleet keep a table a few minutes behind. More is worth saying. */
export const isBehind = (judgedUntilMs: number, last: WatchRun): boolean => last.atMs - judgedUntilMs > 10 * MINUTE_MS;

/** Stands for the tables that are not listed, until a run has loaded them all. */
const EVERY_TABLE = '*';

/** The run before the first, as if every table had been judged until `atMs`. */
export const runBefore = (atMs: number, firstAtMs: number): WatchRun => ({
  atMs,
  firstAtMs,
  tables: 0,
  progress: [{ untilMs: atMs, tables: [EVERY_TABLE] }],
  undescribed: [],
  surveyAskedAtMs: 0,
  insights: null,
  sweep: { atMs: 0, doubt: null },
  paceNews: null,
  costToldTo: [],
  redacted: null,
  mutes: [],
  digest: null,
  gaps: [],
  gapsToldAtMs: 0,
  undelivered: 0,
  problems: [],
  notes: [],
});

export const tagOf = (table: string): string => hashText(table).slice(0, 12);
export const byTag = (progress: Progress): Map<string, number> =>
  new Map(progress.flatMap(({ untilMs, tables }) => tables.map((tag) => [tag, untilMs])));

export const byTime = (tags: ReadonlyMap<string, number>): Progress =>
  Array.from(
    groupBy(tags, ([, untilMs]) => untilMs),
    ([untilMs, group]) => ({ untilMs, tables: group.map(([tag]) => tag) }),
  );

/** How far each table has been judged. One that is new to the inventory is judged from when it was made, if that is recent, or else from the last run. */
export function judgedUntil(last: WatchRun, nowMs: number): (entry: InventoryEntry) => number {
  const known = byTag(last.progress);
  return ({ name, info }) => {
    const createdAtMs = info?.createdAtMs ?? 0;
    const newSinceMs = Math.max(last.firstAtMs, createdAtMs);
    const untilMs =
      known.get(tagOf(name)) ?? known.get(EVERY_TABLE) ?? (nowMs - newSinceMs < CATCH_UP_MS ? newSinceMs : last.atMs);
    return Math.max(untilMs, createdAtMs);
  };
}

/** Unless `isWhole`, some tables could not be loaded, and they keep the progress that they had. */
export function progressOf(tables: ReadonlyMap<string, number>, last: WatchRun, isWhole: boolean): Progress {
  const all = byTag(isWhole ? [] : last.progress);
  for (const [name, untilMs] of tables) all.set(tagOf(name), untilMs);
  return byTime(all);
}

/** Watch finds tables by itself, so a new stack is not blind while it waits for its first survey. */
export function surveyProblems(survey: SurveyRun | null, { firstAtMs }: WatchRun, nowMs: number): string[] {
  if (nowMs - (survey?.atMs ?? firstAtMs) <= 3 * HOUR_MS) return survey?.problems ?? [];
  const lapse = survey ? `The survey last finished at ${timeText(survey.atMs)}` : 'No survey is on record';
  return [`${lapse}, so capacity and streams go unchecked.`];
}

/**
 * The survey's schedule first fires an hour after it is made, so watch starts the first. That can run while the
 * deployment is still attaching streams, so in the first hour one that had problems is repeated before they alarm.
 */
export function needsSurvey(survey: SurveyRun | null, last: WatchRun, nowMs: number): boolean {
  const { surveyAskedAtMs, firstAtMs } = last;
  const waitedMs = nowMs - surveyAskedAtMs;
  if (!survey) return waitedMs >= TIMEOUT_SECONDS.survey * 1000;
  const hasAnswered = surveyAskedAtMs > 0 && survey.atMs >= surveyAskedAtMs;
  return hasAnswered && survey.problems.length > 0 && nowMs - firstAtMs < HOUR_MS && waitedMs >= 4 * MINUTE_MS;
}
