import Papa from 'papaparse';
import { fleetCsv } from '../../cli/fleet/csv.ts';
import { commitmentsFor } from '../../shared/fleet/commitments.ts';
import { unreadTexts } from '../../shared/fleet/member.ts';
import { statementsOf } from '../../shared/fleet/prepaid.ts';
import { profilesFor } from '../../shared/fleet/profiles.ts';
import { groupedSpend, totalSpend } from '../../shared/fleet/spend.ts';
import { plainText } from '../../shared/report/lines.ts';
import { usage } from '../support/advice.ts';
import { gsi } from '../support/builders.ts';
import { statement } from '../support/costs.ts';
import { digestOf } from '../support/digest.ts';
import { member as memberOver, STAGING } from '../support/fleet.ts';

const member = (name, options) => memberOver(name, { days: 28, statement: statement(), ...options });
const commitments = (...members) =>
  commitmentsFor(
    members.map(({ steadyUse }) => steadyUse),
    statementsOf(members),
  );
const reserved = (...members) =>
  commitments(...members).reserved.map(({ region, operation, units }) => `${units} ${operation} ${region}`);

/** Its capacity suits its load, so the advice is to keep it. */
const steady = (name, units, options) =>
  member(name, {
    capacity: [1, units],
    rates: [0, units * 0.7],
    config: { advice: { minSavingUsd: 1000 } },
    ...options,
  });
/** Its hourly spike keeps it on-demand. */
const spiky = (name, rateAt, options) =>
  member(name, { rates: [0, (minute) => rateAt(minute) * (minute % 60 === 30 ? 60 : 0)], ...options });

describe('reserved capacity', () => {
  test('two tables under a block share one, across accounts but not across Regions', () => {
    const [a, b] = [steady('a', 60), steady('b', 60, { account: STAGING })];
    expect([a.advice.action, reserved(a)]).toEqual(['keep', []]);
    // $47.45 at list, against $150 upfront and $0.0128 an hour.
    expect(commitments(a, b).reserved).toEqual([
      { region: 'us-east-1', operation: 'write', units: 100, upfrontUsd: 150, savingMonthlyUsd: 25.61 },
    ]);
    expect(reserved(a, steady('c', 60, { region: 'eu-west-1' }))).toEqual([]);
  });

  test("it is sized on the advised minimum, and not on today's capacity", () => {
    const wasteful = member('a', { capacity: [1, 5000], rates: [0, 200] });
    const { min } = wasteful.advice.plan[0].write;
    expect([wasteful.advice.action, min < 400]).toEqual(['retune', true]);
    expect(reserved(wasteful)).toEqual([`${Math.floor(min / 100) * 100} write us-east-1`]);
    expect(reserved(member('idle', { capacity: [5000, 5000] }))).toEqual([]);
  });

  test.each([
    ['replicated writes', { replicas: { 'us-east-2': [0, 700] } }, 2 * 0.65],
    ['Standard-IA', { TableClassSummary: { TableClass: 'STANDARD_INFREQUENT_ACCESS' } }, 0.81],
  ])('%s cannot be reserved, and go to the Savings Plan', (_, options, hourlyUsd) => {
    const result = commitments(steady('a', 1000, options));
    expect(result.reserved).toEqual([]);
    expect(result.savingsPlan.provisionedHourlyUsd).toBeCloseTo(hourlyUsd, 2);
  });

  test('nothing is committed without a verdict, or on prices that may be discounted already', () => {
    const config = { advice: { minSavingUsd: 1000 }, prices: { provisionedDiscount: '12%' } };
    expect(commitments(steady('young', 1000, { days: 1 }), steady('discounted', 1000, { config }))).toEqual({
      reserved: [],
      savingsPlan: null,
      leftOut: { noVerdict: 1, ownPrices: 1, awaitingEvent: 0, shortHistory: 0, awaitingSaving: 0, unchecked: 0 },
    });
  });

  test.each([
    ['a steady week', { days: 7, rates: [0, 2000] }],
    ['a backfill of eight days', { rates: [0, (minute) => (minute > 20 * 1440 ? 2000 : 5)] }],
    ['fourteen hours of a runaway', { rates: [0, (minute) => (minute > 28 * 1440 - 840 ? 2000 : 5)] }],
    ['writes that have ended', { rates: [0, (minute) => (minute < 27 * 1440 ? 2000 : 0)] }],
    [
      'an index that is never read',
      {
        rates: [0, 5],
        gsis: [gsi('unread', 'a', 'ALL', { capacity: [1, 3000] })],
        extra: usage(0, 2000, { index: 'unread', minutes: 28 * 1440 }),
      },
    ],
  ])('nothing is committed for %s, in either mode', (_, options) => {
    for (const one of [member('a', options), member('a', { ...options, capacity: [1, 3000] })]) {
      const { reserved: offered, savingsPlan } = commitments(one);
      expect(offered).toEqual([]);
      // The five writes a second that were there all along cost a cent an hour.
      expect(savingsPlan?.hourlyCommitmentUsd ?? 0).toBeLessThan(0.012);
    }
  });

  test('nothing is sized unless the commitments that are held already are known', () =>
    expect(commitments(steady('a', 1000, { statement: null }))).toMatchObject({
      reserved: [],
      savingsPlan: null,
      leftOut: { unchecked: 1 },
    }));

  test.each([
    ['that the account bought', { bought: 700 }],
    ['that another account of the organisation bought', { covered: 700 }],
  ])('a reservation %s is not bought again', (_, write) => {
    const held = { statement: statement({ write }) };
    expect(reserved(steady('a', 600, held), steady('b', 400, held))).toEqual(['300 write us-east-1']);
    expect(commitments(steady('a', 600, held))).toMatchObject({ reserved: [], savingsPlan: null });
  });

  test('a table that is to change its class is not reserved for', () => {
    const large = steady('a', 1000, { TableSizeBytes: 2 ** 44 });
    expect(commitments(large)).toMatchObject({ reserved: [], leftOut: { awaitingSaving: 1 } });
  });

  test('spare capacity that is kept for an event is not reserved', () => {
    const events = [{ name: 'sale', tables: 'a', multiple: '8x', at: '2026-12-12T10:00Z', for: '12h' }];
    const held = member('a', { capacity: [1, 5000], rates: [0, 200], config: { events } });
    expect([held.advice.action, commitments(held)]).toMatchObject([
      'keep',
      { reserved: [], leftOut: { awaitingEvent: 1 } },
    ]);
  });
});

