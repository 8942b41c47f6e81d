// Changes of every kind, on untidy tables, with the settings that each must come to in any dialect.

import { gate } from '../../../../shared/change/gate.ts';
import { changeRulesFor } from '../../../../shared/change/rules.ts';
import { setupOf, withClass } from '../../../../shared/change/setup.ts';
import { parseConfig } from '../../../../shared/config/schema.ts';
import { adviceFor, hourlySpike, NOW_MS, provisioned, target, usage } from '../../../support/advice.ts';
import { ACCOUNT, DAY, gsi, info } from '../../../support/builders.ts';

/** It would end a string, start a variable or end a comment in one dialect or another. */
export const ODD_KEY = `a"b'c\\ \${x} %{y} #: é😀\u2028\nz`;
export const keyIn = (region) => `arn:aws:kms:${region}:${ACCOUNT}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;
export const stackTags = (logicalId) => ({
  'aws:cloudformation:stack-name': 'shop',
  'aws:cloudformation:logical-id': logicalId,
});

const typed = (types) =>
  Object.entries(types).map(([AttributeName, AttributeType]) => ({ AttributeName, AttributeType }));
const byStatus = gsi('by-status', 'status');

/** All that a table can have, and that a change of capacity must not take from it. */
export const FURNISHED = {
  AttributeDefinitions: typed({ pk: 'S', sk: 'N', status: 'B', no: 'N', [ODD_KEY]: 'S' }),
  gsis: [
    byStatus,
    {
      ...gsi('by_status', ODD_KEY, 'INCLUDE', { sort: 'sk' }),
      Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes: ['1e3', 'on'] },
    },
  ],
  LocalSecondaryIndexes: [gsi('007', 'pk', 'KEYS_ONLY', { sort: 'no' })],
  StreamSpecification: { StreamEnabled: true, StreamViewType: 'NEW_IMAGE' },
  SSEDescription: { KMSMasterKeyArn: keyIn('us-east-1') },
  DeletionProtectionEnabled: true,
  TableClassSummary: { TableClass: 'STANDARD_INFREQUENT_ACCESS' },
};
const PLAIN = { AttributeDefinitions: typed({ pk: 'S', sk: 'S', status: 'S' }) };
const GLOBAL = {
  ...PLAIN,
  gsis: [byStatus],
  StreamSpecification: { StreamEnabled: true, StreamViewType: 'NEW_AND_OLD_IMAGES' },
  SSEDescription: { KMSMasterKeyArn: keyIn('us-east-1') },
  Replicas: [{ RegionName: 'eu-west-1', KMSMasterKeyId: keyIn('eu-west-1') }],
};

const withIndexes = (read, write, ...names) => [null, ...names].flatMap((index) => usage(read, write, { index }));
const nightly = (minute) => (minute % 1440 >= 120 && minute % 1440 < 180 ? 2000 : 50);
const scheduled = { advice: { useSchedule: true } };
const abroad = (metrics, scaling = []) => [{ region: 'eu-west-1', metrics, scaling }];
const suspended = {
  DynamicScalingInSuspended: true,
  DynamicScalingOutSuspended: false,
  ScheduledScalingSuspended: false,
};
const sale = {
  name: 'sale',
  schedule: 'at(2026-12-24T08:00:00)',
  timeZone: 'Europe/Berlin',
  endMs: NOW_MS + 60 * DAY,
  min: 800,
  max: 900,
};
const cooled = { name: 'mine', targetPercent: 50, options: { ScaleInCooldown: 600, ScaleOutCooldown: 0 } };

function reclassed(table, scaling = []) {
  const before = setupOf(table, { scaling }, NOW_MS);
  const change = {
    before,
    after: withClass(before, 'infrequent-access'),
    atMs: NOW_MS,
    purpose: { is: 'class', lines: [] },
  };
  return { change: gate(change, changeRulesFor(parseConfig({}), table.name)).code() };
}

export const SCENES = {
  furnished: () =>
    adviceFor(withIndexes(100, 100, 'by-status', 'by_status'), { name: '2024.no', info: info('2024.no', FURNISHED) }),
  scheduled: () =>
    adviceFor([...usage(0, nightly), ...usage(0, 1, { index: 'by-status' })], {
      info: info('orders', { ...PLAIN, gsis: [byStatus], OnDemandThroughput: { MaxWriteRequestUnits: 9000 } }),
      config: scheduled,
      tags: stackTags('Orders'),
    }),
  capped: () =>
    adviceFor(usage(0, hourlySpike), { info: provisioned(5, 3000, PLAIN), scaling: [target('write', 3000, 4000)] }),
  warmed: () =>
    adviceFor(
      usage(0, (minute) => (minute % 60 === 30 ? 9000 : 100)),
      { info: provisioned(5, 3000, PLAIN) },
    ),
  // The index is well sized, and keeps its fixed capacity.
  retuned: () =>
    adviceFor([...usage(100, 100), ...usage(1, 1, { index: 'by-status' })], {
      info: provisioned(200, 900, { ...PLAIN, gsis: [gsi('by-status', 'status', 'ALL', { capacity: [2, 2] })] }),
      scaling: [
        target('read', 200, 400, { policy: cooled }),
        target('write', 900, 4000, { range: { min: 900, max: 4000, suspended } }),
      ],
      tags: stackTags('OrdersTable315BB997'),
    }),
  generated: () => {
    const name = 'shop-Orders-1QZ8X0K3M7ABC';
    return adviceFor(usage(100, 100), { name, info: info(name, PLAIN), tags: stackTags('Orders') });
  },
  compound: () =>
    adviceFor(withIndexes(100, 100, 'wide'), {
      info: info('orders', { ...PLAIN, gsis: [gsi('wide', ['status', 'sk'], 'ALL', { sort: 'pk' })] }),
    }),
  reclassed: () =>
    reclassed(provisioned(200, 20, PLAIN), [
      target('read', 200, 400, { policy: cooled, isScheduled: true, schedules: [sale] }),
    ]),
  global: () =>
    adviceFor(withIndexes(100, 100, 'by-status'), {
      info: info('orders', GLOBAL),
      replicas: abroad(withIndexes(120, 100, 'by-status')),
    }),
  globalScheduled: () =>
    adviceFor(withIndexes(0, nightly, 'by-status'), {
      info: info('orders', GLOBAL),
      replicas: abroad(withIndexes(0, nightly, 'by-status')),
      config: scheduled,
    }),
  globalCapped: () => {
    const scaling = [target('read', 5, 50), target('write', 3000, 4000)];
    return adviceFor(withIndexes(0, hourlySpike, 'by-status'), {
      info: provisioned(5, 3000, GLOBAL),
      scaling,
      replicas: abroad(withIndexes(0, hourlySpike, 'by-status'), scaling),
    });
  },
  globalReclassed: () => reclassed(provisioned(10, 20, GLOBAL)),
};
