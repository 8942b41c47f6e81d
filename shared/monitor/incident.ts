// What an incident is, and how it takes in what was seen.

import { hashText } from '../base/hash.ts';
import { cover, isoTime, type Span } from '../base/time.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import type { Explanation } from '../model/explanation.ts';
import { type Finding, isHeat, type NamedKey, type Severity, subjectOf, worstPerSubject } from '../model/finding.ts';
import type { LineKey } from '../model/scaling.ts';
import type { TableRef } from '../model/table.ts';
import { withoutCount } from '../rules/throttling.ts';
import type { Bout, Relapsing } from './bouts.ts';
import type { Recurrence } from './recurrence.ts';
import type { Eased } from './story.ts';
import { type Look, newStory, type Story, type Totals, timelineEntry, withEvents, withMinutes } from './story.ts';
import type { Level, Recipient, Say, Thread } from './threads.ts';
import { isKnownTrouble, type Trouble, withTroubles } from './troubles.ts';

/** What stays put while auto scaling moves a line's capacity. */
export interface LineBounds extends LineKey {
  /** The capacity that is always paid for. Null on-demand. */
  floor: number | null;
  /** The scaling maximum or the on-demand maximum, if there is one. */
  ceiling: number | null;
}

export interface TableBounds {
  mode: CapacityMode;
  lines: LineBounds[];
}

/** It has only the first lead and the first caller. */
export type ToldCause = Explanation & { atMs: number };

export interface Incident {
  id: string;
  table: TableRef;
  openedAtMs: number;
  /** The end of the latest minute with a finding. */
  lastBadMs: number;
  /** The latest unbroken time for which the throttles are known. */
  known: Span | null;
  /** What is not yet known to have stopped, worst first. A subject is here once for each severity, so that it can calm down. */
  active: Finding[];
  /** The worst of the whole incident. */
  evidence: Finding[];
  troubles: Trouble[];
  story: Story;
  /** The latest news that anyone had of it, or null while there has been none. */
  announced: (Level & { atMs: number }) | null;
  /** The destinations for which it is open. */
  threads: Thread[];
  /** Set once its trouble has kept coming back. */
  relapsing?: Relapsing;
  /** Nothing is going on, and it is open only in case of a relapse. */
  isLull?: boolean;
  recurrence?: Recurrence;
  /** The keys that its alerts named. Worse findings displace earlier ones, and a label must still lead to its key. */
  sentKeys?: NamedKey[];
  /** When to look again at what changed, and the causes that people have been told of, oldest first. */
  explained?: { dueAtMs: number | null; told: ToldCause[] };
  /** The table's capacity when it opened, by which a raise is known afterwards. */
  boundsBefore?: TableBounds;
  closed: { atMs: number; reason: 'recovered' | 'deleted' } | null;
}

/** What is remembered of a closed incident, so that its minutes cannot reopen it. */
export type Settled = Pick<Incident, 'id' | 'troubles'>;

export interface Alert extends Say, Pick<Incident, 'relapsing' | 'recurrence'> {
  atMs: number;
  /** Only in a late alert: when it would have gone out, had nothing failed. */
  dueAtMs?: number;
  severity: Severity;
  incidentId: string;
  table: TableRef;
  openedAtMs: number;
  beganMs: number;
  lastBadMs: number;
  totals: Totals | null;
  areTotalsPartial: boolean;
  findings: Finding[];
  eased?: Eased;
}

/** An alert with the destinations that have yet to accept it. */
export interface Pending {
  alert: Alert;
  to: string[];
}

export interface Observation {
  table: TableRef;
  findings: readonly Finding[];
  look: Look;
  /** The time for which the throttles are complete. Null when some could not be read, which is never a recovery. */
  known: Span | null;
  /** The same for the stream. */
  heatKnown: Span;
  settled: readonly Settled[];
  /** The incident that recovered last, for as long as it can go on. */
  recovered: Incident | null;
  bouts: readonly Bout[];
}

export interface LifecycleRules {
  remindAfter: number;
  recoverAfter: number;
  isSilenced: (atMs: number) => boolean;
  recipients: readonly Recipient[];
  /** For someone who asks when the present trouble began. */
  keepsRelapsesApart?: boolean;
}

export interface IncidentMove {
  incident: Incident | null;
  alerts: Pending[];
  bouts: Bout[];
}

const MAX_FINDINGS = 12;

