// Tables and GSIs that nothing uses, and whether that has lasted long enough to act on.

import { groupBy, peakOf } from '../base/lists.ts';
import { DAY_MS, floorTo, MINUTE_MS } from '../base/time.ts';
import type { Line, TableHistory } from '../capacity/line.ts';
import { IDLE_MINUTES } from '../capacity/usage.ts';
import { dutyOf, MIN_HISTORY_MS } from '../change/duty.ts';
import { consumedRates, dataSpan } from '../model/metrics.ts';
/** A monthly job would have shown. */
export const SILENCE_BEFORE_DELETING_MS = 30 * DAY_MS;

export interface Unused {
  /** Null is the whole table, which has no reads or writes. A GSI has no reads. */
  index: string | null;
  silentMs: number;
  /** Whether any use was seen before the silence. */
  wasUsed: boolean;
  /** Why it must stay for now: the silence is short, or it has come back after silences as long. */
  doubt: 'short' | 'returns' | null;
}

/** Lines leave out the days of an event, and what is used only on those is used. */
function usedDays({ metrics, replicas = [], span }: TableHistory, lines: readonly Line[]): number[] {
  const days = new Set<number>();
  for (const { index, operation } of lines)
    for (const source of [{ metrics }, ...replicas])
      consumedRates(source.metrics, index, operation, span)?.forEach((rate, minute) => {
        if (rate > 0) days.add(floorTo(span.fromMs + minute * MINUTE_MS, DAY_MS));
      });
  return [...days];
}

function silenceOf(history: TableHistory, index: string | null, lines: readonly Line[]): Unused {
  const { span, metrics } = history;
  const earlier = history.earlierUse?.find((one) => one.index === index);
  // No description gives a GSI's age, and one without a single point may be a day old.
  const isUndated = index !== null && !dataSpan(metrics.filter((series) => series.index === index));
  const fromMs = earlier?.fromMs ?? lines[0].beganMs ?? span.fromMs;
  const used = [...(earlier?.usedAtMs ?? []), ...usedDays(history, lines)].sort((a, b) => a - b);
  const silentMs = span.untilMs - Math.max(fromMs, ...used.slice(-1).map((dayMs) => dayMs + DAY_MS));
  const longestPauseMs = peakOf(used.map((dayMs, i) => dayMs - (used[i - 1] ?? fromMs)));
  const isShort = silentMs < SILENCE_BEFORE_DELETING_MS || (isUndated && !earlier);
  const doubt = isShort ? 'short' : silentMs < 2 * longestPauseMs ? 'returns' : null;
  return { index, silentMs, wasUsed: used.length > 0, doubt };
}

function isSilent(line: Line, all: readonly Line[]): boolean {
  const { hold, floor } = dutyOf(line, all);
  return !!line.usage && !hold && !floor && peakOf(line.usage.rates.subarray(-IDLE_MINUTES)) === 0;
}

/** What is unknown, in any Region, keeps a table or GSI from being called unused. */
export function unusedParts(history: TableHistory, lines: readonly Line[]): Unused[] {
  const { info, replicas = [], span } = history;
  const regions = info?.replicaRegions ?? [];
  const isWhole = regions.every((region) => replicas.some((replica) => replica.region === region));
  if (!isWhole || span.untilMs - span.fromMs < MIN_HISTORY_MS) return [];
  const areSilent = (some: readonly Line[]): boolean => some.every((line) => isSilent(line, lines));
  // A global table without traffic can be a standby.
  const parts: [string | null, readonly Line[]][] =
    regions.length === 0 && areSilent(lines)
      ? [[null, lines]]
      : [...groupBy(lines, ({ index }) => index)]
          .filter(([index]) => index !== null)
          .map(([index, own]) => [index, own.filter(({ operation }) => operation === 'read')]);
  return parts
    .filter(([, own]) => areSilent(own))
    .map(([index, own]) => silenceOf(history, index, own))
    .filter(({ silentMs }) => silentMs >= MIN_HISTORY_MS);
}
