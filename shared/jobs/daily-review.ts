import { eventsOf, settingsFor } from '../config/table-settings.ts';
import { wholeLabel } from '../heat/key-id.ts';
import type { InventoryEntry } from '../monitor/fleet.ts';
import { baselinesToKeep, fingerprintOf, outlookOf, stillFollowed, withoutIdleFollowUp } from '../monitor/outlook.ts';
import { adviseTable } from '../review/review-table.ts';
import { ADVICE, BASELINES, INVENTORY, OUTLOOK } from '../store/collections.ts';
import { deploymentRedactor } from '../store/secret.ts';
import { find, get, put } from '../store/state-table.ts';
import { type History, readHistory } from './history.ts';
import { readKeyShares } from './key-shares.ts';
import type { Job } from './stack.ts';

/** What CloudWatch showed in each Region, with what the survey last read there. */
export function surveyedHistory(entry: InventoryEntry, { span, regions }: History) {
  const { info, scaling, quotas } = entry;
  const [{ metrics }, ...others] = regions;
  const replicas = others.map((one) => ({ ...entry.replicas.find(({ region }) => region === one.region), ...one }));
  return { info, scaling, quotas, metrics, replicas, span };
}

/** Daily, and when its settings change, for one table. Throws when its metrics could not be read, so that the queue tries again. */
export async function refreshAdvice(job: Job<'cloudWatchIn'>, table: string): Promise<void> {
  const { state, config, nowMs } = job;
  const entry = await get(state, INVENTORY, table);
  // The table was deleted or excluded after it was queued.
  if (!entry?.info?.region) return;
  const { info, scaling, switches } = entry;
  const region = entry.info.region;
  const read = await readHistory(job.clients, info, region, nowMs);
  const history = surveyedHistory(entry, read);
  const streamArn = eventsOf(config, table).some(({ fromMs }) => fromMs > nowMs) && info.stream?.arn;
  // The summaries can be from before its keys were hidden.
  const label =
    streamArn && settingsFor(config, table).redactKeys ? await deploymentRedactor(state, nowMs) : wholeLabel;
  const keyShares = streamArn ? await readKeyShares(state, streamArn, history.metrics, nowMs, label) : undefined;
  // Baselines that cannot be read cost a follow-up, and must not cost the advice.
  const [stored = []] = (await find(state, BASELINES, table)).bodies;
  const baselines = stillFollowed(stored, info, nowMs);
  const input = { ...history, name: table, region, switches, keyShares };
  const advised = adviseTable(input, config, { baselines });
  const advice = withoutIdleFollowUp(advised.unworded);
  await put(state, ADVICE, table, advice, nowMs);
  job.log.info('Advised', {
    table,
    verdict: advice.verdict,
    action: advice.action,
    savingMonthlyUsd: advice.savingMonthlyUsd,
  });
  const failure = read.regions.flatMap((one) => one.metrics).find((series) => series.failure)?.failure;
  if (failure) throw new Error(`The metrics could not be read: ${failure}`);
  await put(state, OUTLOOK, table, outlookOf(advice, fingerprintOf(info, scaling, config, entry.replicas)), nowMs);
  await put(state, BASELINES, table, baselinesToKeep(advice, baselines, advised.snapshot), nowMs);
}
