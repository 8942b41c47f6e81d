// An alert, or a storm of them, as a notice: its words for people, and its data for programs.

import { unique } from '../../base/lists.ts';
import { clip } from '../../base/text.ts';
import { isoTime, timeText } from '../../base/time.ts';
import type { TableRef } from '../../model/table.ts';
import type { Alert } from '../../monitor/incident.ts';
import { isClosing } from '../../monitor/routes.ts';
import { phrased, worded } from '../../rules/worded.ts';
import { blocksOf, type Content } from '../blocks.ts';
import { closingSections } from './closing.ts';
import type { Cuts } from './cuts.ts';
import { CUTS } from './cuts.ts';
import { headline, lateText, totalsLines } from './headline.ts';
import type { Notice, NoticeOptions } from './notice.ts';
import { shortened } from './notice.ts';
import { patternTexts, recurrenceJson } from './patterns.ts';
import { placeOf, stackCommand } from './place.ts';
import { stormSections, stormTitle, worstOpen } from './storm.ts';
import { troubleSections } from './trouble.ts';

function consoleUrl({ name, region }: TableRef): string {
  const host = region?.startsWith('us-gov-')
    ? 'amazonaws-us-gov.com'
    : region?.startsWith('cn-')
      ? 'amazonaws.cn'
      : 'aws.amazon.com';
  const query = region ? `?${new URLSearchParams({ region })}` : '';
  return `https://console.${host}/dynamodbv2/home${query}#table?${new URLSearchParams({ name: clip(name, 255), tab: 'monitoring' })}`;
}

const briefJson = (alert: Alert) => ({
  at: isoTime(alert.atMs),
  table: alert.table.name,
  reason: alert.reason,
  severity: alert.severity,
  incidentId: alert.incidentId,
  account: alert.table.account,
  region: alert.table.region,
  openedAt: isoTime(alert.openedAtMs),
  ...(alert.dueAtMs === undefined ? {} : { dueAt: isoTime(alert.dueAtMs) }),
  totals: alert.totals,
  ...(alert.areTotalsPartial ? { totalsArePartial: true } : {}),
  ...(alert.eased && { incidentStaysOpen: true }),
  ...(alert.recurrence && { recurs: recurrenceJson(alert.recurrence) }),
});

export const alertJson = (alert: Alert) => ({ ...briefJson(alert), findings: alert.findings.map(worded) });

/** A replay of live traffic has the live incident's id, and must never resolve its page. */
const threadOf = (alert: Alert, { isReplay }: NoticeOptions): Notice['thread'] => ({
  id: `${isReplay ? 'replay/' : ''}${alert.incidentId}`,
  state: isClosing(alert) ? 'over' : alert.isFresh ? 'fresh' : 'open',
});

function bodyOf(alerts: readonly Alert[], options: NoticeOptions, cuts: Cuts): Content {
  const [alert] = alerts;
  if (alerts.length > 1) return stormSections(alerts, options, cuts);
  if (isClosing(alert)) return closingSections(alert, options, cuts);
  return [
    lateText(alert),
    !cuts.has('pattern') && patternTexts(alert),
    alert.reason !== 'opened' && !alert.recurrence && !cuts.has('totals') && totalsLines(alert),
    troubleSections(alert, options, cuts),
  ];
}

/** Only its words are ever shortened. */
export function alertNotice(alerts: readonly Alert[], options: NoticeOptions): Notice {
  const [first] = alerts;
  const isStorm = alerts.length > 1;
  const worst = worstOpen(alerts);
  const common = { type: 'alert', replay: options.isReplay };
  const source = options.isReplay ? 'Replay of a recording, not a live alert' : 'tablewise';
  const frame: Omit<Notice, 'blocks'> = {
    title: `${options.isReplay ? '[replay] ' : ''}${isStorm ? stormTitle(alerts) : headline(first)}`,
    tone: worst?.severity ?? (first.reason === 'deleted' ? 'info' : 'good'),
    link: { label: 'Open in the console', url: consoleUrl((worst ?? first).table) },
    footer: `${source} · ${placeOf(first.table)} · incident ${(worst ?? first).incidentId} · ${timeText(first.atMs)}`,
    thread: isStorm ? undefined : threadOf(first, options),
    data: { ...common, alerts: alerts.map(alertJson) },
    brief: { ...common, alerts: alerts.map((alert) => ({ ...briefJson(alert), findings: [] })), findingsOmitted: true },
    attributes: {
      type: 'alert',
      replay: String(options.isReplay),
      // Of the closing ones too, or a pager that filters on it would never hear its incident end.
      severity: alerts.some(({ severity }) => severity === 'critical') ? 'critical' : first.severity,
      // What is still going on, for a pager to filter on. In a storm, severity and reason can come from different alerts.
      firing: worstOpen(alerts.filter(({ isDamped }) => !isDamped))?.severity ?? (worst ? 'warning' : 'none'),
      reason: unique(alerts.map(({ reason }) => reason)),
      table: unique(alerts.map(({ table }) => table.name)),
      kind: unique(alerts.flatMap(({ findings }) => findings.map(({ kind }) => kind))),
    },
  };
  return shortened(CUTS, (cuts) => ({ ...frame, blocks: blocksOf(bodyOf(alerts, options, cuts)) }));
}

/** For a destination that refuses an alert: the same, with no text that came from the table. */
export function withoutDetails(alert: Alert, { stage }: NoticeOptions): Alert {
  const [worst] = alert.findings;
  const step = phrased('now', ['This destination refused the full alert. This command shows its details.']);
  const steps = [{ ...step, command: stackCommand({ ...alert.table, stage }, 'status', alert.table.name) }];
  const phrases = { title: [worst.kind], evidence: [] };
  return {
    ...alert,
    findings: [{ ...worst, key: null, keyText: undefined, quoted: [], explanation: undefined, phrases, steps }],
  };
}
