// How the alternatives read.

import { lineName } from '../../advice/line-names.ts';
import type { Offer } from '../../advice/offers.ts';
import type { PlannedLine } from '../../advice/plan.ts';
import { count, usd } from '../../base/text.ts';
import { clockText } from '../../base/time.ts';
import { nextFiringMs } from '../../capacity/schedule.ts';
import type { CapacitySettings, ScheduledAction } from '../../model/scaling.ts';
import type { Alternative } from '../result.ts';

/** When a daily action fires. */
const clockTime = (action: ScheduledAction): string => clockText(nextFiringMs(action, 0) ?? 0);

function timetableText({ min, schedules: [up, down] = [] }: CapacitySettings): string {
  return `a minimum of ${count(up.min ?? 0)} from ${clockTime(up)} to ${clockTime(down)} UTC each day, and ${count(min)} otherwise`;
}

const PROVED_TEXT =
  'The schedule also held on the later days that it was tested on, but a job that moves, or follows summer time, would throttle.';

export const timetableWarnings = (table: { name: string }, lines: readonly PlannedLine[]): string[] =>
  lines
    .filter(({ plan }) => plan.settings.schedules)
    .map((line) => `The plan gives the ${lineName(table, line)} ${timetableText(line.plan.settings)}. ${PROVED_TEXT}`);

export function alternativeOf(table: { name: string }, offer: Offer): Alternative {
  const { kind, savingUsd: savingMonthlyUsd } = offer;
  const plan = offer.lines.flatMap((line) => (line.timetable ? [{ line, settings: line.timetable.settings }] : []));
  const parts = plan.map(({ line, settings }) => `for the ${lineName(table, line)}, ${timetableText(settings)}`);
  return {
    kind,
    savingMonthlyUsd,
    text: `Provisioned capacity with a schedule, at ${usd(offer.monthlyUsd)} a month: ${parts.join('; ')}. ${PROVED_TEXT} For its commands, use --use-schedule or useSchedule.`,
    plan: plan.map(({ line: { index, operation, region }, settings }) => ({ index, operation, region, settings })),
  };
}
