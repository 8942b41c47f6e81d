// The printed commands, run by the real AWS CLI, and the printed Terraform, applied by OpenTofu, both against moto.
import { cliClients } from '../../cli/aws/session.ts';
import { describeScaling, describeTable, scalingOfTable } from '../../shared/aws/tables.ts';
import { parseScaling } from '../../shared/descriptions/scaling.ts';
import { DAY, gsi, MINUTE, range } from '../support/builders.ts';
import { cliJson, scratch } from '../support/cli.ts';
import { installClients, PROVIDER, shell, TOFU_INIT } from './clients.ts';
import { startMoto } from './moto.ts';
import { createTable } from './tables.ts';

const { path, write } = scratch();
const world = {};

beforeAll(async () => {
  installClients();
  world.moto = await startMoto();
  world.clients = cliClients({});
}, 900_000);
afterAll(() => world.moto.stop());

async function repliesOf(name) {
  const { reply, info } = await describeTable(world.clients, name);
  return { reply, info, scaling: scalingOfTable(await describeScaling(world.clients), name) };
}

async function settingsOf(name) {
  const { info, scaling } = await repliesOf(name);
  // AWS deletes a target's policies and actions with it. moto leaves them behind.
  const targets = parseScaling([{ source: 'moto', reply: scaling }])
    .filter(({ range }) => range)
    .map(({ index, operation, range, policy, schedules = [] }) => [
      `${index} ${operation}`,
      {
        ...range,
        target: policy?.targetPercent,
        schedules: schedules.map(({ schedule, min }) => `${schedule} ${min}`).sort(),
      },
    ]);
  return {
    mode: info.mode,
    capacity: info.resources.map(({ provisioned }) => provisioned),
    targets: Object.fromEntries(targets),
  };
}

/** `rates` gives the reads and writes a second of the table and of its GSI, by the minute of the day. */
async function adviceOn(name, rates, ...flags) {
  const { reply, scaling } = await repliesOf(name);
  const fromMs = Math.floor(Date.now() / DAY) * DAY - 9 * DAY;
  const rows = range(9 * 288, (i) =>
    rates((5 * i) % 1440).map((pair, j) => [
      new Date(fromMs + 5 * i * MINUTE).toISOString(),
      name,
      ['', 'by-status'][j],
      ...pair.map((rate) => rate * 300),
    ]),
  );
  const { tables } = await cliJson([
    'advise',
    write(
      `${name}.csv`,
      `timestamp,table,index,ConsumedReadCapacityUnits,ConsumedWriteCapacityUnits\n${rows.flat().join('\n')}`,
    ),
    ...[
      '--table',
      write(`${name}.json`, { Table: reply }),
      '--scaling',
      write(`${name}-scaling.json`, scaling),
      '--switch-rule',
      'aws',
      ...flags,
    ],
  ]);
  return tables[0];
}

const gsis = [gsi('by-status', 'status')];
const nightly = (minute) => [
  [0, minute >= 120 && minute < 180 ? 2000 : 50],
  [0, 1],
];
const writesOf = (name) =>
  `--service-namespace dynamodb --resource-id table/${name} --scalable-dimension dynamodb:table:WriteCapacityUnits`;

async function thereAndBack(name, commands, wayBack) {
  const before = await settingsOf(name);
  await shell(commands);
  const changed = await settingsOf(name);
  await shell(wayBack);
  expect(await settingsOf(name)).toEqual(before);
  return changed;
}

test('to provisioned with a schedule, and back', async () => {
  await createTable(world.clients, 'nightly', { gsis });
  const { change, plan } = await adviceOn('nightly', nightly, '--use-schedule');
  expect(await thereAndBack('nightly', change.commands, change.wayBack)).toMatchObject({
    mode: 'provisioned',
    targets: {
      'null write': { min: plan[0].write.min, schedules: [expect.stringMatching(/^cron/), expect.any(String)] },
    },
  });
});

test('to on-demand, and back to a policy and a schedule', async () => {
  await createTable(world.clients, 'idle', { capacity: [500, 800], gsis });
  await shell([
    `aws application-autoscaling register-scalable-target ${writesOf('idle')} --min-capacity 800 --max-capacity 900`,
    `aws application-autoscaling put-scaling-policy ${writesOf('idle')} --policy-name 'my policy' --policy-type TargetTrackingScaling --target-tracking-scaling-policy-configuration '{"TargetValue":60,"PredefinedMetricSpecification":{"PredefinedMetricType":"DynamoDBWriteCapacityUtilization"}}'`,
    `aws application-autoscaling put-scheduled-action ${writesOf('idle')} --scheduled-action-name up --schedule 'cron(0 1 ? * MON-FRI *)' --scalable-target-action MinCapacity=800`,
  ]);
  const { change } = await adviceOn('idle', () => [
    [0, 0],
    [0, 0],
  ]);
  expect((await thereAndBack('idle', change.commands, change.wayBack)).mode).toBe('on-demand');
});

