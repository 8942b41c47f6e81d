import { SendMessageBatchCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import pMap from 'p-map';
import { chunks } from '../base/lists.ts';
import type { Clients } from './clients.ts';

/** One message for each table. Returns the tables that the queue accepted. */
export async function queueTables(
  { sqs }: Clients<'sqs'>,
  QueueUrl: string,
  tables: readonly string[],
): Promise<string[]> {
  const send = async (batch: string[]): Promise<string[]> => {
    const Entries = batch.map((table, i) => ({ Id: `${i}`, MessageBody: JSON.stringify({ table }) }));
    const { Successful = [] } = await sqs.send(new SendMessageBatchCommand({ QueueUrl, Entries }));
    return Successful.map(({ Id }) => batch[Number(Id)]);
  };
  return (await pMap(chunks(tables, 10), send, { concurrency: 4 })).flat();
}

export async function queueLater(
  { sqs }: Clients<'sqs'>,
  QueueUrl: string,
  body: object,
  DelaySeconds: number,
): Promise<void> {
  await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: JSON.stringify(body), DelaySeconds }));
}
