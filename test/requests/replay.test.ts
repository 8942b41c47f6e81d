// "replay" on the probe's lines.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { jest } from '@jest/globals';
import { replayFiles } from '../../cli/commands/replay.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { replayJson } from '../../shared/report/replay/json.ts';
import { replayPage } from '../../shared/report/replay/page.ts';
import { blocksOf } from '../manual/pages.ts';
import { MINUTE, range, record, START_MS } from '../support/builders.ts';
import { cli, scratch, serve } from '../support/cli.ts';
import { minuteOfReads } from '../support/probe.ts';

beforeAll(() => void jest.spyOn(process.stderr, 'write').mockReturnValue(true));
afterAll(() => jest.restoreAllMocks());

const FIXTURE = 'test/fixtures/probe-v1.ndjson';
const LINES = readFileSync(FIXTURE, 'utf8').trim().split('\n');
const { write } = scratch();
const log = (lines) => write('probe.log', `${lines.join('\n')}\n`);
const replayed = (path, flags = {}, config = {}) => replayFiles([path].flat(), flags, parseConfig(config));
const json = async (...args) => replayJson(await replayed(...args));
const steady = (units, options, value = 'user#17') =>
  minuteOfReads(`${options?.attribute}`, 'web', START_MS, () => [[value, units]], options);
const metricsOf = (rows, columns = 'ConsumedReadCapacityUnits') => ({
  metrics: [
    write(
      'metrics.csv',
      `timestamp,table,${columns}\n${rows.map(([at, ...values]) => `${new Date(at).toISOString()},orders,${values}`).join('\n')}\n`,
    ),
  ],
});
const readsOf = (units) => metricsOf(range(3).map((i) => [Date.UTC(2026, 10, 27, 8, 59 + i), units]));

describe('requests', () => {
  test('version 1 gives its callers, dearest first, its wasteful Scan and its hot read key', async () => {
    const { requests, findings, alerts, gaps } = await json(FIXTURE);
    expect(
      requests.map(({ service, index, operation, units, isWasteful }) => [
        service,
        index,
        operation,
        units,
        isWasteful,
      ]),
    ).toEqual([
      ['storefront', null, 'GetItem', 15050.5, false],
      ['export-job', null, 'PutItem', 1990, false],
      ['export-job', null, 'Scan', 6400, true],
      ['export-job', 'by-status', 'PutItem', 100, false],
      ['storefront', 'by-date', 'Query', 3, false],
    ]);
    expect(requests[2]).toMatchObject({
      table: 'orders',
      calls: 50,
      throttles: 0,
      itemsScanned: 90000,
      itemsReturned: 100,
      usd: 0.0008,
    });
    expect(findings).toMatchObject([
      { kind: 'hot-key', operation: 'read', severity: 'critical', key: { pk: 'user#17' }, peakUnitsPerSecond: 2500 },
    ]);
    expect(findings[0].evidence.join(' ')).toMatch(/2,500 read units a second, 83% .* storefront \(100%\)/);
    expect(findings[0].doNow[0].text).toMatch(/readers/);
    expect([alerts[0].reason, gaps]).toEqual(['opened', []]);
  });

  test("what is unattributed is CloudWatch's units less the probed ones, an LSI's among them", async () => {
    const { unattributed, requests } = await json(FIXTURE, readsOf(32_000));
    expect(unattributed).toMatchObject([
      { index: null, access: 'read', consumedUnits: 32_000, units: 32_000 - 15_050.5 - 6400 - 3 },
      { index: null, access: 'write', units: null },
      { index: 'by-status', access: 'write', units: null },
    ]);
    expect(requests[2].share).toBeCloseTo(0.2, 9);
  });

  test.each([
    ['the probe saw little of the table', () => json(FIXTURE, readsOf(1e6))],
    [
      'it scanned few items',
      () => json(log([LINES[1].replace('90000', '900').replace('"itemsReturned":100', '"itemsReturned":1')])),
    ],
  ])('a Scan is not blamed when %s', async (_, result) =>
    expect((await result()).requests.filter(({ operation }) => operation === 'Scan')).toMatchObject([
      { isWasteful: false },
    ]),
  );
});

