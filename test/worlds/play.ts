// Plays a world through the real handlers under a schedule of faults, and logs what each destination received.
import { setImmediate } from 'node:timers/promises';
import { TIMEOUT_SECONDS } from '../../shared/model/stack.ts';
import { awsError, createAccount } from '../support/account.ts';
import { gsi, MINUTE, range, START_MS, traffic } from '../support/builders.ts';
import { createStack, invocationOf, lambdaContext, TOPIC_ARN, windowEvent } from '../support/stack.ts';
import { dice } from './dice.ts';
import { toFirstRelease } from './first-release.ts';
import { covers, throttlesAt } from './truth.ts';
import { configOf, LAST_TROUBLE } from './world.ts';

const minuteOf = (atMs) => Math.floor((atMs - START_MS) / MINUTE);

function recordsOf({ name, hot }, shard, minute) {
  if (!hot.spans.some((span) => covers(span, minute)) || (!hot.index && shard > 0)) return [];
  return traffic({ from: minute * 60 + 20, seconds: 2, perSecond: hot.index ? 2 : 2 * hot.shards }, (i) => ({
    table: name,
    keys: { pk: hot.index ? `${shard}-${i}` : 'hot', sk: `${i}` },
    values: hot.index ? { status: 'hot' } : {},
  }));
}

/** Makes each table and GSI in its minute. */
function build(account, { tables }, minute) {
  for (const { name, hasIndex, hot, addedAt, indexAddedAt } of tables) {
    if (minute !== addedAt && minute !== indexAddedAt) continue;
    account.addTable(name, {
      isStreamed: !!hot,
      capacity: [50, 50],
      gsis: hasIndex && minute === indexAddedAt ? [gsi('gsi', 'status')] : [],
      ...(addedAt > 0 && { CreationDateTime: new Date(START_MS + addedAt * MINUTE) }),
    });
  }
}

function accountOf(world) {
  const account = createAccount();
  Object.assign(account.cloudWatch, world.cloudWatch);
  build(account, world, 0);
  for (const table of world.tables) {
    const { name, hot, throttling } = table;
    const put = (index, metric, valueAt) =>
      account.cloudWatch.put(name, index, metric, (atMs) => valueAt(minuteOf(atMs)) || null);
    for (const { index, operation, reason } of throttling) {
      const isLine = (one) => one.index === index && one.operation === operation;
      put(index, `${operation}ThrottleEvents`, (minute) => throttlesAt(table, minute, isLine));
      put(index, `${operation}${reason}ThrottleEvents`, (minute) =>
        throttlesAt(table, minute, (one) => isLine(one) && one.reason === reason),
      );
    }
    if (hot)
      put(
        null,
        'ConsumedWriteCapacityUnits',
        (minute) => hot.spans.some((span) => covers(span, minute)) && 4 * hot.shards,
      );
  }
  return account;
}

const LABELS = {
  '': 'opened',
  ' (back again)': 'returned',
  ' (worse)': 'worsened',
  ' (key found)': 'identified',
  ' (still open)': 'reminded',
};

/** Slack gets only words, so they are read back as a person would read them. */
function alertsInSlack({ text, blocks }) {
  const listing = blocks.find((block) => block.text?.text.startsWith('▸ What happened'))?.text.text ?? text;
  // A line is one alert's headline, or the alerts that several tables had alike.
  return listing.split('\n').flatMap((line) =>
    (line.match(/table-\d+/g) ?? []).flatMap((table) =>
      Array.from(line.matchAll(/(WARNING|CRITICAL|RECOVERED|DELETED)( \([a-z ]+\))?/g), ([, level, label = '']) => ({
        table,
        reason: level.endsWith('ED') ? level.toLowerCase() : LABELS[label],
      })),
    ),
  );
}

