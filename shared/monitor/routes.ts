import { chunks, unique } from '../base/lists.ts';
import type { Config } from '../config/schema.ts';
import { matchesAny } from '../config/table-settings.ts';
import { severityRank } from '../model/finding.ts';
import type { Alert } from './incident.ts';

export const isClosing = ({ reason }: Alert): boolean => reason === 'recovered' || reason === 'deleted';

/**
 * The names of an alert's destinations. Every matching route applies, and a table that no route mentions goes
 * to `defaults`. Those who were `told` of an incident hear the rest of it, and nobody else hears its end.
 */
export function destinationsOf(
  alert: Alert,
  { alerts }: Config,
  defaults: readonly string[],
  told: readonly string[],
): string[] {
  if (isClosing(alert)) return [...told];
  const routes = alerts.routes.filter(({ tables }) => matchesAny(tables, alert.table.name));
  const routed = routes
    .filter(({ severity }) => severityRank(alert.severity) >= severityRank(severity))
    .flatMap(({ to }) => to);
  return unique([...(routes.length > 0 ? routed : defaults), ...told]);
}

// As many as fit in one SNS message with the longest table names.
const MAX_ALERTS_PER_MESSAGE = 300;

/** Cuts one destination's alerts into messages: one for each, or one for all when there is a storm or a backlog. */
export function intoMessages<T extends { alert: Alert }>(pending: readonly T[], stormTables: number): T[][] {
  const inOrder = pending.toSorted((a, b) => a.alert.atMs - b.alert.atMs);
  return chunks(inOrder, pending.length >= stormTables ? MAX_ALERTS_PER_MESSAGE : 1);
}