describe('the Savings Plan', () => {
  const byDay = (minute) => (minute % 1440 < 720 ? 100 : 0);

  test("takes the fleet's quietest hour, in which one table's night is another's day", () => {
    const [day, night] = [spiky('day', byDay), spiky('night', (minute) => 100 - byDay(minute))];
    expect([day.advice.verdict, commitments(day).savingsPlan]).toEqual(['on-demand', null]);
    expect(commitments(day, spiky('also-day', byDay)).savingsPlan).toBeNull();
    // 100 writes a second are $0.225 an hour. 82% of that is committed.
    expect(commitments(day, night).savingsPlan).toMatchObject({ hourlyCommitmentUsd: 0.184, onDemandHourlyUsd: 0.225 });
    expect(commitments(day, night).savingsPlan.savingMonthlyUsd).toBeCloseTo(0.225 * 0.18 * 730, 1);
  });

  test('a quiet day that only the longer history has still counts', () => {
    const longer = spiky('longer', (minute) => (minute < 29 * 1440 ? 100 : 20), { days: 30 });
    expect(
      commitments(
        longer,
        spiky('shorter', () => 100),
      ).savingsPlan.onDemandHourlyUsd,
    ).toBe(0.27);
  });

  test('leaves out what a plan covers already', () => {
    const planFor = (coveredHourlyUsd) =>
      commitments(spiky('a', () => 100, { statement: statement({ planned: { coveredHourlyUsd } }) })).savingsPlan;
    expect([planFor(0.1).onDemandHourlyUsd, planFor(0.3)]).toEqual([0.125, null]);
  });

  test('does not cover reserved units again', () => {
    const result = commitments(steady('a', 190));
    expect([result.reserved[0].units, result.savingsPlan.provisionedHourlyUsd]).toEqual([100, 0.058]);
  });
});

