import { compareText, peakOf } from '../base/lists.ts';
import { keyOfId } from '../heat/key-id.ts';
import type { Track } from '../heat/layout.ts';
import { combineInto, emptyMinute, peakSecond } from '../heat/seconds.ts';
import type { HeatWindow } from '../heat/window.ts';
import { type HeatStore, recordingTotals } from './heat-store.ts';

/** A key's load in each second of the minutes in which it had any. */
export type Timeline = Map<number, number[]>;

export interface TopKey {
  track: Track;
  id: string;
  key: Record<string, string>;
  writeUnits: number;
  /** The true total is at most this much higher. */
  errorUnits: number;
  peakUnitsPerSecond: number;
  timeline: Timeline;
}

/** The heaviest partition keys of each track, with timelines that `traceMinute` has yet to fill. */
export function heaviestKeys(store: HeatStore, perTrack: number): TopKey[] {
  return recordingTotals(store).flatMap(({ track, sketch }) =>
    [...sketch.entries]
      .sort(([a, x], [b, y]) => y.units - x.units || compareText(a, b))
      .slice(0, perTrack)
      .map(([id, entry]) => ({
        track,
        id,
        key: keyOfId(track.attributes, id),
        writeUnits: entry.units,
        errorUnits: entry.missed,
        peakUnitsPerSecond: peakSecond(entry.seconds),
        timeline: new Map(),
      })),
  );
}

/** One key's load in a minute, over all of its shards. `position` is that of its track. */
const keyMinute = (windows: readonly HeatWindow[], position: number, id: string): number[] =>
  windows.reduce(
    (dense, { tracked }) => combineInto(dense, tracked[position].sketch.entries.get(id)?.seconds ?? []),
    emptyMinute(),
  );

export function traceMinute(
  store: HeatStore,
  keys: readonly TopKey[],
  minuteMs: number,
  windows: readonly HeatWindow[],
): void {
  for (const key of keys) {
    const units = keyMinute(windows, store.tracks.indexOf(key.track), key.id);
    if (peakOf(units) > 0) key.timeline.set(minuteMs, units);
    key.peakUnitsPerSecond = Math.max(key.peakUnitsPerSecond, peakOf(units));
  }
}
