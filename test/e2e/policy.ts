// Enough of IAM to say whether a policy allows a call.
import { ACCOUNT, tableArn } from '../support/builders.ts';

const local = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;

const NAMES = {
  'AWS::Partition': 'aws',
  'AWS::Region': 'us-east-1',
  'AWS::AccountId': ACCOUNT,
  StateTable: tableArn('tablewise-prod-state'),
  AlertTopic: local('sns', 'tablewise-prod-alerts'),
  EmailTopic: local('sns', 'tablewise-prod-email'),
  AdviceQueue: 'the advice queue',
  RelayQueue: 'the relay queue',
  FailureQueue: 'the failure queue',
};

const resolved = (value) =>
  typeof value === 'string'
    ? value
    : (value['Fn::Join']?.[1].map(resolved).join(value['Fn::Join'][0]) ?? NAMES[value.Ref ?? value['Fn::GetAtt'][0]]);
const matches = (pattern, text) =>
  new RegExp(`^${pattern.replace(/[.+?^$()[\]{}|\\]/g, '\\$&').replaceAll('*', '.*')}$`).test(text);

/** The action and resource that AWS checks for a call, from its Service Authorization Reference. */
export function needOf(call, input) {
  const table = tableArn(input.TableName) + (input.IndexName ? `/index/${input.IndexName}` : '');
  if (/^(PutItem|GetItem|DeleteItem|Query)$/.test(call)) {
    return {
      action: `dynamodb:${call}`,
      resource: table,
      leadingKey: (input.Item?.pk ?? input.Key?.pk ?? input.ExpressionAttributeValues[':pk']).S,
    };
  }
  const [action, resource] = {
    DescribeTable: ['dynamodb:DescribeTable', table],
    DescribeContributorInsights: ['dynamodb:DescribeContributorInsights', table],
    DescribeLimits: ['dynamodb:DescribeLimits', '*'],
    DescribeContinuousBackups: ['dynamodb:DescribeContinuousBackups', table],
    ListBackups: ['dynamodb:ListBackups', '*'],
    GetCostAndUsage: ['ce:GetCostAndUsage', '*'],
    ListTables: ['dynamodb:ListTables', '*'],
    ListTagsOfResource: ['dynamodb:ListTagsOfResource', input.ResourceArn],
    GetMetricData: ['cloudwatch:GetMetricData', '*'],
    GetInsightRuleReport: ['cloudwatch:GetInsightRuleReport', local('cloudwatch', `insight-rule/${input.RuleName}`)],
    DescribeScalableTargets: ['application-autoscaling:DescribeScalableTargets', '*'],
    DescribeScalingPolicies: ['application-autoscaling:DescribeScalingPolicies', '*'],
    DescribeScheduledActions: ['application-autoscaling:DescribeScheduledActions', '*'],
    ListEventSourceMappings: ['lambda:ListEventSourceMappings', '*'],
    GetAccountSettings: ['lambda:GetAccountSettings', '*'],
    SendMessageBatch: ['sqs:SendMessage', NAMES.AdviceQueue],
    DescribeAlarms: ['cloudwatch:DescribeAlarms', local('cloudwatch', `alarm:${input.AlarmNames}`)],
    SendMessage: ['sqs:SendMessage', NAMES.RelayQueue],
    Invoke: ['lambda:InvokeFunction', local('lambda', `function:${input.FunctionName}`)],
    Publish: ['sns:Publish', input.TopicArn],
    LookupEvents: ['cloudtrail:LookupEvents', '*'],
    FilterLogEvents: ['logs:FilterLogEvents', local('logs', `log-group:${input.logGroupName}:*`)],
    DescribeLogGroups: ['logs:DescribeLogGroups', '*'],
    ListMetrics: ['cloudwatch:ListMetrics', '*'],
    GetParameters: ['ssm:GetParameters', local('ssm', `parameter${input.Names?.[0]}`)],
    GetParameter: ['ssm:GetParameter', local('ssm', `parameter${input.Name}`)],
  }[call];
  return { action, resource };
}

export const isAllowed = (statements, { action, resource, leadingKey }) =>
  statements.some(({ Effect, Action, Resource, Condition }) => {
    const keys = Condition?.['ForAllValues:StringLike']?.['dynamodb:LeadingKeys'];
    return (
      Effect === 'Allow' &&
      Action.some((pattern) => matches(pattern, action)) &&
      [Resource].flat().some((pattern) => matches(resolved(pattern), resource)) &&
      (!keys || keys.some((pattern) => matches(pattern, leadingKey)))
    );
  });
