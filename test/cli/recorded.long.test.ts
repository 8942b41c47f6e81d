import { readFileSync } from 'node:fs';
import { endLine, headerLine } from '../../shared/replay/recording-format.ts';
import { DAY, description, metricsCsv, streamArn } from '../support/builders.ts';
import { cli, cliJson, jsonLines, scratch } from '../support/cli.ts';
import { startAws } from '../support/loopback-aws.ts';
import { recordsOf, WASTEFUL, workload } from '../support/waste.ts';

const { path, write } = scratch();
const LOAD = workload({ ...WASTEFUL['updates of a timestamp and a version'], length: 1200 });
const RECORDING = write('stream.ndjson', jsonLines(recordsOf(LOAD)));
const METRICS = write(
  'metrics.csv',
  metricsCsv(8 * 1440, (minute) => [20, minute < 10 ? 10 : 200 + (minute % 60)]),
);
const TABLE = write('table.json', description());
const ofDesign = ({ savings }) => savings.filter(({ redesign }) => redesign);
const advised = (recording, table = TABLE) => cliJson(['advise', METRICS, '--table', table, '--recording', recording]);

test.each([
  ['on-demand', TABLE],
  ['provisioned', write('provisioned.json', description('orders', { capacity: [40, 400] }))],
])('replay and advise agree on an %s table, with no event', async (_, table) => {
  const { savings } = await cliJson(['replay', RECORDING, '--table', table, '--metrics', METRICS]);
  expect(savings).toMatchObject([{ kind: 'bookkeeping-writes', basis: 'estimated' }]);
  expect(ofDesign((await advised(RECORDING, table)).tables[0])).toEqual(savings);
});

test.each([
  ['account', streamArn('orders').replace('123456789012', '999999999999')],
  ['Region', streamArn('orders').replace('us-east-1', 'eu-west-1')],
  ['name', streamArn('carts')],
])('a recording of another %s is not used, and that is said', async (_, eventSourceARN) => {
  const result = await advised(write('other.ndjson', jsonLines(recordsOf(LOAD, { eventSourceARN }))));
  expect(ofDesign(result)).toEqual([]);
  expect(result.notes.join()).toContain('matches none of these tables');
});

test('a redacted recording matches, though it hides its account', async () => {
  const lines = jsonLines([headerLine(description().Table, true), ...recordsOf(LOAD), endLine([])]);
  expect(
    ofDesign(await advised(write('redacted.ndjson', lines.replaceAll('123456789012', '000000000000')))),
  ).toHaveLength(1);
});

test('scan takes it too, and says when a recording matches no table', async () => {
  const aws = await startAws();
  aws.account.addTable('orders', { CreationDateTime: new Date(Date.now() - 29 * DAY) });
  aws.account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', () => 60 * 300);
  const other = write('carts.ndjson', jsonLines(recordsOf(LOAD, { table: 'carts' })));
  const args = ['scan', '--recording', RECORDING, '--recording', other];
  const result = await cliJson(args, { env: aws.env }).finally(aws.close);
  expect(ofDesign(result)).toMatchObject([{ table: 'orders', kind: 'bookkeeping-writes' }]);
  expect(result.notes.join()).toMatch(/recording of carts .* matches none of these tables/);
});

test('the waste heads the terminal and the report', async () => {
  const { stdout } = await cli(['replay', RECORDING, '--html', path('report.html')]);
  expect(stdout).toMatch(/^No hot key in these records, but 1 change to the writes could save an assumed \$\d/);
  for (const text of [stdout, readFileSync(path('report.html'), 'utf8')])
    expect(text).toContain('Skip updates of only updatedAt and version');
});

test('threads, and the way that a recording is split, change no saving', async () => {
  const { create, update } = WASTEFUL['updates of a timestamp and a version'];
  const more = Object.fromEntries([...'abcdefgh'].map((letter) => [letter.repeat(30), 'x']));
  const records = recordsOf(
    workload({ create: (context) => ({ ...more, ...create(context) }), update, length: 30_000 }),
  );
  const parts = [records.slice(12_000), records.slice(0, 13_000)].map((some, i) =>
    write(`${i}.ndjson`, jsonLines(some)),
  );
  const alone = await cliJson(['replay', write('whole.ndjson', jsonLines(records))], {
    env: { TABLEWISE_THREADS: '1' },
  });
  const shared = await cliJson(['replay', ...parts], { env: { TABLEWISE_THREADS: '3' } });
  expect(alone.savings[0].evidence.join()).toContain('from a sample');
  expect(shared.savings).toEqual(alone.savings);
});
