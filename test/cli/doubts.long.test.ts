// Files whose numbers are not what they are taken for.
import { description, MINUTE, metricsCsv, range, START_MS } from '../support/builders.ts';
import { cli, cliJson, refusal, scratch } from '../support/cli.ts';

const { write } = scratch();
const WEEK = 7 * 1440;
const TABLE = ['--table', write('table.json', description('orders', { capacity: [600, 600] }))];
const iso = (minute) => new Date(START_MS + minute * MINUTE).toISOString();
const csv = (name, valueAt, extra = ['', () => '']) =>
  write(
    name,
    `Time,ConsumedReadCapacityUnits,ConsumedWriteCapacityUnits${extra[0]}\n${range(WEEK / 5, (i) => `${iso(5 * i)},${valueAt(i)},${valueAt(i)}${extra[1](i)}`).join('\n')}`,
  );
const RATES = csv('rates.csv', (i) => 400 + (i % 2 ? 0.437 : -0.437));

test.each([
  ['Averages', csv('averages.csv', (i) => 1.13 + (i % 7) / 37), 'only whole and half units'],
  ['Averages of requests of one size', csv('ones.csv', () => 1), 'every point is 1'],
  ['rates', RATES, '--values per-second'],
  [
    'more than the capacity could serve',
    csv('many.csv', () => 2000 * 300),
    'more than a capacity of 600 could have served',
  ],
])('%s are doubted in the first lines, with no saving and no commands', async (_, file, doubt) => {
  const [{ stdout }, { tables }] = await Promise.all([
    cli(['advise', file, ...TABLE]),
    cliJson(['advise', file, ...TABLE]),
  ]);
  expect(stdout.split('\n').slice(0, 2).join()).toContain(doubt);
  expect(stdout).not.toMatch(/saves|\$|aws /);
  expect(tables[0]).toMatchObject({
    action: null,
    savingMonthlyUsd: 0,
    change: null,
    alternatives: [],
    plan: expect.any(Array),
  });
  expect([tables[0].warnings[0], tables[0].doubts[0]]).toEqual([expect.stringContaining(doubt), tables[0].warnings[0]]);
});

test('whole rates are given away by the capacity that follows them', async () => {
  const rate = (i) => (i % 288 < 144 ? 200 : 400);
  const file = csv('whole.csv', rate, [',ProvisionedWriteCapacityUnits', (i) => `,${Math.ceil(rate(i) / 0.7)}`]);
  expect((await cliJson(['advise', file])).tables[0].doubts).toEqual([expect.stringContaining('looks like a rate')]);
});

test('--values settles a rate, but not what no capacity could have served', async () => {
  const under = async (file, values) => (await cliJson(['advise', file, ...TABLE, '--values', values])).tables[0];
  expect(await under(RATES, 'per-second')).toMatchObject({
    doubts: [],
    action: 'keep',
    working: [{ meanUnitsPerSecond: 400 }, {}],
  });
  expect((await under(RATES, 'sum')).doubts).toEqual([]);
  expect(
    (
      await under(
        csv('sums.csv', () => 120_000),
        'per-second',
      )
    ).doubts,
  ).toHaveLength(1);
});

test('a doubted table passes no gate, and adds nothing to a fleet', async () => {
  expect(await refusal(['advise', RATES, ...TABLE, '--fail-on', 'critical'])).toContain('could not be judged');
  const other = write(
    'other.csv',
    metricsCsv(WEEK, () => [1, 1], { table: 'other', period: 5 }),
  );
  const { stdout } = await cli(['advise', RATES, other, '--name', 'orders', ...TABLE]);
  expect(stdout).toMatch(/^orders: [^\n]*looks like a rate.*2 tables: 1 with numbers in doubt; no saving found\./s);
});

test('a series that is not used is skipped with a note, and a widget is told what to export', async () => {
  const result = (Label) => ({ Id: 'm', Label, Timestamps: [iso(0), iso(1)], Values: [60, 60] });
  const MetricDataResults = ['ThrottledRequests', 'ConsumedWriteCapacityUnits', 'my expression'].map(result);
  expect(await cliJson(['advise', write('extra.json', { MetricDataResults })])).toMatchObject({
    tables: [{ working: [{}, { meanUnitsPerSecond: 1 }] }],
    notes: expect.arrayContaining([expect.stringContaining('skipped the series "ThrottledRequests", "my expression"')]),
  });
  const widget = write('widget.csv', 'Id,m2,e1\nFull label,Provisioned,Consumed\n2026/11/02 00:00:00,600,400.5\n');
  expect(await refusal(['advise', widget])).toContain(
    'Export ConsumedReadCapacityUnits and ConsumedWriteCapacityUnits with the Sum',
  );
});

test('a later pattern that hides an exact name still wins, with a warning', async () => {
  const [exact, wild] = [
    { tables: 'orders', throttleBudget: '2%' },
    { tables: 'ord*', throttleBudget: '1%' },
  ];
  const under = (...overrides) =>
    cli(['advise', RATES, ...TABLE, '--values', 'per-second', '--config', write('config.yml', { overrides })]);
  expect(await under(exact, wild)).toMatchObject({
    stdout: expect.stringContaining('Up to 1% of requests may be refused'),
    stderr: expect.stringContaining('overrides[0] sets throttleBudget for orders, but overrides[1]'),
  });
  expect((await under(wild, exact)).stderr).not.toContain('overrides');
});
