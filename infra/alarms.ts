// Alarms on the monitor itself. They go straight to SNS, which depends on none of the code that they watch, and to the
// relay function, which passes them on to the other destinations.
import { alarmWords } from '../shared/model/alarms.ts';
import { type FunctionName, functionName, stackName, TIMEOUT_SECONDS } from '../shared/model/stack.ts';
import {
  arnOf,
  capitalised,
  FUNCTIONS,
  functionId,
  localArn,
  ownTopics,
  type Resources,
  ref,
  type StackPlan,
} from './plan.ts';

const metric = (Namespace: string, MetricName: string, Name: string, Value: unknown): object => ({
  Namespace,
  MetricName,
  Dimensions: [{ Name, Value }],
});
const ofQueue = (id: string, name: string): object =>
  metric('AWS/SQS', name, 'QueueName', { 'Fn::GetAtt': [id, 'QueueName'] });
const each = (Period: number, Statistic = 'Sum'): object => ({ Period, Statistic });
const inAny = (DatapointsToAlarm: number, EvaluationPeriods: number): object => ({
  DatapointsToAlarm,
  EvaluationPeriods,
});

const PERIOD_SECONDS = 300;

/**
 * Lambda stamps an error with the time at which its invocation began, so the alarm has to look back over a whole
 * timeout and the metric's delay. The functions that run every minute mend a single failure by themselves.
 */
const errorWindow = (name: FunctionName): object =>
  ['stream', 'heat', 'watch'].includes(name)
    ? { ...each(60), ...inAny(3, 10) }
    : { ...each(PERIOD_SECONDS), ...inAny(1, Math.ceil(TIMEOUT_SECONDS[name] / PERIOD_SECONDS) + 2) };

/**
 * Watch writes `heartbeat` at the end of every run. Its absence alone would alarm at once on a new stack, so it counts
 * only while the stack existed, which a queue that Lambda never stops polling shows.
 */
const stoppedMetrics = (heartbeat: object): object[] => [
  { Id: 'stopped', Expression: 'IF(FILL(existed, 0) > 0 AND FILL(runs, 0) == 0, 1, 0)' },
  ...Object.entries({ runs: heartbeat, existed: ofQueue('AdviceQueue', 'ApproximateNumberOfMessagesVisible') }).map(
    ([Id, Metric]) => ({
      Id,
      MetricStat: { Metric, Period: PERIOD_SECONDS, Stat: 'SampleCount' },
      ReturnData: false,
    }),
  ),
];

function unnamedAlarms(plan: StackPlan): Resources {
  const topics = ownTopics(plan);
  const relay = arnOf(functionId('relay'));
  const alarm = (...parts: object[]): Resources[string] => ({
    Type: 'AWS::CloudWatch::Alarm',
    Properties: Object.assign(
      {
        ComparisonOperator: 'GreaterThanOrEqualToThreshold',
        Threshold: 1,
        TreatMissingData: 'notBreaching',
        AlarmActions: [...topics, relay],
        OKActions: [relay],
      },
      ...parts,
    ),
  });
  const ofWatch = (name: string): object => metric('tablewise', name, 'service', stackName(plan.stage));
  const ofFunction = (name: FunctionName, metricName: string): object =>
    metric('AWS/Lambda', metricName, 'FunctionName', functionName(plan.stage, name));
  const errors = FUNCTIONS.map((name) => [
    `${capitalised(name)}ErrorsAlarm`,
    alarm(
      ofFunction(name, 'Errors'),
      errorWindow(name),
      name === 'relay' ? { AlarmActions: topics, OKActions: [] } : {},
    ),
  ]);
  return {
    ...Object.fromEntries(errors),
    WatchStoppedAlarm: alarm(
      { Metrics: stoppedMetrics(ofWatch('BlindSpots')), OKActions: [...topics, relay] },
      inAny(2, 3),
    ),
    BlindSpotsAlarm: alarm(ofWatch('BlindSpots'), each(60), inAny(10, 15)),
    UndeliveredAlarm: alarm(ofWatch('UndeliveredAlerts'), each(60), inAny(5, 5)),
    StreamLagAlarm: alarm(
      ofFunction('stream', 'IteratorAge'),
      { ...each(60, 'Maximum'), Threshold: 300_000 },
      inAny(5, 5),
    ),
    // The metrics of a queue that was idle can come 15 minutes late.
    FailureQueueAlarm: alarm(ofQueue('FailureQueue', 'NumberOfMessagesSent'), each(PERIOD_SECONDS), inAny(1, 6)),
    // A message that a redrive moves is not counted as sent.
    AdviceFailureQueueAlarm: alarm(
      ofQueue('AdviceFailureQueue', 'ApproximateNumberOfMessagesVisible'),
      each(PERIOD_SECONDS, 'Maximum'),
      inAny(1, 1),
    ),
  };
}

/** A generated name would begin with the stack's, which a StackSet chooses, and the relay admits alarms by name. */
export function alarms(plan: StackPlan): Resources {
  const prefix = `${stackName(plan.stage)}-`;
  const words = alarmWords(plan.stage);
  const named = Object.entries(unnamedAlarms(plan)).map(([id, alarm]) => [
    id,
    {
      ...alarm,
      Properties: {
        AlarmName: prefix + id,
        AlarmDescription: `${words[id].summary}. ${words[id].detail}`,
        ...alarm.Properties,
      },
    },
  ]);
  return {
    ...Object.fromEntries(named),
    RelayPermission: {
      Type: 'AWS::Lambda::Permission',
      Properties: {
        Action: 'lambda:InvokeFunction',
        FunctionName: arnOf(functionId('relay')),
        Principal: 'lambda.alarms.cloudwatch.amazonaws.com',
        SourceAccount: ref('AWS::AccountId'),
        SourceArn: localArn('cloudwatch', `alarm:${prefix}*`),
      },
    },
  };
}
