// `scan` and `status` over an organisation on moto: three accounts and two Regions, with one account refusing.
import { readdirSync, readFileSync } from 'node:fs';
import { CreateStackCommand } from '@aws-sdk/client-cloudformation';
import { PutItemCommand, TagResourceCommand } from '@aws-sdk/client-dynamodb';
import { CreateAccountCommand, CreateOrganizationCommand, OrganizationsClient } from '@aws-sdk/client-organizations';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import Papa from 'papaparse';

import { cliClients } from '../../cli/aws/session.ts';
import { LATEST, WATCH_RUN } from '../../shared/store/collections.ts';
import { get, put } from '../../shared/store/state-table.ts';
import { createAccount } from '../support/account.ts';
import { ACCOUNT, DAY } from '../support/builders.ts';
import { cli, cliJson, refusal, scratch, serve } from '../support/cli.ts';
import { createStack, during, throttle } from '../support/stack.ts';
import { cfnLint } from './cfn-lint.ts';
import { startMoto } from './moto.ts';
import { createTable } from './tables.ts';

const { path, write } = scratch();
const world = {};
const REGIONS = ['us-east-1', 'eu-west-1'];
const IN_REGIONS = REGIONS.flatMap((region) => ['--region', region]);
const ORGANISATION = ['--organization', '--role', 'reader', ...IN_REGIONS];
const ROLE_TEMPLATE = 'examples/read-only-role.json';
const roleOf = (account) => `arn:aws:iam::${account}:role/reader`;

const clientsOf = (account, region) =>
  cliClients(
    { region },
    account === ACCOUNT ? undefined : fromTemporaryCredentials({ params: { RoleArn: roleOf(account) } }),
  );

/** moto lets anyone assume any role, so STS's refusal is given here. */
const stsRefusing = (account, moto) =>
  serve(async ({ headers: { authorization, 'content-type': type }, body }, response) => {
    if (body.includes('Action=AssumeRole') && body.includes(account))
      return response.writeHead(403).end('<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>');
    const reply = await fetch(moto, { method: 'POST', headers: { authorization, 'content-type': type }, body });
    return response.writeHead(reply.status).end(await reply.text());
  });

/** moto cannot create a table in the past, and lists replicas on only one side. */
function asOnAws(action, text) {
  const reply = action === 'DescribeTable' && JSON.parse(text);
  if (!reply?.Table) return text;
  const isGlobal = reply.Table.TableName === 'sessions';
  const Replicas = isGlobal ? REGIONS.map((RegionName) => ({ RegionName })) : [];
  return JSON.stringify({ Table: { ...reply.Table, Replicas, CreationDateTime: (Date.now() - 30 * DAY) / 1000 } });
}

/** A stack whose state is what the real functions wrote, with its last run moved to now. */
async function deploy(account, region, throttledTable) {
  const simulated = createAccount();
  simulated.addTable('orders', { capacity: [100, 100] });
  if (throttledTable) throttle(simulated, throttledTable, during(1, 99, 900));
  const stack = createStack(simulated);
  await stack.invoke('survey');
  await stack.watchUntil(5);
  const { dynamodb, cloudFormation } = clientsOf(account, region);
  const name = 'tablewise-prod-state';
  await createTable({ dynamodb }, name);
  for (const Item of simulated.items()) await dynamodb.send(new PutItemCommand({ TableName: name, Item }));
  const run = await get({ dynamodb, name }, WATCH_RUN, LATEST);
  const progress = run.progress.map((part) => ({ ...part, untilMs: Date.now() }));
  await put({ dynamodb, name }, WATCH_RUN, LATEST, { ...run, atMs: Date.now(), progress }, Date.now());
  const template = { Resources: { Topic: { Type: 'AWS::SNS::Topic' } }, Outputs: { StateTableName: { Value: name } } };
  await cloudFormation.send(
    new CreateStackCommand({ StackName: 'tablewise-prod', TemplateBody: JSON.stringify(template) }),
  );
}

