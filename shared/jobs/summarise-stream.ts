import { gunzipSync, gzipSync } from 'node:zlib';
import type { DynamoDBStreamEvent, KinesisStreamTumblingWindowEvent } from 'aws-lambda';
import { describeTable } from '../aws/tables.ts';
import { messageOf } from '../base/errors.ts';
import { unique } from '../base/lists.ts';
import { MINUTE_MS } from '../base/time.ts';
import { settingsFor } from '../config/table-settings.ts';
import { compareSequences } from '../heat/change.ts';
import { shortLabel } from '../heat/key-id.ts';
import { describedLayout, inferredLayout } from '../heat/layout.ts';
import { addBatch, finishedWindows, type ShardState, stateAfter } from '../heat/shard-window.ts';
import { type TableInfo, tableOfArn } from '../model/table.ts';
import { INVENTORY } from '../store/collections.ts';
import { deploymentRedactor } from '../store/secret.ts';
import { windowStateV1 } from '../store/shapes/summary.ts';
import { find } from '../store/state-table.ts';
import { putSummary, summariesOfWindow } from '../store/summaries.ts';
import type { Job } from './stack.ts';

/** The package types a tumbling window for Kinesis only, and without the shard. */
export type WindowedStreamEvent = DynamoDBStreamEvent &
  Omit<KinesisStreamTumblingWindowEvent, 'Records'> & { shardId: string; eventSourceARN: string };

/** Lives as long as the function's container does. */
export type DescriptionCache = Map<string, { info: TableInfo | null; untilMs: number }>;

/**
 * Without a description the indexes go unseen, so the survey's stands in. If that cannot be read either, Lambda retries.
 * If there is none, the keys can still be judged.
 */
async function cachedDescription(job: Job<never>, cache: DescriptionCache, table: string): Promise<TableInfo | null> {
  const cached = cache.get(table);
  if (cached && cached.untilMs > job.nowMs) return cached.info;
  try {
    cache.set(table, {
      info: (await describeTable(job.clients, table))?.info ?? null,
      untilMs: job.nowMs + 5 * MINUTE_MS,
    });
  } catch (error) {
    job.log.warn('The table could not be described', { table, reason: messageOf(error) });
    const info = cached?.info ?? (await find(job.state, INVENTORY, table)).bodies[0]?.info ?? null;
    cache.set(table, { info, untilMs: job.nowMs + MINUTE_MS });
  }
  return cache.get(table)?.info ?? null;
}

/** A state that cannot be read costs the window its earlier batches. Failing would cost the shard a day. */
function carriedState(job: Job<never>, { state, shardId }: WindowedStreamEvent): ShardState | null {
  if (!state?.v1) return null;
  try {
    return windowStateV1.parse(JSON.parse(gunzipSync(Buffer.from(state.v1, 'base64')).toString()));
  } catch {
    job.log.warn("A window's state could not be read, so its minute is undercounted", { shardId });
    return null;
  }
}

/** A window that ended early goes on with an empty state, and may then be sent records that it has summarised. */
async function resumedState(
  job: Job<never>,
  { eventSourceARN, shardId }: WindowedStreamEvent,
  startMs: number,
): Promise<ShardState> {
  const stored = await summariesOfWindow(job.state, { streamArn: eventSourceARN, shardId }, startMs);
  return stateAfter(
    stored
      .map(({ highestSequence }) => highestSequence)
      .sort(compareSequences)
      .at(-1) ?? '',
  );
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
  const earlier = carriedState(job, event) ?? (await resumedState(job, event, windowStartMs));
  const { thresholds, redactKeys } = settingsFor(job.config, table);
  const info = await cachedDescription(job, cache, table);
  const { state, rejections } = addBatch(earlier, {
    shardId,
    records,
    layoutFor: (keys) => (info ? describedLayout(info, shortLabel) : inferredLayout(keys, shortLabel)),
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
    const redact = redactKeys ? await deploymentRedactor(job.state, job.nowMs) : null;
    const summary = {
      table,
      streamArn,
      shardId,
      windowStartMs,
      firstSequence,
      highestSequence,
      windows: finishedWindows(state, thresholds.warningUnitsPerSecond, redact),
    };
    await putSummary(job.state, summary, job.nowMs);
  }
  return { state: {} };
}
