import { knownBillUsd } from '../../shared/costs/bill.ts';
import { commandText } from '../../shared/model/command.ts';
import { savedUsd } from '../../shared/model/saving.ts';
import { adviceFor, advisedFor, containing, hourlySpike, usage } from '../support/advice.ts';
import { lastHalfHour, printed, throttled } from '../support/advice-scenes.ts';
import { DAY, info, range, START_MS } from '../support/builders.ts';
import { statement } from '../support/costs.ts';
import { GB, sizedGsi } from './scenes.ts';

const IA = { TableClassSummary: { TableClass: 'STANDARD_INFREQUENT_ACCESS' } };

function advise({ rates = [0, 0], indexRates = {}, days = 35, table = {}, ...input }) {
  const over = (both, index) => usage(...both, { index, minutes: days * 1440 });
  const indexes = Object.entries(indexRates);
  const gsis = indexes.map(([name]) => sizedGsi(name, 2048));
  const metrics = [...over(rates, null), ...indexes.flatMap(([name, both]) => over(both, name))];
  return advisedFor(metrics, { days, info: info('orders', { TableSizeBytes: 512 * GB, gsis, ...table }), ...input })
    .advice;
}
const saving = (advice, kind) => advice.savings.find((one) => one.kind === kind);
const kindsOf = ({ savings }) => savings.map(({ kind }) => kind);
const onDay =
  (...days) =>
  (minute) =>
    days.includes(Math.floor(minute / 1440)) ? 5 : 0;

describe('savings that overlap', () => {
  const busy = { rates: [900, 800], indexRates: { unread: [0, 800], daily: [5, 800] } };

  test('add up to what the table saves once all are made', () => {
    const before = advise(busy);
    expect(kindsOf(before)).toEqual(['capacity', 'unread-index', 'table-class']);
    const after = advise({ ...busy, indexRates: { daily: [5, 800] }, table: IA });
    const leastUsd = knownBillUsd(after.bill) - after.savingMonthlyUsd;
    expect(knownBillUsd(before.bill) - savedUsd(before.savings)).toBeCloseTo(leastUsd, 0);
  });

  test('each also says what it saves alone', () => {
    const advice = advise(busy);
    // 2 TB at $0.25, and 800 writes a second at $0.625 a million.
    expect(saving(advice, 'unread-index')).toMatchObject({ index: 'unread', aloneMonthlyUsd: 1826, needs: 'deletion' });
    expect(saving(advice, 'capacity').monthlyUsd).toBe(advice.savingMonthlyUsd);
  });

  test('an idle table is not also moved to the other class, and its backups stay', () => {
    const advice = advise({ table: { capacity: [100, 100] }, recovery: { hasPitr: true, backupBytes: 100 * GB } });
    expect(advice.savings).toMatchObject([
      { kind: 'idle-table', monthlyUsd: 230.4, aloneMonthlyUsd: 287.34 },
      { kind: 'capacity', monthlyUsd: 56.94 },
    ]);
    expect(knownBillUsd(advice.bill) - savedUsd(advice.savings)).toBeCloseTo(10, 2);
  });

  test('writes that have ended are not saved by deleting their index', () => {
    const ended = (minute) => (minute < 20 * 1440 ? hourlySpike(minute) : 0);
    expect(
      saving(advise({ rates: [hourlySpike, 0], indexRates: { unread: [0, ended] } }), 'unread-index').monthlyUsd,
    ).toBe(512);
  });
});

