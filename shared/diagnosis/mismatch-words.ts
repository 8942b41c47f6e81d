// How each mismatch reads, and what it tells the reader to do.

import { peakOf, sum } from '../base/lists.ts';
import { count, duration, percent, usd } from '../base/text.ts';
import { MINUTE_MS, shortTime } from '../base/time.ts';
import { onDemandMaxCommand } from '../capacity/aws-commands.ts';
import { floorOf, isProvisioned } from '../capacity/control.ts';
import { describeScalingCommand, scalingRangeCommand } from '../capacity/scaling-commands.ts';
import { SUSTAINED_MINUTES } from '../capacity/usage.ts';
import { type Finding, resourceName, type Step } from '../model/finding.ts';
import { OPERATION_WORD } from '../model/metrics.ts';
import { IDLE_MINUTES, type Mismatch, type MismatchContext } from './mismatch-rules.ts';
import { raiseCapacity, type Shortfall } from './raise.ts';

type Words = Pick<Finding, 'kind' | 'severity' | 'title' | 'evidence'> & Partial<Finding>;
type Of<Kind> = Mismatch & { is: Kind };

const busiest = (sustained: number): string =>
  `The busiest ${SUSTAINED_MINUTES} minutes asked for ${count(sustained, 1)} units a second`;

const named = ({ table }: MismatchContext, { line }: Mismatch): string => resourceName(table.name, line.index);

const shortfallOf = ({ line, shortages, sustained }: Of<'short'>): Shortfall => ({
  index: line.index,
  operation: line.operation,
  demandPerSecond: shortages.length > 0 ? peakOf(line.usage.rates) : sustained,
});

function shortWords(context: MismatchContext, mismatch: Of<'short'>, all: readonly Mismatch[]): Words {
  const { line, sustained, isTight, shortages } = mismatch;
  const { index, operation, control } = line;
  const isIndexWrite = index !== null && operation === 'write';
  const isOver = shortages.length > 0 || sustained > floorOf(control);
  const throttled = duration(sum(shortages.map(({ fromMs, untilMs }) => untilMs - fromMs)));
  const shortfalls = all.flatMap((one) => (one.is === 'short' ? shortfallOf(one) : []));
  return {
    kind: isIndexWrite ? 'index-underprovisioned' : 'under-provisioned',
    severity: isOver ? 'warning' : 'info',
    ...(isTight ? {} : { untilMs: shortages[shortages.length - 1].untilMs }),
    title:
      isIndexWrite && isOver
        ? `Index ${index} cannot keep up with its table's writes`
        : `${isOver ? 'Too little' : 'Little spare'} ${operation} capacity on ${named(context, mismatch)}`,
    evidence: [
      `${busiest(sustained)}${control.kind === 'fixed' ? ` of ${count(control.units)} provisioned` : ', under auto scaling'}.`,
      ...(shortages.length > 0 ? [`It throttled for ${throttled}.`] : []),
    ],
    doNow: [raiseCapacity(context, shortfallOf(mismatch), shortfalls)],
  };
}

function liftStep({ table, tableQuota }: MismatchContext, { line, limit, units }: Of<'near-limit'>): Step {
  const { index, operation, control } = line;
  if (limit === 'assumed table quota')
    return {
      text: 'Ask for a higher quota in Service Quotas. If it has been raised already, set advice.tableQuota in tablewise.yml.',
    };
  if (control.kind === 'scheduled')
    return { text: 'Raise the maximum, in the scaling target and in each scheduled action that sets it.' };
  if (control.kind === 'tracking')
    return {
      text: `Raise the maximum from ${count(units)} to ${count(tableQuota)}. A maximum costs nothing until it is needed.`,
      command: scalingRangeCommand(table, index, operation, { min: control.settings.min, max: tableQuota }),
    };
  const raised = Math.min(tableQuota, 2 * units);
  return {
    text: `If the traffic is wanted, raise the maximum from ${count(units)} to ${count(raised)}.`,
    command: onDemandMaxCommand(table, [{ index, units: { [operation]: raised } }]),
  };
}

