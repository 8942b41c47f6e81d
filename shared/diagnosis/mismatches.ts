// Capacity that does not fit the traffic, for each table and GSI.

import { peakOf, sum } from '../base/lists.ts';
import { count, duration, percent } from '../base/text.ts';
import { DAY_MS, WEEK_MINUTES } from '../base/time.ts';
import { onDemandMaxCommand, scalingRangeCommand } from '../capacity/aws-commands.ts';
import { OPERATIONS } from '../formulas/units.ts';
import type { Finding, Step } from '../model/finding.ts';
import { indexesIn } from '../model/metrics.ts';
import { resourceOf } from '../model/table.ts';
import {
  finding,
  type Line,
  lineOf,
  type MismatchContext,
  named,
  SUSTAINED_MINUTES,
  sustainedPeak,
} from './capacity-line.ts';
import { minutesWithin } from './levels.ts';
import { raiseCapacity } from './remedies.ts';
import { waste } from './waste.ts';

/** A week holds every weekday once. Less than that cannot show that capacity is never needed. */
export const MIN_HISTORY_MS = 7 * DAY_MS;
const TIGHT_UTILISATION = 0.9;
const busiest = (sustained: number): string =>
  `The busiest ${SUSTAINED_MINUTES} minutes asked for ${count(sustained, 1)} units a second`;

function underProvisioned(context: MismatchContext, line: Line): Finding[] {
  const { index, operation, range, usage } = line;
  if (!range && !line.isScaled) return [];
  // Only recent traffic that met today's capacity says anything about it: a load may have been given more.
  const minutes = Math.min(WEEK_MINUTES, minutesWithin(usage.provisioned, range?.max ?? 0));
  const recent = sustainedPeak(usage.rates.subarray(Math.max(0, usage.rates.length - minutes)));
  const isTight = !!range && !line.isScaled && recent >= TIGHT_UTILISATION * range.max;
  const sustained = isTight ? recent : line.sustained;
  // Unexplained throttles are put down to capacity only if the traffic came near it.
  const shortages = usage.shortages.filter(
    ({ cause }) =>
      cause === 'provisioned' ||
      (cause === 'unexplained' && peakOf(usage.rates) >= TIGHT_UTILISATION * (range?.min ?? 0)),
  );
  if (!isTight && shortages.length === 0) return [];
  const isIndexWrite = index !== null && operation === 'write';
  const throttled = duration(sum(shortages.map(({ fromMs, untilMs }) => untilMs - fromMs)));
  return [
    finding(
      context,
      isIndexWrite ? 'index-underprovisioned' : 'under-provisioned',
      shortages.length > 0 || sustained > (range?.max ?? 0) ? 'warning' : 'info',
      index,
      {
        operation,
        ...(isTight ? {} : { untilMs: shortages[shortages.length - 1].untilMs }),
        title: isIndexWrite
          ? `Index ${index} cannot keep up with its table's writes`
          : `Too little ${operation} capacity on ${named(context, line)}`,
        evidence: [
          `${busiest(sustained)}${range && !line.isScaled ? ` of ${count(range.max)} provisioned` : ', under auto scaling'}.`,
          ...(shortages.length > 0 ? [`It throttled for ${throttled}.`] : []),
        ],
        doNow: [
          raiseCapacity(context, {
            index,
            operation,
            demandPerSecond: shortages.length > 0 ? peakOf(usage.rates) : sustained,
          }),
        ],
      },
    ),
  ];
}

/** A GSI that is fine today, but would throttle its table long before the table's own capacity ran out. */
function indexBottleneck(context: MismatchContext, line: Line, table: Line | undefined): Finding[] {
  if (line.index === null || line.operation !== 'write' || !line.range || !table?.range || table.sustained === 0)
    return [];
  const needed = (line.sustained / table.sustained) * table.range.max;
  if (line.sustained < line.range.max / 2 || needed < 2 * line.range.max) return [];
  return [
    finding(context, 'index-underprovisioned', 'info', line.index, {
      operation: 'write',
      title: `Index ${line.index} would throttle its table early`,
      evidence: [
        `With the table at its ${count(table.range.max)} write units, the index would need an estimated ${count(needed)}. It can have ${count(line.range.max)}.`,
      ],
      redesign: ["Raise the index's write capacity or its scaling maximum, or lower the table's."],
    }),
  ];
}

function limitOf(
  { table, info, tableQuota }: MismatchContext,
  { index, operation, range, isScaled }: Line,
): { name: string; units: number; step: Step } {
  const maximum = resourceOf(info, index)?.onDemandMax[operation];
  if (maximum && maximum < tableQuota) {
    const step = {
      text: 'Raise it, if the traffic is wanted.',
      command: onDemandMaxCommand(table, index, operation, Math.min(tableQuota, 2 * maximum)),
    };
    return { name: 'on-demand maximum', units: maximum, step };
  }
  if (range && isScaled && range.max < tableQuota) {
    const command = scalingRangeCommand(table, index, operation, { min: range.min, max: tableQuota });
    return {
      name: 'auto scaling maximum',
      units: range.max,
      step: { text: 'Raise it: a maximum costs nothing until it is needed.', command },
    };
  }
  const text =
    'Ask for a higher quota in Service Quotas. If it has been raised already, set advice.tableQuota in tablewise.yml.';
  return { name: 'assumed table quota', units: tableQuota, step: { text } };
}

function nearLimit(context: MismatchContext, line: Line): Finding[] {
  const { name, units, step } = limitOf(context, line);
  if (line.sustained < context.thresholds.nearLimitShare * units) return [];
  return [
    finding(context, 'near-limit', 'warning', line.index, {
      operation: line.operation,
      title: `${line.operation === 'read' ? 'Reads' : 'Writes'} of ${named(context, line)} are near the ${name}`,
      evidence: [`${busiest(line.sustained)}, ${percent(line.sustained / units)} of the ${name} of ${count(units)}.`],
      doNow: [step],
    }),
  ];
}

/** An operation whose consumption is unknown gives no finding, and keeps its table from being called idle. */
export function findMismatches(context: MismatchContext): Finding[] {
  const { info, metrics, span, prices } = context;
  const indexes = info?.resources.map(({ index }) => index) ?? indexesIn(metrics);
  const sought = indexes.flatMap((index) => OPERATIONS.map((operation) => lineOf(context, index, operation)));
  const lines = sought.filter((line) => line !== null);
  const tableWrites = lines.find(({ index, operation }) => index === null && operation === 'write');
  return [
    ...lines.flatMap((line) => {
      const short = underProvisioned(context, line);
      return [...(short.length > 0 ? short : indexBottleneck(context, line, tableWrites)), ...nearLimit(context, line)];
    }),
    ...(prices && span.untilMs - span.fromMs >= MIN_HISTORY_MS
      ? waste(context, lines, lines.length === sought.length, prices)
      : []),
  ];
}
