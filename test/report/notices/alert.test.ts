// Whatever a person is sent can be read in half a minute, and what it leaves out it leaves out whole.
import fc from 'fast-check';
import { parseConfig } from '../../../shared/config/schema.ts';
import { commandText } from '../../../shared/model/command.ts';
import { worstFirst } from '../../../shared/model/finding.ts';
import { blankEntry } from '../../../shared/monitor/fleet.ts';
import { blankWatch, judgeTable, resumed } from '../../../shared/monitor/table-watch.ts';
import { alertNotice } from '../../../shared/report/notices/alert.ts';
import { explanationNotice } from '../../../shared/report/notices/explanation.ts';
import { gapsNotice } from '../../../shared/report/notices/monitor.ts';
import { noticeLines } from '../../../shared/report/notices/notice.ts';
import { explained } from '../../../shared/rules/remedies/cause.ts';
import { worded } from '../../../shared/rules/worded.ts';
import { target } from '../../support/advice.ts';
import {
  gsi,
  HOUR,
  info,
  MINUTE,
  PLACE,
  range,
  replayOf,
  START_MS,
  series,
  traffic,
  weighing,
} from '../../support/builders.ts';

const LIVE = { isReplay: false, stage: 'test', hasStream: () => true };
const NOW_MS = START_MS + 15 * MINUTE;
const textOf = (notice) => noticeLines(notice).join('\n');
const wordsIn = (notice) => textOf(notice).trim().split(/\s+/).length;

/** The stack's alert for a table whose writes, and those of each of its GSIs, have just begun to throttle. */
function throttled({ gsis = 0, reason = 'ProvisionedThroughput', isScaled = false } = {}) {
  const lines = [null, ...range(gsis, (i) => `index-${i}`)];
  const capped = reason === 'MaxOnDemandThroughput' && { OnDemandThroughput: { MaxWriteRequestUnits: 100 } };
  const entry = {
    ...blankEntry('orders'),
    info: info('orders', {
      ...(capped || { capacity: [100, 100] }),
      gsis: lines.slice(1).map((name) => ({ ...gsi(name, 'a'), ...capped })),
    }),
    scaling: isScaled && !capped ? lines.map((index) => target('write', 100, 100, { index })) : [],
  };
  const metrics = lines.flatMap((index) => [
    ...['', reason].map((word) =>
      series(
        `Write${word}ThrottleEvents`,
        range(15, (i) => (i < 12 ? null : 3000)),
        { index },
      ),
    ),
    series(
      'ConsumedWriteCapacityUnits',
      range(15, (i) => (i < 12 ? 3000 : 6000)),
      { index },
    ),
  ]);
  const reading = { span: { fromMs: START_MS, untilMs: NOW_MS + MINUTE }, metrics, isRead: true };
  const run = { config: parseConfig({}), mutes: [], defaults: ['sns'], nowMs: NOW_MS };
  return judgeTable(resumed(blankWatch('orders'), NOW_MS - MINUTE, false, NOW_MS), entry, reading, [], run).alerts[0]
    .alert;
}

const hotItems = (keyOf) =>
  replayOf(traffic({ seconds: 5, perSecond: 18 }, (i) => ({ keys: keyOf(i % 6), values: weighing(300) }))).alerts[0]
    .findings;
const HEAT = [
  [],
  hotItems((i) => ({ pk: `sku#${i}` })),
  hotItems((i) => ({ pk: `${'a long title '.repeat(9)}${i}`, sk: `${i} ${'and its part '.repeat(9)}` })),
];

const line = { index: null, operation: 'write' };
const lead = { ...line, atMs: START_MS, certainty: 'sure', share: 0.6 };
const LEADS = [
  { ...lead, kind: 'calls', call: 'BatchWriteItem', rate: [0, 40] },
  { ...lead, kind: 'units-per-call', units: [1, 4] },
  { ...lead, kind: 'index-building', building: 'index-0', capacity: 5, percentDone: 10, by: 'deployer' },
];
const callersWith = (gaps) => ({
  ...{ span: { fromMs: START_MS, untilMs: NOW_MS }, isProbed: true, unattributedShare: 0.2, gaps },
  named: [{ service: 'export', call: 'BatchWriteItem', share: 0.8, isWasteful: false }],
});
const anyExplanation = fc
  .record({
    leads: fc.shuffledSubarray(LEADS),
    callers: fc.constantFrom(
      undefined,
      callersWith([]),
      callersWith([`${'The log group is not readable. '.repeat(20)}`]),
    ),
  })
  .map((parts) => ({ ...line, ...parts, comparedWith: 'earlier-days' }));

const TABLES = [0, 1, 2, 5, 20].flatMap((gsis) =>
  ['ProvisionedThroughput', 'MaxOnDemandThroughput', 'KeyRangeThroughput', 'AccountLimit'].flatMap((reason) =>
    [false, true].map((isScaled) => throttled({ gsis, reason, isScaled })),
  ),
);
const maybe = (value) => fc.constantFrom(undefined, value);
const anyAlert = fc
  .record({
    base: fc.nat(TABLES.length - 1),
    heat: fc.nat(HEAT.length - 1),
    leadsWithHeat: fc.boolean(),
    explanation: fc.option(anyExplanation),
    reason: fc.constantFrom('opened', 'worsened', 'returned', 'identified', 'reminded', 'recovered', 'deleted'),
    dueAtMs: maybe(START_MS),
    areTotalsPartial: fc.boolean(),
    recurrence: maybe({
      days: 4,
      needsCapacity: true,
      usualMs: START_MS,
      window: { fromMs: START_MS, untilMs: START_MS + HOUR },
    }),
    relapsing: maybe({ untilMs: NOW_MS, quietMs: HOUR }),
  })
  .map(({ base, heat, leadsWithHeat, explanation, ...rest }) => {
    const [first, ...others] = TABLES[base].findings;
    const own = [explanation ? explained(first, explanation) : first, ...others];
    const findings = leadsWithHeat ? [...HEAT[heat], ...own] : [...own, ...HEAT[heat]].sort(worstFirst);
    return { ...TABLES[base], ...rest, findings };
  });
