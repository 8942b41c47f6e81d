import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import wrapAnsi from 'wrap-ansi';
import { usd } from '../../shared/base/text.ts';
import { addTable, GB, heavyAccount } from '../costs/scenes.ts';
import { DAY, range } from '../support/builders.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';
import { hourlyUse, reservationFee } from '../support/costs.ts';
import { lately, startAws } from '../support/loopback-aws.ts';
import { throttle } from '../support/stack.ts';

const files = scratch();
let aws = null;
beforeEach(async () => {
  aws = await startAws();
});
afterEach(() => aws.close());

const scan = (...args) => cliJson(['scan', ...args], { env: aws.env });
const listed = ({ savings }) => savings.map(({ table, index, kind }) => [table, index, kind].filter(Boolean).join(' '));

test('storage, recovery and backups are in the bill, and every saving is in one list', async () => {
  heavyAccount(aws);
  const report = await scan('--save', files.path('heavy'));
  expect(report.bill.lines.slice(1).map(({ monthlyUsd }) => monthlyUsd)).toEqual([3712, 409.6, 200]);
  expect(listed(report)).toEqual([
    'orders capacity',
    'events table-class',
    'orders by-legacy-id unread-index',
    'orders table-class',
    'old-exports idle-table',
    'events capacity',
  ]);
  expect(report.savings.map(({ aloneMonthlyUsd }) => Math.round(aloneMonthlyUsd)).slice(1, 3)).toEqual([1216, 1826]);
  const { lines, unmodelled } = report.bill.check;
  expect(lines.map(({ estimatedMonthlyUsd }) => estimatedMonthlyUsd)).toEqual(
    report.bill.lines.map((one) => one.monthlyUsd),
  );
  expect(unmodelled.map(({ usageType }) => usageType)).toEqual(['ChangeDataCaptureUnits-Kinesis', 'Credit']);
  expect([aws.called('ListBackups'), report.scanCost.usd > 0.01]).toEqual([2, true]);

  const saved = await cliJson(['advise', files.path('heavy')]);
  expect([saved.savings, saved.bill]).toEqual([report.savings, report.bill]);
  const { stdout } = await cli(['advise', files.path('heavy')]);
  expect(stdout).toMatch(/Kinesis capture +not modelled.*differ by over 15% for backups\./s);
});

test('without the permissions, those lines are unknown, savings are unchecked and nothing is committed', async () => {
  for (const name of ['a', 'b']) addTable(aws, name, { rates: [0, 1000], TableSizeBytes: GB });
  const report = await scan();
  expect(report).toMatchObject({
    bill: { check: null, lines: [{}, { monthlyUsd: 0.5 }, { monthlyUsd: null }, { monthlyUsd: null }] },
    savings: [{ isUnchecked: true }, { isUnchecked: true }],
    commitments: { reserved: [], savingsPlan: null },
  });
  for (const action of ['ce:GetCostAndUsage', 'dynamodb:ListBackups', 'dynamodb:DescribeContinuousBackups'])
    expect(report.notes.filter((note) => note.includes(action))).toHaveLength(1);

  aws.account.costs = [hourlyUse('WriteRequestUnits', { usd: 4.5 })];
  expect((await scan()).commitments.reserved).toHaveLength(1);
});

test('a scan counts the reservation that Cost Explorer shows', async () => {
  addTable(aws, 'a', { capacity: [1, 1000], rates: [0, 1], ageDays: 8 });
  const hours = hourlyUse('WriteCapacityUnit-Hrs', {
    recordType: 'DiscountedUsage',
    quantity: 1000,
    usd: 0.3,
    listUsd: 0,
  });
  aws.account.costs = [reservationFee('write', 1000), hours];
  expect(await scan()).toMatchObject({ savings: [], tables: [{ action: 'keep', change: null }] });
});

test('--only gives a table the advice that it has in the whole account, whose tables share a reservation', async () => {
  for (const name of ['a', 'b']) addTable(aws, name, { capacity: [1, 1000], rates: [0, 1], ageDays: 8 });
  aws.account.costs = [
    reservationFee('write', 1000),
    hourlyUse('WriteCapacityUnit-Hrs', { quantity: 2000, usd: 0.65 }),
  ];
  const whole = await scan('--save', files.path('shared'));
  expect([listed(whole), whole.notes.some((note) => /already paid for.*\bb\b/.test(note))]).toEqual([
    ['a capacity'],
    true,
  ]);
  for (const only of [await scan('--only', 'b'), await cliJson(['advise', files.path('shared'), '--only', 'b'])])
    expect(only).toMatchObject({ savings: [], tables: [{ name: 'b', action: 'keep' }] });
});

