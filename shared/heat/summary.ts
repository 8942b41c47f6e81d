// The stored form of a window: plain JSON, cut down to the keys that could matter.

import { peakOf, sum } from '../base/lists.ts';
import type { Labeller } from './key-id.ts';
import { relabelledId } from './key-id.ts';
import type { Track } from './layout.ts';
import { burstUnits, peakSecond, type SparseSeconds } from './seconds.ts';
import { type Entry, evict, type Sketch, type SortValue, topRanked } from './sketch.ts';
import type { HeatWindow, TrackedSketch } from './window.ts';

type PackedEntry = [
  id: string,
  units: number,
  missed: number,
  seconds: SparseSeconds,
  rises?: number,
  falls?: number,
  lastSort?: SortValue,
];

export interface WindowSummary extends Omit<HeatWindow, 'tracked'> {
  tracked: { track: Track; floor: number; lost: SparseSeconds; entries: PackedEntry[] }[];
}

function packEntry(id: string, entry: Entry, isOpen: boolean): PackedEntry {
  const { units, missed, seconds, rises, falls, lastSort } = entry;
  // The sample is user data, so it stays out of a finished summary. A key seen in one second can do without.
  if (isOpen && lastSort !== undefined && seconds.length > 1)
    return [id, units, missed, seconds, rises, falls, lastSort];
  return rises + falls > 0 ? [id, units, missed, seconds, rises, falls] : [id, units, missed, seconds];
}

/** `isOpen` keeps what is needed to go on counting. */
export const packWindow = (window: HeatWindow, isOpen = false): WindowSummary => ({
  ...window,
  tracked: window.tracked.map(({ track, sketch }) => ({
    track,
    floor: sketch.floor,
    lost: sketch.lost,
    entries: Array.from(sketch.entries, ([id, entry]) => packEntry(id, entry, isOpen)),
  })),
});

export const unpackWindow = (summary: WindowSummary): HeatWindow => ({
  ...summary,
  seconds: [...summary.seconds],
  tracked: summary.tracked.map(({ track, floor, lost, entries }) => ({
    track,
    sketch: {
      floor,
      lost,
      entries: new Map(
        entries.map(([id, units, missed, seconds, rises = 0, falls = 0, lastSort]) => [
          id,
          { units, missed, seconds: [...seconds], lastSort, rises, falls },
        ]),
      ),
    },
  })),
});

/** Nothing but its keys changes, so a summary that is hidden already comes back equal. */
export const relabelledSummary = (summary: WindowSummary, label: Labeller): WindowSummary => ({
  ...summary,
  tracked: summary.tracked.map((one) => ({
    ...one,
    entries: one.entries.map(([id, ...counts]) => [relabelledId(one.track.attributes.length, id, label), ...counts]),
  })),
});

export const TRICKLE_UNITS = 30;

/**
 * A table key is judged on its own shard, so one that stays under a twentieth of the threshold cannot matter.
 * A GSI key is added up over all shards, so even a trickle is kept: 3 in one second, or 30 in the minute.
 */
function matters({ scope }: Track, entry: Entry, warningUnitsPerSecond: number): boolean {
  const share = warningUnitsPerSecond / 20;
  if (scope !== 'index') return peakSecond(entry.seconds) >= share;
  return entry.units >= TRICKLE_UNITS || peakSecond(entry.seconds) >= Math.min(3, share);
}

/** A key that has just flared up has a smaller total than the steady ones, so the two are ranked apart. */
function leading(sketch: Sketch, size: number): Set<Entry> {
  const bursts = new Map(Array.from(sketch.entries.values(), (entry) => [entry, burstUnits(entry.seconds)]));
  const ranks = [(entry: Entry) => entry.units + entry.missed, (entry: Entry) => bursts.get(entry) ?? 0];
  return new Set(ranks.flatMap((rank) => [...bursts.keys()].filter(topRanked(sketch, size, rank))));
}

/** Drops the keys that cannot be hot, except the `heaviest` few of each sketch by total and by burst. */
export function pruneWindow(window: HeatWindow, warningUnitsPerSecond: number, heaviest: number): void {
  for (const { track, sketch } of window.tracked) {
    const heavy = heaviest > 0 ? leading(sketch, heaviest) : null;
    evict(sketch, (entry) => !!heavy?.has(entry) || matters(track, entry, warningUnitsPerSecond));
  }
}

/** No entry is shorter than this in JSON, so it bounds how many can fit. */
const LEAST_ENTRY_BYTES = 16;

/**
 * Packs windows into at most `budgetBytes` of JSON, by halving the fullest sketches as often as that takes.
 * Each try starts from the whole sketch, since every eviction would add to the error bound.
 */
export function packWithin(windows: readonly HeatWindow[], budgetBytes: number, isOpen: boolean): WindowSummary[] {
  const sizes = windows.flatMap(({ tracked }) => tracked.map(({ sketch }) => sketch.entries.size));
  for (let most = peakOf(sizes); ; most >>= 1) {
    if (most > 0 && sum(sizes.map((size) => Math.min(size, most))) * LEAST_ENTRY_BYTES > budgetBytes) continue;
    const cut = ({ track, sketch: whole }: TrackedSketch): TrackedSketch => {
      const sketch = { ...whole };
      const kept = whole.entries.size > most ? leading(whole, most >> 1) : null;
      if (kept) evict(sketch, (entry) => kept.has(entry));
      return { track, sketch };
    };
    const packed = windows.map((window) => packWindow({ ...window, tracked: window.tracked.map(cut) }, isOpen));
    if (most === 0 || Buffer.byteLength(JSON.stringify(packed)) <= budgetBytes) return packed;
  }
}
