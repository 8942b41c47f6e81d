// One report of every kind, written by the built command.
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { hourlySpike, WEEK_MINUTES } from '../support/advice.ts';
import { DAY, metricsCsv, range, START_MS, series, traffic, weighing } from '../support/builders.ts';
import { cli, jsonLines } from '../support/cli.ts';
import { PROD, STAGING, scanFile } from '../support/fleet.ts';
import { lately, STATE_TABLE, startAws } from '../support/loopback-aws.ts';
import { createStack, during, throttle } from '../support/stack.ts';

export const HOSTILE = '</script><img src=x onerror="window.hacked=1"><!--';
export const HOSTILE_TABLE = '<img src=x>&sort=now#%zz';
export const PREFIX = `tenant#${'0123456789'.repeat(14)}#`;

export const largeFleet = (files) => {
  const csv = (i) =>
    metricsCsv(WEEK_MINUTES, (minute) => [10, i === 0 ? hourlySpike(minute) : i], {
      table: i === 0 ? 'spiky' : `steady-${i}`,
      period: i === 0 ? 1 : 60,
    });
  return written(files, 'large', ['advise', ...range(200, (i) => files.write(`large/${i}.csv`, csv(i)))]);
};

const daily = (level) => (minute) => Math.round(level * (1 - 0.4 * Math.cos((2 * Math.PI * minute) / 1440)));
const inLast = (minutes, value) => range(WEEK_MINUTES, (minute) => (minute >= WEEK_MINUTES - minutes ? value : null));
const CALM = ['ReadThrottleEvents', 'WriteThrottleEvents'].map((metric) => series(metric, [0]));

/** A hot partition, which no capacity cures. It saves least, so a list by saving would put it last. */
const THROTTLED = {
  rates: [0, 1],
  capacity: [1, 20],
  extra: [
    CALM[0],
    series('WriteThrottleEvents', inLast(10, 3000)),
    series('WriteKeyRangeThroughputThrottleEvents', inLast(10, 3000)),
  ],
};

/** Each morning's step is too sudden for auto scaling at 70%. Its busiest minute is 3,963. */
const stepping = (minute) => (minute === 5000 ? 3963 : minute % 1440 >= 540 && minute % 1440 < 1020 ? 3000 : 900);

const tagged = (team, accountName = 'prod') => ({ origin: { accountName, tags: { team } } });

async function written(files, name, args, run = cli) {
  const { status, stdout, stderr } = await run([...args, '--html', files.path(`${name}.html`)]);
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return { file: files.path(`${name}.html`), stdout };
}

const scans = (files, folder, tables) =>
  tables.map(([name, options], i) =>
    files.write(`${folder}/${i}.json.gz`, scanFile(name, { extra: CALM, ...options })),
  );

const writesOf = (table, pk, when, units) =>
  traffic(when, () => ({ keys: { pk }, values: weighing(units), table, view: 'NEW_IMAGE' }));

async function onStack(files, name, args, prepare) {
  const aws = await startAws();

  await prepare(aws.account);
  return written(files, name, args, aws.cli).finally(aws.close);
}

/** One team's name begins another's. */
export function teamFleet(files, only = '') {
  const tables = [
    ['clicks', { rates: [daily(900), daily(400)], ...tagged('data') }],
    ['views', { rates: [100, 150], capacity: [200, 900], ...tagged('data') }],
    ['lake', { rates: [300, 300], ...tagged('data-lake') }],
    ['checkout', { ...THROTTLED, ...tagged('shop') }],
  ].filter(([, { origin }]) => !only || origin.tags.team === only);
  return written(files, `teams${only}`, ['advise', ...scans(files, `teams${only}`, tables)]);
}

/** The demonstration's account, which has a saving of each sort. */
export async function wholeBill(files) {
  const path = (name) => files.path(`bill/${name}`);
  await cli(['demo', '--out', path('')]);
  const args = ['advise', path('account'), '--recording', path('sessions.ndjson.gz'), '--csv', path('tables.csv')];
  const report = await written(files, 'bill', args);
  const { data: csv } = Papa.parse(readFileSync(path('tables.csv'), 'utf8'), { header: true, skipEmptyLines: true });
  return { ...report, csv };
}

