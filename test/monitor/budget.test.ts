import { parseConfig } from '../../shared/config/schema.ts';
import { planSpending, totalUsage } from '../../shared/monitor/budget.ts';
import { recentSpan, sweepAt } from '../../shared/monitor/polling.ts';
import { digestReaders } from '../../shared/monitor/routes.ts';
import { defaultBudgetUsd, estimateRunningCost, FULL_PACE } from '../../shared/monitor/running-cost.ts';
import { hasNewLimits, isClose, isDue, spanToRead, turnAfter } from '../../shared/monitor/survey-turns.ts';
import { HOUR, MINUTE, range, START_MS } from '../support/builders.ts';

const cents = (usd) => Math.round(usd * 100);

describe('the plan for 200 tables with 400 GSIs', () => {
  const fleet = { resources: 600, shards: 10, polling: 'auto' };
  const plan = (budget, atMost = 4, counted = {}) =>
    planSpending(
      parseConfig({ budget }),
      fleet,
      { likely: 4, atMost },
      { ...totalUsage([], 0), ...counted },
      FULL_PACE,
    );

  test('slows calm tables, then advice, and the sweep last', () => {
    const paces = range(200, (i) => plan(30 - i / 10).pace);
    const firstSlowed = (name) => paces.findIndex((pace) => pace[name] > FULL_PACE[name]);
    const order = ['calmHours', 'adviceDays', 'sweepMinutes'].map(firstSlowed);
    expect([order[0] > 0, order[0] < order[1], order[1] < order[2]]).toEqual([true, true, true]);
  });

  test.each([4, 40, 400, 1200])("is within the owner's budget when %i metrics exist", (atMost) => {
    const { monthlyUsd, isOver } = plan(35, atMost);
    expect([monthlyUsd.atMost <= 35, isOver]).toEqual([true, false]);
  });

  test('slows nothing without a budget, and is over the default only by its likely cost', () => {
    expect(plan(undefined, 1200)).toMatchObject({ pace: FULL_PACE, isOver: false });
    expect(plan(undefined, 4, { metrics: 600_000 })).toMatchObject({ pace: FULL_PACE, isOver: true });
  });

  test('makes room for what incidents have cost', () =>
    expect(plan(35, 40, { metrics: 300_000 }).pace.sweepMinutes).toBeGreaterThan(plan(35, 40).pace.sweepMinutes));

  test('prices a lasting incident in full once a week of it is counted, and a day of it at a seventh', () => {
    // Six metrics a minute for 730 hours, at $0.01 a thousand, are $2.63.
    const addedUsd = (days) =>
      plan(100, 4, { metrics: 6 * 1440 * days }).monthlyUsd.atMost - plan(100).monthlyUsd.atMost;
    expect([cents(addedUsd(7)), cents(addedUsd(1))]).toEqual([263, 38]);
  });

  test("adds the time spent on the probe's logs", () => {
    // 2.5 seconds of 1 GB in each of a month's 43,800 minutes, at $0.0000133334 a GB-second.
    const [idle, reading] = [0, 2500 * 1440 * 7].map((logsMs) => plan(100, 4, { logsMs }).monthlyUsd);
    expect([cents(reading.likely - idle.likely), cents(reading.atMost - idle.atMost)]).toEqual([146, 146]);
  });

  test('keeps its pace for a user who has seen the bill', () =>
    expect(plan({ monthlyUsd: 35, assume: 'likely' }, 1200).pace).toEqual(FULL_PACE));

  test('says when even the slowest pace is too dear', () =>
    expect(plan(2)).toMatchObject({ isOver: true, pace: { sweepMinutes: 60 } }));
});

test('the estimate, worked by hand at $0.0073 a month for one metric an hour', () => {
  const fleet = { resources: 600, closeResources: 100, shards: 10, polling: 'auto' };
  const partsAt = (pace, analysed) => Object.values(estimateRunningCost(fleet, pace, analysed).parts).map(cents);
  expect(partsAt(FULL_PACE, 10)).toEqual([360, 438, 353, 219, 600]);
  expect(partsAt({ calmHours: 20, adviceDays: 3, closeHours: 4, sweepMinutes: 6 }, 20)).toEqual([
    360, 146, 110, 73, 600,
  ]);
  expect(cents(estimateRunningCost({ ...fleet, polling: 'direct' }).parts['watching throttles'])).toBe(52_560);
  expect(defaultBudgetUsd(fleet)).toBe(35);
});

