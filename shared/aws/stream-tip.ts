import { GetShardIteratorCommand } from '@aws-sdk/client-dynamodb-streams';
import type { Clients } from './clients.ts';

/** An iterator for the records that a shard is yet to get. */
export const tipIterator = async (
  { streams }: Clients<'streams'>,
  StreamArn: string,
  ShardId: string,
): Promise<string | undefined> =>
  (await streams.send(new GetShardIteratorCommand({ StreamArn, ShardId, ShardIteratorType: 'LATEST' }))).ShardIterator;
