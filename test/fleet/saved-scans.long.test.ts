// `advise` on the saved scans of a fleet.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { saveScan } from '../../cli/fleet/saved.ts';
import { scanInput } from '../../shared/fleet/saved-scan.ts';
import { description, metricsCsv, range, series } from '../support/builders.ts';
import { cli, cliJson, cliWithSmallDisk, refusal, scratch } from '../support/cli.ts';
import { PROD, STAGING, scanFile, scanOf } from '../support/fleet.ts';

const { path, write } = scratch();
const idle = { capacity: [500, 500] };

function folder(name, ...scans) {
  for (const [i, scan] of scans.entries()) write(`${name}/${i}.json.gz`, scanFile(...scan));
  return path(name);
}

const commandsIn = (value) =>
  JSON.stringify(value).match(/aws (dynamodb|application-autoscaling) .*?--region [\w-]+( --profile \w+)?/g);
const profilesIn = (value) => [...new Set(commandsIn(value).map((command) => command.split('--profile ')[1]))];

describe('two accounts that each have orders', () => {
  const throttled = {
    capacity: [5, 100],
    rates: [0, 100],
    extra: [
      series(
        'WriteThrottleEvents',
        range(7 * 1440, (minute) => (minute > 7 * 1440 - 30 ? 5000 : null)),
      ),
    ],
  };
  const both = folder(
    'namesakes',
    ['orders', { ...throttled, origin: { profile: 'prod' } }],
    ['orders', { ...idle, account: STAGING }],
  );

  test('are told apart on the screen and in the page, and every command names its account', async () => {
    const { tables } = await cliJson(['advise', both, '--html', path('both.html')]);
    expect(tables.map((table) => [table.name, table.account, profilesIn(table)])).toEqual([
      ['orders', STAGING, [STAGING]],
      ['orders', PROD, ['prod']],
    ]);
    expect(profilesIn(tables[1].findings)).toEqual(['prod']);
    const { stdout } = await cli(['advise', both, '--all']);
    expect(stdout).toMatch(new RegExp(`^CRITICAL orders \\(${PROD}\\)`));
    expect(stdout).not.toMatch(/^ *((CRITICAL|WARNING|INFO) )?orders(?! \(\d{12}\))[: ]/m);
    expect(stdout).toContain("is an account's number needs your own profile");
    for (const account of [PROD, STAGING])
      expect(readFileSync(path('both.html'), 'utf8')).toContain(`"name":"orders (${account})"`);
  });

  test('stay apart when --only leaves one of the accounts out', async () => {
    const mixed = folder('mixed', ['orders', idle], ['users', { ...idle, account: STAGING }]);
    expect(profilesIn((await cliJson(['advise', mixed, '--only', 'users'])).tables)).toEqual([STAGING]);
  });

  test("do not overwrite each other's saved scan, and each replaces its own", () => {
    write('saved/.keep', '');
    const save = (account) => {
      const scan = scanOf('orders', { account, days: 1 });
      return saveScan(path('saved'), scanInput(scan).info, scan, false);
    };
    const other = `orders.${STAGING}.us-east-1.json.gz`;
    expect([PROD, STAGING, PROD, STAGING].map(save)).toEqual(['orders.json.gz', other, 'orders.json.gz', other]);
    expect(gunzipSync(readFileSync(path('saved/orders.json.gz'))).toString()).toContain(PROD);
  });

  test('cannot both describe one metrics file', async () => {
    const described = [PROD, STAGING].flatMap((account) => [
      '--table',
      write(
        `${account}.json`,
        description('orders', { TableArn: `arn:aws:dynamodb:us-east-1:${account}:table/orders` }),
      ),
    ]);
    const metrics = write(
      'orders.csv',
      metricsCsv(60, () => [1, 1]),
    );
    expect(await refusal(['advise', metrics, ...described])).toContain(`accounts ${PROD} and ${STAGING}`);
  });
});

test('a table that was saved twice, or from two of its Regions, is counted once', async () => {
  const saved = folder(
    'twice',
    ['orders', idle],
    ['orders', { capacity: [100, 100], days: 8 }],
    ['global', { ...idle, replicas: { 'us-east-2': [0, 0] } }],
    ['global', { ...idle, region: 'us-east-2', replicas: { 'us-east-1': [0, 0] } }],
    ['orders', { ...idle, region: 'us-east-2' }],
  );
  const { tables, spend, notes } = await cliJson(['advise', saved]);
  expect(tables.map(({ name, monthlyUsd }) => `${name} ${monthlyUsd.current}`)).toEqual([
    'global 569.4',
    'orders 284.7',
    'orders 56.94',
  ]);
  expect([spend.total.currentMonthlyUsd, notes[0]]).toEqual([911.04, expect.stringContaining('latest scan')]);
});

test("a saved scan's tags name the code that owns a table, and the JSON keeps its commands", async () => {
  const tags = { 'aws:cloudformation:stack-name': 'shop', 'aws:cloudformation:logical-id': 'Carts' };
  const saved = folder('owned', ['orders', { ...idle, rates: [100, 100], origin: { tags } }]);
  const [{ owner, change }] = (await cliJson(['advise', saved])).tables;
  expect(owner).toEqual({ tool: 'CloudFormation', dialect: 'cloudFormation', stack: 'shop', logicalId: 'Carts' });
  expect([change.cloudFormation, change.commands[0]]).toEqual([
    expect.stringContaining('\n  Carts:\n'),
    expect.stringContaining('update-table'),
  ]);
  expect((await cli(['advise', saved])).stdout).toContain('The CloudFormation stack shop owns this table');
});

