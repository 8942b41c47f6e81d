// The heaviest keys of a streamed table in the last minutes, from the stack's own summaries.

import type { KeyShare } from '../advice/lines.ts';
import { getOrAdd, sum } from '../base/lists.ts';
import { floorTo, MINUTE_MS } from '../base/time.ts';
import type { Labeller } from '../heat/key-id.ts';
import { keyOfId } from '../heat/key-id.ts';
import { holdsPartitionKeys, trackName } from '../heat/layout.ts';
import { relabelledSummary } from '../heat/summary.ts';
import { consumedRates, indexesIn, type TableMetrics } from '../model/metrics.ts';
import type { StateTable } from '../store/state-table.ts';
import { forEachShard } from '../store/summaries.ts';

const MINUTES = 15;
/** Summaries and metrics both arrive late. */
const SETTLE_MS = 5 * MINUTE_MS;
/** With fewer units than this, a key's share is chance. */
const ENOUGH_UNITS = 200;
/** Even at the table quota, a smaller share stays under a partition's limit. */
const LEAST_SHARE = 0.01;

/** Undefined when too little was written to tell. */
export async function readKeyShares(
  state: StateTable,
  streamArn: string,
  metrics: TableMetrics,
  nowMs: number,
  label: Labeller,
): Promise<KeyShare[] | undefined> {
  const untilMs = floorTo(nowMs - SETTLE_MS, MINUTE_MS);
  const span = { fromMs: untilMs - MINUTES * MINUTE_MS, untilMs };
  const unitsOf = (index: string | null): number => 60 * sum(consumedRates(metrics, index, 'write', span) ?? []);
  const keys = new Map<string, Omit<KeyShare, 'share'> & { units: number }>();
  let records = 0;
  for (let minuteMs = span.fromMs; minuteMs < untilMs; minuteMs += MINUTE_MS)
    await forEachShard(state, { streamArn, minuteMs, isConsistent: false }, (windows) => {
      records += sum(windows.map((window) => window.records));
      for (const { track, entries } of windows.flatMap((one) => relabelledSummary(one, label).tracked))
        for (const [id, units] of holdsPartitionKeys(track) && track.scope !== 'candidate' ? entries : [])
          getOrAdd(keys, `${trackName(track)} ${id}`, () => ({
            index: track.index,
            key: keyOfId(track.attributes, id),
            units: 0,
          })).units += units;
    });
  if (records === 0 || unitsOf(null) < ENOUGH_UNITS) return undefined;
  const totals = new Map(indexesIn(metrics).map((index) => [index, unitsOf(index)]));
  return [...keys.values()]
    .map(({ index, key, units }) => ({
      index,
      key,
      share: units / Math.max(units, ENOUGH_UNITS, totals.get(index) ?? 0),
    }))
    .filter(({ share }) => share >= LEAST_SHARE);
}
