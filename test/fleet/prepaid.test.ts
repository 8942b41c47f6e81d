import { adviserFor } from '../../cli/advisor.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { withinPrepaid } from '../../shared/fleet/prepaid.ts';
import { scanInput } from '../../shared/fleet/saved-scan.ts';
import { containing } from '../support/advice.ts';
import { printed } from '../support/advice-scenes.ts';
import { statement } from '../support/costs.ts';
import { STAGING, scanOf } from '../support/fleet.ts';

async function adviseAll(held, tables) {
  const advise = await adviserFor({}, parseConfig({}));
  const scans = Object.entries(tables).map(([name, table]) =>
    scanOf(name, { statement: held && statement(held), ...table }),
  );
  return withinPrepaid(scans.map((scan) => advise.one(scanInput(scan)))).map(({ advice }) => advice);
}
const adviseOne = async (held, table) => (await adviseAll(held, { a: table }))[0];

/** $474.59 a month. A minute of writes in each hour would cost $24.64 on demand. */
const SPIKY = { capacity: [1, 1000], rates: [0, (minute) => (minute % 60 === 30 ? 900 : 0)] };
const LIST_SAVING_USD = 449.95;

describe('a switch to on-demand', () => {
  test('is marked as unchecked, before its commands, unless Cost Explorer was read', async () => {
    const [unchecked, checked] = [await adviseOne(null, SPIKY), await adviseOne({}, SPIKY)];
    expect([unchecked, checked].map(({ savings }) => savings)).toMatchObject([
      [{ monthlyUsd: LIST_SAVING_USD, isUnchecked: true }],
      [{ monthlyUsd: LIST_SAVING_USD, isUnchecked: false }],
    ]);
    expect(printed(unchecked)).toMatch(/unchecked: if the account holds reserved capacity.*update-table/s);
    expect(printed(checked)).not.toContain('unchecked');
  });

  test.each([
    ['its own reservation', { write: { bought: 1000, covered: 1000, provisioned: 1000 } }],
    ['a reservation that is larger than all its use', { write: { bought: 5000 } }],
    ["the organisation's reservation", { write: { covered: 1000, provisioned: 1000 } }],
    ['a Savings Plan', { planned: { coveredHourlyUsd: 0.65 } }],
  ])('is not advised when %s pays for the capacity', async (_, held) =>
    expect(await adviseOne(held, SPIKY)).toMatchObject({
      action: 'keep',
      change: null,
      savings: [],
      warnings: containing('already paid for'),
    }),
  );

  test('saves only what is not reserved, and every option counts the loss', async () => {
    const advice = await adviseOne({ write: { bought: 200, provisioned: 1000 } }, SPIKY);
    expect([advice.action, advice.savingMonthlyUsd, advice.savings[0].monthlyUsd]).toEqual(['switch', 355.05, 355.05]);
    const costs = Object.fromEntries(advice.options.map(({ name, monthlyUsd }) => [name, monthlyUsd]));
    expect(costs.current - costs['on-demand']).toBeCloseTo(355.05, 2);
  });

  test.each([
    ['other tables, scanned or not, use the reservation', { write: { bought: 1000, provisioned: 2000 } }, {}],
    ['only reads are reserved', { read: { bought: 1000, provisioned: 2000 } }, {}],
    ['other use fills the Savings Plan', { planned: { coveredHourlyUsd: 1, uncoveredHourlyUsd: 1 } }, {}],
  ])('saves it all when %s', async (_, held, table) =>
    expect((await adviseOne(held, { ...SPIKY, ...table })).savingMonthlyUsd).toBe(LIST_SAVING_USD),
  );
});

test('two tables cannot both give up the same unreserved units, in whichever order they are read', async () => {
  const held = { write: { bought: 1000, provisioned: 2000 } };
  const actions = async (tables) =>
    Object.fromEntries((await adviseAll(held, tables)).map(({ name, action }) => [name, action]));
  for (const tables of [
    { a: SPIKY, b: SPIKY },
    { b: SPIKY, a: SPIKY },
  ])
    expect(await actions(tables)).toEqual({ a: 'switch', b: 'keep' });
});

test('a reservation binds only its own Region and account', async () => {
  const free = { ...SPIKY, statement: statement() };
  const tables = { a: SPIKY, b: { ...free, region: 'us-east-2' }, c: { ...free, account: STAGING } };
  const all = await adviseAll({ write: { bought: 1000 } }, tables);
  expect(all.map(({ action }) => action)).toEqual(['keep', 'switch', 'switch']);
});

test('Standard-IA cannot be reserved, so the move counts the reservation that it strands', async () => {
  const table = { capacity: [1, 1000], rates: [0, 700], TableSizeBytes: 2000 * 1024 ** 3 };
  const kinds = async (held) => (await adviseOne(held, table)).savings.map(({ kind }) => kind);
  expect([await kinds({}), await kinds({ write: { bought: 1000 } })]).toEqual([['table-class'], []]);
});

test('a Savings Plan is not counted on to move to a Region whose use is cut too', async () => {
  const elsewhere = { ...SPIKY, region: 'us-east-2', statement: statement({ planned: { uncoveredHourlyUsd: 0.65 } }) };
  const all = await adviseAll({ planned: { coveredHourlyUsd: 0.65 } }, { a: SPIKY, b: elsewhere });
  expect(all.map(({ action }) => action)).toEqual(['keep', 'switch']);
});
