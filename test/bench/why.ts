// "why" on a table of 100 shards, against a loopback server that takes 30 ms a call and shares the machine with it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { range } from '../support/builders.ts';
import { CLI } from '../support/cli.ts';
import { startAws } from '../support/loopback-aws.ts';
import { addOrders, KEY_RANGE, throttling } from '../why/scenes.ts';
import { check, show } from './measure.ts';

const RUNS = 3;

async function timedRun(writesPerShard) {
  const aws = await startAws({ latencyMs: 30 });
  addOrders(aws);
  throttling(aws, KEY_RANGE);
  // A day of closed shards has to be listed too.
  for (const i of range(500)) aws.streams.addShard(`closed-${i}`, 1, null, { untilMs: 0 });
  for (const shard of range(100)) {
    const keysAt = (n) => ({ pk: shard === 99 ? 'hot' : `${shard}-${n}`, sk: `${n}` });
    const perSecond = shard === 99 ? 950 : writesPerShard;
    aws.streams.addShard(`open-${shard}`, perSecond, (n) => ({
      keys: keysAt(n),
      values: { status: `${shard}-${n % 997}` },
    }));
  }
  const startMs = performance.now();
  const child = spawn(process.execPath, [CLI, 'why', 'orders'], { env: { ...process.env, ...aws.env }, cwd: tmpdir() });
  const seconds = { cause: Number.POSITIVE_INFINITY, key: Number.POSITIVE_INFINITY };
  child.stdout.on('data', (text) => {
    if (text.includes('Cause: Writes throttled by a hot partition'))
      seconds.cause = (performance.now() - startMs) / 1000;
    if (text.includes("Key: pk='hot'")) seconds.key = (performance.now() - startMs) / 1000;
  });
  await once(child, 'close');
  aws.close();
  return seconds;
}

export async function benchWhy() {
  for (const writesPerShard of [20, 100]) {
    const runs = [];
    for (const _ of range(RUNS)) runs.push(await timedRun(writesPerShard));
    show('100 shards', `${99 * writesPerShard + 950} writes a second; the slowest of ${RUNS} runs`);
    check('the cause', Math.max(...runs.map(({ cause }) => cause)), 'at most', 3, ' s');
    check('the key', Math.max(...runs.map(({ key }) => key)), 'at most', 30, ' s');
  }
}
