// Seeded schedules of everything that Lambda and the destinations can do wrong. A failure names its seed.
import { setImmediate } from 'node:timers/promises';
import { seededRandom } from '../../cli/demo/flash-sale.ts';
import { groupBy, sum } from '../../shared/base/lists.ts';
import { toDense } from '../../shared/heat/seconds.ts';
import { awsError, createAccount } from '../support/account.ts';
import { gsi, MINUTE, range, START_MS, traffic } from '../support/builders.ts';
import {
  createStack,
  during,
  interceptSlack,
  lambdaContext,
  minuteOfRecord,
  throttle,
  windowEvent,
} from '../support/stack.ts';

const SCHEDULES = 1000;
const WRITES = ['PutItem', 'DeleteItem', 'Publish', 'GetParameter'];
// The index key takes 2 units a second on each of two shards. With a summary lost, it would stay under the warning
// level; with one counted twice, its peak would be wrong.
const CONFIG = {
  thresholds: { warningUnitsPerSecond: 4, criticalUnitsPerSecond: 100 },
  alerts: { slackParameter: '/slack' },
};
const SHARDS = range(2, (shard) =>
  traffic({ from: 55, seconds: 11, perSecond: 2 }, (i) => ({
    keys: { pk: `${shard}-${i}`, sk: 'a' },
    values: { status: 'NEW' },
  })),
);

async function runSchedule(seed) {
  const random = seededRandom(Math.imul(seed, 2_654_435_761));
  const chance = (share) => random() < share;
  const upTo = (limit) => Math.floor(random() * limit);
  const account = createAccount();
  account.addTable('heated', { isStreamed: true, gsis: [gsi('by-status', 'status')] });
  account.addTable('starved', { capacity: [5, 5] });
  throttle(account, 'starved', during(2, 3, 5000));
  const slack = interceptSlack();
  const stack = createStack(account, { config: CONFIG });
  await stack.invoke('survey');
  const outage = { destination: ['slack', 'sns', 'neither'][upTo(3)], from: upTo(25) };
  const isDown = (destination) =>
    destination === outage.destination && during(outage.from, outage.from + 60, true, false)(account.nowMs);
  let crashes = 0;

  /** A crash comes just before or just after a write, and nothing of that invocation gets through after it. */
  function invoke(name, event, crashShare) {
    let isDead = false;
    const crash = () => {
      crashes += isDead ? 0 : 1;
      isDead = true;
      throw awsError('Crash');
    };
    const send = async (call, input) => {
      for (let wait = upTo(3); wait > 0; wait--) await null;
      if (isDead || (WRITES.includes(call) && chance(crashShare))) crash();
      if (call === 'Publish' && isDown('sns')) throw awsError('InternalError');
      const reply = account.call(call, input);
      return WRITES.includes(call) && chance(crashShare) ? crash() : reply;
    };
    return stack
      .handlerWith(name, send)(event, lambdaContext())
      .catch((error) => (error.name === 'Crash' ? undefined : Promise.reject(error)));
  }

  /** As Lambda does: a failed call is made again with the old state, and its batch may be cut differently. */
  async function deliver(shard, startMs, records) {
    let [state, done] = [{}, 0];
    for (let isFinished = false; !isFinished; ) {
      const start = chance(0.3) ? upTo(done + 1) : done;
      const end = Math.max(done, Math.min(records.length, start + upTo(9)));
      const flags = {
        isFinalInvokeForWindow: end === records.length && chance(0.6),
        isWindowTerminatedEarly: chance(0.1),
      };
      const reply = await invoke(
        'stream',
        windowEvent('heated', `shard-${shard}`, startMs, records.slice(start, end), { state, ...flags }),
        0.25,
      );
      if (reply) [state, done, isFinished] = [reply.state, end, flags.isFinalInvokeForWindow];
    }
  }

  const windows = SHARDS.flatMap((records, shard) => {
    const lateMinutes = chance(0.5) ? upTo(7) : 0;
    return [...groupBy(records, minuteOfRecord)].map(([startMs, inWindow]) => ({
      shard,
      startMs,
      inWindow,
      dueMs: startMs + (1 + lateMinutes) * MINUTE,
    }));
  });
  // Once the incidents are over, a run every few minutes is enough to see the outage end.
  const minutes = [...range(26, (i) => i + 1), ...range(9, (i) => 30 + 7 * i), 87];
  for (const minute of minutes) {
    account.nowMs = START_MS + minute * MINUTE;
    slack.status = isDown('slack') ? 403 : 200;
    for (const { shard, startMs, inWindow } of windows.filter(({ dueMs }) => dueMs === account.nowMs))
      await deliver(shard, startMs, inWindow);
    await Promise.all(range(chance(0.2) ? 2 : 1, () => invoke('watch', {}, minute < 86 ? 0.04 : 0)));
  }
  return { stack, slack, crashes };
}

test.each(range(10))('schedules from %i00 lose no alert and count no write twice', async (hundred) => {
  let allCrashes = 0;
  for (const seed of range(SCHEDULES / 10, (i) => hundred * 100 + i + 1)) {
    const { stack, slack, crashes } = await runSchedule(seed);
    allCrashes += crashes;
    // Nothing above ever waits for I/O, and zlib frees its buffers only when the event loop turns.
    await setImmediate();
    const slackText = JSON.stringify(slack.messages);
    const outcome = (table) => {
      const alerts = stack.alerts().filter((alert) => alert.table === table);
      return {
        incidents: new Set(alerts.map(({ incidentId }) => incidentId)).size,
        sns: [...new Set(alerts.map(({ reason }) => reason))],
        slack: [new RegExp(`(WARNING|CRITICAL) ${table}:`).test(slackText), slackText.includes(`RECOVERED ${table}:`)],
      };
    };
    const whole = { incidents: 1, sns: ['opened', 'recovered'], slack: [true, true] };
    expect({
      seed,
      units: sum(stack.stored('heat').flatMap(({ windows }) => windows.flatMap(({ seconds }) => toDense(seconds)))),
      peaks: [
        ...new Set(
          stack
            .alerts()
            .flatMap(({ findings }) => findings.flatMap(({ peakUnitsPerSecond }) => peakUnitsPerSecond ?? [])),
        ),
      ],
      heated: outcome('heated'),
      starved: outcome('starved'),
      kept: stack.stored('incident').length,
    }).toEqual({ seed, units: 44, peaks: [4], heated: whole, starved: whole, kept: 2 });
  }
  expect(allCrashes).toBeGreaterThan(500);
});
