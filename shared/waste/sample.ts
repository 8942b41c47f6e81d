// A bounded sample of a table's writes. A record's own hash decides whether it is in, so the sample is the same in any
// order, on any thread and with any repeats. A write's chance is in proportion to its units (priority sampling), so
// rare large items are not missed.

import { compareText, sum } from '../base/lists.ts';
import type { Layout } from '../heat/layout.ts';
import type { Load } from '../heat/load.ts';

/** About 20,000 writes of ten attributes. */
const TABLE_CHARACTERS = 4_500_000;
const ALL_CHARACTERS = 18_000_000;
const ENTRY_CHARACTERS = 60;

export interface SampledWrite {
  rank: number;
  units: number;
  profile: string;
}

export interface SampleTerms {
  /** Every write that ranks below this is in. It only ever falls, so a thread can go by an old figure. */
  below: number;
  /** The attributes that the table's description names. */
  described: string[];
}

export interface WriteSample extends SampleTerms {
  writes: SampledWrite[];
  characters: number;
  /** Of all the writes that had their images, on the table and its indexes. */
  units: number;
  /** Of those that did not. It is a lower bound. */
  blindUnits: number;
}

export const emptySample = ({ keyNames, indexes }: Layout): WriteSample => ({
  below: Number.POSITIVE_INFINITY,
  described: [...keyNames, ...indexes.flatMap(({ keys, projected }) => projected ?? keys)],
  writes: [],
  characters: 0,
  units: 0,
  blindUnits: 0,
});

interface OfferedWrite {
  load: Pick<Load, 'tableUnits' | 'indexUnits' | 'missing'>;
  atMs: number | undefined;
  hasIdentity: boolean;
  hashHigh: number;
}

const unitsOf = ({ load }: OfferedWrite): number => load.tableUnits + sum(load.indexUnits);

/** A TTL delete is free, so it ranks above everything, as does a record that lacks an image. */
export function rankOf(record: OfferedWrite): number {
  if (record.load.missing !== 'nothing') return Number.POSITIVE_INFINITY;
  // Without an identity, the hash is that of the key alone.
  const hash = record.hasIdentity ? record.hashHigh : Math.imul(record.hashHigh ^ (record.atMs ?? 0), 0x2c1b3c6d);
  return ((hash >>> 0) + 1) / 2 ** 32 / unitsOf(record);
}

export function offerWrite(sample: WriteSample, record: OfferedWrite, profile: string | null): void {
  const units = unitsOf(record);
  if (record.load.missing === 'nothing') sample.units += units;
  else sample.blindUnits += units;
  if (profile === null) return;
  const rank = rankOf(record);
  if (rank >= sample.below) return;
  sample.writes.push({ rank, units, profile });
  sample.characters += profile.length + ENTRY_CHARACTERS;
}

/** The lowest ranks that fit, in order. */
export function cutTo(sample: WriteSample, budget: number): WriteSample {
  const sorted = sample.writes.toSorted((a, b) => a.rank - b.rank || compareText(a.profile, b.profile));
  let characters = 0;
  const over = sorted.find(({ profile }) => {
    characters += profile.length + ENTRY_CHARACTERS;
    return characters > budget;
  });
  const below = over?.rank ?? sample.below;
  return { ...sample, below, characters, writes: sorted.filter(({ rank }) => rank < below) };
}

export const sampleBudget = (tables: number): number => Math.min(TABLE_CHARACTERS, ALL_CHARACTERS / tables);

/** Called every few thousand records. */
export function keepSampleWithin(sample: WriteSample, budget: number): void {
  if (sample.characters > 1.25 * budget) Object.assign(sample, cutTo(sample, budget));
}

/** How many of the recording's writes each stands for. Together they have exactly its units. */
export function weightsOf({ writes, below, units }: WriteSample): number[] {
  const weights = writes.map((write) => 1 / Math.min(1, write.units * below));
  const scale = units / sum(writes.map((write, i) => write.units * weights[i]));
  return weights.map((weight) => weight * scale);
}
