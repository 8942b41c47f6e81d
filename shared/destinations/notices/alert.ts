import { groupBy, unique } from '../../base/lists.ts';
import { clip, count, duration, plural, shellCommand } from '../../base/text.ts';
import { DAY_MS, isoTime, MINUTE_MS, shortTime } from '../../base/time.ts';
import { type Finding, findingJson, isStanding } from '../../model/finding.ts';
import { regionFlag, type TableRef } from '../../model/table.ts';
import type { Alert } from '../../monitor/incident.ts';
import { isClosing } from '../../monitor/routes.ts';
import type { Notice, NoticeSection } from './notice.ts';

export interface NoticeOptions {
  isReplay: boolean;
  /** Whether the table has a stream to record. */
  hasStream: (table: string) => boolean;
}

const DETAILED_FINDINGS = 3;
const LISTED_ALERTS = 25;

function consoleUrl({ name, region }: TableRef): string {
  const host = region?.startsWith('us-gov-')
    ? 'amazonaws-us-gov.com'
    : region?.startsWith('cn-')
      ? 'amazonaws.cn'
      : 'aws.amazon.com';
  const query = region ? `?${new URLSearchParams({ region })}` : '';
  return `https://console.${host}/dynamodbv2/home${query}#table?${new URLSearchParams({ name: clip(name, 255), tab: 'monitoring' })}`;
}

function label({ reason, severity }: Alert): string {
  if (reason === 'recovered' || reason === 'deleted') return reason.toUpperCase();
  return `${severity.toUpperCase()}${{ opened: '', worsened: ' (worse)', reminded: ' (still open)' }[reason]}`;
}

const headline = (alert: Alert): string => `${label(alert)} ${alert.table.name}: ${alert.findings[0].title}`;

const place = ({ account, region }: TableRef): string =>
  `account ${account ?? 'unknown'}, ${region ?? 'Region unknown'}`;

function recordSection({ table, findings }: Alert, { isReplay, hasStream }: NoticeOptions): NoticeSection[] {
  const writes = findings.filter((finding) => !isStanding(finding) && finding.operation === 'write');
  if (isReplay || writes.length === 0 || !hasStream(table.name)) return [];
  const fromMs = Math.min(...writes.map((finding) => finding.fromMs)) - 5 * MINUTE_MS;
  return [
    {
      heading: 'Keep the evidence',
      lines: [`The stream starts to lose these records at ${shortTime(fromMs + DAY_MS)}.`],
      command: shellCommand('tablewise', 'record', table.name, '--since', shortTime(fromMs), ...regionFlag(table)),
    },
  ];
}

function openSections(alert: Alert, options: NoticeOptions): NoticeSection[] {
  const detailed = alert.findings.slice(0, DETAILED_FINDINGS);
  const others = alert.findings.slice(DETAILED_FINDINGS);
  const steps = [...new Map(detailed.flatMap(({ doNow }) => doNow).map((step) => [step.text, step])).values()];
  const redesign = unique(detailed.flatMap((finding) => finding.redesign));
  return [
    ...detailed.map(({ title, evidence, untilMs }) => ({
      heading: title,
      lines: alert.reason === 'reminded' ? [...evidence, `Last seen at ${shortTime(untilMs)}.`] : evidence,
    })),
    ...(others.length ? [{ heading: 'Also', lines: others.map(({ title }) => title) }] : []),
    ...steps.map(({ text, command }, i) => ({
      heading: i === 0 ? 'Do now' : undefined,
      lines: [`${i + 1}. ${text}`],
      command,
    })),
    ...(redesign.length ? [{ heading: 'Then redesign', lines: redesign }] : []),
    ...recordSection(alert, options),
  ];
}

function closingSections({ reason, atMs, lastBadMs, findings }: Alert): NoticeSection[] {
  const beganMs = Math.min(...findings.map(({ fromMs }) => fromMs));
  const outcome =
    reason === 'deleted'
      ? 'The table was deleted, or is no longer watched. It did not recover.'
      : `Clean for ${duration(atMs - lastBadMs)}.`;
  const worst = ({ title, severity }: Finding): string => `${title} (${severity})`;
  return [
    {
      heading: outcome,
      lines: [
        `The trouble ran from ${shortTime(beganMs)} to ${shortTime(lastBadMs)}.`,
        ...findings.slice(0, DETAILED_FINDINGS).map(worst),
      ],
    },
  ];
}

const worstOpen = (alerts: readonly Alert[]): Alert | undefined => {
  const open = alerts.filter((alert) => !isClosing(alert));
  return open.find(({ severity }) => severity === 'critical') ?? open[0];
};

function stormSections(alerts: readonly Alert[], options: NoticeOptions): NoticeSection[] {
  const worst = worstOpen(alerts);
  const listed = [...(worst ? [worst] : []), ...alerts.filter((alert) => alert !== worst)].slice(0, LISTED_ALERTS);
  const rest = alerts.length - listed.length;
  const lines = listed.sort((a, b) => a.atMs - b.atMs).map((alert) => `${shortTime(alert.atMs)} ${headline(alert)}`);
  const [first, ...details] = worst ? openSections({ ...worst, findings: worst.findings.slice(0, 1) }, options) : [];
  return [
    {
      heading: 'What happened',
      lines: rest > 0 ? [...lines, `…and ${count(rest)} more. "tablewise status" lists them all.`] : lines,
    },
    ...(worst ? [{ ...first, heading: `The worst, on ${worst.table.name}: ${first.heading}` }, ...details] : []),
  ];
}

function stormTitle(alerts: readonly Alert[]): string {
  const tally = [...groupBy(alerts, ({ reason }) => reason)].map(
    ([reason, group]) => `${count(group.length)} ${reason}`,
  );
  const tables = unique(alerts.map(({ table }) => table.name));
  return `${worstOpen(alerts)?.severity.toUpperCase() ?? 'CLOSED'} on ${plural(tables.length, 'table')}: ${tally.join(', ')}`;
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
});

export const alertJson = (alert: Alert) => ({ ...briefJson(alert), findings: alert.findings.map(findingJson) });

/** One message for one alert, or for a storm of them. */
export function alertNotice(alerts: readonly Alert[], options: NoticeOptions): Notice {
  const [first] = alerts;
  const isStorm = alerts.length > 1;
  const worst = worstOpen(alerts);
  const sections = isStorm
    ? stormSections(alerts, options)
    : isClosing(first)
      ? closingSections(first)
      : openSections(first, options);
  const common = { type: 'alert', replay: options.isReplay };
  const source = options.isReplay ? 'Replay of a recording, not a live alert' : 'tablewise';
  return {
    title: `${options.isReplay ? '[replay] ' : ''}${isStorm ? stormTitle(alerts) : headline(first)}`,
    tone: worst?.severity ?? (first.reason === 'deleted' ? 'info' : 'good'),
    sections,
    link: { label: 'Open in the console', url: consoleUrl((worst ?? first).table) },
    footer: `${source} · ${place(first.table)} · incident ${(worst ?? first).incidentId} · ${shortTime(first.atMs)}`,
    data: { ...common, alerts: alerts.map(alertJson) },
    brief: { ...common, alerts: alerts.map((alert) => ({ ...briefJson(alert), findings: [] })), findingsOmitted: true },
    attributes: {
      type: 'alert',
      replay: String(options.isReplay),
      severity: (worst ?? first).severity,
      reason: unique(alerts.map(({ reason }) => reason)),
      table: unique(alerts.map(({ table }) => table.name)),
      kind: unique(alerts.flatMap(({ findings }) => findings.map(({ kind }) => kind))),
    },
  };
}
