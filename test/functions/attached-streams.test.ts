// A table's owner attaches its stream, and the stack learns of it from Lambda.
import { awsError, createAccount } from '../support/account.ts';
import { ACCOUNT, streamArn, traffic, weighing } from '../support/builders.ts';
import { createStack } from '../support/stack.ts';

const FunctionArn = `arn:aws:lambda:us-east-1:${ACCOUNT}:function:tablewise-prod-stream`;
const hotKey = (minute) =>
  traffic({ from: minute * 60, seconds: 6, perSecond: 3 }, () => ({
    keys: { pk: 'sku#1', sk: 'a' },
    values: weighing(300),
  }));

async function setUp(config = {}) {
  const account = createAccount();
  account.addTable('other');
  const stack = createStack(account, { config });
  await stack.invoke('survey');
  account.addTable('orders', { isStreamed: true });
  const attach = (rest) =>
    account.mappings.push({ EventSourceArn: streamArn('orders'), FunctionArn, State: 'Enabled', ...rest });
  return { account, stack, attach };
}

test('a new table is watched from the minute that its stream is attached, even if it is excluded', async () => {
  const { stack, attach } = await setUp({ tables: { exclude: 'orders' } });
  await stack.watchUntil(2);
  attach();
  await stack.feed('orders', 'shard', hotKey(2));
  await stack.watchUntil(3);
  expect(await stack.invoke('survey')).toEqual({ tables: 2, problems: [] });
  await stack.watchUntil(5);
  expect(stack.story()).toEqual(['3 orders opened warning']);
});

test('while the mappings cannot be listed, a known stream is still judged', async () => {
  const { account, stack, attach } = await setUp({ tables: { exclude: 'orders' } });
  attach();
  await stack.invoke('survey');
  await stack.watchUntil(2);
  account.intercept = (call) => {
    if (call === 'ListEventSourceMappings') throw awsError('TooManyRequestsException');
  };
  await stack.invoke('survey');
  await stack.feed('orders', 'shard', hotKey(2));
  expect((await stack.watchUntil(5)).blindSpots).toBeGreaterThan(0);
  expect(stack.story()).toEqual(['3 orders opened warning']);
});

test("a mapping left on a table's earlier stream does not hide the new one", async () => {
  const { stack, attach } = await setUp();
  attach();
  attach({ EventSourceArn: streamArn('orders').replace('2026', '2025') });
  await stack.invoke('survey');
  await stack.feed('orders', 'shard', hotKey(0));
  await stack.watchUntil(1);
  expect(stack.alerts()).toMatchObject([{ findings: [{ kind: 'hot-item' }] }]);
});

test('a mapping without the tumbling window is an alert', async () => {
  const { stack, attach } = await setUp();
  attach({ TumblingWindowInSeconds: 0 });
  await stack.invoke('survey');
  await stack.watchUntil(1);
  expect(stack.alerts()).toMatchObject([{ findings: [{ title: 'Its stream is attached wrongly' }] }]);
});

test("another account's stream is named, and is not taken for the table of the same name here", async () => {
  const { stack, attach } = await setUp({ streams: ['orders'] });
  attach({ EventSourceArn: streamArn('orders').replace(ACCOUNT, '210987654321') });
  expect((await stack.invoke('survey')).problems).toEqual([
    expect.stringContaining('orders is listed but not attached'),
    expect.stringMatching(/210987654321.*only the streams of this account's own tables/),
  ]);
});
