import { parseScaling } from '../../shared/descriptions/scaling.ts';
import {
  adviceFor,
  containing,
  hourlySpike,
  NOW_MS,
  provisioned,
  quotasOf,
  target,
  usage,
  WEEK_MINUTES,
} from '../support/advice.ts';
import { DAY, gsi, HOUR, info, range, START_MS, series } from '../support/builders.ts';

const actions = (commands) => commands.map((command) => command.split(' ')[2]);
const kinds = ({ findings }) => findings.map(({ kind, index, severity }) => `${kind} ${index} ${severity}`);

describe('verdicts', () => {
  test('under 7 days it is undecided, with the date', () => {
    expect(adviceFor(usage(100, 100), { days: 3 })).toMatchObject({
      verdict: 'undecided',
      plan: null,
      action: null,
      readyAt: new Date(NOW_MS).toISOString(),
    });
  });

  test('a recreated table starts its evidence again', () => {
    expect(
      adviceFor(usage(100, 100), { info: info('orders', { CreationDateTime: (NOW_MS - DAY) / 1000 }) }).verdict,
    ).toBe('undecided');
  });

  test('no more than 63 days are used', () => {
    expect(adviceFor(usage(1, 1), { days: 100 }).evidence.from).toBe(new Date(START_MS + 37 * DAY).toISOString());
  });

  test.each([
    ['a saving under $5', usage(2, 2), info(), 'on-demand keep'],
    ['settings that are nearly the best', usage(100, 100), provisioned(120, 120), 'provisioned keep'],
    ['too much capacity', usage(100, 100), provisioned(1000, 1000), 'provisioned retune'],
    ['too little capacity', usage(100, 100), provisioned(100, 50), 'provisioned retune'],
    ['traffic above the quota', usage(0, 50_000), provisioned(1, 30_000), 'provisioned retune'],
    [
      'one peak above the quota',
      usage(0, (minute) => (minute > 2000 && minute < 2200 ? 45_000 : 100)),
      provisioned(1, 40_000),
      'on-demand switch',
    ],
  ])('%s', (_, metrics, table, expected) => {
    const { verdict, action } = adviceFor(metrics, { info: table });
    expect(`${verdict} ${action}`).toBe(expected);
  });

  test('a quota that was read is kept to, and one that was only assumed gives way to what was served', () => {
    const under = (rest) => adviceFor(usage(0, 50_000), { info: provisioned(1, 40_000), ...rest });
    expect([under({ quotas: quotasOf(40_000) }).action, under({}).plan[0].write.max]).toEqual(['keep', 50_000]);
  });

  test('a launch is not averaged away', () => {
    const launched = (minute) => (minute >= 5 * WEEK_MINUTES ? 100 : 0);
    const advice = adviceFor(usage(launched, launched, { minutes: 6 * WEEK_MINUTES }), {
      days: 42,
      info: provisioned(143, 143),
    });
    expect(advice).toMatchObject({ verdict: 'provisioned', warnings: containing('on-demand costs $197.10') });
  });

  test('traffic that was not supplied is never taken for none', () => {
    const writesOnly = usage(0, 100).slice(1);
    expect(adviceFor(writesOnly, { info: info() })).toMatchObject({
      verdict: 'undecided',
      reason: expect.stringContaining('reads of orders'),
    });
    expect(adviceFor(usage(0, 2).slice(1), { info: provisioned(500, 500) })).toMatchObject({
      action: 'retune',
      plan: [{ read: { min: 500, max: 500 } }],
    });
    expect(adviceFor(usage(100, 100), { info: info('orders', { gsis: [gsi('gsi', 'a')] }) }).verdict).toBe('undecided');
    expect(adviceFor([...usage(100, 100), ...usage(1, 1, { index: 'stray' })], { info: info() }).reason).toContain(
      '"stray"',
    );
  });

  test('a series that ends early, and coarse points, are warned of', () => {
    expect(adviceFor([usage(100, 0)[0], usage(0, 100, { minutes: 1440 })[1]]).warnings).toEqual(
      containing('has points only from'),
    );
    expect(
      adviceFor([
        series(
          'ConsumedWriteCapacityUnits',
          range(168, () => 180_000),
          { period: 60 },
        ),
      ]).warnings,
    ).toEqual(containing('--period 1m'));
  });

  test('a schedule that an earlier release stored without its times is left alone', () => {
    const scaling = [target('write', 2000, 5000, { isScheduled: true })];
    expect(adviceFor(usage(1, 100), { info: provisioned(2, 2000), scaling })).toMatchObject({
      action: 'keep',
      warnings: containing('cannot be simulated'),
    });
  });

  test('a maximum that may be lifted is the quota, or the existing one if that is higher', () => {
    const { plan } = adviceFor(usage(100, 100), {
      info: provisioned(190, 900),
      scaling: [target('read', 190, 200), target('write', 900, 90_000)],
      config: { advice: { keepMaximum: false } },
    });
    expect([plan[0].read.max, plan[0].write.max]).toEqual([40_000, 90_000]);
  });

  test('capacity that moves with no known policy is costed as measured', () => {
    const levels = series(
      'ProvisionedWriteCapacityUnits',
      range(WEEK_MINUTES / 5, (i) => [100, 200, 300][i % 3]),
      { period: 5 },
    );
    expect(
      adviceFor([...usage(0, 90), levels], { info: provisioned(1, 300), scaling: null }).working[1].current
        .meanCapacity,
    ).toBe(200);
  });

  test('peaks beyond the partitions are warned of', () => {
    const advice = adviceFor(
      usage(0, (minute) => (minute === 5000 ? 2500 : 500)),
      { info: provisioned(1, 600) },
    );
    expect(advice.warnings).toEqual(containing('an estimated 1 partition can serve only 1,000'));
  });

  test('a peak that the plan scales up to is not', () => {
    const daily = (minute) => 700 - 600 * Math.cos((2 * Math.PI * minute) / 1440);
    expect(adviceFor(usage(0, daily)).warnings).not.toEqual(containing('partition'));
  });

  test('during throttling it leads with what AWS allows now', () => {
    const throttles = series(
      'WriteThrottleEvents',
      range(WEEK_MINUTES, (minute) => (minute > WEEK_MINUTES - 9 ? 900 : null)),
    );
    const advice = adviceFor([...usage(0, hourlySpike), throttles], {
      info: provisioned(1, 143, { toOnDemandMs: NOW_MS - 5 * HOUR }),
    });
    expect([advice.action, advice.warnings[0]]).toEqual([
      'wait',
      expect.stringMatching(/^The table is throttling, and AWS allows this switch now/),
    ]);
  });
});

