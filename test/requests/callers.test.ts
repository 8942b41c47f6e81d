import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import wrapAnsi from 'wrap-ansi';
import { examine } from '../../cli/doctor/examine.ts';
import { askProbe } from '../../cli/why/changes.ts';
import { follow } from '../../cli/why/follow.ts';
import { readProbeLogs } from '../../shared/aws/probe-logs.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { plainText } from '../../shared/report/lines.ts';
import { countedText } from '../../shared/report/notices/spending.ts';
import { frameBlocks, plainLines } from '../../shared/report/why/live.ts';
import { changed, inquiryOf, SCAN, shift, why } from '../cause/scenes.ts';
import { awsError, createAccount, directClients } from '../support/account.ts';
import { MINUTE, range, START_MS } from '../support/builders.ts';
import { scratch } from '../support/cli.ts';
import { startAws } from '../support/loopback-aws.ts';
import { mockedClients } from '../support/mocked-clients.ts';
import { createStack } from '../support/stack.ts';

const probeLogs = ['/ecs/*'];
const BLAME = "export-job's Scans take 60% of the reads, and return 1 item in 900.";
const HOT = { word: 'Read', units: [3500, 3500], reason: 'KeyRangeThroughput' };
const reads = { table: 'orders', access: 'read' };
const scans = (units = 18_000) => ({
  service: 'export-job',
  requests: [{ ...reads, operation: 'Scan', calls: 138, units, itemsScanned: 90_000, itemsReturned: 100 }],
});
const gets = { service: 'checkout', requests: [{ ...reads, operation: 'GetItem', calls: 18_000, units: 9000 }] };
const top = [{ value: 'sku#flash-sale', perSecond: Array(60).fill(2800) }];
const hotKey = {
  service: 'storefront',
  requests: [{ ...reads, operation: 'Query', calls: 9000, units: 60 * 3150 }],
  keys: [{ ...reads, attribute: 'pk', role: 'partition', top }],
};

/** Each of the lines, in each of 40 minutes. */
const logged = (fromMs, ...lines) =>
  range(40).flatMap((minute) =>
    lines.map((line, i) => {
      const from = new Date(fromMs + minute * MINUTE);
      const message = JSON.stringify({ format: 'tablewise-probe', version: 1, id: `${minute} ${i}`, from, ...line });
      return { timestamp: +from + MINUTE, message };
    }),
  );

function shop(lines, scene = SCAN, table = undefined) {
  const account = changed(scene, table);
  account.logs = { '/ecs/shop': logged(account.changedAtMs, ...lines), '/other': logged(account.changedAtMs, scans()) };
  return account;
}
const flat = (text) => text.replace(/\s+/g, ' ');
const refusing = (call) => {
  if (call === 'FilterLogEvents') throw awsError('AccessDeniedException');
};

describe('why', () => {
  test('names the caller behind the calls that rose, no bystander, and what is unattributed', async () => {
    const { text, callers } = await why(shop([scans(), gets]), { probeLogs });
    expect(flat(text)).toContain(`Callers: ${BLAME} Unattributed: 10%.`);
    expect(callers).toMatchObject({ named: [{ service: 'export-job', share: 0.6 }], gaps: [] });
  });

  test('asks for no logs without probeLogs', async () => {
    const [account, calls] = [shop([scans()]), []];
    account.intercept = (call) => void calls.push(call);
    expect(await why(account)).not.toHaveProperty('callers');
    expect(calls.filter((call) => /Log/.test(call))).toEqual([]);
  });

  test('counts repeated and wrapped lines once, and names broken ones', async () => {
    const account = shop([scans()]);
    account.logs['/ecs/shop'] = account.logs['/ecs/shop'].flatMap(({ timestamp, message }) =>
      [
        `INFO\t${message}\n`,
        JSON.stringify({ log: message }),
        message.slice(0, 80),
        message.replace('"version":1', '"version":2'),
      ].map((text) => ({ timestamp, message: text })),
    );
    const { callers, notes } = await why(account, { probeLogs });
    expect(callers.what).toBe(`${BLAME} Unattributed: 40%, with some logs unread.`);
    expect(notes.join()).toMatch(/\d+ lines could not be read, the first because it is cut short/);
  });

  test.each([
    ['a small sample', scans(600), 'No probed caller stands out. Unattributed: 98%.'],
    ['another Region', { ...scans(), region: 'eu-west-1' }, 'No probe line was found for the reads'],
  ])('blames nobody on %s', async (_, line, words) => {
    const { text } = await why(shop([line]), { probeLogs });
    expect(flat(text)).toContain(words);
    expect(text).not.toContain('export-job');
  });

  test('names a missing permission, and gives the rest', async () => {
    const { changes, notes } = await why(Object.assign(shop([scans()]), { intercept: refusing }), { probeLogs });
    expect(changes[0].what).toMatch(/^Scan calls rose/);
    expect(notes.join()).toContain('Missing permission logs:FilterLogEvents for /ecs/shop.');
  });

  test('names a hot read key with its caller, and hides it under redactKeys', async () => {
    const shown = await why(shop([hotKey], HOT, {}), { probeLogs });
    expect(shown).toMatchObject({ key: { pk: 'sku#flash-sale' }, keySource: 'probe' });
    expect(shown.changes[0].what).toContain('takes 80% of the reads, mostly from storefront.');
    const hidden = await why(shop([hotKey], HOT, {}), { probeLogs, redactKeys: true });
    expect(hidden.key.pk).toMatch(/^redacted-/);
    expect(JSON.stringify(hidden)).not.toContain('flash-sale');
  });
});

