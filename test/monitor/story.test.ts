import { newStory, totalsOf, withEvents, withMinutes } from '../../shared/monitor/story.ts';
import { isKnownTrouble, withTroubles } from '../../shared/monitor/troubles.ts';
import { range, series } from '../support/builders.ts';
import { at, findingOf, spanOf } from './live.ts';

const look = (story, until, metrics, rest = {}) =>
  withMinutes(story, [], { span: spanOf(until - 10, until), metrics, metricsFromMs: 0, isRead: true, ...rest });
const writes = (values, index = null) => series('WriteThrottleEvents', values, { index });
const START = newStory(at(0));

test('reads and writes of the table and its GSIs add up, and a write that a GSI refused counts once', () => {
  const reads = series('ReadThrottleEvents', [7, 7], { index: 'a' });
  const totals = (...metrics) => totalsOf(look(START, 2, metrics));
  expect(totals(writes([900, 0]), writes([600, 0], 'a'), writes([300, 5], 'b'), reads)).toEqual({
    throttles: 919,
    minutes: 2,
  });
  expect([
    totals(writes([900]), writes([10], 'a'), reads).throttles,
    totals(writes([10]), writes([900], 'a')).throttles,
  ]).toEqual([914, 900]);
});

test('a minute that is read again is revised, not added', () =>
  expect(totalsOf([[600], [6000], [0]].reduce((story, values) => look(story, 1, [writes(values)]), START))).toEqual({
    throttles: 6000,
    minutes: 1,
  }));

test('none is a total only where it was measured', () => {
  const partly = { isRead: false };
  expect(
    [
      look(START, 1, []),
      look(START, 1, [writes([])], partly),
      look(START, 1, [writes([])]),
      look(START, 1, [writes([4])], partly),
    ].map(totalsOf),
  ).toEqual([null, null, { throttles: 0, minutes: 0 }, { throttles: 4, minutes: 1 }]);
});

test('totals are partial for good once minutes were out of reach', () => {
  const counted = look(START, 5, [writes([1])]);
  const after = (metricsFrom, isRead = true) =>
    look(counted, 30, [writes([])], { metricsFromMs: at(metricsFrom), isRead });
  expect(
    [after(5), after(6), after(6, false), look(after(6), 31, [writes([])])].map(({ isPartial }) => isPartial),
  ).toEqual([false, true, false, true]);
  expect(look(after(5), 12, [writes([])]).countedUntilMs).toBe(at(30));
});

test('an incident of days keeps its totals, its latest minutes, and both ends of its timeline', () => {
  const metrics = [writes(range(1000, () => 2))];
  const story = look(look(START, 900, metrics), 1000, metrics);
  expect([totalsOf(story), story.minutes.length, story.minutes[0][0]]).toEqual([
    { throttles: 2000, minutes: 1000 },
    840,
    at(160),
  ]);
  const times = (length) =>
    withEvents(
      START,
      range(length, (i) => ({ atMs: length - 1 - i })),
    ).timeline.map(({ atMs }) => atMs);
  expect([times(40), times(100)]).toEqual([range(40), [...range(30), ...range(30, (i) => 70 + i)]]);
});

test('a finding is known if trouble of its stage, at least as severe, covers its end', () => {
  const troubles = withTroubles(withTroubles([], [findingOf(spanOf(5, 6))]), [
    findingOf(spanOf(9, 10)),
    findingOf({ ...spanOf(20, 21), severity: 'critical' }),
  ]);
  const isKnown = (until, rest) => isKnownTrouble(troubles, findingOf({ untilMs: at(until), ...rest }));
  expect([5, 6, 8, 10, 11, 21].map((until) => isKnown(until))).toEqual([false, true, true, true, false, true]);
  expect([isKnown(6, { severity: 'critical' }), isKnown(6, { kind: 'throttling' })]).toEqual([false, false]);
});