describe('"tables" in the configuration', () => {
  const tagged = (tags) => ({ ...idle, days: 1, origin: { tags } });
  const saved = folder(
    'tagged',
    ['pay', tagged({ team: 'pay' })],
    ['web', tagged({ team: 'web' })],
    ['bare', tagged({})],
  );
  const withTables = (tables, ...rest) => ['--config', write('tables.yml', { tables, ...rest[0] })];

  test.each([
    [{ tags: { team: 'pay' } }, ['pay']],
    [{ tags: { team: '*' }, exclude: ['p*'] }, ['web']],
    [{ include: ['ba*'] }, ['bare']],
  ])('%j is applied to a saved scan', async (tables, names) => {
    const result = await cliJson(['advise', saved, ...withTables(tables)]);
    expect(result.tables.map(({ name }) => name)).toEqual(names);
    expect(result.notes[0]).toContain('leaves out 2 tables');
  });

  test("an override that matches tags is applied by each table's own, and says so where they are unknown", async () => {
    const config = write('overrides.yml', { overrides: [{ tags: { team: 'pay' }, throttleBudget: '2%' }] });
    const { tables } = await cliJson(['advise', saved, resolve('test/fixtures/scan-v1.json.gz'), '--config', config]);
    const of = ({ name, evidence, warnings }) => [name, evidence.throttleBudget, /tags are unknown/.test(warnings[0])];
    expect(tables.map(of).sort()).toEqual([
      ['bare', 0.001, false],
      ['orders', 0.001, true],
      ['pay', 0.02, false],
      ['web', 0.001, false],
    ]);
  });

  test('says so when it leaves nothing', async () =>
    expect(await refusal(['advise', saved, ...withTables({ tags: { team: 'none' } })])).toContain(
      'leaves out 3 tables',
    ));

  test.each([
    ['a scan from before tags were saved', resolve('test/fixtures/scan-v1.json.gz')],
    [
      'a metrics file',
      write(
        'plain.csv',
        metricsCsv(60, () => [1, 1]),
      ),
    ],
  ])('%s is advised, with a warning that its tags are unknown', async (_, input) => {
    const { stdout, stderr } = await cli(['advise', input, '--json', ...withTables({ tags: { team: 'pay' } })]);
    expect(JSON.parse(stdout).tables).toMatchObject([{ name: 'orders', tags: null }]);
    expect(stderr).toContain('tables.tags could not be applied to 1 table');
  });
});

describe('the report for whoever pays', () => {
  const unread = [
    {
      account: '333333333333',
      accountName: 'legacy',
      profile: null,
      region: null,
      table: null,
      reason: 'The role tablewise-read-only could not be assumed: it is missing, or does not admit you.',
    },
  ];
  const of = (accountName, team) => ({ unread, origin: { accountName, tags: team ? { team } : {} } });
  const wave = (mean) => (minute) => Math.round(mean * (1 - 0.4 * Math.cos((2 * Math.PI * minute) / 1440)));
  const spikes = (minute) => (minute % 60 === 30 ? 9000 : 20);
  const saved = folder(
    'company',
    ['orders', { rates: [wave(900), wave(400)], ...of('prod', 'payments') }],
    ['ledger', { capacity: [200, 900], rates: [100, wave(150)], ...of('prod', 'payments') }],
    ['imports', { rates: [0, spikes], ...of('prod', 'data') }],
    ['orders', { capacity: [100, 100], account: STAGING, ...of('staging') }],
  );

  test('is what the manual shows', async () => {
    const { stdout } = await cli(['advise', saved, '--group-by', 'tag:team', '--csv', path('company.csv')]);
    const shown = [...readFileSync('docs/fleet.md', 'utf8').matchAll(/^```text\n(.*?)^```/gms)].map(([, text]) => text);
    expect(stdout.startsWith(shown[0])).toBe(true);
    for (const section of shown.slice(1, 3)) expect(stdout).toContain(section);
    expect(readFileSync(path('company.csv'), 'utf8').trim().split('\r\n')).toHaveLength(6);
  });

  test('still misses the account that the scan missed, so a gate cannot pass', async () =>
    expect(await refusal(['advise', saved, '--only', 'imports', '--fail-on', 'critical'])).toContain(
      'could not be read',
    ));

  test('--csv replaces an earlier report, whole or not at all, and never an input', async () => {
    const args = ['advise', saved, '--csv', path('again.csv')];
    const earlier = write('again.csv', 'table,account,account_name\r\n');
    expect((await cliWithSmallDisk(args)).status).toBe(2);
    expect(readFileSync(earlier, 'utf8')).toBe('table,account,account_name\r\n');
    expect(await refusal(['advise', '--csv', write('in.csv', 'timestamp,table\n'), saved])).toContain('overwritten');
  });

  test('--group-by names what it takes, and a misspelt tag is pointed out', async () => {
    expect(await refusal(['advise', saved, '--group-by', 'team'])).toContain('account, region or tag:NAME');
    const { notes } = await cliJson(['advise', saved, '--only', 'imports', '--group-by', 'tag:Team']);
    expect(notes).toContain('No table has the tag "Team". Tags in use: team.');
  });
});
