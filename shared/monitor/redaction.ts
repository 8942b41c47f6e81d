// Redaction can be turned on at any moment. From then on, the keys that are already stored are hidden too.
import type { Advice } from '../advice/advice.ts';
import { keyLabel } from '../base/text.ts';
import { type Labeller, REDACTED_LABEL } from '../heat/key-id.ts';
import { type Finding, subjectOf } from '../model/finding.ts';
import type { Incident } from './incident.ts';
import type { TableWatch } from './table-watch.ts';

type Key = Record<string, string>;

const redactedKey = (key: Key, redact: Labeller): Key =>
  Object.fromEntries(Object.entries(key).map(([name, value]) => [name, redact(value)]));

// A value can hold quotes, so the end of one that is not known cannot be found. The rest of its line goes with it.
const UNKNOWN_VALUE = new RegExp(`='(?!${REDACTED_LABEL.source}').*`, 's');

/** Words can also name the key of another finding, so all the keys that are known are replaced in each. */
function scrubber(findings: readonly Pick<Finding, 'key'>[], redact: Labeller): (text: string) => string {
  const labels = new Map(
    findings.flatMap(({ key }) => (key ? [[keyLabel(key), keyLabel(redactedKey(key, redact))]] : [])),
  );
  const longestFirst = [...labels].sort(([a], [b]) => b.length - a.length);
  return (text) =>
    longestFirst
      .reduce((rest, [shown, hidden]) => rest.split(shown).join(hidden), text)
      .replace(UNKNOWN_VALUE, ' (redacted)');
}

export function redactedFindings(findings: readonly Finding[], redact: Labeller): Finding[] {
  const scrub = scrubber(findings, redact);
  return findings.map((finding) => ({
    ...finding,
    key: finding.key && redactedKey(finding.key, redact),
    title: scrub(finding.title),
    evidence: finding.evidence.map(scrub),
    doNow: finding.doNow.map((step) => ({ ...step, text: scrub(step.text) })),
    redesign: finding.redesign.map(scrub),
  }));
}

export function redactedIncident(incident: Incident, redact: Labeller): Incident {
  const { active, evidence, story } = incident;
  const scrub = scrubber([...active, ...evidence], redact);
  return {
    ...incident,
    active: redactedFindings(active, redact),
    evidence: redactedFindings(evidence, redact),
    story: { ...story, timeline: story.timeline.map((entry) => ({ ...entry, title: scrub(entry.title) })) },
  };
}

/** Its only keys are those that an event would make hot, and any of its words can quote them. */
export function redactedAdvice(advice: Advice, redact: Labeller): Advice {
  const { event } = advice;
  if (!event?.hotKeys.length) return advice;
  const scrub = scrubber(event.hotKeys, redact);
  const quotesKey = (value: unknown): value is string =>
    typeof value === 'string' && event.hotKeys.some(({ key }) => value.includes(keyLabel(key)));
  const hotKeys = event.hotKeys.map((hot) => ({ ...hot, key: redactedKey(hot.key, redact) }));
  return JSON.parse(JSON.stringify({ ...advice, event: { ...event, hotKeys } }), (_, value) =>
    quotesKey(value) ? scrub(value) : value,
  );
}

function redactedSubject(subject: string, redact: Labeller): string {
  const [kind, table, index, operation, key] = JSON.parse(subject);
  return subjectOf({ kind, table, index, operation, key: redactedKey(key, redact) });
}

export function redactedWatch(watch: TableWatch, redact: Labeller): TableWatch {
  const { incident, unfiled, outbox, streaks, heat } = watch;
  return {
    ...watch,
    incident: incident && redactedIncident(incident, redact),
    unfiled: unfiled.map((one) => redactedIncident(one, redact)),
    outbox: outbox.map(({ alert, to }) => ({
      alert: { ...alert, findings: redactedFindings(alert.findings, redact) },
      to,
    })),
    streaks: Object.fromEntries(
      Object.entries(streaks).map(([subject, span]) => [redactedSubject(subject, redact), span]),
    ),
    heat: heat && {
      ...heat,
      minutes: heat.minutes.map((minute) => ({
        ...minute,
        heat: minute.heat.map((one) => ({ ...one, finding: redactedFindings([one.finding], redact)[0] })),
      })),
    },
  };
}
