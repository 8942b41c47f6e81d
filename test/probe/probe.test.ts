import { DynamoDB, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument, NumberValue } from '@aws-sdk/lib-dynamodb';
import { jest } from '@jest/globals';
import middy from '@middy/core';
import { probe } from '../../probe/index.ts';
import { parseStatement } from '../../probe/partiql.ts';
import { parseProbeLine } from '../../shared/requests/line.ts';
import { range, START_MS } from '../support/builders.ts';
import { probedClient } from '../support/probe.ts';

const TableName = 'orders';
const keyOf = (pk) => ({ pk: { S: pk } });
const GET = { TableName, Key: keyOf('a') };
const consumed = (units, rest) => ({ TableName, CapacityUnits: units, Table: { CapacityUnits: units }, ...rest });
const costing = (units) => () => ({ ConsumedCapacity: consumed(units) });
const unitsByKey = ({ keys }) =>
  Object.fromEntries(
    keys.flatMap(({ top }) => top.map(({ value, perSecond }) => [value, perSecond.reduce((a, b) => a + b)])),
  );

let nowMs = 0;
beforeEach(() => {
  nowMs = START_MS;
  jest.spyOn(Date, 'now').mockImplementation(() => nowMs);
});
afterEach(() => jest.restoreAllMocks());