describe('why --since', () => {
  test('names who called during the trouble, and not who calls now', async () => {
    const account = createAccount();
    const beganMs = (Math.floor(Date.now() / MINUTE) - 7 * 60) * MINUTE;
    const isIn = (fromMinute) => (atMs) => atMs >= beganMs + fromMinute * MINUTE && atMs < beganMs + 40 * MINUTE;
    account.nowMs = Date.now();
    account.addTable('orders', { capacity: [500, 500] });
    shift(account, Number.POSITIVE_INFINITY, { ...SCAN, isAfter: isIn(0) });
    for (const name of ['', 'ProvisionedThroughput'])
      account.cloudWatch.put('orders', null, `Read${name}ThrottleEvents`, (atMs) => (isIn(2)(atMs) ? 3000 : null));
    const later = range(10).flatMap((i) => logged(beganMs + 40 * (i + 1) * MINUTE, { ...scans(), service: 'later' }));
    account.logs = { '/ecs/shop': [...logged(beganMs, scans(), gets), ...later] };
    const { text, callers } = await why(account, { probeLogs }, { isLookingBack: true, coversMs: 12 * 60 * MINUTE });
    expect(flat(text)).toContain(`Callers: ${BLAME} Unattributed: 10%.`);
    expect([callers.from, callers.until].map((time) => (Date.parse(time) - beganMs) / MINUTE)).toEqual([35, 40]);
  });
});

describe('why --follow', () => {
  async function followed(account, config) {
    const [inquiry, quitting] = [inquiryOf(account, { probeLogs, ...config }), new AbortController()];
    const signal = AbortSignal.any([quitting.signal, AbortSignal.timeout(20_000)]);
    const report = await follow(inquiry, 10, signal, ({ clues }) => clues.probing && quitting.abort());
    return { inquiry, report, frame: plainText(frameBlocks(report, 24, 80, 0)) };
  }
  const scanned = {};
  beforeAll(async () => {
    const account = shop([scans(), gets]);
    Object.assign(scanned, await followed(account), { account });
  });
  afterEach(() => jest.restoreAllMocks());

  test('names the caller and what is unattributed, on the screen and in a pipe', () => {
    const { frame, report } = scanned;
    for (const lines of [frame, plainLines(report, 0)])
      expect(lines.join()).toContain(`Callers: ${BLAME} Unattributed: 10%.`);
  });

  test.each([
    [60, 24],
    [80, 18],
    [80, 24],
    [120, 20],
  ])('the keys give way to the callers on a screen of %i by %i', (width, rows) => {
    const { report } = scanned;
    const busiest = range(20).map((i) => ({ index: null, key: { pk: `${i}` }, unitsPerSecond: 90 - i }));
    const frame = plainText(frameBlocks({ ...report, stream: { seconds: 9, shards: 1, busiest } }, rows, width, 0));
    const screen = frame.flatMap((line) => (line.startsWith('  ') ? line : wrapAnsi(line, width).split('\n')));
    if (process.env.SHOW) process.stdout.write(`${screen.join('\n')}\n-----\n`);
    expect([screen.length, screen.at(-1)]).toEqual([rows - 1, expect.stringContaining('Averaged over')]);
  });

  test('names a missing permission', async () => {
    const { frame } = await followed(Object.assign(shop([scans()]), { intercept: refusing }));
    expect(frame.join()).toMatch(/Callers: No probe line could be read.*Missing permission logs:FilterLogEvents/);
  });

  test('hides a hot read key under redactKeys', async () => {
    const { frame } = await followed(shop([hotKey], HOT, {}), { redactKeys: true });
    expect(frame.join()).toMatch(/redacted-.*storefront/);
    expect(frame.join()).not.toContain('flash-sale');
  });

  test('reads the logs once for each new minute of the trouble', async () => {
    const { account, inquiry, report } = scanned;
    const { clues, answer } = report;
    let readings = 0;
    account.intercept = (call, { nextToken }) => {
      if (call === 'FilterLogEvents' && !nextToken) readings++;
    };
    const { span } = clues.probing.callers;
    jest.spyOn(Date, 'now').mockReturnValue(span.untilMs + 3 * MINUTE);
    const counts = [];
    for (const minutes of [0, 1, 1]) {
      const symptom = { ...answer.symptom, span: { ...span, untilMs: span.untilMs + minutes * MINUTE } };
      await askProbe(inquiry, clues, { ...answer, symptom });
      counts.push(readings);
    }
    expect(counts).toEqual([0, 1, 1]);
  });
});

