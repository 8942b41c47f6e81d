import { GetInsightRuleReportCommand } from '@aws-sdk/client-cloudwatch';
import { DescribeContributorInsightsCommand } from '@aws-sdk/client-dynamodb';
import type { Span } from '../base/time.ts';
import type { Clients } from './clients.ts';

export interface ThrottledKey {
  value: string;
  points: [atMs: number, events: number][];
}

/** The most throttled partition keys of a table or GSI, or null when Contributor Insights is off for it. */
export async function throttledKeys(
  clients: Clients<'dynamodb' | 'cloudWatch'>,
  table: string,
  index: string | null,
  span: Span,
): Promise<ThrottledKey[] | null> {
  const described = await clients.dynamodb.send(
    new DescribeContributorInsightsCommand({ TableName: table, IndexName: index ?? undefined }),
  );
  // Both modes have this rule: Partition Keys Throttled.
  const RuleName = described.ContributorInsightsRuleList?.find((name) =>
    name.startsWith('DynamoDBContributorInsights-PKT-'),
  );
  if (described.ContributorInsightsStatus !== 'ENABLED' || !RuleName) return null;
  const times = { StartTime: new Date(span.fromMs), EndTime: new Date(span.untilMs), Period: 60 };
  const { Contributors = [] } = await clients.cloudWatch.send(
    new GetInsightRuleReportCommand({ RuleName, ...times, MaxContributorCount: 5, OrderBy: 'Sum' }),
  );
  return Contributors.map(({ Keys = [], Datapoints = [] }) => ({
    value: Keys.join(' '),
    points: Datapoints.map(({ Timestamp, ApproximateValue = 0 }) => [Timestamp?.getTime() ?? 0, ApproximateValue]),
  }));
}
