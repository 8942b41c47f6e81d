import { readStatement } from '../../shared/aws/costs.ts';
import { itemOfUsage } from '../../shared/descriptions/statement.ts';
import { createAccount, directClients } from '../support/account.ts';
import { ACCOUNT } from '../support/builders.ts';
import { hourlyUse, reservationFee } from '../support/costs.ts';

const NOW_MS = Date.UTC(2027, 0, 25, 9);

function read(costs, account = ACCOUNT) {
  const aws = Object.assign(createAccount(), { costs });
  return readStatement(directClients(aws.call).dynamodb, { account, region: 'eu-west-1' }, NOW_MS);
}
const writesOf = async (...costs) => (await read(costs)).statement.reservable.write;

test.each([
  ['EU-IA-ReplWriteCapacityUnit-Hrs', 'throughput'],
  ['ReadRequestUnits', 'throughput'],
  ['USW2-HeavyUsage:dynamodb.read', 'throughput'],
  ['USE1-IA-TimedStorage-ByteHrs', 'storage'],
  ['TimedPITRStorage-ByteHrs', 'pitr'],
  ['APN1-TimedBackupStorage-ByteHrs', 'backups'],
  ['EU-Streams-RequestsCount', undefined],
  ['EU-VectorWriteRequestUnits', undefined],
])('%s is %s', (usageType, item) => expect(itemOfUsage(usageType)).toBe(item));

test('only last month is the bill, over every page, and a credit does not hide the usage that it offsets', async () => {
  const credit = hourlyUse('EU-WriteRequestUnits', { recordType: 'Credit', usd: -1 });
  expect(await read([hourlyUse('EU-WriteRequestUnits', { usd: 1 }), credit])).toMatchObject({
    pages: 2,
    statement: {
      month: '2026-12',
      charges: [
        { usageType: 'EU-WriteRequestUnits', usd: 744 },
        { usageType: 'Credit', usd: -744 },
      ],
    },
  });
});

test('no costs at all show nothing of commitments', async () =>
  expect((await read([hourlyUse('ReadRequestUnits', { usd: 1 })], '999999999999')).statement).toBeNull());

test.each([
  ['long ago', 0],
  ['last month', Date.UTC(2026, 11, 20, 15)],
  ['this week', Date.UTC(2027, 0, 22, 15)],
])('a reservation bought %s has its full size', async (_, sinceMs) =>
  expect((await writesOf(reservationFee('write', 700, sinceMs))).bought).toBe(700),
);

test('reservations add up, and only Standard, unreplicated writes are in their pool', async () => {
  const hours = (prefix, quantity, recordType) => hourlyUse(`${prefix}WriteCapacityUnit-Hrs`, { quantity, recordType });
  const fees = [
    reservationFee('write', 700),
    reservationFee('write', 200, Date.UTC(2027, 0, 10)),
    reservationFee('read', 5000),
  ];
  const others = [hours('IA-', 50), hours('EU-IA-', 50), hours('EU-Repl', 50)];
  expect(await writesOf(...fees, hours('EU-', 900, 'DiscountedUsage'), hours('EU-', 300), ...others)).toEqual({
    bought: 900,
    covered: 900,
    provisioned: 1200,
  });
});

test('a Savings Plan is measured at list prices', async () => {
  const covered = hourlyUse('EU-WriteRequestUnits', { recordType: 'SavingsPlanCoveredUsage', usd: 8.2, listUsd: 10 });
  const { statement } = await read([
    covered,
    hourlyUse('EU-WriteRequestUnits', { usd: 3 }),
    hourlyUse('EU-TimedStorage-ByteHrs', { usd: 9 }),
  ]);
  expect(statement.planned).toEqual({ coveredHourlyUsd: 10, uncoveredHourlyUsd: 3 });
});
