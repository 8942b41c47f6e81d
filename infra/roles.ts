// One role for each function. None can change a user's table or read its items, except through a stream.

import { unique } from '../shared/base/lists.ts';
import { configParameter, type FunctionName, functionName } from '../shared/model/stack.ts';
import {
  ADVICE,
  BASELINES,
  GOOD_CONFIG,
  INVENTORY,
  LATE_MARKS,
  MUTES,
  OUTLOOK,
  PAST_INCIDENTS,
  SECRET,
  SUMMARIES,
  SURVEY_RUN,
  TAGS,
  USAGE,
  WATCH_RUN,
  WATCHED,
} from '../shared/store/collections.ts';
import { LEASE } from '../shared/store/lease.ts';
import type { Collection } from '../shared/store/state-table.ts';
import {
  arnOf,
  FUNCTIONS,
  localArn,
  ownTopics,
  present,
  type Resources,
  ref,
  roleId,
  type StackPlan,
  type Value,
} from './plan.ts';

/** No statement at all when there is nothing to allow it on. */
const allow = (Action: string[], Resource: unknown[], Condition?: object): object[] =>
  Resource.length > 0 ? [{ Effect: 'Allow', Action, Resource, ...(Condition ? { Condition } : {}) }] : [];

/** Each function reaches only its own kinds of item in the state table. */
const onState = (actions: string[], collections: Pick<Collection<unknown>, 'name'>[]): object[] =>
  allow(
    actions.map((action) => `dynamodb:${action}`),
    [arnOf('StateTable')],
    { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': collections.map(({ name }) => `${name}#*`) } },
  );

const EVERY_TABLE = localArn('dynamodb', 'table/*');
const consume = (queue: string): object[] =>
  allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], [arnOf(queue)]);
const reportFailure = allow(['sqs:SendMessage'], [arnOf('FailureQueue')]);
/** Whoever reads metrics keeps count of them. */
const readMetrics = [...allow(['cloudwatch:GetMetricData'], ['*']), ...onState(['GetItem', 'PutItem'], [USAGE])];
const readScaling = allow(
  ['ScalableTargets', 'ScalingPolicies', 'ScheduledActions'].map((what) => `application-autoscaling:Describe${what}`),
  ['*'],
);
const listMappings = allow(['lambda:ListEventSourceMappings'], ['*']);
const keepConfig = onState(['PutItem'], [GOOD_CONFIG]);
const readConfig = ({ stage }: StackPlan): object[] => [
  ...allow(['ssm:GetParameters'], [localArn('ssm', `parameter${configParameter(stage)}*`)]),
  ...onState(['GetItem'], [GOOD_CONFIG, TAGS]),
];

function readable({ streams, streamTables }: StackPlan): Record<'streams' | 'tables' | 'keys', Value[]> {
  if (streamTables)
    return {
      streams: [localArn('dynamodb', `table/${streamTables}/stream/*`)],
      tables: [localArn('dynamodb', `table/${streamTables}`)],
      // A table's key can be in another account.
      keys: [localArn('kms', 'key/*', '*')],
    };
  return {
    streams: streams.map(({ arn }) => arn),
    tables: streams.map(({ arn }) => arn.split('/stream/')[0]),
    keys: unique(streams.flatMap(({ kmsKey }) => kmsKey ?? [])),
  };
}

function streamStatements(plan: StackPlan): object[] {
  const { streams, tables, keys } = readable(plan);
  const dynamoDb = { 'Fn::Join': ['.', ['dynamodb', ref('AWS::Region'), 'amazonaws.com']] };
  return [
    ...allow(['dynamodb:DescribeStream', 'dynamodb:GetRecords', 'dynamodb:GetShardIterator'], streams),
    // Lambda asks for this when it creates a mapping, and it takes no resource.
    ...allow(['dynamodb:ListStreams'], streams.length > 0 ? ['*'] : []),
    ...allow(['dynamodb:DescribeTable'], tables),
    ...allow(['kms:Decrypt'], keys, { StringEquals: { 'kms:ViaService': dynamoDb } }),
    ...onState(['Query'], [SUMMARIES]),
    ...onState(['GetItem'], [SECRET, INVENTORY]),
    ...onState(['PutItem'], [SUMMARIES, LATE_MARKS, SECRET]),
    ...reportFailure,
  ];
}

const sendingStatements = (plan: StackPlan): Value[] => [
  ...allow(['sns:Publish'], ownTopics(plan)),
  ...plan.destinationRights.map(({ value: { actions, resources }, condition }) =>
    present({ value: { Effect: 'Allow', Action: actions, Resource: resources }, condition }),
  ),
];