/** The minute by which all of a world's trouble can have been read, and all of its tables and GSIs exist. */
const allSeenAt = ({ tables, cloudWatch }) =>
  Math.max(
    ...tables.flatMap(({ throttling, hot, indexAddedAt }) => [
      indexAddedAt,
      ...[...throttling, ...(hot.spans ?? [])].map(({ until }) => until),
    ]),
  ) + Math.max(2, cloudWatch.lateMinutes);

/** Every minute while there is trouble or a fault has just ended, and less often while things calm down or a fault lasts. */
function minutesOf(world, { faults, upgradeAt, edit }) {
  const [busyMinute, settling] = [allSeenAt(world), world.recoverMinutes + 4];
  const afterwards = faults.flatMap(({ until }) => [...range(4, (i) => until + i), until + settling]);
  const wanted = [...afterwards, upgradeAt ?? 0, edit?.at ?? 0];
  // Trouble that has come back holds its incident open for twice as long as it stayed away.
  const lastMinute = Math.max(busyMinute + settling, ...wanted) + 2 * LAST_TROUBLE;
  const everyOf = (minute) => (minute <= busyMinute ? 1 : minute <= busyMinute + settling ? 3 : 40);
  return range(lastMinute, (i) => i + 1).filter(
    (minute) => minute % everyOf(minute) === 0 || wanted.includes(minute) || minute === lastMinute,
  );
}

