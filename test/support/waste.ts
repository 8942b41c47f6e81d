// Workloads with each kind of write waste, and a way to make a suggested change from nothing but its own data.

import { isDeepStrictEqual } from 'node:util';
import { attributeBytes } from '../../shared/formulas/item-size.ts';
import { writeCost } from '../../shared/formulas/write-cost.ts';
import { gsi, HOUR, info, item, range, record, START_MS } from './builders.ts';

const text = (bytes, seed = 0) => `${seed}`.padEnd(bytes, '.');

function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/**
 * `writes` are `{ keys, values }` in order, and a delete has no values. `create` gives a new item, and `update` what
 * changes in one. Each gets `random(below)`, the write's number and its time.
 */
export function workload({ gsis = [], create, update, length = 900, items = length / 10, fromMs = START_MS }) {
  const random = randomFrom(length);
  const stored = new Map();
  const writes = range(length, (i) => {
    const id = random(items);
    const context = { random, i, id, atMs: fromMs + i * 100 };
    const old = stored.get(id);
    const values = old ? (random(40) ? { ...old, ...update(old, context) } : undefined) : create(context);
    stored.set(id, values);
    return { keys: { pk: `customer#${id}`, sk: 'A' }, values };
  });
  return { gsis, writes };
}

const iso = (atMs) => new Date(atMs).toISOString();
const included = (index, NonKeyAttributes) => ({
  ...index,
  Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes },
});

export const WASTEFUL = {
  'updates of a timestamp and a version': {
    kinds: ['bookkeeping-writes'],
    create: ({ atMs }) => ({ name: text(300), updatedAt: iso(atMs), version: 1 }),
    update: (old, { random, i, atMs }) => ({
      updatedAt: iso(atMs),
      version: old.version + 1,
      ...(random(10) < 3 && { name: text(300, i) }),
    }),
  },
  'refreshes of an expiry': {
    kinds: ['bookkeeping-writes'],
    create: ({ atMs }) => ({ cart: text(300), ttl: Math.floor(atMs / 1000) + 30 * 86_400 }),
    update: (old, { random }) => ({ ttl: old.ttl + 1 + random(1200) }),
  },
  'items just over a step': {
    kinds: ['item-size'],
    gsis: [gsi('by-owner', 'owner', 'KEYS_ONLY')],
    create: ({ random, id }) => ({ owner: `o${id}`, body: text(1000 + random(60)) }),
    update: (_, { random, i }) => ({ body: text(random(8) ? 1000 + random(60) : 1700, i) }),
  },
  'a large item with a counter': {
    kinds: ['item-size'],
    create: ({ random }) => ({ article: text(5400 + random(3000)), summary: text(1500), title: text(40), views: 0 }),
    update: (old, { random, i }) => (random(20) ? { views: old.views + 1 } : { article: text(7000, i) }),
  },
  'an index that copies a large attribute': {
    kinds: ['projection'],
    gsis: [gsi('by-owner', 'owner')],
    create: ({ id, random }) => ({
      ...(id % 4 && { owner: `o${id}` }),
      title: text(30),
      body: text(3300 + random(3000)),
    }),
    update: (_, { random, i }) => ({ body: text(3300 + random(3000), i) }),
  },
  'an index that is sorted by a score': {
    kinds: ['index-churn'],
    gsis: [gsi('by-game', 'game', 'KEYS_ONLY', { sort: 'score' })],
    create: ({ id }) => ({ game: `g${id % 7}`, score: 0, note: text(100) }),
    update: (old, { random, i }) => (random(10) ? { score: old.score + 1 + random(50) } : { note: text(100, i) }),
  },
  'a single table with all of them': {
    kinds: ['bookkeeping-writes', 'index-churn', 'item-size', 'item-size', 'projection', 'projection'],
    length: 1500,
    gsis: [gsi('by-owner', 'owner'), included(gsi('by-game', 'game', 'INCLUDE', { sort: 'score' }), ['avatar'])],
    create: ({ id, atMs }) => ({
      updatedAt: iso(atMs),
      ...[
        { article: text(4500), views: 0 },
        { owner: `o${id}`, payload: text(2500) },
        { game: `g${id % 7}`, score: 0, avatar: text(1500) },
        { address: text(1010) },
      ][id % 4],
    }),
    update: (old, { id, i, random, atMs }) => ({
      updatedAt: iso(atMs),
      ...(random(10) >= 3 &&
        [{ views: old.views + 1 }, { payload: text(2500, i) }, { score: i }, { address: text(1010, i) }][id % 4]),
    }),
  },
};

