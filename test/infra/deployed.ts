// Runs a template as AWS would: its schedules and queues call the handlers, and its alarms judge what they emit.

import { Metrics } from '@aws-lambda-powertools/metrics';
import { jest } from '@jest/globals';
import { portableTemplate } from '../../infra/template.ts';
import { sum } from '../../shared/base/lists.ts';
import { awsError } from '../support/account.ts';
import { MINUTE, range, START_MS } from '../support/builders.ts';

/** The template with its default parameters. A resource stands for itself by its logical id. */
function resolvedTemplate() {
  const { Parameters, Resources } = portableTemplate('0', {});
  const resolve = (_, value) =>
    value?.['Fn::Sub']?.replace(/\$\{(\w+)\}/g, (all, name) => Parameters[name]?.Default ?? all) ??
    value?.['Fn::GetAtt']?.[0] ??
    value?.Ref ??
    value;
  return { Parameters, Resources: JSON.parse(JSON.stringify(Resources), resolve) };
}

const { Parameters, Resources } = resolvedTemplate();
const ofType = (type) => Object.values(Resources).flatMap(({ Type, Properties }) => (Type === type ? Properties : []));
const handlerOf = (id) => Resources[id].Properties.Handler.split('.')[0];

// The handlers read it as they are loaded.
process.env.POWERTOOLS_SERVICE_NAME =
  Resources.WatchLambdaFunction.Properties.Environment.Variables.POWERTOOLS_SERVICE_NAME;
export const { alarmEvent, createStack, during, interceptSlack, throttle } = await import('../support/stack.ts');

/** The queues are made this long before the schedules, and a metric takes this long to reach an alarm. */
const [CREATION_MINUTES, METRIC_DELAY_MINUTES] = [2, 1];
const LOOP_LIMIT = 16;

const seriesName = ({ Namespace, MetricName, Dimensions }) =>
  [Namespace, MetricName, ...Dimensions.flatMap(({ Name, Value }) => [Name, Value])].join(' ');
const STATISTICS = { Sum: sum, Maximum: (values) => Math.max(...values), SampleCount: ({ length }) => length };

/** CloudWatch's windows slide: the latest period ends at the minute of evaluation. */
function isFiring(alarm, points, minute) {
  const [formula, ...inputs] = alarm.Metrics ?? [
    { Expression: 'own' },
    { Id: 'own', MetricStat: { Metric: alarm, Period: alarm.Period, Stat: alarm.Statistic } },
  ];
  const evaluate = new Function(
    ...['IF', 'FILL', ...inputs.map(({ Id }) => Id)],
    `return ${formula.Expression.replaceAll('AND', '&&')}`,
  );
  const valueIn = (periodsAgo, { Metric, Period, Stat }) => {
    const until = minute - METRIC_DELAY_MINUTES - (periodsAgo * Period) / 60;
    const found = (points.get(seriesName(Metric)) ?? []).filter(([at]) => at <= until && at > until - Period / 60);
    return found.length > 0 ? STATISTICS[Stat](found.map(([, value]) => value)) : null;
  };
  const isBreaching = (periodsAgo) => {
    const values = inputs.map(({ MetricStat }) => valueIn(periodsAgo, MetricStat));
    if (values.every((value) => value === null)) return alarm.TreatMissingData === 'breaching';
    const functions = [(is, yes, no) => (is ? yes : no), (value, filler) => value ?? filler];
    return evaluate(...functions, ...values) >= alarm.Threshold;
  };
  if (alarm.ComparisonOperator !== 'GreaterThanOrEqualToThreshold') throw new Error('An unknown comparison');
  return range(alarm.EvaluationPeriods).filter(isBreaching).length >= alarm.DatapointsToAlarm;
}

