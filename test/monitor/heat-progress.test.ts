import { DEFAULT_THRESHOLDS } from '../../shared/config/schema.ts';
import { withoutOverlaps } from '../../shared/heat/shard-window.ts';
import { subjectOf } from '../../shared/model/finding.ts';
import {
  afterReading,
  heatCursorFrom,
  heatKnownUntilMs,
  lateMark,
  readingOrder,
  withOwed,
} from '../../shared/monitor/heat-progress.ts';
import {
  heatFrom,
  heatKnownAt,
  hotShardsOf,
  withMissing,
  withReply,
  worstHeat,
} from '../../shared/monitor/stream-heat.ts';
import { range, series } from '../support/builders.ts';
import { at, findingOf, foldedMinute, minuteOf, spanOf } from './live.ts';

const minutes = (all) => all.map(({ minuteMs }) => minuteOf(minuteMs));

function readAt(cursor, minute, marks = []) {
  const owing = withOwed(cursor, marks, at(minute)).cursor;
  const order = readingOrder(owing);
  return {
    read: minutes(order),
    cursor: afterReading(
      owing,
      order.map(({ minuteMs }) => minuteMs),
      at(minute),
    ),
  };
}

test('a minute is read when it ends and once it has settled, and again only if it is marked', () => {
  let cursor = heatCursorFrom(at(0));
  const runs = [[], [], [], [lateMark(at(0), at(3.9))], [lateMark(at(0), at(3.9))], []].map((marks, i) => {
    const run = readAt(cursor, i + 1, marks);
    cursor = run.cursor;
    return run.read;
  });
  expect(runs).toEqual([[0], [1, 0], [2, 1], [3, 2, 0], [4, 3, 0], [5, 4]]);
});

test('a summary is late if its invocation could outlast the settling of its minute', () =>
  expect([1, 1.49, 1.5, 7.2].map((started) => lateMark(at(0), at(started))?.settledAtMs)).toEqual([
    undefined,
    undefined,
    at(2.5),
    at(8),
  ]));

test('a backlog is read after the newest minutes, forwards, and stays owed until it is', () => {
  const { cursor } = withOwed(heatCursorFrom(at(0)), [], at(13));
  expect(minutes(readingOrder(cursor))).toEqual([...range(10, (i) => 12 - i), 0, 1, 2]);
  const partly = afterReading(
    cursor,
    range(11, (i) => at(i + 2)),
    at(13),
  );
  expect([minutes(partly.owed), heatKnownUntilMs(partly)]).toEqual([[0, 1, 12], at(0)]);
});

test('of two marks on a minute the later counts, and nothing is known past marks that could not be read', () => {
  const cursor = heatCursorFrom(at(10));
  expect(withOwed(cursor, [lateMark(at(0), at(9)), lateMark(at(0), at(5))], at(10)).cursor.owed).toEqual([
    { minuteMs: at(0), settledAtMs: at(10) },
  ]);
  expect([[], null].map((marks) => heatKnownUntilMs(readAt(cursor, 20, marks).cursor))).toEqual([at(19), at(10)]);
  expect(withOwed(cursor, [], at(5)).cursor.untilMs).toBe(at(10));
});

test('minutes that are over six hours old expire', () => {
  const expired = (from, marks = []) => withOwed(heatCursorFrom(at(from)), marks, at(400)).expired;
  expect([expired(40), expired(30), expired(399, [lateMark(at(39), at(400)), lateMark(at(40), at(400))])]).toEqual([
    null,
    spanOf(30, 40),
    spanOf(39, 40),
  ]);
  expect(withOwed(heatCursorFrom(at(0)), [], at(400)).cursor.owed).toHaveLength(360);
});

test('summaries that hold the same records count once', () => {
  const ranges = [
    ['21', '30'],
    ['9', '20'],
    ['15', '25'],
    ['20', '22'],
  ];
  const kept = withoutOverlaps(ranges.map(([firstSequence, highestSequence]) => ({ firstSequence, highestSequence })));
  expect(kept.map(({ firstSequence }) => firstSequence)).toEqual(['9', '21']);
});

describe('what is kept of a stream', () => {
  const stream = (...folded) => ({ cursor: heatCursorFrom(at(50)), minutes: folded, missingUntilMs: 0 });
  const missing = (minute) => ({ ...foldedMinute(minute), isMissing: true });

  test('a minute that is read again is replaced', () => {
    const { minutes: all } = withReply(stream(foldedMinute(1), missing(3)), {
      minutes: [foldedMinute(3, 'h'), foldedMinute(2)],
    });
    expect(all).toEqual([foldedMinute(1), foldedMinute(2), foldedMinute(3, 'h')]);
  });

  test.each([
    [2500, {}, 3, true],
    [2499, {}, 3, false],
    [2500, {}, 2.9, false],
    [9000, { isSilent: false }, 3, false],
    [9000, { units: 3599 }, 3, true],
    [9000, { units: 3600 }, 3, false],
    [3000, { units: 501 }, 3, false],
    [0, { isMissing: true }, 3, true],
  ])('with %d units consumed and %j at minute %d, summaries are missing: %s', (consumed, rest, now, expected) => {
    const metrics = [series('ConsumedWriteCapacityUnits', [consumed, 99_999])];
    expect(
      withMissing(stream({ ...foldedMinute(0), ...rest }), metrics, DEFAULT_THRESHOLDS, at(now)).minutes[0].isMissing,
    ).toBe(expected);
  });

  test('it is known since its last missing minute, also once that is forgotten', () => {
    const heat = stream(missing(2), missing(5), foldedMinute(6), missing(9));
    expect([heatKnownAt(heat, at(9)), heatKnownAt(heat, at(60))]).toEqual([spanOf(6, 9), spanOf(10, 50)]);
    const later = heatFrom(heat, at(6), [], at(20));
    expect([minutes(later.minutes), heatKnownAt(later, at(9))]).toEqual([[6, 9], spanOf(6, 9)]);
  });

  test('the worst keys of each kind are kept, fewer of old minutes, and split keys take no place from others', () => {
    const fact = (kind, peak) => ({ finding: findingOf({ kind, key: { pk: `${peak}` }, peakUnitsPerSecond: peak }) });
    const heat = [fact('hot-item', 1), ...range(15, (i) => fact('hot-index-key', 10 + i))];
    const peaks = (now, followed = []) =>
      worstHeat({ minuteMs: at(0), heat }, followed, at(now)).heat.map(({ finding }) => finding.peakUnitsPerSecond);
    expect([peaks(20).length, peaks(21), peaks(21, [subjectOf(heat[15].finding)])]).toEqual([
      13,
      [24, 23, 1],
      [24, 23, 22, 1],
    ]);
    expect(heatFrom(stream({ minuteMs: at(0), heat }), at(0), [], at(21)).minutes[0].heat).toHaveLength(3);
  });

  test('a hot shard is missed only while it can still exist', () => {
    const findings = [
      findingOf(),
      findingOf({ shardId: 'old' }),
      ...range(2, () => findingOf({ shardId: 'new', untilMs: at(2) })),
    ];
    expect(hotShardsOf(findings, at(241))).toEqual(['new']);
  });
});
