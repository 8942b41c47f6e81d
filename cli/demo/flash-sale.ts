// A synthetic shop, generated from a seed: steady orders, then a sale on one product.

import { hashBucket } from '../../shared/base/hash.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS, SECOND_MS } from '../../shared/base/time.ts';
import type { Item } from '../../shared/formulas/attribute.ts';
import { endLine, headerLine, pageLine } from '../../shared/replay/recording-format.ts';

const START_MS = Date.UTC(2026, 10, 27, 9);
/** The advice is made this long before the sale. */
const NOTICE_MS = 2 * DAY_MS;

export interface Promotion {
  product: string;
  startMs: number;
  minutes: number;
  fromSecond: number;
  peakSecond: number;
  untilSecond: number;
  peakOrdersPerSecond: number;
}

export const SALE: Promotion = {
  product: 'sku#flash-sale',
  startMs: START_MS,
  minutes: 22,
  fromSecond: 120,
  peakSecond: 200,
  untilSecond: 330,
  peakOrdersPerSecond: 330,
};
/** A minute from the middle of the small offer that the shop makes every week. */
export const WEEKLY_OFFER: Promotion = {
  product: 'sku#weekly-offer',
  startMs: START_MS - 7 * DAY_MS,
  minutes: 1,
  fromSecond: -600,
  peakSecond: -500,
  untilSecond: 600,
  peakOrdersPerSecond: 48,
};
const SHARDS = 4;
const SEED = 1;

const key = (name: string, KeyType: string) => ({ AttributeName: name, KeyType });

export const DEMO_TABLE = {
  TableName: 'orders',
  TableArn: 'arn:aws:dynamodb:us-east-1:123456789012:table/orders',
  KeySchema: [key('product', 'HASH'), key('orderedAt', 'RANGE')],
  AttributeDefinitions: ['product', 'orderedAt', 'customer'].map((AttributeName) => ({
    AttributeName,
    AttributeType: 'S',
  })),
  BillingModeSummary: { BillingMode: 'PAY_PER_REQUEST' },
  TableSizeBytes: 30 * 1024 ** 3,
  GlobalSecondaryIndexes: [
    { IndexName: 'by-customer', KeySchema: [key('customer', 'HASH')], Projection: { ProjectionType: 'KEYS_ONLY' } },
  ],
};

/** Numbers from 0 to 1 that depend only on the seed. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

function ordersOn({ fromSecond, peakSecond, untilSecond, peakOrdersPerSecond }: Promotion, second: number): number {
  const ramp = Math.min((second - fromSecond) / (peakSecond - fromSecond), (untilSecond - second) / 40, 1);
  return Math.max(0, ramp) * peakOrdersPerSecond;
}

const BASKET = 'x'.repeat(2200);

/** The lines of a recording, as `tablewise record` would write them. */
export function* flashSaleLines(offer: Promotion): Generator<object> {
  const random = seededRandom(SEED);
  let sequence = 0;
  const order = (product: string, atMs: number) => {
    const Keys: Item = { product: { S: product }, orderedAt: { S: `${isoTime(atMs)}#${++sequence}` } };
    const details = {
      customer: { S: `customer#${Math.floor(random() * 50_000)}` },
      status: { S: random() < 0.9 ? 'placed' : 'held' },
      basket: { S: BASKET },
    };
    const dynamodb = {
      ApproximateCreationDateTime: atMs / SECOND_MS,
      Keys,
      NewImage: { ...Keys, ...details },
      SequenceNumber: `${sequence}`.padStart(21, '0'),
    };
    return { shard: hashBucket(product, SHARDS), record: { eventID: `${sequence}`, eventName: 'INSERT', dynamodb } };
  };
  yield headerLine(DEMO_TABLE, false);
  for (let second = 0; second < offer.minutes * 60; second++) {
    const atMs = offer.startMs + second * SECOND_MS;
    const orders = [
      ...Array.from({ length: 6 }, () => order(`sku#${Math.floor(random() ** 3 * 200)}`, atMs)),
      ...Array.from({ length: ordersOn(offer, second) * (0.85 + 0.15 * random()) }, () => order(offer.product, atMs)),
    ];
    for (let shard = 0; shard < SHARDS; shard++) {
      const records = orders.filter((one) => one.shard === shard).map(({ record }) => record);
      yield pageLine(`shardId-${shard}`, records);
    }
  }
  yield endLine(['This recording is synthetic.']);
}

/** Two weeks of CloudWatch sums from before the sale, with a daily rhythm, the weekly offer and a report that reads hard each morning. */
export function demoMetricsCsv(): string {
  const random = seededRandom(SEED);
  const rows = [
    'timestamp,table,index,ConsumedReadCapacityUnits,ConsumedWriteCapacityUnits,ReadThrottleEvents,WriteThrottleEvents',
  ];
  for (let atMs = START_MS - NOTICE_MS - 14 * DAY_MS; atMs < START_MS - NOTICE_MS; atMs += 5 * MINUTE_MS) {
    const level = (1 - 0.6 * Math.cos((2 * Math.PI * (atMs - 4 * HOUR_MS)) / DAY_MS)) * (0.9 + 0.2 * random());
    const sum = (unitsPerSecond: number): number => Math.round(unitsPerSecond * level * 300);
    const report = atMs % DAY_MS >= 7 * HOUR_MS && atMs % DAY_MS < 7 * HOUR_MS + 20 * MINUTE_MS ? 500 * 300 : 0;
    const isOffer = (START_MS - atMs) % (7 * DAY_MS) <= 5 * MINUTE_MS;
    const orders = isOffer ? Math.round(0.925 * WEEKLY_OFFER.peakOrdersPerSecond * 300) : 0;
    rows.push(
      `${isoTime(atMs)},orders,,${sum(1200) + report},${sum(18) + 3 * orders},0,0`,
      `${isoTime(atMs)},orders,by-customer,${sum(60)},${sum(6) + orders},0,0`,
    );
  }
  return `${rows.join('\n')}\n`;
}
