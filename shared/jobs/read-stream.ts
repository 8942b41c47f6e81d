// Reads every shard of a stream between two times, parents before their children.
import { setTimeout as sleep } from 'node:timers/promises';
import type { _Record } from '@aws-sdk/client-dynamodb-streams';
import pMap from 'p-map';
import { type Clients, hasName } from '../aws/clients.ts';
import { listShards, readPage, shardIterator } from '../aws/streams.ts';
import { plural } from '../base/text.ts';

export interface StreamRead {
  clients: Clients<'streams'>;
  streamArn: string;
  sinceMs: number;
  /** A time in the future follows the stream until then. */
  untilMs: number;
  /** A stream never says that a reader has caught up, so this many empty pages in a row are taken to mean it. */
  emptyPages: number;
  signal: AbortSignal;
  onRecords: (shardId: string, records: _Record[]) => Promise<void>;
  onProgress: (shardsDone: number, shards: number) => void;
  /** Told of anything that may be missing. `isLoss` is false for the doubt that every read of an open shard has. */
  onNote: (note: string, isLoss: boolean) => void;
}

interface Cursor {
  shardId: string;
  parentId: string | undefined;
  iterator?: string;
  lastSequence?: string;
  emptyPages: number;
  /** Expired iterators, trims and throttles since the last page that was read. */
  setbacks: number;
  /** `closed` is read to its end; `stopped` has passed the end time, and so have its children. */
  ending?: 'closed' | 'stopped' | 'quiet';
}

const CONCURRENCY = 16;
const MAX_SETBACKS = 5;
// A shard's few reads a second are shared with the table's real consumers.
const ROUND_MS = 250;
const CHILD_WAIT_MS = 20_000;
// A record can reach the stream a moment after its own time.
const ARRIVAL_MS = 2000;

const timeOf = ({ dynamodb }: _Record): number => dynamodb?.ApproximateCreationDateTime?.getTime() ?? Number.NaN;

function recover(read: StreamRead, cursor: Cursor, error: unknown): void {
  const isGone = hasName(error, 'ResourceNotFoundException');
  if (
    !(isGone || hasName(error, 'ExpiredIteratorException', 'TrimmedDataAccessException', 'LimitExceededException')) ||
    ++cursor.setbacks > MAX_SETBACKS
  )
    throw error;
  cursor.iterator = undefined;
  if (hasName(error, 'ExpiredIteratorException', 'LimitExceededException')) return;
  read.onNote(`Some records of ${cursor.shardId} expired before they could be read.`, true);
  cursor.lastSequence = undefined;
  if (isGone) cursor.ending = 'closed';
}

async function readOnePage(read: StreamRead, cursor: Cursor): Promise<void> {
  const isPastEnd = Date.now() > read.untilMs + ARRIVAL_MS;
  cursor.iterator ??= await shardIterator(read.clients, read.streamArn, cursor.shardId, cursor.lastSequence);
  const { records, next } = cursor.iterator
    ? await readPage(read.clients, cursor.iterator)
    : { records: [], next: undefined };
  const wanted = records.filter((record) => !(timeOf(record) < read.sinceMs || timeOf(record) > read.untilMs));
  if (wanted.length > 0) await read.onRecords(cursor.shardId, wanted);
  cursor.lastSequence = records.at(-1)?.dynamodb?.SequenceNumber ?? cursor.lastSequence;
  cursor.emptyPages = records.length > 0 ? 0 : cursor.emptyPages + 1;
  [cursor.iterator, cursor.setbacks] = [next, 0];
  if (records.some((record) => timeOf(record) > read.untilMs + ARRIVAL_MS)) cursor.ending = 'stopped';
  else if (!next) cursor.ending = 'closed';
  else if (isPastEnd && cursor.emptyPages >= read.emptyPages) cursor.ending = 'quiet';
}

/** There is no iterator for a time. But if a child starts before `sinceMs`, all of its ancestors ended before it. */
async function skipOldShards(read: StreamRead, cursors: Map<string, Cursor>): Promise<void> {
  const skipAncestors = async ({ shardId, parentId }: Cursor): Promise<void> => {
    if (read.signal.aborted || !parentId || !cursors.has(parentId) || cursors.get(parentId)?.ending) return;
    const iterator = await shardIterator(read.clients, read.streamArn, shardId);
    const [first] = iterator ? (await readPage(read.clients, iterator)).records : [];
    if (!first || !(timeOf(first) < read.sinceMs)) return;
    for (let old = cursors.get(parentId); old; old = cursors.get(old.parentId ?? '')) old.ending = 'closed';
  };
  // It only saves time: whatever fails here fails again, with its explanation, in the reading itself.
  await pMap([...cursors.values()].reverse(), (cursor) => skipAncestors(cursor).catch(() => {}), {
    concurrency: CONCURRENCY,
  });
}

export async function readStream(read: StreamRead): Promise<void> {
  const cursors = new Map<string, Cursor>();
  const closedForGood = new Set<string>();
  async function discover(): Promise<void> {
    for (const { ShardId = '', ParentShardId, SequenceNumberRange } of await listShards(read.clients, read.streamArn)) {
      if (!cursors.has(ShardId))
        cursors.set(ShardId, { shardId: ShardId, parentId: ParentShardId, emptyPages: 0, setbacks: 0 });
      if (SequenceNumberRange?.EndingSequenceNumber) closedForGood.add(ShardId);
    }
  }
  // A parent that is no longer listed has expired, and holds nothing back.
  const isReady = ({ ending, parentId = '' }: Cursor): boolean =>
    !ending && (!cursors.has(parentId) || cursors.get(parentId)?.ending === 'closed');
  await discover();
  if (read.sinceMs > 0) await skipOldShards(read, cursors);

  // The shards that closed while they were being read, and when. Their children can take a moment to be listed.
  const childless = new Map<string, number>();
  function forgetParents(): void {
    for (const { parentId = '' } of cursors.values()) childless.delete(parentId);
  }
  const advance = (cursor: Cursor): unknown =>
    read.signal.aborted || readOnePage(read, cursor).catch((error) => recover(read, cursor, error));
  while (!read.signal.aborted) {
    const ready = [...cursors.values()].filter(isReady);
    if (ready.length === 0 && childless.size === 0) break;
    await Promise.all([pMap(ready, advance, { concurrency: CONCURRENCY }), sleep(ROUND_MS)]);
    for (const cursor of ready) {
      // A closed shard does say when it ends, however many empty pages come first.
      if (cursor.ending === 'quiet' && closedForGood.has(cursor.shardId)) cursor.ending = undefined;
      if (cursor.ending === 'closed') childless.set(cursor.shardId, Date.now());
    }

    forgetParents();
    if (childless.size > 0) await discover();
    forgetParents();
    for (const [shardId, closedAtMs] of childless) {
      if (Date.now() - closedAtMs < CHILD_WAIT_MS) continue;
      childless.delete(shardId);
      read.onNote(
        `${shardId} closed and no shard followed it. Unless the stream was disabled, later records are missing.`,
        true,
      );
    }
    read.onProgress([...cursors.values()].filter(({ ending }) => ending).length, cursors.size);
  }
  const quiet = [...cursors.values()].filter(({ ending }) => ending === 'quiet').length;
  if (quiet > 0)
    read.onNote(
      `${plural(quiet, 'open shard')} gave ${read.emptyPages} empty pages in a row, which was taken as the end. If recent records are missing, raise --empty-pages.`,
      false,
    );
}
