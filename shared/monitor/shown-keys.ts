// Puts the keys of findings, alerts, incidents and advice under a view.

import type { TableSettings } from '../config/table-settings.ts';
import type { Labeller } from '../heat/key-id.ts';
import { besideLabel, type KeyView, labelOnly } from '../heat/key-view.ts';
import type { Explanation } from '../model/explanation.ts';
import { type Finding, isSameKey } from '../model/finding.ts';
import type { UnwordedAdvice } from '../review/result.ts';
import { ruleOf } from '../rules/registry.ts';
import type { Alert, Incident } from './incident.ts';
import { type TableWatch, withEachIncident } from './table-watch.ts';

export const explanationUnder = (explanation: Explanation, { show }: KeyView): Explanation => ({
  ...explanation,
  leads: explanation.leads.map((lead) => (lead.key ? { ...lead, keyText: undefined, ...show(lead.key) } : lead)),
});

export function findingUnder<Facts>({ keyText: _, ...finding }: Finding<Facts>, { show }: KeyView): Finding<Facts> {
  const { key, quoted, kind, explanation } = finding;
  return {
    ...finding,
    ...(key && show(key)),
    ...(quoted && { quoted: quoted.map((one) => show(one.key)) }),
    ...(explanation && { explanation: explanationUnder(explanation, { show }) }),
    // Nothing can be said of what a later release's rule put in them.
    ...(ruleOf(kind) ? {} : { facts: {} as Facts }),
  };
}

export const findingsUnder = (findings: readonly Finding[], view: KeyView): Finding[] =>
  findings.map((finding) => findingUnder(finding, view));

export const alertUnder = (alert: Alert, view: KeyView): Alert => ({
  ...alert,
  findings: findingsUnder(alert.findings, view),
});

/** An alert as it may leave the account. Every sender calls this last, so it also covers what waited in an outbox. */
export const asSent = (alert: Alert, { showKeys }: Pick<TableSettings, 'showKeys'>, redact: Labeller): Alert =>
  showKeys ? alert : alertUnder(alert, labelOnly(redact));

export function incidentUnder(incident: Incident, view: KeyView): Incident {
  const { active, evidence, story, sentKeys, explained } = incident;
  return {
    ...incident,
    active: findingsUnder(active, view),
    evidence: findingsUnder(evidence, view),
    story: {
      ...story,
      timeline: story.timeline.map((entry) => ({ ...entry, finding: findingUnder(entry.finding, view) })),
    },
    ...(explained && {
      explained: { ...explained, told: explained.told.map((one) => ({ ...one, ...explanationUnder(one, view) })) },
    }),
    ...(sentKeys && { sentKeys: sentKeys.map(({ key }) => view.show(key)) }),
  };
}

/** An incident keeps the labels that were sent, since a role that may read incidents may not read the secret. */
export function withSentLabels(watch: TableWatch, redact: Labeller): TableWatch {
  const { show } = besideLabel(redact);
  const labelled = (one: Incident): Incident => ({ ...one, sentKeys: one.sentKeys?.map(({ key }) => show(key)) });
  return withEachIncident(watch, labelled);
}

export const besideSentLabel = ({ sentKeys = [] }: Incident): KeyView => ({
  show: (key) => sentKeys.find((sent) => isSameKey(sent.key, key)) ?? { key },
});

export const adviceUnder = ({ event, findings, ...advice }: UnwordedAdvice, view: KeyView): UnwordedAdvice => ({
  ...advice,
  event: event && { ...event, hotKeys: event.hotKeys.map((hot) => ({ ...hot, ...view.show(hot.key) })) },
  findings: findingsUnder(findings, view),
});