test('a retune leaves a well-sized GSI out of the change and of the way back', async () => {
  await createTable(world.clients, 'roomy', {
    capacity: [900, 900],
    gsis: [gsi('by-status', 'status', 'ALL', { capacity: [2, 2] })],
  });
  const { change } = await adviceOn('roomy', () => [
    [100, 100],
    [1, 1],
  ]);
  expect([...change.commands, ...change.wayBack].join()).not.toContain('by-status');
  expect((await thereAndBack('roomy', change.commands, change.wayBack)).capacity).toEqual([
    { read: 143, write: 143 },
    { read: 2, write: 2 },
  ]);
});

describe("an event's runbook runs, checks included, and its undoing restores the starting settings", () => {
  async function rehearse(name, multiple, length, ...flags) {
    const at = new Date(Date.now() + 21 * DAY).toISOString();
    const { event } = await adviceOn(
      name,
      () => [
        [5, 700],
        [5, 1],
      ],
      '--event',
      multiple,
      '--event-at',
      at,
      '--event-for',
      length,
      ...flags,
    );
    const checks = event.runbook.flatMap(({ check }) => check.commands);
    return {
      kind: event.preparation,
      prepared: await thereAndBack(name, [...event.prepare.commands, ...new Set(checks)], event.undo.commands),
    };
  }

  test('a scheduled minimum', async () => {
    await createTable(world.clients, 'sale', { capacity: [100, 800], gsis });
    expect(await rehearse('sale', '3x', '12h')).toMatchObject({
      kind: 'scheduled-minimum',
      prepared: {
        targets: { 'null write': { schedules: [expect.stringContaining(' 2334'), expect.stringContaining(' 800')] } },
      },
    });
  });

  test('a spell on on-demand, where a scheduled minimum would pass the quota of the account', async () => {
    await createTable(world.clients, 'drop', { capacity: [100, 800], gsis });
    const config = write('quota.yml', { advice: { accountQuota: 2000 } });
    expect(await rehearse('drop', '8x', '12h', '--config', config)).toMatchObject({
      kind: 'on-demand-spell',
      prepared: { mode: 'on-demand' },
    });
  });

  test('pre-warming', async () => {
    await createTable(world.clients, 'cold', { gsis });
    expect((await rehearse('cold', '8x', '12h')).kind).toBe('pre-warm');
  });
});

test("OpenTofu applies the Terraform as it is, leaves a scaled index's capacity alone, and still sees edits to it", async () => {
  const tofu = (text, ...lines) => {
    write('tofu/main.tf', PROVIDER + text);
    return shell(lines, path('tofu'));
  };
  const APPLY = 'tofu apply -auto-approve -no-color';
  const keys = `hash_key = "pk"\n${['pk', 'status'].map((name) => `attribute {\nname = "${name}"\ntype = "S"\n}`).join('\n')}`;
  const index = 'global_secondary_index {\nname = "by-status"\nhash_key = "status"\nprojection_type = "ALL"\n}';
  const today = `resource "aws_dynamodb_table" "coded" {\nname = "coded"\nbilling_mode = "PAY_PER_REQUEST"\n${keys}\n${index}\n}`;
  await tofu(today, TOFU_INIT, APPLY);

  const { change, plan } = await adviceOn('coded', nightly, '--use-schedule');
  await tofu(change.terraform.replace(/# Leave this out of the first apply.*\n.*/, ''), APPLY);
  const provisioned = await settingsOf('coded');
  expect(provisioned).toMatchObject({
    mode: 'provisioned',
    capacity: [expect.anything(), { read: 1, write: 2 }],
    targets: { 'null write': { min: plan[0].write.min, target: plan[0].write.targetPercent } },
  });
  expect([Object.keys(provisioned.targets).length, provisioned.targets['null write'].schedules.length]).toEqual([4, 2]);

  // As auto scaling would.
  const Update = { IndexName: 'by-status', ProvisionedThroughput: { ReadCapacityUnits: 70, WriteCapacityUnits: 80 } };
  await shell([
    `aws dynamodb update-table --table-name coded --global-secondary-index-updates '${JSON.stringify([{ Update }])}'`,
  ]);
  await tofu(change.terraform, APPLY);
  expect(await settingsOf('coded')).toEqual({
    ...provisioned,
    capacity: [provisioned.capacity[0], { read: 70, write: 80 }],
  });
  const edited = change.terraform.replace('"ALL"', '"KEYS_ONLY"');
  expect(await tofu(edited, 'tofu plan -no-color')).toMatch(/\+ projection_type += "KEYS_ONLY"/);

  const back = await adviceOn('coded', () => [
    [0, 0],
    [0, 0],
  ]);
  await tofu(back.change.terraform, APPLY);
  expect(await settingsOf('coded')).toMatchObject({ mode: 'on-demand' });
}, 600_000);
