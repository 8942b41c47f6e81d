import { isoTime, isoTimeOrNull } from '../../base/time.ts';
import { callersJson } from '../../cause/callers.ts';
import { leadJson } from '../../cause/words.ts';
import { unreadText } from '../../fleet/member.ts';
import type { Incident } from '../../monitor/incident.ts';
import { dailyRangeText, muteEndMs } from '../../monitor/silences.ts';
import type { Status } from '../../monitor/status.ts';
import { type TimelineEntry, totalsOf } from '../../monitor/story.ts';
import { worded } from '../../rules/worded.ts';
import { gapJson } from '../notices/monitor.ts';
import { recurrenceJson } from '../notices/patterns.ts';
import { spendingJson } from '../notices/spending.ts';
import { type FleetStatus, mergedAdvice, mergedStatus } from './merged.ts';
import { problemTexts } from './stack.ts';

export function entryJson({ atMs, event, finding, to, accepted = {} }: TimelineEntry) {
  const acceptedAt = Object.fromEntries(Object.entries(accepted).map(([name, ms]) => [name, isoTimeOrNull(ms)]));
  return { at: isoTime(atMs), event, severity: finding.severity, title: worded(finding).title, to, acceptedAt };
}

const incidentJson = ({
  id,
  table,
  openedAtMs,
  closed,
  announced,
  evidence,
  story,
  explained,
  sentKeys = [],
}: Incident) => ({
  id,
  table: table.name,
  severity: evidence[0].severity,
  beganAt: isoTime(story.beganMs),
  openedAt: isoTime(openedAtMs),
  closedAt: isoTimeOrNull(closed?.atMs ?? null),
  closedAs: closed?.reason ?? null,
  announced: announced !== null,
  totals: totalsOf(story),
  ...(story.isPartial ? { totalsArePartial: true } : {}),
  timeline: story.timeline.map(entryJson),
  findings: evidence.map(worded),
  explanations: (explained?.told ?? []).map((one) => ({
    at: isoTime(one.atMs),
    changes: one.leads.map(leadJson),
    ...(one.callers && { callers: callersJson(one.callers, one) }),
  })),
  sentKeys,
});

export const statusJson = (status: Status) => ({
  lastWatchAt: isoTimeOrNull(status.watchRun?.atMs ?? null),
  lastSurveyAt: isoTimeOrNull(status.surveyAtMs),
  isRunning: status.isRunning,
  problems: problemTexts(status),
  runningCost: status.spending && spendingJson(status.spending),
  unjudged: status.watchRun?.gaps.map(gapJson) ?? [],
  openIncidents: status.open.map(incidentJson),
  pastIncidents: status.past.map(incidentJson),
  undelivered: status.undelivered.map(({ alert, to }) => ({
    at: isoTime(alert.atMs),
    table: alert.table.name,
    reason: alert.reason,
    to,
  })),
  silences: status.mutes.map((mute) => ({
    table: mute.table,
    until: isoTime(muteEndMs(mute)),
    ...(mute.dailyUntilMs && { daily: dailyRangeText(mute) }),
    comment: mute.comment,
  })),
  recurring: status.recurring.map(({ label, recurrence, isSilenced }) => ({
    table: label,
    ...recurrenceJson(recurrence),
    isSilenced,
  })),
  findings: status.observations.map(worded),
  advice: status.advice,
  notes: [...status.doubts.map((doubt) => `No all-clear: ${doubt}.`), ...status.keyNotes],
});

/** A script that was written for one stack still finds whether all is well in the first fields. */
export function fleetStatusJson(fleet: FleetStatus): object {
  const stacks = fleet.stacks.map(({ place: { account, accountName, region }, status }) => ({
    account,
    accountName,
    region,
    ...statusJson(status),
  }));
  const merged = mergedStatus(fleet);
  return {
    isRunning: merged.isRunning,
    problems: [...fleet.unread.map(unreadText), ...problemTexts(merged)],
    openIncidents: stacks.flatMap(({ account, region, openIncidents }) =>
      openIncidents.map((incident) => ({ account, region, ...incident })),
    ),
    advice: mergedAdvice(fleet.stacks),
    unread: fleet.unread,
    stacks: stacks.map(({ advice: _, ...stack }) => stack),
  };
}
