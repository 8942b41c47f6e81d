// A table's auto scaling in Terraform, and what keeps an apply from fighting it.

import { when } from '../../../base/lists.ts';
import { shortTime } from '../../../base/time.ts';
import { scalingResourceId } from '../../../model/scaling.ts';
import { scalableDimension, utilisationMetric } from '../../calls.ts';
import { type Blueprint, type Declared, isGlobal, isMoving } from './blueprint.ts';
import { block, quoted } from './hcl.ts';
import { identifier } from './names.ts';

const timestamp = (ms: number | undefined): string | null => (ms ? quoted(shortTime(ms)) : null);

/** Each resource is one list of lines. */
export function scalingBlocks(blueprint: Blueprint, { index, operation, replica, scaling }: Declared): string[][] {
  if (!scaling) return [];
  const { range, policy, schedules } = scaling;
  const region = replica ?? blueprint.sites[0].region;
  const parts = [blueprint.name, ...(index === null ? [] : [index]), operation, ...when(isGlobal(blueprint), region)];
  const name = identifier(...parts);
  const where = { region: isGlobal(blueprint) ? quoted(region) : null };
  const fields = ['service_namespace', 'resource_id', 'scalable_dimension'];
  const references = Object.fromEntries(fields.map((field) => [field, `aws_appautoscaling_target.${name}.${field}`]));
  const moved = (['min', 'max'] as const).filter((bound) => schedules.some((action) => action[bound] !== undefined));
  const target = block(
    `resource "aws_appautoscaling_target" "${name}"`,
    {
      ...where,
      service_namespace: '"dynamodb"',
      resource_id: quoted(scalingResourceId(blueprint.name, index)),
      scalable_dimension: quoted(scalableDimension(index, operation)),
      min_capacity: range.min,
      max_capacity: range.max,
      // AWS refuses a target until the table is provisioned, and Terraform would otherwise do both at once.
      depends_on: `[aws_dynamodb_table.${identifier(blueprint.name)}]`,
    },
    [
      ...block('suspended_state', {
        dynamic_scaling_in_suspended: range.suspended?.DynamicScalingInSuspended,
        dynamic_scaling_out_suspended: range.suspended?.DynamicScalingOutSuspended,
        scheduled_scaling_suspended: range.suspended?.ScheduledScalingSuspended,
      }),
      ...block('lifecycle', {
        ignore_changes: moved.length > 0 ? `[${moved.map((bound) => `${bound}_capacity`).join(', ')}]` : null,
      }),
    ],
  );
  const tracking =
    policy &&
    block(
      `resource "aws_appautoscaling_policy" "${name}"`,
      { ...where, name: quoted(policy.name), policy_type: '"TargetTrackingScaling"', ...references },
      block(
        'target_tracking_scaling_policy_configuration',
        {
          target_value: policy.targetPercent,
          disable_scale_in: policy.options?.DisableScaleIn,
          scale_in_cooldown: policy.options?.ScaleInCooldown,
          scale_out_cooldown: policy.options?.ScaleOutCooldown,
        },
        block('predefined_metric_specification', { predefined_metric_type: quoted(utilisationMetric(operation)) }),
      ),
    );
  const actions = schedules.map((action) =>
    block(
      `resource "aws_appautoscaling_scheduled_action" "${identifier(...parts, action.name)}"`,
      {
        ...{ ...where, name: quoted(action.name), ...references, schedule: quoted(action.schedule) },
        timezone: action.timeZone ? quoted(action.timeZone) : null,
        start_time: timestamp(action.startMs),
        end_time: timestamp(action.endMs),
      },
      block('scalable_target_action', { min_capacity: action.min, max_capacity: action.max }),
    ),
  );
  return [target, ...(tracking ? [tracking] : []), ...actions];
}

const liveName = ({ name }: Blueprint): string => identifier(name, 'indexes');

/** A scaled GSI states the capacity that it has, and the declared one only while it has none. */
export const indexCapacity = (blueprint: Blueprint, line: Declared): string | number | null =>
  isMoving(line)
    ? `try(local.${liveName(blueprint)}[${quoted(line.index ?? '')}].${line.operation}_capacity, ${line.units})`
    : line.units;

/**
 * The provider holds a table's GSIs as one set, so ignore_changes can name only all of every index, and then hides a
 * new index or projection. So their capacity is read from the table, if that exists.
 */
export function liveIndexBlocks(blueprint: Blueprint): string[][] {
  const scaled = blueprint.lines.filter((line) => line.index !== null && !line.replica && isMoving(line));
  if (scaled.length === 0) return [];
  const [id, name] = [identifier(blueprint.name), quoted(blueprint.name)];
  const mustSet = !blueprint.isSwitch && scaled.some(({ isResized }) => isResized);
  return [
    [
      '# Scaled indexes take their capacity from the live table, so an apply leaves it alone and still sees other edits.',
      `data "aws_dynamodb_tables" "${id}" {}`,
    ],
    block(`data "aws_dynamodb_table" "${id}"`, {
      count: `contains(data.aws_dynamodb_tables.${id}.names, ${name}) ? 1 : 0`,
      name,
    }),
    block('locals', {}, [
      ...when(mustSet, '# Make this {} for the first apply, which must set the capacity.'),
      `${liveName(blueprint)} = {`,
      `  for index in flatten(data.aws_dynamodb_table.${id}[*].global_secondary_index) :`,
      '  index.name => index if index.write_capacity > 0',
      '}',
    ]),
  ];
}