const named = (alert, i) => ({ ...alert, table: { ...alert.table, name: `table-${i}` } });
const isOver = ({ reason }) => reason === 'recovered' || reason === 'deleted';

function expectSafeToPaste(text, findings) {
  for (const { doNow, cause } of findings.map(worded))
    for (const { text: words, command, wayBack } of doNow.filter(({ command }) => command)) {
      if (!text.includes(commandText(command))) continue;
      for (const part of [words, 'in account 123456789012', wayBack ? commandText(wayBack) : ''])
        expect(text).toContain(part);
      if (cause === 'on-demand-maximum') expect(text).toContain('a cap on cost');
    }
}

describe('under 180 words', () => {
  test('is any alert, which keeps its worst finding, and all of its data', () => {
    fc.assert(
      fc.property(anyAlert, (alert) => {
        const notice = alertNotice([alert], LIVE);
        const [text, all] = [textOf(notice), alert.findings.map(worded)];
        expect(wordsIn(notice)).toBeLessThan(180);
        expect(notice.data.alerts[0].findings).toEqual(all);
        expectSafeToPaste(text, alert.findings);
        if (alert.reason !== 'identified') expect(text).toContain(all[0].title);
        if (all.some(({ title }) => !text.includes(title))) expect(text).toContain('tablewise status orders --all');
        if (isOver(alert) || text.includes(all[0].doNow[0].text)) return;
        // Only a step that takes a third of a message can be left out.
        expect(all[0].doNow[0].text.split(' ').length + notice.title.split(' ').length).toBeGreaterThan(60);
        expect(text).toMatch(/too long for a message.*tablewise (why|status) orders/s);
      }),
      { numRuns: 300 },
    );
  });

  test('is any storm or backlog, which leads to the rest', () => {
    const sizes = fc.constantFrom(2, 4, 7, 30, 300);
    fc.assert(
      fc.property(
        fc.array(anyAlert, { minLength: 1, maxLength: 5 }),
        sizes,
        fc.constantFrom(1, 3, 300),
        (kinds, size, tables) => {
          const alerts = range(size, (i) => named(kinds[i % kinds.length], i % tables));
          const notice = alertNotice(alerts, LIVE);
          expect(wordsIn(notice)).toBeLessThan(180);
          expect(notice.data.alerts).toHaveLength(size);
          expect(textOf(notice)).toMatch(
            /What happened\n.*table-\d.*tablewise status --all --region us-east-1 --stage test/s,
          );
          expectSafeToPaste(textOf(notice), alerts.find((one) => !isOver(one))?.findings.slice(0, 1) ?? []);
        },
      ),
      { numRuns: 60 },
    );
  });

  test('is a cause that is found late', () => {
    const [{ table, findings }] = TABLES;
    fc.assert(
      fc.property(anyExplanation, (explanation) => {
        const notice = explanationNotice({ id: '1', table }, explained(findings[0], explanation), PLACE, NOW_MS);
        expect(wordsIn(notice)).toBeLessThan(180);
      }),
    );
  });

  test.each([4, 20, 50])(
    'is the news of %i times that were never judged, which counts those it leaves out',
    (length) => {
      const gaps = range(length, (i) => ({
        ...{ source: ['throttles', 'outbox'][i % 2], fromMs: START_MS + i * HOUR, untilMs: NOW_MS + i * HOUR },
        ...{ tables: range(5, (n) => `table-${n}`), tableCount: 9 },
      }));
      const notice = gapsNotice(gaps, PLACE, NOW_MS);
      const [, more] = /and (\d+) more\. .*status --all/s.exec(textOf(notice));
      expect(wordsIn(notice)).toBeLessThan(180);
      expect(textOf(notice).match(/table-0/g).length + Number(more)).toBe(length);
    },
  );
});

describe('what stays', () => {
  test('of a table with two throttled GSIs is the one command that raises all three, with its way back', () => {
    expect(textOf(alertNotice([throttled({ gsis: 2 })], LIVE))).toMatch(
      /update-table.*index-0.*index-1.*The way back.*update-table.*tablewise status orders --all/s,
    );
  });

  test('of commands that would fill a message is what they do, and where to get them', () => {
    const text = textOf(alertNotice([throttled({ gsis: 3, isScaled: true })], LIVE));
    expect(text).toMatch(/1\. Raise the auto scaling minimum.*commands are too long.*tablewise status orders --all/s);
    expect(text).not.toMatch(/^ +aws /m);
  });

  test("of a storm of 30 tables is each one's name, and the worst one's command", () => {
    const alerts = range(30, (i) => named({ ...TABLES[0], reason: i < 10 ? 'recovered' : 'opened' }, i));
    expect(textOf(alertNotice(alerts, LIVE))).toMatch(
      /CRITICAL: table-10(, table-\d+){19}\n +RECOVERED: table-0(, table-\d){9}\n.*The worst, on table-10.*update-table/s,
    );
  });
});
