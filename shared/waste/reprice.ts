// Prices writes as if the design were different. It has the rules of `formulas/write-cost.ts`, on sizes in place of items.

import { getOrAdd, sum } from '../base/lists.ts';
import { writeUnits } from '../formulas/units.ts';
import { type IndexSchema, indexLayout, type TableSchema } from '../formulas/write-cost.ts';
import type { Redesign } from '../model/redesign.ts';
import { isLeaseName } from './names.ts';
import { type Attribute, MOVE } from './profile.ts';

export interface WeighedWrite {
  /** How many of the recording's writes it stands for. */
  weight: number;
  attributes: Attribute[];
}

export interface Workload {
  table: TableSchema;
  writes: WeighedWrite[];
}

export type RedesignTo<Action> = Extract<Redesign, { action: Action }>;

export const keysOf = ({ partitionKey, sortKey }: Pick<TableSchema, 'partitionKey' | 'sortKey'>): string[] => [
  ...partitionKey,
  ...sortKey,
];

export const isChanged = ({ move }: Attribute): boolean => move !== MOVE.none;
/** Only an update leaves anything as it was, if only its key. */
export const isUpdate = ({ attributes }: WeighedWrite): boolean => !attributes.every(isChanged);

/** The larger image, which is the one that is charged for. */
export function bytesOf({ attributes }: WeighedWrite): number {
  let [before, after] = [0, 0];
  for (const { oldBytes, newBytes } of attributes) {
    before += oldBytes;
    after += newBytes;
  }
  return Math.max(before, after);
}

export function skipper({ attributes }: RedesignTo<'skip'>): (write: WeighedWrite) => boolean {
  const roles = new Map(attributes.map(({ name, role }) => [name, role]));
  const leases = new Map<string, boolean>();
  const allows = ({ name, move }: Attribute): boolean => {
    if (move === MOVE.none) return !getOrAdd(leases, name, () => isLeaseName(name));
    return roles.get(name) === 'expiry' ? move === MOVE.nudged : roles.has(name) && move !== MOVE.other;
  };
  return (write) => write.attributes.every(allows);
}

function rewritten(writes: WeighedWrite[], keys: string[], redesign: Redesign): WeighedWrite[] {
  if (redesign.action === 'skip') {
    const isSkipped = skipper(redesign);
    return writes.filter((write) => !isSkipped(write));
  }
  if (redesign.action === 'trim') {
    const cuts = new Map(redesign.attributes.map(({ name, cutBytes }) => [name, cutBytes]));
    const trimmed = (one: Attribute): Attribute => {
      const { name, oldBytes, newBytes, move } = one;
      const cut = cuts.get(name);
      if (!cut) return one;
      const less = (bytes: number): number => bytes - Math.min(cut, bytes >> 1);
      return { name, oldBytes: less(oldBytes), newBytes: less(newBytes), move };
    };
    return writes.map(({ weight, attributes }) => ({ weight, attributes: attributes.map(trimmed) }));
  }
  if (redesign.action !== 'split') return writes;
  const names = new Set(redesign.attributes.map(({ name }) => name));
  return writes.flatMap((write) => {
    const { weight, attributes } = write;
    const moved = attributes.filter(({ name }) => names.has(name));
    if (moved.length === 0) return write;
    const parts = [
      attributes.filter(({ name }) => !names.has(name)),
      [...attributes.filter(({ name }) => keys.includes(name)), ...moved],
    ];
    return parts.filter((part) => part.some(isChanged)).map((part) => ({ weight, attributes: part }));
  });
}

interface IndexRules {
  /** An item is in the index if it has them all. */
  keys: string[];
  /** A change of one of these moves the entry. */
  moving: string[];
  projected: Set<string> | null;
}

function indexUnits({ keys, moving, projected }: IndexRules, { attributes }: WeighedWrite): number {
  let [oldKeys, newKeys, before, after, hasChanged, hasMoved] = [0, 0, 0, 0, false, false];
  for (const { name, oldBytes, newBytes, move } of attributes) {
    if (projected && !projected.has(name)) continue;
    before += oldBytes;
    after += newBytes;
    hasChanged ||= move !== MOVE.none;
    if (!keys.includes(name)) continue;
    if (oldBytes > 0) oldKeys++;
    if (newBytes > 0) newKeys++;
    hasMoved ||= move !== MOVE.none && moving.includes(name);
  }
  const leaving = oldKeys === keys.length ? writeUnits(before) : 0;
  const entering = newKeys === keys.length ? writeUnits(after) : 0;
  if (!leaving || !entering || hasMoved) return leaving + entering;
  return hasChanged ? Math.max(leaving, entering) : 0;
}

function rulesOf(table: TableSchema, index: IndexSchema, redesigns: readonly Redesign[]): IndexRules {
  let [schema, moving] = [index, keysOf(index)];
  for (const one of redesigns) {
    if (!('index' in one) || one.index !== index.name) continue;
    if (one.action === 'project') schema = { ...index, projection: 'INCLUDE', nonKeyAttributes: one.projected };
    else moving = moving.filter((key) => !one.attributes.some(({ name }) => name === key));
  }
  const { keys, projected } = indexLayout(table, schema);
  return { keys, moving, projected: projected && new Set(projected) };
}

/** Whatever the order in which they are made, an update is skipped or not as a whole, before it is split. */
const ORDER: Redesign['action'][] = ['skip', 'trim', 'split'];

/** The units of the table, and then of each of its indexes. */
export function unitsUnder({ table, writes }: Workload, redesigns: readonly Redesign[]): number[] {
  const indexes = table.indexes.map((index) => rulesOf(table, index, redesigns));
  const units = [0, ...indexes.map(() => 0)];
  const inOrder = redesigns.toSorted((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  for (const write of inOrder.reduce((all, one) => rewritten(all, keysOf(table), one), writes)) {
    units[0] += write.weight * writeUnits(bytesOf(write));
    for (let i = 0; i < indexes.length; i++) units[i + 1] += write.weight * indexUnits(indexes[i], write);
  }
  return units;
}

export const totalUnder = (workload: Workload, ...redesigns: Redesign[]): number =>
  sum(unitsUnder(workload, redesigns));
