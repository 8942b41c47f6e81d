// What can be rebuilt of a table whose own item cannot be read. The history has each incident as of its last alert.
import { unique } from '../base/lists.ts';
import type { PendingGap } from './gaps.ts';
import type { Incident } from './incident.ts';
import { CATCH_UP_KEPT_MS, oldestMs } from './limits.ts';
import { GIVE_UP_MS } from './outbox.ts';
import { blankWatch, type TableWatch } from './table-watch.ts';

const incidentsOf = (name: string, history: readonly Incident[]): Incident[] =>
  history.filter(({ table }) => table.name === name).sort((a, b) => a.openedAtMs - b.openedAtMs);

/** An incident that people were told of goes on, and gets its end. */
export function watchFromHistory(name: string, history: readonly Incident[], nowMs: number): TableWatch {
  const own = incidentsOf(name, history);
  const latest = own.at(-1);
  const settled = own.filter(({ closed, lastBadMs }) => closed && nowMs - lastBadMs < CATCH_UP_KEPT_MS);
  const watch = { ...blankWatch(name), settled: settled.map(({ id, troubles }) => ({ id, troubles })) };
  if (!latest || latest.closed) return watch;
  return {
    ...watch,
    incident: latest,
    judgedUntilMs: Math.max(latest.announced?.atMs ?? 0, oldestMs(nowMs)),
    isRewound: true,
  };
}

/** The history says where each alert was routed, and not whether it arrived. Any of the last day's may have been waiting. */
export function outboxGaps(name: string, history: readonly Incident[], nowMs: number): PendingGap[] {
  const routed = incidentsOf(name, history)
    .flatMap(({ story }) => story.timeline)
    .filter(({ atMs, to }) => to.length > 0 && nowMs - atMs < GIVE_UP_MS);
  if (routed.length === 0) return [];
  const to = unique(routed.flatMap((entry) => entry.to));
  return [{ source: 'outbox', fromMs: routed[0].atMs, untilMs: nowMs, noticedAtMs: nowMs, to }];
}
