// How a table and its scaling are named to the AWS CLI, and the commands that change no capacity and so need no gate.

import { when } from '../base/lists.ts';
import type { Operation } from '../formulas/units.ts';
import { type Command, commandIn, nameOption } from '../model/command.ts';
import { OPERATION_WORD } from '../model/metrics.ts';
import { type LineKey, scalingResourceId } from '../model/scaling.ts';
import type { TableInfo, TableRef } from '../model/table.ts';
export type TablePlace = Pick<TableRef, 'name' | 'region'>;

export const dynamodb = (table: TablePlace, action: string[], ...options: string[]): Command =>
  commandIn(table.region, 'aws', 'dynamodb', ...action, ...nameOption('--table-name', table.name), ...options);

export const scalableDimension = (index: string | null, operation: Operation): string =>
  `dynamodb:${index === null ? 'table' : 'index'}:${OPERATION_WORD[operation]}CapacityUnits`;

export const utilisationMetric = (operation: Operation): string =>
  `DynamoDB${OPERATION_WORD[operation]}CapacityUtilization`;

/** Auto scaling has a target for each operation on a table or GSI, in each Region. */
type TargetPlace = TablePlace & Pick<LineKey, 'index' | 'operation'>;

export function autoScaling(target: TargetPlace, action: string, ...options: (string | number)[]): Command {
  const { name, region, index, operation } = target;
  const resource = ['--service-namespace', 'dynamodb', '--resource-id', scalingResourceId(name, index)];
  const dimension = ['--scalable-dimension', scalableDimension(index, operation)];
  return commandIn(region, 'aws', 'application-autoscaling', action, ...resource, ...dimension, ...options);
}

export const describeCommand = (table: TablePlace, query: string): Command =>
  dynamodb(table, ['describe-table'], '--query', query, '--output', 'text');

export const describeScalingCommand = (
  table: TablePlace,
  what: 'scaling-activities' | 'scheduled-actions',
  index: string | null,
  operation: Operation,
): Command => autoScaling({ ...table, index, operation }, `describe-${what}`);

export const contributorInsightsCommand = (table: TablePlace, index: string | null): Command =>
  dynamodb(
    table,
    ['update-contributor-insights'],
    ...(index === null ? [] : nameOption('--index-name', index)),
    ...['--contributor-insights-action', 'ENABLE', '--contributor-insights-mode', 'THROTTLED_KEYS'],
  );

export const streamCommand = (table: TablePlace): Command =>
  dynamodb(table, ['update-table'], '--stream-specification', 'StreamEnabled=true,StreamViewType=NEW_AND_OLD_IMAGES');

/** No bucket can have this name, so the commands do nothing until it is replaced. */
const BUCKET = '<your-bucket>';

/** An export needs point-in-time recovery, which is paid for. So the bucket is tried first, and must be the account's own. */
export function exportCommands({ name, region, account, arn }: TableInfo, hasPitr: boolean): Command[] {
  if (!arn || !account) return [];
  const recovery = ['--point-in-time-recovery-specification', 'PointInTimeRecoveryEnabled=true'];
  const target = ['--s3-bucket', BUCKET, '--s3-bucket-owner', account, ...nameOption('--s3-prefix', name)];
  return [
    commandIn(region, 'aws', 's3api', 'head-bucket', '--bucket', BUCKET, '--expected-bucket-owner', account),
    ...when(!hasPitr, dynamodb({ name, region }, ['update-continuous-backups'], ...recovery)),
    commandIn(region, 'aws', 'dynamodb', 'export-table-to-point-in-time', '--table-arn', arn, ...target),
  ];
}

const SETTING_ACTION = /^(update-table|(de)?register-scalable-target|(put|delete)-(scaling-policy|scheduled-action))$/;

/** Whether it sets something that code can declare. */
export const changesSettings = ({ calls }: Command): boolean => calls.some(({ args }) => SETTING_ACTION.test(args[2]));
