// A change in code, taken as it is: by cfn-lint and moto, by the CDK and TypeScript, and by OpenTofu.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { cliClients } from '../../cli/aws/session.ts';
import { describeTable } from '../../shared/aws/tables.ts';
import { plannedSettings, settingsIn, tableIn, targetsIn } from '../change/write/code/declared.ts';
import { FURNISHED, SCENES } from '../change/write/code/scenes.ts';
import { info } from '../support/builders.ts';
import { run, scratch } from '../support/cli.ts';
import { installCdk } from './cdk.ts';
import { cfnLint } from './cfn-lint.ts';
import { installClients, PROVIDER, shell, TOFU_INIT } from './clients.ts';
import { startMoto } from './moto.ts';

const { path, write } = scratch();
const advised = Object.fromEntries(Object.entries(SCENES).map(([name, scene]) => [name, scene()]));
const NAMES = Object.keys(SCENES);
const world = {};

beforeAll(async () => {
  installClients();
  world.moto = await startMoto();
  world.clients = cliClients({});
}, 900_000);
afterAll(() => world.moto.stop());

describe('the CloudFormation', () => {
  const fileOf = (name) => write(`${name}.yaml`, advised[name].change.cloudFormation);

  test('passes cfn-lint', async () => expect(await cfnLint(...NAMES.map(fileOf))).toEqual([]));

  async function deployed(name) {
    const body = new URLSearchParams({
      Action: 'CreateStack',
      StackName: name,
      TemplateBody: advised[name].change.cloudFormation,
    });
    const call = async (form) => {
      const headers = { authorization: 'AWS4-HMAC-SHA256 Credential=x/20260101/us-east-1/cloudformation/aws4_request' };
      return (await fetch(process.env.AWS_ENDPOINT_URL, { method: 'POST', headers, body: form })).text();
    };
    await call(body);
    expect(await call(new URLSearchParams({ Action: 'DescribeStacks', StackName: name }))).toContain('CREATE_COMPLETE');
  }

  // moto makes only AWS::DynamoDB::Table, and passes over scaling resources and global tables.
  test.each(NAMES)('deploys on moto: %s', async (name) => {
    await fetch(`${process.env.AWS_ENDPOINT_URL}/moto-api/reset`, { method: 'POST' });
    await deployed(name);
    const declared = tableIn(parse(advised[name].change.cloudFormation));
    if (declared.Type !== 'AWS::DynamoDB::Table' || !declared.TableName) return;
    const { reply, info: made } = await describeTable(world.clients, declared.TableName);
    expect(reply).toMatchObject({ BillingModeSummary: { BillingMode: declared.BillingMode } });
    expect(made.resources[0].provisioned?.write).toBe(declared.ProvisionedThroughput?.WriteCapacityUnits);
    if (name !== 'furnished') return;
    const { indexes, partitionKey, sortKey, stream, declaration } = info('2024.no', FURNISHED);
    expect(made).toMatchObject({ indexes, partitionKey, sortKey, stream: { viewType: stream.viewType } });
    expect([made.declaration.isProtected, new Set(made.declaration.keyTypes)]).toEqual([
      true,
      new Set(declaration.keyTypes),
    ]);
  });
});

describe('the CDK', () => {
  const synthesised = (name) => JSON.parse(readFileSync(path(`${name}/Example.template.json`), 'utf8'));

  beforeAll(async () => {
    const cwd = installCdk('cdk-changes');
    mkdirSync(`${cwd}/changes`, { recursive: true });
    for (const name of NAMES) writeFileSync(`${cwd}/changes/${name}.ts`, advised[name].change.cdk);
    // One process runs them all, since most of the time goes on loading the library.
    const each = NAMES.map(
      (name) => `process.env.CDK_OUTDIR = ${JSON.stringify(path(name))};\nawait import('./${name}.ts');`,
    );
    writeFileSync(`${cwd}/changes/all.ts`, each.join('\n'));
    world.synthesis = await run('node', ['--import', 'tsx', 'changes/all.ts'], { cwd });
    const strictly = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
    world.typeCheck = await run(
      resolve('node_modules/.bin/tsc'),
      [...strictly, ...NAMES.map((name) => `changes/${name}.ts`)],
      { cwd },
    );
  }, 600_000);

  test('compiles, and synthesises', () => {
    expect([world.typeCheck, world.synthesis]).toMatchObject([{ status: 0, stdout: '' }, { status: 0 }]);
  });

  test.each(['furnished', 'scheduled', 'retuned', 'generated'])('gives the advised plan: %s', (name) => {
    expect(settingsIn(synthesised(name))).toEqual(plannedSettings(advised[name]));
  });

  test.each(NAMES)('declares just what the CloudFormation does: %s', (name) => {
    const [ours, its] = [parse(advised[name].change.cloudFormation), synthesised(name)];
    // Only a logical id that the tags gave is kept.
    const id = advised[name].owner ? tableIn(ours).id : expect.any(String);
    expect(tableIn(its)).toEqual({ ...tableIn(ours), id });
    expect(targetsIn(its)).toEqual(targetsIn(ours));
  });
});

test('the Terraform is valid', async () => {
  const required = PROVIDER.slice(0, PROVIDER.indexOf('provider "aws"'));
  for (const name of NAMES) write(`tofu/${name}/main.tf`, required + advised[name].change.terraform);
  write('tofu/main.tf', PROVIDER + NAMES.map((name) => `module "${name}" { source = "./${name}" }`).join('\n'));
  expect(await shell([TOFU_INIT, 'tofu validate -no-color'], path('tofu'))).toContain('The configuration is valid');
});