describe('a deletion', () => {
  test('starts with an export to a bucket of the account, and prints nothing that deletes', () => {
    const advice = advise({});
    expect(saving(advice, 'idle-table').commands.map(commandText)).toEqual([
      expect.stringMatching(/^aws s3api head-bucket --bucket '<your-bucket>' --expected-bucket-owner 123456789012 /),
      expect.stringContaining('update-continuous-backups'),
      expect.stringMatching(/export-table-to-point-in-time .* --s3-bucket-owner 123456789012 /),
    ]);
    const text = printed(advise({ rates: [5, 5], indexRates: { unread: [0, 5] } })) + printed(advice);
    expect(text).not.toMatch(/delete-table|"Delete"/);
  });

  const earlier = (index, days) => [
    { index, fromMs: START_MS - 400 * DAY, usedAtMs: days.map((ago) => START_MS - ago * DAY) },
  ];
  const sale = { name: 'sale', tables: 'orders', multiple: '8x', for: '12h' };
  describe.each([
    ['idle-table', null, (reads) => ({ rates: [reads, 0] })],
    ['unread-index', 'by-day', (reads) => ({ rates: [5, 5], indexRates: { 'by-day': [reads, 5] } })],
  ])('%s', (kind, index, using) => {
    test.each([
      ['a month of silence', true, 0, { days: 30 }],
      ['steady use that ended five weeks ago', true, onDay(...range(20)), { days: 63 }],
      ['a silent year', true, 0, { earlierUse: earlier(index, []) }],
      ['a week', false, 0, { days: 7 }],
      ['29 days', false, 0, { days: 29 }],
      ['a monthly job', false, onDay(3, 33), {}],
      ['one run, which may be quarterly', false, onDay(24), { days: 63 }],
      ['a yearly job', false, 0, { earlierUse: earlier(index, [150]) }],
      ['an event that is ahead', false, 0, { config: { events: [{ ...sale, at: '2026-12-24T10:00Z' }] } }],
      [
        'use on the day of a past event alone',
        false,
        onDay(20),
        { config: { events: [{ ...sale, at: '2026-11-22T01:00Z' }] } },
      ],
    ])('%s: %s', (_, isOffered, reads, options) => {
      const advice = advise({ ...using(reads), ...options });
      expect(!!saving(advice, kind)).toBe(isOffered);
      if (!options.config) expect(/delete (it|the)/i.test(printed(advice))).toBe(isOffered);
    });
  });

  test('an index of a global table has to be unread in every Region', () => {
    const global = (replicaReads) => {
      const over = (index, reads) => usage(reads, 5, { index, minutes: 35 * 1440 });
      const replicas = [{ region: 'us-east-2', metrics: [...over(null, 5), ...over('by-day', replicaReads)] }];
      const table = { Replicas: [{ RegionName: 'us-east-2' }] };
      return saving(advise({ rates: [5, 5], indexRates: { 'by-day': [0, 5] }, table, replicas }), 'unread-index');
    };
    expect([global(0).aloneMonthlyUsd, global(onDay(30))]).toEqual([1040.43, undefined]);
  });

  test('says first which code owns the table', () => {
    const text = printed(advise({ tags: { 'aws:cloudformation:stack-name': 'shop' } }));
    expect(text).toMatch(/stack shop owns this table. Remove the table from its code.*head-bucket/s);
  });

  test('that waits for an event says so', () =>
    expect(advise({ config: { events: [{ ...sale, at: '2026-12-24T10:00Z' }] } })).toMatchObject({
      isHeld: true,
      notes: containing('would save $128.00 a month, and waits until after sale'),
    }));

  test('an index with no point at all may be new', () => {
    const metrics = [...usage(5, 5, { minutes: 35 * 1440 }), ...usage(0, 0, { index: 'new', minutes: 0 })];
    const table = info('orders', { TableSizeBytes: GB, gsis: [sizedGsi('new', 500)] });
    expect(saving(adviceFor(metrics, { days: 35, info: table }), 'unread-index')).toBeUndefined();
  });
});