describe('spend', () => {
  test("a global table's cost is shared among its Regions at their prices, and is in the total once", () => {
    const { advice } = member('a', { capacity: [100, 1000], replicas: { 'sa-east-1': [0, 0] } });
    const groups = groupedSpend([advice], { by: 'region' });
    expect(groups.map(({ key, currentMonthlyUsd }) => [key, Math.round(currentMonthlyUsd)])).toEqual([
      ['sa-east-1', Math.round(730 * (0.975 + 0.0195))],
      ['us-east-1', Math.round(730 * (0.65 + 0.013))],
    ]);
    expect(totalSpend([advice]).currentMonthlyUsd).toBeCloseTo(
      groups[0].currentMonthlyUsd + groups[1].currentMonthlyUsd,
      1,
    );
  });

  test('an unknown cost is not zero, an unknown tag is not an absent one, and dearer advice is netted', () => {
    const { advice } = member('a', { capacity: [1, 1] });
    const table = (tags, current, savingMonthlyUsd) => ({ ...advice, tags, monthlyUsd: { current }, savingMonthlyUsd });
    const all = [
      table({ constructor: 'x' }, 100, 40),
      table({ constructor: 'x' }, 10, -15),
      table({}, 5, 0),
      table(null, null, 0),
    ];
    expect(groupedSpend(all, { by: 'tag', tag: 'constructor' })).toMatchObject([
      { key: 'x', tables: 2, currentMonthlyUsd: 110, advisedMonthlyUsd: 85, savingMonthlyUsd: 25 },
      { key: null, isUnknown: false, currentMonthlyUsd: 5 },
      { key: null, isUnknown: true, unpricedTables: 1, currentMonthlyUsd: null, savingMonthlyUsd: null },
    ]);
    expect(totalSpend([{ ...all[0], doubts: ['These are averages.'] }]).currentMonthlyUsd).toBeNull();
  });
});

describe('the CSV', () => {
  const { advice } = member('orders', { capacity: [100, 100], account: STAGING });
  const rowsOf = (all, unread = []) => Papa.parse(fleetCsv(all, unread), { header: true, skipEmptyLines: true }).data;

  test.each([
    '=1+1',
    '+1',
    '-orders',
    '@SUM(A1)',
    ' =1',
    '\t=1',
    '007',
    '1e5',
    '.5',
    '2024-01',
    'mar-1',
    'Sept1',
    'TRUE',
    '＝1',
    "'x",
  ])('%j stays text', (name) => {
    const [row] = rowsOf([{ ...advice, name, accountName: name, tags: { team: name } }]);
    const text = `'${name.replace('\t', '\\u0009')}`;
    expect([row.table, row.account_name, row['tag:team']]).toEqual([text, text, text]);
  });

  test.each(['orders', 'marketing-1', 'a,"b"', 'a;=1', 'équipe'])('%j is left as it is', (team) =>
    expect(rowsOf([{ ...advice, tags: { team } }])[0]['tag:team']).toBe(team),
  );

  test('dollars are numbers, an account keeps its zero, and what was not read has no dollars', () => {
    const refused = { account: '333333333333', accountName: 'legacy', region: null, table: null, reason: 'No.' };
    expect(rowsOf([{ ...advice, savingMonthlyUsd: -1.5 }], [refused])).toMatchObject([
      { table: 'orders', account: "'022222222222", current_monthly_usd: '56.94', saving_monthly_usd: '-1.5' },
      { account_name: 'legacy', advice: 'not read', current_monthly_usd: '', reason: 'No.' },
    ]);
    expect(fleetCsv([{ ...advice, tags: { team: 'a;=1' } }], [])).toContain('"a;=1"');
  });
});

test('of the digests of a global table, one has its advice and the other says where', () => {
  const [east, west] = [
    ['us-east-1', 'eu-west-1'],
    ['eu-west-1', 'us-east-1'],
  ].map(([region, other]) => {
    const { advice } = member('orders', { capacity: [500, 500], region, replicas: { [other]: [0, 0] } });
    return digestOf([advice], { place: { stage: 'prod', account: null, region } });
  });
  expect(west.data).toMatchObject({ advice: [{ name: 'orders' }], savingMonthlyUsd: 606.63 });
  expect(east.data).toMatchObject({ advice: [], savingMonthlyUsd: 0 });
  expect(east.blocks.flatMap(({ blocks }) => plainText(blocks))).toEqual([
    'None.',
    'orders: see the digest of eu-west-1. If no stack runs there, use "tablewise status orders --region us-east-1".',
  ]);
});

test('a profile name that stands for two accounts is used for neither', () => {
  const logins = ['1 default', '2 default', '3 prod', '3 prod'].map((text) => text.split(' '));
  expect(
    profilesFor(
      logins.map(([account, profile]) => ({ account, profile })),
      true,
    ),
  ).toEqual(['1', '2', 'prod', 'prod']);
});

test('many accounts that refuse alike share a line, which names them all', () => {
  const unread = ['No.', 'No.', 'Expired.', 'No.', 'No.'].map((reason, i) => ({ account: `${i + 1}`, reason }));
  expect(unreadTexts(unread)).toEqual(['4 for one reason: No. They are 1; 2; 4; 5.', '3: Expired.']);
});
