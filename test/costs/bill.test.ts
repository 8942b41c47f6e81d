import { fleetBill, groupedBills } from '../../shared/fleet/bills.ts';
import { adviceFor, usage } from '../support/advice.ts';
import { gsi, info } from '../support/builders.ts';
import { member } from '../support/fleet.ts';
import { GB, sizedGsi } from './scenes.ts';

const amounts = ({ bill }) => Object.fromEntries(bill.map(({ item, monthlyUsd }) => [item, monthlyUsd]));
const billOf = (options) => amounts(member('a', options).advice);
const KEPT = { recovery: { hasPitr: true, backupBytes: 300 * GB }, TableSizeBytes: 100 * GB };

test('recovery is sized on the table and its LSIs, and storage on its GSIs too', () => {
  const indexes = { gsis: [sizedGsi('global', 40)], LocalSecondaryIndexes: [sizedGsi('local', 20)] };
  const extra = usage(1, 0, { index: 'global' });
  expect(billOf({ ...KEPT, ...indexes, extra })).toMatchObject({ storage: 40, pitr: 24, backups: 30 });
});

test('each item is billed for 100 bytes that its size leaves out, and 148 in a global table', () => {
  const small = { TableSizeBytes: 100 * GB, ItemCount: GB };
  expect(billOf(small).storage).toBe(50);
  expect(billOf({ ...small, replicas: { 'us-east-2': [0, 0] } }).storage).toBe(2 * 62);
});

test('Standard-IA stores for less, and pays the same for recovery', () =>
  expect(billOf({ ...KEPT, TableClassSummary: { TableClass: 'STANDARD_INFREQUENT_ACCESS' } })).toMatchObject({
    storage: 10,
    pitr: 20,
    backups: 30,
  }));

test('every replica is billed at its own prices, and the Regions add up to the cent', () => {
  const { advice } = member('a', {
    ...KEPT,
    rates: [7, 33],
    replicas: { 'sa-east-1': [11, 33], 'eu-west-1': [1, 33] },
  });
  expect(advice.bill[1]).toEqual({
    item: 'storage',
    monthlyUsd: 90.8,
    regions: { 'us-east-1': 25, 'sa-east-1': 37.5, 'eu-west-1': 28.3 },
  });
  const [groups, whole] = [groupedBills([advice], { by: 'region' }), fleetBill([advice])];
  expect(whole.savingMonthlyUsd).toBeGreaterThan(0);
  for (const field of ['monthlyUsd', 'savingMonthlyUsd'])
    expect(groups.reduce((total, group) => total + group[field], 0)).toBeCloseTo(whole[field], 6);
  expect(advice.bill[0].monthlyUsd).toBe(advice.monthlyUsd.current);
});

describe('what could not be read is unknown, never zero', () => {
  test.each([
    ['recovery that was not read', { TableSizeBytes: GB }, { storage: 0.25, pitr: null, backups: null }],
    ['a description with no size', { recovery: KEPT.recovery }, { storage: null, pitr: null, backups: 30 }],
    ['an index with no size', { ...KEPT, gsis: [gsi('by-day', 'a')] }, { storage: null, pitr: 20 }],
    ['recovery that is off', { recovery: { hasPitr: false, backupBytes: 0 } }, { pitr: 0, backups: 0 }],
    ['a replica without prices', { ...KEPT, replicas: { 'xx-new-1': [0, 0] } }, { throughput: null, storage: null }],
  ])('%s', (_, options, expected) => expect(billOf(options)).toMatchObject(expected));

  test('a metric that failed, though the others have a cost', () => {
    const [reads, writes] = usage(100, 100);
    const advice = adviceFor([reads, { ...writes, layers: [], failure: 'denied' }], {
      info: info('orders', { TableSizeBytes: GB }),
    });
    expect([amounts(advice), advice.monthlyUsd.current]).toMatchObject([{ throughput: null, storage: 0.25 }, null]);
  });

  test('what is known of a line is still in the sums, and no sum is a bare zero', () => {
    const partly = member('a', {
      ...KEPT,
      gsis: [gsi('unsized', 'a')],
      recovery: { hasPitr: null, backupBytes: 0 },
    }).advice;
    const free = member('b', { TableSizeBytes: 0, recovery: { hasPitr: false, backupBytes: 0 } }).advice;
    expect(fleetBill([partly, free]).lines.slice(1)).toEqual([
      { item: 'storage', monthlyUsd: 25, unknownTables: 1 },
      { item: 'pitr', monthlyUsd: null, unknownTables: 1 },
      { item: 'backups', monthlyUsd: 0, unknownTables: 0 },
    ]);
  });

  test('a sum says for how many tables', () =>
    expect(fleetBill([member('a', KEPT).advice, member('b').advice]).lines[2]).toEqual({
      item: 'pitr',
      monthlyUsd: 20,
      unknownTables: 1,
    }));
});
