// Tables in trouble, on loopback.
import { gsi, MINUTE, range, streamArn, weighing } from '../support/builders.ts';
import { lately } from '../support/loopback-aws.ts';
import { throttle } from '../support/stack.ts';

export const KEY_RANGE = { reason: 'KeyRangeThroughput' };

/** From eight minutes ago until two ago, since CloudWatch is late. */
export const throttling = (aws, options, perMinute = 3000) =>
  throttle(aws.account, 'orders', lately(8, 2, perMinute), options);

export const addOrders = (aws, options) =>
  aws.account.addTable('orders', { isStreamed: true, gsis: [gsi('by-status', 'status')], ...options });

export function evenShards(aws, shards = 2, perSecond = 10) {
  for (const shard of range(shards))
    aws.streams.addShard(`even-${shard}`, perSecond, (n) => ({ keys: { pk: `user#${shard}-${n % 5}`, sk: `${n}` } }));
}

/** 950 write units a second on one partition key. */
export const hotKeyShard = (aws, pk = 'sku#flash-sale', id = 'hot', options = {}) =>
  aws.streams.addShard(id, 950, (n) => ({ keys: { pk, sk: `${1e9 + n}` } }), options);

/** 900 on one key of the GSI, from three shards of which none has a hot key. */
export function hotIndexShards(aws) {
  for (const shard of range(3))
    aws.streams.addShard(`spread-${shard}`, 30, (n) => ({
      keys: { pk: `order#${shard}-${n}`, sk: 'a' },
      values: { status: 'PENDING', ...weighing(10) },
    }));
}

export function insightsNaming(aws, key) {
  const Datapoints = range(5, (i) => ({ Timestamp: new Date(Date.now() - (3 + i) * MINUTE), ApproximateValue: 2900 }));
  aws.account.contributors.orders = [{ Keys: [key], Datapoints }];
}

export function readers(aws, ...names) {
  const EventSourceMappings = names.map((name) => ({
    State: 'Enabled',
    EventSourceArn: streamArn('orders'),
    FunctionArn: `arn:aws:lambda:us-east-1:1:function:${name}`,
  }));
  aws.handlers.ListEventSourceMappings = () => ({ EventSourceMappings });
}
