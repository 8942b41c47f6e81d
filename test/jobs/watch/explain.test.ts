import { setTimeout as sleep } from 'node:timers/promises';
import { readStatus } from '../../../cli/status/read.ts';
import { parseConfig } from '../../../shared/config/schema.ts';
import { plainText } from '../../../shared/report/lines.ts';
import { statusJson } from '../../../shared/report/status/json.ts';
import { postmortemPage } from '../../../shared/report/status/postmortem.ts';
import { statusBlocks } from '../../../shared/report/status/stack.ts';
import { SCAN, STEADY, shift } from '../../cause/scenes.ts';
import { createAccount, directClients } from '../../support/account.ts';
import { gsi, MINUTE, START_MS, traffic } from '../../support/builders.ts';
import { createStack } from '../../support/stack.ts';
import { capacityEvent } from '../../support/trail.ts';

const CHANGE_MS = START_MS + 70 * MINUTE;
const PAGER = 'arn:aws:sns:us-east-1:123456789012:pager';
const config = {
  alerts: {
    destinations: { pager: { sns: PAGER } },
    routes: [
      { tables: ['*'], to: ['pager'], severity: 'critical' },
      { tables: ['*'], to: ['sns'] },
    ],
  },
};

async function stackWith(scene, table = {}, options = {}) {
  const account = createAccount();
  account.addTable('orders', { capacity: [500, 500], ...table });
  shift(account, CHANGE_MS, scene);
  account.nowMs = CHANGE_MS - MINUTE;
  const stack = createStack(account, options);
  await stack.invoke('survey');
  return { account, stack };
}

/** All that "status" can print, each form as text. */
async function statusOf(account, stack, config = {}) {
  const state = { dynamodb: directClients(account.call).dynamodb, name: stack.deployment.stateTable };
  const status = await readStatus(state, parseConfig(config), 'orders');
  const pages = [false, true].map((showsAll) => statusBlocks(status, 'the stack', { isFocused: true, showsAll }));
  return [
    ...[...pages, postmortemPage(status).blocks].map((blocks) => plainText(blocks).join('\n')),
    JSON.stringify(statusJson(status)),
  ];
}

const firstChange = (stack) => stack.alerts()[0].findings[0].changes?.[0];

/** The first alert as email gets it. */
function textOf(account) {
  const { Message } = account.published.find(({ TopicArn, Subject }) => TopicArn === 'email' && /orders/.test(Subject));
  if (process.env.SHOW) process.stdout.write(`${Message}\n--- ${Message.trim().split(/\s+/).length}\n`);
  return Message;
}

const building = gsi('by-day', 'day', 'ALL', { capacity: [5, 5], status: 'CREATING' });

test.each([
  ['Scan calls rose', SCAN, {}],
  ['larger items', { word: 'Write', units: [250, 500], calls: { PutItem: [250, 250] } }, { isStreamed: true }],
  ['by-day is still building', { ...STEADY, reason: null }, { isStreamed: true, gsis: [building] }],
  ['deployer lowered', { word: 'Write', units: [900, 500], calls: { PutItem: [900, 500] } }, { isStreamed: true }],
])('the first alert says "%s", within 180 words, and nothing follows it', async (words, scene, table) => {
  const { account, stack } = await stackWith(scene, table);
  stack.deployment.emailTopicArn = 'email';
  account.trail = [capacityEvent(CHANGE_MS, 'orders', [500, 1000], [500, 500])];
  await stack.watchUntil(90);
  const text = textOf(account);
  expect(text.replace(/\s+/g, ' ')).toContain(words);
  expect(text.trim().split(/\s+/).length).toBeLessThanOrEqual(180);
  expect(text).toMatch(/aws dynamodb update-table.*tablewise why/s);
  expect(account.published.filter(({ Subject }) => /^What changed/.test(Subject))).toEqual([]);
  for (const form of await statusOf(account, stack)) expect(form).toContain(words);
});

test('with auto scaling, whose commands are long, it is still within 180 words', async () => {
  const { account, stack } = await stackWith({ ...SCAN, calls: { Query: [50, 50] }, items: { Query: [500, 4000] } });
  const line = {
    ResourceId: 'table/orders',
    ScalableDimension: 'dynamodb:table:ReadCapacityUnits',
    ServiceNamespace: 'dynamodb',
  };
  account.scaling.ScalableTargets = [{ ...line, MinCapacity: 300, MaxCapacity: 500 }];
  stack.deployment.emailTopicArn = 'email';
  await stack.watchUntil(80);
  const text = textOf(account);
  expect(text).toMatch(/returns 80 items.*register-scalable-target/s);
  expect(text.trim().split(/\s+/).length).toBeLessThanOrEqual(180);
});

