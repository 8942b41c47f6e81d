// The change as Terraform that declares the whole table.

import { when } from '../../../base/lists.ts';
import type { IndexSchema, KeySchema } from '../../../formulas/write-cost.ts';
import { BILLING_NAME, CLASS_NAME } from '../table-calls.ts';
import { type Blueprint, isGlobal, isMoving, linesAt } from './blueprint.ts';
import { editsOf, type Vocabulary, type Written } from './edits.ts';
import { type Arguments, block, quoted } from './hcl.ts';
import { identifier } from './names.ts';
import { heading, type Notes } from './notes.ts';
import { indexCapacity, liveIndexBlocks, scalingBlocks } from './terraform-scaling.ts';

const WORDS: Vocabulary = {
  resource: 'aws_dynamodb_table',
  equals: ' = ',
  mode: (mode) => `billing_mode = "${BILLING_NAME[mode]}"`,
  tableClass: (to) => `table_class = "${CLASS_NAME[to]}"`,
  units: (operation) => `${operation}_capacity`,
  throughput: 'read_capacity and write_capacity',
  maximum: (operation) => `max_${operation}_request_units`,
  maximums: 'on_demand_throughput',
  warm: (operation) => `warm_throughput.${operation}_units_per_second`,
  scaling: () => 'aws_appautoscaling_target',
  range: ['min_capacity', 'max_capacity'],
  target: 'target_value',
  policy: 'aws_appautoscaling_policy',
  schedule: 'aws_appautoscaling_scheduled_action',
  suspension: 'suspended_state',
};

const quotedIfAny = (text: string | null | undefined): string | null => (text ? quoted(text) : null);

const keyArguments = ({ partitionKey, sortKey }: KeySchema): Arguments => ({
  hash_key: quotedIfAny(partitionKey[0]),
  range_key: quotedIfAny(sortKey[0]),
});

const projectionArguments = ({ projection, nonKeyAttributes }: IndexSchema): Arguments => ({
  projection_type: quoted(projection),
  non_key_attributes: nonKeyAttributes.length > 0 ? `[${nonKeyAttributes.map(quoted).join(', ')}]` : null,
});

function limitBlocks(blueprint: Blueprint, index: string | null): string[] {
  const { read, write } = linesAt(blueprint, index);
  return [
    ...block('on_demand_throughput', { max_read_request_units: read.maximum, max_write_request_units: write.maximum }),
    ...block('warm_throughput', { read_units_per_second: read.warm, write_units_per_second: write.warm }),
  ];
}

function globalIndexBlock(blueprint: Blueprint, index: IndexSchema): string[] {
  const { name, partitionKey, sortKey } = index;
  const { read, write } = linesAt(blueprint, name);
  const isCompound = partitionKey.length > 1 || sortKey.length > 1;
  const keyBlocks = (keys: string[], type: string): string[] =>
    isCompound
      ? keys.flatMap((key) => block('key_schema', { attribute_name: quoted(key), key_type: quoted(type) }))
      : [];
  return block(
    'global_secondary_index',
    {
      ...{ name: quoted(name), ...(isCompound ? {} : keyArguments(index)), ...projectionArguments(index) },
      read_capacity: indexCapacity(blueprint, read),
      write_capacity: indexCapacity(blueprint, write),
    },
    [...keyBlocks(partitionKey, 'HASH'), ...keyBlocks(sortKey, 'RANGE'), ...limitBlocks(blueprint, name)],
  );
}

const localIndexBlock = (index: IndexSchema): string[] =>
  block('local_secondary_index', {
    name: quoted(index.name),
    range_key: quoted(index.sortKey[0] ?? ''),
    ...projectionArguments(index),
  });