describe('the reading', () => {
  const span = { fromMs: START_MS, untilMs: START_MS + 30 * MINUTE };
  function read(logs, intercept = () => {}) {
    const account = Object.assign(createAccount(), { logs, intercept, nowMs: span.untilMs + MINUTE });
    return readProbeLogs(directClients(account.call).logs, probeLogs, span, 2000);
  }

  test.each([
    ['after 60 pages', () => ({ events: [], nextToken: 'more' })],
    ['after 2 seconds', () => sleep(2100, { events: [] })],
  ])('says that it was cut short %s', async (words, page) => {
    const { gaps } = await read({ '/ecs/shop': [] }, (call) => call === 'FilterLogEvents' && page());
    expect(gaps).toEqual([`The reading was cut short ${words}.`]);
  });

  test('stops at 20 groups', async () => {
    const { gaps } = await read(Object.fromEntries(range(25).map((i) => [`/ecs/${i}`, []])));
    expect(gaps).toEqual(['The reading was cut short at 20 of 25 log groups.']);
  });

  test('keeps to the minutes that it read whole when there are too many bytes', async () => {
    const large = { ...scans(), padding: 'x'.repeat(250_000) };
    const { gaps, lines, span: whole } = await read({ '/ecs/shop': logged(START_MS, large, large) });
    expect(gaps).toEqual(['The reading was cut short after 8 MB.']);
    expect([lines.length, whole.untilMs]).toEqual([30, START_MS + 15 * MINUTE]);
  });
});

