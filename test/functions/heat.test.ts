import { putSummary } from '../../shared/store/summaries.ts';
import { directClients } from '../support/account.ts';
import { gsi, MINUTE, range, record, START_MS } from '../support/builders.ts';
import { during, interceptSlack, lambdaContext, throttle } from '../support/stack.ts';
import { hotKey, KEY_RANGE, partitionOf, problemsOf, setUp, WITH_SLACK } from './scenes.ts';

test('a backlog of summaries is read within a budget, newest first, and throttle alerts go on meanwhile', async () => {
  const { account, stack } = await setUp({ table: { isStreamed: true } });
  const spent = [];
  // Each minute's summaries take the heat function four seconds.
  const heat = stack.handlerWith(
    'heat',
    (call, input) => {
      if (partitionOf(input) === 'heat#0') spent.push(input.ExpressionAttributeValues[':from'].S.slice(14, 16));
      return account.call(call, input);
    },
    () => account.nowMs + spent.length * 4000,
  );
  const { invoke } = stack;
  stack.invoke = (name, event) => {
    if (name === 'heat') spent.length = 0;
    return name === 'heat' ? heat(event, lambdaContext()) : invoke(name, event);
  };
  account.addTable('users', { capacity: [5, 5] });
  await stack.invoke('survey');
  await stack.watchUntil(12);
  await stack.feed('orders', 'shard', hotKey(15));
  throttle(account, 'users', during(62, 63, 5000));
  account.nowMs += 50 * MINUTE;
  await stack.watchUntil(63);
  expect([stack.story(), spent, problemsOf(stack)]).toEqual([
    ['63 users opened critical'],
    ['02', '01', '00'],
    expect.stringContaining('The hot keys of orders are'),
  ]);
  expect(await stack.watchUntil(125)).toMatchObject({ blindSpots: 0, openIncidents: 0 });
  expect(stack.alerts().filter(({ table }) => table === 'orders')).toMatchObject([
    { reason: 'opened', dueAt: '2026-11-02T00:16:00.000Z' },
    { reason: 'recovered' },
  ]);
});

test('throttles are sent while the heat function has yet to answer', async () => {
  let answer = () => {};
  const held = new Promise((resolve) => {
    answer = resolve;
  });
  const onCall = (_, call) => (call === 'Invoke' ? held : call === 'Publish' && answer());
  const { account, stack } = await setUp({ table: { isStreamed: true }, onCall });
  throttle(account, 'orders', during(0, 1, 5000), KEY_RANGE);
  await stack.feed('orders', 'shard', hotKey(0));
  await stack.watchUntil(1);
  expect(stack.story()).toEqual(['1 orders opened critical', '1 orders identified critical']);
});

test.each([
  ['the stream', (_, stack) => stack.feed('orders', 'shard', hotKey(4))],
  [
    'Contributor Insights',
    (account) => {
      account.contributors.orders = [
        { Keys: ['ada@example.com'], Datapoints: [{ Timestamp: new Date(START_MS + MINUTE), ApproximateValue: 900 }] },
      ];
    },
  ],
])('a key that %s names four minutes into the throttling is sent at once, and once', async (_, reveal) => {
  const slack = interceptSlack();
  const { account, stack } = await setUp({ table: { isStreamed: true }, config: WITH_SLACK });
  throttle(account, 'orders', during(1, 9, 5000), KEY_RANGE);
  await stack.watchUntil(12, (minute) => minute === 5 && reveal(account, stack));
  expect(stack.story()).toEqual(['2 orders opened critical', '5 orders identified critical']);
  expect(stack.alerts()[1].findings[0]).toMatchObject({ kind: 'throttling', key: { pk: expect.any(String) } });
  expect(slack.messages[1].text).toMatch(/^CRITICAL \(key found\) orders: .*The key is pk=… \(key-\w{4}\)$/);
});

