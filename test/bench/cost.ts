// Runs the handlers through a simulated day, counts the requests that they make, and prices a month of them.
import assert from 'node:assert';
import { setImmediate } from 'node:timers/promises';
import { MEMORY_MB, STREAM_MAPPING } from '../../infra/functions.ts';
import { serverlessValues } from '../../infra/serverless.ts';
import { sum } from '../../shared/base/lists.ts';
import { estimateRunningCost, RUNNING_PRICES_USD as USD } from '../../shared/monitor/running-cost.ts';
import { createAccount } from '../support/account.ts';
import { gsi, MINUTE, range, START_MS } from '../support/builders.ts';
import { createStack, during, interceptSlack, throttle, windowEvent } from '../support/stack.ts';
import { check, show } from './measure.ts';

const DAYS_A_MONTH = 730 / 24;
const BATCHING_WINDOW_SECONDS = STREAM_MAPPING.MaximumBatchingWindowInSeconds;

// Assumed, since only AWS could show them.
const CALL_MS = 30;
const FULL_CPU_MB = 1769;
const LOG_BYTES = { stream: 400, watch: 1200, survey: 800, advise: 800 };
const IDLE_QUEUE_POLLS_A_MINUTE = 15;
const CUSTOM_METRICS = 2;

/** Orders with their own keys, from 1,000 customers in 20 cities. */
function batchOf(firstSecond, seconds, perSecond) {
  return range(seconds * perSecond, (i) => {
    const n = firstSecond * perSecond + i;
    const Keys = { pk: { S: `order#${n}` }, sk: { S: 'order' } };
    const NewImage = { ...Keys, a: { S: `customer#${(n * 7919) % 1000}` }, b: { S: `city#${n % 20}` } };
    return {
      eventName: 'INSERT',
      dynamodb: {
        ApproximateCreationDateTime: START_MS / 1000 + firstSecond + Math.floor(i / perSecond),
        SequenceNumber: `${n + 1}`,
        Keys,
        NewImage,
      },
    };
  });
}

function accountOf({ tables, shards, throttlers, throttledMinutes }) {
  const account = createAccount();
  for (const i of range(tables)) {
    account.addTable(`table-${i}`, {
      isStreamed: i < shards,
      capacity: i % 2 ? [200, 200] : undefined,
      gsis: [gsi('gsi-a', 'a'), gsi('gsi-b', 'b')],
    });
    for (const index of [null, 'gsi-a', 'gsi-b']) {
      for (const operation of ['Read', 'Write'])
        account.cloudWatch.put(`table-${i}`, index, `Consumed${operation}CapacityUnits`, () => 6000);
    }
    if (i >= tables - throttlers) throttle(account, `table-${i}`, during(...throttledMinutes, 3000));
  }
  return account;
}

async function simulateDay(scenario) {
  const { tables, shards, throttlers, perSecond } = scenario;
  const account = accountOf(scenario);
  const usage = Object.fromEntries(
    Object.keys(MEMORY_MB).map((name) => [name, { invocations: 0, cpuMs: 0, rounds: 0 }]),
  );
  // Calls that are made together wait together: each turn of the event loop stands for one round trip.
  let turn = null;
  const onCall = (name) => {
    turn ??= setImmediate().then(() => {
      usage[name].rounds++;
      turn = null;
    });
    return turn;
  };
  const call = account.call;
  let awsMs = 0;
  account.call = (...args) => {
    const startMs = performance.now();
    try {
      return call(...args);
    } finally {
      awsMs += performance.now() - startMs;
    }
  };
  const stack = createStack(account, { config: { alerts: { slackParameter: '/slack' } }, onCall });
  async function invoke(name, event) {
    const startMs = performance.now() - awsMs;
    const reply = await stack.invoke(name, event);
    usage[name].invocations++;
    usage[name].cpuMs += performance.now() - awsMs - startMs;
    return reply;
  }

  for (const minute of range(1440)) {
    account.nowMs = START_MS + (minute + 1) * MINUTE;
    if (minute % 60 === 0) await invoke('survey');
    for (const body of account.queued.splice(0))
      assert.deepEqual(await invoke('advise', { Records: [{ messageId: '1', body }] }), { batchItemFailures: [] });
    const batches = range(60 / BATCHING_WINDOW_SECONDS, (i) =>
      batchOf(minute * 60 + i * BATCHING_WINDOW_SECONDS, BATCHING_WINDOW_SECONDS, shards && perSecond),
    );
    for (const shard of range(shards)) {
      let state = {};
      for (const records of [...batches, []]) {
        ({ state } = await invoke(
          'stream',
          windowEvent(`table-${shard}`, 'shard', account.nowMs - MINUTE, records, {
            state,
            isFinalInvokeForWindow: records.length === 0,
          }),
        ));
      }
    }
    await invoke('watch');
  }
  assert.equal(stack.alerts().filter(({ reason }) => reason === 'opened').length, throttlers);
  assert.deepEqual([stack.stored('advice').length, stack.stored('heat').length], [tables, shards * 1440]);
  return {
    account,
    usage,
    resources: serverlessValues({ stage: 'prod', document: {}, streams: [], ...stack.deployment }).resources.Resources,
  };
}

