// The DynamoDB calls that change a table's capacity. tablewise prints them and never runs them.

import type { TableClass } from '../../formulas/prices.ts';
import type { CapacityMode } from '../../formulas/switch-rule.ts';
import { OPERATIONS, type PerOperation } from '../../formulas/units.ts';
import type { Command } from '../../model/command.ts';
import { OPERATION_WORD } from '../../model/metrics.ts';
import type { TableInfo } from '../../model/table.ts';
import { describeCommand, dynamodb, type TablePlace } from '../calls.ts';
import type { Slot } from '../setup.ts';

export const shorthand = (values: object): string =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');

const whileUpdating = (table: TablePlace, query: string): Command => ({
  calls: describeCommand(table, query).calls.map((call) => ({ ...call, whileItPrints: 'UPDATING' })),
});

/** The CLI's waiter looks only at the table's status, which stays ACTIVE while a GSI changes. */
export const waitCommands = (table: TableInfo): Command[] => [
  dynamodb(table, ['wait', 'table-exists']),
  ...(table.resources.length > 1 ? [whileUpdating(table, 'Table.GlobalSecondaryIndexes[].IndexStatus')] : []),
];

/** The table stays ACTIVE while it warms. */
export const waitUntilWarm = (table: TablePlace): Command =>
  whileUpdating(table, '[Table.WarmThroughput.Status, Table.GlobalSecondaryIndexes[].WarmThroughput.Status][]');

export interface ResourceLimits {
  index: string | null;
  /** An operation that is left out stays as it is. */
  units: Partial<PerOperation<number>>;
}

/** Each is an option for the table, a field for a GSI, and in both a name for its units. */
const LIMITS = {
  // A switch to provisioned is refused unless it covers every GSI.
  units: ['--provisioned-throughput', 'ProvisionedThroughput', (word: string) => `${word}CapacityUnits`],
  // A maximum of -1 removes it. AWS refuses this on a provisioned table.
  maximum: ['--on-demand-throughput', 'OnDemandThroughput', (word: string) => `Max${word}RequestUnits`],
  // AWS takes this only in a call of its own.
  warm: ['--warm-throughput', 'WarmThroughput', (word: string) => `${word}UnitsPerSecond`],
} as const;

/** The options of one update that sets a limit on the table and its GSIs. */
export function limitOptions(limit: keyof typeof LIMITS, resources: readonly ResourceLimits[]): string[] {
  const [option, field, nameOf] = LIMITS[limit];
  const valuesOf = ({ units }: ResourceLimits): object =>
    Object.fromEntries(OPERATIONS.map((operation) => [nameOf(OPERATION_WORD[operation]), units[operation]]));
  const own = resources.find(({ index }) => index === null);
  const indexes = resources.filter((one) => one !== own);
  const updates = indexes.map((gsi) => ({ Update: { IndexName: gsi.index, [field]: valuesOf(gsi) } }));
  return [
    ...(own ? [option, shorthand(valuesOf(own))] : []),
    ...(updates.length > 0 ? ['--global-secondary-index-updates', JSON.stringify(updates)] : []),
  ];
}

export function replicaReadsOptions({ index, replica, units }: Slot): string[] {
  const override = { ProvisionedThroughputOverride: { ReadCapacityUnits: units ?? 1 } };
  const own = index === null ? override : { GlobalSecondaryIndexes: [{ IndexName: index, ...override }] };
  return ['--replica-updates', JSON.stringify([{ Update: { RegionName: replica, ...own } }])];
}

export const BILLING_NAME: Record<CapacityMode, string> = {
  'on-demand': 'PAY_PER_REQUEST',
  provisioned: 'PROVISIONED',
};

export const CLASS_NAME: Record<TableClass, string> = {
  standard: 'STANDARD',
  'infrequent-access': 'STANDARD_INFREQUENT_ACCESS',
};

export const classOptions = (replica: string | null, to: TableClass): string[] =>
  replica === null
    ? ['--table-class', CLASS_NAME[to]]
    : ['--replica-updates', JSON.stringify([{ Update: { RegionName: replica, TableClassOverride: CLASS_NAME[to] } }])];
