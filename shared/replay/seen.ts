import { InputError } from '../base/errors.ts';
import { hashInto } from '../base/hash.ts';
import { count } from '../base/text.ts';

/**
 * A set of 64-bit hashes in one typed array, at 11 to 21 bytes a member. A Set of the ids themselves takes over
 * 100. Among 3 million members, the chance that any two collide is 1 in 4 million.
 */
export interface HashSet {
  slots: Int32Array;
  size: number;
}

const MAX_MEMBERS = 100_000_000;

export const emptyHashSet = (): HashSet => ({ slots: new Int32Array(1 << 11), size: 0 });

function insert(slots: Int32Array, high: number, low: number): boolean {
  const mask = slots.length - 1;
  for (let at = (high << 1) & mask; ; at = (at + 2) & mask) {
    if (slots[at + 1] === 0) {
      slots[at] = high;
      slots[at + 1] = low;
      return true;
    }
    if (slots[at] === high && slots[at + 1] === low) return false;
  }
}

function grow(set: HashSet): void {
  const old = set.slots;
  set.slots = new Int32Array(old.length * 2);
  for (let at = 0; at < old.length; at += 2) if (old[at + 1] !== 0) insert(set.slots, old[at], old[at + 1]);
}

/** Adds a hash, and returns whether it is new. */
export function addHash(set: HashSet, high: number, low: number): boolean {
  // Zero marks an empty slot.
  if (!insert(set.slots, high, low || 1)) return false;
  if (++set.size > MAX_MEMBERS)
    throw new InputError(`A table has more than ${count(MAX_MEMBERS)} records. Replay the recording in parts.`);
  if (set.size > set.slots.length * 0.375) grow(set);
  return true;
}

const halves = new Int32Array(2);

/** The same for a text. */
export function addNew(set: HashSet, text: string): boolean {
  hashInto(halves, [text]);
  return addHash(set, halves[0], halves[1]);
}
