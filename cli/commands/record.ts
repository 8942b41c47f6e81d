import { once } from 'node:events';
import { createWriteStream, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { _Record } from '@aws-sdk/client-dynamodb-streams';
import { type Described, describeTable } from '../../shared/aws/tables.ts';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { count, plural, shellCommand } from '../../shared/base/text.ts';
import { awsTimeMs, DAY_MS, shortTime } from '../../shared/base/time.ts';
import type { Item } from '../../shared/formulas/attribute.ts';
import { readStream } from '../../shared/jobs/read-stream.ts';
import { endLine, headerLine, pageLine } from '../../shared/replay/recording-format.ts';
import { openSession } from '../aws/session.ts';
import type { AwsFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { fileError, refuseToOverwrite, withFile } from '../read/files.ts';
import { createRedactor } from '../redact.ts';
import { print, startProgress, verbatim, warn } from '../terminal/output.ts';

export interface RecordFlags extends AwsFlags {
  config?: string;
  out?: string;
  since?: number;
  until?: number;
  redact?: boolean;
  force?: boolean;
  emptyPages: number;
}

/** As in a Lambda event: bytes in base64, and times in epoch seconds. */
function asInEvents(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const original = this[name];
  if (original instanceof Uint8Array) return Buffer.from(original).toString('base64');
  return original instanceof Date ? original.getTime() / 1000 : value;
}

function redacted(record: _Record, redact: (item: Item) => Item): object {
  const images = (['Keys', 'OldImage', 'NewImage'] as const).map((name) => [
    name,
    record.dynamodb?.[name] && redact(record.dynamodb[name] as Item),
  ]);
  return { ...record, dynamodb: { ...record.dynamodb, ...Object.fromEntries(images) } };
}

const withoutAccount = ({ info, reply }: Described): unknown =>
  JSON.parse(
    JSON.stringify({ ...reply, SSEDescription: undefined, Replicas: undefined }).replaceAll(
      `:${info.account}:`,
      ':000000000000:',
    ),
  );

function openRecording(
  path: string,
  force: boolean,
): { write: (line: object) => Promise<void>; close: () => Promise<void> } {
  refuseToOverwrite(path, force);
  // It holds items, so only its owner may read it.
  const file = createWriteStream('', { fd: withFile(path, () => openSync(path, 'w', 0o600)) });
  const gzip = createGzip().setMaxListeners(0);
  const written = pipeline(gzip, file).catch((error) => Promise.reject(fileError(path, error)));
  written.catch(() => {});
  return {
    async write(line) {
      if (gzip.destroyed) await written;
      if (!gzip.write(`${JSON.stringify(line, asInEvents)}\n`)) await once(gzip, 'drain').catch(() => written);
    },
    close() {
      gzip.end();
      return written;
    },
  };
}

/** A stream keeps 24 hours, and holds nothing from before it was enabled. */
function expiryNotes(streamArn: string, sinceMs: number | undefined, nowMs: number): string[] {
  const enabledMs = awsTimeMs(streamArn.split('/stream/')[1]) ?? 0;
  const oldestMs = Math.max(nowMs - DAY_MS, enabledMs);
  if (sinceMs === undefined)
    return oldestMs > enabledMs ? [`Records from before ${shortTime(oldestMs)} had already expired.`] : [];
  if (sinceMs >= oldestMs) return [];
  const reason =
    oldestMs === enabledMs
      ? 'the stream was enabled only then'
      : 'a stream keeps 24 hours, so they had already expired';
  return [`Records from ${shortTime(sinceMs)} to ${shortTime(oldestMs)} are missing: ${reason}.`];
}

export async function run(table: string, flags: RecordFlags): Promise<void> {
  const nowMs = Date.now();
  const { since: sinceMs = 0, until: untilMs = nowMs } = flags;
  if (sinceMs > untilMs) throw new InputError('--since is after --until, which is now unless it is given.');
  const { clients, region } = await openSession(flags, readConfig(flags.config).config);
  const described = await describeTable(clients, table);
  if (!described) throw new InputError(`There is no table ${table} in ${region}.`);
  const streamArn = described.info.stream?.arn;
  if (!streamArn)
    throw new InputError(
      `${table} has no stream, and tablewise does not enable one. NEW_AND_OLD_IMAGES is the view type that shows everything.`,
    );

  const path = flags.out ?? `${table}-${shortTime(nowMs).replace(/[-:]/g, '')}.ndjson.gz`;
  const recording = openRecording(path, flags.force ?? false);
  const stop = new AbortController();
  const interrupt = (): void => stop.abort();
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  warn(
    "While this runs it takes one of each shard's two readers. If two are reading already, all three can be throttled.",
  );
  const redact = flags.redact ? createRedactor() : undefined;
  const notes = new Set(expiryNotes(streamArn, flags.since, nowMs));
  const progress = startProgress();
  let records = 0;
  try {
    await recording.write(headerLine(redact ? withoutAccount(described) : described.reply, !!redact));
    await readStream({
      clients,
      streamArn,
      sinceMs,
      untilMs,
      emptyPages: flags.emptyPages,
      signal: stop.signal,
      onNote: (note) => notes.add(note),
      onProgress: (done, shards) =>
        progress.show(
          () =>
            `Recording: ${count(records)} records, ${done} of ${shards} shards done. Ctrl-C stops and keeps the file.`,
        ),
      onRecords: (shardId, page) => {
        records += page.length;
        return recording.write(pageLine(shardId, redact ? page.map((record) => redacted(record, redact)) : page));
      },
    });
    if (stop.signal.aborted)
      notes.add('The recording was stopped early, so some shards may not have been read to the end.');
  } catch (error) {
    stop.abort();
    notes.add(`The recording failed after ${plural(records, 'record')}, and is incomplete.`);
    throw error instanceof InputError
      ? new InputError(`${messageOf(error)} ${path} holds the ${plural(records, 'record')} read before that.`)
      : error;
  } finally {
    progress.end();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await recording.write(endLine([...notes]));
    await recording.close();
  }
  for (const note of notes) warn(note);
  print([
    `Recorded ${plural(records, 'record')} of ${table}. ${redact ? 'Values are replaced; table, index and top-level attribute names are not.' : 'The file holds whole items; --redact makes one to share.'}`,
    verbatim(`  ${shellCommand('tablewise', 'replay', path)}`),
  ]);
}
