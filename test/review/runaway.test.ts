import { NOTHING_PREPAID } from '../../shared/advice/charges.ts';
import { steadyUseOf } from '../../shared/fleet/steady-use.ts';
import { adviceFor, advisedFor, containing, quotasOf, usage } from '../support/advice.ts';
import { DAY, gsi, info, START_MS } from '../support/builders.ts';

const DAYS = 21;
const minutes = DAYS * 1440;
const daily = (minute) => 1370 * (1 - 0.3 * Math.cos((2 * Math.PI * minute) / 1440));
/** From so many hours before the end until so many. */
const tripled =
  (from, until = 0, usual = daily) =>
  (minute) =>
    Math.round(usual(minute) * (minute >= minutes - 60 * from && minute < minutes - 60 * until ? 3 : 1));
const advice = (rate, { table, ...rest } = {}) =>
  adviceFor(usage(0, rate, { minutes }), { days: DAYS, info: info('orders', table), ...rest });
const spikeOf = ({ findings }) => findings.find(({ kind }) => kind === 'spend-spike');
const calm = advice(tripled(0));

describe('while the cost is raised', () => {
  test.each([8, 24, 72, 150])('after %d hours it is a warning, and no change or saving is advised', (hours) => {
    expect(calm).toMatchObject({ action: 'switch', verdict: 'provisioned' });
    const raised = advice(tripled(hours));
    expect(spikeOf(raised)).toMatchObject({ severity: 'warning' });
    expect(raised).toMatchObject({ action: 'keep', change: null, isHeld: true, alternatives: [] });
    expect(raised).toMatchObject({ savingMonthlyUsd: 0, smallSavingMonthlyUsd: 0, thinnerMargin: null });
    expect(raised.reason).toContain('Its cost has left its pattern');
    expect(raised.monthlyUsd.current).toBeCloseTo(calm.monthlyUsd.current, 0);
  });

  test('metrics without a description show it too, with no command', () => {
    const raised = advice(tripled(72), { info: null });
    expect(spikeOf(raised).title).toBe('Its cost has jumped by $148 a day');
    expect(JSON.stringify(raised)).not.toContain('update-table');
    expect(raised.savingMonthlyUsd).toBe(0);
  });
});

test('once it has ended, the saving is no larger than without it, and the plan still serves it', () => {
  const after = advice(tripled(120, 48));
  expect(spikeOf(after)).toMatchObject({ severity: 'info', doNow: [] });
  expect(after.monthlyUsd.onDemand).toBeCloseTo(calm.monthlyUsd.onDemand, 0);
  expect(after.savingMonthlyUsd).toBeLessThanOrEqual(calm.savingMonthlyUsd);
  expect(after.working.at(-1).peakUnitsPerSecond).toBeGreaterThan(5000);
  expect(after.notes).toEqual(containing('leaves out the jump from 18 Nov 2026'));
});

test('after a week it is the pattern', () => expect(spikeOf(advice(tripled(200)))).toBeUndefined());

test('nothing is committed to while it goes on', () => {
  const input = { days: 35, info: info('orders') };
  const useOf = (times) => {
    const metrics = usage(0, (minute) => (minute > 32 * 1440 ? times : 1) * 1370, { minutes: 35 * 1440 });
    return steadyUseOf(advisedFor(metrics, input).advice, {
      region: 'us-east-1',
      metrics,
      replicas: [],
      headroom: NOTHING_PREPAID,
    });
  };
  expect(useOf(1).floors).not.toEqual([]);
  expect(useOf(3)).toMatchObject({ floors: [], onDemand: null });
});

describe('the maximum that has a command', () => {
  const ceilingOf = (...args) => spikeOf(advice(...args)).doNow[1];
  const unitsOf = ({ command }) => Number(/RequestUnits=(\d+)/.exec(command)[1]);
  const capped = (units) => ({ table: { OnDemandThroughput: { MaxWriteRequestUnits: units } } });

  test("serves twice the day's peak at the raised level, although the rise was seen only by night", () =>
    expect(unitsOf(ceilingOf(tripled(7)))).toBeGreaterThanOrEqual(2 * 3 * 1.3 * 1370));

  test('lowers a higher one, and its way back restores that', () =>
    expect(ceilingOf(tripled(24), capped(30_000)).wayBack).toContain('MaxWriteRequestUnits=30000'));

  test("serves a global table's busiest Region", () => {
    const replicas = [{ region: 'eu-west-1', metrics: usage(9000, 0, { minutes }) }];
    const table = info('orders', { Replicas: [{ RegionName: 'eu-west-1' }] });
    const metrics = usage(
      tripled(24, 0, () => 2000),
      0,
      { minutes },
    );
    const spike = spikeOf(adviceFor(metrics, { days: DAYS, info: table, replicas }));
    expect(spike.region).toBe('us-east-1');
    expect(unitsOf(spike.doNow[1])).toBeGreaterThanOrEqual(18_000);
  });

  const sale = { multiple: 8, at: new Date(START_MS + 30 * DAY).toISOString(), for: '1d' };
  const climbing = (minute) => Math.round(1370 * Math.max(1, 1.5 ** ((minute - minutes + 360) / 60)));
  test.each([
    ['a lower one is set', tripled(24), capped(6000), 'present limit'],
    ['it would pass the quota', tripled(24), { quotas: quotasOf(8000) }, 'present limit'],
    ['an event is ahead', tripled(24), { config: { events: [sale] } }, 'an event is planned'],
    ['the traffic still climbs', climbing, {}, 'still climbing'],
    ['a replica was not read', tripled(24), { table: { Replicas: [{ RegionName: 'eu-west-1' }] } }, 'too little'],
  ])('is withheld when %s', (_, rate, options, why) =>
    expect(ceilingOf(rate, options)).toEqual({ text: expect.stringContaining(why) }),
  );

  test('is withheld from an index that is building', () => {
    const table = info('orders', { gsis: [gsi('by-status', 'status', 'ALL', { status: 'CREATING' })] });
    const metrics = [...usage(0, 100, { minutes }), ...usage(0, tripled(24), { minutes, index: 'by-status' })];
    expect(spikeOf(adviceFor(metrics, { days: DAYS, info: table })).doNow[1].command).toBeUndefined();
  });
});