/** The id comes from the evidence and not from the clock, so that a rerun or a replay gives the same one. */
export function openIncident({ table, settled }: Observation, findings: Finding[], nowMs: number): Incident {
  const beganMs = Math.min(nowMs, ...findings.map(({ fromMs }) => fromMs));
  const stamp = isoTime(beganMs).slice(0, 16).replace(/\D/g, '');
  const name = `${stamp}-${hashText(table.account ?? '', table.region ?? '', table.name).slice(0, 8)}`;
  // A subscriber that has seen an id close must never see it open again.
  const taken = settled.filter(({ id }) => id.startsWith(name)).length;
  return {
    id: taken > 0 ? `${name}-${taken + 1}` : name,
    table,
    openedAtMs: nowMs,
    lastBadMs: 0,
    known: null,
    active: [],
    evidence: [],
    troubles: [],
    story: newStory(beganMs),
    announced: null,
    threads: [],
    closed: null,
  };
}

function extendKnown(known: Span | null, seen: Span | null): Span | null {
  if (!known || !seen) return seen ?? known;
  return seen.fromMs <= known.untilMs ? { fromMs: known.fromMs, untilMs: Math.max(known.untilMs, seen.untilMs) } : seen;
}

/** As `worstPerSubject`, except that throttling whose key has become known is not told as it was before that. */
export function merged(findings: readonly Finding[]): Finding[] {
  return worstPerSubject(findings).map((worst) => {
    if (worst.key) return worst;
    const [named] = worstPerSubject(findings.filter((one) => one.key && subjectOf(one) === subjectOf(worst)));
    const { severity, fromMs, untilMs, peakThrottlesPerMinute } = worst;
    return named ? { ...named, severity, fromMs, untilMs, peakThrottlesPerMinute } : worst;
  });
}

export const isQuietFor = (quietMs: number, sinceMs: number, known: Span | null): boolean =>
  !!known && known.untilMs - Math.max(known.fromMs, sinceMs) >= quietMs;

export const spanOfTroubles = ({ troubles }: Settled): Span[] =>
  [troubles.reduce<Span | null>(cover, null) ?? []].flat();

const levelOf = (finding: Finding): string => finding.severity + subjectOf(finding);

export function observe(incident: Incident, findings: Finding[], seen: Observation, recoverAfter: number): Incident {
  const known = extendKnown(incident.known, seen.known);
  const bringsKey = (finding: Finding): boolean =>
    !!finding.key && incident.evidence.some((one) => !one.key && subjectOf(one) === subjectOf(finding));
  // What is read late is announced before it can count as over.
  const fresh = new Set(
    findings.filter((finding) => !isKnownTrouble(incident.troubles, finding) || bringsKey(finding)).map(levelOf),
  );
  const hasStopped = (finding: Finding): boolean =>
    !fresh.has(levelOf(finding)) &&
    isQuietFor(recoverAfter, finding.untilMs, known) &&
    (!isHeat(finding) || isQuietFor(recoverAfter, finding.untilMs, seen.heatKnown));
  const lastBadMs = Math.max(incident.lastBadMs, ...findings.map(({ untilMs }) => untilMs));
  const active = (['critical', 'warning'] as const)
    .flatMap((level) => merged([...incident.active, ...findings].filter(({ severity }) => severity === level)))
    .filter((finding) => !hasStopped(finding));
  // The latest finding is kept with the worst ones, or a key that has just turned hot could not hold the incident open.
  const latest = active.find(({ untilMs }) => untilMs === lastBadMs);
  const evidence = merged([...incident.evidence, ...findings.map(withoutCount)]).slice(0, MAX_FINDINGS);
  const taken = seen.settled.filter(({ id }) => id !== incident.id).flatMap(spanOfTroubles);
  const before = new Set(incident.evidence.map(levelOf));
  const found = evidence
    .filter((finding) => !before.has(levelOf(finding)))
    .map((finding) => {
      const isRise = incident.evidence.some((one) => subjectOf(one) === subjectOf(finding));
      return timelineEntry(isRise ? finding.untilMs : finding.fromMs, 'found', finding);
    });
  return {
    ...incident,
    known,
    lastBadMs,
    active: active.filter((finding, i) => i < MAX_FINDINGS || finding === latest),
    evidence,
    troubles: withTroubles(incident.troubles, findings),
    story: withEvents(withMinutes(incident.story, findings, seen.look, taken), found),
  };
}
