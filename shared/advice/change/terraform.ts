// The change as Terraform: the arguments to merge into the table's own resource, and the scaling resources.

import { hashText } from '../../base/hash.ts';
import type { ResourceLimits, ResourceThroughput } from '../../capacity/aws-commands.ts';
import { scalableDimension, utilisationMetric } from '../../capacity/scaling-commands.ts';
import { type ScheduledAction, type SuspendedState, scalingResourceId } from '../../model/scaling.ts';
import type { TableInfo } from '../../model/table.ts';
import type { PlannedLine } from '../plan.ts';
import type { ScalingState } from './scaling.ts';

interface Transition {
  line: PlannedLine;
  before: ScalingState | null;
  after: ScalingState | null;
}

type Values = Record<string, string | number | undefined>;

const quoted = (text: string): string => JSON.stringify(text).replace(/([$%])\{/g, '$1$1{');

/** Names that differ only in characters that an identifier cannot hold still get different identifiers. */
function identifier(...parts: string[]): string {
  const name = parts.join('_');
  return /^[A-Za-z_][\w-]*$/.test(name) ? name : `t_${name.replace(/[^\w-]/g, '_')}_${hashText(name).slice(0, 4)}`;
}

function block(header: string, all: Values, inner: string[] = []): string[] {
  const values = Object.entries(all).filter(([, value]) => value !== undefined);
  const width = Math.max(0, ...values.map(([name]) => name.length));
  const assignments = values.map(([name, value]) => `${name.padEnd(width)} = ${value}`);
  return [`${header} {`, ...[...assignments, ...inner].map((line) => line && `  ${line}`), '}'];
}

const tableBlock = ({ name }: TableInfo, values: Values, inner: string[]): string[] => [
  "# Merge into the table's own resource; its keys and other arguments stay as they are.",
  ...block(`resource "aws_dynamodb_table" "${identifier(name)}"`, { name: quoted(name), ...values }, inner),
];

const indexBlock = (index: string, values: Values, inner: string[] = []): string[] =>
  block('global_secondary_index', { name: quoted(index), ...values }, inner);

export function onDemandTerraform(info: TableInfo, caps: ResourceLimits[]): string {
  const removals = info.resources.map(({ index }) =>
    index === null
      ? '# Remove read_capacity and write_capacity.'
      : `# Remove them from the index ${quoted(index)} too.`,
  );
  const maximums = caps.flatMap(({ index, units }) => {
    const maximum = block('on_demand_throughput', {
      max_read_request_units: units.read,
      max_write_request_units: units.write,
    });
    return index === null ? maximum : indexBlock(index, {}, maximum);
  });
  return [
    ...tableBlock(info, { billing_mode: '"PAY_PER_REQUEST"' }, [...removals, ...maximums]),
    "# Remove the table's aws_appautoscaling_* resources, and its ignore_changes on capacity.",
  ].join('\n');
}

const suspendedBlock = (state: SuspendedState): string[] =>
  block('suspended_state', {
    dynamic_scaling_in_suspended: `${state.DynamicScalingInSuspended}`,
    dynamic_scaling_out_suspended: `${state.DynamicScalingOutSuspended}`,
    scheduled_scaling_suspended: `${state.ScheduledScalingSuspended}`,
  });

function scalingBlocks(info: TableInfo, { line, before, after }: Transition): string[] {
  if (!after) return [];
  const { index, operation } = line;
  const { range, policy } = after;
  const isIn = (state: ScalingState | null, { name }: ScheduledAction): boolean =>
    !!state?.schedules.some((one) => one.name === name);
  const added = line.plan.settings.schedules ?? [];
  const removals = (before?.schedules ?? [])
    .filter((action) => !isIn(after, action))
    .map(({ name }) => `# Remove the aws_appautoscaling_scheduled_action named ${quoted(name)}.`);
  return line.prices.flatMap(({ region }) => {
    const isGlobal = info.replicaRegions.length > 0;
    const parts = [info.name, ...(index === null ? [] : [index]), operation, ...(isGlobal ? [region] : [])];
    const name = identifier(...parts);
    const where = { region: isGlobal ? quoted(region) : undefined };
    const references = Object.fromEntries(
      ['service_namespace', 'resource_id', 'scalable_dimension'].map((field) => [
        field,
        `aws_appautoscaling_target.${name}.${field}`,
      ]),
    );
    const target = block(
      `resource "aws_appautoscaling_target" "${name}"`,
      {
        ...where,
        service_namespace: '"dynamodb"',
        resource_id: quoted(scalingResourceId(info.name, index)),
        scalable_dimension: quoted(scalableDimension(index, operation)),
        min_capacity: range.min,
        max_capacity: range.max,
        // AWS refuses a target until the table is provisioned, and Terraform would otherwise do both at once.
        depends_on: `[aws_dynamodb_table.${identifier(info.name)}]`,
      },
      [
        ...(range.suspended ? suspendedBlock(range.suspended) : []),
        ...(added.length > 0 ? block('lifecycle', { ignore_changes: '[min_capacity]' }) : []),
      ],
    );
    const metric = block('predefined_metric_specification', {
      predefined_metric_type: quoted(utilisationMetric(operation)),
    });
    const tracking =
      policy &&
      block(
        `resource "aws_appautoscaling_policy" "${name}"`,
        { ...where, name: quoted(policy.name), policy_type: '"TargetTrackingScaling"', ...references },
        block('target_tracking_scaling_policy_configuration', { target_value: policy.targetPercent }, metric),
      );
    const actions = added.map((action) =>
      block(
        `resource "aws_appautoscaling_scheduled_action" "${identifier(...parts, action.name)}"`,
        { ...where, name: quoted(action.name), ...references, schedule: quoted(action.schedule) },
        block('scalable_target_action', { min_capacity: action.min }),
      ),
    );
    return [[...removals, ...target], ...(tracking ? [tracking] : []), ...actions].flatMap((lines) => ['', ...lines]);
  });
}

export function provisionedTerraform(
  info: TableInfo,
  resources: ResourceThroughput[],
  transitions: Transition[],
): string {
  const capacity = ({ units }: ResourceThroughput) => ({ read_capacity: units.read, write_capacity: units.write });
  const [table, ...indexes] = resources;
  const capped = info.resources.filter(({ onDemandMax }) => onDemandMax.read || onDemandMax.write);
  const ignored = ['read_capacity', 'write_capacity', ...(indexes.length > 0 ? ['global_secondary_index'] : [])];
  const mustSetCapacity = transitions.some(({ before }) => info.mode === 'on-demand' || !before);
  const inner = [
    ...capped.map(
      ({ index }) =>
        `# Remove the on_demand_throughput block${index === null ? '' : ` of the index ${quoted(index)}`}: AWS refuses it on a provisioned table.`,
    ),
    ...indexes.flatMap((gsi) => indexBlock(gsi.index ?? '', capacity(gsi))),
    mustSetCapacity
      ? '# Leave this out of the first apply, which must set the capacity. Then add it, or every apply fights auto scaling.'
      : '# Without this, every apply fights auto scaling.',
    ...block('lifecycle', { ignore_changes: `[${ignored.join(', ')}]` }),
  ];
  return [
    ...tableBlock(info, { billing_mode: '"PROVISIONED"', ...capacity(table) }, inner),
    ...transitions.flatMap((transition) => scalingBlocks(info, transition)),
  ].join('\n');
}
