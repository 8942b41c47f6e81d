import { gate } from '../../shared/change/gate.ts';
import { steadyLoad } from '../../shared/change/play.ts';
import { changeRulesFor } from '../../shared/change/rules.ts';
import { setupOf, withClass } from '../../shared/change/setup.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { commandText } from '../../shared/model/command.ts';
import { gsi, info, START_MS } from '../support/builders.ts';

const IA = 'STANDARD_INFREQUENT_ACCESS';
const setup = (rest) =>
  setupOf(info('orders', { TableSizeBytes: 1000 * 1024 ** 3, ...rest }), { scaling: [] }, START_MS);
const moved = (before, after = withClass(before, 'infrequent-access'), lines = []) =>
  gate({ before, after, atMs: START_MS, purpose: { is: 'class', lines } }, changeRulesFor(parseConfig({}), 'orders'));
const updates = ({ commands }) => commands.map(commandText).filter((text) => text.includes('update-table'));

test('a class is changed in a call of its own, which is waited for', () => {
  const passed = moved(setup());
  expect(passed.commands.map(commandText)).toEqual([
    `aws dynamodb update-table --table-name orders --table-class ${IA} --region us-east-1`,
    'aws dynamodb wait table-exists --table-name orders --region us-east-1',
  ]);
});

test('its price is the cheaper storage less the dearer throughput', () => {
  const before = setup({ capacity: [100, 100] });
  // 1,000 GB at $0.10 in place of $0.25, and 100 units of each at $0.00081 and $0.00016 in place of $0.00065 and $0.00013.
  expect(moved(before).price.monthlyUsd).toBeCloseTo(-150 + 730 * 100 * (0.00016 + 0.00003), 2);
  const writes = steadyLoad({ index: null, operation: 'write', replica: null }, 10, {}, START_MS);
  const onDemand = setup();
  expect(moved(onDemand, undefined, [writes]).price.monthlyUsd).toBeCloseTo(-150 + 26.28 * (0.78 - 0.625), 2);
});

test('every replica is moved, and the way back gives each the class that it had', () => {
  const stating = (RegionName, TableClass) => ({ RegionName, ReplicaTableClassSummary: { TableClass } });
  const Replicas = [{ RegionName: 'us-west-2' }, stating('eu-west-1', 'STANDARD'), stating('eu-west-2', IA)];
  const before = setup({ Replicas });
  const there = moved(before);
  expect(updates(there)).toEqual([
    expect.stringContaining(`"eu-west-1","TableClassOverride":"${IA}"`),
    expect.stringContaining(`--table-class ${IA}`),
  ]);
  expect(updates(moved(there.after, before))).toEqual([
    expect.stringContaining('"eu-west-1","TableClassOverride":"STANDARD"'),
    expect.stringContaining('--table-class STANDARD '),
    expect.stringContaining(`"eu-west-2","TableClassOverride":"${IA}"`),
  ]);
});

test.each([
  ['not-active', { TableStatus: 'CREATING' }],
  ['held', { gsis: [gsi('new', 'a', 'ALL', { status: 'CREATING' })] }],
  ['no-change', { TableClassSummary: { TableClass: IA } }],
])('it is refused as %s', (is, rest) => {
  expect(moved(setup(rest)).refusal.is).toBe(is);
});
