// The change as a CDK app in TypeScript, which declares the whole table and synthesises as it is.

import { when } from '../../../base/lists.ts';
import { shortTime } from '../../../base/time.ts';
import { OPERATION_WORD } from '../../../model/metrics.ts';
import type { ScalingPolicy, ScheduledAction, SuspendedState } from '../../../model/scaling.ts';
import { BILLING_NAME } from '../table-calls.ts';
import { type Blueprint, type Declared, isGlobal } from './blueprint.ts';
import { classMember, globalTableProps, indexProps, tableProps, throughputProps } from './cdk-props.ts';
import { editsOf, type Vocabulary, type Written } from './edits.ts';
import { asGlobalTable, globalNotes } from './global.ts';
import { type CodeValue, called, type Fields, named, scriptLines, singleQuoted } from './literal.ts';
import { lineId, tableId } from './names.ts';
import { heading, type Notes, targetNotes } from './notes.ts';

const scalingMethod = ({ index, operation }: Declared): string =>
  `autoScale${index === null ? '' : 'GlobalSecondaryIndex'}${OPERATION_WORD[operation]}Capacity`;

const WORDS: Vocabulary = {
  resource: 'dynamodb.Table',
  equals: ': ',
  mode: (mode) => `billingMode: BillingMode.${BILLING_NAME[mode]}`,
  tableClass: (to) => `tableClass: ${classMember(to)}`,
  units: (operation) => `${operation}Capacity`,
  throughput: 'readCapacity and writeCapacity',
  maximum: (operation) => `max${OPERATION_WORD[operation]}RequestUnits`,
  maximums: 'maxReadRequestUnits and maxWriteRequestUnits',
  warm: (operation) => `warmThroughput.${operation}UnitsPerSecond`,
  scaling: scalingMethod,
  range: ['minCapacity', 'maxCapacity'],
  target: 'targetUtilizationPercent',
  policy: 'scaleOnUtilization',
  schedule: 'scaleOnSchedule',
  suspension: 'suspendedState',
};

const GLOBAL_WORDS: Vocabulary = {
  ...WORDS,
  resource: 'dynamodb.TableV2',
  mode: (mode) => `billing: Billing.${mode === 'on-demand' ? 'onDemand' : 'provisioned'}`,
  scaling: () => 'Capacity.autoscaled',
  suspension: null,
};

const statement = (value: CodeValue, lead = ''): string[] => scriptLines(lead, value, ';');

const seconds = (value: number | null | undefined): CodeValue =>
  value == null ? null : called('cdk.Duration.seconds', value);

const policyProps = ({ name, targetPercent, options }: ScalingPolicy): Fields => ({
  targetUtilizationPercent: targetPercent,
  policyName: name,
  disableScaleIn: options?.DisableScaleIn,
  scaleInCooldown: seconds(options?.ScaleInCooldown),
  scaleOutCooldown: seconds(options?.ScaleOutCooldown),
});

const scheduleProps = ({ schedule, timeZone, startMs, endMs, min, max }: ScheduledAction): Fields => ({
  schedule: called('cdk.aws_applicationautoscaling.Schedule.expression', schedule),
  timeZone: timeZone ? called('cdk.TimeZone.of', timeZone) : null,
  startTime: startMs ? called('new Date', shortTime(startMs)) : null,
  endTime: endMs ? called('new Date', shortTime(endMs)) : null,
  minCapacity: min,
  maxCapacity: max,
});

/** The table's construct has no prop for it, so it is set on the resource underneath. */
const suspension = ({ index, operation }: Declared, state: SuspendedState): string[] => [
  `for (const part of table.node.findChild(${singleQuoted(`${index ?? ''}${OPERATION_WORD[operation]}Scaling`)}).node.findAll())`,
  '  if (part instanceof cdk.aws_applicationautoscaling.CfnScalableTarget)',
  ...statement(called('part.addPropertyOverride', 'SuspendedState', { ...state })).map((line) => `    ${line}`),
];

function scalingStatements(blueprint: Blueprint, line: Declared): string[] {
  if (!line.scaling) return [];
  const { range, policy, schedules } = line.scaling;
  const name = `scale${lineId({ ...blueprint, logicalId: '' }, line)}s`;
  const bounds = { minCapacity: range.min, maxCapacity: range.max };
  const isUsed = policy || schedules.length > 0;
  return [
    ...statement(called(`table.${scalingMethod(line)}`, line.index, bounds), isUsed ? `const ${name} = ` : ''),
    ...(policy ? statement(called(`${name}.scaleOnUtilization`, policyProps(policy))) : []),
    ...schedules.flatMap((action) => statement(called(`${name}.scaleOnSchedule`, action.name, scheduleProps(action)))),
    ...(range.suspended ? suspension(line, range.suspended) : []),
  ];
}

const tableStatements = (blueprint: Blueprint): string[] => [
  ...blueprint.globalIndexes.flatMap((index) =>
    statement(
      called('table.addGlobalSecondaryIndex', {
        ...indexProps(blueprint, index),
        ...throughputProps(blueprint, index.name),
      }),
    ),
  ),
  ...blueprint.localIndexes.flatMap((index) =>
    statement(called('table.addLocalSecondaryIndex', indexProps(blueprint, index))),
  ),
  ...blueprint.lines.flatMap((line) => scalingStatements(blueprint, line)),
];

const notesOf = (blueprint: Blueprint, construct: string): Notes => [
  "Merge this into the table's own construct. The stack here only lets it synthesise: do not deploy it.",
  `Keep your construct's id and scope, its tableName (or the lack of one) and keys, and its class even if that is not ${construct}. A change to any of them can replace the table, so read "cdk diff" first.`,
  ...(isGlobal(blueprint) ? globalNotes(blueprint) : targetNotes(blueprint, 'edit the calls that you have')),
  isGlobal(blueprint) &&
    blueprint.lines.some(({ scaling }) => Object.values(scaling?.policy?.options ?? {}).some(Boolean)) &&
    'This type cannot hold the cooldowns, or the ban on scaling in, of the policies that do not change. Keep any override that sets them.',
];

export function cdkOf(given: Blueprint): Written {
  const [blueprint, words, propsOf] = isGlobal(given)
    ? [asGlobalTable(given), GLOBAL_WORDS, globalTableProps]
    : [given, WORDS, tableProps];
  const { logicalId, sites } = blueprint;
  const edits = editsOf(blueprint, words);
  // Without its hash, the CDK's logical id is that of a construct at the top of its stack.
  const id = tableId(blueprint).replace(/(.)[0-9A-F]{8}$/, '$1');
  const lines = [
    ...heading('//', given, edits, notesOf(given, words.resource)),
    "import * as cdk from 'aws-cdk-lib';",
    "import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';",
    '',
    ...statement(
      called('new cdk.Stack', called('new cdk.App'), 'Example', { env: { region: sites[0].region || null } }),
      'const stack = ',
    ),
    ...statement(called(`new ${words.resource}`, named('stack'), id, propsOf(blueprint)), 'const table = '),
    ...when(logicalId, 'if (table.node.defaultChild instanceof cdk.CfnResource)'),
    ...when(logicalId, `  table.node.defaultChild.overrideLogicalId('${logicalId}');`),
    ...(isGlobal(given) ? [] : tableStatements(blueprint)),
  ];
  return { edits, lines };
}
