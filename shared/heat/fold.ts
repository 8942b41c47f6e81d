// Judges one minute of one table a shard at a time, so that memory does not grow with the number of shards.
import { groupBy, sum, unique } from '../base/lists.ts';
import type { HeatContext } from './context.ts';
import {
  busyShards,
  errorNote,
  type Heat,
  hotIndexKeys,
  hotItemsAndKeys,
  hotOnes,
  isPartOf,
  type ShardLoad,
  skewedKeys,
} from './detect.ts';
import { unitsOf } from './seconds.ts';
import { shrink } from './sketch.ts';
import { type HeatWindow, mergeTracked, mergeWindows, type TrackedSketch } from './window.ts';

const SKETCHES_PER_MERGE = 64;
const MERGED_KEYS = 16_384;

export interface Fold {
  context: HeatContext;
  hot: Heat[];
  skewed: Heat[];
  suspects: Record<string, string>[];
  notes: string[];
  loads: ShardLoad[];
  units: number;
  /** The GSIs' sketches: those merged so far, then those that wait for the next merge. */
  indexes: TrackedSketch[];
}

export interface Detection {
  heat: Heat[];
  /** Where the partition key is unknown: the values that are hot if their attribute is it. */
  suspects: Record<string, string>[];
  notes: string[];
}

export const startFold = (context: HeatContext): Fold => ({
  context,
  hot: [],
  skewed: [],
  suspects: [],
  notes: [],
  loads: [],
  units: 0,
  indexes: [],
});

/** A table's keys are judged on their own shard. A GSI's keys are added up over all shards. */
export function addShard(fold: Fold, parts: readonly HeatWindow[]): void {
  const { context } = fold;
  const window = mergeWindows(parts);
  const { shardId, seconds, tracked } = window;
  const hot = hotItemsAndKeys(context, window);
  fold.hot.push(...hot);
  fold.skewed.push(...skewedKeys(context, window));
  fold.units += sum(seconds.map(unitsOf));
  if (shardId !== null) fold.loads.push({ shardId, seconds });
  for (const one of tracked) {
    if (one.track.scope === 'index') fold.indexes.push(one);
    else if (one.track.scope === 'candidate') fold.suspects.push(...hotOnes(context, one).map(({ key }) => key));
    else fold.notes.push(...errorNote(context, one));
  }
  if (fold.indexes.length < SKETCHES_PER_MERGE) return;
  fold.indexes = mergeTracked(fold.indexes);
  for (const { sketch } of fold.indexes) if (sketch.entries.size > MERGED_KEYS) shrink(sketch, MERGED_KEYS);
}

export function finishFold({ context, hot, skewed, suspects, notes, loads, indexes }: Fold): Detection {
  const merged = mergeTracked(indexes);
  const isUnexplained = (key: Record<string, string> | null): boolean =>
    !hot.some(({ finding }) => isPartOf(finding.key, key ?? {}));
  return {
    heat: [
      ...hot,
      ...merged.flatMap((index) => hotIndexKeys(context, index)),
      ...busyShards(context, loads, hot),
      ...skewed.filter(({ finding }) => isUnexplained(finding.key)),
    ],
    suspects: suspects.filter(isUnexplained),
    notes: unique([...notes, ...merged.flatMap((index) => errorNote(context, index))]),
  };
}

export function detectHeat(context: HeatContext, windows: readonly HeatWindow[]): Detection {
  const fold = startFold(context);
  for (const parts of groupBy(windows, ({ shardId }) => shardId).values()) addShard(fold, parts);
  return finishFold(fold);
}