describe("today's settings", () => {
  const minutes = 6 * WEEK_MINUTES;
  const levels = (levelAt, length = minutes) =>
    series(
      'ProvisionedWriteCapacityUnits',
      range(length / 5, (i) => levelAt(5 * i)),
      { period: 5 },
    );
  const noThrottles = series('WriteThrottleEvents', []);

  test('are not blamed for an old load that was given more capacity', () => {
    const isLoad = (minute) => minute >= 2000 && minute < 2600;
    const advice = adviceFor(
      [
        ...usage(1, (minute) => (isLoad(minute) ? 4000 : 100), { minutes }),
        levels((minute) => (isLoad(minute) ? 5000 : 120)),
      ],
      { days: 42, info: provisioned(2, 120), scaling: null },
    );
    expect(advice).toMatchObject({ action: 'keep', findings: [] });
  });

  test('are short when they were cut below what last week needed, though nothing has throttled yet', () => {
    const cut = levels((minute) => (minute < WEEK_MINUTES - 20 ? 3000 : 143), WEEK_MINUTES);
    expect(adviceFor([...usage(0, hourlySpike), cut, noThrottles], { info: provisioned(1, 143) })).toMatchObject({
      action: 'switch',
      reason: expect.stringContaining('would refuse too much'),
    });
  });

  test('are not called short on the simulation alone when nothing throttled', () => {
    const table = { info: provisioned(1, 143), scaling: [target('write', 143, 4000)] };
    expect(adviceFor(usage(0, hourlySpike), table).action).toBe('switch');
    expect(adviceFor([...usage(0, hourlySpike), noThrottles], table).action).toBe('keep');
  });

  test('are costed as measured under a schedule, which serves peaks that they would refuse', () => {
    const isBatch = (minute) => minute % 1440 < 60;
    const advice = adviceFor(
      [
        ...usage(0, (minute) => (isBatch(minute) ? 2000 : 50)),
        levels((minute) => (isBatch(minute) ? 2500 : 100), WEEK_MINUTES),
      ],
      { info: provisioned(1, 100), scaling: [target('write', 100, 200, { isScheduled: true })] },
    );
    expect([advice.action, advice.working[1].current.meanCapacity]).toEqual(['keep', 200]);
  });

  test.each([[[115, 400, 1000, 3000]], [[3000, 1000, 400, 150]]])(
    'are the last of several steps made by hand: %j',
    (steps) => {
      const stepped = levels(
        (minute) => steps[Math.max(0, 3 - Math.floor((WEEK_MINUTES - minute) / 300))],
        WEEK_MINUTES,
      );
      for (const scaling of [[], null]) {
        const { working } = adviceFor([...usage(0, 100), stepped], { info: provisioned(1, steps[3]), scaling });
        expect(working[1].current.meanCapacity).toBe(steps[3]);
      }
    },
  );

  test('are not blamed for throttling that a schedule cured weeks ago', () => {
    const metrics = [
      ...usage(0, 100, { minutes }),
      levels(() => 200),
      series(
        'WriteThrottleEvents',
        range(2000, () => 3000),
      ),
    ];
    const scaling = [target('write', 200, 400, { isScheduled: true })];
    expect(adviceFor(metrics, { days: 42, info: provisioned(1, 200), scaling }).action).toBe('keep');
  });

  test('are not cut for a saving that only the quiet weeks before a launch would have made', () => {
    const launched = (minute) => (minute >= 5 * WEEK_MINUTES ? 1000 + 600 * Math.sin(minute / 3) : 0);
    const advice = adviceFor(usage(0, launched, { minutes }), { days: 42, info: provisioned(1, 1020) });
    expect([advice.action, advice.reason]).toEqual(['keep', expect.stringContaining('not on the last 7 days')]);
  });

  test('a table that was last used over five weeks ago is idle', () => {
    const usedUntil = (day) => usage(0, (minute) => (minute < day * 1440 ? 5 : 0), { minutes });
    expect(adviceFor(usedUntil(6), { days: 42 }).findings).toMatchObject([
      { kind: 'idle-table', evidence: containing('36 days') },
    ]);
    expect(adviceFor(usedUntil(8), { days: 42 }).findings).toEqual([]);
  });

  test('on-demand is not shown as serving what is beyond the quota', () => {
    const { options } = adviceFor(usage(0, 50_000), { info: info(), quotas: quotasOf(40_000) });
    expect(options.find(({ name }) => name === 'on-demand').refusedShare).toBeCloseTo(0.2, 2);
  });
});

