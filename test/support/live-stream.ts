// A DynamoDB stream whose records come as the clock runs. They are made when they are read, so none is stored.
import { awsError } from './account.ts';
import { item } from './builders.ts';

const PAGE_RECORDS = 1000;
const PAGE_BYTES = 1024 ** 2;
const LISTED_SHARDS = 100;

export function createLiveStreams() {
  const shards = new Map();
  /** `fieldsAt` gets a record's number in its shard, and returns its `keys` and other `values`. */
  const addShard = (id, perSecond, fieldsAt, { parent, untilMs = Number.POSITIVE_INFINITY } = {}) =>
    shards.set(id, { id, perSecond, fieldsAt, parent, fromMs: Date.now(), untilMs });
  const close = (id) => Object.assign(shards.get(id), { untilMs: Date.now() });
  const writtenIn = ({ perSecond, fromMs, untilMs }) =>
    Math.max(0, Math.floor(((Math.min(Date.now(), untilMs) - fromMs) / 1000) * perSecond));

  function recordAt(shard, n) {
    const { keys, values } = shard.fieldsAt(n);
    return {
      eventID: `${shard.id}-${n}`,
      eventName: 'INSERT',
      dynamodb: {
        ApproximateCreationDateTime: Math.floor(shard.fromMs / 1000 + n / shard.perSecond),
        Keys: item(keys),
        NewImage: item({ ...keys, ...values }),
        SizeBytes: values?.pad?.length ?? 50,
        SequenceNumber: `${10n ** 20n + BigInt(n)}`,
      },
    };
  }

  const calls = {
    DescribeStream({ ExclusiveStartShardId }) {
      const all = [...shards.values()];
      const rest = all.slice(all.findIndex(({ id }) => id === ExclusiveStartShardId) + 1);
      const Shards = rest.slice(0, LISTED_SHARDS).map(({ id, parent, untilMs }) => ({
        ShardId: id,
        ParentShardId: parent,
        SequenceNumberRange: untilMs <= Date.now() ? { EndingSequenceNumber: '9'.repeat(21) } : {},
      }));
      const LastEvaluatedShardId = rest.length > LISTED_SHARDS ? Shards.at(-1).ShardId : undefined;
      return { StreamDescription: { Shards, LastEvaluatedShardId } };
    },
    GetShardIterator({ ShardId, ShardIteratorType }) {
      if (!shards.has(ShardId)) throw awsError('ResourceNotFoundException');
      return { ShardIterator: `${ShardId} ${ShardIteratorType === 'LATEST' ? writtenIn(shards.get(ShardId)) : 0}` };
    },
    GetRecords({ ShardIterator }) {
      const [id, position] = ShardIterator.split(' ');
      const shard = shards.get(id);
      const [Records, written] = [[], writtenIn(shard)];
      let n = Number(position);
      for (let bytes = 0; n < written && Records.length < PAGE_RECORDS && bytes < PAGE_BYTES; n++) {
        Records.push(recordAt(shard, n));
        bytes += Records.at(-1).dynamodb.NewImage.pad?.S.length ?? 0;
      }
      return { Records, NextShardIterator: n >= written && shard.untilMs <= Date.now() ? undefined : `${id} ${n}` };
    },
  };
  return { addShard, close, calls };
}
