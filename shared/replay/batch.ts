// Prices ordinary records of known tables, on any thread, for `count-batch.ts` to count.
// Whatever is not ordinary is left to `addDocument`, so the result is the same however the work is shared.

import { parseChange } from '../heat/change.ts';
import { wholeLabel } from '../heat/key-id.ts';
import type { Layout } from '../heat/layout.ts';
import { type Load, priceChange } from '../heat/load.ts';
import type { SortValue } from '../heat/sketch.ts';
import type { SampleTerms } from '../waste/sample.ts';
import {
  isMarker,
  isSameSource,
  originOf,
  type RecordOrigin,
  recordsIn,
  tableOfPage,
  unwrapRecord,
} from './envelopes.ts';
import { type PricedRecord, pricedRecord } from './priced-record.ts';

/** A source, as plain data that can be sent to a thread. */
export interface SourceTerms {
  origin: RecordOrigin;
  layout: Omit<Layout, 'label'>;
  /** An index's key attribute has not been seen yet, so the names in the images still matter. */
  wantsNames: boolean;
  sample: SampleTerms | null;
}

/** Two flat lists cross between threads many times faster than an object for each record does. */
export interface PricedBatch {
  numbers: Float64Array;
  texts: (SortValue | null)[];
  /** The attribute names that were met, for each source that wants them. */
  names: Set<string>[];
}

export const MISSING: readonly Load['missing'][] = ['nothing', 'one-image', 'all-images'];
export const [EXPIRY, IDENTITY, SHARD, DELETE, PROFILE] = [1, 2, 4, 8, 16];

function pack(numbers: number[], texts: PricedBatch['texts'], source: number, record: PricedRecord): void {
  const { load, shardId, profile } = record;
  const flags =
    (record.isExpiry ? EXPIRY : 0) |
    (record.hasIdentity ? IDENTITY : 0) |
    (shardId === null ? 0 : SHARD) |
    (load.isDelete ? DELETE : 0) |
    (profile === null ? 0 : PROFILE);
  numbers.push(source, flags, record.atMs ?? 0, record.hashHigh, record.hashLow);
  numbers.push(MISSING.indexOf(load.missing), load.tableUnits, load.partitionUnits, load.hits.length);
  for (const units of load.indexUnits) numbers.push(units);
  if (shardId !== null) texts.push(shardId);
  if (profile !== null) texts.push(profile);
  for (const { track, id, units, sort } of load.hits) {
    numbers.push(track, units);
    texts.push(id, sort ?? null);
  }
}

/** `add` returns false for a document that is not ordinary, and throws on a bad record. Either spoils the batch. */
export function startBatch(terms: readonly SourceTerms[]): {
  add: (document: object) => boolean;
  end: () => PricedBatch;
} {
  const layouts = terms.map(({ layout }): Layout => ({ ...layout, label: wholeLabel }));
  const names = terms.map(() => new Set<string>());
  const numbers: number[] = [];
  const texts: PricedBatch['texts'] = [];
  function add(document: object): boolean {
    if (isMarker(document) || tableOfPage(document)) return false;
    for (const wrapped of recordsIn(document)) {
      const record = unwrapRecord(wrapped);
      const change = parseChange(record);
      const origin = originOf(record, document);
      const source = terms.findIndex((known) => isSameSource(known.origin, origin));
      if (source < 0) return false;
      const load = priceChange(layouts[source], change);
      pack(numbers, texts, source, pricedRecord(change, load, origin.shardId, terms[source].sample));
      if (!terms[source].wantsNames) continue;
      for (const name in change.newImage) names[source].add(name);
      for (const name in change.oldImage) names[source].add(name);
    }
    return true;
  }
  return { add, end: () => ({ numbers: new Float64Array(numbers), texts, names }) };
}
