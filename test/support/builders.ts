// Records, descriptions and metrics, shaped as AWS sends them.

import { parseConfig } from '../../shared/config/schema.ts';
import { parseTableDescription } from '../../shared/descriptions/table.ts';
import { layerOf } from '../../shared/model/metrics.ts';
import { addDocument, emptyRecording } from '../../shared/replay/recording.ts';
import { replay } from '../../shared/replay/replay.ts';
import { redactorFor } from '../../shared/store/redactor.ts';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const START_MS = Date.UTC(2026, 10, 2);
export const ACCOUNT = '123456789012';

export const PLACE = { stage: 'prod', account: ACCOUNT, region: 'us-east-1' };

export const range = (length, valueAt = (i) => i) => Array.from({ length }, (_, i) => valueAt(i));
export const tableArn = (name) => `arn:aws:dynamodb:us-east-1:${ACCOUNT}:table/${name}`;
export const streamArn = (name) => `${tableArn(name)}/stream/2026-11-01T00:00:00.000`;

export const item = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, typeof value === 'number' ? { N: `${value}` } : { S: value }]),
  );

let sequence = 0;

/** An INSERT, unless `old` makes it a MODIFY. `second` counts from START_MS. */
export function record({ keys, values = {}, old, second = 0, table = 'orders', view = 'NEW_AND_OLD_IMAGES', ...rest }) {
  sequence++;
  return {
    eventID: `event-${sequence}`,
    eventName: old ? 'MODIFY' : 'INSERT',
    eventSource: 'aws:dynamodb',
    awsRegion: 'us-east-1',
    eventSourceARN: streamArn(table),
    dynamodb: {
      ApproximateCreationDateTime: START_MS / 1000 + second,
      Keys: item(keys),
      ...(view.includes('NEW') ? { NewImage: item({ ...keys, ...values }) } : {}),
      ...(old && view.includes('OLD') ? { OldImage: item({ ...keys, ...old }) } : {}),
      SequenceNumber: `${10n ** 20n + BigInt(sequence)}`,
      StreamViewType: view,
    },
    ...rest,
  };
}

/** `perSecond` records in each of `seconds` seconds. `fieldsOf` gets a number that is unique among them. */
export const traffic = ({ from = 0, seconds, perSecond }, fieldsOf) =>
  range(seconds * perSecond, (i) =>
    record({ second: from + Math.floor(i / perSecond), ...fieldsOf(from * perSecond + i) }),
  );

const pads = new Map();

/** Values that bring a small item to the given write units, so that a hot key needs few records. */
export const weighing = (units) =>
  pads.get(units) ?? pads.set(units, { pad: 'x'.repeat(units * 1024 - 200) }).get(units);

const keySchema = (hash, sort) => [
  ...[hash].flat().map((AttributeName) => ({ AttributeName, KeyType: 'HASH' })),
  ...[sort ?? []].flat().map((AttributeName) => ({ AttributeName, KeyType: 'RANGE' })),
];

export const gsi = (IndexName, hash, ProjectionType = 'ALL', { sort, capacity, status } = {}) => ({
  IndexName,
  ...(status ? { IndexStatus: status } : {}),
  KeySchema: keySchema(hash, sort),
  Projection: { ProjectionType },
  ...(capacity ? throughput(capacity) : {}),
});

const throughput = ([ReadCapacityUnits, WriteCapacityUnits]) => ({
  ProvisionedThroughput: { ReadCapacityUnits, WriteCapacityUnits },
});

/** The reply of DescribeLimits. Each quota is one number, or [read, write]. */
export function limits(table = 40_000, account = 80_000) {
  const [ofTable, ofAccount] = [table, account].map((units) => [units].flat());
  return {
    AccountMaxReadCapacityUnits: ofAccount[0],
    AccountMaxWriteCapacityUnits: ofAccount.at(-1),
    TableMaxReadCapacityUnits: ofTable[0],
    TableMaxWriteCapacityUnits: ofTable.at(-1),
  };
}

/** On-demand, unless `capacity` gives [read, write]. */
export const description = (
  name = 'orders',
  { keys = ['pk', 'sk'], gsis = [], capacity, toOnDemandMs, ...rest } = {},
) => ({
  Table: {
    TableName: name,
    TableArn: tableArn(name),
    TableId: `id-of-${name}`,
    KeySchema: keySchema(...keys),
    ...throughput(capacity ?? [0, 0]),
    BillingModeSummary: {
      BillingMode: capacity ? 'PROVISIONED' : 'PAY_PER_REQUEST',
      ...(toOnDemandMs ? { LastUpdateToPayPerRequestDateTime: new Date(toOnDemandMs).toISOString() } : {}),
    },
    GlobalSecondaryIndexes: gsis.map((index) => ({ ...throughput(capacity ?? [0, 0]), ...index })),
    ...rest,
  },
});

export const info = (...args) => parseTableDescription(description(...args));

/** A series with one value a period from START_MS; null is no point. */
export const series = (metric, values, { index = null, period = 1 } = {}) => ({
  index,
  metric,
  layers: layerOf(
    values.flatMap((value, i) => (value === null ? [] : [[START_MS + i * period * MINUTE, value]])),
    period,
  ),
});

export const onShard = (shardId, Records) => ({ shardId, Records });

export function replayOf(documents, { tables = [], metrics, config = {}, partitionKey, samplesWrites } = {}) {
  const recording = emptyRecording({
    config: parseConfig(config),
    descriptions: tables,
    partitionKey,
    samplesWrites,
    redact: redactorFor(),
  });
  for (const document of documents) addDocument(recording, document, () => {});
  return replay(recording, metrics ? [{ name: 'orders', region: null, metrics }] : []);
}

/** A CSV of consumed units, from rates a second for each minute. */
export function metricsCsv(minutes, ratesAt, { table = 'orders', period = 1 } = {}) {
  const rows = range(minutes / period, (i) => {
    const [read, write] = ratesAt(i * period);
    return `${new Date(START_MS + i * period * MINUTE).toISOString()},${table},${read * 60 * period},${write * 60 * period}`;
  });
  return `timestamp,table,ConsumedReadCapacityUnits,ConsumedWriteCapacityUnits\n${rows.join('\n')}\n`;
}
