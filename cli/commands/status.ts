import { largestSavingFirst } from '../../shared/advice/advice.ts';
import { fleetHeadline } from '../../shared/advice/wording.ts';
import { InputError } from '../../shared/base/errors.ts';
import { count, duration, plural } from '../../shared/base/text.ts';
import { isoTime, isoTimeOrNull, shortTime } from '../../shared/base/time.ts';
import { matchesAny } from '../../shared/config/table-settings.ts';
import { findingJson, isAlerting, worstFirst } from '../../shared/model/finding.ts';
import { stackName } from '../../shared/model/stack.ts';
import type { Incident } from '../../shared/monitor/incident.ts';
import {
  ADVICE,
  INVENTORY,
  LATEST,
  MUTES,
  PAST_INCIDENTS,
  SURVEY_RUN,
  WATCH_RUN,
  WATCH_STALE_MS,
  WATCHED,
  type WatchRun,
} from '../../shared/store/collections.ts';
import { get, list } from '../../shared/store/state-table.ts';
import { requireStack } from '../aws/deployed.ts';
import { openSession } from '../aws/session.ts';
import type { StackFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { adviceLines, rankingLines } from '../terminal/advice-text.ts';
import { heading, type Line, print, printJson, toned } from '../terminal/output.ts';
import { bullets, columns, findingLines, noteLines } from '../terminal/parts.ts';

const DETAILED_INCIDENTS = 5;
const LISTED = 20;

async function readStatus(pattern: string | undefined, flags: StackFlags) {
  const session = await openSession(flags, readConfig(flags.config).config);
  const { state } = await requireStack(session, flags.stage);
  const [watchRun, surveyRun, watched, past, advice, mutes, inventory] = await Promise.all([
    get(state, WATCH_RUN, LATEST),
    get(state, SURVEY_RUN, LATEST),
    list(state, WATCHED),
    list(state, PAST_INCIDENTS),
    list(state, ADVICE),
    list(state, MUTES),
    list(state, INVENTORY),
  ]);
  const nowMs = Date.now();
  const isWanted = ({ name }: { name: string }): boolean => !pattern || matchesAny([pattern], name);
  if (pattern && ![...inventory, ...past.map(({ table }) => table)].some(isWanted))
    throw new InputError(`The stack watches no table that matches "${pattern}".`);
  const watches = watched.filter(isWanted);
  return {
    region: session.region,
    nowMs,
    watchRun,
    surveyAtMs: surveyRun?.atMs ?? null,
    open: watches
      .flatMap(({ incident }) => (incident && !incident.closed ? [incident] : []))
      .sort((a, b) => worstFirst(a.active[0], b.active[0])),
    past: past.filter(({ table }) => isWanted(table)).sort((a, b) => b.openedAtMs - a.openedAtMs),
    undelivered: watches.flatMap(({ outbox }) => outbox),
    advice: advice.filter(isWanted).sort(largestSavingFirst),
    mutes: mutes.filter(({ untilMs }) => untilMs > nowMs),
    observations: inventory
      .filter(isWanted)
      .flatMap(({ findings }) => findings.filter((finding) => !isAlerting(finding))),
  };
}

type Status = Awaited<ReturnType<typeof readStatus>>;

const isStale = (run: WatchRun | null, nowMs: number): boolean => !run || nowMs - run.atMs > WATCH_STALE_MS;

/** No incidents is good news only while the stack is running and can see. */
function headline({ watchRun, open, nowMs }: Status): Line {
  const incidents = plural(open.length, 'open incident');
  if (!watchRun) return toned('critical', 'The watch has never run, so nothing is known.');
  if (isStale(watchRun, nowMs))
    return toned(
      'critical',
      `The watch has not run for ${duration(nowMs - watchRun.atMs)}, so nothing recent is known. It left ${incidents}.`,
    );
  if (open.length > 0) return toned(open[0].active[0].severity, `${incidents}.`);
  return watchRun.problems.length > 0
    ? toned('warning', 'No open incidents, but the stack has problems of its own.')
    : toned('good', 'No open incidents.');
}

function incidentLines({ id, table, openedAtMs, closed, announced, evidence }: Incident, isDetailed: boolean): Line[] {
  const end = closed ? `${closed.reason} ${shortTime(closed.atMs)}` : 'open';
  const summary = `  ${id} ${table.name}: opened ${shortTime(openedAtMs)}, ${end}${announced ? '' : ', silenced'}`;
  return isDetailed
    ? ['', summary, ...evidence.flatMap((finding) => findingLines(finding))]
    : [`${summary}: ${evidence[0].severity}, ${evidence[0].title}`];
}

function statusText(status: Status, name: string, isFocused: boolean): Line[] {
  const { watchRun, surveyAtMs, open, past, undelivered, advice, mutes } = status;
  const section = (title: string, lines: Line[]): Line[] => (lines.length > 0 ? [...heading(title), ...lines] : []);
  const when = (atMs: number | null | undefined): string => (atMs ? shortTime(atMs) : 'never');
  const changes = advice.filter(({ action }) => action !== 'keep');
  const ranking =
    advice.length > 0
      ? [`  ${fleetHeadline(advice)}`, ...(changes.length > 0 ? rankingLines(changes.slice(0, LISTED)) : [])]
      : [];
  const more = past.length > LISTED && !isFocused ? [`  …and ${count(past.length - LISTED)} more.`] : [];
  return [
    headline(status),
    `${name} in ${status.region} watches ${plural(watchRun?.tables ?? 0, 'table')}. Last watch: ${when(watchRun?.atMs)}. Last survey: ${when(surveyAtMs)}.`,
    ...section('Problems of the stack itself', bullets(watchRun?.problems ?? [])),
    ...section(
      'Undelivered alerts',
      bullets(
        undelivered.map(
          ({ alert, to }) =>
            `${shortTime(alert.atMs)} ${alert.table.name} ${alert.reason}, waiting for ${to.join(', ')}`,
        ),
      ),
    ),
    ...section(
      'Open incidents',
      open.flatMap((incident, i) => incidentLines(incident, isFocused || i < DETAILED_INCIDENTS)),
    ),
    ...section('Past incidents (30 days)', [
      ...past.slice(0, isFocused ? undefined : LISTED).flatMap((incident) => incidentLines(incident, isFocused)),
      ...more,
    ]),
    ...section(
      'Silences',
      mutes.length > 0
        ? columns(
            ['Table', 'Until', 'Comment'],
            mutes.map(({ table, untilMs, comment }) => [table, shortTime(untilMs), comment ?? '']),
          )
        : [],
    ),
    ...section('Latest advice', isFocused ? advice.flatMap((one) => ['', ...adviceLines(one, true)]) : ranking),
    ...noteLines([
      ...status.observations.slice(0, LISTED).map(({ table, title, evidence }) => `${table}: ${title}. ${evidence[0]}`),
      ...(watchRun?.notes ?? []),
      ...(isFocused
        ? []
        : ['"tablewise status TABLE" shows the evidence of its past incidents, and its advice in full.']),
    ]),
  ];
}

const incidentJson = ({ id, table, openedAtMs, closed, announced, evidence }: Incident) => ({
  id,
  table: table.name,
  severity: evidence[0].severity,
  openedAt: isoTime(openedAtMs),
  closedAt: isoTimeOrNull(closed?.atMs ?? null),
  closedAs: closed?.reason ?? null,
  announced: announced !== null,
  findings: evidence.map(findingJson),
});

export async function run(pattern: string | undefined, flags: StackFlags): Promise<void> {
  const status = await readStatus(pattern, flags);
  if (!flags.json) return print(statusText(status, stackName(flags.stage), pattern !== undefined));
  const { watchRun } = status;
  printJson({
    lastWatchAt: isoTimeOrNull(watchRun?.atMs ?? null),
    lastSurveyAt: isoTimeOrNull(status.surveyAtMs),
    isRunning: !isStale(watchRun, status.nowMs),
    problems: watchRun?.problems ?? [],
    openIncidents: status.open.map(incidentJson),
    pastIncidents: status.past.map(incidentJson),
    undelivered: status.undelivered.map(({ alert, to }) => ({
      at: isoTime(alert.atMs),
      table: alert.table.name,
      reason: alert.reason,
      to,
    })),
    silences: status.mutes.map(({ table, untilMs, comment }) => ({ table, until: isoTime(untilMs), comment })),
    findings: status.observations.map(findingJson),
    advice: status.advice,
  });
}
