import { SLOW, simulate } from '../../shared/capacity/simulate.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import {
  adviceFor,
  containing,
  provisioned,
  recordedWrites,
  stepping,
  target,
  usage,
  WEEK_MINUTES,
} from '../support/advice.ts';
import { info, range, START_MS } from '../support/builders.ts';

const scaling = [target('write', 900, 1200)];
const flatUnder = (advice, rest) =>
  adviceFor(usage(0, 100), { info: provisioned(1, 900), scaling, config: { advice }, ...rest });
const slowShare = (rateAt, settings, minutes = WEEK_MINUTES) =>
  simulate({ rates: Float64Array.from(range(minutes, rateAt)), startMinute: START_MS / 60_000 }, settings, {
    world: SLOW,
  }).refusedShare;

test('the plan shows what it survives, and how far traffic can fall', () => {
  // 143 units cost $67.85 and one read unit $0.09, which is 41% of on-demand's $164.25.
  expect(flatUnder({}).margins).toEqual({ survivesMultiple: 1.7, breakEvenFall: 0.58 });
});

test.each([
  ['flat', () => 100],
  ['stepping', stepping],
  ['growing', (minute) => 100 + minute / 50],
])('by default, a plan for %s traffic has a target of at most 70%% and serves half as much again', (_, rateAt) => {
  const [{ write }] = adviceFor(usage(0, rateAt), { info: provisioned(1, 5000) }).plan;
  const surgeAt = (hour) => (minute) => rateAt(minute) * (Math.floor(minute / 60) === hour ? 1.5 : 1);
  expect(write.targetPercent ?? 0).toBeLessThanOrEqual(70);
  expect(range(24, (hour) => slowShare(surgeAt(144 + hour), write))).toEqual(range(24, () => 0));
});

test('says what the thinnest margin would save, unless the owner has chosen a margin', () => {
  const [usual, thin] = [flatUnder({}), flatUnder({ survive: '1x', maxTarget: '90%' })];
  expect(usual.thinnerMargin).toEqual({
    savingMonthlyUsd: expect.closeTo(thin.savingMonthlyUsd - usual.savingMonthlyUsd, 2),
    survivesMultiple: thin.survivesMultiple,
  });
  expect([thin.plan[0].write.targetPercent, thin.thinnerMargin]).toEqual([90, null]);
});

test('a table that works is not told to pay more for the default margin', () =>
  expect(flatUnder({}, { info: provisioned(1, 112), scaling: [] }).action).toBe('keep'));

test('maxTarget caps the plan, and a target above it is retuned even at a cost', () => {
  expect(flatUnder({ maxTarget: '50%' }).plan[0].write.targetPercent).toBe(50);
  const tight = flatUnder({ maxTarget: 50 }, { info: provisioned(1, 143), scaling: [target('write', 1, 1200)] });
  expect([tight.action, tight.savingMonthlyUsd < 0, tight.reason]).toEqual([
    'retune',
    true,
    expect.stringContaining('above the 50%'),
  ]);
});

test('survive buys a plan that serves that surge', () => {
  const surge = (minute) => (minute >= 600 && minute < 660 ? 250 : 100);
  const [plain, sturdy] = [flatUnder({}), flatUnder({ survive: '2.5x' })];
  expect([slowShare(surge, plain.plan[0].write) > 0, slowShare(surge, sturdy.plan[0].write)]).toEqual([true, 0]);
  expect(sturdy.survivesMultiple).toBeGreaterThanOrEqual(2.5);
  expect(flatUnder({ survive: 10 }).verdict).toBe('on-demand');
});