describe('global tables', () => {
  const Replicas = [
    { RegionName: 'us-east-1' },
    { RegionName: 'eu-west-1', ProvisionedThroughputOverride: { ReadCapacityUnits: 3000 } },
  ];
  const replicas = (read, write) => [{ region: 'eu-west-1', metrics: usage(read, write) }];

  test("are undecided without every replica's metrics", () => {
    expect(adviceFor(usage(100, 100), { info: info('orders', { Replicas }) })).toMatchObject({
      verdict: 'undecided',
      reason: expect.stringContaining('eu-west-1'),
    });
  });

  test('are priced in every Region, and a standby is not idle', () => {
    const advice = adviceFor(usage(0, 100), { info: info('orders', { Replicas }), replicas: replicas(100, 100) });
    expect(advice.monthlyUsd.onDemand).toBeCloseTo(262.8 * (0.625 + 0.705 + 0.1415), 1);
    expect(advice).toMatchObject({
      findings: [],
      plan: [{ read: { min: 143 }, replicaReads: { 'eu-west-1': { min: 142 } } }],
    });
    expect(
      adviceFor(usage(0, 0), { info: provisioned(500, 500, { Replicas }), replicas: replicas(0, 0) }).findings,
    ).toEqual([]);
  });

  test("are priced in each replica's own table class", () => {
    const ReplicaTableClassSummary = { TableClass: 'STANDARD_INFREQUENT_ACCESS' };
    const table = info('orders', { Replicas: [{ RegionName: 'eu-west-1', ReplicaTableClassSummary }] });
    const { prices } = adviceFor(usage(0, 100), { info: table, replicas: replicas(0, 100) });
    expect(prices.map(({ tableClass }) => tableClass)).toEqual(['standard', 'infrequent-access']);
  });

  test("keep a replica's own read capacity in the cost now and in the way back", () => {
    const advice = adviceFor(usage(10, 10), {
      info: provisioned(500, 500, { Replicas }),
      replicas: replicas(2000, 10),
    });
    expect(advice.options[0].refusedShare).toBe(0);
    expect(advice.change.wayBack.at(-1)).toContain(
      '{"RegionName":"eu-west-1","ProvisionedThroughputOverride":{"ReadCapacityUnits":3000}}',
    );
  });
});

