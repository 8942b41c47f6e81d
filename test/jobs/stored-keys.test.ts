// Turning redactKeys on takes the keys out of what the stack stored earlier.
import { rewriteSummaries } from '../../shared/store/summaries.ts';
import { awsError, createAccount, directClients } from '../support/account.ts';
import { DAY, HOUR, MINUTE, START_MS, traffic, weighing } from '../support/builders.ts';
import { CONFIG_PARAMETER, createStack } from '../support/stack.ts';

const BY_TAG = { overrides: [{ tags: { personal: 'yes' }, redactKeys: true }] };

/** Each table has had a hot key, in an incident that has closed. */
async function afterIncidents() {
  const account = createAccount();
  for (const name of ['orders', 'users']) account.addTable(name, { isStreamed: true });
  account.tags = { users: { personal: 'yes' } };
  const stack = createStack(account, { configText: '{}' });
  await stack.invoke('survey');
  for (const table of ['orders', 'users']) {
    const hot = () => ({ table, keys: { pk: `key-of-${table}`, sk: 'a' }, values: weighing(300) });
    await stack.feed(table, 'shard', traffic({ seconds: 5, perSecond: 3 }, hot));
  }
  await stack.watchUntil(30);
  expect(stack.stored('incident').map(({ closed }) => closed.reason)).toEqual(['recovered', 'recovered']);
  async function after(ms, ...functions) {
    account.nowMs += ms;
    for (const name of functions) await stack.invoke(name);
    const stored = JSON.stringify(['incident', 'watch', 'heat'].map(stack.stored));
    return ['orders', 'users'].filter((table) => stored.includes(`key-of-${table}`));
  }
  const configure = (config) => Object.assign(account.parameters, { [CONFIG_PARAMETER]: JSON.stringify(config) });
  return { account, stack, after, configure };
}

test('a closed incident loses its key at the next run, and expires when it would have', async () => {
  const { account, after, configure } = await afterIncidents();
  const expiries = () =>
    account.items().flatMap(({ pk, expiresAt }) => (/^(incident|heat)#/.test(pk.S) ? expiresAt.N : []));
  const before = expiries();
  configure({ overrides: [{ tables: ['users'], redactKeys: true }] });
  expect(await after(2 * MINUTE, 'watch')).toEqual(['orders']);
  configure({ redactKeys: true });
  expect([await after(2 * MINUTE, 'watch'), expiries()]).toEqual([[], before]);
});

test("a new rule that matches tags costs no other table its history, although it comes before the survey's tags", async () => {
  const { after, configure } = await afterIncidents();
  configure(BY_TAG);
  expect(await after(2 * MINUTE, 'watch')).toEqual(['orders', 'users']);
  expect(await after(2 * MINUTE, 'survey', 'watch')).toEqual(['orders']);
  expect(await after(3 * HOUR, 'survey', 'watch')).toEqual(['orders']);
});

test('a table that was deleted, so that its tags are unknown, loses its keys in case', async () => {
  const { account, after, configure } = await afterIncidents();
  account.tables.delete('users');
  account.ownMappings.pop();
  configure(BY_TAG);
  await after(2 * MINUTE, 'survey', 'watch');
  expect(await after(3 * HOUR, 'survey', 'watch')).toEqual(['orders']);
});

test('a rewrite that fails is reported and tried again, and one that is done is not repeated', async () => {
  const { account, stack, after, configure } = await afterIncidents();
  configure({ redactKeys: true });
  account.intercept = (_, input) => {
    if (JSON.stringify(input.Item?.pk ?? input.ExpressionAttributeValues)?.includes('incident#'))
      throw awsError('InternalServerError');
  };
  const refuse = account.intercept;
  const problems = () => stack.stored('watch-run')[0].problems.join();
  await after(2 * MINUTE, 'watch');
  expect(problems()).toContain('could not be hidden');
  account.intercept = () => {};
  expect(await after(MINUTE, 'watch')).toEqual([]);
  account.intercept = refuse;
  await after(MINUTE, 'watch');
  expect(problems()).toBe('');
});

test('summaries that one run has no time for are rewritten by the next, each of them once', async () => {
  const { account, stack } = await afterIncidents();
  for (const minute of [31, 32, 33])
    await stack.feed(
      'orders',
      'shard',
      traffic({ from: 60 * minute, seconds: 1, perSecond: 1 }, () => ({ keys: { pk: 'a', sk: 'a' } })),
    );
  const state = { dynamodb: directClients(account.call).dynamodb, name: stack.deployment.stateTable };
  const [seen, stops] = [[], []];
  const change = (summary) =>
    summary.table === 'orders' && seen.push(summary.windowStartMs) ? { ...summary, table: 'done' } : summary;
  for (let fromMs = 0; fromMs !== null; stops.push(fromMs)) {
    const before = seen.length;
    fromMs = await rewriteSummaries(state, fromMs, change, () => seen.length > before + 1);
  }
  expect(seen.map((atMs) => (atMs - START_MS) / MINUTE)).toEqual([0, 31, 32, 33]);
  expect(stops.length).toBeGreaterThan(1);
  expect(
    stack
      .stored('heat')
      .map(({ table }) => table)
      .sort(),
  ).toEqual([...seen.map(() => 'done'), 'users']);
});

/** An event is planned for a table whose summaries show a busy key. */
async function beforeEvent() {
  const account = createAccount();
  account.addTable('orders', { isStreamed: true });
  account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', () => 200 * 60);
  const events = [{ multiple: 8, at: new Date(START_MS + 2 * DAY).toISOString(), for: '1h' }];
  const stack = createStack(account, { config: { events } });
  const hot = (i) => ({ keys: { pk: 'sku#1', sk: i }, values: weighing(150) });
  await stack.feed('orders', 'shard', traffic({ seconds: 900, perSecond: 1 }, hot));
  account.nowMs = START_MS + 20 * MINUTE;
  await stack.invoke('survey');
  return { account, stack, events };
}

test('advice that is made from summaries of before the change has no key', async () => {
  const { account, stack, events } = await beforeEvent();
  await createStack(account, { config: { events, redactKeys: true } }).adviseQueued();
  expect(stack.stored('advice')[0].event.hotKeys).toMatchObject([{ key: { pk: expect.stringMatching(/^redacted-/) } }]);
  expect(JSON.stringify(['advice', 'outlook'].map(stack.stored))).not.toContain('sku#1');
});

test("the key of an event leaves the table's advice, and by the next survey its inventory", async () => {
  const { account, stack, events } = await beforeEvent();
  await stack.adviseQueued();
  for (const name of ['survey', 'watch']) await stack.invoke(name);
  const kinds = ['advice', 'outlook', 'table', 'watch', 'incident', 'heat'];
  const holding = () => [...kinds, 'baseline'].filter((kind) => JSON.stringify(stack.stored(kind)).includes('sku#1'));
  expect(holding()).toEqual(kinds);
  const hiding = createStack(account, { config: { events, redactKeys: true } });
  account.nowMs += MINUTE;
  for (const name of ['watch', 'survey']) await hiding.invoke(name);
  expect(holding()).toEqual([]);
});
