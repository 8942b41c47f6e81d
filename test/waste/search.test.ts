import { createRedactor } from '../../cli/redact.ts';
import { gsi, info, range, record, replayOf, START_MS, traffic } from '../support/builders.ts';
import { LEAN, monthlyUsdOf, recordsOf, redesigned, unitsByFormula, WASTEFUL, workload } from '../support/waste.ts';

const replayed = (records, table = {}) =>
  replayOf(records, { tables: table ? [info('orders', table)] : [], samplesWrites: true });
const savingsOf = (load) => replayed(recordsOf(load), { gsis: load.gsis }).savings;
const titlesOf = ({ savings }) => savings.map(({ title }) => title);
const nowAt = (i) => START_MS / 1000 + Math.floor(i / 10);

/** A minute of updates, each of another item. */
const updates = (oldAt, changeAt, rest = {}) =>
  traffic({ seconds: 60, perSecond: 10 }, (i) => ({
    keys: { pk: `k${i}`, sk: 'A' },
    old: oldAt(i),
    values: { ...oldAt(i), ...changeAt(i) },
    ...rest,
  }));

function expectPromisesKept(load, savings, tolerance) {
  const errorOf = (made, promisedUsd) =>
    Math.abs(
      monthlyUsdOf(unitsByFormula(load) - unitsByFormula(redesigned(load, made)), load.writes.length / 10) /
        promisedUsd -
        1,
    );
  for (const saving of savings) expect(errorOf([saving], saving.aloneMonthlyUsd)).toBeLessThan(tolerance);
  const totalUsd = savings.reduce((total, { monthlyUsd }) => total + monthlyUsd, 0);
  expect(errorOf(savings, totalUsd)).toBeLessThan(tolerance);
}

describe('a change saves what was promised, by the formulas', () => {
  test.each(Object.entries(WASTEFUL))('%s', (_, spec) => {
    const load = workload(spec);
    const savings = savingsOf(load);
    expect(savings.map(({ kind }) => kind).sort()).toEqual(spec.kinds);
    expectPromisesKept(load, savings, 0.002);
  });

  test.each(Object.entries(LEAN))('%s get no suggestion', (_, spec) => expect(savingsOf(workload(spec))).toEqual([]));

  test('a sample gives the same in any order and with repeats, and is within 2%', () => {
    const { create, update } = WASTEFUL['updates of a timestamp and a version'];
    const more = Object.fromEntries([...'abcdefgh'].map((letter) => [letter.repeat(30), 'x']));
    const load = workload({ create: (context) => ({ ...more, ...create(context) }), update, length: 30_000 });
    const records = recordsOf(load);
    const { savings } = replayed(records);
    expect(savings[0].evidence.join()).toMatch(/from a sample of \d,\d{3} writes/);
    expect(replayed([...records.slice(0, 5000), ...records.toReversed()]).savings).toEqual(savings);
    expectPromisesKept(load, savings, 0.02);
  });
});

describe('items just over 1 KB, most of whose updates change only a timestamp', () => {
  const records = updates(
    (i) => ({ body: 'x'.repeat(1005), updatedAt: `t${1e9 + i}` }),
    (i) => ({ updatedAt: `t${1e9 + i + 1}`, ...(i % 5 === 0 && { body: 'y'.repeat(1005) }) }),
  );
  const sharesOf = ({ savings }) =>
    savings.map((one) => [
      one.kind,
      ...[one.aloneMonthlyUsd, one.monthlyUsd].map((usd) => Math.round((100 * usd) / monthlyUsdOf(1200, 60))),
    ]);
  const SHARES = [
    ['bookkeeping-writes', 80, 80],
    ['item-size', 50, 10],
  ];

  test('save 80% and 50% alone, and 90% together, with no description', () => {
    const result = replayed(records, null);
    expect(sharesOf(result)).toEqual(SHARES);
    expect(result.savings[1].evidence.join()).toContain('50% of the recorded write units alone, and 90% together');
    expect(JSON.stringify(result.savings)).not.toMatch(/xxx|yyy|t1000|k\d/);
  });

  test('save the same when the recording is redacted', () => {
    const redact = createRedactor();
    const hidden = records.map(({ dynamodb: { Keys, OldImage, NewImage, ...body }, ...rest }) => ({
      ...rest,
      dynamodb: { ...body, Keys: redact(Keys), OldImage: redact(OldImage), NewImage: redact(NewImage) },
    }));
    expect(sharesOf(replayed(hidden))).toEqual(SHARES);
  });

  test('save no more for TTL deletes, which are free', () => {
    const expiry = { eventName: 'REMOVE', userIdentity: { principalId: 'dynamodb.amazonaws.com' } };
    const expired = updates(
      () => ({ body: 'x'.repeat(1030) }),
      () => ({}),
      expiry,
    );
    expect(sharesOf(replayed([...records, ...expired]))).toEqual(SHARES);
  });

  test('get no suggestion from a few records', () => {
    const { savings, notes } = replayed(records.slice(0, 199));
    expect(savings).toEqual([]);
    expect(notes).toContain('orders: write waste was not looked for, since that takes 200 writes.');
  });
});

