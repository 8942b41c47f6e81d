// Each suggested change is made, and both versions are run against dynoxide, which says what they consumed.
import {
  CreateTableCommand,
  DeleteItemCommand,
  DescribeTableCommand,
  DynamoDBClient,
  PutItemCommand,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import {
  DescribeStreamCommand,
  DynamoDBStreamsClient,
  GetRecordsCommand,
  GetShardIteratorCommand,
} from '@aws-sdk/client-dynamodb-streams';
import { description, item } from '../support/builders.ts';
import { cliJson, jsonLines, scratch } from '../support/cli.ts';
import { LEAN, monthlyUsdOf, redesigned, WASTEFUL, workload } from '../support/waste.ts';
import { startDynoxide } from './dynoxide.ts';

const { write } = scratch();
let [dynoxide, dynamo, streams, tables] = [null, null, null, 0];
// A server slows down as its streams grow, so each test has its own.
beforeEach(async () => {
  dynoxide = await startDynoxide();
  const settings = { endpoint: dynoxide.url, region: 'us-east-1' };
  [dynamo, streams] = [new DynamoDBClient(settings), new DynamoDBStreamsClient(settings)];
});
afterEach(() => dynoxide.stop());

async function consume({ gsis, writes }, isStreamed = true) {
  const TableName = `orders-${tables++}`;
  const { KeySchema } = description().Table;
  const keyNames = new Set([{ KeySchema }, ...gsis].flatMap((one) => one.KeySchema.map((key) => key.AttributeName)));
  const typeOf = (name) => (writes.some(({ values }) => typeof values?.[name] === 'number') ? 'N' : 'S');
  await dynamo.send(
    new CreateTableCommand({
      TableName,
      KeySchema,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: [...keyNames].map((name) => ({ AttributeName: name, AttributeType: typeOf(name) })),
      ...(isStreamed && { StreamSpecification: { StreamEnabled: true, StreamViewType: 'NEW_AND_OLD_IMAGES' } }),
      ...(gsis.length > 0 && { GlobalSecondaryIndexes: gsis }),
    }),
  );
  await waitUntilTableExists({ client: dynamo, minDelay: 1, maxWaitTime: 30 }, { TableName });
  let units = 0;
  for (const { keys, values } of writes) {
    const common = { TableName, ReturnConsumedCapacity: 'INDEXES' };
    const { ConsumedCapacity } = await dynamo.send(
      values
        ? new PutItemCommand({ ...common, Item: item({ ...keys, ...values }) })
        : new DeleteItemCommand({ ...common, Key: item(keys) }),
    );
    units += ConsumedCapacity.CapacityUnits;
  }
  return { TableName, units };
}

/** Replays dynoxide's own stream. The writes take seconds, and so are priced as those of one minute. */
async function savingsIn(TableName) {
  const { Table } = await dynamo.send(new DescribeTableCommand({ TableName }));
  const StreamArn = Table.LatestStreamArn;
  const [{ ShardId }] = (await streams.send(new DescribeStreamCommand({ StreamArn }))).StreamDescription.Shards;
  const start = new GetShardIteratorCommand({ StreamArn, ShardId, ShardIteratorType: 'TRIM_HORIZON' });
  const records = [];
  for (let { ShardIterator } = await streams.send(start); ShardIterator; ) {
    const { Records, NextShardIterator } = await streams.send(new GetRecordsCommand({ ShardIterator }));
    records.push(...Records.map((record) => ({ ...record, awsRegion: 'us-east-1' })));
    ShardIterator = Records.length > 0 && NextShardIterator;
  }
  const table = write('table.json', { Table: { ...Table, TableArn: undefined } });
  const result = await cliJson(['replay', write('stream.ndjson', jsonLines(records)), '--table', table]);
  expect(result.records.counted).toBeGreaterThan(800);
  return result.savings;
}

test.each(Object.entries(WASTEFUL))('%s: each change, and all together, save what was promised', async (name, spec) => {
  const load = workload({ ...spec, fromMs: Date.now() - 600_000 });
  const before = await consume(load);
  const savings = await savingsIn(before.TableName);
  expect(savings.map(({ kind }) => kind).sort()).toEqual(spec.kinds);
  const errorOf = async (made, promisedUsd) =>
    Math.abs(monthlyUsdOf(before.units - (await consume(redesigned(load, made), false)).units, 60) / promisedUsd - 1);
  const errors = [];
  for (const saving of savings) errors.push(await errorOf([saving], saving.aloneMonthlyUsd));
  const totalUsd = savings.reduce((total, { monthlyUsd }) => total + monthlyUsd, 0);
  errors.push(savings.length > 1 ? await errorOf(savings, totalUsd) : Math.abs(totalUsd - savings[0].aloneMonthlyUsd));
  process.stderr.write(`${name}: off by at most ${(100 * Math.max(...errors)).toFixed(2)}%\n`);
  expect(Math.max(...errors)).toBeLessThan(0.02);
});

test.each(Object.entries(LEAN))('%s get no suggestion', async (_, spec) => {
  const { TableName } = await consume(workload({ ...spec, fromMs: Date.now() - 600_000 }));
  expect(await savingsIn(TableName)).toEqual([]);
});
