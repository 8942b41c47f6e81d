import fc from 'fast-check';
import { adviceFor, hourlySpike, NOW_MS, usage, WEEK_MINUTES } from '../support/advice.ts';
import { DAY, gsi, HOUR, info, range, series } from '../support/builders.ts';

const lastHour = (name, value, options) =>
  series(
    name,
    range(WEEK_MINUTES, (minute) => (minute >= WEEK_MINUTES - 60 ? value : null)),
    options,
  );
const iso = (atMs) => new Date(atMs).toISOString();
const hoursAgo = (...hours) => hours.map((ago) => ({ atMs: NOW_MS - ago * HOUR, to: 'on-demand' }));

test('a sum of 30,000 over 300 s is 100 a second, and the same traffic by the minute does not double it (M1)', () => {
  const coarse = series(
    'ConsumedWriteCapacityUnits',
    range(WEEK_MINUTES / 5, () => 30_000),
    { period: 5 },
  );
  const both = { ...coarse, layers: [...coarse.layers, ...usage(0, 100, { minutes: 1000 })[1].layers] };
  for (const one of [coarse, both]) expect(adviceFor([one]).monthlyUsd.onDemand).toBe(164.25);
});

test('an on-demand table at 1 read a second stays as it is, with no findings (M2)', () => {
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

test.each([[[]], [['WriteProvisionedThroughputThrottleEvents']]])(
  'capacity is not cut when consumption falls while requests throttle (%j) (M3)',
  (reasons) => {
    const throttles = ['WriteThrottleEvents', ...reasons].map((name) => lastHour(name, 5000));
    const advice = adviceFor([...usage(900, (minute) => (minute < WEEK_MINUTES - 60 ? 900 : 100)), ...throttles], {
      info: info('orders', { capacity: [1000, 1000] }),
    });
    expect(advice.plan[0].write.min).toBeGreaterThanOrEqual(1000);
    expect(advice.findings.map(({ kind }) => kind)).not.toContain('over-provisioned');
    expect(advice.action).toBe(reasons.length > 0 ? 'retune' : 'keep');
  },
);

test('key-range throttles at 1,100 of 10,000 WCU are a hot partition, not a lack of capacity (M4)', () => {
  const throttles = ['WriteThrottleEvents', 'WriteKeyRangeThroughputThrottleEvents'].map((name) =>
    lastHour(name, 60_000),
  );
  const advice = adviceFor([...usage(5, 1100), ...throttles], { info: info('orders', { capacity: [10, 10_000] }) });
  expect(advice.findings[0]).toMatchObject({
    cause: 'key-range',
    title: expect.stringContaining('hot partition'),
    doNow: expect.arrayContaining([{ text: expect.stringContaining('More capacity or on-demand will not help') }]),
  });
  expect([advice.verdict, advice.working[1].peakUnitsPerSecond]).toEqual(['provisioned', 1100]);
});

test('a GSI that throttles is the cause of its table throttling (M5)', () => {
  const metrics = [
    ...usage(5, 5),
    lastHour('WriteThrottleEvents', 900),
    lastHour('WriteThrottleEvents', 900, { index: 'gsi' }),
  ];
  expect(adviceFor(metrics).findings.filter(({ kind }) => kind === 'throttling')).toMatchObject([
    { index: 'gsi', severity: 'critical' },
  ]);
});

test('no consumed points are idle; points that could not be read are unknown (M8)', () => {
  const empty = usage(0, 0, { minutes: 0 });
  const table = { info: info('orders', { capacity: [1, 500] }) };
  expect(adviceFor(empty, table)).toMatchObject({
    verdict: 'on-demand',
    findings: [{ kind: 'idle-table', monthlyUsd: 237.34, redesign: [expect.stringContaining('Glacier')] }],
  });
  expect(
    adviceFor(
      empty.map((one) => ({ ...one, failure: 'access denied' })),
      table,
    ),
  ).toMatchObject({ verdict: 'undecided', plan: null, findings: [], reason: expect.stringContaining('access denied') });
});

test('a flat 100 reads and 100 writes a second are cheaper provisioned (A1)', () => {
  const { verdict, action, monthlyUsd } = adviceFor(usage(100, 100));
  expect([verdict, action, monthlyUsd.current, monthlyUsd.onDemand]).toEqual(['provisioned', null, null, 197.1]);
  expect(monthlyUsd.provisioned).toBeGreaterThanOrEqual(56.94);
  expect(monthlyUsd.provisioned).toBeLessThanOrEqual(90);
});

test('an hourly spike is never given 143 WCU (A2)', () => {
  const advice = adviceFor(usage(0, hourlySpike), { info: info('orders', { capacity: [1, 143] }) });
  expect(advice).toMatchObject({ verdict: 'on-demand', action: 'switch', refusedShare: 0 });
  expect([advice.plan[0].write.min > 500, advice.options[0].refusedShare, advice.savingMonthlyUsd < 0]).toEqual([
    true,
    expect.closeTo(0.24, 2),
    true,
  ]);
});

test('steady writes and spiky reads get one mode for the table and its GSIs (A4)', () => {
  const advice = adviceFor([...usage(hourlySpike, 500), ...usage(hourlySpike, 500, { index: 'gsi' })], {
    info: info('orders', { gsis: [gsi('gsi', 'a')] }),
  });
  expect([advice.verdict, advice.plan.map(({ index }) => index), advice.refusedShare]).toEqual([
    'provisioned',
    [null, 'gsi'],
    0,
  ]);
});

test('5 hours after going on-demand, only the once-daily rule delays a switch back (A5)', () => {
  const under = (switchRule) =>
    adviceFor(usage(100, 100), {
      info: info('orders', { toOnDemandMs: NOW_MS - 5 * HOUR }),
      config: { advice: { switchRule } },
    });
  expect(under('once-daily')).toMatchObject({
    action: 'wait',
    notBefore: iso(NOW_MS + 19 * HOUR),
    wayBackAt: iso(NOW_MS + 43 * HOUR),
    warnings: expect.arrayContaining([expect.stringContaining('AWS allows it now')]),
  });
  expect(under('aws')).toMatchObject({ action: 'switch', notBefore: null, wayBackAt: iso(NOW_MS) });
});

test('a fifth switch to on-demand waits until the first is 24 hours old (A6)', () => {
  const table = info('orders', { capacity: [1, 3000], toOnDemandMs: NOW_MS - HOUR + 300 });
  const advice = adviceFor(usage(0, hourlySpike), {
    info: table,
    switches: hoursAgo(23, 10, 5, 1),
    config: { advice: { switchRule: 'aws' } },
  });
  expect(advice).toMatchObject({
    verdict: 'on-demand',
    action: 'wait',
    notBefore: iso(NOW_MS + HOUR),
    meanwhile: { commands: expect.any(Array) },
  });
});

test('advice never proposes a switch that the rule forbids', () => {
  const [flat, spiky] = [usage(100, 100), usage(0, hourlySpike)];
  fc.assert(
    fc.property(
      fc.constantFrom('once-daily', 'aws'),
      fc.uniqueArray(fc.integer({ min: 0, max: 40 }), { maxLength: 7 }),
      fc.boolean(),
      (switchRule, hours, isOnDemand) => {
        const table = info('orders', isOnDemand ? {} : { capacity: [1, 3000] });
        const { action, notBefore } = adviceFor(isOnDemand ? flat : spiky, {
          info: table,
          switches: hoursAgo(...hours),
          config: { advice: { switchRule } },
        });
        const allowedAt = (atMs) =>
          hoursAgo(...hours).filter((earlier) => atMs - earlier.atMs < DAY).length <
          (switchRule === 'once-daily' ? 1 : isOnDemand ? 99 : 4);
        return action === 'switch'
          ? allowedAt(NOW_MS)
          : action === 'wait' && allowedAt(Date.parse(notBefore)) && !allowedAt(Date.parse(notBefore) - 1);
      },
    ),
    { numRuns: 40 },
  );
});
