import { createProgram } from '../../../cli/program.ts';
import { hourlySpike, NOW_MS, WEEK_MINUTES } from '../../support/advice.ts';
import { description, gsi, HOUR, item, metricsCsv, START_MS } from '../../support/builders.ts';
import { cli, cliJson, refusal, scratch } from '../../support/cli.ts';

const { write } = scratch();
const iso = (atMs) => new Date(atMs).toISOString();
const flat = write(
  'flat.csv',
  metricsCsv(WEEK_MINUTES, () => [100, 100], { period: 5 }),
);

describe('advise', () => {
  test('gives the fields of the contract', async () => {
    const scaled = { min: 142, max: 40_000, targetPercent: 70 };
    expect(await cliJson(['advise', flat, '--table', write('on-demand.json', description())])).toMatchObject({
      schemaVersion: 1,
      tables: [
        {
          name: 'orders',
          verdict: 'provisioned',
          action: 'switch',
          notBefore: null,
          monthlyUsd: { current: 197.1, onDemand: 197.1, provisioned: 81.42 },
          refusedShare: 0,
          plan: [{ index: null, read: scaled, write: scaled }],
          findings: [],
          evidence: { from: iso(START_MS), now: iso(NOW_MS), periodSeconds: 300 },
        },
      ],
    });
  });

  test('idle minutes as zeros and as absent rows give the same advice', async () => {
    const zeros = metricsCsv(WEEK_MINUTES, (minute) =>
      minute % 1440 >= 600 && minute % 1440 < 630 ? [500, 500] : [0, 0],
    );
    const advise = async (name, text) =>
      (await cliJson(['advise', write(name, text), '--from', iso(START_MS), '--now', iso(NOW_MS)])).tables;
    const full = await advise('zeros.csv', zeros);
    expect(await advise('sparse.csv', zeros.replace(/^.*,0,0\n/gm, ''))).toEqual(full);
    expect(full[0]).toMatchObject({ verdict: 'on-demand', monthlyUsd: { onDemand: 20.53 } });
  });

  test('takes earlier switches, the rule and the scaling from the command line', async () => {
    const where = { ResourceId: 'table/orders', ScalableDimension: 'dynamodb:table:WriteCapacityUnits' };
    const targets = write('targets.json', { ScalableTargets: [{ ...where, MinCapacity: 3000, MaxCapacity: 5000 }] });
    const policies = write('policies.json', {
      ScalingPolicies: [
        { ...where, PolicyName: '$odd name', TargetTrackingScalingPolicyConfiguration: { TargetValue: 50 } },
      ],
    });
    const switched = [23, 10, 5, 1].flatMap((hours) => ['--switched', iso(NOW_MS - hours * HOUR)]);
    const files = [
      write(
        'spiky.csv',
        metricsCsv(WEEK_MINUTES, (minute) => [0, hourlySpike(minute)]),
      ),
      '--table',
      write('provisioned.json', description('orders', { capacity: [1, 3000] })),
    ];
    const [advice] = (
      await cliJson([
        'advise',
        ...files,
        '--scaling',
        targets,
        '--scaling',
        policies,
        '--switch-rule',
        'aws',
        ...switched,
      ])
    ).tables;
    expect([advice.action, advice.notBefore, advice.working[1].current.settings]).toEqual([
      'wait',
      iso(NOW_MS + HOUR),
      { min: 3000, max: 5000, targetPercent: 50 },
    ]);
    expect(advice.change.wayBack.at(-1)).toContain("--policy-name '$odd name'");
  });

  test('ranks several tables by saving', async () => {
    const files = [10, 300, 1, 50].map((rate) =>
      write(
        `t${rate}.csv`,
        metricsCsv(WEEK_MINUTES, () => [rate, rate], { table: `t${rate}`, period: 5 }),
      ),
    );
    expect((await cli(['advise', ...files])).stdout).toMatch(
      /Capacity of 4 tables: 3 could save.*t300 .*t50 .*t10 .*t1 /s,
    );
  });

  test('tells one name in two Regions apart', async () => {
    const files = ['us-east-1', 'eu-west-1'].map((region) =>
      write(
        `${region}.csv`,
        metricsCsv(WEEK_MINUTES, () => [9, 9], { table: `orders,${region}`, period: 5 }).replace(
          'table',
          'table,region',
        ),
      ),
    );
    expect((await cli(['advise', ...files])).stdout).toMatch(/orders \(eu-west-1\) .*orders \(us-east-1\) /s);
    expect((await cliJson(['advise', ...files])).tables).toMatchObject([{ name: 'orders' }, { name: 'orders' }]);
  });

  test('prices an unknown Region once it is given prices', async () => {
    expect(await refusal(['advise', flat, '--region', 'xx-north-9'])).toContain('prices.regions.xx-north-9');
    const config = write('prices.yml', 'prices:\n  regions:\n    xx-north-9: { wcuHour: 0.0013, rcuHour: 0.00026 }\n');
    const [advice] = (await cliJson(['advise', flat, '--region', 'xx-north-9'], { env: { TABLEWISE_CONFIG: config } }))
      .tables;
    expect([advice.monthlyUsd.onDemand, advice.evidence.pricing]).toEqual([
      394.2,
      expect.stringContaining('estimated'),
    ]);
  });

  test.each([
    [['--throttle-budget', '0.1'], 'write the % sign'],
    [['--now', '03/04/2026'], 'day or the month first'],
    [['--from', '2027-01-01'], 'Check --from and --now'],
    [['--period', '1h'], 'less than its period'],
    [['--config', write('tabs.yml', 'tables:\n  include: [*-prod]\n')], 'in quotes'],
  ])('%j is refused', async (flags, cause) => expect(await refusal(['advise', flat, ...flags])).toContain(cause));
});

