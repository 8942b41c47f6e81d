// The auto scaling of a table in one Region, as CloudFormation resources.

import { shortTime } from '../../../base/time.ts';
import { type ScalingPolicy, type ScheduledAction, scalingResourceId } from '../../../model/scaling.ts';
import { scalableDimension, utilisationMetric } from '../../calls.ts';
import type { Blueprint, Declared } from './blueprint.ts';
import type { Fields } from './literal.ts';
import { lineId, tableId } from './names.ts';

export const trackingOf = (policy: ScalingPolicy | null): Fields => ({
  TargetValue: policy?.targetPercent,
  ...policy?.options,
});

const scheduledAction = ({ name, schedule, timeZone, startMs, endMs, min, max }: ScheduledAction): Fields => ({
  ScheduledActionName: name,
  Schedule: schedule,
  Timezone: timeZone,
  StartTime: startMs ? shortTime(startMs) : null,
  EndTime: endMs ? shortTime(endMs) : null,
  ScalableTargetAction: { MinCapacity: min, MaxCapacity: max },
});

function resourcesOf(blueprint: Blueprint, line: Declared): Fields {
  const { index, operation, scaling } = line;
  if (!scaling) return {};
  const { range, policy, schedules } = scaling;
  const id = lineId(blueprint, line);
  // The reference also makes the target wait for the switch, before which AWS would refuse it.
  const resourceId = scalingResourceId(`\${${tableId(blueprint)}}`, index?.replaceAll('${', '${!') ?? null);
  return {
    [`${id}Target`]: {
      Type: 'AWS::ApplicationAutoScaling::ScalableTarget',
      Properties: {
        ServiceNamespace: 'dynamodb',
        ResourceId: { 'Fn::Sub': resourceId },
        ScalableDimension: scalableDimension(index, operation),
        MinCapacity: range.min,
        MaxCapacity: range.max,
        SuspendedState: { ...range.suspended },
        ScheduledActions: schedules.map(scheduledAction),
      },
    },
    [`${id}Policy`]: policy && {
      Type: 'AWS::ApplicationAutoScaling::ScalingPolicy',
      Properties: {
        PolicyName: policy.name,
        PolicyType: 'TargetTrackingScaling',
        ScalingTargetId: { Ref: `${id}Target` },
        TargetTrackingScalingPolicyConfiguration: {
          ...trackingOf(policy),
          PredefinedMetricSpecification: { PredefinedMetricType: utilisationMetric(operation) },
        },
      },
    },
  };
}

export const scalingResources = (blueprint: Blueprint): Fields =>
  Object.assign({}, ...blueprint.lines.map((line) => resourcesOf(blueprint, line)));
