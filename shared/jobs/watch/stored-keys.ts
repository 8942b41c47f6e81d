// Once redactKeys covers a table, takes its keys out of what was stored earlier: its past incidents, its advice
// and its stream's summaries.

import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import { hashText } from '../../base/hash.ts';
import { HOUR_MS } from '../../base/time.ts';
import type { Config } from '../../config/schema.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { withoutCaution } from '../../config/tagged.ts';
import { redactedOnly } from '../../heat/key-view.ts';
import type { ShardSummary } from '../../heat/shard-window.ts';
import { relabelledSummary } from '../../heat/summary.ts';
import type { WatchRun } from '../../monitor/fleet.ts';
import { adviceUnder, findingsUnder, incidentUnder } from '../../monitor/shown-keys.ts';
import { ADVICE, OUTLOOK, PAST_INCIDENTS } from '../../store/collections.ts';
import { deploymentRedactor } from '../../store/secret.ts';
import { type Collection, list, put } from '../../store/state-table.ts';
import { rewriteSummaries } from '../../store/summaries.ts';
import { DEADLINES_MS, type Run, type WatchJob } from './run.ts';

/**
 * By then the survey has read the tags, so a table whose tags are still unknown is gone, and its keys are hidden in
 * case. Advice that was made in the meantime, from summaries of before the change, is there too.
 */
const AGAIN_AFTER_MS = 2 * HOUR_MS;

/** Changes whenever another table could have become hidden. Null while no rule hides any. */
function rulesOf({ redactKeys, overrides }: Config): string | null {
  if (!redactKeys && !overrides.some((override) => override.redactKeys)) return null;
  const rules = overrides.flatMap((one) => (one.redactKeys === undefined ? [] : [[one.tables, one.redactKeys]]));
  return hashText(JSON.stringify([redactKeys, rules]));
}

/** Writes only what changes, so a run that is cut short leaves less for the next. Returns whether it finished. */
async function redactStored(job: WatchJob, config: Config): Promise<boolean> {
  const { state, nowMs } = job;
  const view = redactedOnly(await deploymentRedactor(state, nowMs));
  async function rewrite<Body>(
    collection: Collection<Body>,
    placeOf: (body: Body) => { table: string; id: string; writtenAtMs: number },
    redacted: (body: Body) => Body,
  ): Promise<boolean> {
    for (const body of (await list(state, collection)).bodies) {
      if (job.elapsedMs() > DEADLINES_MS.judging) return false;
      const { table, id, writtenAtMs } = placeOf(body);
      const hidden = settingsFor(config, table).redactKeys ? redacted(body) : body;
      if (!isDeepStrictEqual(hidden, body)) await put(state, collection, id, hidden, writtenAtMs);
    }
    return true;
  }
  const byName = ({ name }: { name: string }) => ({ table: name, id: name, writtenAtMs: nowMs });
  return (
    (await rewrite(
      PAST_INCIDENTS,
      ({ table, id, closed }) => ({ table: table.name, id, writtenAtMs: closed?.atMs ?? nowMs }),
      (incident) => incidentUnder(incident, view),
    )) &&
    (await rewrite(ADVICE, byName, (advice) => adviceUnder(advice, view))) &&
    rewrite(OUTLOOK, byName, (outlook) => ({ ...outlook, findings: findingsUnder(outlook.findings, view) }))
  );
}

/** A large fleet has hundreds of thousands, so each run goes on from where the last one stopped. */
async function redactSummaries(job: WatchJob, config: Config, fromMs: number): Promise<number | null> {
  const redact = await deploymentRedactor(job.state, job.nowMs);
  const hidden = (summary: ShardSummary): ShardSummary =>
    settingsFor(config, summary.table).redactKeys
      ? { ...summary, windows: summary.windows.map((window) => relabelledSummary(window, redact)) }
      : summary;
  return rewriteSummaries(job.state, fromMs, hidden, () => job.elapsedMs() > DEADLINES_MS.judging);
}

/** It comes after the alerts, and is done twice for each change of the rules. */
export async function redactStoredKeys(
  job: WatchJob,
  run: Run,
  last: WatchRun['redacted'],
): Promise<WatchRun['redacted']> {
  const certain = withoutCaution(job.config);
  const rules = rulesOf(certain);
  if (rules === null) return null;
  const isNew = rules !== last?.rules;
  const isDue = isNew || job.nowMs >= (last.againAtMs ?? Number.POSITIVE_INFINITY);
  if ((!isDue && last.summariesFromMs === undefined) || job.elapsedMs() > DEADLINES_MS.reading) return last;
  try {
    const againAtMs = isNew ? job.nowMs + AGAIN_AFTER_MS : isDue ? null : last.againAtMs;
    // With a problem, the tags may be unknown only because they could not be read.
    const config = againAtMs !== null || job.configProblem ? certain : job.config;
    if (isDue && !(await redactStored(job, config))) return last;
    const summariesFromMs = await redactSummaries(job, config, isDue ? 0 : (last.summariesFromMs ?? 0));
    return { rules, againAtMs, ...(summariesFromMs !== null && { summariesFromMs }) };
  } catch (error) {
    run.problems.push(`Keys that were stored before redactKeys covered them could not be hidden: ${messageOf(error)}`);
    return last;
  }
}
