// The drill against the real handlers, on an account in memory whose clock moves when the drill sleeps.
import { runDrill } from '../../../cli/drill/drill.ts';
import { awsError, createAccount, directClients } from '../../support/account.ts';
import { gsi, MINUTE, START_MS } from '../../support/builders.ts';
import { createStack } from '../../support/stack.ts';

const TABLE = 'tablewise-drill-0123456789ab';

/** `change` can replace the answers to calls, before the drill starts. */
async function drilled({ config, lagMinutes = 3, tableReason = false, change = () => {} } = {}) {
  const account = createAccount();
  account.addTable('orders');
  const stack = createStack(account, { config });
  await stack.invoke('survey');
  await stack.watchUntil(1);
  const [stopping, changed, clock] = [new AbortController(), [], { nowMs: account.nowMs, writes: 0 }];
  function startThrottling() {
    const fromMs = clock.nowMs - (clock.nowMs % MINUTE);
    const events = (atMs) => (atMs >= fromMs && atMs <= account.nowMs - lagMinutes * MINUTE ? 600 : null);
    for (const index of [null, 'drill-index']) {
      account.cloudWatch.put(TABLE, index, 'WriteThrottleEvents', events);
      if (index || tableReason)
        account.cloudWatch.put(TABLE, index, 'WriteProvisionedThroughputThrottleEvents', events);
    }
  }
  const answers = {
    CreateTable({ TableName, Tags = [] }) {
      account.addTable(TableName, { capacity: [1, 50], gsis: [gsi('drill-index', 'indexed')], TableStatus: 'ACTIVE' });
      account.tags[TableName] = Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));
    },
    DeleteTable: ({ TableName }) => account.tables.delete(TableName),
    Invoke: () => stack.invoke('survey'),
    PutItem() {
      if (++clock.writes === 100) startThrottling();
      if (clock.writes >= 100) throw awsError('ProvisionedThroughputExceededException');
    },
  };
  change({ answers, account, stop: () => stopping.abort() });
  const clients = directClients(async (call, input) => {
    if (!/^(Get|Describe|Invoke)/.test(call)) changed.push(input.TableName);
    return Object.hasOwn(answers, call) ? ((await answers[call](input)) ?? {}) : account.call(call, input);
  });
  const result = await runDrill({
    ...{ clients, region: 'us-east-1', stage: 'prod', table: TABLE, signal: stopping.signal, onStep: () => {} },
    state: { dynamodb: clients.dynamodb, name: stack.deployment.stateTable },
    config: { ...stack.deployment.config },
    now: () => clock.nowMs,
    async sleep(ms) {
      clock.nowMs += ms;
      await stack.watchUntil(Math.floor((clock.nowMs - START_MS) / MINUTE));
    },
  });
  expect(new Set(changed)).toEqual(new Set([TABLE]));
  const lines = result.checks.map(({ status, name, detail }) => `${status.padEnd(8)}${name}: ${detail}`);
  return { ...result, lines, stack, tables: [...account.tables.keys()] };
}

test('it times the alert, sees the incident closed, and leaves no table', async () => {
  const { lines, alertDelayMs, stack, tables } = await drilled({ config: { tables: { tags: { team: '*' } } } });
  expect(stack.story()).toEqual([`4 ${TABLE} opened critical`, `5 ${TABLE} deleted critical`]);
  // The first write was throttled 69 seconds in, and the drill looks every 10 seconds.
  expect([alertDelayMs, tables]).toEqual([180_000, ['orders']]);
  expect(lines).toEqual([
    'ok      drill alert: sns accepted it 3 minutes after the first throttled write. Check that it arrived.',
    'ok      drill diagnosis: It names the index: Writes throttled on index drill-index by provisioned capacity.',
    'ok      assumption that metrics come within 5 minutes: Held: the first throttle showed after 3 minutes.',
    "ok      assumption that writes that a GSI refuses are in none of the table's per-reason metrics: Held: the table had throttles, and none with a reason.",
    'ok      assumption that Metrics Insights soon sees a new GSI, and labels it as expected: Held: it named the index.',
    'ok      drill table: tablewise-drill-0123456789ab was deleted.',
    'ok      drill closing: The end of the incident was delivered too, which resolves a page.',
  ]);
});

test('assumptions that do not hold are said not to', async () => {
  const change = ({ account }) => Object.assign(account.cloudWatch, { insights: 'blind' });
  const { lines } = await drilled({ lagMinutes: 7, tableReason: true, change });
  expect(lines.filter((line) => line.includes('assumption'))).toEqual(
    Array(3).fill(expect.stringMatching(/^warning.*Did not hold/)),
  );
});

const failing = (name) => () => {
  throw awsError(name);
};

test.each([
  ['no alert comes', { lagMinutes: 60 }, 'opened no incident'],
  ['the stack does not select the table', { config: { tables: { include: ['orders'] } } }, 'does not select'],
  ['the table is silenced', { config: { silences: [{ until: '2027-01-01T00:00Z' }] } }, 'a silence covers'],
  [
    'nothing is throttled',
    { change: ({ answers }) => Object.assign(answers, { PutItem() {} }) },
    'no write had been throttled',
  ],
  ['a write fails', { change: ({ answers }) => Object.assign(answers, { PutItem: failing('Broken') }) }, 'Broken'],
  ['it is interrupted', { change: ({ answers, stop }) => Object.assign(answers, { PutItem: stop }) }, 'interrupted'],
  [
    'a destination takes nothing',
    {
      change: ({ account }) => Object.assign(account, { intercept: (call) => call === 'Publish' && failing('Down')() }),
    },
    'had not reached sns',
  ],
])('when %s, it fails with the reason and deletes its table', async (_, options, reason) => {
  const { lines, tables, alertDelayMs } = await drilled(options);
  expect([lines[0], tables, alertDelayMs]).toEqual([expect.stringMatching(`^failed.*${reason}`), ['orders'], null]);
});

test('a table that was made although the call failed is deleted, once it can be', async () => {
  const change = ({ answers }) => {
    const [{ CreateTable, DeleteTable }, refusals] = [answers, [1, 2]];
    answers.CreateTable = (input) => CreateTable(input) ?? failing('TimeoutError')();
    answers.DeleteTable = (input) => (refusals.pop() ? failing('ResourceInUseException')() : DeleteTable(input));
  };
  expect((await drilled({ change })).tables).toEqual(['orders']);
});

test("a table of the same name is not the drill's to delete", async () => {
  const change = ({ answers, account }) => {
    account.addTable(TABLE);
    answers.CreateTable = failing('ResourceInUseException');
  };
  expect((await drilled({ change })).tables).toEqual(['orders', TABLE]);
});

test('a table that cannot be deleted is a failure, with the command that does it', async () => {
  const { lines } = await drilled({
    change: ({ answers }) => Object.assign(answers, { DeleteTable: failing('AccessDeniedException') }),
  });
  expect(lines.at(-1)).toMatch(
    new RegExp(`^failed.*aws dynamodb delete-table --table-name ${TABLE} --region us-east-1$`),
  );
});