describe('bookkeeping', () => {
  const skipOf = (oldAt, changeAt, table) =>
    replayed(updates(oldAt, changeAt), table).savings.find(({ kind }) => kind === 'bookkeeping-writes');
  const moving = (name, fromAt, toAt, table) =>
    skipOf(
      (i) => ({ [name]: fromAt(i) }),
      (i) => ({ [name]: toAt(i) }),
      table,
    );

  test.each([
    ['seconds', (seconds) => seconds],
    ['milliseconds', (seconds) => seconds * 1000],
    ['ISO 8601', (seconds) => new Date(seconds * 1000).toISOString()],
  ])('a time of the write in %s is a timestamp under any name, with a doubt', (_, spell) => {
    const { redesign, risk } = moving(
      'zeit',
      (i) => spell(nowAt(i) - 90),
      (i) => spell(nowAt(i)),
    );
    expect(redesign.attributes).toMatchObject([{ name: 'zeit', role: 'timestamp' }]);
    expect(risk).toContain('"zeit" seems to record when something last happened');
  });

  test('a number that rises with every update is a version under any name', () => {
    const found = skipOf(
      () => ({ oc: 7, note: 'a' }),
      (i) => ({ oc: 8, ...(i % 4 === 0 && { note: 'b' }) }),
    );
    expect(found.redesign.attributes).toMatchObject([{ name: 'oc', role: 'version' }]);
  });

  test.each([
    ['a counter', 'hits', () => 7, () => 8],
    ['a value called v', 'v', () => 7, () => 8],
    ['a status', 'status', () => 'open', () => 'paid'],
    ["a firmware's version", 'firmwareVersion', () => 7, () => 8],
    ['a due date', 'dueAt', (i) => nowAt(i) + 9e4, (i) => nowAt(i) + 9e5],
    ['the expiry of a short session', 'expiresAt', (i) => nowAt(i) + 890, (i) => nowAt(i) + 900],
    ["a global table's own stamp", 'aws:rep:updatetime', (i) => nowAt(i) - 9, nowAt],
  ])('%s is none', (_, ...args) => expect(moving(...args)).toBeUndefined());

  test('the renewal of a lease is none', () =>
    expect(
      skipOf(
        () => ({ leaseDuration: 9, recordVersionNumber: 'a' }),
        () => ({ recordVersionNumber: 'b' }),
      ),
    ).toBeUndefined());

  test('what the application depends on is said', () => {
    const table = { gsis: [gsi('recent', 'sk', 'KEYS_ONLY', { sort: 'updatedAt' })] };
    expect(moving('updatedAt', (i) => nowAt(i) - 9, nowAt, table).risk).toContain('"updatedAt" is a key of recent');
    expect(savingsOf(workload(WASTEFUL['refreshes of an expiry']))[0].risk).toContain('lost unless it is refreshed');
  });

  test('a split is offered in its place, for a heartbeat on a large item', () => {
    const { evidence } = skipOf(
      (i) => ({ body: 'x'.repeat(9900), lastSeen: nowAt(i) - 9 }),
      (i) => ({ lastSeen: nowAt(i) }),
    );
    expect(evidence).toContain('If it cannot be done, this saves 90%: Move body to a separate item.');
  });
});

