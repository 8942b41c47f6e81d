// Turns the `streams` of tablewise.yml into the ARNs that the stack will read. It never enables a stream.

import type { PlannedStream } from '../../infra/plan.ts';
import { fitInOneRole } from '../../infra/serverless.ts';
import { describeTable } from '../../shared/aws/tables.ts';
import { InputError } from '../../shared/base/errors.ts';
import type { Config } from '../../shared/config/schema.ts';
import { streamedTableName } from '../../shared/jobs/discover.ts';
import { isStateTable } from '../../shared/model/stack.ts';
import { tableOfArn } from '../../shared/model/table.ts';
import type { Session } from '../aws/session.ts';
import { readersOf } from '../aws/stream-readers.ts';
import { warn } from '../terminal/output.ts';

export interface StreamOptions {
  stage: string;
  allowExtraReaders?: boolean;
  /** Packaging takes an ARN on trust, so that it needs no network. */
  trustsArns: boolean;
}

async function resolve(
  session: Session,
  listed: Config['streams'][0],
  options: StreamOptions,
): Promise<PlannedStream | null> {
  const table = streamedTableName(listed);
  const given = tableOfArn(listed.source);
  if (isStateTable(table)) throw new InputError(`streams: ${table} is tablewise's own table, which is never watched.`);
  if (given && given.region !== session.region) {
    throw new InputError(
      `streams: the stream of ${table} is in ${given.region} and the stack in ${session.region}. Lambda reads streams only in its own Region.`,
    );
  }
  if (given && options.trustsArns) return { table, arn: listed.source, kmsKey: listed.kmsKey };

  const skip = (reason: string): null => {
    warn(`Skipping the stream of ${table}: ${reason}.`);
    return null;
  };
  const info = (await describeTable(session.clients, table))?.info;
  if (!info) return skip(`there is no such table in ${session.region}`);
  const arn = info.stream?.arn;
  if (!arn) return skip('the table has no stream, and tablewise does not enable one. Its throttles are still watched');
  if (given && arn !== listed.source) return skip(`the ARN listed is not its current stream, which is ${arn}`);
  const { objection, isAlreadyOurs } = await readersOf(session.clients, info, arn, options.stage);
  if (objection && !isAlreadyOurs && !listed.allowExtraReader && !options.allowExtraReaders) {
    throw new InputError(
      `Refusing to go on: ${objection}. Another could throttle them. To accept that, set allowExtraReader on the stream, or pass --allow-extra-readers.`,
    );
  }
  if (objection) warn(`Warning: ${objection}.`);
  return { table, arn, kmsKey: listed.kmsKey ?? info.kmsKeyArn ?? undefined };
}

export async function resolveStreams(
  session: Session,
  config: Config,
  options: StreamOptions,
): Promise<PlannedStream[]> {
  const streams = new Map<string, PlannedStream>();
  for (const listed of config.streams) {
    const stream = await resolve(session, listed, options);
    if (stream) streams.set(stream.table, stream);
  }
  const planned = [...streams.values()];
  if (!config.allowAttachedStreams && !fitInOneRole(planned))
    warn(
      `${planned.length} streams are more than an IAM role can list, so the stream function's role allows every stream in this account and Region. It reads only those that are attached.`,
    );
  return planned;
}