describe('a cap that the owner set', () => {
  const maxOf = ({ plan }) => plan[0].write.max;
  const capped = (units) => ({
    info: info('orders', { OnDemandThroughput: { MaxWriteRequestUnits: units } }),
    scaling: [],
  });

  test('stays in a change that only saves money, in either mode', () => {
    const idle = adviceFor(usage(0, 0), { info: provisioned(1, 900), scaling });
    expect([maxOf(flatUnder({})), maxOf(flatUnder({}, capped(1000)))]).toEqual([1200, 1000]);
    expect([idle.verdict, idle.change.commands]).toEqual(['on-demand', containing('MaxWriteRequestUnits=1200')]);
    expect(flatUnder({}).warnings.join()).not.toContain('lifts');
  });

  test('rules out on-demand where only burst credit keeps the peaks under it', () => {
    const spike = (minute) => (minute % 60 === 30 ? 1500 : 10);
    const under = (advice) => adviceFor(usage(0, spike), { info: provisioned(1, 900), scaling, config: { advice } });
    expect([under({}).verdict, under({ keepMaximum: false }).verdict]).toEqual(['provisioned', 'on-demand']);
  });

  test('is lifted as far as the traffic needs, unless the owner insists', () => {
    const tight = { info: provisioned(1, 80), scaling: [target('write', 1, 80)] };
    const lifted = flatUnder({}, tight);
    expect([maxOf(lifted), lifted.warnings]).toEqual([150, containing('writes of orders from 80 to 150')]);
    expect(maxOf(flatUnder({ keepMaximum: true }, tight))).toBe(80);
  });

  test('is lifted to the quota if the owner asks', () =>
    expect(flatUnder({ keepMaximum: false }).warnings).toEqual(containing('writes of orders from 1,200 to 40,000')));

  test('is not fixed capacity, unless the owner says so', () => {
    const commandsUnder = (advice) =>
      adviceFor(usage(0, 0), { info: provisioned(1, 900), config: { advice } }).change.commands.join();
    expect(commandsUnder({})).not.toContain('MaxWriteRequestUnits');
    expect(commandsUnder({ keepMaximum: true })).toContain('MaxWriteRequestUnits=900');
  });
});

test('an override sets the risk of some tables', () => {
  const targetOf = (tables) =>
    flatUnder({}, { config: { overrides: [{ tables, maxTarget: 60 }] } }).plan[0].write.targetPercent;
  expect([targetOf('ord*'), targetOf('other')]).toEqual([60, 70]);
});

test.each([
  [{ maxTarget: 0.7 }, 'from 20% to 90%'],
  [{ survive: '0.5x' }, 'between 1x and 1000x'],
  [{ keepMaximum: 'perhaps' }, 'true or false'],
])('%j is refused', (advice, message) => expect(() => parseConfig({ advice })).toThrow(message));

describe('a scheduled minimum', () => {
  const minutes = 2 * WEEK_MINUTES;
  const batchAt = (hourOf) => (minute) =>
    Math.floor((minute % 1440) / 60) === hourOf(Math.floor(minute / 1440)) ? 2000 : 50;
  const adviceOn = (rateAt, advice = {}) =>
    adviceFor(usage(0, rateAt, { minutes }), { days: 14, info: info(), config: { advice } });
  const offerOf = ({ alternatives }) => alternatives.find(({ kind }) => kind === 'scheduled-minimum');

  test.each([0, 2, 23])('is offered for a batch at %i:00, and is the plan with useSchedule', (hour) => {
    const batch = batchAt(() => hour);
    const [offer, used] = [offerOf(adviceOn(batch)), adviceOn(batch, { useSchedule: true })];
    expect([used.action, used.savingMonthlyUsd, used.plan[0].write]).toEqual([
      'switch',
      offer.savingMonthlyUsd,
      offer.plan[0].settings,
    ]);
    expect(slowShare(batch, used.plan[0].write, minutes)).toBe(0);
    expect(used.change.commands.filter((command) => command.includes('put-scheduled-action'))).toHaveLength(2);
  });

  test.each([
    ['fixed capacity', { min: 100, max: 100, targetPercent: null }, []],
    ['auto scaling', { min: 100, max: 1000, targetPercent: 70 }, [target('write', 100, 1000)]],
  ])('covers a job that %s throttles every night, and lowers nothing', (_, settings, scaling) => {
    const job = (minute) => (minute % 1440 >= 120 && minute % 1440 < 150 ? 600 : 70);
    const { metrics, units } = recordedWrites(job, settings, { minutes });
    const refused = {
      ...metrics.find(({ metric }) => metric === 'WriteThrottleEvents'),
      metric: 'WriteProvisionedThroughputThrottleEvents',
    };
    const config = { advice: { useSchedule: true } };
    const { plan, change } = adviceFor([...metrics, refused], {
      days: 14,
      info: provisioned(1, units),
      scaling,
      config,
    });
    expect(change.commands.filter((command) => command.includes('put-scheduled-action'))).toHaveLength(2);
    expect(slowShare(job, plan[0].write, minutes)).toBe(0);
    expect(plan[0].write.min).toBeGreaterThanOrEqual(100);
  });

  test('is not offered when the batch moved on a day that it was not fitted to', () =>
    expect(offerOf(adviceOn(batchAt((day) => (day === 12 ? 6 : 2))))).toBeUndefined());
});
