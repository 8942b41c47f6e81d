// The drill's own table: the only one that tablewise ever makes, writes to or deletes, apart from its state table.
import { randomBytes, randomUUID } from 'node:crypto';
import { CreateTableCommand, DeleteTableCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { type Clients, hasName } from '../../shared/aws/clients.ts';
import type { Config } from '../../shared/config/schema.ts';
import { isPriced, pricesFor } from '../../shared/formulas/prices.ts';

export const DRILL_PREFIX = 'tablewise-drill-';
export const DRILL_INDEX = 'drill-index';

const ITEM_UNITS = 4;
const WRITES_AT_ONCE = 10;
// The table has room for every write, so that only its index can refuse one.
const TABLE_WCU = 50;
const INDEX_WCU = 1;

export const newScratchName = (): string => DRILL_PREFIX + randomBytes(6).toString('hex');

/** Capacity is billed by the hour, and a drill can touch two. Null in a Region whose prices are unknown. */
export function scratchCostUsd(region: string): number | null {
  if (!isPriced(region)) return null;
  const { wcuHour, rcuHour } = pricesFor(region);
  return 2 * ((TABLE_WCU + INDEX_WCU) * wcuHour + 2 * rcuHour);
}

export const SCRATCH_CAPACITY = `${TABLE_WCU} write units, and a GSI with ${INDEX_WCU}`;

/** It gets the tags by which the configuration selects tables. */
export async function createScratch(
  { dynamodb }: Clients<'dynamodb'>,
  TableName: string,
  config: Config,
): Promise<void> {
  const keyedBy = (AttributeName: string, WriteCapacityUnits: number) => ({
    KeySchema: [{ AttributeName, KeyType: 'HASH' as const }],
    ProvisionedThroughput: { ReadCapacityUnits: 1, WriteCapacityUnits },
  });
  const Tags = Object.entries(config.tables.tags).map(([Key, value]) => ({
    Key,
    Value: value === '*' ? 'drill' : value,
  }));
  await dynamodb.send(
    new CreateTableCommand({
      TableName,
      AttributeDefinitions: ['id', 'indexed'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      ...keyedBy('id', TABLE_WCU),
      GlobalSecondaryIndexes: [
        { IndexName: DRILL_INDEX, Projection: { ProjectionType: 'ALL' }, ...keyedBy('indexed', INDEX_WCU) },
      ],
      ...(Tags.length > 0 ? { Tags } : {}),
    }),
  );
}

/** One second's writes. Returns how many were throttled. */
export async function writeBurst({ dynamodb }: Clients<'dynamodb'>, TableName: string): Promise<number> {
  const pad = { S: 'x'.repeat(ITEM_UNITS * 1024 - 200) };
  const isThrottled = async (): Promise<boolean> => {
    try {
      const Item = { id: { S: randomUUID() }, indexed: { S: randomUUID() }, pad };
      // The SDK retries a throttled write by itself, and may then succeed.
      const { $metadata } = await dynamodb.send(new PutItemCommand({ TableName, Item }));
      return ($metadata?.attempts ?? 1) > 1;
    } catch (error) {
      if (hasName(error, 'ProvisionedThroughputExceededException', 'ThrottlingException')) return true;
      throw error;
    }
  };
  return (await Promise.all(Array.from({ length: WRITES_AT_ONCE }, isThrottled))).filter(Boolean).length;
}

/** Returns false while the table is still being made, when it cannot be deleted. */
export async function deleteScratch({ dynamodb }: Clients<'dynamodb'>, TableName: string): Promise<boolean> {
  try {
    await dynamodb.send(new DeleteTableCommand({ TableName }));
  } catch (error) {
    if (hasName(error, 'ResourceInUseException')) return false;
    if (!hasName(error, 'ResourceNotFoundException')) throw error;
  }
  return true;
}