describe('names that are data are never shown', () => {
  const lettersOf = (i) => `zq${[...`${i}`].map((digit) => 'abcdefghij'[digit]).join('')}`;
  test.each([
    ['ids', (i) => `zq-${i}`, 20, 60],
    ['addresses', (i) => `${lettersOf(i)}@example.com`, 10, 12],
    ['numbered users', (i) => `zq${i}`, 10, 10],
    ['plain words', lettersOf, 20, 60],
    ['a wide map', lettersOf, 150, 150],
  ])('%s', (_, nameAt, width, names) => {
    const membersAt = (i) =>
      Object.fromEntries(range(width, (k) => [nameAt((i * 7 + k * (1 + (i % 59))) % names), 'x'.repeat(4000 / width)]));
    const records = updates(
      (i) => ({ owner: `o${i}`, ...membersAt(i), hits: 1 }),
      () => ({ hits: 2 }),
    );
    const { savings } = replayed(records, { gsis: [gsi('by-owner', 'owner')] });
    expect(JSON.stringify(savings)).toContain('attributes whose names may be data');
    expect(JSON.stringify(savings)).not.toContain('zq');
  });
});

test('the names of many types of item are shown, beside names that are data', () => {
  const wordOf = (i) => [...`${i}`].map((digit) => 'abcdefghij'[digit]).join('');
  const ownOf = (i) => ({ [`kind${wordOf(i % 30)}`]: 'x', [`zq${wordOf(i)}`]: 'x', [`text${wordOf(i % 30)}`]: 'x' });
  const records = updates(
    (i) => (i % 20 ? ownOf(i) : { article: 'x'.repeat(30_000), hits: 1 }),
    (i) => (i % 20 ? { [`text${wordOf(i % 30)}`]: 'y' } : { hits: 2 }),
  );
  expect(titlesOf(replayed(records))).toEqual(['Move article to a separate item']);
});

describe('what cannot be changed or seen', () => {
  const large = [() => ({ due: 1, body: 'x'.repeat(3500) }), () => ({ body: 'y'.repeat(3500) })];

  test('an LSI is a note, and no saving', () => {
    const result = replayed(updates(...large), {
      LocalSecondaryIndexes: [gsi('by-due', 'pk', 'ALL', { sort: 'due' })],
    });
    expect(result.savings).toEqual([]);
    expect(result.notes.join()).toMatch(/LSI cannot be changed without a new table.* 50% .*Leave body out of by-due/);
  });

  test('entering a sparse index is no churn', () => {
    const records = updates(
      () => ({}),
      () => ({ queue: 'q' }),
    );
    expect(titlesOf(replayed(records, { gsis: [gsi('waiting', 'queue', 'KEYS_ONLY')] }))).toEqual([]);
  });

  test.each(['NEW_IMAGE', 'KEYS_ONLY'])('the updates of a %s stream are not guessed at', (view) => {
    const { savings, notes } = replayed(
      updates(
        () => ({ body: 'x'.repeat(1020), ts: 1 }),
        () => ({ ts: 2 }),
        { view },
      ),
    );
    expect(savings).toEqual([]);
    expect(notes.join()).toContain('its writes could not be searched for waste');
  });

  test('the inserts of a NEW_IMAGE stream are priced, and its updates keep their units', () => {
    const values = { body: 'x'.repeat(1020) };
    const inserts = range(600, (i) => record({ keys: { pk: `n${i}`, sk: 'A' }, values, view: 'NEW_IMAGE' }));
    const { savings, notes } = replayed([
      ...inserts,
      ...updates(
        () => values,
        () => ({}),
        { view: 'NEW_IMAGE' },
      ),
    ]);
    expect(savings[0].evidence).toContain('It saves 25% of the recorded write units.');
    expect(notes.join()).toContain('at least 50% of its write units could not be searched');
  });
});
