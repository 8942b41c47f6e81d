// The change as Terraform: the arguments to merge into the table's own resource, and the scaling resources.

import { hashText } from '../../base/hash.ts';
import type { ScalingState } from '../../capacity/targets.ts';
import { OPERATIONS, perOperation } from '../../formulas/units.ts';
import { type ScheduledAction, type SuspendedState, scalingResourceId } from '../../model/scaling.ts';
import type { TableInfo } from '../../model/table.ts';
import { scalableDimension, utilisationMetric } from '../calls.ts';
import { type Setup, type Slot, slotOf } from '../setup.ts';
import { needsUnits, throughputOf } from './commands.ts';
import { CLASS_NAME, type ResourceLimits } from './table-calls.ts';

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

/** The blocks that the change sets on the table or a GSI, in either mode. */
function limitBlocks(before: Setup, after: Setup, index: string | null): string[] {
  const [from, to] = [before, after].map((setup) =>
    perOperation((operation) => slotOf(setup, { index, operation, replica: null })),
  );
  const maximums = {
    max_read_request_units: to.read.maximum ?? undefined,
    max_write_request_units: to.write.maximum ?? undefined,
  };
  const warm = { read_units_per_second: to.read.warm ?? undefined, write_units_per_second: to.write.warm ?? undefined };
  return [
    ...(to.read.maximum || to.write.maximum ? block('on_demand_throughput', maximums) : []),
    ...(OPERATIONS.some((operation) => from[operation].warm !== to[operation].warm)
      ? block('warm_throughput', warm)
      : []),
  ];
}

function onDemandTerraform(before: Setup, after: Setup): string[] {
  const { table } = after;
  const removals = table.resources.map(({ index }) =>
    index === null
      ? '# Remove read_capacity and write_capacity.'
      : `# Remove them from the index ${quoted(index)} too.`,
  );
  const limits = table.resources.flatMap(({ index }) => {
    const blocks = limitBlocks(before, after, index);
    return index === null || blocks.length === 0 ? blocks : indexBlock(index, {}, blocks);
  });
  return [
    ...tableBlock(table, { billing_mode: '"PAY_PER_REQUEST"' }, [...removals, ...limits]),
    "# Remove the table's aws_appautoscaling_* resources, and its ignore_changes on capacity.",
  ];
}

const suspendedBlock = (state: SuspendedState): string[] =>
  block('suspended_state', {
    dynamic_scaling_in_suspended: `${state.DynamicScalingInSuspended}`,
    dynamic_scaling_out_suspended: `${state.DynamicScalingOutSuspended}`,
    scheduled_scaling_suspended: `${state.ScheduledScalingSuspended}`,
  });

function scalingBlocks(info: TableInfo, { scaling: before }: Slot, slot: Slot): string[] {
  const { index, operation, replica, scaling: after } = slot;
  if (!after || after === before) return [];
  const { range, policy, schedules: added } = after;
  const isIn = (state: ScalingState, { name }: ScheduledAction): boolean =>
    state.schedules.some((one) => one.name === name);
  const removals = (before?.schedules ?? [])
    .filter((action) => !isIn(after, action))
    .map(({ name }) => `# Remove the aws_appautoscaling_scheduled_action named ${quoted(name)}.`);
  const region = replica ?? info.region ?? '';
  const isGlobal = info.replicaRegions.length > 0;
  const parts = [info.name, ...(index === null ? [] : [index]), operation, ...(isGlobal ? [region] : [])];
  const name = identifier(...parts);
  const where = { region: isGlobal ? quoted(region) : undefined };
  const fields = ['service_namespace', 'resource_id', 'scalable_dimension'];
  const references = Object.fromEntries(fields.map((field) => [field, `aws_appautoscaling_target.${name}.${field}`]));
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
}

function provisionedTerraform(before: Setup, after: Setup): string[] {
  const { table: info } = after;
  const resources = info.resources.map(({ index }) => throughputOf(after, index));
  const capacity = ({ units }: ResourceLimits) => ({ read_capacity: units.read, write_capacity: units.write });
  const [table, ...indexes] = resources;
  const capped = info.resources.filter(({ onDemandMax }) => onDemandMax.read || onDemandMax.write);
  const ignored = ['read_capacity', 'write_capacity', ...(indexes.length > 0 ? ['global_secondary_index'] : [])];
  const mustSetCapacity = after.slots.some((slot) => needsUnits(slotOf(before, slot), slot));
  const homeUnits = (slot: Slot): number | null => slotOf(after, { ...slot, replica: null }).units;
  const followers = after.slots.filter(
    (slot) => slot.operation === 'read' && slot.isFollowing && !slot.scaling && slot.units !== homeUnits(slot),
  );
  const inner = [
    ...followers.map(
      ({ replica, units }) =>
        `# First run the --replica-updates command that keeps ${replica} at ${units} read units, which Terraform cannot set.`,
    ),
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
    ...after.slots.flatMap((slot) => scalingBlocks(info, slotOf(before, slot), slot)),
  ];
}

export function terraformBetween(before: Setup, after: Setup): string {
  if (before.table !== after.table && before.slots.every((slot, i) => slot === after.slots[i]))
    return tableBlock(after.table, { table_class: quoted(CLASS_NAME[after.table.tableClass]) }, []).join('\n');
  return (after.mode === 'on-demand' ? onDemandTerraform : provisionedTerraform)(before, after).join('\n');
}
