import { groupBy } from '../../base/lists.ts';
import { duration, plural } from '../../base/text.ts';
import { clockText, dateText, timeText } from '../../base/time.ts';
import { type Finding, keysOf, keyTextOf } from '../../model/finding.ts';
import type { Incident, ToldCause } from '../../monitor/incident.ts';
import { type TimelineEntry, totalsOf } from '../../monitor/story.ts';
import { worded } from '../../rules/worded.ts';
import { type Content, grid, labelled, section } from '../blocks.ts';
import { briefCallers, WHAT_CHANGED, weighedText } from '../explanation.ts';
import { findingSection } from '../finding.ts';
import { totalsLines } from '../notices/headline.ts';
import { patternTexts } from '../notices/patterns.ts';
import { minuteCharts, troubleFacts } from './toll.ts';

// One incident, at three lengths: a line, in brief, and in full.

const BRIEF_FINDINGS = 2;

const totalsOfIncident = ({ story }: Incident): string[] =>
  totalsLines({ totals: totalsOf(story), areTotalsPartial: story.isPartial, beganMs: story.beganMs });

/** The destinations of an alert, with those that fared alike together. */
function receiptTexts({ to, accepted }: TimelineEntry, say: (acceptedMs: number) => string): string[] {
  const fateOf = (name: string): string => {
    const acceptedMs = accepted?.[name];
    if (acceptedMs === undefined) return ' (its arrival was not recorded)';
    return acceptedMs === null ? '' : ` ${say(acceptedMs)}`;
  };
  return [...groupBy(to, fateOf)].map(([fate, names]) => {
    const acceptedMs = accepted?.[names[0]];
    const verb = acceptedMs === undefined ? 'routed to' : acceptedMs === null ? 'not accepted by' : 'accepted by';
    return `${verb} ${names.join(', ')}${fate}`;
  });
}

function eventText(entry: TimelineEntry): string {
  const { event, finding, to, atMs, eased } = entry;
  if (event === 'found') return `${worded(finding).title} (${finding.severity})`;
  if (to.length === 0) return `Alert: ${event}, but its route drops it`;
  const at = (acceptedMs: number): string =>
    `at ${dateText(acceptedMs) === dateText(atMs) ? clockText(acceptedMs) : timeText(acceptedMs)}`;
  return `Alert: ${eased?.remains === 'warning' ? 'no longer critical' : event}, ${receiptTexts(entry, at).join('; ')}`;
}

/** When each destination first heard of it. */
function firstAlertLines({ story }: Incident): Content {
  const { timeline, beganMs } = story;
  const after = (atMs: number): string =>
    `at ${timeText(atMs)}, ${atMs > beganMs ? `${duration(atMs - beganMs)} after` : 'as'} the trouble began`;
  const firsts = timeline.map((entry, i) => ({
    ...entry,
    to: entry.to.filter((name) => !timeline.slice(0, i).some(({ to }) => to.includes(name))),
  }));
  return firsts.flatMap((entry) => receiptTexts(entry, after)).map((text) => labelled('First alert', `${text}.`));
}

const causeLines = (told: readonly ToldCause[] = []): Content =>
  told.map((one) =>
    labelled(
      `${WHAT_CHANGED}, as of ${timeText(one.atMs)}`,
      [...one.leads.map(weighedText), ...briefCallers(one, false)].join(' '),
    ),
  );

const relapseContent = ({ closed, isLull, lastBadMs, relapsing }: Incident): Content =>
  !closed && [isLull && `It is quiet now, and was last seen at ${timeText(lastBadMs)}.`, patternTexts({ relapsing })];

function summaryOf({ id, table, openedAtMs, closed, announced }: Incident): string {
  const opened = timeText(openedAtMs);
  const times = closed ? `opened ${opened}, ${closed.reason} ${timeText(closed.atMs)}` : `open since ${opened}`;
  return `${table.name}: incident ${id}, ${times}${announced ? '' : ', silenced'}.`;
}

export function incidentLine(incident: Incident): string {
  const { severity, title } = worded(incident.evidence[0]);
  return [summaryOf(incident), `${severity.toUpperCase()} ${title}.`, ...totalsOfIncident(incident)].join(' ');
}

/** So that each label in an alert can be looked up, also when its finding is not among those `shown`. */
function sentKeysText({ sentKeys = [] }: Incident, shown: readonly Finding[]): Content {
  const known = new Set(shown.flatMap(keysOf).map((key) => JSON.stringify(key)));
  const others = sentKeys.filter(({ key }) => !known.has(JSON.stringify(key)));
  return others.length > 0 && `Its alerts also named ${others.map(keyTextOf).join(', ')}.`;
}

/** The worst of it, with the remedy for what is going on now. */
export function incidentBrief(incident: Incident): Content {
  const findings = incident.active.length > 0 ? incident.active : incident.evidence;
  const distinct = [...groupBy(findings, (finding) => worded(finding).title).values()].map(([first]) => first);
  const [shown, more] = [distinct.slice(0, BRIEF_FINDINGS), distinct.length - BRIEF_FINDINGS];
  return [
    summaryOf(incident),
    totalsOfIncident(incident),
    relapseContent(incident),
    firstAlertLines(incident),
    causeLines(incident.explained?.told.slice(-1)),
    shown
      .map(worded)
      .map((one, i) => findingSection({ ...one, doNow: incident.closed || i > 0 ? [] : one.doNow, redesign: [] })),
    more > 0 && `…and ${plural(more, 'more finding')}.`,
    sentKeysText(incident, shown),
  ];
}

/** While it lasts, the remedy matters more than the story. Once it is over there is nothing to do now. */
export function incidentInFull(incident: Incident, nowMs: number): Content {
  const { table, story, evidence, closed } = incident;
  const rows = story.timeline.map((entry) => [timeText(entry.atMs), eventText(entry)]);
  const findings = evidence.map(worded).map((one) => findingSection(closed ? { ...one, doNow: [] } : one));
  const told = section(
    `${table.name}: ${worded(evidence[0]).title} (${evidence[0].severity})`,
    summaryOf(incident),
    totalsOf(story) ? totalsOfIncident(incident) : 'Its throttles were not measured.',
    troubleFacts(incident),
    causeLines(incident.explained?.told),
    firstAlertLines(incident),
    relapseContent(incident),
    patternTexts({ recurrence: incident.recurrence }),
    sentKeysText(incident, evidence),
    minuteCharts(incident, nowMs),
    section('Timeline', grid('Timeline', { headings: ['At', 'What happened'], rows })),
  );
  return closed ? [told, findings] : [findings, told];
}
