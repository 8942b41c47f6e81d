// CloudWatch's record of a line's provisioned capacity, and what it says about how that is managed.

import { DAY_MINUTES, MINUTE_MS, type Span, WEEK_MINUTES } from '../base/time.ts';
import type { Operation } from '../formulas/units.ts';
import { findSeries, minuteValues, provisionedMetric, type TableMetrics } from '../model/metrics.ts';

/** CloudWatch publishes the capacity this often, whatever period is asked for. */
export const SAMPLE_MINUTES = 5;

export interface CapacityRecord {
  /** The capacity in each minute of the span, held from one sample to the next. */
  levels: Float64Array;
  /** Where the record begins. Before it the table was on-demand, or nothing was exported. */
  fromMinute: number;
  /** The time between its newest samples. */
  sampleMinutes: number;
}

/** Null unless it runs into the span's last day. A table that is on-demand reports nothing, or zero. */
export function recordOf(
  metrics: TableMetrics,
  index: string | null,
  operation: Operation,
  span: Span,
  lastToOnDemandMs: number | null,
): CapacityRecord | null {
  const levels = minuteValues(metrics, index, provisionedMetric(operation), span);
  if (!levels?.[0]) return null;
  const slotOf = (atMs: number): number => Math.floor((atMs - span.fromMs) / MINUTE_MS);
  const samples = new Float32Array(levels.length).fill(Number.NaN);
  for (const { fromMs, values } of findSeries(metrics, index, provisionedMetric(operation))?.layers ?? []) {
    const offset = slotOf(fromMs);
    for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) samples[offset + i] = values[i];
  }
  const switchedAt = lastToOnDemandMs !== null && lastToOnDemandMs < span.untilMs ? slotOf(lastToOnDemandMs) : -1;
  const after = Math.max(samples.lastIndexOf(0), switchedAt);
  const fromMinute = samples.findIndex((units, minute) => minute > after && units > 0);
  const last = samples.findLastIndex((units) => units > 0);
  if (fromMinute < 0 || last < levels.length - DAY_MINUTES) return null;
  const previous = samples.subarray(0, last).findLastIndex((units) => units > 0);
  return { levels, fromMinute, sampleMinutes: previous < 0 ? SAMPLE_MINUTES : last - previous };
}

/** Something keeps adjusting it. Steps one way, a raise that was undone, or changes that stopped were made by hand. */
export function isMoving(record: CapacityRecord | null): boolean {
  const week = record?.levels.subarray(-WEEK_MINUTES) ?? [];
  let [rises, falls, lastChangeAt] = [0, 0, 0];
  for (let minute = 1; minute < week.length; minute++) {
    if (week[minute] === week[minute - 1]) continue;
    if (week[minute] > week[minute - 1]) rises++;
    else falls++;
    lastChangeAt = minute;
  }
  // Three days, since a weekend can pass without a change.
  return Math.min(rises, falls) >= 3 && week.length - lastChangeAt <= 3 * DAY_MINUTES;
}

/** How long the capacity has been at or under `units`. Traffic before then was served by more than it has now. */
export const minutesWithin = (record: CapacityRecord | null, units: number): number =>
  record ? record.levels.length - 1 - record.levels.findLastIndex((level) => level > units) : Number.POSITIVE_INFINITY;
