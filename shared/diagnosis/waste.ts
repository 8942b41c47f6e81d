// Capacity, tables and indexes that are paid for and not used.

import { meanOf, peakOf, sum, unique } from '../base/lists.ts';
import { cents, count, duration, usd } from '../base/text.ts';
import { MINUTE_MS, WEEK_MINUTES } from '../base/time.ts';
import { onDemandMonthlyUsd, type Prices, provisionedMonthlyUsd, storageMonthlyUsd } from '../formulas/prices.ts';
import { wholeUnits } from '../formulas/units.ts';
import type { Finding } from '../model/finding.ts';
import { resourceOf } from '../model/table.ts';
import { finding, type Line, type MismatchContext, named } from './capacity-line.ts';

const LOOSE_UTILISATION = 0.4;
const COMFORTABLE_UTILISATION = 0.7;
/** Five weeks hold a monthly job, so what was used only before then is no longer in use. */
const IDLE_MINUTES = 5 * WEEK_MINUTES;

function overProvisioned(context: MismatchContext, line: Line, prices: Prices): Finding[] {
  const { range, usage, operation } = line;
  const peak = peakOf(usage.rates);
  if (!range || usage.shortages.length > 0 || peak >= LOOSE_UTILISATION * range.min) return [];
  const monthlyUsd = cents(
    provisionedMonthlyUsd(prices, operation, range.min - Math.max(1, wholeUnits(peak / COMFORTABLE_UTILISATION))),
  );
  if (monthlyUsd < 1) return [];
  return [
    finding(context, 'over-provisioned', 'info', line.index, {
      operation,
      monthlyUsd,
      title: `Unused ${operation} capacity on ${named(context, line)}`,
      evidence: [
        `The busiest minute used ${count(peak, 1)} units a second of ${count(range.min)}. The surplus costs an estimated ${usd(monthlyUsd)} a month.`,
      ],
    }),
  ];
}

function runningUsd({ info }: MismatchContext, lines: Line[], prices: Prices): number {
  const sizeBytes = sum(
    unique(lines.map(({ index }) => index)).map((index) => resourceOf(info, index)?.sizeBytes ?? 0),
  );
  const throughput = lines.map(({ operation, range, usage }) =>
    range
      ? provisionedMonthlyUsd(prices, operation, range.min)
      : onDemandMonthlyUsd(prices, operation, meanOf(usage.rates.subarray(-IDLE_MINUTES))),
  );
  return cents(sum(throughput) + storageMonthlyUsd(prices, sizeBytes));
}

const isIdle = ({ usage }: Line): boolean => peakOf(usage.rates.subarray(-IDLE_MINUTES)) === 0;

export function waste(context: MismatchContext, lines: Line[], isComplete: boolean, prices: Prices): Finding[] {
  const history = duration(Math.min(IDLE_MINUTES * MINUTE_MS, context.span.untilMs - context.span.fromMs));
  // A replica without traffic is a standby, and its index may be read in another Region.
  if (context.info?.replicaRegions.length) return [];
  if (isComplete && lines.every(isIdle)) {
    const monthlyUsd = runningUsd(context, lines, prices);
    const cost = context.info ? ` It costs an estimated ${usd(monthlyUsd)} a month, storage included.` : '';
    const redesign = [
      'If nothing needs it, export it to S3, let a lifecycle rule move that to Glacier, and delete the table.',
    ];
    return [
      finding(context, 'idle-table', 'info', null, {
        monthlyUsd,
        title: 'Idle table',
        evidence: [`No reads or writes in ${history}.${cost}`],
        redesign,
      }),
    ];
  }
  const unread = lines.filter((line) => line.index !== null && line.operation === 'read' && isIdle(line));
  return [
    ...lines.flatMap((line) => overProvisioned(context, line, prices)),
    ...unread.map(({ index }) => {
      const monthlyUsd = runningUsd(
        context,
        lines.filter((line) => line.index === index),
        prices,
      );
      return finding(context, 'unread-index', 'info', index, {
        monthlyUsd,
        title: `Index ${index} is never read`,
        evidence: [`No reads in ${history}. It costs an estimated ${usd(monthlyUsd)} a month, storage included.`],
        redesign: ['If no monthly job or disaster plan needs it, delete it.'],
      });
    }),
  ];
}