beforeAll(async () => {
  world.moto = await startMoto();
  const organizations = new OrganizationsClient({});
  await organizations.send(new CreateOrganizationCommand({}));
  for (const AccountName of ['prod', 'legacy']) {
    const created = await organizations.send(
      new CreateAccountCommand({ AccountName, Email: `${AccountName}@example.com` }),
    );
    world[AccountName] = created.CreateAccountStatus.AccountId;
  }
  for (const [account, region, name, units, team] of [
    [ACCOUNT, 'us-east-1', 'orders', 100, 'platform'],
    [world.prod, 'us-east-1', 'orders', 500, '=payments'],
    [world.prod, 'eu-west-1', 'orders', 200],
    ...REGIONS.map((where) => [world.prod, where, 'sessions', 300, 'platform']),
    [world.legacy, 'us-east-1', 'orders', 900],
  ]) {
    const clients = clientsOf(account, region);
    const { TableArn } = await createTable(clients, name, { capacity: [units, units] });
    if (team)
      await clients.dynamodb.send(
        new TagResourceCommand({ ResourceArn: TableArn, Tags: [{ Key: 'team', Value: team }] }),
      );
  }
  world.sts = await stsRefusing(world.legacy, process.env.AWS_ENDPOINT_URL);
  process.env.AWS_ENDPOINT_URL_STS = world.sts.url;
  const profile = (name) =>
    `[profile ${name}]\nrole_arn=${roleOf(world[name])}\nsource_profile=base\nregion=us-east-1\n`;
  const base = '[profile base]\naws_access_key_id=base\naws_secret_access_key=base\nregion=us-east-1\n';
  world.env = { AWS_CONFIG_FILE: write('aws-config', base + profile('prod') + profile('legacy')) };
}, 900_000);

beforeEach(() => {
  world.moto.refuse = () => undefined;
  world.moto.rewrite = asOnAws;
  world.moto.requests.length = 0;
});
afterAll(() => {
  world.sts.close();
  return world.moto.stop();
});

const profilesOf = ({ change }) => [
  ...new Set([...change.commands, ...change.wayBack].map((one) => /--profile (\w+)/.exec(one)?.[1])),
];
const targetsAsked = () =>
  new Set(world.moto.requests.flatMap(({ headers }) => headers['x-amz-target']?.split('.')[1] ?? []));
const template = JSON.parse(readFileSync(ROLE_TEMPLATE, 'utf8'));
const { Statement } = template.Resources.Role.Properties.Policies[0].PolicyDocument;
const allowed = Statement.flatMap(({ Action }) => Action).map((action) => action.split(':')[1]);

