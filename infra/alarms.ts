// Alarms on the monitor itself. They go straight to SNS, so they do not depend on the code that they watch.
import { functionName, stackName } from '../shared/model/stack.ts';
import { capitalised, FUNCTIONS, type FunctionName, type Resources, ref, type StackPlan, topicIds } from './plan.ts';

export function alarms(plan: StackPlan): Resources {
  const topics = topicIds(plan).map(ref);
  const alarm = (
    AlarmDescription: string,
    metric: object,
    [DatapointsToAlarm, EvaluationPeriods]: number[],
    rest: object = {},
  ): Resources[string] => ({
    Type: 'AWS::CloudWatch::Alarm',
    Properties: {
      AlarmDescription,
      Statistic: 'Sum',
      Period: 60,
      ComparisonOperator: 'GreaterThanOrEqualToThreshold',
      Threshold: 1,
      TreatMissingData: 'notBreaching',
      DatapointsToAlarm,
      EvaluationPeriods,
      AlarmActions: topics,
      ...metric,
      ...rest,
    },
  });
  const metric = (Namespace: string, MetricName: string, Name: string, Value: unknown): object => ({
    Namespace,
    MetricName,
    Dimensions: [{ Name, Value }],
  });
  const ofWatch = (name: string): object => metric('tablewise', name, 'service', stackName(plan.stage));
  const ofFunction = (name: FunctionName, metricName: string): object =>
    metric('AWS/Lambda', metricName, 'FunctionName', functionName(plan.stage, name));
  const ofQueue = (id: string, metricName: string): object =>
    metric('AWS/SQS', metricName, 'QueueName', { 'Fn::GetAtt': [id, 'QueueName'] });
  // The two functions that run every minute mend a single failure by themselves.
  const errors = FUNCTIONS.map((name) => [
    `${capitalised(name)}ErrorsAlarm`,
    alarm(
      `The tablewise ${name} function is failing. Its log says why.`,
      ofFunction(name, 'Errors'),
      name === 'stream' || name === 'watch' ? [3, 10] : [1, 1],
    ),
  ]);
  return {
    ...Object.fromEntries(errors),
    // Watch writes this metric at the end of every run, so its absence means that runs are not finishing.
    WatchStoppedAlarm: alarm(
      'tablewise has stopped watching: no run has finished in 10 minutes. Just after a first deployment this clears by itself.',
      ofWatch('BlindSpots'),
      [10, 10],
      {
        Statistic: 'SampleCount',
        ComparisonOperator: 'LessThanThreshold',
        TreatMissingData: 'breaching',
        OKActions: topics,
      },
    ),
    BlindSpotsAlarm: alarm(
      'tablewise cannot see some of what it watches. "tablewise status" says what.',
      ofWatch('BlindSpots'),
      [10, 15],
    ),
    UndeliveredAlarm: alarm(
      'tablewise cannot deliver alerts to Slack or another destination. "tablewise status" lists them.',
      ofWatch('UndeliveredAlerts'),
      [5, 5],
    ),
    StreamLagAlarm: alarm(
      'tablewise is over 5 minutes behind a stream. Hot keys are missed after 10, and records expire after 24 hours.',
      ofFunction('stream', 'IteratorAge'),
      [5, 5],
      {
        Statistic: 'Maximum',
        Threshold: 300_000,
      },
    ),
    // The metrics of a queue that was idle can come 15 minutes late.
    FailureQueueAlarm: alarm(
      'tablewise gave up on a stream batch or a survey. The failure queue has the details.',
      ofQueue('FailureQueue', 'NumberOfMessagesSent'),
      [1, 6],
      { Period: 300 },
    ),
    // A message that a redrive moves is not counted as sent.
    AdviceFailureQueueAlarm: alarm(
      "tablewise gave up on a table's advice. Read the advise log, then purge the queue.",
      ofQueue('AdviceFailureQueue', 'ApproximateNumberOfMessagesVisible'),
      [1, 1],
      {
        Statistic: 'Maximum',
        Period: 300,
      },
    ),
  };
}
