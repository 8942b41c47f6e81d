// One role for each function. None can change a user's table or read its items, except through a listed stream.

import { groupBy, unique } from '../shared/base/lists.ts';
import { destinationRights } from '../shared/destinations/configured.ts';
import { type FunctionName, functionName } from '../shared/model/stack.ts';
import {
  ADVICE,
  INVENTORY,
  LATE_MARKS,
  MUTES,
  PAST_INCIDENTS,
  SECRET,
  SUMMARIES,
  SURVEY_RUN,
  WATCH_RUN,
  WATCHED,
} from '../shared/store/collections.ts';
import { LEASE } from '../shared/store/lease.ts';
import type { Collection } from '../shared/store/state-table.ts';
import { arnOf, capitalised, FUNCTIONS, localArn, type Resources, ref, type StackPlan, topicIds } from './plan.ts';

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
const readMetrics = allow(['cloudwatch:GetMetricData'], ['*']);
const consume = (queue: string): object[] =>
  allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], [arnOf(queue)]);
const reportFailure = allow(['sqs:SendMessage'], [arnOf('FailureQueue')]);

function streamStatements({ streams, region }: StackPlan): object[] {
  const arns = streams.map(({ arn }) => arn);
  const throughDynamoDb = { StringEquals: { 'kms:ViaService': `dynamodb.${region}.amazonaws.com` } };
  return [
    ...allow(['dynamodb:DescribeStream', 'dynamodb:GetRecords', 'dynamodb:GetShardIterator'], arns),
    // Lambda asks for this when it creates a mapping, and it takes no resource.
    ...allow(['dynamodb:ListStreams'], arns.length > 0 ? ['*'] : []),
    ...allow(
      ['dynamodb:DescribeTable'],
      arns.map((arn) => arn.split('/stream/')[0]),
    ),
    ...allow(['kms:Decrypt'], unique(streams.flatMap(({ kmsKey }) => kmsKey ?? [])), throughDynamoDb),
    ...onState(['Query'], [SUMMARIES]),
    ...onState(['GetItem'], [SECRET, INVENTORY]),
    ...onState(['PutItem'], [SUMMARIES, LATE_MARKS, SECRET]),
    ...reportFailure,
  ];
}

const sendingStatements = (plan: StackPlan): object[] => [
  ...allow(['sns:Publish'], topicIds(plan).map(ref)),
  ...[...groupBy(destinationRights(plan.config), ({ actions }) => `${actions}`).values()].flatMap((rights) =>
    allow(
      rights[0].actions,
      rights.map(({ resource }) =>
        typeof resource === 'string' ? resource : localArn(resource.service, resource.name),
      ),
    ),
  ),
];

const watchStatements = (plan: StackPlan): object[] => [
  ...readMetrics,
  ...allow(
    ['cloudwatch:GetInsightRuleReport'],
    [localArn('cloudwatch', 'insight-rule/DynamoDBContributorInsights-PKT-*')],
  ),
  ...allow(['dynamodb:DescribeTable', 'dynamodb:DescribeContributorInsights'], [EVERY_TABLE]),
  ...onState(['GetItem', 'Query'], [INVENTORY, WATCHED, MUTES, ADVICE, SURVEY_RUN, WATCH_RUN, SECRET]),
  ...onState(['PutItem', 'DeleteItem'], [WATCHED, PAST_INCIDENTS, WATCH_RUN, LEASE, SECRET]),
  ...allow(['lambda:InvokeFunction'], [localArn('lambda', `function:${functionName(plan.stage, 'heat')}`)]),
  ...sendingStatements(plan),
];

const surveyStatements = ({ config, streams }: StackPlan): object[] => [
  ...readMetrics,
  ...allow(['dynamodb:ListTables'], ['*']),
  ...allow(
    ['dynamodb:DescribeTable', ...(Object.keys(config.tables.tags).length > 0 ? ['dynamodb:ListTagsOfResource'] : [])],
    [EVERY_TABLE],
  ),
  ...allow(
    ['ScalableTargets', 'ScalingPolicies', 'ScheduledActions'].map((what) => `application-autoscaling:Describe${what}`),
    ['*'],
  ),
  ...allow(['lambda:ListEventSourceMappings'], streams.length > 0 ? ['*'] : []),
  ...onState(['Query', 'PutItem', 'DeleteItem'], [INVENTORY, SURVEY_RUN]),
  ...onState(['DeleteItem'], [ADVICE]),
  ...allow(['sqs:SendMessage'], [arnOf('AdviceQueue')]),
  ...reportFailure,
];

const adviseStatements = (): object[] => [
  ...readMetrics,
  ...onState(['GetItem'], [INVENTORY]),
  ...onState(['PutItem'], [ADVICE]),
  ...consume('AdviceQueue'),
];

const relayStatements = (plan: StackPlan): object[] => [
  ...sendingStatements(plan),
  ...allow(['sqs:SendMessage'], [arnOf('RelayQueue')]),
  ...consume('RelayQueue'),
];

const STATEMENTS: Record<FunctionName, (plan: StackPlan) => object[]> = {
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
        Policies: [
          {
            PolicyName: name,
            PolicyDocument: { Version: '2012-10-17', Statement: [...STATEMENTS[name](plan), ...logs] },
          },
        ],
      },
    };
  };
  return Object.fromEntries(FUNCTIONS.map((name) => [`${capitalised(name)}Role`, role(name)]));
}
