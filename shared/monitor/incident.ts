// The life of an incident, as a pure function of what was seen and the time. Replay and the stack both drive it.

import { hashText } from '../base/hash.ts';
import { isoTime, type Span } from '../base/time.ts';
import { type Finding, isAlerting, type Severity, severityRank, stageRank, worstPerSubject } from '../model/finding.ts';
import type { TableRef } from '../model/table.ts';

export type AlertReason = 'opened' | 'worsened' | 'reminded' | 'recovered' | 'deleted';

export interface Incident {
  id: string;
  table: TableRef;
  openedAtMs: number;
  /** The end of the latest minute with a finding. */
  lastBadMs: number;
  /** The latest unbroken time for which the data was complete. */
  known: Span | null;
  /** What is not yet known to have stopped, worst first. A subject is here once for each severity, so that it can calm down. */
  active: Finding[];
  /** The worst of the whole incident. */
  evidence: Finding[];
  /** What people were last told, or null while they have been told nothing. */
  announced: { atMs: number; severity: Severity; stage: number } | null;
  closed: { atMs: number; reason: 'recovered' | 'deleted' } | null;
}

export interface Alert {
  atMs: number;
  reason: AlertReason;
  severity: Severity;
  incidentId: string;
  table: TableRef;
  openedAtMs: number;
  lastBadMs: number;
  findings: Finding[];
}

export interface Observation {
  table: TableRef;
  findings: readonly Finding[];
  /** The time for which the data is complete. Null when some of it could not be read, which is never a recovery. */
  known: Span | null;
  isDeleted?: boolean;
}

export interface LifecycleRules {
  remindAfter: number;
  recoverAfter: number;
  isSilenced: (atMs: number) => boolean;
}

/** `quiet` says why nothing is sent. */
export type Decision = { incident: Incident | null } & (
  | { alert: Alert; quiet?: undefined }
  | { alert?: undefined; quiet: 'healthy' | 'unchanged' | 'silenced' }
);

const MAX_FINDINGS = 12;

const alertOf = (incident: Incident, reason: AlertReason, findings: Finding[], atMs: number): Alert => ({
  atMs,
  reason,
  severity: findings[0].severity,
  incidentId: incident.id,
  table: incident.table,
  openedAtMs: incident.openedAtMs,
  lastBadMs: incident.lastBadMs,
  findings,
});

/** The id comes from the evidence and not from the clock, so that a rerun or a replay gives the same one. */
function openIncident(table: TableRef, findings: Finding[], nowMs: number): Incident {
  const firstMs = findings.reduce((earliest, { fromMs }) => Math.min(earliest, fromMs), nowMs);
  const stamp = isoTime(firstMs).slice(0, 16).replace(/\D/g, '');
  const id = `${stamp}-${hashText(table.account ?? '', table.region ?? '', table.name).slice(0, 8)}`;
  return {
    id,
    table,
    openedAtMs: nowMs,
    lastBadMs: 0,
    known: null,
    active: [],
    evidence: [],
    announced: null,
    closed: null,
  };
}

function extendKnown(known: Span | null, seen: Span | null): Span | null {
  if (!known || !seen) return seen ?? known;
  return seen.fromMs <= known.untilMs ? { fromMs: known.fromMs, untilMs: Math.max(known.untilMs, seen.untilMs) } : seen;
}

function observe(
  incident: Incident,
  findings: Finding[],
  seen: Span | null,
  { recoverAfter }: LifecycleRules,
): Incident {
  const known = extendKnown(incident.known, seen);
  const hasStopped = ({ untilMs }: Finding): boolean =>
    !!known && known.untilMs - Math.max(known.fromMs, untilMs) >= recoverAfter;
  return {
    ...incident,
    known,
    lastBadMs: findings.reduce((latest, { untilMs }) => Math.max(latest, untilMs), incident.lastBadMs),
    active: (['critical', 'warning'] as const)
      .flatMap((level) =>
        worstPerSubject([...incident.active, ...findings].filter(({ severity }) => severity === level)),
      )
      .filter((finding) => !hasStopped(finding)),
    evidence: worstPerSubject([...incident.evidence, ...findings]).slice(0, MAX_FINDINGS),
  };
}

/** The latest finding is kept with the worst ones, or a key that has just turned hot could not hold the incident open. */
function bounded(incident: Incident): Incident {
  const latest = incident.active.find(({ untilMs }) => untilMs === incident.lastBadMs);
  return { ...incident, active: incident.active.filter((finding, i) => i < MAX_FINDINGS || finding === latest) };
}

function close(incident: Incident, reason: 'recovered' | 'deleted', nowMs: number): Decision {
  const closed = { ...incident, active: [], closed: { atMs: nowMs, reason } };
  // An end is announced exactly when the beginning was, so that no subscriber is left with an open alert.
  return incident.announced
    ? { incident: closed, alert: alertOf(closed, reason, closed.evidence, nowMs) }
    : { incident: closed, quiet: 'silenced' };
}

function announce(incident: Incident, nowMs: number, rules: LifecycleRules): Decision {
  // What happened only under a silence is not news once the silence ends.
  const audible = rules.isSilenced(nowMs)
    ? []
    : incident.active.filter(({ untilMs }) => !rules.isSilenced(untilMs - 1));
  if (audible.length === 0) return { incident, quiet: 'silenced' };
  const level = { severity: audible[0].severity, stage: Math.max(...audible.map(stageRank)) };
  const send = (reason: AlertReason): Decision => ({
    incident: { ...incident, announced: { atMs: nowMs, ...level } },
    alert: alertOf(incident, reason, worstPerSubject(audible), nowMs),
  });
  const { announced } = incident;
  if (!announced) return send('opened');
  if (severityRank(level.severity) > severityRank(announced.severity) || level.stage > announced.stage)
    return send('worsened');
  if (nowMs - announced.atMs >= rules.remindAfter) return send('reminded');
  // A mild finding can hold an incident open for days. Once the worst has stopped, its return must be news again.
  return { incident: { ...incident, announced: { ...announced, ...level } }, quiet: 'unchanged' };
}

/** `previous` is the table's latest incident, open or closed. Seeing the same findings again changes nothing. */
export function advanceIncident(
  previous: Incident | null,
  seen: Observation,
  nowMs: number,
  rules: LifecycleRules,
): Decision {
  const open = previous?.closed ? null : previous;
  if (seen.isDeleted) return open ? close(open, 'deleted', nowMs) : { incident: previous, quiet: 'healthy' };
  const settledMs = previous?.closed ? previous.lastBadMs : 0;
  const findings = seen.findings.filter((finding) => isAlerting(finding) && finding.untilMs > settledMs);
  if (!open && findings.length === 0) return { incident: previous, quiet: 'healthy' };

  // Findings that are read late are announced before they can count as over.
  const incident = bounded(
    observe(open ?? openIncident(seen.table, findings, nowMs), findings, open ? seen.known : null, rules),
  );
  return incident.active.length === 0 ? close(incident, 'recovered', nowMs) : announce(incident, nowMs, rules);
}
