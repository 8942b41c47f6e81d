import {
  DescribeStreamCommand,
  DynamoDBStreamsClient,
  GetRecordsCommand,
  GetShardIteratorCommand,
} from '@aws-sdk/client-dynamodb-streams';
import { mockClient } from 'aws-sdk-client-mock';
import { readStream } from '../../shared/jobs/read-stream.ts';
import { awsError } from '../support/account.ts';
import { MINUTE, START_MS } from '../support/builders.ts';

/**
 * `shards` gives each shard's parent and pages. A page is a list of minutes, each a record, or the name of an
 * error that is thrown once. A shard with `isOpen` never ends; one with `listedFrom` is missing from earlier lists.
 */
async function read(shards, options = {}) {
  const streams = new DynamoDBStreamsClient({});
  const mock = mockClient(streams);
  const [records, notes, asked] = [[], [], []];
  let lists = 0;
  mock.on(DescribeStreamCommand).callsFake(({ ExclusiveStartShardId }) => {
    lists += ExclusiveStartShardId ? 0 : 1;
    const ids = Object.keys(shards).filter((id) => lists >= (shards[id].listedFrom ?? 0));
    const at = ids.indexOf(ExclusiveStartShardId) + 1;
    const { parent, isOpen } = shards[ids[at]];
    const Shards = [
      {
        ShardId: ids[at],
        ParentShardId: parent,
        SequenceNumberRange: { EndingSequenceNumber: isOpen ? undefined : '9' },
      },
    ];
    return { StreamDescription: { Shards, LastEvaluatedShardId: at < ids.length - 1 ? ids[at] : undefined } };
  });
  mock.on(GetShardIteratorCommand).callsFake(({ ShardId, SequenceNumber }) => ({
    ShardIterator: `${ShardId} ${shards[ShardId].pages.findIndex((page) => Array.isArray(page) && page.at(-1) === Number(SequenceNumber)) + 1}`,
  }));
  mock.on(GetRecordsCommand).callsFake(({ ShardIterator }) => {
    const [id, at] = ShardIterator.split(' ').map((part, i) => (i ? Number(part) : part));
    const { pages, isOpen } = shards[id];
    asked.push(id);
    if (typeof pages[at] === 'string') {
      const [name] = pages.splice(at, 1);
      if (name === 'TrimmedDataAccessException') pages.splice(0, at + 1);
      throw awsError(name);
    }
    const Records = (pages[at] ?? []).map((minute) => ({
      dynamodb: { SequenceNumber: `${minute}`, ApproximateCreationDateTime: new Date(START_MS + minute * MINUTE) },
    }));
    return { Records, NextShardIterator: isOpen || at < pages.length - 1 ? `${id} ${at + 1}` : undefined };
  });
  const { since, until = 100 } = options;
  await readStream({
    clients: { streams },
    streamArn: 'arn',
    sinceMs: since === undefined ? 0 : START_MS + since * MINUTE,
    untilMs: START_MS + until * MINUTE,
    emptyPages: 3,
    signal: new AbortController().signal,
    onRecords: async (shardId, page) =>
      records.push(...page.map(({ dynamodb }) => `${shardId}${dynamodb.SequenceNumber}`)),
    onProgress: () => {},
    onNote: (note, isLoss) => notes.push(`${isLoss ? 'loss' : 'doubt'}: ${note}`),
  });
  return { records: records.join(' '), notes, asked };
}

test('parents come before their children, whatever the order of the list, and an expired parent holds nothing back', async () => {
  const shards = {
    c: { parent: 'b', pages: [[5]], isOpen: true },
    d: { parent: 'b', pages: [[], [6]], isOpen: true },
    b: { parent: 'a', pages: [[1, 2], [3]] },
  };
  expect((await read(shards)).records).toBe('b1 b2 b3 c5 d6');
});

test('empty pages do not end a closed shard, and the end of an open one is admitted to be a guess', async () => {
  const { records, notes } = await read({
    a: { pages: [[], [], [], [], [], [1]] },
    b: { parent: 'a', pages: [[], [], [2]], isOpen: true },
  });
  expect([records, notes]).toEqual(['a1 b2', [expect.stringMatching(/^doubt: .*3 empty pages in a row/)]]);
});

test.each(['ExpiredIteratorException', 'LimitExceededException'])('after %s it goes on where it was', async (error) => {
  expect(await read({ a: { pages: [[1], error, [2], [200]], isOpen: true } })).toMatchObject({
    records: 'a1 a2',
    notes: [],
  });
});

test('trimmed records are reported, and the rest is read', async () => {
  expect(
    await read({ a: { pages: [[1], 'TrimmedDataAccessException', [2], [3], [200]], isOpen: true } }),
  ).toMatchObject({ records: 'a1 a3', notes: [expect.stringMatching(/^loss: .*expired/)] });
});

test('a child that is listed late is waited for', async () => {
  expect(
    (await read({ a: { pages: [[1]] }, b: { parent: 'a', pages: [[2], [200]], isOpen: true, listedFrom: 4 } })).records,
  ).toBe('a1 b2');
});

test('it keeps to its times, and does not read shards that ended before them', async () => {
  const shards = {
    a: { pages: [[1]] },
    b: { parent: 'a', pages: [[2], [10, 20], [30]] },
    c: { parent: 'b', pages: [[40]], isOpen: true },
  };
  const { records, asked } = await read(shards, { since: 10, until: 25 });
  expect([records, asked.includes('a')]).toEqual(['b10 b20', false]);
});

test('any other error is not swallowed', async () =>
  expect(read({ a: { pages: ['AccessDeniedException'] } })).rejects.toThrow('AccessDenied'));
