import { fleetHeadline } from '../../shared/advice/wording.ts';
import { count, duration, plural } from '../../shared/base/text.ts';
import { shortTime } from '../../shared/base/time.ts';
import { gapText } from '../../shared/destinations/notices/monitor.ts';
import { adviceLines, rankingLines } from '../terminal/advice-text.ts';
import { heading, type Line, toned } from '../terminal/output.ts';
import { bullets, columns, noteLines } from '../terminal/parts.ts';
import { incidentLine, incidentLines } from './incident-text.ts';
import { currentOf, type Status } from './read.ts';

const DETAILED_INCIDENTS = 5;
const LISTED = 20;

/** No incidents is good news only while the stack is running and can see. */
function headline({ watchRun, isRunning, problems, open, nowMs }: Status): Line {
  const incidents = plural(open.length, 'open incident');
  if (!watchRun) return toned('critical', 'The watch has never run, so nothing is known.');
  if (!isRunning)
    return toned(
      'critical',
      `The watch has not run for ${duration(nowMs - watchRun.atMs)}, so nothing recent is known. It left ${incidents}.`,
    );
  if (open.length > 0) return toned(currentOf(open[0]).severity, `${incidents}.`);
  return problems.length > 0
    ? toned('warning', 'No open incidents, but the stack has problems of its own.')
    : toned('good', 'No open incidents.');
}

const section = (title: string, lines: Line[]): Line[] => (lines.length > 0 ? [...heading(title), ...lines] : []);

function adviceSection({ advice }: Status, isFocused: boolean): Line[] {
  if (isFocused || advice.length === 0) return advice.flatMap((one) => ['', ...adviceLines(one, true)]);
  const changes = advice.filter(({ action }) => action !== 'keep');
  return [`  ${fleetHeadline(advice)}`, ...(changes.length > 0 ? rankingLines(changes.slice(0, LISTED)) : [])];
}

/** `place` names the stack and where it is. With `isFocused`, a table was asked for, and all of it is shown. */
export function statusText(status: Status, place: string, isFocused: boolean): Line[] {
  const { watchRun, surveyAtMs, open, past, undelivered, mutes } = status;
  const when = (atMs: number | null | undefined): string => (atMs ? shortTime(atMs) : 'never');
  const waiting = undelivered.map(
    ({ alert, to }) => `${shortTime(alert.atMs)} ${alert.table.name} ${alert.reason}, waiting for ${to.join(', ')}`,
  );
  const silences = mutes.map(({ table, untilMs, comment }) => [table, shortTime(untilMs), comment ?? '']);
  const more = past.length > LISTED ? [`  …and ${count(past.length - LISTED)} more.`] : [];
  return [
    headline(status),
    `${place} watches ${plural(watchRun?.tables ?? 0, 'table')}. Last watch: ${when(watchRun?.atMs)}. Last survey: ${when(surveyAtMs)}.`,
    ...section(
      'Open incidents',
      open.flatMap((incident, i) =>
        isFocused || i < DETAILED_INCIDENTS ? incidentLines(incident) : [incidentLine(incident)],
      ),
    ),
    ...section('Problems of the stack itself', bullets(status.problems)),
    ...section('Undelivered alerts', bullets(waiting)),
    ...section('Time that was never judged', bullets(watchRun?.gaps.map(gapText) ?? [])),
    ...section(
      'Past incidents (30 days)',
      isFocused ? past.flatMap(incidentLines) : [...past.slice(0, LISTED).map(incidentLine), ...more],
    ),
    ...section('Silences', silences.length > 0 ? columns(['Table', 'Until', 'Comment'], silences) : []),
    ...section('Latest advice', adviceSection(status, isFocused)),
    ...noteLines([
      ...status.observations.slice(0, LISTED).map(({ table, title, evidence }) => `${table}: ${title}. ${evidence[0]}`),
      ...(watchRun?.notes ?? []),
      ...(isFocused
        ? []
        : ['"tablewise status TABLE" shows the timelines of its past incidents, and its advice in full.']),
    ]),
  ];
}
