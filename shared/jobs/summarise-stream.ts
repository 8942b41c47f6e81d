import { gunzipSync, gzipSync } from 'node:zlib';
import type { DynamoDBStreamEvent, KinesisStreamTumblingWindowEvent } from 'aws-lambda';
import { describeTable } from '../aws/tables.ts';
import { messageOf } from '../base/errors.ts';
import { hashText } from '../base/hash.ts';
import { unique } from '../base/lists.ts';
import { isoTime, MINUTE_MS } from '../base/time.ts';
import { settingsFor } from '../config/table-settings.ts';
import { compareSequences } from '../heat/change.ts';
import { redactedLabel, shortLabel } from '../heat/key-id.ts';
import { describedLayout, inferredLayout } from '../heat/layout.ts';
import { addBatch, finishedWindows, type ShardState, stateAfter } from '../heat/shard-window.ts';
import { type TableInfo, tableOfArn } from '../model/table.ts';
import { SUMMARIES } from '../store/collections.ts';
import { listByPrefix, put } from '../store/state-table.ts';
import type { Job } from './stack.ts';

/** The package types a tumbling window for Kinesis only, and without the shard. */
export type WindowedStreamEvent = DynamoDBStreamEvent &
  Omit<KinesisStreamTumblingWindowEvent, 'Records'> & { shardId: string; eventSourceARN: string };

/** Lives as long as the function's container does. */
export type DescriptionCache = Map<string, { info: TableInfo | null; untilMs: number }>;

/** Without a description the keys can still be judged, so a failure here must not stop the shard. */
async function cachedDescription(job: Job<never>, cache: DescriptionCache, table: string): Promise<TableInfo | null> {
  const cached = cache.get(table);
  if (cached && cached.untilMs > job.nowMs) return cached.info;
  try {
    cache.set(table, {
      info: (await describeTable(job.clients, table))?.info ?? null,
      untilMs: job.nowMs + 5 * MINUTE_MS,
    });
  } catch (error) {
    job.log.warn('The table could not be described, so its indexes may go unseen', { table, reason: messageOf(error) });
    cache.set(table, { info: cached?.info ?? null, untilMs: job.nowMs + MINUTE_MS });
  }
  return cache.get(table)?.info ?? null;
}

/** Adds a batch to its shard's window, and stores the window's summary when it ends. */
export async function summariseStream(
  job: Job<never>,
  event: WindowedStreamEvent,
  cache: DescriptionCache,
): Promise<{ state: Record<string, string> }> {
  const { eventSourceARN: streamArn, shardId, Records: records = [] } = event;
  const table = tableOfArn(streamArn)?.name;
  if (!event.window || !table)
    throw new Error(
      'The event is not a tumbling window of a DynamoDB stream. Set TumblingWindowInSeconds on the mapping.',
    );
  if (!event.state?.v1 && records.length === 0) return { state: {} };
  const windowStartMs = Date.parse(event.window.start);
  const spreadBy = `${hashText(streamArn)}#${shardId}`;
  const prefix = `${isoTime(windowStartMs)}#${spreadBy}#`;

  // A window that ended early goes on with an empty state, and may then be sent records that it has summarised.
  const resumed = async (): Promise<ShardState> => {
    const stored = await listByPrefix(job.state, SUMMARIES, { id: prefix, spreadBy });
    return stateAfter(
      stored
        .map(({ highestSequence }) => highestSequence)
        .sort(compareSequences)
        .at(-1) ?? '',
    );
  };
  const earlier: ShardState = event.state?.v1
    ? JSON.parse(gunzipSync(Buffer.from(event.state.v1, 'base64')).toString())
    : await resumed();
  const { thresholds, redactKeys } = settingsFor(job.config, table);
  const label = redactKeys ? redactedLabel : shortLabel;
  const info = await cachedDescription(job, cache, table);
  const { state, rejections } = addBatch(earlier, {
    shardId,
    records,
    layoutFor: (keys) => (info ? describedLayout(info, label) : inferredLayout(keys, label)),
  });
  if (rejections.length > 0)
    job.log.warn('Skipped malformed records', {
      table,
      shardId,
      count: rejections.length,
      reasons: unique(rejections).slice(0, 5),
    });

  if (!event.isFinalInvokeForWindow && !event.isWindowTerminatedEarly) {
    return { state: { v1: gzipSync(JSON.stringify(state), { level: 1 }).toString('base64') } };
  }
  const { firstSequence, highestSequence } = state;
  if (firstSequence !== null) {
    const summary = {
      table,
      streamArn,
      shardId,
      windowStartMs,
      firstSequence,
      highestSequence,
      windows: finishedWindows(state, thresholds.warningUnitsPerSecond),
    };
    await put(job.state, SUMMARIES, { id: prefix + firstSequence, spreadBy }, summary, job.nowMs);
  }
  return { state: {} };
}
