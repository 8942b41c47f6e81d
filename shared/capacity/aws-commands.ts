// The AWS CLI commands that findings and advice offer. tablewise prints them and never runs them.

import { shellCommand } from '../base/text.ts';
import type { Operation, PerOperation } from '../formulas/units.ts';
import { OPERATION_WORD } from '../model/metrics.ts';
import { type ScalingPolicy, type ScalingRange, scalingResourceId } from '../model/scaling.ts';
import { regionFlag, type TableRef } from '../model/table.ts';

type Table = Pick<TableRef, 'name' | 'region'>;

const dynamodb = (table: Table, action: string[], ...options: string[]): string =>
  shellCommand('aws', 'dynamodb', ...action, '--table-name', table.name, ...options, ...regionFlag(table));

const throughput = ({ read, write }: PerOperation<number>) => ({ ReadCapacityUnits: read, WriteCapacityUnits: write });

const shorthand = (values: object): string =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');

const indexUpdates = (updates: object[]): string[] =>
  updates.length ? ['--global-secondary-index-updates', JSON.stringify(updates.map((Update) => ({ Update })))] : [];

export const onDemandCommand = (table: Table): string =>
  dynamodb(table, ['update-table'], '--billing-mode', 'PAY_PER_REQUEST');

export const waitCommand = (table: Table): string => dynamodb(table, ['wait', 'table-exists']);

export interface ResourceThroughput {
  index: string | null;
  units: PerOperation<number>;
}

/** One call for the table and its GSIs. A switch to provisioned is refused unless it covers every GSI. */
export function provisionCommand(table: Table, resources: ResourceThroughput[], isSwitch: boolean): string {
  const own = resources.find(({ index }) => index === null);
  const indexes = resources.filter((resource) => resource !== own);
  return dynamodb(
    table,
    ['update-table'],
    ...(isSwitch ? ['--billing-mode', 'PROVISIONED'] : []),
    ...(own ? ['--provisioned-throughput', shorthand(throughput(own.units))] : []),
    ...indexUpdates(
      indexes.map(({ index, units }) => ({ IndexName: index, ProvisionedThroughput: throughput(units) })),
    ),
  );
}

export const throughputCommand = (table: Table, index: string | null, units: PerOperation<number>): string =>
  provisionCommand(table, [{ index, units }], false);

export function onDemandMaxCommand(table: Table, index: string | null, operation: Operation, units: number): string {
  const maximum = { [`Max${OPERATION_WORD[operation]}RequestUnits`]: units };
  const options =
    index === null
      ? ['--on-demand-throughput', shorthand(maximum)]
      : indexUpdates([{ IndexName: index, OnDemandThroughput: maximum }]);
  return dynamodb(table, ['update-table'], ...options);
}

export function replicaReadsCommand(
  table: Table,
  index: string | null,
  RegionName: string,
  ReadCapacityUnits: number,
): string {
  const override = { ProvisionedThroughputOverride: { ReadCapacityUnits } };
  const Update = {
    RegionName,
    ...(index === null ? override : { GlobalSecondaryIndexes: [{ IndexName: index, ...override }] }),
  };
  return dynamodb(table, ['update-table'], '--replica-updates', JSON.stringify([{ Update }]));
}

export const contributorInsightsCommand = (table: Table, index: string | null): string =>
  dynamodb(
    table,
    ['update-contributor-insights'],
    ...(index === null ? [] : ['--index-name', index]),
    ...['--contributor-insights-action', 'ENABLE', '--contributor-insights-mode', 'THROTTLED_KEYS'],
  );

export const scalableDimension = (index: string | null, operation: Operation): string =>
  `dynamodb:${index === null ? 'table' : 'index'}:${OPERATION_WORD[operation]}CapacityUnits`;

export const utilisationMetric = (operation: Operation): string =>
  `DynamoDB${OPERATION_WORD[operation]}CapacityUtilization`;

const autoScaling = (
  table: Table,
  action: string,
  index: string | null,
  operation: Operation,
  ...options: (string | number)[]
): string =>
  shellCommand(
    ...['aws', 'application-autoscaling', action, '--service-namespace', 'dynamodb'],
    ...[
      '--resource-id',
      scalingResourceId(table.name, index),
      '--scalable-dimension',
      scalableDimension(index, operation),
    ],
    ...options,
    ...regionFlag(table),
  );

export const scalingRangeCommand = (
  table: Table,
  index: string | null,
  operation: Operation,
  { min, max, suspended }: ScalingRange,
): string =>
  autoScaling(
    table,
    'register-scalable-target',
    index,
    operation,
    ...['--min-capacity', min, '--max-capacity', max],
    ...(suspended ? ['--suspended-state', shorthand(suspended)] : []),
  );

export const scalingPolicyCommand = (
  table: Table,
  index: string | null,
  operation: Operation,
  policy: ScalingPolicy,
): string =>
  autoScaling(
    table,
    'put-scaling-policy',
    index,
    operation,
    ...[
      '--policy-name',
      policy.name,
      '--policy-type',
      'TargetTrackingScaling',
      '--target-tracking-scaling-policy-configuration',
    ],
    JSON.stringify({
      TargetValue: policy.targetPercent,
      PredefinedMetricSpecification: { PredefinedMetricType: utilisationMetric(operation) },
      ...policy.options,
    }),
  );

/** This also deletes the target's policies and scheduled actions. */
export const deregisterCommand = (table: Table, index: string | null, operation: Operation): string =>
  autoScaling(table, 'deregister-scalable-target', index, operation);
