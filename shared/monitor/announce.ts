// What an incident's destinations are told, as alerts.

import { groupBy, unique } from '../base/lists.ts';
import { DAY_MS, type Span } from '../base/time.ts';
import { type Finding, isHeat, keysOf, subjectOf } from '../model/finding.ts';
import { isSpendSpike } from '../rules/spend-spike.ts';
import { asTold, type Bout, boutOf, boutsBehind, isRelapse, isSameLevel, noveltyOf } from './bouts.ts';
import { type Alert, type Incident, type IncidentMove, type LifecycleRules, merged, type Pending } from './incident.ts';
import { recurrenceOf, withCure } from './recurrence.ts';
import { areTotalsPartial, totalsOf } from './story.ts';
import { advanceThreads, levelOf, NOBODY, type Say, type Scene, type Thread } from './threads.ts';

const MAX_SENT_KEYS = 60;

export const alertOf = (incident: Incident, say: Say, findings: Finding[], atMs: number): Alert => ({
  atMs,
  ...say,
  severity: findings[0].severity,
  incidentId: incident.id,
  table: incident.table,
  openedAtMs: incident.openedAtMs,
  beganMs: incident.story.beganMs,
  lastBadMs: incident.lastBadMs,
  totals: totalsOf(incident.story),
  areTotalsPartial: areTotalsPartial(incident.story, atMs),
  findings,
});

const namesOf = (threads: readonly Thread[]): string[] => threads.map(({ recipient }) => recipient.name);

const CAUSE = 'cause';

/** Which keys are known: for each table or GSI and operation, one that is hot, and one behind its throttling. */
export const namedLines = (findings: readonly Finding[]): string[] =>
  unique(
    findings
      .filter(({ key }) => key)
      .map((one) => `${isHeat(one) ? 'heat' : CAUSE} ${one.index ?? ''} ${one.operation}`),
  );

/** A hot key that is not proven to be the cause is news only where writes were in trouble without one. */
const isNews = (line: string, { evidence }: Incident): boolean =>
  line.startsWith(CAUSE) ||
  evidence.some(
    ({ kind, operation, key }) => (kind === 'throttling' || kind === 'hot-partition') && operation === 'write' && !key,
  );

export function withSentKeys(incident: Incident, findings: readonly Finding[]): Incident {
  const all = [...(incident.sentKeys ?? []), ...findings.flatMap(keysOf).map((key) => ({ key }))];
  const distinct = [...new Map(all.map((one) => [JSON.stringify(one.key), one])).values()];
  return all.length > 0 ? { ...incident, sentKeys: distinct.slice(-MAX_SENT_KEYS) } : incident;
}

/** An end is announced to exactly those who heard the beginning, so that nobody is left with an open alert. */
export function closeIncident(
  incident: Incident,
  reason: 'recovered' | 'deleted',
  nowMs: number,
): Omit<IncidentMove, 'bouts'> {
  const closed = { ...incident, active: [], threads: [], isLull: false, closed: { atMs: nowMs, reason } };
  if (incident.threads.length === 0) return { incident: closed, alerts: [] };
  const alert = alertOf(closed, { reason }, closed.evidence, nowMs);
  return { incident: withSentKeys(closed, closed.evidence), alerts: [{ alert, to: namesOf(incident.threads) }] };
}

/** The end of a thread, in an incident that goes on. */
function easedAlert(incident: Incident, bouts: readonly Bout[], { recipient, fromMs }: Thread, nowMs: number): Alert {
  const isItsOwn = ({ severity }: Pick<Bout, 'severity'>): boolean =>
    recipient.severity !== 'critical' || severity === 'critical';
  const own = incident.evidence.filter(isItsOwn);
  const findings = own.length > 0 ? own : incident.evidence;
  const spans: readonly Span[] = bouts.some(isItsOwn) ? bouts.filter(isItsOwn) : findings;
  const untilMs = Math.max(...spans.map((span) => span.untilMs));
  const remains = incident.isLull ? 'relapses' : 'warning';
  return { ...alertOf(incident, { reason: 'recovered' }, findings, nowMs), eased: { fromMs, untilMs, remains } };
}

