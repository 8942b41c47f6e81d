// One table's part of a watch run: from its evidence to its incident and outbox.

import { describeTable } from '../../aws/tables.ts';
import { messageOf } from '../../base/errors.ts';
import { floorTo, MINUTE_MS } from '../../base/time.ts';
import { FINDING_STAGES, type Finding, isAlerting } from '../../model/finding.ts';
import type { TableInfo } from '../../model/table.ts';
import { advanceIncident, type Observation } from '../../monitor/incident.ts';
import { destinationsOf } from '../../monitor/routes.ts';
import { lifecycleRules, type Mute } from '../../monitor/silences.ts';
import type { Pending, TableWatch } from '../../store/collections.ts';
import type { Job } from '../stack.ts';
import {
  areSummariesMissing,
  contributorsOf,
  judgeTable,
  keylessResources,
  refOf,
  SETTLE_MS,
  type TableData,
} from './evidence.ts';

export interface RunContext {
  mutes: readonly Mute[];
  defaults: readonly string[];
  /** DescribeContributorInsights allows five calls a second, so a run makes only so many. */
  contributorCallsLeft: number;
  notes: string[];
  problems: string[];
}

const MAX_OUTBOX = 50;

export const isOpen = ({ incident }: TableWatch): boolean => !!incident && !incident.closed;
export const heatOf = ({ incident }: TableWatch): Finding[] =>
  incident?.active.filter(({ kind }) => FINDING_STAGES[kind] === 'heat') ?? [];
function advance(job: Job<never>, run: RunContext, watch: TableWatch, seen: Observation): TableWatch {
  const { incident, alert } = advanceIncident(
    watch.incident,
    seen,
    job.nowMs,
    lifecycleRules(job.config, watch.name, run.mutes),
  );
  const told = incident?.id === watch.incident?.id ? watch.told : [];
  if (!alert) return { ...watch, incident, told };
  const to = destinationsOf(alert, job.config, run.defaults, told);
  job.log.info('Alert', {
    table: watch.name,
    incident: alert.incidentId,
    reason: alert.reason,
    severity: alert.severity,
    to,
  });
  // A reminder that is still waiting has been overtaken by this alert.
  const waiting = watch.outbox.filter((pending) => pending.alert.reason !== 'reminded');
  const outbox: Pending[] = [...waiting, ...(to.length > 0 ? [{ alert, to }] : [])];
  return { ...watch, incident, told: to, outbox: outbox.slice(-MAX_OUTBOX) };
}

export const closeAsDeleted = (job: Job<never>, run: RunContext, watch: TableWatch): TableWatch => ({
  ...advance(job, run, watch, {
    table: watch.incident?.table ?? refOf({ name: watch.name, info: null }),
    findings: [],
    known: null,
    isDeleted: true,
  }),
  tableId: null,
  streaks: {},
});

/** The inventory can be an hour old: too old to call a deleted table recovered, or to size a remedy on. */
async function describeAgain(job: Job<never>, { entry }: TableData): Promise<TableInfo | 'deleted' | null> {
  try {
    return (await describeTable(job.clients, entry.name))?.info ?? 'deleted';
  } catch (error) {
    job.log.warn('The table could not be described', { table: entry.name, reason: messageOf(error) });
    return entry.info;
  }
}

/** Survey's findings hold until the next survey. One that it made under a silence cannot start an alert afterwards. */
function standingFindings(
  { config, nowMs }: Job<never>,
  { mutes }: RunContext,
  watch: TableWatch,
  { entry }: TableData,
): Finding[] {
  if (entry.findings.length === 0) return [];
  const { isSilenced } = lifecycleRules(config, watch.name, mutes);
  const isAnnounced = isOpen(watch) && !!watch.incident?.announced;
  return entry.findings
    .filter(({ untilMs }) => isAnnounced || !isSilenced(untilMs - 1))
    .map((finding) => ({ ...finding, fromMs: floorTo(nowMs, MINUTE_MS), untilMs: nowMs }));
}

export async function stepTable(
  job: Job<'cloudWatch'>,
  run: RunContext,
  watch: TableWatch,
  stale: TableData,
): Promise<TableWatch> {
  const { nowMs } = job;
  const first = judgeTable(job, stale, watch.streaks);
  run.notes.push(...first.notes);
  const standing = standingFindings(job, run, watch, stale);
  if (!isOpen(watch) && ![...first.findings, ...standing].some(isAlerting)) return { ...watch, streaks: first.streaks };

  // With its stream taken off the list, a hot key can never be seen to cool.
  if (heatOf(watch).length > 0 && !job.streams.some(({ table }) => table === watch.name))
    return closeAsDeleted(job, run, watch);
  const info = await describeAgain(job, stale);
  if (info === 'deleted' || (watch.tableId && info?.id && info.id !== watch.tableId))
    return closeAsDeleted(job, run, watch);
  const data = { ...stale, entry: { ...stale.entry, info } };
  const keyless = keylessResources(first.findings).filter(() => run.contributorCallsLeft-- > 0);
  const contributors = await Promise.all(keyless.map((index) => contributorsOf(job, data, index)));
  const { findings, streaks } = judgeTable(job, data, watch.streaks, contributors);

  const isLagging = heatOf(watch).length > 0 && areSummariesMissing(job, data, heatOf(watch));
  if (isLagging) run.problems.push(`${watch.name} is taking writes, but their summaries have not arrived.`);
  const isKnown = !isLagging && !data.metrics.some(({ failure }) => failure);
  const known = isKnown ? { fromMs: data.span.fromMs, untilMs: floorTo(nowMs - SETTLE_MS, MINUTE_MS) } : null;
  const stillTrue = info?.id === stale.entry.info?.id ? standing : [];
  return advance(
    job,
    run,
    { ...watch, streaks, tableId: info?.id ?? null },
    { table: refOf(data.entry), findings: [...findings, ...stillTrue], known },
  );
}