describe('calc', () => {
  test.each([
    ['write --rate 10/s --size 2KB', { units: 20 }],
    ['write --rate 6 --size 4.5KB', { units: 30 }],
    ['write --rate 8.64M/day --size 1KB', { units: 100 }],
    ['write --rate 262.8million/month --size 1KB', { units: 100 }],
    ['write --rate 120/min --size 2KB', { units: 4 }],
    ['write --rate 30 --size 15kb', { units: 450 }],
    ['write --rate 1,000 --size 1025 --transactional', { units: 4000 }],
    ['read --rate 10 --size 4KB', { units: 10 }],
    ['read --rate 16 --size 12KB --consistency eventual', { units: 24 }],
    ['read --rate 10 --size 6KB --consistency strong', { units: 20 }],
    ['read --rate 60 --size 15KB', { units: 240 }],
    ['partitions --size 50GB', { partitions: 5 }],
    ['import --rows 2M --size 2KB --wcu 10', { seconds: 400_000, working: expect.arrayContaining(['4.6 days']) }],
    ['import --rows 3600 --units 2 --within 1h', { wcu: 2 }],
    ['cost --reads 100 --writes 100', { monthlyUsd: { onDemand: 197.1, provisioned: 81.42 } }],
  ])('%s', async (args, expected) =>
    expect(await cliJson(['calc', ...args.split(' ')])).toMatchObject({ schemaVersion: 1, ...expected }),
  );

  test('item', async () => {
    const table = write('indexed.json', description('orders', { gsis: [gsi('keys', 'a', 'KEYS_ONLY')] }));
    const file = write('item.json', { Item: item({ pk: 'p', sk: 's', a: 'x'.repeat(1000), b: 'y'.repeat(100) }) });
    expect(await cliJson(['calc', 'item', file, '--table', table])).toMatchObject({
      bytes: 1108,
      writeUnits: 2,
      indexes: [{ name: 'keys', units: 1 }],
    });
    const other = write('other.json', description('users'));
    expect(await refusal(['calc', 'item', file, '--table', table, '--table', other])).toContain('several tables');
    expect(await refusal(['calc', 'item', write('plain.json', { pk: 'p' })])).toContain('not DynamoDB JSON');
  });

  test.each([
    'write --rate 1,5 --size 1KB',
    'write --rate -1 --size 1KB',
    'write --rate 1 --size 401KB',
    'import --rows 5 --size 1KB --wcu 0',
  ])('%s is refused', async (args) => {
    expect(await refusal(['calc', ...args.split(' ')])).toContain('is invalid');
  });
});

const pathsOf = (command, words = []) => [
  words,
  ...command.commands.flatMap((inner) => pathsOf(inner, [...words, inner.name()])),
];

test.each(pathsOf(createProgram()).map((words) => [words.join(' ')]))('"%s --help" has an example', async (words) => {
  expect(await cli([...words.split(' ').filter(Boolean), '--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(new RegExp(`Examples?:\n  tablewise ${words}`)),
  });
});
