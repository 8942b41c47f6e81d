// Collects one series from one file, in any order, at four bytes a minute.
import { InputError } from '../../shared/base/errors.ts';
import { DAY_MINUTES, MINUTE_MS, shortTime } from '../../shared/base/time.ts';
import type { Layer } from '../../shared/model/metrics.ts';
import type { SeriesLabel, ValueKind } from './series-label.ts';

/** CloudWatch keeps 455 days. */
const MAX_DAYS = 1100;

export interface SeriesName {
  table: string;
  region: string | null;
  index: string | null;
  metric: string;
}

export interface Draft extends SeriesName {
  /** Where the file states it. */
  periodMinutes?: number;
  /** Where the file states it. */
  values?: ValueKind;
  failure?: string;
  days: Map<number, Float32Array>;
  firstMinute: number;
  lastMinute: number;
}

export const emptyDraft = (name: SeriesName, { periodMinutes, values }: SeriesLabel): Draft => ({
  ...name,
  periodMinutes,
  values,
  days: new Map(),
  firstMinute: Number.POSITIVE_INFINITY,
  lastMinute: 0,
});

/** A point may be repeated, but not contradicted. */
export function addPoint(draft: Draft, atMs: number, value: number): void {
  const minute = Math.floor(atMs / MINUTE_MS);
  draft.firstMinute = Math.min(draft.firstMinute, minute);
  draft.lastMinute = Math.max(draft.lastMinute, minute);
  if (draft.lastMinute - draft.firstMinute > MAX_DAYS * DAY_MINUTES) {
    throw new InputError(
      `${shortTime(atMs)} makes the series longer than ${MAX_DAYS} days. Check the date; only the last 63 days are used`,
    );
  }
  const day = Math.floor(minute / DAY_MINUTES);
  let values = draft.days.get(day);
  if (!values) {
    values = new Float32Array(DAY_MINUTES).fill(Number.NaN);
    draft.days.set(day, values);
  }
  const known = values[minute % DAY_MINUTES];
  if (!Number.isNaN(known) && known !== Math.fround(value)) {
    throw new InputError(
      `${draft.metric} has two different values for the minute ${shortTime(minute * MINUTE_MS)}. ` +
        'Different tables or indexes need "table" and "index" columns, and different periods need separate files',
    );
  }
  values[minute % DAY_MINUTES] = value;
}

/** The draft's points as one array, which releases the draft's own memory. Null when it has none. */
export function takePoints(draft: Draft): Omit<Layer, 'periodMinutes'> | null {
  if (draft.days.size === 0) return null;
  const values = new Float32Array(draft.lastMinute - draft.firstMinute + 1).fill(Number.NaN);
  for (const [day, points] of draft.days) {
    const offset = day * DAY_MINUTES - draft.firstMinute;
    values.set(
      points.subarray(Math.max(0, -offset), Math.min(DAY_MINUTES, values.length - offset)),
      Math.max(0, offset),
    );
  }
  draft.days.clear();
  return { fromMs: draft.firstMinute * MINUTE_MS, values };
}

export interface Rhythm {
  smallestGap: number;
  /** The gap with which the series begins, if it keeps to it for a day. */
  openingGap: number | null;
}

export function rhythmOf(values: Float32Array): Rhythm {
  let [smallestGap, previous, firstGap, regularUntil] = [Number.POSITIVE_INFINITY, 0, 0, 0];
  for (let minute = 1; minute < values.length; minute++) {
    if (Number.isNaN(values[minute])) continue;
    const gap = minute - previous;
    firstGap ||= gap;
    if (gap === firstGap && regularUntil === previous) regularUntil = minute;
    smallestGap = Math.min(smallestGap, gap);
    previous = minute;
  }
  return { smallestGap, openingGap: regularUntil >= DAY_MINUTES ? firstGap : null };
}
