import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { writeBundles } from '../../infra/package.ts';
import { createAccount } from '../support/account.ts';
import { description, gsi, MINUTE, range, START_MS } from '../support/builders.ts';
import { createStack, during, interceptSlack, throttle, windowEvent } from '../support/stack.ts';
import { check, inScratch, runNode } from './measure.ts';
import { orderLine } from './replay.ts';

const BATCH_BYTES = 6 * 1024 ** 2;
const TABLE = description('orders', { gsis: [gsi('by-customer', 'customer'), gsi('by-status', 'status')] });

// The built bundle with its real SDK client, against a server in the same process. The heap is capped as in Lambda.
const HANDLE_BATCHES = `
  import { once } from 'node:events';
  import { readFileSync } from 'node:fs';
  import { createServer } from 'node:http';
  const [bundle, ...batches] = process.argv.slice(1);
  const server = createServer((request, response) => request.resume().on('end', () => response.end(${JSON.stringify(JSON.stringify({ ...TABLE, Items: [], Parameters: [{ Name: 'config', Value: '{}' }] }))})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.AWS_ENDPOINT_URL = 'http://127.0.0.1:' + server.address().port;
  const { handler } = await import(bundle);
  let state = {};
  for (const batch of batches) ({ state } = await handler({ ...JSON.parse(readFileSync(batch, 'utf8')), state }, { awsRequestId: 'bench' }));
  console.log(JSON.stringify(state).length);
  process.exit();`;

const benchBatch = () =>
  inScratch(async (path) => {
    await writeBundles();
    const size = Math.floor(BATCH_BYTES / (orderLine(50_000, 1000).length + 1));
    const batches = range(10, (batch) => {
      const records = range(size, (i) => JSON.parse(orderLine(batch * size + i, 1000)));
      writeFileSync(path(`${batch}.json`), JSON.stringify(windowEvent('orders', 'shard', START_MS, records)));
      return path(`${batch}.json`);
    });
    const heap = ['--max-old-space-size=230', '--max-semi-space-size=12'];
    const run = runNode(
      [
        ...heap,
        '--input-type=module',
        '-e',
        HANDLE_BATCHES,
        pathToFileURL('.build/functions/stream.mjs').href,
        ...batches,
      ],
      { STATE_TABLE: 'state', CONFIG_PARAMETER: 'config' },
    );
    assert.ok(Number(run.stdout) > 1000);
    check('ten 6 MB batches in a row, memory', run.megabytes, 'at most', 256, ' MB');
    check('  window state', Number(run.stdout) / 1024, 'at most', 256, ' KB');
  });

async function benchWatch(throttlers) {
  const account = createAccount();
  for (const i of range(2500)) {
    account.addTable(`table-${i}`, { capacity: [100, 100], gsis: [gsi('gsi-a', 'a'), gsi('gsi-b', 'b')] });
    if (i < throttlers) throttle(account, `table-${i}`, during(0, 5, 5000));
  }
  const stack = createStack(account, {
    config: { alerts: { slackParameter: '/slack' } },
    onCall: (name) => name === 'watch' && sleep(30),
  });
  await stack.invoke('survey');
  const seconds = [];
  // Past 500 throttlers, Metrics Insights is cut off and the rest are found in rotation.
  for (const _ of range(5)) {
    account.nowMs += MINUTE;
    const startMs = performance.now();
    await stack.invoke('watch');
    seconds.push((performance.now() - startMs) / 1000);
  }
  assert.equal(stack.alerts().length, throttlers);
  check(
    `watch over 2,500 tables with ${throttlers} throttling, 30 ms a call, slowest of 5 runs`,
    Math.max(...seconds),
    'at most',
    55,
    ' s',
  );
}

export async function benchStack() {
  interceptSlack();
  await benchBatch();
  for (const throttlers of [5, 2500]) await benchWatch(throttlers);
}
