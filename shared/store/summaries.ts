// Where a stream's summaries and late marks are kept, so that one table's minute can be read by itself.

import { isDeepStrictEqual } from 'node:util';
import { hashText } from '../base/hash.ts';
import { isoTime } from '../base/time.ts';
import { type ShardSummary, withoutOverlaps } from '../heat/shard-window.ts';
import type { WindowSummary } from '../heat/summary.ts';
import { lateMark, type Owed } from '../monitor/heat-progress.ts';
import { LATE_MARKS, SUMMARIES } from './collections.ts';
import type { ItemKey } from './state-table.ts';
import {
  bucketOf,
  type Found,
  list,
  listBucket,
  put,
  type StateTable,
  scanBucket,
  type Unreadable,
} from './state-table.ts';

type Shard = Pick<ShardSummary, 'streamArn' | 'shardId'>;

const minutePrefix = (streamArn: string, minuteMs: number): string => `${isoTime(minuteMs)}#${hashText(streamArn)}#`;
const spreadOf = ({ streamArn, shardId }: Shard): string => `${hashText(streamArn)}#${shardId}`;
const keyOf = (summary: ShardSummary, minuteMs: number): ItemKey => ({
  id: `${minutePrefix(summary.streamArn, minuteMs)}${summary.shardId}#${summary.firstSequence}`,
  spreadBy: spreadOf(summary),
});

/**
 * Stores each minute of a window under that minute. A mark goes before its summary, and the window's own minute goes
 * last, since a retry takes that one as proof that the rest was done.
 */
export async function putSummary(state: StateTable, summary: ShardSummary, nowMs: number): Promise<void> {
  const { streamArn, windowStartMs } = summary;
  const spreadBy = spreadOf(summary);
  const others = summary.windows.flatMap(({ minuteMs }) =>
    minuteMs === null || minuteMs === windowStartMs ? [] : [minuteMs],
  );
  for (const minuteMs of [...others, windowStartMs]) {
    const mark = lateMark(minuteMs, nowMs);
    if (mark)
      await put(
        state,
        LATE_MARKS,
        { id: `${hashText(streamArn)}#${isoTime(mark.settledAtMs)}#${isoTime(minuteMs)}`, spreadBy },
        mark,
        nowMs,
      );
    const windows = summary.windows.filter((window) => window.minuteMs === minuteMs);
    await put(state, SUMMARIES, keyOf(summary, minuteMs), { ...summary, windows }, nowMs);
  }
}

export async function summariesOfWindow(
  state: StateTable,
  shard: Shard,
  windowStartMs: number,
): Promise<ShardSummary[]> {
  const prefix = `${minutePrefix(shard.streamArn, windowStartMs)}${shard.shardId}#`;
  const { bodies } = await listBucket(state, SUMMARIES, bucketOf(SUMMARIES, spreadOf(shard)), { prefix });
  return bodies.filter((summary) => summary.windowStartMs === windowStartMs);
}

/** The marks that had not settled by `sinceMs`. */
export const lateMarksSince = (state: StateTable, streamArn: string, sinceMs: number): Promise<Found<Owed>> =>
  list(state, LATE_MARKS, { prefix: `${hashText(streamArn)}#`, from: isoTime(sinceMs + 1) });

/** Hands over one minute a shard at a time, with no record in it twice. Returns the items that could not be read. */
export async function forEachShard(
  state: StateTable,
  { streamArn, minuteMs, isConsistent }: { streamArn: string; minuteMs: number; isConsistent: boolean },
  onShard: (windows: WindowSummary[]) => void,
): Promise<Unreadable[]> {
  const range = { prefix: minutePrefix(streamArn, minuteMs), isConsistent };
  const skipped: Unreadable[] = [];
  const use = (summaries: ShardSummary[]): void =>
    onShard(withoutOverlaps(summaries).flatMap(({ windows }) => windows.filter((one) => one.minuteMs === minuteMs)));
  async function readBucket(bucket: number): Promise<void> {
    const ofShard: ShardSummary[] = [];
    for await (const { bodies, unreadable } of scanBucket(state, SUMMARIES, bucket, range)) {
      skipped.push(...unreadable);
      if (ofShard.length > 0 && bodies.some(({ shardId }) => shardId !== ofShard[0].shardId)) use(ofShard.splice(0));
      ofShard.push(...bodies);
    }
    if (ofShard.length > 0) use(ofShard);
  }
  await Promise.all(Array.from({ length: SUMMARIES.buckets }, (_, bucket) => readBucket(bucket)));
  return skipped;
}

/** Oldest first, and none expires later than it would have. Returns the minute from which to go on, or null once it is done. */
export async function rewriteSummaries(
  state: StateTable,
  fromMs: number,
  change: (summary: ShardSummary) => ShardSummary,
  isLate: () => boolean,
): Promise<number | null> {
  async function rewriteBucket(bucket: number): Promise<number[]> {
    for await (const { bodies } of scanBucket(state, SUMMARIES, bucket, { prefix: '', from: isoTime(fromMs) }))
      for (const summary of bodies) {
        const minuteMs = summary.windows[0]?.minuteMs ?? summary.windowStartMs;
        if (isLate()) return [minuteMs];
        const next = change(summary);
        if (!isDeepStrictEqual(next, summary)) await put(state, SUMMARIES, keyOf(summary, minuteMs), next, minuteMs);
      }
    return [];
  }
  const left = (await Promise.all(Array.from({ length: SUMMARIES.buckets }, (_, i) => rewriteBucket(i)))).flat();
  return left.length > 0 ? Math.min(...left) : null;
}
