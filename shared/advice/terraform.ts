// The change as Terraform: the arguments to merge into the table's own resource, and the scaling resources.

import { hashText } from '../base/hash.ts';
import { type ResourceThroughput, scalableDimension, utilisationMetric } from '../capacity/aws-commands.ts';
import { type ScalingPolicy, type ScalingRange, type SuspendedState, scalingResourceId } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
import type { Line } from './lines.ts';

export interface ScalingPlan {
  line: Line;
  range: ScalingRange;
  /** Null for fixed capacity. */
  policy: ScalingPolicy | null;
}

const quoted = (text: string): string => JSON.stringify(text).replace(/([$%])\{/g, '$1$1{');

/** Names that differ only in characters that an identifier cannot hold still get different identifiers. */
function identifier(...parts: string[]): string {
  const name = parts.join('_');
  return /^[A-Za-z_][\w-]*$/.test(name) ? name : `t_${name.replace(/[^\w-]/g, '_')}_${hashText(name).slice(0, 4)}`;
}

function block(header: string, values: Record<string, string | number>, inner: string[] = []): string[] {
  const width = Math.max(0, ...Object.keys(values).map((name) => name.length));
  const assignments = Object.entries(values).map(([name, value]) => `${name.padEnd(width)} = ${value}`);
  return [`${header} {`, ...[...assignments, ...inner].map((line) => line && `  ${line}`), '}'];
}

const tableBlock = ({ name }: TableInfo, values: Record<string, string | number>, inner: string[]): string[] => [
  "# Merge into the table's own resource; its keys and other arguments stay as they are.",
  ...block(`resource "aws_dynamodb_table" "${identifier(name)}"`, { name: quoted(name), ...values }, inner),
];

export function onDemandTerraform(info: TableInfo): string {
  const indexes = info.resources.flatMap(({ index }) =>
    index === null ? [] : [`# Remove them from the index ${quoted(index)} too.`],
  );
  return [
    ...tableBlock(info, { billing_mode: '"PAY_PER_REQUEST"' }, [
      '# Remove read_capacity and write_capacity.',
      ...indexes,
    ]),
    "# Remove the table's aws_appautoscaling_target and aws_appautoscaling_policy resources, and their ignore_changes.",
  ].join('\n');
}

const suspendedBlock = (state: SuspendedState): string[] =>
  block('suspended_state', {
    dynamic_scaling_in_suspended: `${state.DynamicScalingInSuspended}`,
    dynamic_scaling_out_suspended: `${state.DynamicScalingOutSuspended}`,
    scheduled_scaling_suspended: `${state.ScheduledScalingSuspended}`,
  });

function scalingBlocks(info: TableInfo, { line, range, policy }: ScalingPlan): string[] {
  const { index, operation } = line;
  const { min, max, suspended } = range;
  return line.prices.flatMap(({ region }) => {
    const inRegion = info.replicaRegions.length > 0 ? [region] : [];
    const name = identifier(info.name, ...(index === null ? [] : [index]), operation, ...inRegion);
    const where: Record<string, string> = inRegion.length > 0 ? { region: quoted(region) } : {};
    const target = block(
      `resource "aws_appautoscaling_target" "${name}"`,
      {
        ...where,
        service_namespace: '"dynamodb"',
        resource_id: quoted(scalingResourceId(info.name, index)),
        scalable_dimension: quoted(scalableDimension(index, operation)),
        min_capacity: min,
        max_capacity: max,
        // AWS refuses a target until the table is provisioned, and Terraform would otherwise do both at once.
        depends_on: `[aws_dynamodb_table.${identifier(info.name)}]`,
      },
      suspended ? suspendedBlock(suspended) : [],
    );
    if (!policy) return ['', ...target];
    const references = ['service_namespace', 'resource_id', 'scalable_dimension'].map((field) => [
      field,
      `aws_appautoscaling_target.${name}.${field}`,
    ]);
    const metric = block('predefined_metric_specification', {
      predefined_metric_type: quoted(utilisationMetric(operation)),
    });
    const tracking = block(
      `resource "aws_appautoscaling_policy" "${name}"`,
      {
        ...where,
        name: quoted(policy.name),
        policy_type: '"TargetTrackingScaling"',
        ...Object.fromEntries(references),
      },
      block('target_tracking_scaling_policy_configuration', { target_value: policy.targetPercent }, metric),
    );
    return ['', ...target, '', ...tracking];
  });
}

export function provisionedTerraform(info: TableInfo, resources: ResourceThroughput[], plans: ScalingPlan[]): string {
  const capacity = ({ units }: ResourceThroughput) => ({ read_capacity: units.read, write_capacity: units.write });
  const [table, ...indexes] = resources;
  const ignored = ['read_capacity', 'write_capacity', ...(indexes.length > 0 ? ['global_secondary_index'] : [])];
  const inner = [
    ...indexes.flatMap((gsi) => block('global_secondary_index', { name: quoted(gsi.index ?? ''), ...capacity(gsi) })),
    info.mode === 'on-demand'
      ? '# Leave this out of the first apply, which must set the capacity. Then add it, or every apply fights auto scaling.'
      : '# Without this, every apply fights auto scaling.',
    ...block('lifecycle', { ignore_changes: `[${ignored.join(', ')}]` }),
  ];
  return [
    ...tableBlock(info, { billing_mode: '"PROVISIONED"', ...capacity(table) }, inner),
    ...plans.flatMap((plan) => scalingBlocks(info, plan)),
  ].join('\n');
}