describe('counting', () => {
  test("lays a write's units to the table and to each index, and its key gets the partition's share", async () => {
    const indexes = {
      GlobalSecondaryIndexes: { g: { CapacityUnits: 4 } },
      LocalSecondaryIndexes: { l: { CapacityUnits: 1 } },
    };
    const { client, flushed } = probedClient(() => ({
      ConsumedCapacity: { ...consumed(2, indexes), CapacityUnits: 7 },
    }));
    await client.putItem({ TableName: 'arn:aws:dynamodb:us-east-1:123456789012:table/orders', Item: keyOf('a') });
    const line = flushed();
    const put = { table: 'orders', operation: 'PutItem', access: 'write', calls: 1 };
    expect(line.requests).toEqual([
      { ...put, units: 2 },
      { ...put, index: 'l', isLocal: true, units: 1 },
      { ...put, index: 'g', units: 4 },
    ]);
    expect(unitsByKey(line)).toEqual({ a: 3 });
    expect(parseProbeLine(line)).toMatchObject({ service: 'shop', region: 'us-east-1' });
  });

  test('a Query of an index counts there, with its key and what it threw away', async () => {
    const ConsumedCapacity = {
      ...consumed(0),
      CapacityUnits: 2.5,
      GlobalSecondaryIndexes: { g: { CapacityUnits: 2.5 } },
    };
    const { client, flushed } = probedClient(() => ({ ConsumedCapacity, Count: 1, ScannedCount: 9 }));
    await client.query({
      ...{ TableName, IndexName: 'g', KeyConditionExpression: '(:v = #0) and at >= :t' },
      ...{
        ExpressionAttributeNames: { '#0': 'pk' },
        ExpressionAttributeValues: { ':v': { N: '7' }, ':t': { N: '1' } },
      },
    });
    expect(flushed()).toMatchObject({
      requests: [{ index: 'g', calls: 1, units: 2.5, itemsScanned: 9, itemsReturned: 1 }],
      keys: [{ index: 'g', role: 'partition', top: [{ value: '7', perSecond: [2.5] }] }],
    });
  });

  test('sees the throttles that a retry hides, on the index that caused them', async () => {
    const ThrottlingReasons = [{ resource: 'arn:aws:dynamodb:us-east-1:123456789012:table/orders/index/g' }];
    const refusal = { __type: 'ProvisionedThroughputExceededException', ThrottlingReasons };
    const { client, flushed } = probedClient((_, attempt) => (attempt < 3 ? refusal : costing(1)()));
    await client.deleteItem(GET);
    expect(flushed().requests).toMatchObject([
      { index: 'g', throttles: 2 },
      { calls: 1, units: 1 },
    ]);
  });

  test('counts failed conditions, alone and in a transaction, and passes the errors on', async () => {
    const CancellationReasons = ['None', 'ConditionalCheckFailed', 'ThrottlingError'].map((Code) => ({ Code }));
    const { client, flushed } = probedClient(({ TransactItems }) =>
      TransactItems
        ? { __type: 'TransactionCanceledException', CancellationReasons }
        : { __type: 'ConditionalCheckFailedException' },
    );
    await expect(client.deleteItem(GET)).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
    const TransactItems = ['aaa', 'bbb', 'ccc'].map((name) => ({ Delete: { ...GET, TableName: name } }));
    await expect(client.transactWriteItems({ TransactItems })).rejects.toMatchObject({ CancellationReasons });
    expect(flushed().requests.map((row) => [row.table, row.calls, row.failedConditions, row.throttles])).toEqual([
      ['orders', 1, 1, undefined],
      ['bbb', 1, 1, undefined],
      ['ccc', 1, undefined, 1],
      ['aaa', 1, undefined, undefined],
    ]);
  });

  test.each(['plain', 'document'])(
    "a %s client's batch shares its units by size, and what is unprocessed is throttled",
    async (kind) => {
      const { client, flushed } = probedClient(() => ({
        Responses: { orders: [{ ...keyOf('large'), text: { S: 'x'.repeat(35_000) } }, keyOf('small')] },
        UnprocessedKeys: { orders: { Keys: [keyOf('late')] } },
        ConsumedCapacity: [consumed(5)],
      }));
      const names = ['small', 'late', 'large'];
      if (kind === 'plain') await client.batchGetItem({ RequestItems: { orders: { Keys: names.map(keyOf) } } });
      else
        await DynamoDBDocument.from(client).batchGet({
          RequestItems: { orders: { Keys: names.map((pk) => ({ pk })) } },
        });
      const line = flushed();
      expect(line.requests).toMatchObject([{ calls: 1, units: 5, throttles: 1 }]);
      expect(unitsByKey(line)).toEqual({ small: 0.5, large: 4.5 });
    },
  );

  test('a batch of statements is throttled statement by statement', async () => {
    const Responses = [{ Error: { Code: 'ThrottlingError' } }, {}];
    const { client, flushed } = probedClient(() => ({ Responses, ConsumedCapacity: [consumed(1)] }));
    await client.batchExecuteStatement({
      Statements: ['a', 'b'].map((pk) => ({ Statement: `DELETE FROM orders WHERE pk = '${pk}'` })),
    });
    const line = flushed();
    expect([line.requests, unitsByKey(line)]).toMatchObject([[{ access: 'write', throttles: 1, units: 1 }], { b: 1 }]);
  });

  test('spells native keys as a stream does, and keeps long ones apart', async () => {
    const { client, flushed } = probedClient(costing(1));
    const long = 'x'.repeat(2000);
    for (const pk of [7, 7n, NumberValue.from('7'), Buffer.from('hi'), `${long}a`, `${long}b`])
      await DynamoDBDocument.from(client).get({ TableName, Key: { pk } });
    const found = unitsByKey(flushed());
    expect(found).toMatchObject({ 7: 3, 'aGk=': 1 });
    expect(Object.keys(found).map(({ length }) => length)).toEqual([1, 4, 117, 117]);
  });

  test.each([
    [
      'select * from "my.orders"."by-x" where "pk" = ? and n > ?',
      { table: 'my.orders', index: 'by-x', access: 'read', values: { pk: 1 } },
    ],
    [
      "UPDATE orders SET pk2 = ?, b = 'WHERE ?' WHERE pk = ? AND sk = 'it''s'",
      { access: 'write', values: { pk: 2, sk: "it's" } },
    ],
    ["INSERT INTO orders VALUE {'m': {'pk': 'inner'}, 'pk': -5}", { access: 'write', values: { pk: '-5' } }],
    ["-- FROM x\nSELECT a FROM orders WHERE m.pk = 'a' AND NOT pk = 'b'", { access: 'read', values: {} }],
    ["SELECT a FROM orders WHERE pk = 'a' OR pk = 'b'", { access: 'read', values: {} }],
    ["EXISTS(SELECT * FROM orders WHERE pk = 'a')", { access: 'write', values: { pk: 'a' } }],
    ["SELECT * FROM 'secret'", { table: 'unknown', access: 'read', values: {} }],
  ])('reads the statement %s', (statement, expected) => {
    const { role, ...found } = parseStatement(statement, [1, 2]);
    expect(found).toEqual({ table: 'orders', ...expected });
  });
});