const readProbeLogs = ({ probeLogs }: StackPlan): Value[] =>
  probeLogs
    ? [
        { Effect: 'Allow', Action: ['logs:FilterLogEvents'], Resource: probeLogs.value },
        ...allow(['logs:DescribeLogGroups'], ['*']),
      ].map((value) => present({ value, condition: probeLogs.condition }))
    : [];

const watchStatements = (plan: StackPlan): Value[] => [
  ...readMetrics,
  ...allow(
    ['cloudwatch:GetInsightRuleReport'],
    [localArn('cloudwatch', 'insight-rule/DynamoDBContributorInsights-PKT-*')],
  ),
  ...allow(['dynamodb:ListTables', 'lambda:GetAccountSettings', 'cloudtrail:LookupEvents'], ['*']),
  ...allow(
    ['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource', 'dynamodb:DescribeContributorInsights'],
    [EVERY_TABLE],
  ),
  ...readScaling,
  ...onState(['GetItem', 'Query'], [INVENTORY, WATCHED, MUTES, ADVICE, SURVEY_RUN, WATCH_RUN, SECRET]),
  ...onState(['Query'], [PAST_INCIDENTS, OUTLOOK, SUMMARIES]),
  // To enter a new table, and to take keys out of the advice once redactKeys covers its table.
  ...onState(['PutItem'], [INVENTORY, TAGS, ADVICE, OUTLOOK, SUMMARIES]),
  ...onState(['PutItem', 'DeleteItem'], [WATCHED, PAST_INCIDENTS, WATCH_RUN, LEASE, SECRET]),
  ...allow(
    ['lambda:InvokeFunction'],
    ['heat', 'survey'].map((name) => localArn('lambda', `function:${functionName(plan.stage, name)}`)),
  ),
  ...listMappings,
  ...keepConfig,
  ...readProbeLogs(plan),
  ...sendingStatements(plan),
];

const surveyStatements = (): object[] => [
  ...readMetrics,
  ...allow(['dynamodb:ListTables', 'dynamodb:DescribeLimits', 'cloudwatch:ListMetrics'], ['*']),
  ...allow(['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource'], [EVERY_TABLE]),
  ...readScaling,
  ...listMappings,
  ...keepConfig,
  ...onState(['GetItem', 'Query', 'PutItem', 'DeleteItem'], [INVENTORY, SURVEY_RUN, TAGS]),
  ...onState(['Query'], [OUTLOOK, USAGE, SUMMARIES]),
  ...onState(['DeleteItem'], [ADVICE]),
  ...allow(['sqs:SendMessage'], [arnOf('AdviceQueue')]),
  ...reportFailure,
];

const adviseStatements = (): object[] => [
  ...readMetrics,
  ...onState(['GetItem'], [INVENTORY, BASELINES, SECRET]),
  ...onState(['Query'], [SUMMARIES]),
  ...onState(['PutItem'], [ADVICE, BASELINES, OUTLOOK, SECRET]),
  ...consume('AdviceQueue'),
];

const relayStatements = (plan: StackPlan): Value[] => [
  ...sendingStatements(plan),
  ...allow(['sqs:SendMessage'], [arnOf('RelayQueue')]),
  ...consume('RelayQueue'),
  ...allow(['cloudwatch:DescribeAlarms'], [localArn('cloudwatch', 'alarm:*')]),
];

const STATEMENTS: Record<FunctionName, (plan: StackPlan) => Value[]> = {
  stream: streamStatements,
  heat: () => onState(['Query'], [SUMMARIES, LATE_MARKS]),
  watch: watchStatements,
  survey: surveyStatements,
  advise: adviseStatements,
  relay: relayStatements,
};

export function roles(plan: StackPlan): Resources {
  const role = (name: FunctionName): Resources[string] => {
    const logs = allow(
      ['logs:CreateLogStream', 'logs:PutLogEvents'],
      [localArn('logs', `log-group:/aws/lambda/${functionName(plan.stage, name)}:*`)],
    );
    const trust = { Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' };
    return {
      Type: 'AWS::IAM::Role',
      Properties: {
        AssumeRolePolicyDocument: { Version: '2012-10-17', Statement: [trust] },
        PermissionsBoundary: plan.permissionsBoundary && present(plan.permissionsBoundary),
        Policies: [
          {
            PolicyName: name,
            PolicyDocument: {
              Version: '2012-10-17',
              Statement: [...STATEMENTS[name](plan), ...readConfig(plan), ...logs],
            },
          },
        ],
      },
    };
  };
  return Object.fromEntries(FUNCTIONS.map((name) => [roleId(name), role(name)]));
}