test('an alert goes without a slow explanation, which follows once, and not to the pager', async () => {
  const isSlow = (input) =>
    input.MetricDataQueries?.some(({ MetricStat }) => MetricStat?.Metric.MetricName === 'ReturnedItemCount');
  const { account, stack } = await stackWith(
    { ...SCAN, calls: { GetItem: [40, 40], Scan: [0, 2.3] } },
    {},
    { config, onCall: (_, __, input) => isSlow(input) && sleep(100) },
  );
  await stack.watchUntil(90);
  const sent = account.published.map(({ TopicArn, Message }) => ({ TopicArn, ...JSON.parse(Message) }));
  expect(sent.find(({ type }) => type === 'alert').alerts[0].findings[0].changes).toBeUndefined();
  expect(sent.filter(({ TopicArn }) => TopicArn === PAGER).map(({ type }) => type)).toEqual(['alert']);
  expect(sent.filter(({ type }) => type === 'explanation')).toMatchObject([
    { changes: [{ what: expect.stringMatching(/^Scan/) }] },
  ]);
});

test('a CloudTrail that never answers costs only its own part', async () => {
  const { stack } = await stackWith(
    SCAN,
    {},
    { onCall: (_, call) => call === 'LookupEvents' && new Promise(() => {}) },
  );
  await stack.watchUntil(75);
  expect(firstChange(stack).kind).toBe('calls');
});

test('a change that CloudTrail shows late is found by a second look, after which nothing more is read', async () => {
  const { account, stack } = await stackWith({ word: 'Write', units: [900, 500], calls: { PutItem: [900, 500] } });
  Object.assign(account, {
    trail: [capacityEvent(CHANGE_MS, 'orders', [500, 1000], [500, 500])],
    trailLateMs: 7 * MINUTE,
  });
  let lookups = 0;
  account.intercept = (call) => call === 'LookupEvents' && lookups++;
  await stack.watchUntil(110);
  expect([firstChange(stack).kind, lookups]).toEqual(['low-limit', 4]);
  expect(stack.messages('explanation')).toMatchObject([{ changes: [{ by: 'deployer' }] }]);
  const [brief, , postmortem] = await statusOf(account, stack);
  const told = (text) =>
    Array.from(text.matchAll(/What changed, as of .*?(\d\d:\d\d) UTC: (\w+)/g), ([, ...parts]) => parts.join(' '));
  const [first, second] = [stack.alerts()[0], ...stack.messages('explanation')].map(({ at }) => at.slice(11, 16));
  expect([told(brief), told(postmortem)]).toEqual([[`${second} deployer`], [`${first} The`, `${second} deployer`]]);
});

test('a tenant that takes most of the writes is named by its label, with its share before', async () => {
  const { account, stack } = await stackWith(
    { word: 'Write', units: [100, 500], calls: { PutItem: [100, 500] } },
    { isStreamed: true },
  );
  const writes = (minute, share) =>
    traffic({ from: minute * 60, seconds: 1, perSecond: 100 }, (n) => ({
      keys: { pk: n % 100 < share ? 'tenant#secret' : `tenant#${n}`, sk: `${n}` },
    }));
  await stack.feed('orders', 'shard', writes(11, 10));
  await stack.watchUntil(80, (minute) => stack.feed('orders', 'shard', writes(minute - 1, 89)));
  expect(firstChange(stack)).toMatchObject({
    certainty: 'sure',
    what: expect.stringMatching(/tenant#… \(key-\w+\), takes 89% of the writes, up from 10%/),
  });
  expect(JSON.stringify(account.published)).not.toContain('secret');

  const [shown] = await statusOf(account, stack);
  expect(shown).toMatch(/One key, pk='tenant#secret' \(key-\w+\), takes 89%/);
  for (const form of await statusOf(account, stack, { redactKeys: true })) expect(form).not.toContain('secret');
  await createStack(account, { config: { redactKeys: true } }).watchUntil(82);
  expect(JSON.stringify(['watch', 'incident'].map(stack.stored))).not.toContain('secret');
});