describe('scan', () => {
  test('--organization names the account that refuses, advises a global table once, and saves the same report', async () => {
    const report = ['--group-by', 'account', '--csv', path('fleet.csv')];
    const scanned = await cliJson(['scan', ...ORGANISATION, '--days', '8', '--save', path('scan'), ...report]);
    expect(scanned.tables.map((one) => [one.name, one.account, one.region, one.tags, profilesOf(one)])).toEqual([
      ['sessions', world.prod, 'eu-west-1', { team: 'platform' }, [world.prod]],
      ['orders', world.prod, 'us-east-1', { team: '=payments' }, [world.prod]],
      ['orders', world.prod, 'eu-west-1', {}, [world.prod]],
      ['orders', ACCOUNT, 'us-east-1', { team: 'platform' }, [ACCOUNT]],
    ]);
    expect(scanned.unread).toMatchObject([{ account: world.legacy, reason: expect.stringContaining('role reader') }]);
    // A unit of reads and one of writes cost $0.5694 a month in us-east-1, and $0.64386 in eu-west-1.
    expect(scanned.spend.groups.map(({ key, currentMonthlyUsd }) => [key, Math.round(currentMonthlyUsd)])).toEqual([
      [world.prod, Math.round(800 * 0.5694 + 500 * 0.64386)],
      [ACCOUNT, 57],
    ]);
    expect([...targetsAsked()].filter((call) => !allowed.includes(call))).toEqual(['ListAccounts']);
    expect(world.sts.requests.filter(({ body }) => body.includes('Action=AssumeRole'))).toHaveLength(2);
    const rows = Papa.parse(readFileSync(path('fleet.csv'), 'utf8'), { header: true, skipEmptyLines: true }).data;
    expect([rows[1]['tag:team'], rows[4].account_name, rows[4].advice]).toEqual(["'=payments", 'legacy', 'not read']);

    expect(readdirSync(path('scan'))).toHaveLength(4);
    const offline = await cliJson(['advise', path('scan'), ...report], {
      env: { AWS_ENDPOINT_URL: 'http://127.0.0.1:9' },
    });
    expect({ ...offline, notes: scanned.notes, scanCost: scanned.scanCost }).toEqual(scanned);
  });

  test('profiles repeat: one that fails leads the report and stops a gate, and one account is read once', async () => {
    const profiles = ['base', 'prod', 'legacy', 'absent', 'base'].flatMap((name) => ['--profile', name]);
    const { status, stdout } = await cli(['scan', ...profiles, '--days', '8', '--fail-on', 'critical'], {
      env: world.env,
    });
    expect(stdout).toMatch(
      /^NOT READ profile legacy: The login's role could not .*\nNOT READ profile absent: No AWS credentials/,
    );
    expect([status, stdout.match(/^Capacity of 3 tables/gm)]).toEqual([2, ['Capacity of 3 tables']]);
    expect(stdout).toContain(`orders (prod ${world.prod}): switch`);
    expect(stdout).toMatch(/--table-name orders .* --profile base\n/);
    expect(stdout).toMatch(/--table-name orders .* --profile prod\n/);
  });

  test('a profile from the environment is written into the commands', async () => {
    const env = { ...world.env, AWS_PROFILE: 'prod', AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    const { tables } = await cliJson(['scan', '--days', '8', '--only', 'orders'], { env });
    expect(tables.map((one) => [one.account, profilesOf(one)])).toEqual([[world.prod, ['prod']]]);
  });

  test.each([
    ['ListTables', 'AccessDeniedException'],
    ['GetMetricData', 'AccessDeniedException'],
    ['GetMetricData', 'ExpiredTokenException'],
  ])('%s failing with %s in one Region leaves the other', async (call, error) => {
    world.moto.refuse = (action) =>
      action === call && world.moto.requests.at(-1).headers.authorization.includes('/eu-west-1/')
        ? [error, 'no']
        : undefined;
    const args = ['scan', '--profile', 'prod', ...IN_REGIONS, '--only', 'orders', '--days', '1'];
    expect(await cliJson(args, { env: world.env })).toMatchObject({
      tables: [{ region: 'us-east-1' }],
      unread: [{ account: world.prod, region: 'eu-west-1' }],
    });
  });

  test('a replica in another account is left out and said to be, and tags that are denied are unknown', async () => {
    world.moto.refuse = (action) => (action === 'ListTagsOfResource' ? ['AccessDeniedException', 'no'] : undefined);
    const ReplicaArn = `arn:aws:dynamodb:eu-west-1:${world.legacy}:table/sessions`;
    world.moto.rewrite = (action, text) =>
      asOnAws(action, text).replace(
        '{"RegionName":"eu-west-1"}',
        JSON.stringify({ RegionName: 'eu-west-1', ReplicaArn }),
      );
    const { tables, notes } = await cliJson([
      'scan',
      '--organization',
      '--role',
      'reader',
      '--only',
      'sessions',
      '--days',
      '1',
    ]);
    expect(tables).toMatchObject([{ tags: null, monthlyUsd: { current: 170.82 } }]);
    expect(notes.join('\n')).toMatch(/Only us-east-1 was read.*The tags of 1 table.*replicas in other accounts/s);
  });

  test('what leaves nothing to read is one line', async () => {
    world.moto.refuse = (action) => (action === 'ListAccounts' ? ['AccessDeniedException', 'no'] : undefined);
    expect(await refusal(['scan', '--organization'])).toMatch(/organizations:ListAccounts.*management account/);
    expect(await refusal(['scan', '--role', 'reader'])).toContain('--role is for --organization');
  });
});

describe('status', () => {
  beforeAll(async () => {
    await deploy(ACCOUNT, 'us-east-1');
    await deploy(world.prod, 'us-east-1', 'orders');
  });

  test('--organization leads with what it cannot see, and says whose incident it is', async () => {
    const { stdout } = await cli(['status', ...ORGANISATION, '--html', path('status.html')]);
    expect(stdout.split('\n').slice(0, 3)).toEqual([
      '1 open incident, and nothing is known of 2 places.',
      expect.stringContaining(`NOT READ legacy ${world.legacy}: The role reader could not be assumed`),
      `NOT READ prod ${world.prod}, eu-west-1: tablewise-prod is not deployed, so nothing watches its 2 tables.`,
    ]);
    expect(stdout).toContain(`CRITICAL orders (prod ${world.prod}, us-east-1)`);
    expect(stdout).toMatch(new RegExp(`aws dynamodb update-table .* --profile ${world.prod}`));
    expect(stdout).toMatch(/Together they cost an estimated \$\d+\.\d\d a month, and at most \$/);
    expect(readFileSync(path('status.html'), 'utf8')).toContain(`legacy ${world.legacy}`);
    expect([...targetsAsked()].filter((call) => !allowed.includes(call))).toEqual(['ListAccounts']);
    const keys = world.moto.requests.flatMap(({ body }) => /"S":"([a-z-]+#)/.exec(body)?.[1] ?? []);
    const denied = Statement.find(({ Condition }) => Condition).Condition['ForAllValues:StringNotLike'][
      'dynamodb:LeadingKeys'
    ];
    expect([keys.includes('watch#'), keys.filter((key) => denied.includes(`${key}*`))]).toEqual([true, []]);
  });

  test('a calm stack beside an account that refuses is no all-clear', async () => {
    const args = ['status', '--profile', 'base', '--profile', 'legacy'];
    expect((await cli(args, { env: world.env })).stdout).toMatch(
      /^No open incidents seen, but nothing is known of 1 place/,
    );
    expect(await cliJson(args, { env: world.env })).toMatchObject({
      isRunning: false,
      problems: [expect.stringContaining('profile legacy')],
      stacks: [{ account: ACCOUNT, isRunning: true }],
    });
    expect(await refusal([...args, 'absent'], { env: world.env })).toMatch(
      /matches "absent". Not read: profile legacy/,
    );
    expect((await cli(['status', ...IN_REGIONS])).stdout).toMatch(/^No open incidents\.\n/);
  });

  test("one profile's commands name it", async () =>
    expect((await cli(['status', 'orders', '--profile', 'prod'], { env: world.env })).stdout).toMatch(
      /aws .* --profile prod/,
    ));
});

test("the role's template passes cfn-lint's rules, deploys, and has the policy of scan", async () => {
  expect(await cfnLint(ROLE_TEMPLATE)).toEqual([]);
  const { StackId } = await clientsOf(world.prod, 'us-east-1').cloudFormation.send(
    new CreateStackCommand({
      StackName: 'role',
      TemplateBody: JSON.stringify(template),
      Parameters: [{ ParameterKey: 'TrustedPrincipal', ParameterValue: ACCOUNT }],
      Capabilities: ['CAPABILITY_NAMED_IAM'],
    }),
  );
  expect(StackId).toContain(world.prod);
  expect(Statement[0]).toMatchObject(JSON.parse(readFileSync('examples/scan-policy.json', 'utf8')).Statement[0]);
});
