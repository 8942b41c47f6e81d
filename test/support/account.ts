// An AWS account in memory, with just the calls that the handlers make. It counts what AWS would bill.

import { Client } from '@smithy/core/client';
import { description, START_MS, streamArn } from './builders.ts';
import { createCloudWatch } from './cloudwatch-double.ts';
import { costsAndUsage } from './costs.ts';
import { createLogs } from './logs.ts';
import { createStateTable } from './state-table-double.ts';
import { lookupEvents } from './trail.ts';

export const awsError = (name, message = name) => Object.assign(new Error(message), { name });

export function createAccount() {
  const account = {
    nowMs: START_MS,
    tables: new Map(),
    tags: {},
    scaling: { ScalableTargets: [], ScalingPolicies: [], ScheduledActions: [] },
    /** What DescribeLimits answers: see `limits`. While it is null, the call is denied. */
    quotas: null,
    /** The tables with point-in-time recovery, and ListBackups' summaries. While one is null, its call is denied. */
    pitr: null,
    backups: null,
    /** Cost Explorer's usage: see `costsAndUsage`. While it is null, the call is denied. */
    costs: null,
    /** By Region, its own `scaling`, `quotas`, `pitr`, `backups` and `costs`. What a Region lacks here, it shares with the account. */
    regions: {},
    /** One here takes the place of the stack's own for the same stream, unless its FunctionArn is another function's. */
    mappings: [],
    ownMappings: [],
    /** Lambda's limit, which is that of a new account. It is reported, and not enforced. */
    concurrency: 10,
    /** SSM's plain parameters, by name. */
    parameters: {},
    /** Contributor Insights, by table: its most throttled keys. A table that is absent has it off. */
    contributors: {},
    /** CloudTrail's events: see `trailEvent`. */
    trail: [],
    trailLateMs: 0,
    /** CloudWatch Logs: each group's events, as `{ timestamp, message }`. */
    logs: {},
    published: [],
    queued: [],
    /** Alarms that the relay has put back for another try. */
    relayed: [],
    billed: { readUnits: 0, writeUnits: 0, sqsRequests: 0, snsPublishes: 0, kmsRequests: 0 },
    /** Runs before every call, and can fail it by throwing. It can answer a call of CloudWatch Logs by returning an object. */
    intercept: () => {},
    addTable(name, { isStreamed, view = 'NEW_AND_OLD_IMAGES', ...options } = {}) {
      const stream = isStreamed
        ? { StreamSpecification: { StreamEnabled: true, StreamViewType: view }, LatestStreamArn: streamArn(name) }
        : {};
      account.tables.set(name, description(name, { ...stream, ...options }).Table);
    },
    call(name, input, region) {
      const answer = account.intercept(name, input, region);
      if (name in logCalls && answer && typeof answer === 'object') return answer;
      return calls[name](input, region) ?? {};
    },
  };
  account.cloudWatch = createCloudWatch(account);
  const stateTable = createStateTable(account);
  account.items = stateTable.items;
  const inRegion = (region) => ({ ...account, ...account.regions[region] });
  function unlessDenied(region, name) {
    if (!inRegion(region)[name]) throw awsError('AccessDeniedException');
    return inRegion(region)[name];
  }
  const scalingReply = (list) => (_, region) => ({ [list]: inRegion(region).scaling[list] });
  const logCalls = createLogs(account);
  const calls = {
    ...stateTable.calls,
    ...logCalls,
    GetMetricData: account.cloudWatch.getMetricData,
    ListMetrics: account.cloudWatch.listMetrics,
    LookupEvents: (input) => lookupEvents(account, input),
    ListTables({ ExclusiveStartTableName = '' }) {
      const rest = [...account.tables.keys()].sort().filter((name) => name > ExclusiveStartTableName);
      return { TableNames: rest.slice(0, 100), LastEvaluatedTableName: rest.length > 100 ? rest[99] : undefined };
    },
    DescribeTable({ TableName }) {
      if (!account.tables.has(TableName)) throw awsError('ResourceNotFoundException');
      return { Table: account.tables.get(TableName) };
    },
    DescribeLimits: (_, region) => unlessDenied(region, 'quotas'),
    DescribeContinuousBackups({ TableName }, region) {
      const PointInTimeRecoveryStatus = unlessDenied(region, 'pitr').includes(TableName) ? 'ENABLED' : 'DISABLED';
      return { ContinuousBackupsDescription: { PointInTimeRecoveryDescription: { PointInTimeRecoveryStatus } } };
    },
    ListBackups({ ExclusiveStartBackupArn = '0', BackupType = 'USER' }, region) {
      const all = unlessDenied(region, 'backups').filter((one) => ['ALL', one.BackupType].includes(BackupType));
      const end = Number(ExclusiveStartBackupArn) + 2;
      return {
        BackupSummaries: all.slice(end - 2, end),
        LastEvaluatedBackupArn: end < all.length ? `${end}` : undefined,
      };
    },
    GetCostAndUsage: (input) => costsAndUsage(input, (region) => unlessDenied(region, 'costs')),
    ListTagsOfResource: ({ ResourceArn }) => ({
      Tags: Object.entries(account.tags[ResourceArn.split('/')[1]] ?? {}).map(([Key, Value]) => ({ Key, Value })),
    }),
    DescribeContributorInsights: ({ TableName }) =>
      account.contributors[TableName]
        ? {
            ContributorInsightsStatus: 'ENABLED',
            ContributorInsightsRuleList: ['PKC', 'PKT'].map(
              (kind) => `DynamoDBContributorInsights-${kind}-${TableName}-1`,
            ),
          }
        : { ContributorInsightsStatus: 'DISABLED' },
    ListContributorInsights: () => ({
      ContributorInsightsSummaries: Object.keys(account.contributors).flatMap((TableName) =>
        [{}, ...(account.tables.get(TableName)?.GlobalSecondaryIndexes ?? [])].map(({ IndexName }) => ({
          ...{ TableName, IndexName, ContributorInsightsStatus: 'ENABLED' },
        })),
      ),
    }),
    GetInsightRuleReport({ RuleName }) {
      account.cloudWatch.billed.requested++;
      return { Contributors: account.contributors[/-PKT-(.*)-1$/.exec(RuleName)[1]] };
    },
    DescribeScalableTargets: scalingReply('ScalableTargets'),
    DescribeScalingPolicies: scalingReply('ScalingPolicies'),
    DescribeScheduledActions: scalingReply('ScheduledActions'),
    ListEventSourceMappings({ FunctionName, EventSourceArn }) {
      const isOurs = ({ FunctionArn = ':function:tablewise-' }) => FunctionArn.includes(':function:tablewise-');
      const ours = [...account.ownMappings, ...account.mappings.filter(isOurs)];
      const all = [
        ...new Map(ours.map((one) => [one.EventSourceArn, one])).values(),
        ...(FunctionName ? [] : account.mappings.filter((one) => !isOurs(one))),
      ];
      return { EventSourceMappings: all.filter((one) => !EventSourceArn || one.EventSourceArn === EventSourceArn) };
    },
    GetParameters: ({ Names }) => ({
      Parameters: Names.filter((Name) => Name in account.parameters).map((Name) => ({
        Name,
        Value: account.parameters[Name],
      })),
    }),
    SendMessageBatch({ Entries }) {
      account.billed.sqsRequests++;
      account.queued.push(...Entries.map(({ MessageBody }) => MessageBody));
      return { Successful: Entries.map(({ Id }) => ({ Id })) };
    },
    SendMessage({ MessageBody }) {
      account.relayed.push(MessageBody);
    },
    DescribeAlarms: () => ({ MetricAlarms: [{ StateValue: account.alarmState ?? 'ALARM' }] }),
    GetAccountSettings: () => ({ AccountLimit: { UnreservedConcurrentExecutions: account.concurrency } }),
    // The stack runs the function itself.
    Invoke() {},
    Publish(input) {
      account.billed.snsPublishes++;
      account.published.push(input);
    },
    GetParameter() {
      account.billed.kmsRequests++;
      return { Parameter: { Value: 'http://127.0.0.1:9/secret-webhook' } };
    },
  };
  return account;
}

// A paginator takes only an instance of its service's client. A direct client passes for that of any service.
Object.defineProperty(Client, Symbol.hasInstance, {
  configurable: true,
  value(client) {
    return client?.isDirect || Function.prototype[Symbol.hasInstance].call(this, client);
  },
});

/** Clients that hand each command to `send`, with none of the SDK's own work. */
export function directClients(send) {
  const inRegion = (region) => ({
    isDirect: true,
    send: async (command) => send(command.constructor.name.replace(/Command$/, ''), command.input, region),
  });
  const client = inRegion();
  return {
    dynamodb: client,
    cloudWatch: client,
    scaling: client,
    cloudTrail: client,
    logs: client,
    lambda: client,
    sqs: client,
    ssm: client,
    snsIn: inRegion,
    cloudWatchIn: inRegion,
    scalingIn: inRegion,
    quotasIn: inRegion,
  };
}
