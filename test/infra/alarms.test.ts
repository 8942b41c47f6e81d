// The template's alarms, evaluated by CloudWatch's documented rules on made-up metrics.
import { FUNCTIONS, functionId } from '../../infra/plan.ts';
import { portableTemplate } from '../../infra/template.ts';
import { range } from '../support/builders.ts';

const { Resources } = portableTemplate('0', {});
const alarms = Object.values(Resources).flatMap(({ Type, Properties }) =>
  Type === 'AWS::CloudWatch::Alarm' ? Properties : [],
);
// An allowance for a point's way from Lambda to CloudWatch.
const METRIC_DELAY_SECONDS = 180;

test.each(FUNCTIONS)('an alarm catches %s timing out, although Lambda dates the error to its start', (name) => {
  const { FunctionName, Timeout } = Resources[functionId(name)].Properties;
  const [alarm] = alarms.filter(
    ({ MetricName, Dimensions }) =>
      MetricName === 'Errors' && Dimensions[0].Value['Fn::Sub'] === FunctionName['Fn::Sub'],
  );
  const { Period, EvaluationPeriods, DatapointsToAlarm } = alarm;
  const periodsInSight = Math.floor((EvaluationPeriods * Period - Timeout - METRIC_DELAY_SECONDS) / Period);
  expect(periodsInSight).toBeGreaterThanOrEqual(DatapointsToAlarm);
  // One that runs seldom has no second failure to wait for.
  if (['survey', 'advise', 'relay'].includes(name)) expect(DatapointsToAlarm).toBe(1);
  expect(alarm).toMatchObject({ Statistic: 'Sum', Threshold: 1, ComparisonOperator: 'GreaterThanOrEqualToThreshold' });
});

/** A character for each period: `-` before the stack existed, `.` while it did and no run finished, and `r` for a run. */
function isWatchStopped(periods) {
  const { Metrics, EvaluationPeriods, DatapointsToAlarm, Threshold, TreatMissingData } =
    Resources.WatchStoppedAlarm.Properties;
  const hasPoint = { tablewise: (mark) => mark === 'r', 'AWS/SQS': (mark) => mark !== '-' };
  const [{ Expression }, ...inputs] = Metrics;
  const names = inputs.map(({ Id }) => Id);
  const evaluate = new Function('IF', 'FILL', ...names, `return ${Expression.replaceAll('AND', '&&')}`);
  const isBreaching = (mark) => {
    const values = inputs.map(({ MetricStat }) => (hasPoint[MetricStat.Metric.Namespace](mark) ? 5 : null));
    if (values.every((value) => value === null)) return TreatMissingData === 'breaching';
    return (
      evaluate(
        (is, yes, no) => (is ? yes : no),
        (value, filler) => value ?? filler,
        ...values,
      ) >= Threshold
    );
  };
  return range(periods.length).some(
    (end) => [...periods.slice(0, end + 1).slice(-EvaluationPeriods)].filter(isBreaching).length >= DatapointsToAlarm,
  );
}

test.each([
  ['stays quiet on a first deployment', '---.rr', false],
  ['stays quiet for one period without a run', 'rrr.rr', false],
  ['fires when the runs stop', 'rrr..', true],
  ['fires when a new stack never runs', '---..', true],
])('WatchStopped %s', (_, periods, fires) => expect(isWatchStopped(periods)).toBe(fires));