export const PAGES = {
  async demo({ path }) {
    const { stdout } = await cli(['demo', '--out', path('demo')]);
    return { file: path('demo/report.html'), stdout };
  },

  replay(files) {
    const records = [
      ...writesOf('a-quiet-one', 'calm', { seconds: 2, perSecond: 1 }, 1),
      ...writesOf('<b>t', 'early', { seconds: 1, perSecond: 1 }, 1),
      ...writesOf('<b>t', HOSTILE, { from: 600, seconds: 10, perSecond: 3 }, 300),
      ...writesOf('<b>t', `${PREFIX}north#${PREFIX}`, { from: 900, seconds: 1, perSecond: 4 }, 300),
      ...writesOf('<b>t', `${PREFIX}south#${PREFIX}`, { from: 1200, seconds: 1, perSecond: 15 }, 300),
      ...writesOf('<b>t', 'late', { from: 1799, seconds: 1, perSecond: 1 }, 1),
    ];
    return written(files, 'replay', ['replay', files.write('records', jsonLines(records))]);
  },

  single: (files) =>
    written(files, 'single', ['advise', ...scans(files, 'single', [['orders', { rates: [daily(200), stepping] }]])]),

  throttled: (files) =>
    written(files, 'throttled', ['advise', ...scans(files, 'throttled', [['checkout', THROTTLED]])]),

  /** 60 tables: 57 that could save, one that throttles, one with too little history and one with a hostile name. */
  fleet(files) {
    const csv = (table, level, minutes = WEEK_MINUTES) =>
      files.write(
        `fleet/${level}.csv`,
        metricsCsv(minutes, (minute) => [10, daily(level)(minute)], { table, period: 60 }),
      );
    return written(files, 'fleet', [
      'advise',
      ...range(57, (i) => csv(`steady-${i + 1}`, 20 * (i + 1))),
      csv('young', 5, 1440),
      csv(HOSTILE_TABLE, 15),
      ...scans(files, 'fleet', [['zz-checkout', { ...THROTTLED, ...tagged(HOSTILE) }]]),
    ]);
  },

  /** Two accounts and Regions, with groups, commitments, an event and an account that could not be read. */
  organisation(files) {
    const denied = { account: '333333333333', accountName: 'legacy', profile: null, region: null, table: null };
    const tables = scans(files, 'organisation', [
      ['orders', { rates: [daily(900), daily(2000)], ...tagged('shop'), unread: [{ ...denied, reason: 'Denied.' }] }],
      ['orders', { account: STAGING, rates: [5, 5], capacity: [500, 500], ...tagged('shop', 'staging') }],
      ['ledger', { account: PROD, region: 'eu-west-1', rates: [300, 400], capacity: [400, 500], ...tagged('bank') }],
    ]);
    const event = ['--event', '8x', '--event-at', new Date(START_MS + 9 * DAY).toISOString(), '--event-for', '2h'];
    return written(files, 'organisation', ['advise', ...tables, '--group-by', 'tag:team', ...event]);
  },

  followUp(files) {
    scans(files, 'before', [['orders', { rates: [200, 300] }]]);
    const after = scans(files, 'after', [['orders', { rates: [200, 300], days: 14, capacity: [250, 400] }]]);
    return written(files, 'follow-up', ['advise', ...after, '--baseline', files.path('before')]);
  },

  /** Its values look like Averages. */
  doubted(files) {
    const csv = metricsCsv(WEEK_MINUTES, (minute) => [1.37 / 60, (1 + (minute % 7) / 9) / 60]);
    return written(files, 'doubted', ['advise', files.write('averages.csv', csv)]);
  },

  /** A calm table whose throttle metrics were not supplied. */
  unmeasured: (files) =>
    written(files, 'unmeasured', [
      'advise',
      files.write(
        'calm.csv',
        metricsCsv(WEEK_MINUTES, () => [100, 100], { period: 60 }),
      ),
    ]),

  postmortem: (files) =>
    onStack(files, 'postmortem', ['status', 'orders'], async (account) => {
      account.addTable('orders', { isStreamed: true, keys: ['pk'] });
      throttle(account, 'orders', during(1, 4, 3000), { reason: 'KeyRangeThroughput' });
      const stack = createStack(account);
      await stack.invoke('survey');
      const hot = () => ({ keys: { pk: HOSTILE }, values: weighing(300) });
      await stack.feed('orders', 'shard', traffic({ from: 60, seconds: 10, perSecond: 3 }, hot));
      account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', during(1, 2, 9000));
      await stack.watchUntil(25);
      account.addTable(STATE_TABLE);
    }),

  why: (files) =>
    onStack(files, 'why', ['why', 'orders'], (account) => {
      account.addTable('orders', { capacity: [100, 150] });
      throttle(account, 'orders', lately(8, 0, 3000));
      account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', lately(30, 0, 9000));
    }),
};
