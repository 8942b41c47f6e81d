// The stack's own table. Each item is a key, a format version, an expiry and a body of gzipped JSON.
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  type AttributeValue,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from '@aws-sdk/client-dynamodb';
import { allPages, hasName } from '../aws/clients.ts';
import { InputError } from '../base/errors.ts';
import { hashBucket } from '../base/hash.ts';

export const FORMAT_VERSION = 1;

export interface StateTable {
  dynamodb: DynamoDBClient;
  name: string;
}

/** One kind of item, spread over enough partition keys that none of them gets hot. */
export interface Collection<Body> {
  name: string;
  buckets: number;
  /** How long an item outlives its last write; null for ever. */
  keepMs: number | null;
  /** Never set: it carries the type. */
  body?: Body;
}

/** Items with the same `spreadBy` share a partition key, and can be read together. */
export type Key = string | { id: string; spreadBy: string };

type StoredItem = Record<string, AttributeValue>;

function keyOf({ name, buckets }: Collection<unknown>, key: Key): StoredItem {
  const { id, spreadBy } = typeof key === 'string' ? { id: key, spreadBy: key } : key;
  return { pk: { S: `${name}#${hashBucket(spreadBy, buckets)}` }, sk: { S: id } };
}

const stamp = (expiresAtMs: number | null): StoredItem => ({
  formatVersion: { N: `${FORMAT_VERSION}` },
  ...(expiresAtMs === null ? {} : { expiresAt: { N: `${Math.ceil(expiresAtMs / 1000)}` } }),
});

function bodyOf<Body>(item: StoredItem): Body {
  const version = Number(item.formatVersion?.N);
  if (version !== FORMAT_VERSION)
    throw new InputError(
      `The state table has an item of format version ${version}, and this tablewise reads ${FORMAT_VERSION}. Upgrade tablewise.`,
    );
  return JSON.parse(gunzipSync(item.body.B as Uint8Array).toString());
}

export async function put<Body>(
  state: StateTable,
  collection: Collection<Body>,
  key: Key,
  body: Body,
  nowMs: number,
): Promise<void> {
  const expiresAtMs = collection.keepMs === null ? null : nowMs + collection.keepMs;
  const Item = { ...keyOf(collection, key), ...stamp(expiresAtMs), body: { B: gzipSync(JSON.stringify(body)) } };
  await state.dynamodb.send(new PutItemCommand({ TableName: state.name, Item }));
}

export async function get<Body>(state: StateTable, collection: Collection<Body>, key: Key): Promise<Body | null> {
  const { Item } = await state.dynamodb.send(
    new GetItemCommand({ TableName: state.name, Key: keyOf(collection, key), ConsistentRead: true }),
  );
  return Item ? bodyOf(Item) : null;
}

export async function remove(state: StateTable, collection: Collection<unknown>, key: Key): Promise<void> {
  await state.dynamodb.send(new DeleteItemCommand({ TableName: state.name, Key: keyOf(collection, key) }));
}

async function query<Body>(
  state: StateTable,
  pk: AttributeValue,
  sort?: { condition: string; value: string },
): Promise<Body[]> {
  const input = {
    TableName: state.name,
    ConsistentRead: true,
    KeyConditionExpression: sort ? `pk = :pk AND ${sort.condition}` : 'pk = :pk',
    ExpressionAttributeValues: { ':pk': pk, ...(sort ? { ':sk': { S: sort.value } } : {}) },
  };
  const items = await allPages(
    (ExclusiveStartKey?: StoredItem) => state.dynamodb.send(new QueryCommand({ ...input, ExclusiveStartKey })),
    (page) => page.LastEvaluatedKey,
    (page) => page.Items,
  );
  return items.map((item) => bodyOf(item));
}

/** The whole collection, or the items whose id sorts at or after `fromId`. */
export async function list<Body>(
  state: StateTable,
  { name, buckets }: Collection<Body>,
  fromId?: string,
): Promise<Body[]> {
  const sort = fromId === undefined ? undefined : { condition: 'sk >= :sk', value: fromId };
  return (
    await Promise.all(
      Array.from({ length: buckets }, (_, bucket) => query<Body>(state, { S: `${name}#${bucket}` }, sort)),
    )
  ).flat();
}

export const listByPrefix = <Body>(
  state: StateTable,
  collection: Collection<Body>,
  prefix: Exclude<Key, string>,
): Promise<Body[]> =>
  query(state, keyOf(collection, prefix).pk, { condition: 'begins_with(sk, :sk)', value: prefix.id });

const LEASE_KEY = { pk: { S: 'lease#0' }, sk: { S: 'watch' } };

async function unlessHeld(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (hasName(error, 'ConditionalCheckFailedException')) return false;
    throw error;
  }
}

/** The holder is in the condition, so that the SDK's retry of a write that did succeed is not refused. */
export const takeLease = (state: StateTable, holder: string, nowMs: number, untilMs: number): Promise<boolean> =>
  unlessHeld(
    state.dynamodb.send(
      new PutItemCommand({
        TableName: state.name,
        Item: { ...LEASE_KEY, ...stamp(untilMs), holder: { S: holder }, untilMs: { N: `${untilMs}` } },
        ConditionExpression: 'attribute_not_exists(pk) OR untilMs <= :now OR holder = :holder',
        ExpressionAttributeValues: { ':now': { N: `${nowMs}` }, ':holder': { S: holder } },
      }),
    ),
  );

export const releaseLease = (state: StateTable, holder: string): Promise<boolean> =>
  unlessHeld(
    state.dynamodb.send(
      new DeleteItemCommand({
        TableName: state.name,
        Key: LEASE_KEY,
        ConditionExpression: 'holder = :holder',
        ExpressionAttributeValues: { ':holder': { S: holder } },
      }),
    ),
  );
