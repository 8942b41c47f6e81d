// What the stack itself costs, and what its budget has slowed.

import { cents, count, duration, plural, usd } from '../../base/text.ts';
import { isoTime, timeText } from '../../base/time.ts';
import type { StackPlace } from '../../model/stack.ts';
import { monthlyLogsUsd, type Spending, USAGE_WINDOW_MS } from '../../monitor/budget.ts';
import { FULL_PACE } from '../../monitor/running-cost.ts';
import { section } from '../blocks.ts';
import { footerOf, type Notice } from './notice.ts';

export function costText({ monthlyUsd: { likely, atMost }, budgetUsd, isDefaultBudget }: Spending): string {
  const most = atMost === null ? 'the most is unknown' : `at most ${usd(atMost)}`;
  const budget = isDefaultBudget ? 'No budget is set.' : `The budget is ${usd(budgetUsd)}.`;
  return `An estimated ${usd(likely)} a month, and ${most}. ${budget}`;
}

/** Without it, "at most" would be read as covering an incident that has only just begun. */
export const INCIDENTS_TEXT = `Both figures take incidents at the last ${duration(USAGE_WINDOW_MS)}' average, so a new, lasting one costs more.`;

export function countedText({ counted, monthlyUsd }: Spending): string {
  const { sinceMs, metrics, analysed, logsMs } = counted;
  const logs =
    logsMs > 0 ? ` Reading the probe's logs is ${usd(monthlyLogsUsd(counted))} a month of the estimate.` : '';
  const most = monthlyUsd.atMost === null ? '' : `, and could be billed for ${count(metrics + analysed.atMost)}`;
  return `Since ${timeText(sinceMs)} it asked CloudWatch for ${count(metrics + analysed.likely)} metrics${most}.${logs}`;
}

export const spendingJson = ({ monthlyUsd: { likely, atMost }, budgetUsd, isOver, pace, counted }: Spending) => ({
  monthlyUsd: cents(likely),
  atMostMonthlyUsd: atMost === null ? null : cents(atMost),
  budgetUsd,
  isOverBudget: isOver,
  pace,
  since: isoTime(counted.sinceMs),
  metricsAsked: Math.round(counted.metrics + counted.analysed.likely),
  metricsBillable: atMost === null ? null : Math.round(counted.metrics + counted.analysed.atMost),
});

const delayText = (sweepMinutes: number): string =>
  `new throttling is announced up to ${plural(sweepMinutes - 1, 'minute')} later`;

/** Empty at the full pace. */
function slowedLines({ pace, isOver, fullPaceBudgetUsd, monthlyUsd }: Spending): string[] {
  const slowed = [
    ...(pace.sweepMinutes > FULL_PACE.sweepMinutes ? [delayText(pace.sweepMinutes)] : []),
    ...(pace.closeHours > FULL_PACE.closeHours ? [`tables near a limit are read every ${pace.closeHours} hours`] : []),
    ...(pace.adviceDays > FULL_PACE.adviceDays ? [`advice is renewed every ${pace.adviceDays} days`] : []),
    ...(pace.calmHours > FULL_PACE.calmHours ? [`calm tables are read every ${pace.calmHours} hours`] : []),
  ];
  if (slowed.length === 0) return [];
  const isInDoubt = (monthlyUsd.atMost ?? 0) > monthlyUsd.likely;
  return [
    `${isOver ? 'The budget cannot be met, although' : 'To keep to the budget,'} ${slowed.join('; ')}. Hot keys and open incidents are not slowed.`,
    `For full speed, set budget.monthlyUsd to ${fullPaceBudgetUsd} or exclude tables.${isInDoubt ? ' If your bill matches the lower figure, set budget.assume to likely.' : ''}`,
  ];
}

export const isDearerThanExpected = ({ isDefaultBudget, isOver }: Spending): boolean => isDefaultBudget && isOver;

const dearLines = ({ budgetUsd }: Spending): string[] => [
  `That is over the ${usd(budgetUsd)} that is expected for these tables. Nothing is slowed. The estimate takes the last three hours' throttling to go on all month.`,
  'To cap the cost, set budget.monthlyUsd, which can make throttle alerts later, or exclude tables.',
];

/** What the cost has led to, and what the owner can do about it. */
export function budgetLines(spending: Spending): string[] {
  const slowed = slowedLines(spending);
  return slowed.length === 0 && isDearerThanExpected(spending) ? dearLines(spending) : slowed;
}

const spendingNotice = (
  { reason, ...head }: Pick<Notice, 'title' | 'tone'> & { reason: string },
  spending: Spending,
  place: StackPlace,
  nowMs: number,
): Notice => ({
  ...head,
  blocks: section('What tablewise itself costs', costText(spending), budgetLines(spending)),
  footer: footerOf(place, nowMs),
  data: { type: 'monitor', reason, runningCost: spendingJson(spending) },
  attributes: { type: 'monitor', reason, severity: 'warning' },
});

/** Of all that a budget slows, only a change in how soon throttles are announced is worth a message. */
export function paceNotice(spending: Spending, place: StackPlace, nowMs: number): Notice {
  const { sweepMinutes } = spending.pace;
  const title = `MONITOR: to keep tablewise within its budget, ${delayText(sweepMinutes)}`;
  return spendingNotice(
    sweepMinutes > FULL_PACE.sweepMinutes
      ? { reason: 'slowed', tone: 'warning', title }
      : { reason: 'restored', tone: 'good', title: 'CLEARED: throttling is looked for every minute again' },
    spending,
    place,
    nowMs,
  );
}

export function costNotice(spending: Spending, place: StackPlace, nowMs: number): Notice {
  const title = `MONITOR: at this rate tablewise itself costs an estimated ${usd(spending.monthlyUsd.likely)} a month`;
  return spendingNotice({ reason: 'cost', tone: 'warning', title }, spending, place, nowMs);
}