test('an alert that names the key gives its remedy once', async () => {
  const { account, stack } = await setUp({ table: { isStreamed: true } });
  throttle(account, 'orders', during(0, 1, 5000), KEY_RANGE);
  await stack.feed('orders', 'shard', hotKey(0));
  await stack.watchUntil(1);
  expect(stack.messages()[0].text.filter((line) => /Slow down|Spread the key/.test(line))).toEqual([
    expect.stringContaining('1. Slow down or queue the writers of this key'),
  ]);
  // The message has no room for the redesign.
  expect(stack.alerts()[0].findings[1].redesign).toEqual([expect.stringMatching(/over \d+ suffixes/)]);
});

test('throttling is one incident that goes on when its stream is unlisted', async () => {
  const { account, stack } = await setUp({ table: { isStreamed: true } });
  throttle(account, 'orders', during(0, 10, 5000), KEY_RANGE);
  await stack.feed('orders', 'shard', hotKey(0));
  await stack.watchUntil(4);
  account.ownMappings = [];
  await stack.watchUntil(30);
  expect(stack.story()).toEqual(['1 orders opened critical', '27 orders recovered critical']);
});

describe('a GSI key that flares up for ten seconds among 900 others a second on each of 400 shards', () => {
  /** One shard goes through the stream function, and its summary is copied to the others. */
  async function minuteWith(statusOf, hotPerSecond) {
    const { account, stack } = await setUp({
      table: { isStreamed: true, gsis: [gsi('gsi', 'status', 'KEYS_ONLY')] },
      config: { alerts: { showKeys: true } },
    });
    const records = range(20).flatMap((second) =>
      range(900 + (second >= 5 && second < 15 ? hotPerSecond : 0), (i) =>
        record({
          second,
          keys: { pk: `${second}-${i}`, sk: 'a' },
          values: { status: i < 900 ? statusOf(second, i) : 'hot' },
        }),
      ),
    );
    await stack.feed('orders', 'shard-0', records, 9000);
    const [summary] = stack.stored('heat');
    const state = { dynamodb: directClients(account.call).dynamodb, name: 'state' };
    for (const shardId of range(399, (i) => `shard-${i + 1}`)) {
      const own = (id) => (id === 'hot' ? id : id + shardId);
      const tracked = summary.windows[0].tracked.map((one) => ({
        ...one,
        entries: one.entries.map(([id, ...rest]) => [own(id), ...rest]),
      }));
      await putSummary(
        state,
        { ...summary, shardId, windows: [{ ...summary.windows[0], shardId, tracked }] },
        START_MS,
      );
    }
    const { blindSpots } = await stack.watchUntil(1);
    return {
      keys: stack
        .alerts()
        .flatMap(({ findings }) => findings.map(({ key, peakUnitsPerSecond }) => [key, peakUnitsPerSecond])),
      blindSpots,
      stack,
    };
  }
  const FOUND = { keys: [[{ status: 'hot' }, 1200]], blindSpots: 0 };

  test.each([
    ['that never recur', (second, i) => `${second}-${i}`],
    ['that recur every second', (_, i) => `${i}`],
  ])('is found among keys %s', async (_, statusOf) => expect(await minuteWith(statusOf, 3)).toMatchObject(FOUND));

  test('without it, there is no note', async () => {
    const { keys, blindSpots, stack } = await minuteWith((second, i) => `${second}-${i}`, 0);
    expect([keys, blindSpots, stack.stored('watch-run')[0].notes]).toEqual([[], 0, []]);
  });

  test('is a blind spot among keys that are each busier', async () => {
    const { keys, stack } = await minuteWith((_, i) => `${i % 225}`.padEnd(80, '-'), 3);
    expect([keys, problemsOf(stack)]).toEqual([
      [],
      expect.stringContaining('index gsi of orders has more busy keys than can be counted'),
    ]);
  });
});

test('a hot written key is not put down as the cause of throttled reads', async () => {
  const { account, stack } = await setUp({ table: { isStreamed: true } });
  throttle(account, 'orders', during(1, 9, 5000), { operation: 'Read' });
  await stack.watchUntil(8, (minute) => minute === 5 && stack.feed('orders', 'shard', hotKey(4)));
  expect(stack.story()).toEqual(['2 orders opened critical']);
});
