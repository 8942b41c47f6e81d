// Routes and overrides that match tags, and a digest for each team.
import { parseConfig } from '../../shared/config/schema.ts';
import { settingsFor } from '../../shared/config/table-settings.ts';
import { withTags } from '../../shared/config/tagged.ts';
import { awsError, createAccount } from '../support/account.ts';
import { ACCOUNT, HOUR, range, START_MS, traffic, weighing } from '../support/builders.ts';
import { createStack, during, throttle } from '../support/stack.ts';

const topic = (name) => ({ sns: `arn:aws:sns:us-east-1:${ACCOUNT}:${name}` });
const TEAMS = {
  alerts: {
    destinations: { pay: topic('pay'), ops: topic('ops'), absent: topic('absent') },
    routes: [
      { tags: { team: 'pay' }, to: 'pay', digest: true },
      { tags: { team: '*' }, tables: 'log*', to: 'ops' },
      { tags: { team: 'absent' }, to: 'absent', digest: true },
    ],
  },
};

async function setUp(config, tags = { orders: { team: 'pay' }, logs: { team: 'data' } }) {
  const account = createAccount();
  for (const name of ['orders', 'logs', 'plain']) account.addTable(name, { isStreamed: name === 'orders' });
  account.tags = tags;
  const stack = createStack(account, { config });
  const heard = (type, about) =>
    account.published
      .map(({ TopicArn, Message }) => [TopicArn.split(':')[5], JSON.parse(Message)])
      .filter(([, message]) => message.type === type)
      .map(([name, message]) => `${name} ${about(message)}`)
      .sort();
  await stack.invoke('survey');
  return { account, stack, heard };
}

test("a team gets its own tables' alerts, also while their tags cannot be read", async () => {
  const { account, stack, heard } = await setUp(TEAMS);
  account.intercept = (call) => {
    if (call === 'ListTagsOfResource') throw awsError('ThrottlingException');
  };
  await stack.invoke('survey');
  for (const name of account.tables.keys()) throttle(account, name, during(0, 2, 9000));
  await stack.watchUntil(2);
  expect(heard('alert', ({ alerts }) => alerts.map(({ table }) => table))).toEqual([
    'ops logs',
    'pay orders',
    'tablewise-prod-alerts plain',
  ]);
});

test('a route by a tag that has not been surveyed yet leaves the others as they were', async () => {
  const { account, stack, heard } = await setUp(TEAMS);
  const routes = [...TEAMS.alerts.routes, { tags: { tier: 1 }, to: 'ops' }];
  stack.deployment.config = parseConfig({ alerts: { ...TEAMS.alerts, routes } });
  throttle(account, 'orders', during(0, 2, 9000));
  await stack.watchUntil(2);
  expect(heard('alert', ({ alerts }) => alerts[0].table)).toEqual(['pay orders']);
});

test('a team that asks for it gets one digest, of its own tables, if it has any', async () => {
  const { account, stack, heard } = await setUp(TEAMS);
  await stack.watchUntil(1);
  account.nowMs = START_MS + 9 * HOUR;
  expect(await stack.watchUntil(9 * 60 + 3)).toMatchObject({ undelivered: 0 });
  expect(heard('digest', ({ tables }) => tables)).toEqual(['pay 1', 'tablewise-prod-alerts 3']);
  expect(stack.messages('digest')[0]).toMatchObject({
    account: ACCOUNT,
    text: expect.arrayContaining([expect.stringContaining(`account ${ACCOUNT}`)]),
  });
});

test('a tag hides keys in the summaries and the alert', async () => {
  const { stack } = await setUp(
    { overrides: [{ tags: { pii: true }, redactKeys: true }] },
    { orders: { pii: 'true' } },
  );
  const write = () => ({ keys: { pk: 'ada@example.com', sk: 'a' }, values: weighing(300) });
  await stack.feed('orders', 'shard', traffic({ seconds: 6, perSecond: 3 }, write));
  await stack.watchUntil(1);
  expect(stack.alerts()).toHaveLength(1);
  expect(JSON.stringify([stack.stored('heat'), stack.alerts()])).not.toContain('ada@');
});

test('an override applies to the tables with its tags, and a table with unknown tags only has its keys hidden', () => {
  const config = parseConfig({
    overrides: [{ tags: { pii: 'yes' }, redactKeys: true, thresholds: { hotSeconds: 9 } }],
  });
  const tags = new Map([...range(450, (i) => [`a.b-${i}`, { pii: 'yes' }]), ['aXb-1', { pii: 'no' }], ['a.b', {}]]);
  const settingsOf = (table, of = withTags(config, tags)) => {
    const { redactKeys, thresholds } = settingsFor(of, table);
    return [redactKeys, thresholds.hotSeconds];
  };
  expect(['a.b-1', 'a.b-449', 'aXb-1', 'a.b', 'new'].map((table) => settingsOf(table))).toEqual([
    [true, 9],
    [true, 9],
    [false, 5],
    [false, 5],
    [true, 5],
  ]);
  expect(settingsOf('a.b-1', config)).toEqual([false, 5]);
});
