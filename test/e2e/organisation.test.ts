// One build of `tablewise package`, deployed to moto as an organisation's own pipelines would deploy it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { GetParameterCommand, PutParameterCommand } from '@aws-sdk/client-ssm';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { unzipSync } from 'fflate';
import { parse } from 'yaml';
import { cliClients } from '../../cli/aws/session.ts';
import { STREAM_MAPPING } from '../../infra/functions.ts';
import { listMappings } from '../../shared/aws/mappings.ts';
import { ACCOUNT, record } from '../support/builders.ts';
import { cli, cliJson, run, scratch } from '../support/cli.ts';
import { minuteOfRecord, windowEvent } from '../support/stack.ts';
import { runBundles } from './bundles.ts';
import { installCdk } from './cdk.ts';
import { cfnLint } from './cfn-lint.ts';
import { installClients, PROVIDER, shell, TOFU_INIT } from './clients.ts';
import { startMoto } from './moto.ts';
import { createTable, QUICK_THRESHOLDS } from './tables.ts';

const { path, write } = scratch();
const world = {};
const OTHER_ACCOUNT = '210987654321';
const CENTRAL = `arn:aws:sns:us-east-1:${ACCOUNT}:central`;
const json = (file) => JSON.parse(readFileSync(file, 'utf8'));

beforeAll(async () => {
  installClients();
  world.moto = await startMoto();
  world.clients = cliClients({});
  const config = write('tablewise.yml', { thresholds: QUICK_THRESHOLDS, alerts: { centralTopic: CENTRAL } });
  const flags = ['--out', path('package'), '--parameters', path('parameters.json'), '--config', config];
  expect(await cli(['package', ...flags])).toMatchObject({ status: 0 });
  for (const zip of readdirSync(path('package')).filter((name) => name.endsWith('.zip')))
    for (const [name, bytes] of Object.entries(unzipSync(readFileSync(path(`package/${zip}`)))))
      write(`code/${name}`, Buffer.from(bytes));
  world.functions = await runBundles(world.clients, {}, path('code'));
}, 900_000);

afterAll(() => {
  world.functions.close();
  return world.moto.stop();
});

test("the template and the examples pass cfn-lint's rules", async () => {
  const examples = readdirSync('examples/stacksets').map((name) => `examples/stacksets/${name}`);
  expect(await cfnLint(path('package/template.json'), ...examples)).toEqual([]);
  const broken = readFileSync(path('package/template.json'), 'utf8').replace('"MemorySize"', '"Memory"');
  expect(await cfnLint(write('broken.json', broken))).toEqual([expect.stringContaining('Memory')]);
});

test('one build goes to two accounts and two Regions, under any stack name', async () => {
  const role = `--role-arn arn:aws:iam::${OTHER_ACCOUNT}:role/pipeline --role-session-name pipeline`;
  const { Credentials: other } = JSON.parse(await shell([`aws sts assume-role ${role}`]));
  const logins = {
    [ACCOUNT]: {},
    [OTHER_ACCOUNT]: {
      AWS_ACCESS_KEY_ID: other.AccessKeyId,
      AWS_SECRET_ACCESS_KEY: other.SecretAccessKey,
      AWS_SESSION_TOKEN: other.SessionToken,
    },
  };
  for (const [account, login] of Object.entries(logins)) {
    for (const region of ['us-east-1', 'eu-west-1']) {
      const env = { ...login, AWS_REGION: region, AWS_DEFAULT_REGION: region };
      const own = { CodeBucket: `code-${account}`, CodeBucketPerRegion: 'true', CodePrefix: 'v1/' };
      const boundary = { PermissionsBoundary: account === ACCOUNT ? '' : 'boundary' };
      const parameters = write('all.json', [
        ...json(path('parameters.json')),
        ...Object.entries({ ...own, ...boundary }).map(([ParameterKey, ParameterValue]) => ({
          ParameterKey,
          ParameterValue,
        })),
      ]);
      const stack = `--stack-name StackSet-tablewise-1a2b --template-body file://package/template.json --parameters file://${parameters}`;
      const printed = await shell(
        [
          ...Object.entries(env).map(([name, value]) => `export ${name}='${value}'`),
          `aws s3 mb s3://code-${account}-${region} >&2`,
          `aws s3 sync --quiet package s3://code-${account}-${region}/v1/`,
          `aws cloudformation create-stack ${stack} --capabilities CAPABILITY_IAM >&2`,
          'aws lambda list-functions',
        ],
        path(),
      );
      const { Functions } = JSON.parse(printed);
      expect(Functions).toHaveLength(6);
      for (const { Environment, CodeSize } of Functions) {
        expect(Environment.Variables.TOPIC_ARN).toBe(`arn:aws:sns:${region}:${account}:tablewise-prod-alerts`);
        expect(CodeSize).toBeGreaterThan(100_000);
      }
      expect((await cli(['status'], { env })).stdout).toMatch(/^The watch has never run/);
    }
  }
}, 600_000);