/** Among the most severe, new trouble comes first, and with its own cause. `latest` is what has just been seen. */
function leadingWith(news: readonly Bout[], all: Finding[], latest: readonly Finding[]): Finding[] {
  const isNew = (one: Finding): boolean => news.some((bout) => isSameLevel(bout, boutOf(one)));
  const lead = latest.findLast((one) => one.severity === all[0].severity && one.stage === all[0].stage && isNew(one));
  if (!lead || isNew(all[0])) return all;
  return [lead, ...all.filter((one) => subjectOf(one) !== subjectOf(lead))];
}

export function announce(
  before: Incident,
  seen: { bouts: Bout[]; findings: readonly Finding[]; isOverFor: Scene['isOverFor'] },
  nowMs: number,
  { isSilenced, remindAfter, recipients }: LifecycleRules,
): IncidentMove {
  const { bouts, isOverFor } = seen;
  // What happened only under a silence is not news once the silence ends.
  const isAudible = ({ untilMs }: Span): boolean => !isSilenced(nowMs) && !isSilenced(untilMs - 1);
  const audible = before.active.filter(isAudible);
  // A finding stands for all of its subject at its worst, so it can hide a later one that has another cause.
  const latest = seen.findings.filter((one) =>
    audible.some(
      (other) => other.severity === one.severity && subjectOf(other) === subjectOf(one) && other.fromMs <= one.fromMs,
    ),
  );
  const current = boutsBehind([...audible, ...latest], bouts)
    .filter(isAudible)
    .map((bout) => ({ bout, novelty: noveltyOf(bout, bouts, nowMs), isRelapse: isRelapse(bout, bouts) }));
  const { threads, said } = advanceThreads(before.threads, recipients.length > 0 ? recipients : [NOBODY], {
    nowMs,
    // A bill is read by the day.
    remindAfter: audible.every(isSpendSpike) ? Math.max(remindAfter, DAY_MS) : remindAfter,
    bouts: current,
    isLull: !!before.isLull,
    isAnnounced: !!before.announced,
    isPaging: before.threads.some(({ recipient }) => recipient.wakes),
    named: namedLines(audible),
    isKeyNews: (line) => isNews(line, before),
    isOverFor,
  });

  const news = current.filter(({ novelty }) => novelty === 'new').map(({ bout }) => bout);
  const findings = audible.length > 0 ? leadingWith(news, merged(audible), latest) : [];
  const goingOn = findings.length > 0 ? findings : before.active;
  const [worst] = boutsBehind(goingOn.slice(0, 1), bouts).slice(-1);
  const recurring = worst && recurrenceOf(worst, bouts);
  const recurrence = recurring ? withCure(recurring, goingOn) : undefined;
  const isStale = !before.recurrence || nowMs - before.recurrence.usualMs > 2 * DAY_MS;
  let incident: Incident = { ...before, threads, recurrence: recurrence ?? (isStale ? undefined : before.recurrence) };
  const groups = groupBy(said, ({ say, thread }) =>
    JSON.stringify([say, say.reason === 'recovered' && [thread.recipient.severity, thread.fromMs]]),
  );
  const alerts = [...groups.values()].map((group): Pending => {
    const [{ say, thread }] = group;
    const relapsing =
      !recurrence && (say.reason === 'returned' || say.reason === 'reminded') ? incident.relapsing : undefined;
    const alert =
      say.reason === 'recovered'
        ? easedAlert(incident, bouts, thread, nowMs)
        : {
            ...alertOf(incident, say, findings, nowMs),
            ...(relapsing && { relapsing }),
            ...(recurrence && { recurrence }),
          };
    return { alert, to: namesOf(group.map((one) => one.thread)) };
  });
  const isSaid = said.some(({ say }) => say.reason !== 'recovered');
  if (isSaid) incident = { ...incident, announced: { atMs: nowMs, ...levelOf(audible) } };
  const told = (bout: Bout): Bout => {
    const novelty = current.find((one) => one.bout === bout)?.novelty;
    return !novelty || novelty === 'familiar' || (novelty === 'again' && !isSaid) ? bout : asTold(bout, novelty, nowMs);
  };
  const sent = alerts.flatMap(({ alert }) => alert.findings);
  return { incident: withSentKeys(incident, sent), alerts, bouts: bouts.map(told) };
}
