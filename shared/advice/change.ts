// The exact change as AWS CLI commands, in order, and the commands that undo it.

import { peakOf } from '../base/lists.ts';
import { DAY_MINUTES } from '../base/time.ts';
import {
  deregisterCommand,
  onDemandCommand,
  onDemandMaxCommand,
  provisionCommand,
  type ResourceThroughput,
  replicaReadsCommand,
  scalingPolicyCommand,
  scalingRangeCommand,
  utilisationMetric,
  waitCommand,
} from '../capacity/aws-commands.ts';
import { OPERATIONS, perOperation, wholeUnits } from '../formulas/units.ts';
import { type ScalingPolicy, type ScalingRange, scalingOf, scalingResourceId } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
import type { AdviceInput, Line } from './lines.ts';
import type { PlannedLine } from './plan.ts';
import { onDemandTerraform, provisionedTerraform, type ScalingPlan } from './terraform.ts';

export interface Change {
  commands: string[];
  terraform: string;
  wayBack: string[];
}

type Described = AdviceInput & { info: TableInfo };

/** The scaling target and policy that put a line's plan in force. */
function scalingPlan({ name, scaling }: AdviceInput, line: PlannedLine): ScalingPlan {
  const { index, operation } = line;
  const { min, max, targetPercent } = line.plan.settings;
  const existing = scalingOf(scaling, index, operation);
  // A target can have one policy for a metric, so an existing one has to be replaced under its own name.
  const policyName =
    existing?.policy?.name ?? `${utilisationMetric(operation)}:${scalingResourceId(name, index)}`.slice(0, 256);
  // The plan was simulated with scaling in both directions. Whether schedules run is not its business.
  const suspended = existing?.range?.suspended && {
    ...existing.range.suspended,
    DynamicScalingInSuspended: false,
    DynamicScalingOutSuspended: false,
  };
  return {
    line,
    range: { min, max, suspended },
    policy: targetPercent === null ? null : { name: policyName, targetPercent },
  };
}

/** The change can be made at any hour, so the table starts with enough for the last day's peak. */
function startingUnits({ demand, plan }: PlannedLine): number {
  const { min, max, targetPercent } = plan.settings;
  return Math.min(
    max,
    Math.max(min, wholeUnits(peakOf(demand.rates.subarray(-DAY_MINUTES)) / ((targetPercent ?? 100) / 100))),
  );
}

/** Each replica of a global table has its own scaling targets, even for the writes that they share. */
const scalingCommands = (
  { name }: AdviceInput,
  { index, operation, prices }: Line,
  range: ScalingRange,
  policy: ScalingPolicy | null,
): string[] =>
  prices.flatMap(({ region }) => [
    scalingRangeCommand({ name, region }, index, operation, range),
    ...(policy ? [scalingPolicyCommand({ name, region }, index, operation, policy)] : []),
  ]);

const planCommands = (input: AdviceInput, plans: ScalingPlan[]): string[] =>
  plans.flatMap(({ line, range, policy }) => scalingCommands(input, line, range, policy));

const deregisterCommands = ({ name }: AdviceInput, { index, operation, prices }: Line): string[] =>
  prices.map(({ region }) => deregisterCommand({ name, region }, index, operation));

const hasTarget = ({ scaling }: AdviceInput, { index, operation }: Line): boolean =>
  !!scalingOf(scaling, index, operation)?.range;

const todaysThroughput = ({ info }: Described): ResourceThroughput[] =>
  info.resources.flatMap(({ index, provisioned }) => (provisioned ? [{ index, units: provisioned }] : []));

const restoreReplicaReads = (input: Described): string[] =>
  input.info.resources.flatMap(({ index, replicaReads }) =>
    Object.entries(replicaReads).flatMap(([region, units]) => [
      waitCommand(input),
      replicaReadsCommand(input, index, region, units),
    ]),
  );

function restoreScaling(input: AdviceInput, line: Line): string[] {
  const target = scalingOf(input.scaling, line.index, line.operation);
  return target?.range ? scalingCommands(input, line, target.range, target.policy) : [];
}

/** The CLI leaves scaling targets in place, and an old maximum would come back with the next switch. */
export const toOnDemand = (input: Described, lines: PlannedLine[]): Change => ({
  commands: [
    onDemandCommand(input),
    waitCommand(input),
    ...lines.filter((line) => hasTarget(input, line)).flatMap((line) => deregisterCommands(input, line)),
  ],
  terraform: onDemandTerraform(input.info),
  wayBack: [
    provisionCommand(input, todaysThroughput(input), true),
    waitCommand(input),
    ...lines.flatMap((line) => restoreScaling(input, line)),
    ...restoreReplicaReads(input),
  ],
});

/** Targets can be registered only once the table is provisioned. */
export function toProvisioned(input: Described, lines: PlannedLine[]): Change {
  const starting = input.info.resources.map(({ index }) => ({
    index,
    units: perOperation((operation) =>
      peakOf(lines.filter((line) => line.index === index && line.operation === operation).map(startingUnits)),
    ),
  }));
  const plans = lines.map((line) => scalingPlan(input, line));
  const maximums = input.info.resources.flatMap(({ index, onDemandMax }) =>
    OPERATIONS.flatMap((operation) => {
      const units = onDemandMax[operation];
      return units ? [onDemandMaxCommand(input, index, operation, units), waitCommand(input)] : [];
    }),
  );
  return {
    commands: [provisionCommand(input, starting, true), waitCommand(input), ...planCommands(input, plans)],
    terraform: provisionedTerraform(input.info, starting, plans),
    wayBack: [
      onDemandCommand(input),
      waitCommand(input),
      ...maximums,
      ...lines.flatMap((line) => deregisterCommands(input, line)),
    ],
  };
}

/** Registering a target moves the capacity into its range, so no UpdateTable is needed. */
export function retune(input: Described, lines: PlannedLine[]): Change {
  const changed = lines.filter(({ usage }) => usage);
  const plans = changed.map((line) => scalingPlan(input, line));
  const wereFixed = changed.filter((line) => !hasTarget(input, line));
  const restored = todaysThroughput(input).filter(({ index }) => wereFixed.some((line) => line.index === index));
  return {
    commands: planCommands(input, plans),
    terraform: provisionedTerraform(input.info, todaysThroughput(input), plans),
    wayBack: [
      ...changed.flatMap((line) => restoreScaling(input, line)),
      ...wereFixed.flatMap((line) => deregisterCommands(input, line)),
      ...(restored.length > 0 ? [provisionCommand(input, restored, false)] : []),
      ...restoreReplicaReads(input),
    ],
  };
}
