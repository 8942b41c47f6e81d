// All that counting needs of one record. Working it out depends on no other record, so any thread can do it.

import { hashInto } from '../base/hash.ts';
import type { Change } from '../heat/change.ts';
import type { Load } from '../heat/load.ts';
import { packProfile } from '../waste/profile.ts';
import { rankOf, type SampleTerms } from '../waste/sample.ts';

export interface PricedRecord {
  load: Omit<Load, 'keyValues'>;
  atMs: number | undefined;
  shardId: string | null;
  isExpiry: boolean;
  /** With neither an event id nor a sequence number, two equal records can be two real writes. */
  hasIdentity: boolean;
  hashHigh: number;
  hashLow: number;
  /** Null unless it may belong in the sample of writes. */
  profile: string | null;
}

const halves = new Int32Array(2);

export function pricedRecord(
  change: Change,
  load: Load,
  shardId: string | null,
  sample: SampleTerms | null,
): PricedRecord {
  const { eventId, sequence, atMs, isExpiry } = change;
  hashInto(halves, [eventId, sequence, load.keyValues[0], load.keyValues[1] ?? '']);
  const hasIdentity = eventId !== '' || sequence !== '';
  const record: PricedRecord = {
    load,
    atMs,
    shardId,
    isExpiry,
    hasIdentity,
    hashHigh: halves[0],
    hashLow: halves[1],
    profile: null,
  };
  if (sample && rankOf(record) < sample.below) record.profile = packProfile(change, load.keyValues, sample.described);
  return record;
}
