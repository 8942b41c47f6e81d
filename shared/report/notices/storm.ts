// One message for many alerts: those of many tables at once, or a backlog.

import { groupBy, unique } from '../../base/lists.ts';
import { count, plural } from '../../base/text.ts';
import { timeText } from '../../base/time.ts';
import { severityRank } from '../../model/finding.ts';
import type { Alert } from '../../monitor/incident.ts';
import { isClosing } from '../../monitor/routes.ts';
import { atMost, type Content, section } from '../blocks.ts';
import type { Cuts } from './cuts.ts';
import { alertLabel, headline } from './headline.ts';
import type { NoticeOptions } from './notice.ts';
import { patternTexts } from './patterns.ts';
import { statusPointer } from './rest.ts';
import { troubleSections } from './trouble.ts';

const LISTED = { alerts: 25, tables: 40, fewTables: 10 };

export const worstOpen = (alerts: readonly Alert[]): Alert | undefined => {
  const open = alerts.filter((alert) => !isClosing(alert));
  return open.find(({ severity }) => severity === 'critical') ?? open[0];
};

/** Tables whose alerts went alike share a line, as in "CRITICAL, then RECOVERED: orders, users". */
function tableLines(tables: readonly Alert[][], cuts: Cuts): string[] {
  const courseOf = (alerts: readonly Alert[]): string =>
    cuts.has('history') && alerts.length > 2
      ? `${count(alerts.length - 1)} alerts, then ${alertLabel(alerts[alerts.length - 1])}`
      : alerts.map(alertLabel).join(', then ');
  return [...groupBy(tables, courseOf)].map(
    ([course, alike]) => `${course}: ${alike.map(([{ table }]) => table.name).join(', ')}`,
  );
}

export function stormSections(alerts: readonly Alert[], options: NoticeOptions, cuts: Cuts): Content {
  const worst = worstOpen(alerts);
  const urgency = (own: readonly Alert[]): number => {
    const last = own[own.length - 1];
    return worst && own.includes(worst) ? 3 : isClosing(last) ? 0 : severityRank(last.severity);
  };
  const tables = [...groupBy(alerts, ({ table }) => table.name).values()].sort((a, b) => urgency(b) - urgency(a));
  const limit = cuts.has('tables') ? 1 : cuts.has('many-tables') ? LISTED.fewTables : LISTED.tables;
  const [named, more] = atMost(limit, tables);
  const listing =
    cuts.has('headlines') || alerts.length > LISTED.alerts
      ? [tableLines(named, cuts), more]
      : alerts.map((alert) => `${timeText(alert.dueAtMs ?? alert.atMs)} ${headline(alert)}`);
  return [
    section('What happened', listing, statusPointer(alerts[0], options)),
    worst && [
      worst.recurrence && !cuts.has('pattern') && `${worst.table.name}: ${patternTexts(worst).join(' ')}`,
      troubleSections(
        { ...worst, findings: worst.findings.slice(0, 1) },
        options,
        new Set([...cuts, 'hints']),
        `The worst, on ${worst.table.name}: `,
      ),
    ],
  ];
}

const STORM_WORDS: Record<Alert['reason'], string> = {
  opened: 'opened',
  worsened: 'worsened',
  returned: 'back again',
  identified: 'traced to a key',
  reminded: 'still open',
  recovered: 'recovered',
  deleted: 'no longer watched',
};

export function stormTitle(alerts: readonly Alert[]): string {
  const tally = [...groupBy(alerts, ({ reason }) => reason)].map(
    ([reason, group]) => `${count(group.length)} ${STORM_WORDS[reason]}`,
  );
  const tables = unique(alerts.map(({ table }) => table.name));
  return `${worstOpen(alerts)?.severity.toUpperCase() ?? 'CLOSED'} on ${plural(tables.length, 'table')}: ${tally.join(', ')}`;
}
