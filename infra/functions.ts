// The six functions and what calls them. Logical ids are those that the Serverless Framework gives, so that a stack
// is updated in place whichever way it was written.

import { hashText } from '../shared/base/hash.ts';
import { type FunctionName, functionName, stackName, TIMEOUT_SECONDS } from '../shared/model/stack.ts';
import { WATCH_MEMORY_MB } from '../shared/monitor/running-cost.ts';
import {
  arnOf,
  capitalised,
  emailTopic,
  functionId,
  present,
  type Resources,
  ref,
  type StackPlan,
  type StackResource,
  type Value,
} from './plan.ts';

export const RUNTIME = { name: 'nodejs24.x', architecture: 'arm64' };

const PURPOSES: Record<FunctionName, string> = {
  stream: "Summarises each shard's writes, minute by minute",
  heat: "Finds the hot keys in one table's summaries, when watch asks",
  watch: 'Judges hot keys and throttles, and sends alerts',
  survey: 'Discovers tables and checks their capacity',
  advise: "Works out one table's capacity advice",
  relay: "Passes the stack's own alarms on to every destination",
};

/** 1,769 MB buys a whole core. */
export const MEMORY_MB: Record<FunctionName, number> = {
  stream: 256,
  heat: 1769,
  watch: WATCH_MEMORY_MB,
  survey: 512,
  advise: 1024,
  relay: 256,
};

export const settingsOf = (name: FunctionName) => ({
  description: PURPOSES[name],
  memorySize: MEMORY_MB[name],
  timeout: TIMEOUT_SECONDS[name],
  // The relay retries through its own queue, which Lambda would take for a loop and stop after 16 tries. It gives up
  // by itself after a day.
  recursiveLoop: name === 'relay' ? 'Allow' : undefined,
});

export function environment(plan: StackPlan): Record<string, Value> {
  const { stage, configParts } = plan;
  const optional = {
    EMAIL_TOPIC_ARN: emailTopic(plan),
    SLACK_PARAMETER: plan.slackParameter,
    CENTRAL_TOPIC_ARN: plan.centralTopicArn,
    TABLEWISE_PAGERDUTY_URL: plan.pagerDutyUrl,
  };
  return {
    CONFIG_PARAMETER: ref('ConfigPart1'),
    CONFIG_PARTS: configParts.reduce<Value>(
      (fewer, { condition }, i) => present({ value: `${i + 1}`, condition }, fewer),
      '0',
    ),
    STATE_TABLE: ref('StateTable'),
    TOPIC_ARN: ref('AlertTopic'),
    ...Object.fromEntries(Object.entries(optional).flatMap(([name, one]) => (one ? [[name, present(one, '')]] : []))),
    ADVICE_QUEUE_URL: ref('AdviceQueue'),
    RELAY_QUEUE_URL: ref('RelayQueue'),
    STREAM_FUNCTION: functionName(stage, 'stream'),
    HEAT_FUNCTION: functionName(stage, 'heat'),
    POWERTOOLS_SERVICE_NAME: stackName(stage),
  };
}

/** How every stream is read, whoever attaches it. */
export const STREAM_MAPPING = {
  StartingPosition: 'LATEST',
  TumblingWindowInSeconds: 60,
  BatchSize: 10_000,
  // Without a wait, Lambda would invoke four times a second for each shard.
  MaximumBatchingWindowInSeconds: 10,
  // The window's state and sequence numbers rely on one batch at a time.
  ParallelizationFactor: 1,
  // The most that Lambda allows: a batch must outlast an outage of the state table. No record can make it fail.
  MaximumRetryAttempts: 10_000,
};

const toFailureQueue = { DestinationConfig: { OnFailure: { Destination: arnOf('FailureQueue') } } };

const mapping = (Properties: StackResource['Properties']): StackResource => ({
  Type: 'AWS::Lambda::EventSourceMapping',
  Properties,
});

const consumer = (name: FunctionName, queue: string, rest: object = {}): Resources => ({
  [`${capitalised(name)}EventSourceMappingSQS${queue}`]: mapping({
    EventSourceArn: arnOf(queue),
    FunctionName: arnOf(functionId(name)),
    BatchSize: 1,
    Enabled: true,
    ...rest,
  }),
});

function scheduled(name: FunctionName, ScheduleExpression: string, retries: object): Resources {
  const [id, target] = [capitalised(name), arnOf(functionId(name))];
  return {
    [`${id}EventsRuleSchedule1`]: {
      Type: 'AWS::Events::Rule',
      Properties: { ScheduleExpression, State: 'ENABLED', Targets: [{ Arn: target, Id: `${name}Schedule` }] },
    },
    [`${id}LambdaPermissionEventsRuleSchedule1`]: {
      Type: 'AWS::Lambda::Permission',
      Properties: {
        FunctionName: target,
        Action: 'lambda:InvokeFunction',
        Principal: 'events.amazonaws.com',
        SourceArn: arnOf(`${id}EventsRuleSchedule1`),
      },
    },
    [`${id}Retries`]: {
      Type: 'AWS::Lambda::EventInvokeConfig',
      Properties: { FunctionName: ref(functionId(name)), Qualifier: '$LATEST', ...retries },
    },
  };
}

export const triggers = ({ streams }: StackPlan): Resources => ({
  // The next minute's run is the retry.
  ...scheduled('watch', 'rate(1 minute)', { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 }),
  ...scheduled('survey', 'rate(1 hour)', {
    MaximumRetryAttempts: 1,
    MaximumEventAgeInSeconds: 1800,
    ...toFailureQueue,
  }),
  ...consumer('advise', 'AdviceQueue', {
    FunctionResponseTypes: ['ReportBatchItemFailures'],
    // Leaves CloudWatch's read quota to the account's other users.
    ScalingConfig: { MaximumConcurrency: 2 },
  }),
  // When Slack is down and every alarm waits for it, the retries must not take a small account's whole concurrency.
  ...consumer('relay', 'RelayQueue', { ScalingConfig: { MaximumConcurrency: 2 } }),
  ...Object.fromEntries(
    streams.map(({ arn }) => [
      `Stream${hashText(arn)}`,
      mapping({ EventSourceArn: arn, FunctionName: ref(functionId('stream')), ...STREAM_MAPPING, ...toFailureQueue }),
    ]),
  ),
});