export const LEAN = {
  'small items with real changes': {
    gsis: [gsi('by-owner', 'owner', 'KEYS_ONLY')],
    create: ({ id, atMs }) => ({ owner: `o${id}`, note: text(400), updatedAt: iso(atMs), version: 1 }),
    update: (old, { i, atMs }) => ({ note: text(400, i), updatedAt: iso(atMs), version: old.version + 1 }),
  },
  'items of every size that are rewritten whole': {
    create: ({ random }) => ({ body: text(200 + random(3000)) }),
    update: (_, { random, i }) => ({ body: text(200 + random(3000), i) }),
  },
  'a counter and a status': {
    create: ({ atMs }) => ({ likes: 0, status: 'new', updatedAt: iso(atMs) }),
    update: (old, { random, i, atMs }) => ({
      updatedAt: iso(atMs),
      ...(random(3) ? { likes: old.likes + 1 } : { status: `step ${i}` }),
    }),
  },
  'small items that are only inserted': {
    items: 1e9,
    gsis: [gsi('by-owner', 'owner')],
    create: ({ id }) => ({ owner: `o${id}`, note: text(600) }),
  },
};

const without = (values, names) => Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name)));
const namesOf = ({ attributes }) => attributes.map(({ name }) => name);

/** Each write with the item as it was before. */
export function withOld(writes) {
  const stored = new Map();
  return writes.map((write) => {
    const id = JSON.stringify(write.keys);
    const old = stored.get(id);
    stored.set(id, write.values);
    return { ...write, old };
  });
}

const CHANGES = {
  skip: ({ gsis, writes }, redesign) => {
    const needed = (values) => ({
      ...without(values, namesOf(redesign)),
      hours: redesign.attributes.map(({ name, role }) => role === 'expiry' && Math.floor((values[name] * 1000) / HOUR)),
    });
    const isIdle = ({ old, values }) => old && values && isDeepStrictEqual(needed(old), needed(values));
    return { gsis, writes: withOld(writes).filter((write) => !isIdle(write)) };
  },
  trim: ({ gsis, writes }, { attributes }) => {
    const cut = (values, { name, cutBytes }) =>
      name in values
        ? {
            ...values,
            [name]: values[name].slice(0, -Math.min(cutBytes, attributeBytes(name, { S: values[name] }) >> 1)),
          }
        : values;
    return {
      gsis,
      writes: writes.map(({ keys, values }) => ({ keys, values: values && attributes.reduce(cut, values) })),
    };
  },
  split: ({ gsis, writes }, redesign) => {
    const parts = writes.flatMap(({ keys, values }) => {
      const rest = values && without(values, namesOf(redesign));
      const moved = values && without(values, Object.keys(rest));
      return [
        { keys, values: rest },
        { keys: { ...keys, sk: 'B' }, values: moved && Object.keys(moved).length > 0 ? moved : undefined },
      ];
    });
    return { gsis, writes: withOld(parts).filter(({ old, values }) => !isDeepStrictEqual(old, values)) };
  },
  project: ({ gsis, writes }, { index, projected }) => {
    const narrowed = (one) =>
      projected.length > 0 ? included(one, projected) : { ...one, Projection: { ProjectionType: 'KEYS_ONLY' } };
    return { writes, gsis: gsis.map((one) => (one.IndexName === index ? narrowed(one) : one)) };
  },
  rekey: ({ gsis, writes }, redesign) => {
    const names = namesOf(redesign);
    const rekeyed = ({ Projection, ...one }) => ({
      ...(Projection.ProjectionType === 'ALL'
        ? { ...one, Projection }
        : included(one, [...(Projection.NonKeyAttributes ?? []), ...names])),
      KeySchema: one.KeySchema.filter(({ AttributeName }) => !names.includes(AttributeName)),
    });
    return { writes, gsis: gsis.map((one) => (one.IndexName === redesign.index ? rekeyed(one) : one)) };
  },
};

/** The workload once these savings of `replay --json` are made. */
export const redesigned = (load, savings) =>
  Object.entries(CHANGES).reduce(
    (next, [action, make]) =>
      savings.flatMap(({ redesign }) => (redesign.action === action ? [redesign] : [])).reduce(make, next),
    load,
  );

/** Ten writes a second, as AWS's stream has them. */
export const recordsOf = ({ writes }, options = {}) =>
  withOld(writes).map(({ keys, values, old }, i) =>
    record({ keys, values, old, second: Math.floor(i / 10), ...(!values && { eventName: 'REMOVE' }), ...options }),
  );

export function unitsByFormula({ gsis, writes }) {
  const table = info('orders', { gsis });
  const imageOf = (keys, values) => values && item({ ...keys, ...values });
  return withOld(writes).reduce(
    (units, { keys, old, values }) =>
      units + writeCost(table, { oldItem: imageOf(keys, old), newItem: imageOf(keys, values) }).totalUnits,
    0,
  );
}

/** What write units cost a month on demand in us-east-1, if they come in this many seconds. */
export const monthlyUsdOf = (units, seconds) => ((units / seconds) * 3600 * 730 * 0.625) / 1e6;
