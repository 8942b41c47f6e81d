import { hashText } from '../../shared/base/hash.ts';
import { range } from '../support/builders.ts';
import { createStack, during, interceptSlack, throttle } from '../support/stack.ts';
import { hotKey, KEY_RANGE, setUp, WITH_SLACK } from './scenes.ts';

test('once redaction is on, no message has the key, not even one that was waiting', async () => {
  const slack = Object.assign(interceptSlack(), { status: 404 });
  const config = { alerts: { ...WITH_SLACK.alerts, showKeys: true } };
  const { account, stack } = await setUp({ table: { isStreamed: true }, config });
  throttle(account, 'orders', during(0, 3, 5000), KEY_RANGE);
  account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', during(0, 3, 3600));
  await stack.feed('orders', 'shard', [...hotKey(0), ...hotKey(1)]);
  await stack.watchUntil(1);
  expect(JSON.stringify(account.published.splice(0))).toContain('ada@example.com');

  const hiding = createStack(account, { config: { ...config, redactKeys: true } });
  slack.status = 200;
  await hiding.feed('orders', 'shard', hotKey(2));
  await hiding.watchUntil(25);
  const all = JSON.stringify([slack.messages, account.published, hiding.stored('watch'), hiding.stored('incident')]);
  expect([slack.messages.length, all.includes('ada@'), new Set(all.match(/redacted-\w+/g)).size]).toEqual([
    2,
    false,
    1,
  ]);
});

test('a summary from before redaction was on gives an alert without the key', async () => {
  const config = { alerts: { showKeys: true } };
  const { account, stack } = await setUp({ table: { isStreamed: true }, config });
  await stack.feed('orders', 'shard', hotKey(0));
  expect(JSON.stringify(stack.stored('heat'))).toContain('ada@');
  await createStack(account, { config: { ...config, redactKeys: true } }).watchUntil(1);
  expect(stack.alerts()[0].findings[0].key.pk).toMatch(/^redacted-/);
  expect(JSON.stringify([account.published, stack.stored('heat')])).not.toContain('ada@');
});

test('each deployment hides a key under its own secret', async () => {
  const labels = [];
  for (const _ of range(2)) {
    const { stack } = await setUp({ table: { isStreamed: true }, config: { redactKeys: true } });
    await stack.feed('orders', 'shard', hotKey(0));
    await stack.watchUntil(1);
    labels.push(stack.alerts()[0].findings[0].key.pk);
  }
  expect(new Set([...labels, `redacted-${hashText('ada@example.com').slice(0, 12)}`]).size).toBe(3);
});
