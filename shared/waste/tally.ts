// What each attribute did over some writes.

import { getOrAdd, sum } from '../base/lists.ts';
import type { SizedAttribute } from '../model/redesign.ts';
import { MOVE } from './profile.ts';
import type { WeighedWrite } from './reprice.ts';

export interface AttributeTally extends SizedAttribute {
  /** The writes that have it. */
  weight: number;
  changes: number;
  /** By `MOVE`. */
  moves: number[];
}

export const weightOf = (writes: readonly WeighedWrite[]): number => sum(writes.map(({ weight }) => weight));

/** Those that hold the most bytes in all come first. */
export function tallyOf(writes: readonly WeighedWrite[]): AttributeTally[] {
  const all = new Map<string, { bytes: number; moves: number[] }>();
  const empty = () => ({ bytes: 0, moves: Object.values(MOVE).map(() => 0) });
  for (const { weight, attributes } of writes)
    for (const { name, oldBytes, newBytes, move } of attributes) {
      const tally = getOrAdd(all, name, empty);
      tally.bytes += weight * Math.max(oldBytes, newBytes);
      tally.moves[move] += weight;
    }
  return [...all]
    .sort(([, a], [, b]) => b.bytes - a.bytes)
    .map(([name, { bytes, moves }]) => {
      const weight = sum(moves);
      return { name, bytes: Math.round(bytes / weight), weight, changes: sum(moves.slice(1)), moves };
    });
}

export const sized = ({ name, bytes }: SizedAttribute): SizedAttribute => ({ name, bytes });
