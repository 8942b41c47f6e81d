// The body of an alert that says that trouble is over.

import { duration, usd } from '../../base/text.ts';
import { floorTo, MINUTE_MS, timeText } from '../../base/time.ts';
import { commandIn } from '../../model/command.ts';
import type { FindingJson, Step } from '../../model/finding.ts';
import { type Finding, stepsNow } from '../../model/finding.ts';
import type { TableRef } from '../../model/table.ts';
import type { Alert } from '../../monitor/incident.ts';
import { worded } from '../../rules/worded.ts';
import { type Content, commands, section } from '../blocks.ts';
import type { Cuts } from './cuts.ts';
import { lateText, settledText, totalsLines } from './headline.ts';
import type { NoticeOptions } from './notice.ts';
import { restSection } from './rest.ts';

const TOLD_FINDINGS = 3;

/** Nobody knows whether the load has passed or the raise has absorbed it, so this points to a fresh look. */
function raiseReminder(
  { name, region }: TableRef,
  findings: readonly Finding[],
): Required<Pick<Step, 'text' | 'command'>> | null {
  const [raise] = findings
    .filter(({ cause }) => cause === 'provisioned' || cause === 'on-demand-maximum')
    .flatMap(stepsNow);
  if (!raise?.command) return null;
  const price = raise.addsMonthlyUsd ? `, which adds up to ${usd(raise.addsMonthlyUsd)} a month` : '';
  return {
    text: `If you made the raise${price}, undo it once the load has passed. This shows how far the capacity can safely come down:`,
    command: commandIn(region, 'tablewise', 'scan', '--only', name),
  };
}

const STILL_OPEN = {
  warning: 'The incident stays open as a warning, which this destination does not get.',
  relapses: 'The incident stays open, since the trouble keeps coming back.',
};

export function closingSections(alert: Alert, options: NoticeOptions, cuts: Cuts): Content {
  const { reason, atMs, dueAtMs, findings, eased } = alert;
  const { fromMs, untilMs } = eased ?? { fromMs: alert.beganMs, untilMs: alert.lastBadMs };
  const trouble = eased?.remains === 'warning' ? 'critical trouble' : 'trouble';
  const outcome =
    reason === 'deleted'
      ? 'The table was deleted, or is no longer watched. It did not recover.'
      : (settledText(alert) ??
        `There has been no ${trouble} for ${duration(floorTo((dueAtMs ?? atMs) - untilMs, MINUTE_MS))}.`);
  const reminder = reason === 'recovered' ? raiseReminder(alert.table, findings) : null;
  const told = cuts.has('other-findings') || cuts.has('figures') ? 1 : TOLD_FINDINGS;
  const worst = ({ title, severity }: FindingJson): string =>
    `It was ${severity === 'critical' ? 'critical' : 'a warning'}: ${title}.`;
  return [
    section(
      outcome,
      `The ${trouble} ran from ${timeText(fromMs)} to ${timeText(untilMs)}.`,
      eased && STILL_OPEN[eased.remains],
      !cuts.has('totals') && totalsLines(alert),
      !cuts.has('figures') && findings.slice(0, told).map(worded).map(worst),
      lateText(alert),
    ),
    reminder && section('Undo any raise', reminder.text, commands(reminder.command)),
    restSection(alert, findings.slice(told), options, cuts),
  ];
}
