// The accounts on which the manual's examples run. A comment before an example names its scene.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SCAN, shift } from '../cause/scenes.ts';
import { DAY, gsi, MINUTE } from '../support/builders.ts';
import { lately } from '../support/loopback-aws.ts';
import { throttle } from '../support/stack.ts';
import { addOrders, evenShards, hotKeyShard, KEY_RANGE, throttling } from '../why/scenes.ts';

/** Early in its minute, so that no example runs into the next one. */
export const NOW_MS = Date.UTC(2026, 11, 2, 3, 12, 1);
const CHANGED_MS = NOW_MS - 4 * DAY;

const daily = (mean) => (atMs) => Math.round(mean * (1 - 0.4 * Math.cos((2 * Math.PI * atMs) / DAY)));
const hourlyBatch = (atMs) => ((atMs / MINUTE) % 60 === 30 ? 3000 : 20);

/** `reads` and `writes` give the units a second at a time, and `capacityAt` the provisioned [reads, writes]. */
function addTable({ account }, name, { reads, writes, capacityAt }) {
  account.addTable(name, { capacity: capacityAt?.(NOW_MS), CreationDateTime: new Date(NOW_MS - 29 * DAY) });
  const put = (metric, valueAt) => account.cloudWatch.put(name, null, metric, valueAt);
  for (const [i, [operation, rateAt]] of Object.entries({ Read: reads, Write: writes }).entries()) {
    put(`Consumed${operation}CapacityUnits`, (atMs) => 60 * rateAt(atMs));
    put(`Provisioned${operation}CapacityUnits`, (atMs) =>
      capacityAt && atMs % (5 * MINUTE) === 0 ? capacityAt(atMs)[i] : null,
    );
  }
}

const LEDGER = { reads: () => 100, writes: () => 150, capacityAt: () => [200, 900] };

function shop(aws) {
  addTable(aws, 'orders', { reads: daily(900), writes: daily(400) });
  addTable(aws, 'ledger', LEDGER);
  addTable(aws, 'imports', { reads: () => 5, writes: hourlyBatch });
  addTable(aws, 'sessions', { reads: daily(50), writes: () => 100, capacityAt: () => [100, 100] });
  Object.assign(aws.account.tags, {
    orders: { team: 'payments' },
    ledger: { team: 'payments' },
    imports: { team: 'data' },
  });
  throttle(aws.account, 'sessions', lately(8, 2, 3000));
}

/** Four days ago a scan was saved, and its advice was followed at once. */
async function ledgerRetuned(aws, runAt) {
  addTable(aws, 'ledger', LEDGER);
  const [{ plan }] = JSON.parse(await runAt(CHANGED_MS, ['scan', '--save', 'before/', '--json'])).tables;
  const [{ read, write }] = plan;
  const scaled = [Math.ceil(100 / (read.targetPercent / 100)), Math.ceil(150 / (write.targetPercent / 100))];
  addTable(aws, 'ledger', { ...LEDGER, capacityAt: (atMs) => (atMs < CHANGED_MS ? LEDGER.capacityAt() : scaled) });
  for (const [operation, { min, max, targetPercent }] of Object.entries({ Read: read, Write: write })) {
    const target = { ResourceId: 'table/ledger', ScalableDimension: `dynamodb:table:${operation}CapacityUnits` };
    aws.account.scaling.ScalableTargets.push({ ...target, MinCapacity: min, MaxCapacity: max });
    aws.account.scaling.ScalingPolicies.push({
      ...target,
      PolicyName: operation,
      PolicyType: 'TargetTrackingScaling',
      TargetTrackingScalingPolicyConfiguration: { TargetValue: targetPercent },
    });
  }
}

function newAccount(aws) {
  aws.account.addTable('orders', { isStreamed: true, gsis: [gsi('by-status', 'status')] });
  aws.account.addTable('ledger');
  evenShards(aws);
}

export const SCENES = {
  'hot-key'(aws) {
    addOrders(aws);
    throttling(aws, KEY_RANGE);
    aws.account.cloudWatch.put('orders', null, 'SuccessfulRequestLatency', () => 6000, { Operation: 'PutItem' });
    hotKeyShard(aws);
  },
  'runaway-scan'(aws) {
    addOrders(aws, { capacity: [500, 100] });
    shift(aws.account, NOW_MS - 1000 - 10 * MINUTE, SCAN);
    aws.account.cloudWatch.lateMinutes = 2;
  },
  'new-account': newAccount,
  'one-stream'(aws, _, folder) {
    newAccount(aws);
    writeFileSync(join(folder, 'tablewise.yml'), 'streams: [orders]');
  },
  shop,
  'ledger-retuned': ledgerRetuned,
};