test('the backups of a table that is gone are named', async () => {
  addTable(aws, 'a', { ageDays: 1 });
  aws.account.backups = ['a', 'gone'].map((TableName) => ({
    TableName,
    BackupType: 'USER',
    BackupSizeBytes: 5000 * GB,
  }));
  expect((await scan()).notes).toContainEqual(expect.stringMatching(/\$500.00 a month goes on backups.*: gone\.$/));
});

test('a job that runs twice a year keeps its table and its index', async () => {
  const rare = (atMs) => (Math.floor((Date.now() - atMs) / DAY) % 182 === 100 ? 5 : 0);
  const old = { ageDays: 700, TableSizeBytes: 500 * GB };
  const gsis = [
    {
      IndexName: 'audit',
      KeySchema: [{ AttributeName: 'a', KeyType: 'HASH' }],
      Projection: { ProjectionType: 'ALL' },
      IndexSizeBytes: 500 * GB,
    },
  ];
  addTable(aws, 'archive', { ...old, rates: [rare, 0] });
  addTable(aws, 'dead', old);
  addTable(aws, 'live', { ...old, rates: [1, 1], gsis, indexRates: { audit: [rare, 1] } });
  const deletions = (await scan()).savings.filter(({ needs }) => needs === 'deletion');
  expect(deletions).toMatchObject([
    { table: 'dead', evidence: expect.arrayContaining([expect.stringMatching(/in 45\d days/)]) },
  ]);
  expect((await scan('--days', '14')).savings.filter(({ needs }) => needs === 'deletion')).toEqual([]);
});

test('150 tables open with one screen of trouble, cost and savings, and the outputs agree to the cent', async () => {
  heavyAccount(aws);
  for (const i of range(147)) {
    const name = `checkout-service-production-${i}`;
    const capacity = i % 2 ? [10 * i, 10 * i] : undefined;
    addTable(aws, name, {
      rates: [i / 2, i],
      capacity,
      ageDays: 7.1,
      TableSizeBytes: 1.37 * i * i * 1e8,
      ItemCount: 999_983 * i,
    });
    aws.account.tags[name] = { team: `team-${i % 7}` };
    if (i % 12 === 1) throttle(aws.account, name, lately(30, 0, 3000));
  }
  const scanned = await aws.cli([
    'scan',
    '--save',
    files.path('many'),
    '--csv',
    files.path('many.csv'),
    '--group-by',
    'tag:team',
    '--all',
  ]);
  const advise = ['advise', files.path('many'), '--group-by', 'tag:team'];
  const [report, { stdout }] = await Promise.all([cliJson(advise), cli(advise)]);

  // A terminal of 24 rows and 100 columns.
  const screen = wrapAnsi(stdout, 100, { trim: false }).split('\n').slice(0, 24).join(' ').replace(/ +/g, ' ');
  expect(screen).toMatch(/^CRITICAL checkout.*…and 9 more tables in trouble/s);
  expect(screen).toContain(`The bill is an estimated ${usd(report.bill.monthlyUsd)} a month`);
  expect(screen).toContain(`savings come to an estimated ${usd(report.bill.savingMonthlyUsd)} a month`);
  for (const [i, { monthlyUsd, table }] of report.savings.slice(0, 5).entries())
    expect(screen).toContain(`${i + 1} ${usd(monthlyUsd)} ${table} `);

  const csv = Papa.parse(readFileSync(files.path('many.csv'), 'utf8'), { header: true, skipEmptyLines: true }).data;
  const total = (all, amountOf) => usd(all.reduce((sum, one) => sum + Math.round(100 * amountOf(one)), 0) / 100);
  const [bill, savings] = [report.bill.monthlyUsd, report.bill.savingMonthlyUsd].map(usd);
  expect([total(csv, (row) => row.known_bill_monthly_usd), total(csv, (row) => row.all_savings_monthly_usd)]).toEqual([
    bill,
    savings,
  ]);
  expect(
    total(
      csv,
      (row) => +row.current_monthly_usd + +row.storage_monthly_usd + +row.pitr_monthly_usd + +row.backups_monthly_usd,
    ),
  ).toBe(bill);
  expect([
    total(report.bill.groups, (one) => one.monthlyUsd),
    total(
      report.bill.groups.flatMap((one) => one.savings),
      (one) => one.monthlyUsd,
    ),
  ]).toEqual([bill, savings]);
  const printed = [
    ...scanned.stdout
      .split('Savings of ')
      .slice(1)
      .join('')
      .split('Capacity of')[0]
      .matchAll(/^ +\d+ +\$([\d,.]+)/gm),
  ];
  expect([printed.length, total(printed, ([, amount]) => amount.replaceAll(',', ''))]).toEqual([
    report.savings.length,
    savings,
  ]);
}, 300_000);
