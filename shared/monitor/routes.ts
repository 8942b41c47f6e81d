import { unique } from '../base/lists.ts';
import type { Config } from '../config/schema.ts';
import { matchesAny } from '../config/table-settings.ts';
import { severityRank } from '../model/finding.ts';
import type { Alert } from './incident.ts';

/**
 * Who gets the weekly digest, and the patterns of the tables in it. A named destination may well be a pager, so it
 * gets one only if its route asks.
 */
export function digestReaders({ alerts }: Config, defaults: readonly string[]): Map<string, string[]> {
  const readers = new Map(alerts.digest ? defaults.map((name) => [name, ['*']]) : []);
  for (const { to, tables } of alerts.routes.filter(({ digest }) => digest))
    for (const name of to) readers.set(name, [...(readers.get(name) ?? []), ...tables]);
  return readers;
}

export const isClosing = ({ reason }: Pick<Alert, 'reason'>): boolean => reason === 'recovered' || reason === 'deleted';

/**
 * The names of an alert's destinations. Every matching route applies, and a table that no route mentions goes
 * to `defaults`. Those who were `told` of an incident hear the rest of it, and nobody else hears its end.
 */
export function destinationsOf(
  alert: Pick<Alert, 'reason' | 'severity' | 'table'>,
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
