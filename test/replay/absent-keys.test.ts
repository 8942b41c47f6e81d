import { description, gsi, info, record, replayOf } from '../support/builders.ts';
import { cli, jsonLines, scratch } from '../support/cli.ts';

const { write } = scratch();
const having = (...names) =>
  record({ keys: { pk: 'a', sk: 'b' }, values: Object.fromEntries(names.map((name) => [name, 'x'])) });
const gapsOf = (records, ...gsis) => replayOf(records, { tables: [info('orders', { gsis })] }).gaps;

test.each([
  ['custmer', 'customer'],
  ['customerr', 'customer'],
  ['costomer', 'customer'],
  ['cusotmer', 'customer'],
  ['customerID', 'customer_id'],
  ['status ', 'status'],
  ['GSIPK', 'GSI1PK'],
  ['SK', 'sk'],
])('an index on "%s" is a gap when the records have "%s"', (described, seen) =>
  expect(gapsOf([having(seen)], gsi('gsi', described))).toEqual([
    `index gsi of orders has the key "${described}", which no record has (they have "${seen}")`,
  ]),
);

test('so is a misspelt sort key, or one part of a key', () => {
  const gsis = [gsi('one', 'state', 'ALL', { sort: 'craeted' }), gsi('two', ['state', 'tennant'])];
  expect(gapsOf([having('state', 'created', 'tenant')], ...gsis)).toEqual([
    expect.stringMatching(/one .*"craeted"/),
    expect.stringMatching(/two .*"tennant"/),
  ]);
});

test.each([
  ['deletedAt', 'createdAt'],
  ['GSI2PK', 'GSI1PK'],
  ['gk', 'pk'],
])('a sparse index on "%s" is no gap beside "%s"', (described, seen) =>
  expect(gapsOf([having(seen)], gsi('gsi', described))).toEqual([]),
);

test('nor is one whose keys are a letter from each other', () =>
  expect(gapsOf([having('GSI1PK')], gsi('gsi', 'GSI1PK', 'ALL', { sort: 'GSI1SK' }))).toEqual([]));

test('one image with the attribute settles it, even an old one that comes last', () => {
  const removal = record({ keys: { pk: 'a', sk: 'b' }, old: { tag: 'x' } });
  expect(gapsOf([having('tags'), removal], gsi('gsi', 'tag'))).toEqual([]);
});

test.each([
  ['custmer', having('customer'), 2, /^No all-clear: index gsi/, /"custmer", which no record has.*misspelt/],
  ['refund', having('customer'), 0, /^No hot key/, /"refund", which no record has.*sparse/],
  ['unseen', record({ keys: { pk: 'a', sk: 'b' }, view: 'KEYS_ONLY' }), 0, /^No hot key/, /^$/],
])('the command, with an index on "%s"', async (attribute, one, status, stdout, stderr) => {
  const table = write('table.json', description('orders', { gsis: [gsi('gsi', attribute)] }));
  expect(await cli(['replay', write('one', jsonLines([one])), '--table', table, '--fail-on', 'warning'])).toEqual({
    status,
    stdout: expect.stringMatching(stdout),
    stderr: expect.stringMatching(stderr),
  });
});
