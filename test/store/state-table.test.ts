// The state table on a real server.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { CreateTableCommand, DynamoDBClient, PutItemCommand, paginateScan } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { stackValues } from '../../infra/resources.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { get, list, listByPrefix, put, releaseLease, remove, takeLease } from '../../shared/store/state-table.ts';
import { range, START_MS } from '../support/builders.ts';

const server = dynalite({ createTableMs: 0 });
const state = { dynamodb: null, name: 'tablewise-test-state' };
const collection = (name, buckets = 4) => ({ name, buckets, keepMs: 60_000 });

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  state.dynamodb = new DynamoDBClient({ endpoint: `http://127.0.0.1:${server.address().port}` });
  const { Properties } = stackValues({ stage: 'test', region: 'us-east-1', config: parseConfig({}), streams: [] })
    .resources.Resources.StateTable;
  await state.dynamodb.send(new CreateTableCommand(Properties));
});

afterAll(() => {
  state.dynamodb.destroy();
  server.close();
});

test('an item comes back whole, is overwritten, and is removed', async () => {
  const things = collection('thing');
  await put(state, things, 'a', { text: 'first' }, START_MS);
  await put(state, things, 'a', { text: '利用者 \0 😀', none: null }, START_MS);
  expect(await list(state, things)).toEqual([{ text: '利用者 \0 😀', none: null }]);
  await remove(state, things, 'a');
  expect(await get(state, things, 'a')).toBeNull();
});

test('a list follows its pages, and can start from an id or keep to a prefix', async () => {
  const large = collection('large', 1);
  for (const i of range(8))
    await put(
      state,
      large,
      { id: `${i >> 1}#${i}`, spreadBy: 's' },
      { i, noise: randomBytes(250_000).toString('base64') },
      START_MS,
    );
  const numbers = (bodies) => bodies.map(({ i }) => i);
  expect(numbers(await list(state, large))).toEqual(range(8));
  expect(numbers(await list(state, large, '3'))).toEqual([6, 7]);
  expect(numbers(await listByPrefix(state, large, { id: '1#', spreadBy: 's' }))).toEqual([2, 3]);
});

test('the lease has one holder until it is released or expires', async () => {
  const take = (holder, atMs) => takeLease(state, holder, atMs, atMs + 1000);
  expect((await Promise.all(range(10, (i) => take(`racer-${i}`, 0)))).filter(Boolean)).toHaveLength(1);
  expect([await take('a', 999), await take('a', 1000), await take('a', 1001)]).toEqual([false, true, true]);
  expect([
    await releaseLease(state, 'b'),
    await take('b', 1002),
    await releaseLease(state, 'a'),
    await take('b', 1002),
  ]).toEqual([false, false, true, true]);
});

test('every item has a format version and an expiry in seconds', async () => {
  await put(state, collection('stamped'), 'a', {}, START_MS);
  const Items = [];
  for await (const page of paginateScan({ client: state.dynamodb }, { TableName: state.name }))
    Items.push(...page.Items);
  expect(new Set(Items.map(({ formatVersion }) => formatVersion.N))).toEqual(new Set(['1']));
  expect(Items.find(({ pk }) => pk.S.startsWith('stamped')).expiresAt.N).toBe(`${START_MS / 1000 + 60}`);
});

test('an item of a later format is refused, not misread', async () => {
  await state.dynamodb.send(
    new PutItemCommand({
      TableName: state.name,
      Item: { pk: { S: 'later#0' }, sk: { S: 'a' }, formatVersion: { N: '2' } },
    }),
  );
  await expect(list(state, collection('later', 1))).rejects.toThrow('format version 2');
});