/** The stack is complete at START_MS. `others` is how much of the account's concurrency its own functions hold. */
export function deploy(account, { config, others = 0 } = {}) {
  const configText = config ? JSON.stringify(config) : Parameters.Configuration.Default;
  const stack = createStack(account, { configText });
  const cloud = { stack, fired: [], invoked: [], disabled: new Set() };
  const minuteNow = () => (account.nowMs - START_MS) / MINUTE;
  const points = new Map();
  const emit = (name, value, minute = minuteNow()) => points.set(name, [...(points.get(name) ?? []), [minute, value]]);

  jest.spyOn(Metrics.prototype, 'publishStoredMetrics').mockImplementation(function () {
    const line = this.serializeMetrics();
    for (const { Namespace, Dimensions, Metrics: named } of line._aws.CloudWatchMetrics)
      for (const { Name: MetricName } of named)
        for (const names of Dimensions) {
          const dimensions = names.map((Name) => ({ Name, Value: line[Name] }));
          emit(seriesName({ Namespace, MetricName, Dimensions: dimensions }), line[MetricName]);
        }
    this.clearMetrics();
  });

  const { invoke } = stack;
  let running = 0;
  stack.invoke = async (name, event) => {
    if (running + others >= account.concurrency) throw awsError('TooManyRequestsException');
    running++;
    cloud.invoked.push(`${minuteNow()} ${name}`);
    try {
      return await invoke(name, event);
    } catch (error) {
      emit(`AWS/Lambda Errors FunctionName tablewise-prod-${name}`, 1);
      throw error;
    } finally {
      running--;
    }
  };
  const trigger = (id, event) => stack.invoke(handlerOf(id), event).catch(() => null);

  const queues = Object.fromEntries(
    Object.keys(Resources).flatMap((id) => (Resources[id].Type === 'AWS::SQS::Queue' ? [[id, []]] : [])),
  );
  const reportQueues = (minute) => {
    for (const [id, { length }] of Object.entries(queues))
      emit(`AWS/SQS ApproximateNumberOfMessagesVisible QueueName ${id}`, length, minute);
  };
  /** `depth` counts the invocations in the chain that led to a message, as Lambda's loop detection does. */
  function collect(depth) {
    for (const [id, sent] of Object.entries({ AdviceQueue: account.queued, RelayQueue: account.relayed }))
      queues[id].push(...sent.splice(0).map((body) => ({ body, depth, receives: 0, visibleAt: minuteNow() + 1 })));
  }
  async function consume({ EventSourceArn: id, FunctionName }) {
    const { VisibilityTimeout, RedrivePolicy } = Resources[id].Properties;
    for (const message of queues[id].filter(({ visibleAt }) => visibleAt <= minuteNow())) {
      const isStopped = message.depth >= LOOP_LIMIT && Resources[FunctionName].Properties.RecursiveLoop !== 'Allow';
      const reply = isStopped ? null : await trigger(FunctionName, { Records: [{ messageId: '1', ...message }] });
      collect(message.depth + 1);
      const hasFailed = reply === null || reply?.batchItemFailures.length > 0;
      const isSpent = hasFailed && ++message.receives === RedrivePolicy?.maxReceiveCount;
      message.visibleAt = minuteNow() + VisibilityTimeout / 60;
      if (isSpent) queues[RedrivePolicy.deadLetterTargetArn].push(message);
      if (isSpent || !hasFailed) queues[id].splice(queues[id].indexOf(message), 1);
    }
  }

  const firing = new Set();
  async function judgeAlarm(alarm) {
    const [was, is] = [firing.has(alarm), isFiring(alarm, points, minuteNow())];
    if (was === is) return;
    firing[is ? 'add' : 'delete'](alarm);
    if (is) cloud.fired.push(`${minuteNow()} ${alarm.AlarmName.split('-').at(-1)}`);
    const [state, previous] = is ? ['ALARM', 'OK'] : ['OK', 'ALARM'];
    if (alarm[is ? 'AlarmActions' : 'OKActions'].includes('RelayLambdaFunction')) {
      const event = alarmEvent(state, previous, account.nowMs, alarm.AlarmDescription);
      await trigger('RelayLambdaFunction', { ...event, alarmData: { ...event.alarmData, alarmName: alarm.AlarmName } });
    }
    collect(1);
  }

  /** A rate's countdown begins when its rule is made. The delivery at that moment has no permission yet, and is lost. */
  async function fire({ ScheduleExpression, Targets: [{ Arn, Input = '{}' }] }) {
    const [, count, unit] = /^rate\((\d+) (minute|hour)s?\)$/.exec(ScheduleExpression);
    if (minuteNow() % (count * (unit === 'hour' ? 60 : 1)) > 0 || cloud.disabled.has(handlerOf(Arn))) return;
    await trigger(Arn, JSON.parse(Input));
    collect(1);
  }

  for (const minute of range(CREATION_MINUTES + 1)) reportQueues(-minute);
  cloud.runUntil = async (last, beforeEach = () => {}) => {
    while (minuteNow() < last) {
      account.nowMs += MINUTE;
      await beforeEach(minuteNow());
      for (const rule of ofType('AWS::Events::Rule')) await fire(rule);
      for (const mapping of ofType('AWS::Lambda::EventSourceMapping')) await consume(mapping);
      reportQueues(minuteNow());
      for (const alarm of ofType('AWS::CloudWatch::Alarm')) await judgeAlarm(alarm);
    }
  };
  return cloud;
}
