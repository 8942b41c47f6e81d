import { plural, sentences } from '../../base/text.ts';
import { timeText } from '../../base/time.ts';
import { keyTextOf } from '../../model/finding.ts';
import type { Alert } from '../../monitor/incident.ts';
import { ruleOf } from '../../rules/registry.ts';
import { worded } from '../../rules/worded.ts';
import type { Content } from '../blocks.ts';

/** Why it is over, where that is not that the table has recovered. */
export const settledText = ({ reason, findings, atMs }: Alert): string | undefined =>
  reason === 'recovered' ? sentences(findings.map((one) => ruleOf(one.kind)?.ending?.(one, atMs)))[0] : undefined;

export function alertLabel(alert: Alert): string {
  const { reason, severity, eased } = alert;
  if (!eased && settledText(alert)) return 'CLOSED';
  if (eased?.remains === 'warning') return 'RECOVERED (no longer critical)';
  if (reason === 'recovered' || reason === 'deleted') return reason.toUpperCase();
  return `${severity.toUpperCase()}${{ opened: '', worsened: ' (worse)', returned: ' (back again)', identified: ' (key found)', reminded: ' (still open)' }[reason]}`;
}

export function headline(alert: Alert): string {
  const findings = alert.findings.map(worded);
  const named = alert.reason === 'identified' ? findings.filter(({ key }) => key) : [];
  // Only a throttling finding's own key is put down as its cause. Any other hot key speaks for itself.
  const cause = named.find(({ kind }) => kind === 'throttling');
  const { title } = cause ?? named[0] ?? findings[0];
  return `${alertLabel(alert)} ${alert.table.name}: ${title}${cause?.key ? `. The key is ${keyTextOf(cause)}` : ''}${alert.recurrence ? ' (recurs)' : ''}`;
}

/** Says nothing where throttles were not measured. */
export function totalsLines({
  totals,
  areTotalsPartial,
  beganMs,
}: Pick<Alert, 'totals' | 'areTotalsPartial' | 'beganMs'>): string[] {
  if (!totals) return [];
  const since = `Since ${timeText(beganMs)}`;
  if (totals.minutes === 0 && !areTotalsPartial) return [`${since}: no throttles.`];
  const measured = `${plural(totals.throttles, 'throttle')} in ${plural(totals.minutes, 'minute')}`;
  return [
    areTotalsPartial ? `${since}: at least ${measured}. Some minutes could not be read.` : `${since}: ${measured}.`,
  ];
}

export const lateText = ({ dueAtMs }: Alert): Content =>
  dueAtMs !== undefined &&
  `This is late. It was due at ${timeText(dueAtMs)}, but tablewise could not judge that time until now.`;
