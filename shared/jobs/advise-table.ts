import { adviseTable } from '../advice/advise.ts';
import { ADVICE, INVENTORY } from '../store/collections.ts';
import { get, put } from '../store/state-table.ts';
import { readHistory } from './history.ts';
import type { Job } from './stack.ts';

/** Daily, for one table. Throws when its metrics could not be read, so that the queue tries again. */
export async function refreshAdvice(job: Job<'cloudWatchIn'>, table: string): Promise<void> {
  const entry = await get(job.state, INVENTORY, table);
  // The table was deleted or excluded after it was queued.
  if (!entry?.info?.region) return;
  const { info, scaling, switches } = entry;
  const region = entry.info.region;
  const { span, regions } = await readHistory(job.clients, info, region, job.nowMs);
  const [{ metrics }, ...replicas] = regions;
  const { advice } = adviseTable({ name: table, region, info, scaling, switches, metrics, replicas, span }, job.config);
  await put(job.state, ADVICE, table, advice, job.nowMs);
  job.log.info('Advised', {
    table,
    verdict: advice.verdict,
    action: advice.action,
    savingMonthlyUsd: advice.savingMonthlyUsd,
  });
  const failure = regions.flatMap((one) => one.metrics).find((series) => series.failure)?.failure;
  if (failure) throw new Error(`The metrics could not be read: ${failure}`);
}