describe('hot keys', () => {
  test('3,000 read units a second over 200 processes are named among 100,000 other keys', async () => {
    const lines = range(200).flatMap((process) =>
      minuteOfReads(`${process}`, process < 150 ? 'web' : 'api', START_MS, (second) => [
        ...range(40).map((i) => [`user#${(process * 2400 + second * 40 + i) % 100_000}`, 1]),
        ...range(30).map(() => ['the-one', 0.5]),
      ]),
    );
    const { findings } = await json(log(lines));
    expect(findings).toMatchObject([{ key: { pk: 'the-one' }, operation: 'read', peakUnitsPerSecond: 3000 }]);
    expect(findings[0].evidence[1]).toMatch(/web \(75%\), api \(25%\)/);
  });

  test.each([
    ['read', 1499, []],
    ['read', 1500, ['warning']],
    ['write', 800, ['critical']],
  ])('a %s key at %d units a second is judged against its own limit', async (access, units, severities) =>
    expect((await json(log(steady(units, { access })))).findings.map(({ severity }) => severity)).toEqual(severities),
  );

  test('a sort key that every request shares is no hot key, and an attribute that may be one is a gap', async () => {
    const lines = [
      ...steady(3000, { attribute: 'kind', role: 'key' }, 'PROFILE'),
      ...steady(5, { attribute: 'user', role: 'key' }),
    ];
    expect(await json(log(lines))).toMatchObject({ findings: [], gaps: [expect.stringContaining('hot if "kind"')] });
    expect(await json(log(lines), { partitionKey: 'user' })).toMatchObject({ findings: [], gaps: [] });
    expect((await json(log(lines), { partitionKey: 'kind' })).findings).toHaveLength(1);
  });

  test('the key that is nearer its limit comes first', async () => {
    const { findings } = await json(log([...steady(2500), ...steady(990, { access: 'write', attribute: 'pk' })]));
    expect(findings.map(({ operation }) => operation)).toEqual(['write', 'read']);
  });

  test('lines that name no Region add up with those that do', async () => {
    const lines = [
      steady(1000)[0].replace('"region":"us-east-1"', '"other":1').replace('web', 'python'),
      ...steady(1000),
    ];
    expect(await json(log(lines))).toMatchObject({
      tables: [{ region: 'us-east-1' }],
      findings: [{ peakUnitsPerSecond: 2000 }],
    });
  });

  test('heavy reads without keys give no all-clear', async () =>
    expect((await json(log([LINES[0].replace('"keys"', '"other"')]))).gaps).toEqual([
      expect.stringContaining('leaves its partition key out'),
    ]));

  test('read throttles are laid to the key', async () => {
    const lines = range(5).flatMap((i) => minuteOfReads('a', 'web', START_MS + i * MINUTE, () => [['user#17', 3000]]));
    const rows = range(5).map((i) => [START_MS + i * MINUTE, 180_000, 9000]);
    const { findings } = await json(log(lines), metricsOf(rows, 'ConsumedReadCapacityUnits,ReadThrottleEvents'));
    expect(findings).toMatchObject([
      { kind: 'throttling', key: { pk: 'user#17' } },
      { kind: 'hot-key', severity: 'critical' },
    ]);
    expect(findings.flatMap(({ evidence }) => evidence).join(' ')).toMatch(
      /largest caller is web.*Reads were throttled/,
    );
  });

  test('beside a stream, the probe adds the reads to the same table, with a heat map of their own', async () => {
    const stream = write('stream.json', record({ keys: { pk: 'user#17' } }));
    const result = await replayed([
      stream,
      log([...steady(3000), ...steady(900, { access: 'write', attribute: 'PK' })]),
    ]);
    expect([result.tables.length, result.findings.map(({ operation }) => operation)]).toEqual([1, ['read']]);
    expect(result.notes.join()).not.toContain('found inside log lines');
    expect(JSON.stringify(replayPage(result, true)).match(/"type":"heat","operation":"\w+/g)).toHaveLength(2);
  });

  test('redactKeys hides the values everywhere', async () => {
    const result = await replayed(FIXTURE, {}, { redactKeys: true });
    expect(result.findings[0].key.pk).toMatch(/^redacted-/);
    expect(JSON.stringify([replayJson(result), replayPage(result, true)])).not.toMatch(/user#/);
  });

  test('what is sent has the label and the caller, and not the value', async () => {
    const slack = await serve((_, response) => response.end('ok'));
    await cli(['replay', log(LINES), '--send', '--slack-webhook', slack.url]);
    slack.close();
    expect(slack.requests[0].body).toMatch(/pk=user#… \(key-\w{4}\).*storefront/);
    expect(slack.requests[0].body).not.toContain('user#17');
  });
});

describe('reading logs', () => {
  const prefixed = (line) => `2026-11-27T09:01:00.000Z\t8f3c\tINFO\t${line}`;
  const FORMS = {
    "among a service's own lines": (lines) => ['listening on 3000', '{"level":"info"}', ...lines, 'bye'].join('\n'),
    "with Lambda's prefixes": (lines) => ['START RequestId: 8f3c', ...lines.map(prefixed), ''].join('\n'),
    'from filter-log-events': (lines) =>
      JSON.stringify({ events: lines.map((line) => ({ message: prefixed(line) })) }, null, 2),
    'as CSV': (lines) =>
      `@timestamp,@message\n${lines.map((line) => `1,"${line.replaceAll('"', '""')}"`).join('\n')}\n`,
    'exported to S3': (lines) => gzipSync(lines.map((line) => `2026-11-27T09:01:00.000Z ${line}\n`).join('')),
  };

  test('a search that found no lines says so', () =>
    expect(json(write('none.json', { events: [], searchedLogStreams: [] }))).rejects.toThrow(
      'the search of the logs found nothing. Check its log group',
    ));

  describe.each(Object.entries(FORMS))('%s', (_, form) => {
    const read = (lines) => json(write('form.log', form(lines)));

    test('a repeated line counts once', async () => {
      const { requests, records, gaps } = await read([...LINES, LINES[0]]);
      expect([requests, records, gaps]).toEqual([
        (await json(FIXTURE)).requests,
        { read: 3, counted: 2, duplicates: 1, rejected: 0 },
        [],
      ]);
    });

    test('a line that is cut anywhere is named once, and costs no other', async () => {
      const cuts = range(20).map((i) => 5 + 30 * i);
      for (const part of cuts.flatMap((at) => [LINES[0].slice(0, at), ...(at < 550 ? [LINES[0].slice(at)] : [])])) {
        const { records, gaps } = await read([LINES[0], part, LINES[1]]);
        expect([part, records.counted, records.rejected, gaps.length]).toEqual([part, 2, 1, 1]);
      }
    });
  });

  test.each(['2026-11-27 09:00:54+00:00', '2026-11-27T10:00:54.000+0100'])('the time can be written %s', async (from) =>
    expect(await json(log([LINES[0].replace('2026-11-27T09:00:54.000Z', from), LINES[1]]))).toEqual(
      await json(FIXTURE),
    ),
  );

  test("the manual's example is a valid line", async () => {
    const [{ body }] = blocksOf('json', ['docs/probe.md']);
    expect(await json(log([body]))).toMatchObject({
      requests: [{ units: 3.5 }],
      tables: [{ probedKeys: [{ units: 3.5 }] }],
    });
  });

  test.each([
    ['"version":1', '"version":2', /probe\.log:1: it is a probe line of version 2/],
    ['"units":15050.5', '"units":-1', /"requests\.0\.units" is missing or invalid/],
    ['09:00:54', '09:00:58', /past the end of its minute/],
  ])('a line with %s as %s is named', async (sound, broken, reason) => {
    const { notes, records, gaps } = await json(log([LINES[0].replace(sound, broken), LINES[1]]));
    expect([notes[0], records.rejected, gaps.length]).toEqual([expect.stringMatching(reason), 1, 1]);
  });
});