/** Only capacity that something else moves is ignored, so that a later edit to fixed capacity is applied. */
function lifecycleBlock(blueprint: Blueprint): string[] {
  const scaled = Object.values(linesAt(blueprint, null)).filter(isMoving);
  const ignoring = [
    scaled.some(({ isResized }) => isResized)
      ? '# Leave this out of the first apply, which must set the capacity. Then add it, or every apply fights auto scaling.'
      : '# Without this, every apply fights auto scaling.',
    `ignore_changes = [${scaled.map(({ operation }) => `${operation}_capacity`).join(', ')}]`,
  ];
  return block('lifecycle', { prevent_destroy: true }, scaled.length > 0 ? ignoring : []);
}

function tableBlock(blueprint: Blueprint): string[] {
  const { name, mode, attributes, streamView, isProtected, isStronglyConsistent, witnessRegion } = blueprint;
  const [{ tableClass, isReclassed, kmsKey }, ...replicas] = blueprint.sites;
  const { read, write } = linesAt(blueprint, null);
  const own = {
    name: quoted(name),
    billing_mode: quoted(BILLING_NAME[mode]),
    read_capacity: read.units,
    write_capacity: write.units,
    ...keyArguments(blueprint),
    stream_enabled: streamView ? true : null,
    stream_view_type: quotedIfAny(streamView),
    table_class: isReclassed || tableClass !== 'standard' ? quoted(CLASS_NAME[tableClass]) : null,
    deletion_protection_enabled: isProtected || null,
  };
  return block(`resource "aws_dynamodb_table" "${identifier(name)}"`, own, [
    ...limitBlocks(blueprint, null),
    ...attributes.flatMap((one) => block('attribute', { name: quoted(one.name), type: quoted(one.type) })),
    ...blueprint.globalIndexes.flatMap((index) => globalIndexBlock(blueprint, index)),
    ...blueprint.localIndexes.flatMap(localIndexBlock),
    ...(kmsKey ? block('server_side_encryption', { enabled: true, kms_key_arn: quoted(kmsKey) }) : []),
    ...replicas.flatMap((site) =>
      block('replica', {
        region_name: quoted(site.region),
        kms_key_arn: quotedIfAny(site.kmsKey),
        consistency_mode: isStronglyConsistent ? '"STRONG"' : null,
      }),
    ),
    ...block('global_table_witness', { region_name: quotedIfAny(witnessRegion) }),
    ...lifecycleBlock(blueprint),
  ]);
}

function notesOf(blueprint: Blueprint): Notes {
  const { lines, sites } = blueprint;
  const ownReads = lines.filter(
    ({ operation, replica, index, scaling, units, was }) =>
      operation === 'read' &&
      replica &&
      !scaling &&
      units !== linesAt(blueprint, index).read.units &&
      (was.isFollowing || units !== was.units),
  );
  return [
    "Merge this into the table's own resources.",
    'Keep their addresses, and the name and keys: a change to any of them replaces the table. Take out any ignore_changes on capacity or on indexes that is not here.',
    isGlobal(blueprint) &&
      'If your replicas are aws_dynamodb_table_replica resources, keep those in place of the replica blocks.',
    ...ownReads.map(
      ({ replica, index, units }) =>
        `First run the --replica-updates command that keeps ${index === null ? '' : `${index} in `}${replica} at ${units} read units, which Terraform cannot set.`,
    ),
    ...when(
      sites.some(({ replica, isReclassed }) => replica && isReclassed),
      'A replica block has no class. Where a replica has its own, set table_class_override or run its --replica-updates command.',
    ),
  ];
}

export function terraformOf(blueprint: Blueprint): Written {
  const edits = editsOf(blueprint, WORDS);
  const rest = [...liveIndexBlocks(blueprint), ...blueprint.lines.flatMap((line) => scalingBlocks(blueprint, line))];
  const lines = [
    ...heading('#', blueprint, edits, notesOf(blueprint)),
    ...tableBlock(blueprint),
    ...rest.flatMap((one) => ['', ...one]),
  ];
  return { edits, lines };
}
