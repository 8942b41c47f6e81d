// What earlier releases stored. The fixtures are synthetic, and are never rewritten: a new version gets new ones.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createAccount } from './support/account.ts';
import { gsi, MINUTE, START_MS, traffic, weighing } from './support/builders.ts';
import { cliJson } from './support/cli.ts';
import { createStack, during, interceptSlack, throttle, windowEvent } from './support/stack.ts';

const fixture = (name) => resolve('test/fixtures', name);

test('a recording of version 1', async () => {
  expect(await cliJson(['replay', fixture('recording-v1.ndjson.gz')])).toMatchObject({
    records: { counted: 10, rejected: 0 },
    findings: [{ kind: 'hot-key', table: 'orders', shardId: 'shard-1', peakUnitsPerSecond: 600 }],
    notes: expect.arrayContaining(['A synthetic sample.']),
  });
});

test('a saved scan of version 1', async () => {
  expect((await cliJson(['advise', fixture('scan-v1.json.gz')])).tables).toMatchObject([
    { name: 'orders', action: 'switch', monthlyUsd: { onDemand: 197.1 } },
  ]);
});

function accountFrom(name, minute) {
  const { items, windowState } = JSON.parse(readFileSync(fixture(name), 'utf8'));
  const account = Object.assign(createAccount(), { nowMs: START_MS + minute * MINUTE });
  for (const item of items)
    account.call('PutItem', { Item: { ...item, body: { B: Buffer.from(item.body.B, 'base64') } } });
  return { account, windowState };
}

test('a state table of version 1: its window, outbox, silence, incident and advice all go on', async () => {
  const { account, windowState } = accountFrom('state-v1.json', 21);
  account.addTable('orders', { isStreamed: true });
  account.addTable('past', { capacity: [500, 500] });
  throttle(account, 'past', during(25, 26, 5000));
  const slack = interceptSlack();
  const stack = createStack(account, { config: { alerts: { slackParameter: '/slack' } } });
  await stack.invoke(
    'stream',
    windowEvent('orders', 'shard-1', account.nowMs, [], { state: windowState, isFinalInvokeForWindow: true }),
  );
  await stack.watchUntil(45);
  expect(stack.story()).toEqual(['39 orders recovered warning']);
  await stack.watchUntil(9 * 60);
  expect(slack.messages.map(({ text }) => text.split(':')[0])).toEqual([
    'WARNING orders',
    'RECOVERED orders',
    'Weekly capacity advice',
  ]);
  expect(stack.messages('digest')[0].advice).toMatchObject([{ name: 'past' }]);
});

test('a state table of version 1 in the middle of incidents: each goes on, with its totals since it began', async () => {
  const { account, windowState } = accountFrom('state-v1-open.json', 31);
  account.addTable('orders', { capacity: [100, 100], gsis: [gsi('gsi', 'status')] });
  account.addTable('users', { isStreamed: true });
  account.addTable('muted', { capacity: [100, 100] });
  for (const table of ['orders', 'muted']) throttle(account, table, during(1, 45, 5000));
  const slack = interceptSlack();
  const overrides = [{ tables: 'users', redactKeys: true }];
  const stack = createStack(account, {
    config: { polling: 'insights', overrides, alerts: { slackParameter: '/slack' } },
  });
  // The window's first three seconds are in its state. The key is hot only if both halves are counted as one.
  const rest = traffic({ from: 30 * 60 + 3, seconds: 3, perSecond: 2 }, (i) => ({
    keys: { pk: 'ada', sk: `${i}` },
    values: weighing(300),
  }));
  for (const [i, { dynamodb }] of rest.entries()) dynamodb.SequenceNumber = `${'9'.repeat(21)}${i}`;
  await stack.invoke(
    'stream',
    windowEvent('users', 'shard-1', START_MS + 30 * MINUTE, rest, { state: windowState, isFinalInvokeForWindow: true }),
  );
  expect(await stack.watchUntil(65)).toEqual({ openIncidents: 0, undelivered: 0, blindSpots: 0 });
  expect(stack.story().sort()).toEqual([
    '40 muted opened critical',
    '48 users recovered warning',
    '62 muted recovered critical',
    '62 orders recovered critical',
  ]);
  expect(slack.messages.slice(0, 2).map(({ text }) => text.split(':')[0])).toEqual([
    'CRITICAL orders',
    'WARNING users',
  ]);
  const endOf = (table) => stack.alerts().findLast((alert) => alert.table === table);
  expect(endOf('orders')).toMatchObject({
    incidentId: '202611020001-e2e8b5eb',
    totals: { throttles: 220_000, minutes: 44 },
  });
  expect(endOf('users').findings).toMatchObject([{ key: { pk: expect.stringMatching(/^redacted-\w{12}$/) } }]);
});
