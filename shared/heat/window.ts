import { groupBy, sum } from '../base/lists.ts';
import { type Labeller, relabelledId } from './key-id.ts';
import { type Track, trackName } from './layout.ts';
import { combineSeconds, type SparseSeconds } from './seconds.ts';
import { emptySketch, mergeSketches, type Sketch } from './sketch.ts';

export interface TrackedSketch {
  track: Track;
  sketch: Sketch;
}

/** The writes of one table in one minute: on one shard, or on all of them when the shard is unknown. */
export interface HeatWindow {
  /** Null for the records that have no time. */
  minuteMs: number | null;
  shardId: string | null;
  records: number;
  deletes?: number;
  /** Exact, and with the LSIs' units. */
  seconds: SparseSeconds;
  tracked: TrackedSketch[];
}

export const emptyWindow = (tracks: readonly Track[], minuteMs: number | null, shardId: string | null): HeatWindow => ({
  minuteMs,
  shardId,
  records: 0,
  seconds: [],
  tracked: tracks.map((track) => ({ track, sketch: emptySketch() })),
});

export function mergeTracked(all: readonly TrackedSketch[]): TrackedSketch[] {
  return [...groupBy(all, ({ track }) => trackName(track)).values()].map((parts) =>
    parts.length === 1 ? parts[0] : { track: parts[0].track, sketch: mergeSketches(parts.map(({ sketch }) => sketch)) },
  );
}

/** Joins the parts of one shard's minute. */
export const mergeWindows = (parts: readonly HeatWindow[]): HeatWindow =>
  parts.length === 1
    ? parts[0]
    : {
        ...parts[0],
        records: sum(parts.map(({ records }) => records)),
        deletes: sum(parts.map(({ deletes = 0 }) => deletes)) || undefined,
        seconds: combineSeconds(parts.map(({ seconds }) => seconds)),
        tracked: mergeTracked(parts.flatMap(({ tracked }) => tracked)),
      };

/** Two labels of one value become one entry. */
export function relabelled(window: HeatWindow, label: Labeller): HeatWindow {
  const tracked = window.tracked.map(({ track, sketch }) => {
    const parts = Array.from(sketch.entries, ([id, entry]): Sketch => {
      const entries = new Map([[relabelledId(track.attributes.length, id, label), entry]]);
      return { ...emptySketch(), entries };
    });
    return { track, sketch: { ...sketch, entries: mergeSketches(parts).entries } };
  });
  return { ...window, tracked };
}
