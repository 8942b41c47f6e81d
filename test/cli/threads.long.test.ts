import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { priceLines } from '../../cli/read/price-lines.ts';
import { adviseOn } from '../../cli/threads/advise-each.ts';
import { startPool } from '../../cli/threads/pool.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { termsOf } from '../../shared/replay/count-batch.ts';
import { addDocument, emptyRecording } from '../../shared/replay/recording.ts';
import {
  description,
  gsi,
  info,
  MINUTE,
  metricsCsv,
  onShard,
  range,
  record,
  START_MS,
  series,
} from '../support/builders.ts';
import { cli, jsonLines, refusal, scratch } from '../support/cli.ts';

const { write } = scratch();
const INDEXED = { gsis: [gsi('by-status', 'status'), gsi('by-coupon', 'coupon')] };

/** Half of them are on one key, which is hot. 6,000 are well past the size at which threads start. */
const orders = (length, fieldsOf = () => ({})) =>
  range(length, (i) =>
    record({
      keys: { pk: i % 2 ? 'hot' : `order-${i}`, sk: `${i}` },
      values: { status: `s${i % 3}`, note: 'x'.repeat(1100) },
      second: Math.floor(i / 1500),
      ...fieldsOf(i),
    }),
  );
const LINES = jsonLines(orders(6000)).split('\n');
const withLine = (at, ...lines) => LINES.toSpliced(at, 0, ...lines).join('\n');

async function onOneAndThree(args) {
  const [one, three] = await Promise.all(
    ['1', '3'].map((TABLEWISE_THREADS) => cli(args, { env: { TABLEWISE_THREADS } })),
  );
  const withoutProgress = (ran) => ({ ...ran, stderr: ran.stderr.replace(/^(Reading|Advising): .*\n/gm, '') });
  expect(withoutProgress(three)).toEqual(withoutProgress(one));
  return one.stdout;
}

test.each([
  ['repeats', 6000, () => withLine(5000, ...LINES.slice(100, 900))],
  ['broken lines', 6000, () => withLine(3000, '{"eventName":', 'oops', '{"eventName":"X","dynamodb":{}}')],
  ['a document over many lines', 6000, () => withLine(3000, JSON.stringify({ Records: orders(200) }, null, 1))],
  ['a log line', 6000, () => withLine(2000, 'START RequestId: 8f507cfc-1111-4697-b07a-ac58fc914c95 Version: $LATEST')],
  ['a cut last line', 5999, () => LINES.join('\n').slice(0, -40)],
  ['a gzip without its end', 6000, () => gzipSync(LINES.join('\n')).subarray(0, -4)],
  [
    'a second table that starts late',
    6000,
    () => jsonLines(orders(6000, (i) => (i > 4000 && i % 5 ? { table: 'carts' } : {}))),
  ],
  ['shards', 6000, () => jsonLines(orders(6000).map((one, i) => onShard(`shardId-${i % 4}`, [one])))],
  [
    "an index's key that is misspelt late",
    6000,
    () => jsonLines(orders(6000, (i) => (i === 5000 ? { values: { Coupon: 'a' } } : {}))),
  ],
])('replay gives the same on one thread and on three, with %s', async (name, atLeast, content) => {
  const table = write('table.json', description('orders', INDEXED));
  const stdout = await onOneAndThree(['replay', write(name, content()), '--table', table, '--json']);
  expect(JSON.parse(stdout).records.counted).toBeGreaterThanOrEqual(atLeast);
});

test('advise gives the same on one thread and on three', async () => {
  const ratesOf = (table) => (minute) => [50 * table, 100 + 80 * Math.sin(minute / 40 + table)];
  const files = range(10, (i) => write(`t${i}.csv`, metricsCsv(8 * 1440, ratesOf(i), { table: `t${i}`, period: 5 })));
  const { tables } = JSON.parse(await onOneAndThree(['advise', ...files, '--json']));
  expect(tables.filter(({ plan }) => plan)).toHaveLength(10);
});

test('a number of threads that is none is refused', async () => {
  const message = await refusal(['replay', write('few', jsonLines(orders(2)))], { env: { TABLEWISE_THREADS: 'all' } });
  expect(message).toContain('TABLEWISE_THREADS is "all"');
});

async function resultsOf(script, work, tasks) {
  const pool = startPool(pathToFileURL(script).href, work, { threads: 2, backlog: 2 });
  const jobs = [];
  for (const task of tasks) jobs.push(await pool.start(task));
  return Promise.all(jobs.map(({ result }) => result)).finally(pool.stop);
}

// The commands redo whatever a worker fails at, so their output cannot show that the workers work.
test('the built workers answer as the main thread does', async () => {
  const config = parseConfig({});
  const recording = emptyRecording({ config, descriptions: [info('orders', INDEXED)] });
  for (const one of orders(2)) addDocument(recording, one, () => {});
  const lines = { text: jsonLines(orders(5)), terms: termsOf(recording) };
  const span = { fromMs: START_MS, untilMs: START_MS + 60 * MINUTE };
  const metrics = [series('ConsumedWriteCapacityUnits', range(60))];
  const table = {
    name: 'orders',
    region: 'us-east-1',
    info: null,
    scaling: null,
    metrics,
    replicas: [],
    span,
    switches: [],
  };
  const asJson = (value) => JSON.stringify(value);
  expect(asJson(await resultsOf('dist/price-thread.mjs', () => null, [lines]))).toBe(asJson([priceLines(lines)]));
  expect(asJson(await resultsOf('dist/advice-thread.mjs', () => null, [[table, config]]))).toBe(
    asJson([adviseOn([table, config])]),
  );
});

test('the main thread takes the tasks that a busy worker cannot, and a worker that dies gives its own back', async () => {
  const dying = write('dying.mjs', "setTimeout(() => { throw new Error('dead'); }, 300);");
  expect(await resultsOf(dying, (n) => 2 * n, [1, 2, 3, 4])).toEqual([null, null, 6, 8]);
});