function priced({ account: { billed, cloudWatch }, usage, resources }) {
  const functions = Object.entries(usage);
  const gbSeconds = ([name, { cpuMs, rounds, invocations }]) =>
    ((cpuMs * Math.max(1, FULL_CPU_MB / MEMORY_MB[name]) + rounds * CALL_MS + invocations) * MEMORY_MB[name]) /
    1024_000;
  const daily = {
    'metrics asked for': cloudWatch.billed.requested * USD.metricRequested,
    'Metrics Insights': cloudWatch.billed.analysedRecent * USD.metricRequested,
    Lambda: sum(
      functions.map((entry) => entry[1].invocations * USD.lambdaRequest + gbSeconds(entry) * USD.lambdaGbSecond),
    ),
    'state table': billed.readUnits * USD.readUnit + billed.writeUnits * USD.writeUnit,
    logs: (sum(functions.map(([name, { invocations }]) => invocations * LOG_BYTES[name])) / 1024 ** 3) * USD.logGb,
    'SQS, SNS, KMS':
      (billed.sqsRequests + 2 * usage.advise.invocations + 1440 * IDLE_QUEUE_POLLS_A_MINUTE) * USD.sqsRequest +
      billed.snsPublishes * USD.snsPublish +
      billed.kmsRequests * USD.kmsRequest,
  };
  const alarms = Object.values(resources).filter(({ Type }) => Type === 'AWS::CloudWatch::Alarm').length;
  const parts = {
    ...Object.fromEntries(Object.entries(daily).map(([name, usd]) => [name, usd * DAYS_A_MONTH])),
    'alarms and their metrics': alarms * USD.alarmMonth + CUSTOM_METRICS * USD.customMetricMonth,
  };
  const total = sum(Object.values(parts));
  return {
    parts,
    total,
    ifAllAnalysed:
      total + (cloudWatch.billed.analysedEver - cloudWatch.billed.analysedRecent) * USD.metricRequested * DAYS_A_MONTH,
  };
}

const AN_HOUR = [600, 660];
const SCENARIOS = {
  '1 table, no stream': { tables: 1, shards: 0, throttlers: 0 },
  '1 table, 1 shard': { tables: 1, shards: 1, throttlers: 0 },
  '20 tables, 1 shard, 1 throttling for an hour': { tables: 20, shards: 1, throttlers: 1 },
  '200 tables, 10 shards, 5 throttling for an hour': { tables: 200, shards: 10, throttlers: 5, targetUsd: 35 },
  '200 tables, no stream, 5 throttling for an hour': { tables: 200, shards: 0, throttlers: 5 },
  '200 tables, no stream, 5 throttling all day': { tables: 200, shards: 0, throttlers: 5, throttledMinutes: [0, 1440] },
};

export async function benchCost() {
  interceptSlack();
  for (const [name, given] of Object.entries(SCENARIOS)) {
    const { tables, shards, targetUsd } = given;
    const { parts, total, ifAllAnalysed } = priced(
      await simulateDay({ throttledMinutes: AN_HOUR, perSecond: 100, ...given }),
    );
    const estimate = estimateRunningCost({ resources: 3 * tables, shards, polling: 'auto' }).monthlyUsd;
    show(
      name,
      `$${total.toFixed(2)} a month; $${ifAllAnalysed.toFixed(2)} if Insights bills every table and GSI; init estimates $${estimate.toFixed(2)} without throttling`,
    );
    show(
      '  of which',
      Object.entries(parts)
        .map(([part, usd]) => `${part} $${usd.toFixed(2)}`)
        .join(', '),
    );
    if (targetUsd) check('  dollars a month', total, 'at most', targetUsd);
  }
}
