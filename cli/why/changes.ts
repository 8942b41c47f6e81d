// The reading behind "What changed". Each source is optional.

import { loggedMinutes, readProbeLogs } from '../../shared/aws/probe-logs.ts';
import { readTraffic } from '../../shared/aws/traffic.ts';
import { readTrail } from '../../shared/aws/trail.ts';
import { MINUTE_MS } from '../../shared/base/time.ts';
import { EDITS_MS, hasKeyShares } from '../../shared/cause/explain.ts';
import { keyCounter } from '../../shared/cause/keys.ts';
import { buildingIndexes, trafficLineOf } from '../../shared/cause/settings.ts';
import { settingsFor } from '../../shared/config/table-settings.ts';
import { EDIT_CALLS, editsOf } from '../../shared/descriptions/trail.ts';
import { wholeLabel } from '../../shared/heat/key-id.ts';
import { busiestStoredKey } from '../../shared/jobs/busiest-key.ts';
import type { BusiestKey, Symptom } from '../../shared/model/explanation.ts';
import { probingOf, TROUBLE_MINUTES } from '../../shared/requests/callers.ts';
import type { Answer, Clues } from '../../shared/why/answer.ts';
import { TRAFFIC, TRAIL } from '../../shared/why/result.ts';
import { stateTableOf } from '../aws/deployed.ts';
import type { Inquiry } from './gather.ts';
import { attempt } from './gather.ts';
import type { StreamTally } from './tally.ts';

/** CloudTrail allows two a second, so these take four seconds at most. */
const MOST_LOOKUPS = 10;
/** While a table is followed, the same trouble is looked into no more often than this. */
const FRESH_MS = 5 * MINUTE_MS;

const LOGS_PATIENCE_MS = 5000;

async function readChanges(inquiry: Inquiry, { info }: Clues, symptom: Symptom): Promise<Clues['changes']> {
  const { session, name, failures } = inquiry;
  const { cloudWatch, cloudTrail } = session.clients;
  const calls = info?.mode === 'on-demand' ? EDIT_CALLS.slice(0, 1) : EDIT_CALLS;
  const [metrics = [], trail] = await Promise.all([
    attempt(
      inquiry,
      TRAFFIC,
      readTraffic(cloudWatch, name, trafficLineOf(symptom, info), symptom.span, buildingIndexes(info)),
    ),
    readTrail(cloudTrail, calls, { fromMs: symptom.beganMs - EDITS_MS, untilMs: Date.now() }, MOST_LOOKUPS),
  ]);
  const failure = metrics.find((series) => series.failure)?.failure;
  if (failure) failures.set(TRAFFIC, failure);
  if (trail.failure) failures.set(TRAIL, trail.failure);
  else failures.delete(TRAIL);
  return { metrics, edits: editsOf(trail.events, name) };
}

/** It never rejects. */
export async function askChanges(inquiry: Inquiry, clues: Clues, { symptom }: Answer): Promise<Clues['changes']> {
  if (!symptom) return undefined;
  const line = `${symptom.index} ${symptom.operation}`;
  if (inquiry.changes?.line !== line || Date.now() - inquiry.changes.atMs > FRESH_MS)
    inquiry.changes = { line, atMs: Date.now(), reading: readChanges(inquiry, clues, symptom) };
  return inquiry.changes.reading;
}

/** It comes after `settleHiding`, and never rejects. While a table is followed, it reads again for each new minute. */
export async function askProbe(inquiry: Inquiry, clues: Clues, { symptom }: Answer): Promise<Clues['probing']> {
  const { table, info, metrics, config } = clues;
  if (!symptom || config.probeLogs.length === 0) return undefined;
  const span = loggedMinutes(symptom.span, TROUBLE_MINUTES, Date.now());
  if (inquiry.logs?.untilMs !== span.untilMs) {
    const reading = readProbeLogs(inquiry.session.clients.logs, config.probeLogs, span, LOGS_PATIENCE_MS);
    inquiry.logs = { untilMs: span.untilMs, reading };
  }
  const logged = await inquiry.logs.reading;
  const { thresholds } = settingsFor(config, table.name);
  return probingOf(logged, { ...table, info, metrics, thresholds, label: inquiry.redact ?? wholeLabel }, symptom);
}

/** For a table whose stream the deployed stack reads. */
export async function askStoredKeys(
  inquiry: Inquiry,
  { info }: Clues,
  { symptom }: Answer,
): Promise<Clues['busiestKeys']> {
  const streamArn = info?.stream?.arn;
  if (!streamArn || !symptom || !hasKeyShares(symptom)) return undefined;
  const read = async (): Promise<Clues['busiestKeys']> => {
    const state = await stateTableOf(inquiry.session, inquiry.stage);
    return state ? busiestStoredKey(state, streamArn, symptom, Date.now(), inquiry.redact ?? wholeLabel) : undefined;
  };
  return attempt(inquiry, "The stack's counts of keys", read());
}

export function busiestHeard({ windows }: StreamTally): BusiestKey[] {
  const counter = keyCounter();
  for (const window of windows.open.values()) counter.add(window);
  return (counter.shares() ?? [])
    .slice(0, 1)
    .map((top) => ({ ...top, of: 'units', shareBefore: null, source: 'stream' }));
}
