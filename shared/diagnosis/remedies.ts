import { count } from '../base/text.ts';
import { shortTime } from '../base/time.ts';
import {
  contributorInsightsCommand,
  onDemandCommand,
  onDemandMaxCommand,
  scalingRangeCommand,
  throughputCommand,
} from '../capacity/aws-commands.ts';
import { PARTITION_LIMIT } from '../formulas/partitions.ts';
import { earliestSwitchMs, type ModeSwitch, type SwitchRule } from '../formulas/switch-rule.ts';
import { type Operation, wholeUnits } from '../formulas/units.ts';
import type { Finding, Step, ThrottleCause } from '../model/finding.ts';
import { type ScalingTarget, scalingOf } from '../model/scaling.ts';
import { resourceOf, type TableInfo, type TableRef } from '../model/table.ts';

export interface RemedyContext {
  table: TableRef;
  info: TableInfo | null;
  /** Null when the scaling settings are unknown. */
  scaling: readonly ScalingTarget[] | null;
  switches: readonly ModeSwitch[];
  switchRule: SwitchRule;
  nowMs: number;
}

export interface Shortfall {
  index: string | null;
  operation: Operation;
  /** Served units plus one for each refused request. */
  demandPerSecond: number;
}

type Remedy = Pick<Finding, 'doNow' | 'redesign'>;

// AWS's suggested target, which leaves room for the part of the demand that throttling hid.
const UTILISATION = 0.7;
const roomFor = (demandPerSecond: number, current: number | null | undefined): number =>
  wholeUnits(Math.max(demandPerSecond, current ?? 0) / UTILISATION);

/** The step that adds capacity, given how it is managed: auto scaling would undo a plain update. */
export function raiseCapacity(
  { table, info, scaling }: RemedyContext,
  { index, operation, demandPerSecond }: Shortfall,
): Step {
  const provisioned = resourceOf(info, index)?.provisioned;
  const units = roomFor(demandPerSecond, provisioned?.[operation]);
  const range = scalingOf(scaling, index, operation)?.range;
  const reason = `demand peaked at an estimated ${count(demandPerSecond)} units a second`;
  if (range) {
    return {
      text: `Raise the auto scaling minimum for ${operation}s to ${count(units)}: ${reason}. Lower it again afterwards.`,
      command: scalingRangeCommand(table, index, operation, { min: units, max: Math.max(range.max, 2 * units) }),
    };
  }
  const text = `Raise ${operation} capacity to ${count(units)}: ${reason}.`;
  return provisioned
    ? { text, command: throughputCommand(table, index, { ...provisioned, [operation]: units }) }
    : { text };
}

/** During throttling, what AWS allows matters more than the stricter rule that advice keeps to. */
function switchStep({ table, switches, switchRule, nowMs }: RemedyContext): Step {
  const allowedAtMs = earliestSwitchMs('aws', switches, 'on-demand', nowMs);
  if (allowedAtMs > nowMs) return { text: `AWS allows no switch to on-demand before ${shortTime(allowedAtMs)}.` };
  const isHeld = earliestSwitchMs(switchRule, switches, 'on-demand', nowMs) > nowMs;
  return {
    text: `Or switch to on-demand, which takes some minutes.${isHeld ? ' AWS allows it now; only the once-daily rule would wait.' : ''}`,
    command: onDemandCommand(table),
  };
}

export interface Diagnosis extends Shortfall {
  cause: ThrottleCause;
  /** `named` when a key or partition has been named; otherwise the state of Contributor Insights. */
  insights: 'named' | 'on' | 'off' | 'unknown';
}

function findKeySteps({ table }: RemedyContext, { insights, index }: Diagnosis): Step[] {
  if (insights === 'named') return [];
  if (insights === 'on') return [{ text: 'The key is unknown: Contributor Insights is on, but has named none yet.' }];
  const lead = insights === 'off' ? 'Turn on Contributor Insights' : 'If Contributor Insights is off, turn it on';
  return [
    {
      text: `The key is unknown. ${lead} in its cheap throttled-keys mode.`,
      command: contributorInsightsCommand(table, index),
    },
  ];
}

function keyRangeRemedy(context: RemedyContext, diagnosis: Diagnosis): Remedy {
  const { operation } = diagnosis;
  const limit = `More capacity or on-demand will not help: one partition serves at most ${count(PARTITION_LIMIT[operation])} ${operation} units a second.`;
  const [now, later] =
    operation === 'read'
      ? [
          'Slow down the readers of the hot key, or cache it in the application.',
          'Put a cache in front of the key: DAX for eventually consistent reads, or ElastiCache.',
        ]
      : [
          'Slow down or queue the writers of the hot key, or shuffle a bulk load.',
          'Spread the key over suffixes; "tablewise keys" tries designs on a recording.',
        ];
  return { doNow: [{ text: `${now} ${limit}` }, ...findKeySteps(context, diagnosis)], redesign: [later] };
}

function maximumRemedy({ table, info }: RemedyContext, { index, operation, demandPerSecond }: Diagnosis): Remedy {
  const units = roomFor(demandPerSecond, resourceOf(info, index)?.onDemandMax[operation]);
  return {
    doNow: [
      {
        text: `If the traffic is wanted, raise the on-demand ${operation} maximum to ${count(units)}.`,
        command: onDemandMaxCommand(table, index, operation, units),
      },
    ],
    redesign: ['The maximum is a cap on cost that someone chose. If it should stay, slow the callers down.'],
  };
}

export function remedyFor(context: RemedyContext, diagnosis: Diagnosis): Remedy {
  switch (diagnosis.cause) {
    case 'key-range':
      return keyRangeRemedy(context, diagnosis);
    case 'provisioned':
      return {
        doNow: [
          raiseCapacity(context, diagnosis),
          ...(context.info?.mode === 'on-demand' ? [] : [switchStep(context)]),
        ],
        redesign: ['"tablewise scan" finds the cheapest settings that would have served this traffic.'],
      };
    case 'on-demand-maximum':
      return maximumRemedy(context, diagnosis);
    case 'account-limit':
      return {
        doNow: [
          {
            text: `Slow the callers down, and ask for a higher table-level ${diagnosis.operation} quota in Service Quotas. A change of mode will not help.`,
          },
        ],
        redesign: ['Keep the quota well above the peak, since a raise can take days.'],
      };
    case 'index-backpressure':
      return {
        doNow: [
          {
            text: "Relieve the index, by adding write capacity to it or slowing the writes to its hot key. The table's own capacity is not the limit.",
          },
        ],
        redesign: ['Give each GSI at least the write capacity of its table, or project less into it.'],
      };
    case 'unexplained':
      return {
        doNow: [
          {
            text: "No per-reason metric explains these throttles. The ThrottlingReasons in the callers' errors name the limit and the resource.",
          },
          ...findKeySteps(context, diagnosis),
        ],
        redesign: [],
      };
  }
}
