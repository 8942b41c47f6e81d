// The recording's side of a batch: what another thread needs to price one, and counting it afterwards.

import { wholeLabel } from '../heat/key-id.ts';
import type { Hit } from '../heat/load.ts';
import { DELETE, EXPIRY, IDENTITY, MISSING, PROFILE, type PricedBatch, SHARD, type SourceTerms } from './batch.ts';
import { countRecord, type Recording, type Source } from './recording.ts';

/** Null when records have to be seen whole, or their keys hidden with a secret that stays on this thread. */
export function termsOf({ sources, options }: Recording): SourceTerms[] | null {
  if (sources.length === 0 || options.onChange || sources.some(({ table }) => table.layout.label !== wholeLabel))
    return null;
  return sources.map(({ origin, table }) => {
    const { label: _, ...layout } = table.layout;
    const sample = table.sample && { below: table.sample.below, described: table.sample.described };
    return { origin, layout, wantsNames: table.absentKeys.lookAlikes.size > 0, sample };
  });
}

const hasNewName = ({ table: { absentKeys } }: Source, names: Set<string>): boolean =>
  absentKeys.lookAlikes.size > 0 && [...names].some((name) => !absentKeys.compared.has(name));

/** `sources` are those for which it was priced. Returns false, and counts nothing, if the batch no longer holds. */
export function countBatch(recording: Recording, sources: readonly Source[], batch: PricedBatch): boolean {
  const { numbers, texts, names } = batch;
  if (sources !== recording.sources || names.some((met, i) => hasNewName(sources[i], met))) return false;
  // `| 0` gives V8 its small integers back, which it stores without allocating.
  for (let at = 0, textAt = 0; at < numbers.length; ) {
    const { table } = sources[numbers[at++]];
    const flags = numbers[at++];
    const atMs = numbers[at++] || undefined;
    const hashHigh = numbers[at++] | 0;
    const hashLow = numbers[at++] | 0;
    const missing = MISSING[numbers[at++]];
    const tableUnits = numbers[at++] | 0;
    const partitionUnits = numbers[at++] | 0;
    const hitCount = numbers[at++];
    const indexUnits: number[] = [];
    while (indexUnits.length < table.indexUnits.length) indexUnits.push(numbers[at++] | 0);
    const shardId = flags & SHARD ? (texts[textAt++] as string) : null;
    const profile = flags & PROFILE ? (texts[textAt++] as string) : null;
    const hits: Hit[] = [];
    while (hits.length < hitCount)
      hits.push({
        track: numbers[at++] | 0,
        id: texts[textAt++] as string,
        units: numbers[at++] | 0,
        sort: texts[textAt++] ?? undefined,
      });
    recording.counts.read++;
    countRecord(recording, table, {
      load: { tableUnits, partitionUnits, indexUnits, hits, missing, isDelete: (flags & DELETE) > 0 },
      atMs,
      shardId,
      isExpiry: (flags & EXPIRY) > 0,
      hasIdentity: (flags & IDENTITY) > 0,
      hashHigh,
      hashLow,
      profile,
    });
  }
  return true;
}
