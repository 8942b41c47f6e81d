import { groupBy, sum } from '../base/lists.ts';
import { floorTo, MINUTE_MS } from '../base/time.ts';
import { joinId, type Labeller, labelsOfId } from './key-id.ts';
import { type Track, trackName } from './layout.ts';
import type { Load } from './load.ts';
import { addToSecond, combineSeconds, type SparseSeconds } from './seconds.ts';
import { addHit, emptySketch, mergeSketches, NO_SECOND, type Sketch } from './sketch.ts';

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
  /** Exact, and with the LSIs' units. */
  seconds: SparseSeconds;
  tracked: TrackedSketch[];
}

export const minuteOf = (atMs: number | undefined): number | null =>
  atMs === undefined ? null : floorTo(atMs, MINUTE_MS);

export const emptyWindow = (tracks: readonly Track[], minuteMs: number | null, shardId: string | null): HeatWindow => ({
  minuteMs,
  shardId,
  records: 0,
  seconds: [],
  tracked: tracks.map((track) => ({ track, sketch: emptySketch() })),
});

/** `capacity` is the most keys that each sketch may hold. */
export function addLoad(
  window: HeatWindow,
  capacity: number,
  load: Pick<Load, 'hits' | 'partitionUnits'>,
  atMs: number | undefined,
): void {
  const second = atMs === undefined ? NO_SECOND : Math.floor((atMs % MINUTE_MS) / 1000);
  window.records++;
  if (second !== NO_SECOND && load.partitionUnits > 0) addToSecond(window.seconds, second, load.partitionUnits);
  for (const { track, id, units, sort } of load.hits)
    addHit(window.tracked[track].sketch, capacity, id, second, units, sort);
}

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
        seconds: combineSeconds(parts.map(({ seconds }) => seconds)),
        tracked: mergeTracked(parts.flatMap(({ tracked }) => tracked)),
      };

/** Two labels of one value become one entry. */
export function relabelled(window: HeatWindow, label: Labeller): HeatWindow {
  const tracked = window.tracked.map(({ track, sketch }) => {
    const parts = Array.from(sketch.entries, ([id, entry]): Sketch => {
      const labels = labelsOfId(track.attributes.length, id).map(label);
      const entries = new Map([[labels.reduceRight((rest, one) => joinId(one, rest)), entry]]);
      return { ...emptySketch(), entries };
    });
    return { track, sketch: { ...sketch, entries: mergeSketches(parts).entries } };
  });
  return { ...window, tracked };
}
