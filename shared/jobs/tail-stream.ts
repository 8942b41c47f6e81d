// Follows every open shard of a stream from now on, for as long as it is asked to, in constant memory.
import { setTimeout as sleep } from 'node:timers/promises';
import type { _Record } from '@aws-sdk/client-dynamodb-streams';
import { type Clients, hasName } from '../aws/clients.ts';
import { listShards, readPage, shardIterator, tipIterator } from '../aws/streams.ts';
import { InputError } from '../base/errors.ts';
import { peakOf, sum } from '../base/lists.ts';

export interface StreamTail {
  clients: Clients<'streams'>;
  streamArn: string;
  signal: AbortSignal;
  onRecords: (shardId: string, records: _Record[]) => void;
  /** `behindMs` is how far the slowest shard's reading trails the present. It is not called until all have been opened. */
  onProgress: (shards: number, behindMs: number) => void;
}

interface Cursor {
  shardId: string;
  /** A shard that appeared while reading is read from its start. */
  isNew: boolean;
  iterator?: string;
  /** Up to when its records have been read. */
  readUntilMs: number;
  /** Infinite while a call is in flight. */
  dueMs: number;
}

const CALLS_AT_ONCE = 32;
const TICK_MS = 50;
// A shard's few reads a second are shared with the table's real consumers.
const POLL_MS = 1000;
const CATCH_UP_POLL_MS = 250;
// Long enough that a clock which is a little ahead does not have every shard read four times a second.
const LAGGING_MS = 5000;
const RELIST_MS = 60_000;
// A closed shard's children can take a moment to be listed.
const CHILD_POLL_MS = 1000;
const CHILD_WAIT_MS = 20_000;

/** A page ends at 1,000 records or 1 MB, which a partition at its limit fills in a second. */
const isFull = (records: readonly _Record[]): boolean =>
  records.length >= 1000 || sum(records.map(({ dynamodb }) => dynamodb?.SizeBytes ?? 0)) >= 600_000;

/** Returns whether the shard goes on. */
async function advance(tail: StreamTail, cursor: Cursor): Promise<boolean> {
  const { clients, streamArn } = tail;
  const startedMs = Date.now();
  if (!cursor.iterator) {
    cursor.iterator = await (cursor.isNew ? shardIterator : tipIterator)(clients, streamArn, cursor.shardId);
    Object.assign(cursor, { isNew: false, readUntilMs: startedMs, dueMs: 0 });
    return !!cursor.iterator;
  }
  const { records, next } = await readPage(clients, cursor.iterator);
  if (!tail.signal.aborted) tail.onRecords(cursor.shardId, records);
  cursor.iterator = next;
  cursor.readUntilMs = records.at(-1)?.dynamodb?.ApproximateCreationDateTime?.getTime() ?? startedMs;
  const hasMore = isFull(records) || Date.now() - cursor.readUntilMs > LAGGING_MS;
  cursor.dueMs = startedMs + (hasMore ? CATCH_UP_POLL_MS : POLL_MS);
  return !!next;
}

/** Resolves when the signal is aborted. Any failure ends it, since a throttled shard may be one that has too many readers. */
export async function tailStream(tail: StreamTail): Promise<void> {
  const cursors = new Map<string, Cursor>();
  let listed: Set<string> | undefined;
  let [listedAtMs, closedAtMs, inFlight] = [0, 0, 0];
  let failure: unknown;

  async function list(): Promise<void> {
    const shards = await listShards(tail.clients, tail.streamArn);
    for (const { ShardId: shardId = '', SequenceNumberRange } of shards) {
      const isWanted = listed ? !listed.has(shardId) : !SequenceNumberRange?.EndingSequenceNumber;
      if (isWanted && !cursors.has(shardId))
        cursors.set(shardId, { shardId, isNew: !!listed, readUntilMs: 0, dueMs: 0 });
    }
    [listed, listedAtMs] = [new Set(shards.map(({ ShardId = '' }) => ShardId)), Date.now()];
  }

  async function read(cursor: Cursor): Promise<void> {
    cursor.dueMs = Number.POSITIVE_INFINITY;
    inFlight++;
    try {
      if (!(await advance(tail, cursor))) {
        cursors.delete(cursor.shardId);
        closedAtMs = Date.now();
      }
    } catch (error) {
      // After a laptop has slept, only the present is of interest.
      if (hasName(error, 'ExpiredIteratorException', 'TrimmedDataAccessException'))
        Object.assign(cursor, { iterator: undefined, dueMs: Date.now() + POLL_MS });
      else failure ??= error;
    }
    inFlight--;
  }

  await list();
  let isOpened = false;
  while (!tail.signal.aborted) {
    if (failure) throw failure;
    const nowMs = Date.now();
    const awaitsChildren = nowMs - closedAtMs < CHILD_WAIT_MS;
    if (cursors.size === 0 && !awaitsChildren)
      throw new InputError('It has no open shard, so it may have been disabled.');
    if (nowMs - listedAtMs > (awaitsChildren ? CHILD_POLL_MS : RELIST_MS)) await list();
    // Those furthest behind go first, so that a hot shard gets the most calls when not all can be kept up with.
    const all = [...cursors.values()].sort((a, b) => a.readUntilMs - b.readUntilMs);
    for (const cursor of all.filter(({ dueMs }) => dueMs <= nowMs).slice(0, CALLS_AT_ONCE - inFlight))
      void read(cursor);
    isOpened ||= all.every(({ readUntilMs }) => readUntilMs > 0);
    if (isOpened) tail.onProgress(all.length, peakOf(all.map(({ readUntilMs }) => readUntilMs && nowMs - readUntilMs)));
    await sleep(TICK_MS);
  }
}
