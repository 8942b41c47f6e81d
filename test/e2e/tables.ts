import { PutMetricDataCommand } from '@aws-sdk/client-cloudwatch';
import { BatchWriteItemCommand, CreateTableCommand } from '@aws-sdk/client-dynamodb';
import { chunks } from '../../shared/base/lists.ts';
import { description, item, range } from '../support/builders.ts';

export async function createTable({ dynamodb }, TableName, { view, capacity, gsis = [] } = {}) {
  const { KeySchema, GlobalSecondaryIndexes, ProvisionedThroughput, BillingModeSummary } = description(TableName, {
    capacity,
    gsis,
  }).Table;
  const names = [KeySchema, ...gsis.map((index) => index.KeySchema)].flat().map(({ AttributeName }) => AttributeName);
  const { TableDescription } = await dynamodb.send(
    new CreateTableCommand({
      TableName,
      KeySchema,
      AttributeDefinitions: names.map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      BillingMode: BillingModeSummary.BillingMode,
      ProvisionedThroughput: capacity && ProvisionedThroughput,
      GlobalSecondaryIndexes: gsis.length === 0 ? undefined : capacity ? GlobalSecondaryIndexes : gsis,
      StreamSpecification: view && { StreamEnabled: true, StreamViewType: view },
    }),
  );
  return TableDescription;
}

/** Sixty items of 20 units each, all under one partition key. */
export async function writeHotKey({ dynamodb }, table, extra = () => ({})) {
  const Items = range(60, (i) => ({
    ...item({ pk: 'sku#flash-sale', sk: `order#${i}`, status: `s${i}`, basket: 'x'.repeat(20_000) }),
    ...extra(i),
  }));
  for (const batch of chunks(Items, 25))
    await dynamodb.send(
      new BatchWriteItemCommand({ RequestItems: { [table]: batch.map((Item) => ({ PutRequest: { Item } })) } }),
    );
}

export async function putMetric({ cloudWatch }, table, MetricName, points) {
  const MetricData = points.map(([atMs, Value]) => ({
    MetricName,
    Dimensions: [{ Name: 'TableName', Value: table }],
    Timestamp: new Date(atMs),
    Value,
  }));
  // The SDK compresses a larger request, which moto cannot read.
  for (const batch of chunks(MetricData, 40))
    await cloudWatch.send(new PutMetricDataCommand({ Namespace: 'AWS/DynamoDB', MetricData: batch }));
}

/** moto takes a few seconds over those writes, so one hot second has to be enough. */
export const QUICK_THRESHOLDS = { hotSeconds: 1, warningUnitsPerSecond: 100, criticalUnitsPerSecond: 100 };
