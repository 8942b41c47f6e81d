// The four handlers on an account in memory, driven as Lambda and EventBridge would drive them.
import { randomUUID } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { createHandler as advise } from '../../functions/advise.ts';
import { createHandler as stream } from '../../functions/stream.ts';
import { createHandler as survey } from '../../functions/survey.ts';
import { createHandler as watch } from '../../functions/watch.ts';
import { groupBy } from '../../shared/base/lists.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { directClients } from './account.ts';
import { ACCOUNT, MINUTE, START_MS, streamArn } from './builders.ts';

export const HANDLERS = { stream, watch, survey, advise };
export const TOPIC_ARN = `arn:aws:sns:us-east-1:${ACCOUNT}:tablewise-prod-alerts`;

export const lambdaContext = () => ({
  awsRequestId: randomUUID(),
  functionName: 'test',
  memoryLimitInMB: '256',
  invokedFunctionArn: '',
  functionVersion: '1',
});

export const windowEvent = (table, shardId, startMs, Records, rest = {}) => ({
  Records,
  window: { start: new Date(startMs).toISOString(), end: new Date(startMs + MINUTE).toISOString() },
  state: {},
  shardId,
  eventSourceARN: streamArn(table),
  isFinalInvokeForWindow: false,
  isWindowTerminatedEarly: false,
  ...rest,
});

export const minuteOfRecord = ({ dynamodb }) => Math.floor(dynamodb.ApproximateCreationDateTime / 60) * MINUTE;

/** A metric that has a value from one minute after START_MS until another, and otherwise `rest`. */
export const during =
  (from, until, value, rest = null) =>
  (atMs) =>
    atMs >= START_MS + from * MINUTE && atMs < START_MS + until * MINUTE ? value : rest;

/** Takes the place of Slack. */
export function interceptSlack() {
  const slack = { status: 200, messages: [] };
  globalThis.fetch = async (_url, { body }) => {
    if (slack.status === 200) slack.messages.push(JSON.parse(body));
    return { ok: slack.status === 200, status: slack.status, text: async () => 'ok', headers: new Map() };
  };
  return slack;
}

export function createStack(account, { config = {}, makeClients = directClients, onCall = () => {} } = {}) {
  const streams = [...account.tables.values()]
    .filter((table) => table.LatestStreamArn)
    .map(({ TableName, LatestStreamArn }) => ({ table: TableName, arn: LatestStreamArn }));
  const deployment = {
    config: parseConfig({ streams: streams.map(({ table }) => table), ...config }),
    streams,
    stateTable: 'tablewise-prod-state',
    adviceQueueUrl: 'http://127.0.0.1:9/advice',
    streamFunction: 'tablewise-prod-stream',
    topicArn: TOPIC_ARN,
  };
  const handlerWith = (name, send) =>
    HANDLERS[name]({ clients: makeClients(send), deployment, now: () => account.nowMs });
  const handlers = Object.fromEntries(
    Object.keys(HANDLERS).map((name) => [
      name,
      handlerWith(name, async (call, input) => {
        await onCall(name, call, input);
        return account.call(call, input);
      }),
    ]),
  );
  const stack = {
    deployment,
    handlerWith,
    invoke: (name, event = {}) => handlers[name](event, lambdaContext()),

    /** Delivers one shard's records window by window, in batches, with an empty last call. */
    async feed(table, shardId, records, batchSize = 1000) {
      for (const [startMs, all] of groupBy(records, minuteOfRecord)) {
        let state = {};
        for (let at = 0; at < all.length; at += batchSize) {
          ({ state } = await stack.invoke(
            'stream',
            windowEvent(table, shardId, startMs, all.slice(at, at + batchSize), { state }),
          ));
        }
        await stack.invoke('stream', windowEvent(table, shardId, startMs, [], { state, isFinalInvokeForWindow: true }));
      }
    },

    /** Runs the watch at the end of each minute up to `minute`, counted from START_MS. Returns the last result. */
    async watchUntil(minute, beforeEach = () => {}) {
      let result = null;
      while (account.nowMs < START_MS + minute * MINUTE) {
        account.nowMs += MINUTE;
        await beforeEach((account.nowMs - START_MS) / MINUTE);
        result = await stack.invoke('watch');
      }
      return result;
    },

    adviseQueued: () =>
      stack.invoke('advise', { Records: account.queued.splice(0).map((body, i) => ({ messageId: `${i}`, body })) }),
    messages: (type = 'alert') =>
      account.published.map(({ Message }) => JSON.parse(Message)).filter((message) => message.type === type),
    alerts: () => stack.messages().flatMap(({ alerts }) => alerts),
    /** Each alert as "minute table reason severity". */
    story: () =>
      stack
        .alerts()
        .map(
          ({ at, table, reason, severity }) => `${(Date.parse(at) - START_MS) / MINUTE} ${table} ${reason} ${severity}`,
        ),
    stored: (collection) =>
      account
        .items()
        .filter(({ pk, body }) => body && pk.S.startsWith(`${collection}#`))
        .map(({ body }) => JSON.parse(gunzipSync(body.B))),
  };
  return stack;
}

/** Throttling with its cause, beside 100 units a second that were served. */
export function throttle(
  { cloudWatch },
  table,
  valueAt,
  { index = null, operation = 'Write', reason = 'ProvisionedThroughput' } = {},
) {
  cloudWatch.put(table, index, `${operation}ThrottleEvents`, valueAt);
  if (reason) cloudWatch.put(table, index, `${operation}${reason}ThrottleEvents`, valueAt);
  cloudWatch.put(table, index, `Consumed${operation}CapacityUnits`, () => 6000);
}