function stuckWords(context: MismatchContext, mismatch: Of<'stuck'>): Words {
  const { line, stuck } = mismatch;
  const { index, operation, control, target } = line;
  const isDown = stuck.direction === 'down';
  const isSuspended = target?.range?.suspended?.[isDown ? 'DynamicScalingInSuspended' : 'DynamicScalingOutSuspended'];
  const cause = isSuspended
    ? `Scaling ${isDown ? 'in' : 'out'} is suspended on its scaling target.`
    : isDown && target?.policy?.options?.DisableScaleIn
      ? 'Its policy has DisableScaleIn.'
      : null;
  const fromMs = context.span.fromMs + stuck.fromMinute * MINUTE_MS;
  const lookForCause = {
    text: "Look for failed scaling activities, and check that the policy's CloudWatch alarms still exist.",
    command: describeScalingCommand(context.table, 'scaling-activities', index, operation),
  };
  return {
    kind: 'scaling-stuck',
    severity: 'warning',
    fromMs,
    title: `Auto scaling is not working: it does not ${isDown ? 'lower' : 'raise'} the ${operation} capacity of ${named(context, mismatch)}`,
    evidence: [
      `Its policy should have scaled ${stuck.direction} after ${shortTime(fromMs)}. CloudWatch records no ${isDown ? 'decrease' : 'increase'} since, and the capacity is ${count(isProvisioned(control) ? control.units : 0)}.`,
      ...(cause ? [cause] : []),
    ],
    doNow: cause ? [] : [lookForCause],
  };
}

export function wordsOf(context: MismatchContext, mismatch: Mismatch, all: readonly Mismatch[]): Words {
  const { index, operation, present } = mismatch.line;
  const history = duration(Math.min(IDLE_MINUTES * MINUTE_MS, context.span.untilMs - context.span.fromMs));
  const costs = (monthlyUsd: number): string =>
    context.info || present
      ? ` It costs an estimated ${usd(monthlyUsd)} a month${context.info ? ', storage included' : ''}.`
      : '';
  switch (mismatch.is) {
    case 'short':
      return { operation, ...shortWords(context, mismatch, all) };
    case 'stuck':
      return { operation, ...stuckWords(context, mismatch) };
    case 'bottleneck':
      return {
        kind: 'index-underprovisioned',
        severity: 'info',
        operation,
        title: `Index ${index} would run out of write capacity before its table`,
        evidence: [
          `With the table at its ${count(mismatch.tableUnits)} write units, the index would need an estimated ${count(mismatch.neededUnits)}. It can have only ${count(mismatch.units)}.`,
        ],
        redesign: ["Before the table's writes grow, raise the index's write capacity or its scaling maximum."],
      };
    case 'near-limit': {
      const { sustained, units, limit } = mismatch;
      return {
        kind: 'near-limit',
        severity: 'warning',
        operation,
        title: `${OPERATION_WORD[operation]}s of ${named(context, mismatch)} are near the ${limit}`,
        evidence: [`${busiest(sustained)}, ${percent(sustained / units)} of the ${limit} of ${count(units)}.`],
        doNow: [liftStep(context, mismatch)],
      };
    }
    case 'loose':
      return {
        kind: 'over-provisioned',
        severity: 'info',
        operation,
        monthlyUsd: mismatch.monthlyUsd,
        title: `Unused ${operation} capacity on ${named(context, mismatch)}`,
        evidence: [
          `The busiest minute used ${count(mismatch.peak, 1)} units a second of ${count(mismatch.units)}. The surplus costs an estimated ${usd(mismatch.monthlyUsd)} a month.`,
        ],
      };
    case 'idle':
      return {
        kind: 'idle-table',
        severity: 'info',
        monthlyUsd: mismatch.monthlyUsd,
        title: 'Idle table',
        evidence: [`No reads or writes in ${history}.${costs(mismatch.monthlyUsd)}`],
        redesign: [
          'If nothing needs it, export it to S3, let a lifecycle rule move that to Glacier, and delete the table.',
        ],
      };
    case 'unread':
      return {
        kind: 'unread-index',
        severity: 'info',
        monthlyUsd: mismatch.monthlyUsd,
        title: `Index ${index} is never read`,
        evidence: [`No reads in ${history}.${costs(mismatch.monthlyUsd)}`],
        redesign: ['If no monthly job or disaster plan needs it, delete it.'],
      };
  }
}
