// The tools themselves read these in test/e2e/code.test.ts.
import { parse } from 'yaml';
import { adviceFor, hourlySpike, NOW_MS, provisioned, target, usage } from '../../../support/advice.ts';
import { gsi, HOUR, info } from '../../../support/builders.ts';
import { plannedSettings, settingsIn, tableIn, targetsIn } from './declared.ts';
import { FURNISHED, keyIn, ODD_KEY, SCENES } from './scenes.ts';

const DIALECTS = ['cloudFormation', 'cdk', 'terraform'];
const advised = Object.fromEntries(Object.entries(SCENES).map(([name, scene]) => [name, scene()]));
const templateOf = ({ cloudFormation }) => parse(cloudFormation, { version: '1.1' });
const tableOf = (scene) => tableIn(templateOf(advised[scene].change));
const commentOf = (code) =>
  code
    .match(/^(#|\/\/).*/gm)
    .join(' ')
    .replace(/ (#|\/\/) +/g, ' ');
const codeOf = (code) => code.replace(/^\s*(#|\/\/).*/gm, '');

test.each(['furnished', 'scheduled', 'retuned', 'generated'])('the template has the advised plan: %s', (scene) => {
  expect(settingsIn(templateOf(advised[scene].change))).toEqual(plannedSettings(advised[scene]));
});

describe('whoever pastes it over their own resource', () => {
  test('keeps the keys, indexes, stream, encryption, class and protection, whatever their names', () => {
    const { AttributeDefinitions, gsis, LocalSecondaryIndexes } = FURNISHED;
    expect(tableOf('furnished')).toMatchObject({
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Retain',
      TableName: '2024.no',
      AttributeDefinitions: AttributeDefinitions.toSorted((a, b) => a.AttributeName.localeCompare(b.AttributeName)),
      GlobalSecondaryIndexes: gsis,
      LocalSecondaryIndexes,
      StreamSpecification: { StreamViewType: 'NEW_IMAGE' },
      SSESpecification: { SSEEnabled: true, KMSMasterKeyId: keyIn('us-east-1') },
      DeletionProtectionEnabled: true,
      TableClass: 'STANDARD_INFREQUENT_ACCESS',
    });
  });

  test('keeps the logical id, and gives no name to a table that CloudFormation named', () => {
    expect([tableOf('scheduled'), tableOf('generated')].map(({ id, TableName }) => [id, TableName])).toEqual([
      ['Orders', 'orders'],
      ['Orders', undefined],
    ]);
    expect(codeOf(advised.generated.change.cdk)).not.toContain('tableName');
  });

  test('keeps the scaling that does not change, whole', () => {
    expect(targetsIn(templateOf(advised.reclassed.change))['null read']).toMatchObject({
      PolicyName: 'mine',
      TargetTrackingScalingPolicyConfiguration: { TargetValue: 50, ScaleInCooldown: 600, ScaleOutCooldown: 0 },
      actions: [{ Timezone: 'Europe/Berlin', ScalableTargetAction: { MinCapacity: 800, MaxCapacity: 900 } }],
    });
    expect(advised.reclassed.change.terraform).toMatch(/scale_in_cooldown += 600.*timezone += "Europe\/Berlin"/s);
  });

  test("is not left with the night's capacity by day", () => {
    const byDay = (minute) =>
      minute % 1440 > 300 && minute % 1440 < 1140 ? Math.min(700, minute % 1440, 1440 - (minute % 1440)) : 300;
    const { change } = adviceFor(usage(byDay, 100), {
      info: provisioned(430, 900),
      scaling: [target('read', 430, 2000), target('write', 900, 4000)],
    });
    expect(change.commands.join()).not.toContain('update-table');
    expect(tableIn(templateOf(change)).ProvisionedThroughput.ReadCapacityUnits).toBeGreaterThanOrEqual(1000);
  });

  test('does not build again an index that is being deleted', () => {
    const gsis = [gsi('old', 'gone', 'ALL', { status: 'DELETING' })];
    const { change } = adviceFor([...usage(100, 100), ...usage(0, 0, { index: 'old' })], {
      info: provisioned(900, 900, { gsis }),
    });
    for (const dialect of DIALECTS) expect(change[dialect]).not.toMatch(/\bold\b|\bgone\b/);
  });

  test.each(DIALECTS)('is told in %s what is not known', (dialect) => {
    expect(commentOf(advised.furnished.change[dialect])).toMatch(/does not know the TTL, tags, point-in-time recovery/);
    expect(advised.furnished.change[dialect]).not.toContain('KEY TYPES');
    const { change } = adviceFor(usage(100, 100), { info: info('orders', { keys: [ODD_KEY] }) });
    expect(commentOf(change[dialect])).toContain('CHECK THE KEY TYPES');
    expect(change[dialect]).toMatch(/^[ -~\n]+$/);
    expect(change[dialect]).not.toMatch(/^z/m);
  });
});

describe('a switch to on-demand', () => {
  test('keeps the cap, and says to remove the scaling', () => {
    const { change } = advised.capped;
    const table = tableOf('capped');
    expect([table.BillingMode, table.OnDemandThroughput, table.ProvisionedThroughput]).toEqual([
      'PAY_PER_REQUEST',
      { MaxWriteRequestUnits: 4000 },
      undefined,
    ]);
    expect(targetsIn(templateOf(change))).toEqual({});
    expect(change.edits.terraform).toContain('table writes, aws_appautoscaling_target: remove it');
  });

  test('states only the warm throughput that it raises', () => {
    expect([tableOf('warmed').WarmThroughput, tableOf('capped').WarmThroughput]).toEqual([
      { WriteUnitsPerSecond: 9000 },
      undefined,
    ]);
  });

  test('that has to wait has its retune in every dialect too', () => {
    const { meanwhile } = adviceFor(usage(0, hourlySpike), {
      info: provisioned(3000, 3000),
      switches: [{ atMs: NOW_MS - HOUR, to: 'provisioned' }],
    });
    expect(tableIn(templateOf(meanwhile)).BillingMode).toBe('PROVISIONED');
    for (const dialect of DIALECTS) expect(codeOf(meanwhile[dialect])).toContain('PROVISIONED');
  });
});

test('a switch to provisioned removes each on-demand maximum', () => {
  const OnDemandThroughput = { MaxReadRequestUnits: 900, MaxWriteRequestUnits: -1 };
  const table = info('orders', { OnDemandThroughput, gsis: [{ ...gsi('gsi', 'a'), OnDemandThroughput }] });
  const { change } = adviceFor([...usage(100, 100), ...usage(100, 100, { index: 'gsi' })], { info: table });
  expect(commentOf(change.terraform).match(/remove on_demand_throughput/g)).toHaveLength(2);
  for (const dialect of DIALECTS) expect(codeOf(change[dialect])).not.toMatch(/request_?units/i);
});

test('CloudFormation is warned of targets that it cannot create again', () => {
  expect(commentOf(advised.retuned.change.cloudFormation)).toContain('"already exists"');
  expect(commentOf(advised.furnished.change.cloudFormation)).not.toContain('"already exists"');
});

describe('a global table', () => {
  test('keeps every replica and its key, each with its own reads and all starting at what the busiest needs', () => {
    const { Type, Replicas } = tableOf('global');
    const reads = Replicas.map((one) => one.ReadProvisionedThroughputSettings.ReadCapacityAutoScalingSettings);
    const { read, replicaReads } = advised.global.plan[0];
    expect(Type).toBe('AWS::DynamoDB::GlobalTable');
    expect(Replicas.map((one) => one.SSESpecification.KMSMasterKeyId)).toEqual(['eu-west-1', 'us-east-1'].map(keyIn));
    expect(reads).toMatchObject([
      { MinCapacity: replicaReads['eu-west-1'].min, SeedCapacity: 172 },
      { MinCapacity: read.min, SeedCapacity: 172 },
    ]);
  });

  test("whose type cannot hold a schedule gets the schedule's highest minimum, and says so", () => {
    const { plan, change } = advised.globalScheduled;
    expect(
      tableOf('globalScheduled').WriteProvisionedThroughputSettings.WriteCapacityAutoScalingSettings.MinCapacity,
    ).toBe(Math.max(...plan[0].write.schedules.map(({ min }) => min)));
    for (const code of [change.cloudFormation, change.cdk])
      expect(commentOf(code)).toContain('cannot hold scheduled actions');
    expect(change.terraform).toContain('resource "aws_appautoscaling_scheduled_action"');
  });
});

describe('Terraform', () => {
  test.each(Object.keys(SCENES))('never ignores changes to indexes: %s', (scene) => {
    expect(advised[scene].change.terraform).not.toMatch(/ignore_changes *=.*(index|all)/);
  });

  test('ignores only capacity that is scaled, and reads the live table only for a scaled index', () => {
    expect(advised.reclassed.change.terraform).toContain('ignore_changes = [read_capacity]');
    expect(advised.retuned.change.terraform).not.toContain('data "');
    expect(advised.furnished.change.terraform).toMatch(
      /write_capacity += try\(local\.\w+\["by-status"\]\.write_capacity, 143\)/,
    );
  });
});