describe('doing no harm', () => {
  test.each([
    [undefined, undefined],
    ['NONE', undefined],
    ['TOTAL', { TableName, CapacityUnits: 1 }],
    ['INDEXES', consumed(1)],
  ])('a caller who asks for %s gets that, and keeps its input', async (ReturnConsumedCapacity, expected) => {
    const { client, flushed } = probedClient(costing(1));
    const reply = await client.getItem(Object.freeze({ ...GET, ReturnConsumedCapacity }));
    expect([reply.ConsumedCapacity, 'ConsumedCapacity' in reply]).toEqual([expected, !!expected]);
    expect(flushed().requests[0].units).toBe(1);
  });

  test('leaves other calls alone', async () => {
    const { client, probed, sent, lines } = probedClient(() => ({}));
    await client.describeTable({ TableName });
    probed.flush();
    expect([sent, lines]).toEqual([[{ TableName }], []]);
  });

  test.each([
    ['throws', () => JSON.parse('{')],
    ['rejects', () => Promise.reject(new Error('full'))],
  ])('a writer that %s, and a request that makes no sense, fail nothing', async (_, write) => {
    const { client, probed } = probedClient(costing(1), { write });
    await client.getItem(GET);
    nowMs += 60_000;
    expect(await client.transactGetItems({ TransactItems: [{}] })).not.toHaveProperty('ConsumedCapacity');
    probed.flush();
  });

  test('logs no value that keys does not name', async () => {
    const { client, flushed } = probedClient(costing(1), { keys: undefined });
    await client.putItem({ TableName, Item: keyOf('secret') });
    await client.executeStatement({ Statement: "SELECT * FROM orders WHERE pk = 'secret'" });
    expect(JSON.stringify(flushed())).not.toContain('secret');
  });

  test('a client that is probed twice is counted once', async () => {
    const { client, probed, lines } = probedClient(costing(1));
    const again = probe(DynamoDBDocument.from(client), { service: 'again', write: (line) => lines.push(line) });
    await client.getItem(GET);
    for (const one of [probed, again, again]) one.flush();
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ service: 'again', requests: [{ calls: 1 }] }]);
  });

  test('with many tables, every count is logged, in lines that a log keeps whole', async () => {
    const { client, probed, lines } = probedClient((input) => ({
      ConsumedCapacity: consumed(1, { TableName: input.TableName }),
    }));
    for (const i of range(120)) await client.getItem({ ...GET, TableName: `table-${i}` });
    probed.flush();
    const parsed = lines.map((line) => parseProbeLine(JSON.parse(line)));
    expect(parsed.flatMap(({ requests }) => requests)).toHaveLength(120);
    expect(new Set(parsed.map(({ id }) => id)).size).toBe(3);
    expect(parsed[0].keys.length + parsed[0].unsketchedUnits).toBe(120);
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(8000);
  });
});