describe('a fleet that costs $3.44 without its sweeps, which cost $8.76 at full pace', () => {
  const fleet = { resources: 0, shards: 0, polling: 'insights' };
  // 60 metrics an hour over a week.
  const counted = { ...totalUsage([], 0), metrics: 11_080, paced: 1000 };
  const plan = (budget, sweepMinutes, analysed = { likely: 10, atMost: 20 }) =>
    planSpending(parseConfig({ budget }), fleet, analysed, counted, { ...FULL_PACE, sweepMinutes });

  test.each([
    [13.6, 1, 1],
    [13.5, 1, 2],
    [14.3, 2, 2],
    [14.4, 2, 1],
  ])('with $%s after sweeps every %i minutes, it sweeps every %i', (budget, earlier, minutes) =>
    expect(plan(budget, earlier).pace.sweepMinutes).toBe(minutes),
  );

  test('it gives both figures, and the budget that would slow nothing', () => {
    const { monthlyUsd, ...rest } = plan(10, 1);
    expect([cents(monthlyUsd.likely), cents(monthlyUsd.atMost)]).toEqual([563, 782]);
    expect(rest).toMatchObject({ fullPaceBudgetUsd: 15, isDefaultBudget: false, isOver: false });
    expect([plan(3.6, 1).isOver, plan(3.5, 1).isOver]).toEqual([false, true]);
    expect(plan(undefined, 1, null)).toMatchObject({ isDefaultBudget: true, monthlyUsd: { atMost: null } });
  });
});

test('usage adds up, from the earliest', () => {
  const one = (n) => ({
    logsMs: 7 * n,
    sinceMs: n,
    metrics: n,
    paced: 2 * n,
    analysed: { likely: 3 * n, atMost: 4 * n },
  });
  expect(totalUsage([one(2), one(1)], 9)).toEqual({ ...one(3), sinceMs: 1 });
});

test('a slowed sweep comes despite jitter, and reaches back to the last', () => {
  const dueAfter = (minutes, every) => sweepAt(START_MS + minutes * MINUTE, START_MS, every).isDue;
  expect([dueAfter(0, 1), dueAfter(4.4, 5), dueAfter(4.5, 5)]).toEqual([true, false, true]);
  expect(recentSpan(START_MS).fromMs - recentSpan(START_MS, { minutes: 5 }).fromMs).toBe(4 * MINUTE);
});

describe("a table's turn in the survey", () => {
  const turn = turnAfter(undefined, true, START_MS);
  const at = (hours) => START_MS + hours * HOUR;
  const table = ({ id = 'a', mode = 'on-demand', read = null, write = null, max = 9 } = {}) => ({
    info: { id, mode, resources: [{ index: null, onDemandMax: { read, write } }] },
    scaling: [{ index: null, operation: 'read', range: { max } }],
  });

  test('comes hourly when it is close, and otherwise twice a day', () => {
    const cases = [
      [0.4, true],
      [0.5, true],
      [11.4, false],
      [11.5, false],
    ];
    expect(cases.map(([hours, close]) => isDue(turn, close, FULL_PACE, at(hours)))).toEqual([false, true, false, true]);
    expect(isDue(undefined, false, FULL_PACE, at(0))).toBe(true);
  });

  test('it is close for 26 hours, or for good with an on-demand maximum', () => {
    const calm = turnAfter(turn, false, at(1));
    expect([isClose(table(), calm, at(25.9)), isClose(table(), calm, at(26))]).toEqual([true, false]);
    expect([{}, { read: 5 }, { write: 5 }].map((one) => isClose(table(one), undefined, at(0)))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test('reads all the time since the last, up to a day', () => {
    const minutesAfter = (hours) => (at(hours) - spanToRead(turn, at(hours)).fromMs) / MINUTE;
    expect([0, 1, 8, 99].map(minutesAfter)).toEqual([80, 80, 500, 1460]);
  });

  test('cannot wait when its limits change', () => {
    const changes = [{}, { id: 'b' }, { mode: 'provisioned' }, { read: 1 }, { write: 1 }, { max: 1 }];
    expect(changes.map((one) => hasNewLimits(table(one), table()))).toEqual([false, true, true, true, true, true]);
    expect(hasNewLimits(table(), undefined)).toBe(true);
  });
});

test.each([
  [true, { sns: ['*'], team: ['a', 'b'] }],
  [false, { team: ['a', 'b'] }],
])("with the fleet's digest %s, a route that asks for one gets its own tables", (digest, readers) => {
  const routes = [
    { tables: ['a'], to: ['team'], digest: true },
    { tables: ['b'], to: ['team'], digest: true },
    { tables: ['c'], to: ['pager'], digest: false },
  ];
  expect(Object.fromEntries(digestReaders({ alerts: { digest, routes } }, ['sns']))).toEqual(readers);
});
