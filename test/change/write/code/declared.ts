// What a CloudFormation template declares, in a form that does not depend on who wrote the template.

const byName = (list, name) => (list ?? []).toSorted((a, b) => a[name].localeCompare(b[name]));

const ofType = ({ Resources }, type) => Object.entries(Resources).filter(([, { Type }]) => Type.includes(type));

export function tableIn(template) {
  const [[id, { Properties, ...resource }]] = ofType(template, 'AWS::DynamoDB::');
  const { AttributeDefinitions, Replicas, BillingMode = 'PROVISIONED', ...rest } = Properties;
  const sorted = {
    AttributeDefinitions: byName(AttributeDefinitions, 'AttributeName'),
    Replicas: byName(Replicas, 'Region'),
  };
  return { id, ...resource, BillingMode, ...rest, ...sorted };
}

/** By index and operation, such as "null write". */
export function targetsIn(template) {
  const policies = ofType(template, 'ScalingPolicy').map(([, { Properties }]) => Properties);
  const targets = ofType(template, 'ScalableTarget').map(([id, { Properties }]) => {
    const { ResourceId, RoleARN, ScheduledActions, ...rest } = Properties;
    const index = /\/index\/([^"]+)/.exec(JSON.stringify(ResourceId))?.[1] ?? null;
    const { ScalingTargetId, ...policy } = policies.find((one) => one.ScalingTargetId.Ref === id) ?? {};
    const actions = (ScheduledActions ?? []).map((one) => ({
      ...one,
      EndTime: one.EndTime && Date.parse(one.EndTime),
    }));
    return [`${index} ${/Read/.test(rest.ScalableDimension) ? 'read' : 'write'}`, { ...rest, ...policy, actions }];
  });
  return Object.fromEntries(targets);
}

/** Each line of the advised plan in one Region, as `settingsIn` gives them. */
export const plannedSettings = ({ plan }) =>
  Object.fromEntries(
    plan.flatMap((one) =>
      ['read', 'write'].map((operation) => {
        const { min, max, targetPercent, schedules = [] } = one[operation];
        return [
          `${one.index} ${operation}`,
          [min, max, targetPercent, schedules.map(({ schedule, min }) => [schedule, min])],
        ];
      }),
    ),
  );

export function settingsIn(template) {
  const [table, targets] = [tableIn(template), targetsIn(template)];
  const lines = [table, ...(table.GlobalSecondaryIndexes ?? [])].flatMap(
    ({ IndexName = null, ProvisionedThroughput }) =>
      ['Read', 'Write'].map((word) => {
        const key = `${IndexName} ${word.toLowerCase()}`;
        const [units, target] = [ProvisionedThroughput[`${word}CapacityUnits`], targets[key]];
        if (!target) return [key, [units, units, null, []]];
        const actions = target.actions.map((one) => [one.Schedule, one.ScalableTargetAction.MinCapacity]);
        const percent = target.TargetTrackingScalingPolicyConfiguration?.TargetValue ?? null;
        return [key, [target.MinCapacity, target.MaxCapacity, percent, actions]];
      }),
  );
  return Object.fromEntries(lines);
}