describe('the stack', () => {
  const CHANGE_MS = START_MS + 70 * MINUTE;
  async function watched(
    lines,
    { scene = SCAN, table = { capacity: [500, 500] }, config, intercept, ...options } = {},
  ) {
    const account = createAccount();
    if (intercept) account.intercept = (call) => intercept(call, account);
    account.addTable('orders', table);
    shift(account, CHANGE_MS, scene);
    Object.assign(account, { nowMs: CHANGE_MS - MINUTE, logs: { '/ecs/shop': logged(CHANGE_MS, ...lines) } });
    const stack = createStack(account, { config: { probeLogs, ...config }, ...options });
    stack.deployment.emailTopicArn = 'email';
    await stack.invoke('survey');
    await stack.watchUntil(85);
    const mails = account.published.filter(({ TopicArn, Subject }) => TopicArn === 'email' && /orders/.test(Subject));
    if (process.env.SHOW) process.stdout.write(mails.map(({ Message }) => `${Message}\n----\n`).join(''));
    for (const { Message } of mails) expect(Message.trim().split(/\s+/).length).toBeLessThanOrEqual(180);
    const sent = account.published.filter(({ TopicArn }) => TopicArn !== 'email').map((one) => JSON.parse(one.Message));
    const [finding] = sent.find(({ type }) => type === 'alert').alerts[0].findings;
    return { account, stack, finding, texts: mails.map(({ Message }) => flat(Message)) };
  }

  test.each([directClients, mockedClients])('names the caller in the alert', async (makeClients) => {
    const { texts, finding } = await watched([scans(), gets], { makeClients });
    expect(texts).toEqual([expect.stringContaining(`${BLAME} Unattributed: 10%.`)]);
    expect(finding.callers.named).toMatchObject([{ service: 'export-job' }]);
  });

  test('sends the alert without slow logs, and the caller once after it', async () => {
    const { texts } = await watched([scans()], { onCall: (_, call) => call === 'FilterLogEvents' && sleep(100) });
    expect(texts.map((text) => text.includes(BLAME))).toEqual([false, true]);
  });

  test('counts the time of its reading in its running cost', async () => {
    let pages = 0;
    function slowly(call, account) {
      if (call !== 'FilterLogEvents') return;
      pages++;
      account.nowMs += 500;
    }
    const { stack } = await watched([scans()], { intercept: slowly });
    await stack.invoke('survey');
    const [{ spending }] = stack.stored('survey-run');
    expect(spending.counted.logsMs).toBe(500 * pages);
    expect(countedText(spending)).toContain("Reading the probe's logs is");
  });

  test('still alerts without the permission, and names it', async () => {
    const { texts, finding } = await watched([scans()], { onCall: (_, call) => refusing(call) });
    expect(texts).toEqual([expect.stringContaining('Missing permission logs:FilterLogEvents')]);
    expect(finding).toMatchObject({
      changes: [{ kind: 'calls' }],
      callers: { gaps: ['Missing permission logs:FilterLogEvents for /ecs/shop.'] },
    });
  });

  test.each([
    [{}, /pk=sku#… \(key-\w+\)/],
    [{ redactKeys: true }, /redacted-\w+/],
  ])('sends a hot read key only as a label, with %j', async (config, label) => {
    const { texts, account } = await watched([hotKey], { scene: HOT, table: {}, config });
    expect(texts[0]).toMatch(label);
    expect(texts[0]).not.toMatch(/contributor/i);
    expect(texts[0]).toContain('mostly from storefront');
    expect(JSON.stringify(account.published)).not.toContain('flash-sale');
  });
});

describe('scan', () => {
  const { write } = scratch();
  async function scan(lines, scene, config, denied, flags = ['--json']) {
    const aws = await startAws();
    const { changedAtMs } = changed(scene, { CreationDateTime: new Date(0) }, aws.account);
    aws.account.logs = { '/ecs/shop': logged(changedAtMs - 25 * MINUTE, ...lines) };
    aws.denied.add(denied);
    const args = ['scan', '--days', '1', ...flags, '--config', write('tablewise.yml', { probeLogs, ...config })];
    const { stdout } = await aws.cli(args).finally(aws.close);
    if (process.env.SHOW && flags.length === 0) process.stdout.write(stdout);
    return flags.length > 0 ? JSON.parse(stdout) : flat(stdout);
  }

  test('prints a wasteful caller', async () =>
    expect(await scan([scans(9000)], SCAN, {}, undefined, [])).toMatch(
      /export-job's Scans take \d+% of the reads, and return 1 item in 900. Unattributed: \d+%/,
    ));

  test('names callers and a hot key, which redactKeys hides, and counts the logs in its cost', async () => {
    const report = await scan([hotKey], HOT, { redactKeys: true });
    expect(report.callers).toMatchObject([
      { table: 'orders', named: [{ service: 'storefront' }], hotKey: { pk: expect.stringMatching(/^redacted-/) } },
    ]);
    expect(report.notes[0]).toMatch(/storefront's Queries take \d+% of the reads. Unattributed: \d+%.* is hot/);
    expect(report.scanCost.logBytes).toBeGreaterThan(10_000);
    expect(JSON.stringify(report)).not.toContain('flash-sale');
  });

  test('names a missing permission, and still advises', async () => {
    const { tables, notes } = await scan([scans()], SCAN, {}, 'DescribeLogGroups');
    expect([tables.length, notes.join()]).toEqual([1, expect.stringContaining('permission logs:DescribeLogGroups')]);
  });
});

test.each([
  [() => {}, { status: 'ok', detail: 'The last 5 minutes have lines from export-job.' }],
  [refusing, { status: 'warning', detail: expect.stringMatching(/^Missing permission logs:FilterLogEvents/) }],
])('doctor tries the logs', async (intercept, expected) => {
  const clients = directClients(Object.assign(shop([scans()]), { intercept }).call);
  const checks = await examine({ clients, region: 'us-east-1' }, parseConfig({ probeLogs }), { stage: 'prod' });
  expect(checks.find(({ name }) => name === 'probe logs')).toMatchObject(expected);
});
