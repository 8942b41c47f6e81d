// Generates a fleet with its troubles and its configuration, and schedules of faults for it.
import { seededRandom } from '../../cli/demo/flash-sale.ts';
import { ACCOUNT, MINUTE, range, START_MS } from '../support/builders.ts';

export const PAGER_ARN = `arn:aws:sns:us-east-1:${ACCOUNT}:pager`;
/** No trouble goes on past this minute. */
export const LAST_TROUBLE = 20;

export function dice(seed) {
  const random = seededRandom(Math.imul(seed + 1, 2_654_435_761));
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  return {
    chance: (share) => random() < share,
    between,
    pick: (...choices) => choices[between(0, choices.length - 1)],
  };
}

function spanFrom({ between }, longest) {
  const from = between(2, LAST_TROUBLE - longest);
  return { from, until: from + between(1, longest) };
}

function tableOf(die, name, isStreamed) {
  const { chance, between, pick } = die;
  const hasIndex = chance(0.5);
  // An index key takes 2 units a second on each shard, so a summary that is lost or counted twice changes its peak.
  const hot = isStreamed && {
    index: hasIndex && chance(0.7) ? 'gsi' : null,
    shards: between(2, 4),
    spans: range(between(0, 2), () => spanFrom(die, 3)),
  };
  const throttling = range(between(0, 2), () => ({
    ...spanFrom(die, 6),
    index: hasIndex && chance(0.4) ? 'gsi' : null,
    operation: pick('Read', 'Write'),
    reason: pick('ProvisionedThroughput', 'KeyRangeThroughput', 'AccountLimit'),
    events: pick(3, 20, 20, 5000),
  }));
  const [first] = hot?.spans ?? [];
  if (first && chance(0.6)) {
    const from = Math.max(1, first.from - between(0, 4));
    throttling.push({
      from,
      until: first.until,
      index: hot.index,
      operation: 'Write',
      reason: 'KeyRangeThroughput',
      events: pick(20, 5000),
    });
  }
  return { name, hasIndex, hot, throttling };
}

export function worldOf(seed) {
  const die = dice(seed);
  const { chance, between, pick } = die;
  const streamed = pick(0, 0, 1, 1, 1, 2);
  const tables = range(Math.max(streamed, pick(1, 2, 3, 3, 6)), (i) => tableOf(die, `table-${i}`, i < streamed));
  const recoverMinutes = pick(5, 5, 5, 5, 15);
  const config = {
    polling: pick('direct', 'insights'),
    thresholds: { warningUnitsPerSecond: 4, criticalUnitsPerSecond: 6, hotSeconds: 2 },
    redactKeys: chance(0.2),
    silences: chance(0.15)
      ? [{ tables: 'table-0', until: new Date(START_MS + between(3, 15) * MINUTE).toISOString() }]
      : [],
    alerts: {
      digest: false,
      slackParameter: '/slack',
      recoverAfter: `${recoverMinutes}m`,
      stormTables: between(2, 4),
      destinations: { pager: { sns: PAGER_ARN } },
      routes: [{ to: ['sns', 'slack'] }, { severity: 'critical', to: 'pager' }],
    },
  };
  return { seed, tables, config, recoverMinutes, isHeatSlow: chance(0.4) };
}

const READS = ['GetItem', 'Query'];
const WRITES = ['PutItem', 'DeleteItem'];

/** Which calls each dependency answers. `pk` is the partition key of a call to the state table. */
const DEPENDENCIES = {
  cloudWatch: () => (call) => call === 'GetMetricData',
  insights: () => (call, input) => call === 'GetMetricData' && !!input.MetricDataQueries[0].Expression,
  causes: () => (call, input) =>
    call === 'GetMetricData' && JSON.stringify(input.MetricDataQueries).includes('ThroughputThrottle'),
  state: () => (_call, _input, pk) => !!pk,
  stateWrites: ({ pick }) => {
    const kind = pick('', 'watch#', 'watch#', 'watch-run', 'incident', 'heat', 'late', 'lease');
    return (call, _input, pk) => WRITES.includes(call) && pk.startsWith(kind);
  },
  stateReads: ({ pick, between }) => {
    const kind = pick(
      'watch#',
      `watch#${between(0, 7)}`,
      'table#',
      `table#${between(0, 3)}`,
      'heat',
      'late',
      'mute',
      'survey-run',
      'watch-run',
    );
    return (call, _input, pk) => READS.includes(call) && pk.startsWith(kind);
  },
  heat: () => (call) => call === 'Invoke',
  describe: () => (call) => call.startsWith('Describe'),
  sns: () => (call, input) => call === 'Publish' && input.TopicArn !== PAGER_ARN,
  pager: () => (call, input) => call === 'Publish' && input.TopicArn === PAGER_ARN,
  ssm: () => (call) => call === 'GetParameter',
};

/** Faults that are no call's failure. */
const OTHERS = ['slack', 'slackRefuses', 'oneTable', 'schedule', 'shardLag', 'crashes', 'overlap'];
export const DELIVERY = ['sns', 'pager', 'ssm', 'slack', 'slackRefuses'];

export function scheduleOf(world, seed) {
  const die = dice(seed + 1e6);
  const { chance, between, pick } = die;
  const upgradeAt = chance(0.12) ? between(3, LAST_TROUBLE) : null;
  const faults = range(pick(1, 1, 2, 3), () => {
    const kind = pick(...Object.keys(DEPENDENCIES), ...OTHERS, 'cloudWatch', 'stateWrites', 'crashes');
    // What the first release lost before the upgrade stays lost, so only delivery fails before it.
    const from = between(upgradeAt && !DELIVERY.includes(kind) ? upgradeAt + 1 : 2, LAST_TROUBLE + 2);
    return {
      kind,
      from,
      until: from + (chance(0.2) ? between(60, 300) : between(1, 25)),
      how: pick('down', 'down', 'partly', 'slowly'),
      table: pick(...world.tables).name,
      matches: DEPENDENCIES[kind]?.(die) ?? (() => false),
    };
  });
  return { seed, upgradeAt, faults };
}
