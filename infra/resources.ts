import { hashText } from '../shared/base/hash.ts';
import { type FunctionName, functionName, stackName, stateTableName } from '../shared/model/stack.ts';
import { alarms } from './alarms.ts';
import { arnOf, functionId, type Resources, ref, type StackPlan, topicIds } from './plan.ts';
import { roles } from './roles.ts';

const DAY_SECONDS = 86_400;
export const BATCHING_WINDOW_SECONDS = 10;

const stateTable = (stage: string): Resources[string] => ({
  Type: 'AWS::DynamoDB::Table',
  Properties: {
    TableName: stateTableName(stage),
    BillingMode: 'PAY_PER_REQUEST',
    AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
    KeySchema: [
      { AttributeName: 'pk', KeyType: 'HASH' },
      { AttributeName: 'sk', KeyType: 'RANGE' },
    ],
    TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
  },
});

const queue = (Properties: object): Resources[string] => ({
  Type: 'AWS::SQS::Queue',
  Properties: { SqsManagedSseEnabled: true, ...Properties },
});

/** The topics are not encrypted: CloudWatch alarms cannot publish under the AWS managed key. */
function topics(plan: StackPlan): Resources {
  const TopicName = (suffix: string): string => `${stackName(plan.stage)}-${suffix}`;
  const subscriptions = plan.config.alerts.email.map((Endpoint) => [
    `Email${hashText(Endpoint)}`,
    { Type: 'AWS::SNS::Subscription', Properties: { TopicArn: ref('EmailTopic'), Protocol: 'email', Endpoint } },
  ]);
  return {
    AlertTopic: { Type: 'AWS::SNS::Topic', Properties: { TopicName: TopicName('alerts') } },
    ...(subscriptions.length > 0
      ? { EmailTopic: { Type: 'AWS::SNS::Topic', Properties: { TopicName: TopicName('email') } } }
      : {}),
    ...Object.fromEntries(subscriptions),
  };
}

const toFailureQueue = { DestinationConfig: { OnFailure: { Destination: arnOf('FailureQueue') } } };

const mapping = (EventSourceArn: string): Resources[string] => ({
  Type: 'AWS::Lambda::EventSourceMapping',
  Properties: {
    EventSourceArn,
    FunctionName: ref(functionId('stream')),
    StartingPosition: 'LATEST',
    TumblingWindowInSeconds: 60,
    BatchSize: 10_000,
    // Without a wait, Lambda would invoke four times a second for each shard.
    MaximumBatchingWindowInSeconds: BATCHING_WINDOW_SECONDS,
    // The window's state and sequence numbers rely on one batch at a time.
    ParallelizationFactor: 1,
    // The most that Lambda allows: a batch must outlast an outage of the state table. No record can make it fail.
    MaximumRetryAttempts: 10_000,
    ...toFailureQueue,
  },
});

const retries = (name: FunctionName, Properties: object): Resources[string] => ({
  Type: 'AWS::Lambda::EventInvokeConfig',
  Properties: { FunctionName: ref(functionId(name)), Qualifier: '$LATEST', ...Properties },
});

function resources(plan: StackPlan): Resources {
  return {
    StateTable: stateTable(plan.stage),
    ...topics(plan),
    FailureQueue: queue({ MessageRetentionPeriod: 14 * DAY_SECONDS }),
    AdviceFailureQueue: queue({ MessageRetentionPeriod: 4 * DAY_SECONDS }),
    // Six times the function's timeout, as Lambda recommends.
    AdviceQueue: queue({
      VisibilityTimeout: 1800,
      MessageRetentionPeriod: DAY_SECONDS,
      RedrivePolicy: { deadLetterTargetArn: arnOf('AdviceFailureQueue'), maxReceiveCount: 3 },
    }),
    RelayQueue: queue({ VisibilityTimeout: 180, MessageRetentionPeriod: DAY_SECONDS }),
    // The next minute's run is the retry.
    WatchRetries: retries('watch', { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 }),
    SurveyRetries: retries('survey', { MaximumRetryAttempts: 1, MaximumEventAgeInSeconds: 1800, ...toFailureQueue }),
    ...Object.fromEntries(plan.streams.map(({ arn }) => [`Stream${hashText(arn)}`, mapping(arn)])),
    ...roles(plan),
    ...alarms(plan),
  };
}

/** The values that serverless.yml reads from .build/stack.json. */
export function stackValues(plan: StackPlan): object {
  const hasEmail = topicIds(plan).includes('EmailTopic');
  const { slackParameter } = plan.config.alerts;
  const outputs = {
    StateTableName: ref('StateTable'),
    TopicArn: ref('AlertTopic'),
    ...(hasEmail ? { EmailTopicArn: ref('EmailTopic') } : {}),
    ...(slackParameter ? { SlackParameter: slackParameter } : {}),
  };
  return {
    region: plan.region,
    logRetentionDays: plan.config.logRetentionDays,
    environment: {
      STATE_TABLE: ref('StateTable'),
      TOPIC_ARN: ref('AlertTopic'),
      ...(hasEmail ? { EMAIL_TOPIC_ARN: ref('EmailTopic') } : {}),
      ADVICE_QUEUE_URL: ref('AdviceQueue'),
      RELAY_QUEUE_URL: ref('RelayQueue'),
      STREAM_FUNCTION: functionName(plan.stage, 'stream'),
      HEAT_FUNCTION: functionName(plan.stage, 'heat'),
      POWERTOOLS_SERVICE_NAME: stackName(plan.stage),
    },
    resources: {
      Resources: resources(plan),
      Outputs: Object.fromEntries(Object.entries(outputs).map(([name, Value]) => [name, { Value }])),
    },
  };
}
