import { boundsOver, firingsIn, isPlayable } from '../../shared/capacity/schedule.ts';
import { SLOW, traceOf } from '../../shared/capacity/simulate.ts';
import { DAY, HOUR, MINUTE, range, START_MS } from '../support/builders.ts';

// START_MS is Monday 2 November 2026.
const times = (action, days = 7, fromMs = START_MS) =>
  firingsIn({ name: 'a', ...action }, { fromMs, untilMs: fromMs + days * DAY }).map((atMs) =>
    new Date(atMs).toISOString().slice(5, 16),
  );

test.each([
  [{ schedule: 'at(2026-11-03T06:00:00)' }, ['11-03T06:00']],
  [{ schedule: 'at(2026-11-03T06:00:00)', timeZone: 'Asia/Tokyo' }, ['11-02T21:00']],
  [{ schedule: 'cron(0 18 ? * SAT,SUN *)' }, ['11-07T18:00', '11-08T18:00']],
  [{ schedule: 'cron(0 18 ? * 2 *)' }, ['11-02T18:00']],
  [{ schedule: 'cron(0 18 ? * 6#1 2026)' }, ['11-06T18:00']],
  [{ schedule: 'cron(0 18 ? * MON 2027)' }, []],
  [{ schedule: 'cron(0/30 9 4 * ? *)' }, ['11-04T09:00', '11-04T09:30']],
  [{ schedule: 'cron(0 1 * * ? *)', endMs: START_MS + 2 * DAY }, ['11-02T01:00', '11-03T01:00']],
  [{ schedule: 'cron(0 1 * * ? *)', startMs: START_MS + 5.5 * DAY }, ['11-07T12:00', '11-08T01:00']],
  [{ schedule: 'rate(3 days)', createdMs: START_MS - DAY + HOUR }, ['11-04T01:00', '11-07T01:00']],
])('%j fires at %j', (action, expected) => expect(times(action)).toEqual(expected));

test('a time zone follows summer time, and L is the last day of the month', () => {
  const october = Date.UTC(2026, 9, 24);
  expect(times({ schedule: 'cron(0 9 * * ? *)', timeZone: 'Europe/Berlin' }, 2, october)).toEqual([
    '10-24T07:00',
    '10-25T08:00',
  ]);
  expect(times({ schedule: 'cron(0 23 L * ? *)' }, 40, october)).toEqual(['10-31T23:00', '11-30T23:00']);
});

test.each([
  { schedule: 'cron(0 18 * *)' },
  { schedule: 'cron(99 18 * * ? *)' },
  { schedule: 'cron(* * * * ? *)' },
  { schedule: 'rate(1 day)' },
  { schedule: 'at(soon)' },
  { schedule: 'cron(0 1 * * ? *)', timeZone: 'Mars/Olympus' },
])('%j cannot be played', (action) => expect(isPlayable(action)).toBe(false));

const NIGHT = [
  { name: 'up', schedule: 'cron(0 22 * * ? *)', min: 500 },
  { name: 'down', schedule: 'cron(0 2 * * ? *)', min: 10 },
];

test('a span starts with the bounds that the evening before left', () =>
  expect(boundsOver({ min: 10, max: 900, schedules: NIGHT }, { fromMs: START_MS, untilMs: START_MS + DAY })).toEqual([
    { minute: 0, min: 500, max: 900 },
    { minute: 120, min: 10, max: 900 },
    { minute: 1320, min: 500, max: 900 },
  ]));

test('a raised minimum lifts the capacity, later if AWS is slow, and a lowered one lowers nothing itself', () => {
  const demand = { rates: Float64Array.from(range(1440, () => 7)), startMinute: (START_MS + 12 * HOUR) / MINUTE };
  const changes = (targetPercent, options) => {
    const { capacity } = traceOf(demand, { min: 10, max: 900, targetPercent, schedules: NIGHT }, options);
    return [...capacity].flatMap((units, minute) =>
      minute > 0 && units !== capacity[minute - 1] ? [[minute, units]] : [],
    );
  };
  expect(changes(70)).toEqual([
    [600, 500],
    [844, 10],
  ]);
  expect(changes(70, { world: SLOW })).toEqual([
    [608, 500],
    [849, 10],
  ]);
  expect(changes(null)).toEqual([[600, 500]]);
});