export async function play(world, schedule) {
  const { seed = 0, upgradeAt, faults, edit } = schedule;
  const { chance, between } = dice(seed + 2e6);
  const account = accountOf(world);
  let stack = createStack(account, { config: configOf(world) });
  await stack.invoke('survey');
  /** The tables of which people were told that a page may be left open. */
  const stranded = [];
  const received = [];
  const active = (kind) =>
    faults.filter((fault) => covers(fault, minuteOf(account.nowMs)) && (!kind || fault.kind === kind));
  const statusFor = (table) =>
    active('oneTable').some((fault) => fault.table === table) ? 'InternalError' : undefined;

  /** The run that last read the webhook, and so is about to post. */
  let posting = null;
  globalThis.fetch = async (_url, { body }) => {
    const status =
      active('slack').length > 0
        ? 403
        : active('slackRefuses').some(({ how, table }) => how === 'down' || body.includes(table))
          ? 400
          : 200;
    if (status === 200) posting.hear('slack', alertsInSlack(JSON.parse(body)));
    return { ok: status === 200, status, text: async () => 'word', headers: new Map() };
  };

  /** Nothing of an invocation gets through once it has crashed or timed out. Resolves to undefined if it failed. */
  async function invoke(name, event, rethrows = false) {
    const run = { elapsedMs: 0, isDead: false, saved: new Set(), heard: [] };
    run.hear = (destination, alerts) => {
      const heard = alerts.map((alert) => ({
        destination,
        alert,
        minute: minuteOf(account.nowMs),
        wasSavedFirst: run.saved.has(alert.table),
        isSaved: false,
      }));
      run.heard.push(...heard);
      received.push(...heard);
    };
    const mayDie = () => {
      run.isDead ||=
        run.elapsedMs > TIMEOUT_SECONDS[name] * 1000 ||
        (active('crashes').length > 0 && chance(name === 'stream' ? 0.2 : 0.015));
      if (run.isDead) throw awsError('Injected');
    };
    async function send(call, input) {
      const pk = (input.Item ?? input.Key)?.pk.S ?? input.ExpressionAttributeValues?.[':pk']?.S;
      const { how } = active().find(({ matches }) => matches(call, input, pk)) ?? {};
      const fails = how === 'down' || (how === 'partly' && chance(0.5)) || (how === 'slowly' && chance(0.5));
      const doneAtMs = run.elapsedMs + (how === 'slowly' ? (fails ? 12_000 : 3000) : 0);
      if (how === 'slowly' || call === (world.isHeatSlow ? 'Invoke' : 'GetMetricData')) await setImmediate();
      else for (let wait = between(0, 2); wait > 0; wait--) await null;
      run.elapsedMs = Math.max(run.elapsedMs, doneAtMs);
      mayDie();
      // A write can also be made and its answer lost.
      if (fails && !(pk && how === 'partly' && chance(0.5))) throw awsError('Injected');
      const reply = account.call(call, input);
      if (call === 'GetParameter') posting = run;
      if (call === 'Publish') {
        const { alerts = [], unjudged = [] } = JSON.parse(input.Message);
        run.hear(input.TopicArn === TOPIC_ARN ? 'sns' : input.TopicArn.split(':').at(-1), alerts);
        stranded.push(...unjudged.flatMap(({ source, tables }) => (source === 'destination' ? tables : [])));
      }
      if (pk?.startsWith('watch#') && call !== 'Query') {
        const table = (input.Item ?? input.Key).sk.S;
        run.saved.add(table);
        for (const one of run.heard) one.isSaved ||= one.alert.table === table;
      }
      if (fails) throw awsError('Injected');
      if (call !== 'GetParameter') mayDie();
      return input.FunctionName?.endsWith('heat')
        ? invocationOf(invoke('heat', JSON.parse(input.Payload), true))
        : reply;
    }
    const startMs = account.nowMs;
    return stack
      .handlerWith(
        name,
        send,
        () => startMs + run.elapsedMs,
      )(event, lambdaContext())
      .catch((error) => (error.name === 'Injected' && !rethrows ? undefined : Promise.reject(error)));
  }

  const shards = world.tables.flatMap((table) =>
    range(table.hot ? table.hot.shards : 0, (shard) => ({ table, shard, minute: 0, window: null })),
  );

  /** As Lambda does: a failed call is made again with the old state, and its batch may be cut differently. */
  async function deliver(reader, nowMinute) {
    const { table, shard } = reader;
    if (active('shardLag').some((fault) => fault.how === 'down' || shard === 0)) return;
    for (let failures = 0; reader.minute < Math.min(nowMinute, LAST_TROUBLE) && failures < 4; ) {
      reader.window ??= { records: recordsOf(table, shard, reader.minute), state: {}, done: 0 };
      const { records, state, done } = reader.window;
      const isRough = faults.length > 0 && chance(0.4);
      const start = isRough ? between(0, done) : done;
      const end = isRough ? between(done, records.length) : records.length;
      const flags = {
        state,
        isFinalInvokeForWindow: end === records.length,
        isWindowTerminatedEarly: isRough && chance(0.3),
      };
      const event = windowEvent(
        table.name,
        `shard-${shard}`,
        START_MS + reader.minute * MINUTE,
        records.slice(start, end),
        flags,
      );
      const reply = records.length === 0 ? { state } : await invoke('stream', event);
      if (!reply) failures++;
      else if (flags.isFinalInvokeForWindow) Object.assign(reader, { minute: reader.minute + 1, window: null });
      else Object.assign(reader.window, { state: reply.state, done: end });
    }
  }

  let last = null;
  for (const minute of minutesOf(world, schedule)) {
    account.nowMs = START_MS + minute * MINUTE;
    build(account, world, minute);
    if (minute === edit?.at) stack = createStack(account, { config: configOf(world, edit.kind) });
    account.cloudWatch.statusFor = () => undefined;
    if (minute % 80 === 0) await stack.invoke('survey');
    account.cloudWatch.statusFor = statusFor;
    if (minute === upgradeAt) toFirstRelease(account);
    for (const reader of shards) await deliver(reader, minute);
    if (active('schedule').length > 0) continue;
    [last] = await Promise.all(range(active('overlap').length > 0 ? 2 : 1, () => invoke('watch', {})));
  }
  // zlib frees its buffers only when the event loop turns.
  await setImmediate();
  return {
    received,
    stranded,
    last,
    filed: stack.stored('incident').filter(({ closed }) => closed),
  };
}
