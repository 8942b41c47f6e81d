// What a table costs beyond its capacity, and what AWS really billed.

import {
  CostExplorerClient,
  type Dimension,
  GetCostAndUsageCommand,
  type GetCostAndUsageRequest,
  type GetCostAndUsageResponse,
} from '@aws-sdk/client-cost-explorer';
import {
  DescribeContinuousBackupsCommand,
  DynamoDBClient,
  ListBackupsCommand,
  type ListBackupsInput,
  type ListBackupsOutput,
} from '@aws-sdk/client-dynamodb';
import { createPaginator } from '@smithy/core';
import { groupBy, sum } from '../base/lists.ts';
import { isoTime } from '../base/time.ts';
import type { CostRow } from '../descriptions/statement.ts';
import { monthStartMs, statementOf } from '../descriptions/statement.ts';
import type { Statement } from '../model/bill.ts';
import { allPages } from './clients.ts';

export async function hasPitr(dynamodb: DynamoDBClient, TableName: string): Promise<boolean> {
  const { ContinuousBackupsDescription: state } = await dynamodb.send(
    new DescribeContinuousBackupsCommand({ TableName }),
  );
  return state?.PointInTimeRecoveryDescription?.PointInTimeRecoveryStatus === 'ENABLED';
}

// The SDK ships no paginator for either call.
const paginateBackups = createPaginator<{ client: DynamoDBClient }, ListBackupsInput, ListBackupsOutput>(
  DynamoDBClient,
  ListBackupsCommand,
  'ExclusiveStartBackupArn',
  'LastEvaluatedBackupArn',
);
const paginateCosts = createPaginator<{ client: CostExplorerClient }, GetCostAndUsageRequest, GetCostAndUsageResponse>(
  CostExplorerClient,
  GetCostAndUsageCommand,
  'NextPageToken',
  'NextPageToken',
);

/** The bytes of a whole Region's backups, by table. Those that DynamoDB makes by itself are free. */
export async function backupBytes(client: DynamoDBClient): Promise<Map<string, number>> {
  const all = await allPages(paginateBackups({ client }, { BackupType: 'ALL' }), (page) => page.BackupSummaries);
  const paid = all.filter(({ BackupType, BackupStatus }) => BackupType !== 'SYSTEM' && BackupStatus !== 'DELETED');
  const byTable = groupBy(paid, ({ TableName = '' }) => TableName);
  return new Map([...byTable].map(([table, own]) => [table, sum(own.map((one) => one.BackupSizeBytes ?? 0))]));
}

/** Each page is paid for. By the day, a commitment that was made this month shows at its full size. */
export async function readStatement(
  client: CostExplorerClient,
  place: Pick<Statement, 'account' | 'region'>,
  nowMs: number,
): Promise<{ statement: Statement | null; pages: number }> {
  const day = (atMs: number): string => isoTime(atMs).slice(0, 10);
  // A management account would otherwise get the costs of its whole organisation.
  const wanted = { SERVICE: 'Amazon DynamoDB', LINKED_ACCOUNT: place.account, REGION: place.region };
  const request: GetCostAndUsageRequest = {
    TimePeriod: { Start: day(monthStartMs(nowMs, -1)), End: day(nowMs) },
    Granularity: 'DAILY',
    Metrics: ['AmortizedCost', 'UnblendedCost', 'UsageQuantity'],
    Filter: {
      And: Object.entries(wanted).map(([Key, value]) => ({ Dimensions: { Key: Key as Dimension, Values: [value] } })),
    },
    GroupBy: ['USAGE_TYPE', 'RECORD_TYPE'].map((Key) => ({ Type: 'DIMENSION', Key })),
  };
  const pages = await allPages(paginateCosts({ client }, request), (page) => [page]);
  const rows = pages
    .flatMap(({ ResultsByTime = [] }) => ResultsByTime)
    .flatMap(({ TimePeriod: { Start = '', End = '' } = {}, Groups = [] }) =>
      Groups.map(({ Keys: [usageType = '', recordType = 'Usage'] = [], Metrics = {} }): CostRow => {
        const { UsageQuantity, UnblendedCost, AmortizedCost = UnblendedCost } = Metrics;
        const [quantity, unblendedUsd, amortisedUsd] = [UsageQuantity, UnblendedCost, AmortizedCost].map((one) =>
          Number(one?.Amount ?? 0),
        );
        return {
          fromMs: Date.parse(Start),
          untilMs: Date.parse(End),
          usageType,
          recordType,
          quantity,
          unblendedUsd,
          amortisedUsd,
        };
      }),
    );
  return { statement: statementOf(place, rows, nowMs), pages: pages.length };
}