describe("among the client's middleware", () => {
  const refusal = { __type: 'ThrottlingException' };
  const throttledOnce = (_, attempt) => (attempt === 1 ? refusal : costing(1)());
  const passOn = (next) => next;
  const beforeEndpoint = { name: 'b', relation: 'before', toMiddleware: 'endpointV2Middleware' };

  test('asks for units by index only where an index can be charged', async () => {
    const { client, sent } = probedClient(() => ({}));
    await client.getItem(GET);
    await client.scan({ TableName });
    await client.scan({ TableName, IndexName: 'g' });
    await client.deleteItem(GET);
    await client.executeStatement({ Statement: 'SELECT * FROM orders.g' });
    await client.getItem({ ...GET, ReturnConsumedCapacity: 'INDEXES' });
    expect(sent.map((one) => one.ReturnConsumedCapacity)).toEqual(['TOTAL', 'TOTAL', ...Array(4).fill('INDEXES')]);
  });

  test('adds no entry, however often it is called', () => {
    const { client } = probedClient(costing(1));
    probe(client, { service: 'again' });
    expect(client.middlewareStack.identify()).toEqual(new DynamoDB({}).middlewareStack.identify());
  });

  test("sees what the user's own middleware makes of a request, and leaves it the units that it asks for", async () => {
    const { client, flushed } = probedClient(() => ({ ConsumedCapacity: consumed(1, { TableName: 'prod-orders' }) }));
    const own = { TableName: 'prod-orders', ReturnConsumedCapacity: 'TOTAL' };
    client.middlewareStack.add((next) => (args) => next({ input: { ...args.input, ...own } }));
    client.middlewareStack.remove('loggerMiddleware');
    expect((await client.deleteItem(GET)).ConsumedCapacity).toEqual({ TableName: 'prod-orders', CapacityUnits: 1 });
    expect(flushed().requests).toMatchObject([{ table: 'prod-orders', calls: 1, units: 1 }]);
  });

  test("keeps the order of the user's middleware around the signer, and still counts once", async () => {
    function prepare({ middlewareStack }) {
      middlewareStack.addRelativeTo(passOn, { name: 'a', relation: 'after', toMiddleware: 'retryMiddleware' });
      middlewareStack.addRelativeTo(passOn, beforeEndpoint);
    }
    const { client, lines } = probedClient(throttledOnce, { prepare });
    const { flush } = probe(client, { service: 'again', write: (line) => lines.push(line) });
    const bare = new DynamoDB({});
    prepare(bare);
    const orderOf = (one) => one.middlewareStack.identify();
    expect(orderOf(client).filter((name) => !name.startsWith('tablewise'))).toEqual(orderOf(bare));
    expect(await client.getItem(GET)).not.toHaveProperty('ConsumedCapacity');
    flush();
    expect(lines.map((line) => JSON.parse(line).requests)).toMatchObject([[{ calls: 1, units: 1, throttles: 1 }]]);
  });

  test.each([
    ['wraps an entry', undefined],
    ['has its own', ({ middlewareStack }) => middlewareStack.addRelativeTo(passOn, beforeEndpoint)],
  ])('still asks when an older document client sets the input anew, where it %s', async (_, prepare) => {
    const { client, sent } = probedClient(costing(1), { prepare });
    const command = new GetItemCommand(GET);
    const marshall = (next) => (args) => next(Object.assign(args, { input: { ...GET } }));
    command.middlewareStack.addRelativeTo(marshall, { relation: 'before', toMiddleware: 'serializerMiddleware' });
    expect(await client.send(command)).not.toHaveProperty('ConsumedCapacity');
    expect(sent).toEqual([{ ...GET, ReturnConsumedCapacity: 'TOTAL' }]);
  });

  test('calls that share cached middleware each get their own reply', async () => {
    const { client, flushed } = probedClient(throttledOnce, { config: { cacheMiddleware: true } });
    const asked = [undefined, 'TOTAL', undefined];
    const replies = await Promise.all(asked.map((one) => client.getItem({ ...GET, ReturnConsumedCapacity: one })));
    expect(replies.map((reply) => 'ConsumedCapacity' in reply)).toEqual([false, true, false]);
    expect(flushed().requests).toMatchObject([{ calls: 3, units: 3, throttles: 1 }]);
  });

  test.each([false, true])(
    'counts each refused attempt of many calls once, with cacheMiddleware %s',
    async (cacheMiddleware) => {
      const answer = ({ TableName: name }) => (name === 'full' ? refusal : costing(1)());
      const { client, flushed } = probedClient(answer, { config: { cacheMiddleware, maxAttempts: 2 } });
      await Promise.allSettled(
        ['full', 'orders', 'full', 'orders'].map((name) => client.getItem({ ...GET, TableName: name })),
      );
      const rows = Object.fromEntries(
        flushed().requests.map(({ table, calls, throttles }) => [table, [calls, throttles]]),
      );
      expect(rows).toEqual({ full: [2, 4], orders: [2, undefined] });
    },
  );

  test('counts the throttle of a call that is given up before its retry', async () => {
    const aborting = new AbortController();
    const { client, flushed } = probedClient(() => aborting.abort() ?? refusal);
    await expect(client.getItem(GET, { abortSignal: aborting.signal })).rejects.toThrow();
    expect(flushed().requests).toMatchObject([{ calls: 1, throttles: 1 }]);
  });

  test('a key object that is used again counts under each value that it had', async () => {
    const { client, flushed } = probedClient(costing(1));
    const input = { TableName, Key: keyOf('') };
    for (input.Key.pk.S of ['a', 'b', 'a']) await client.getItem(input);
    expect(unitsByKey(flushed())).toEqual({ a: 2, b: 1 });
  });
});

describe('in Lambda', () => {
  test('what was counted before a freeze keeps its own minute', async () => {
    const { client, probed, lines } = probedClient(costing(1));
    for (const afterMs of [5500, 3_600_000]) {
      nowMs += afterMs;
      await client.getItem(GET);
    }
    probed.flush();
    expect(lines.map((line) => Date.parse(JSON.parse(line).from) - START_MS)).toEqual([5000, 3_605_000]);
  });

  test('the middy middleware logs a lone invocation at once, and busy ones within 10 KB a minute', async () => {
    const { client, probed, lines } = probedClient(costing(1));
    const handler = middy(async (pk) => (await client.getItem({ TableName, Key: keyOf(pk) })) && 'answer').use(
      probed.middleware,
    );
    expect([await handler('a', {}), lines.length]).toEqual(['answer', 1]);
    for (; nowMs < START_MS + 59_900; nowMs += 200) await handler(`user#${nowMs}`, {});
    probed.flush();
    expect(lines.join('\n').length).toBeLessThan(10_000);
    expect(lines.reduce((calls, line) => calls + JSON.parse(line).requests[0].calls, 0)).toBe(301);
  });
});
