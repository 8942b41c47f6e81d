import { fleetHeadline } from '../../shared/report/ranking.ts';
import { verdictText } from '../../shared/review/wording.ts';
import { adviceFor, hourlySpike, provisioned, target, usage, WEEK_MINUTES } from '../support/advice.ts';
import { printed } from '../support/advice-scenes.ts';
import { gsi, info, range, series } from '../support/builders.ts';

test('an on-demand table at 1 read a second stays as it is, with no findings', () => {
  const advice = adviceFor(usage(1, 0), { info: info() });
  expect(advice).toMatchObject({
    verdict: 'on-demand',
    action: 'keep',
    findings: [],
    monthlyUsd: { current: 0.33, onDemand: 0.33 },
  });
  expect(JSON.stringify(advice, (_, value) => (Number.isNaN(value) || value === Infinity ? 'NaN' : value))).not.toMatch(
    /NaN|∞/,
  );
});

test('a flat 100 reads and 100 writes a second are cheaper provisioned', () => {
  const { verdict, action, monthlyUsd } = adviceFor(usage(100, 100));
  expect([verdict, action, monthlyUsd.current, monthlyUsd.onDemand]).toEqual(['provisioned', null, null, 197.1]);
  expect(monthlyUsd.provisioned).toBeGreaterThanOrEqual(56.94);
  expect(monthlyUsd.provisioned).toBeLessThanOrEqual(90);
});

test('an hourly spike is never given 143 WCU', () => {
  const advice = adviceFor(usage(0, hourlySpike), { info: info('orders', { capacity: [1, 143] }) });
  expect(advice).toMatchObject({ verdict: 'on-demand', action: 'switch', refusedShare: 0 });
  expect([advice.plan[0].write.min > 500, advice.options[0].refusedShare, advice.savingMonthlyUsd < 0]).toEqual([
    true,
    expect.closeTo(0.24, 2),
    true,
  ]);
});

test('steady writes and spiky reads get one mode for the table and its GSIs', () => {
  const advice = adviceFor([...usage(hourlySpike, 500), ...usage(hourlySpike, 500, { index: 'gsi' })], {
    info: info('orders', { gsis: [gsi('gsi', 'a')] }),
  });
  expect([advice.verdict, advice.plan.map(({ index }) => index), advice.refusedShare]).toEqual([
    'provisioned',
    [null, 'gsi'],
    0,
  ]);
});

test('fixed capacity is the plan where short spikes only make auto scaling overshoot', () => {
  const advice = adviceFor(
    usage(0, (minute) => (minute % 30 < 2 ? 700 : 200)),
    { info: info() },
  );
  expect(advice).toMatchObject({ action: 'switch', plan: [{ write: { targetPercent: null } }] });
  expect(advice.change.commands.join()).not.toContain('WriteCapacityUnits --min');
});

test('no option that holds is cheaper than the advice', () => {
  const { options, verdict } = adviceFor(
    usage(0, (minute) => (minute % 60 < 2 ? 1500 : 200)),
    { info: info() },
  );
  const holding = options.filter(({ stressedRefusedShare }) => stressedRefusedShare <= 0.001);
  expect([verdict, Math.min(...holding.map(({ monthlyUsd }) => monthlyUsd))]).toEqual(['on-demand', 399.68]);
});

test('small savings are added up, and one that the free tier could erase says so', () => {
  const small = adviceFor(usage(1 / 30, 0.01), { info: provisioned(5, 5) });
  expect(fleetHeadline(range(8, () => small))).toContain('8 could save $22.56 a month in all');
  const free = adviceFor(
    usage(1, (minute) => (minute % 60 < 2 ? 20 : 1)),
    { info: provisioned(25, 25) },
  );
  expect([verdictText(free), free.warnings[0]]).toEqual([
    expect.stringContaining('unless the free tier'),
    expect.stringContaining('a month more'),
  ]);
  expect(adviceFor(usage(1, 1), { info: provisioned(900, 900) }).mayBeFreeTier).toBe(false);
});

test('a rejected plan is neither shown as the plan nor reserved', () => {
  const table = { info: provisioned(1, 143), scaling: [target('write', 143, 4000)] };
  const advice = adviceFor(
    [...usage(0, hourlySpike, { minutes: 4 * WEEK_MINUTES }), series('WriteThrottleEvents', [])],
    { ...table, days: 28 },
  );
  expect([advice.action, advice.isPlanAdvised, advice.plan[0].write.min > 500]).toEqual(['keep', false, true]);
  expect(advice.working.at(-1).steadyUnits).toBe(143);
  expect(printed(advice)).not.toMatch(/\bplan +\$|Plan/);
});

test('a flat 92 on 100 fixed has one recommendation', () => {
  const advice = adviceFor(usage(0, 92), { info: provisioned(1, 100) });
  expect([advice.action, advice.findings.flatMap(({ doNow }) => doNow)]).toEqual(['keep', []]);
});

test('a replica without prices leaves its table undecided, with no total', () => {
  const table = info('orders', { Replicas: [{ RegionName: 'xx-new-1' }] });
  expect(
    adviceFor(usage(5, 5), { info: table, replicas: [{ region: 'xx-new-1', metrics: usage(5, 5) }] }),
  ).toMatchObject({
    verdict: 'undecided',
    reason: expect.stringContaining('prices.regions.xx-new-1'),
    monthlyUsd: { current: null, onDemand: null },
  });
});
