// Sends a cause that was found only after its alert had gone, in a message that pages nobody.

import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../base/time.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { labelOnly } from '../../heat/key-view.ts';
import { keysOf, subjectOf } from '../../model/finding.ts';
import { withSentKeys } from '../../monitor/announce.ts';
import { findingsUnder, withSentLabels } from '../../monitor/shown-keys.ts';
import { lifecycleRules } from '../../monitor/silences.ts';
import { explanationNotice } from '../../report/notices/explanation.ts';
import { explained } from '../../rules/remedies/cause.ts';
import { redactorFor } from '../../store/redactor.ts';
import { stackPlaceOf } from '../stack.ts';
import type { Post } from './deliver.ts';
import { causeOf, foundBy, isNewCause, withCause } from './explain.ts';
import { sendNotices } from './news.ts';
import { DEADLINES_MS, type Run, type Search, type WatchedTable, type WatchJob } from './run.ts';
import { save } from './table.ts';

/** By then CloudWatch and CloudTrail have caught up with the start of the trouble. */
const AGAIN_AFTER_MS = 5 * MINUTE_MS;
/** Once the alerts have gone. */
const PATIENCE_MS = 3000;

async function followUp(job: WatchJob, run: Run, post: Post, table: WatchedTable, search: Search): Promise<void> {
  const { watch } = table;
  const { incident, outbox, name } = watch;
  const finding = incident?.active.find((one) => subjectOf(one) === search.subject);
  if (!incident || !finding || table.isLost) return;
  const explanation = foundBy(search);
  const cause = causeOf(explanation);
  const whole = explanation ? explained(finding, explanation) : finding;
  const redact = keysOf(whole).length > 0 ? await run.labeller() : redactorFor();
  // It must not overtake the alert that it explains.
  let isOwed = outbox.length > 0;
  let told = withCause(incident.explained?.told ?? [], isOwed ? undefined : search.told, job.nowMs);
  if (
    explanation &&
    isNewCause(explanation, told) &&
    !isOwed &&
    !lifecycleRules(run.config, name, run.mutes).isSilenced(job.nowMs)
  ) {
    const [shown] = settingsFor(job.config, name).showKeys ? [whole] : findingsUnder([whole], labelOnly(redact));
    const readers = incident.threads
      .flatMap(({ recipient }) => (recipient.wakes ? [] : recipient.name))
      .filter((one) => Object.hasOwn(post.destinations, one) && !post.destinations[one].isPager);
    const accepted = await sendNotices(job, post, readers, 'What changed', () =>
      explanationNotice(incident, shown, stackPlaceOf(job), job.nowMs),
    );
    isOwed = accepted.length === 0 && readers.length > 0;
    if (!isOwed) told = withCause(told, explanation, job.nowMs);
  }
  const lacksCaller = job.config.probeLogs.length > 0 && !explanation?.callers?.named.length;
  const isOpen = !incident.explained && (explanation?.leads[0]?.certainty !== 'sure' || lacksCaller);
  const dueAtMs = isOpen || (isOwed && cause) ? job.nowMs + AGAIN_AFTER_MS : null;
  const next = { ...watch, incident: { ...withSentKeys(incident, [whole]), explained: { dueAtMs, told } } };
  await save(job, run, table, keysOf(whole).length > 0 ? withSentLabels(next, redact) : next);
}

/** It comes after the alerts. */
export async function finishSearches(job: WatchJob, run: Run, post: Post): Promise<void> {
  if (run.searches.size === 0) return;
  const finished = new AbortController();
  const patienceMs = Math.max(0, Math.min(PATIENCE_MS, DEADLINES_MS.judging - job.elapsedMs()));
  await Promise.race([
    Promise.all(Array.from(run.searches.values(), ({ done }) => done)),
    sleep(patienceMs, undefined, { signal: finished.signal }).catch(() => {}),
  ]);
  finished.abort();
  for (const [table, search] of run.searches) await followUp(job, run, post, table, search);
}