describe('the change', () => {
  const both = [...usage(100, 100), ...usage(50, 100, { index: 'by.status' })];
  const gsis = [gsi('by.status', 'status')];

  test('to provisioned covers every GSI in one call, waits, then replaces leftover scaling', () => {
    const { change } = adviceFor(both, { info: info('orders', { gsis }), scaling: [target('write', 1, 10)] });
    expect(actions(change.commands)).toEqual([
      'update-table',
      'wait',
      'dynamodb',
      ...range(4, () => ['register-scalable-target', 'put-scaling-policy']).flat(),
    ]);
    expect(change.commands[0]).toBe(
      `aws dynamodb update-table --table-name orders --billing-mode PROVISIONED --provisioned-throughput ReadCapacityUnits=143,WriteCapacityUnits=143 --global-secondary-index-updates '[{"Update":{"IndexName":"by.status","ProvisionedThroughput":{"ReadCapacityUnits":72,"WriteCapacityUnits":143}}}]' --region us-east-1`,
    );
    expect(change.commands[6]).toContain('--policy-name old-write');
    expect(change.commands[9]).toContain(
      '--resource-id table/orders/index/by.status --scalable-dimension dynamodb:index:WriteCapacityUnits',
    );
    expect(change.wayBack[0]).toContain('PAY_PER_REQUEST');
    expect(change.terraform).toContain('ignore_changes = [read_capacity, write_capacity]');
    expect(new Set(change.terraform.match(/^resource "aws_appautoscaling_\w+" "[\w-]+" \{$/gm)).size).toBe(8);
  });

  test('to on-demand removes the scaling targets, and the way back restores them', () => {
    const { change } = adviceFor(usage(0, hourlySpike), {
      info: provisioned(5, 3000),
      scaling: [target('write', 3000, 4000)],
    });
    expect(actions(change.commands)).toEqual([
      'update-table',
      'wait',
      'update-table',
      'wait',
      'deregister-scalable-target',
    ]);
    expect(change.wayBack).toEqual([
      expect.stringContaining('ReadCapacityUnits=5,WriteCapacityUnits=4000'),
      expect.anything(),
      expect.stringContaining('--min-capacity 3000 --max-capacity 4000'),
      expect.stringContaining('"TargetValue":70'),
    ]);
  });

  test('in Terraform, every scaling target waits for the switch', () => {
    const { terraform } = adviceFor(both, { info: info('orders', { gsis }) }).change;
    expect(terraform.match(/^ {2}depends_on += \[aws_dynamodb_table\.orders\]$/gm)).toHaveLength(4);
    expect(terraform).toContain('Leave this out of the first apply');
    const scaling = [target('read', 900, 2000), target('write', 900, 2000)];
    expect(adviceFor(usage(100, 100), { info: provisioned(900, 900), scaling }).change.terraform).not.toContain(
      'first apply',
    );
  });

  test("the way back restores a policy's cooldowns, which the plan does without", () => {
    const where = { ResourceId: 'table/orders', ScalableDimension: 'dynamodb:table:WriteCapacityUnits' };
    const tracking = { TargetValue: 50, DisableScaleIn: true, ScaleInCooldown: 600, ScaleOutCooldown: 60 };
    const reply = {
      ScalableTargets: [{ ...where, MinCapacity: 900, MaxCapacity: 4000 }],
      ScalingPolicies: [{ ...where, PolicyName: 'mine', TargetTrackingScalingPolicyConfiguration: tracking }],
    };
    const { change, warnings } = adviceFor(usage(1, 100), {
      info: provisioned(2, 900),
      scaling: parseScaling([{ source: 'policies.json', reply }]),
    });
    const policyIn = (commands) => JSON.parse(/'(\{.*\})'/.exec(commands.find((one) => one.includes('mine')))[1]);
    expect(policyIn(change.wayBack)).toMatchObject(tracking);
    expect(Object.keys(policyIn(change.commands))).toEqual(['TargetValue', 'PredefinedMetricSpecification']);
    expect(warnings).toEqual(containing('the change resumes it'));
  });

  test('suspended scaling is resumed for the plan, and suspended again by the way back', () => {
    const SuspendedState = { DynamicScalingOutSuspended: true, ScheduledScalingSuspended: true };
    const where = { ResourceId: 'table/orders', ScalableDimension: 'dynamodb:table:WriteCapacityUnits' };
    const reply = { ScalableTargets: [{ ...where, MinCapacity: 900, MaxCapacity: 4000, SuspendedState }] };
    const { change } = adviceFor(usage(1, 100), {
      info: provisioned(2, 900),
      scaling: parseScaling([{ source: 'x', reply }]),
    });
    const state = (out) =>
      `--suspended-state DynamicScalingInSuspended=false,DynamicScalingOutSuspended=${out},ScheduledScalingSuspended=true`;
    expect(change).toMatchObject({ commands: containing(state(false)), wayBack: containing(state(true)) });
    expect(change.terraform.match(/dynamic_scaling_out_suspended = false/g)).toHaveLength(1);
  });

  test('a switch says what becomes of scheduled actions', () => {
    const schedules = [{ name: 'nightly', schedule: 'cron(0 4 * * ? *)', min: 900 }];
    const scaling = [target('write', 900, 4000, { isScheduled: true, schedules })];
    expect(adviceFor(usage(0, 1), { info: provisioned(1, 900), scaling }).warnings).toEqual(
      containing('deletes its scheduled actions'),
    );
  });

  test('is withheld when the priced Region is not the described one', () => {
    expect(adviceFor(usage(100, 100), { info: info(), region: 'eu-west-1' })).toMatchObject({
      action: 'switch',
      change: null,
      warnings: containing('its description says that it is in us-east-1'),
    });
  });
});

describe('mismatches', () => {
  const withGsi = (table, index, options) =>
    adviceFor([...usage(...table), ...usage(...index, { index: 'gsi' })], options);
  const described = (capacity, ofIndex) =>
    provisioned(...capacity, { gsis: [gsi('gsi', 'a', 'ALL', { capacity: ofIndex })] });

  test.each([
    ['a good fit', [50, 50], [50, 50], described([100, 100], [100, 100]), []],
    ['nearly full', [95, 50], [50, 50], described([100, 100], [100, 100]), ['under-provisioned null info']],
    ['over its capacity', [120, 50], [50, 50], described([100, 100], [100, 100]), ['under-provisioned null warning']],
    [
      'mostly unused',
      [50, 10],
      [50, 10],
      described([100, 100], [100, 20]),
      ['over-provisioned null info', 'index-underprovisioned gsi info'],
    ],
    ['a GSI that lags', [50, 50], [50, 50], described([100, 100], [100, 40]), ['index-underprovisioned gsi warning']],
    ['a GSI that nobody reads', [50, 50], [0, 50], described([100, 100], [1, 100]), ['unread-index gsi info']],
  ])('%s', (_, table, index, description, expected) =>
    expect(kinds(withGsi(table, index, { info: description }))).toEqual(expected),
  );

  test.each([
    ['auto scaling maximum', { info: provisioned(1, 100), scaling: [target('write', 1, 100)] }],
    [
      'on-demand maximum',
      { info: info('orders', { OnDemandThroughput: { MaxWriteRequestUnits: 100, MaxReadRequestUnits: -1 } }) },
    ],
    ['table quota', { info: info(), config: { advice: { tableQuota: 100 } } }],
  ])('near the %s', (limit, options) =>
    expect(adviceFor(usage(0.5, 85), options).findings).toMatchObject([
      { kind: 'near-limit', title: expect.stringContaining(limit) },
    ]),
  );

  test('capacity that a schedule moves is not taken as fixed at its level now', () => {
    const scaling = [target('write', 40, 40, { policy: null, isScheduled: true })];
    expect(adviceFor(usage(0.5, 100), { info: provisioned(1, 40), scaling }).findings).toEqual([]);
  });

  test('throttling that ended weeks ago is history, with nothing to do now', () => {
    const { findings } = adviceFor(
      [...usage(50, 50, { minutes: 3 * WEEK_MINUTES }), series('WriteThrottleEvents', [9000, 9000, 9000])],
      { days: 21 },
    );
    expect(findings).toMatchObject([
      { kind: 'throttling', severity: 'info', doNow: [], title: expect.stringContaining('21 days ago') },
    ]);
  });
});