describe('the table class', () => {
  // These spikes keep it on-demand, at $243.64 a month.
  const classOf = (gigabytes, table) =>
    advise({ rates: [0, hourlySpike], days: 7, table: { TableSizeBytes: gigabytes * GB, ...table } });

  test('changes on either side of the break-even', () => {
    expect([classOf(390), classOf(390, IA), classOf(450), classOf(350, IA)].map(kindsOf)).toEqual([
      [],
      [],
      ['table-class'],
      ['table-class'],
    ]);
    expect(classOf(450).classChange.commands.map(commandText)).toEqual(
      containing('--table-class STANDARD_INFREQUENT_ACCESS'),
    );
  });

  test('has no command where it would cost more unless other changes came first', () => {
    const advice = advise({ rates: [0, 1000], days: 7, table: { TableSizeBytes: 2000 * GB } });
    expect([saving(advice, 'table-class').aloneMonthlyUsd < 0, advice.classChange]).toEqual([true, null]);
  });

  test.each([
    ['a young table', { days: 3, rates: [0, 1] }],
    ['traffic that has just risen', { rates: [0, (minute) => (minute > 34 * 1440 ? 400 : 1)] }],
  ])('is not changed for %s', (_, options) => expect(kindsOf(advise(options))).not.toContain('table-class'));
});

describe('a change of design', () => {
  const kept = (share) => [{ index: null, share }];
  const words = { index: null, title: 'Change it', evidence: [], risk: '' };
  const designChanges = [
    { ...words, kind: 'bookkeeping-writes', keptAlone: kept(0.2), keptTogether: kept(0.2) },
    { ...words, kind: 'item-size', keptAlone: kept(0.5), keptTogether: kept(0.1) },
  ];
  const small = { days: 7, table: { TableSizeBytes: GB } };

  test('saves its share of on-demand writes, and nothing of the reads', () => {
    const { savings } = advise({ ...small, rates: [hourlySpike, hourlySpike], designChanges });
    expect(savings.map((one) => [one.monthlyUsd, one.aloneMonthlyUsd, one.needs])).toEqual([
      [194.91, 194.91, 'code'],
      [24.36, 121.82, 'code'],
    ]);
  });

  test('saves on a provisioned table only what the advice would then give up', () => {
    const table = { TableSizeBytes: GB, capacity: [1, 20_000] };
    const before = advise({ days: 7, table, rates: [0, 2000], designChanges });
    const after = advise({ days: 7, table, rates: [0, 200] });
    expect(kindsOf(before)).toEqual(['capacity', 'bookkeeping-writes', 'item-size']);
    expect(Math.abs(savedUsd(before.savings) - after.savingMonthlyUsd)).toBeLessThan(2);
    expect(saving(before, 'item-size').evidence).toEqual(containing('until it is lowered'));
  });

  test('saves nothing on provisioned capacity that has no verdict', () =>
    expect(advise({ days: 2, table: { capacity: [1, 3000] }, rates: [0, 2000], designChanges }).savings).toEqual([]));
});

describe('a young table with idle capacity', () => {
  const young = { days: 2, rates: [1, 1], table: { capacity: [5000, 5000] } };

  test('has the saving of its finding in the list', () => {
    const { savings, findings } = advise(young);
    expect(savings).toMatchObject([
      { kind: 'capacity', monthlyUsd: -findings[0].doNow[0].addsMonthlyUsd, isUnchecked: true },
    ]);
  });

  test('is not told to switch in an account that holds a reservation', () =>
    expect(advise({ ...young, statements: [statement({ write: { bought: 5000 } })] })).toMatchObject({
      savings: [],
      findings: [{ kind: 'over-provisioned', doNow: [] }],
    }));
});

describe('a table that is throttling', () => {
  const metrics = [...usage(50, 100), ...throttled('Write', 'ProvisionedThroughput', lastHalfHour(3000))];
  const table = info('orders', { capacity: [20_000, 100], TableSizeBytes: 9000 * GB });
  const { advice } = advisedFor(metrics, { info: table });

  test('has its writes raised, and nothing cut in the same change', () => {
    expect(advice.plan[0]).toMatchObject({ read: { min: 20_000 }, write: { min: expect.any(Number) } });
    expect([advice.action, advice.savingMonthlyUsd < 0]).toEqual(['retune', true]);
    expect(advice.change.commands.map(commandText).join()).not.toMatch(/ReadCapacityUnits=(?!20000)/);
  });

  test('still shows a saving that is in the list, after its trouble', () =>
    expect(printed(advice)).toMatch(/^CRITICAL.*The change.*The whole bill.*Move to the Standard-IA class: /s));
});