test("a stream that a team attaches afterwards gives a hot-key alert, in the organisation's topic", async () => {
  const sqs = new SQSClient({ useQueueUrlAsEndpoint: false });
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: 'inbox' }));
  await shell([
    'aws sns create-topic --name central',
    'aws cloudformation create-stack --stack-name shop --template-body file://examples/stacksets/table.yml',
  ]);
  const Endpoint = `arn:aws:sqs:us-east-1:${ACCOUNT}:inbox`;
  await world.clients.snsIn('us-east-1').send(new SubscribeCommand({ TopicArn: CENTRAL, Protocol: 'sqs', Endpoint }));
  const [{ EventSourceArn }] = await listMappings(world.clients, { FunctionName: 'tablewise-prod-stream' });
  expect(parse(readFileSync('examples/stacksets/table.yml', 'utf8')).Resources.OrdersHotKeys.Properties).toMatchObject(
    STREAM_MAPPING,
  );

  // moto empties a stream into its mapping and runs nothing, so the records are made here.
  const write = record({ keys: { pk: 'sku#1', sk: 'a' }, values: { basket: 'x'.repeat(200_000) } });
  write.dynamodb.ApproximateCreationDateTime = Math.floor(Date.now() / 1000);
  const rest = { eventSourceARN: EventSourceArn, isFinalInvokeForWindow: true };
  await world.functions.invoke('stream', windowEvent('orders', 'shard', minuteOfRecord(write), [write], rest));
  expect(await world.functions.invoke('watch', {}, 1)).toMatchObject({ openIncidents: 1, undelivered: 0 });
  const { Messages } = await sqs.send(new ReceiveMessageCommand({ QueueUrl }));
  expect(JSON.parse(JSON.parse(Messages[0].Body).Message).alerts).toMatchObject([
    {
      table: 'orders',
      reason: 'opened',
      findings: [{ kind: 'hot-item', key: { pk: expect.stringMatching(/^sku#… \(key-/) } }],
    },
  ]);
});

test('a bad configuration is reported, and a function that has just started keeps to the last good one', async () => {
  const bad = { Name: '/tablewise/prod/config', Value: 'treshold: 5', Type: 'String', Overwrite: true };
  await world.clients.ssm.send(new PutParameterCommand(bad));
  await world.functions.invoke('watch', {}, 2);
  expect((await cliJson(['status'])).problems).toContainEqual(
    expect.stringMatching(/refused: \/tablewise\/prod\/config: unknown key "treshold".*stays in force/),
  );
});

test('OpenTofu deploys it, and then attaches a stream from a folder of its own', async () => {
  const { LatestStreamArn } = await createTable(world.clients, 'baskets', { view: 'NEW_AND_OLD_IMAGES' });
  const module = (name, values) =>
    `${PROVIDER.replace('max_retries', 's3_use_path_style = true\n  max_retries')}module "${name}" {\n  source = "${resolve('examples/terraform', name)}"\n  stage = "tofu"\n  ${values.join('\n  ')}\n}\n`;
  write(
    'platform/main.tf',
    module('stack', [
      `package_folder = "${path('package')}"`,
      `code_bucket = "code-${ACCOUNT}-us-east-1"`,
      'configuration = "redactKeys: true # a comment"',
    ]),
  );
  write('team/main.tf', module('stream', [`stream_arn = "${LatestStreamArn}"`]));
  for (const folder of ['platform', 'team'])
    await shell([TOFU_INIT, 'tofu apply -no-color -auto-approve'], path(folder));

  const { Stacks } = await world.clients.cloudFormation.send(
    new DescribeStacksCommand({ StackName: 'tablewise-tofu' }),
  );
  expect(Stacks[0].Parameters).toContainEqual({ ParameterKey: 'Configuration', ParameterValue: '{"redactKeys":true}' });
  const sent = world.moto.requests.findLast(
    ({ method, url }) => method === 'POST' && url.includes('event-source-mappings'),
  );
  expect(JSON.parse(sent.body)).toMatchObject({
    ...STREAM_MAPPING,
    DestinationConfig: { OnFailure: { Destination: expect.stringMatching(/^arn:aws:sqs:.*FailureQueue/) } },
  });
  expect(await listMappings(world.clients, { FunctionName: 'tablewise-tofu-stream' })).toMatchObject([
    { EventSourceArn: LatestStreamArn },
  ]);

  const files = [`package_folder = "${path('package')}"`, `parameters_file = "${path('parameters.json')}"`];
  write('platform/main.tf', module('stack', [...files, `code_bucket = "code-${ACCOUNT}-us-east-1"`]));
  const plan = await shell(['tofu plan -no-color -refresh=false'], path('platform'));
  expect(plan).toMatch(new RegExp(`"CentralTopicArn" += .*"${CENTRAL}"`));
}, 600_000);

test('put-secret.sh stores a secret in every account and Region of an organisation', async () => {
  const created = await shell([
    'aws organizations create-organization >&2',
    'aws organizations create-account --email a@example.com --account-name a',
  ]);
  const member = JSON.parse(created).CreateAccountStatus.AccountId;
  const webhook = 'https://hooks.example.com/SECRET';
  const printed = await shell([
    `bash examples/put-secret.sh /tablewise/slack us-east-1 eu-west-1 < ${write('webhook.txt', `${webhook}\n`)}`,
  ]);
  expect(printed.match(/^Stored in/gm)).toHaveLength(4);
  const inMember = fromTemporaryCredentials({ params: { RoleArn: `arn:aws:iam::${member}:role/reader` } });
  for (const credentials of [undefined, inMember]) {
    const { Parameter } = await cliClients({ region: 'eu-west-1' }, credentials).ssm.send(
      new GetParameterCommand({ Name: '/tablewise/slack', WithDecryption: true }),
    );
    expect(Parameter).toMatchObject({ Type: 'SecureString', Value: webhook });
  }
}, 600_000);

test('the CDK example synthesises', async () => {
  const cwd = installCdk('cdk');
  expect(await cli(['package'], { cwd })).toMatchObject({ status: 0 });
  const app = readFileSync(`${cwd}/app.ts`, 'utf8');
  writeFileSync(`${cwd}/app.ts`, app.replace('packageFolder:', `parametersFile: '${path('parameters.json')}', $&`));
  const synthesis = await run('sh', ['-c', json(`${cwd}/cdk.json`).app], { cwd, env: { CDK_OUTDIR: path('cdk.out') } });
  expect(synthesis).toMatchObject({ status: 0 });

  const [monitor, shop] = ['tablewise-prod', 'shop'].map((name) => path(`cdk.out/${name}.template.json`));
  const ofType = (file, type) => Object.values(json(file).Resources).filter(({ Type }) => Type === type);
  const assets = Object.values(json(path('cdk.out/tablewise-prod.assets.json')).files).map(({ source }) => source.path);
  const keys = ofType(monitor, 'AWS::Lambda::Function').map(({ Properties }) => `asset.${Properties.Code.S3Key}`);
  expect([new Set(keys).size, assets]).toEqual([6, expect.arrayContaining(keys)]);
  expect(JSON.stringify(ofType(monitor, 'AWS::IAM::Role'))).toContain(CENTRAL);
  expect(ofType(shop, 'AWS::Lambda::EventSourceMapping')).toMatchObject([{ Properties: STREAM_MAPPING }]);
  expect((await cfnLint(monitor, shop)).filter((fault) => fault.startsWith('E'))).toEqual([]);
}, 600_000);
