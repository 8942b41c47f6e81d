// The changes of design that a table's writes suggest. Whether one is worth making is settled by pricing it.

import { groupBy, peakOf, sum } from '../base/lists.ts';
import { writeUnits } from '../formulas/units.ts';
import type { IndexSchema } from '../formulas/write-cost.ts';
import { type Bookkeeping, type Redesign, type SizedAttribute, UNNAMED } from '../model/redesign.ts';
import { isCounterName, isExpiryName, isLeaseName, isStampName, isVersionName } from './names.ts';
import { MOVE } from './profile.ts';
import {
  bytesOf,
  isChanged,
  isUpdate,
  keysOf,
  type RedesignTo,
  skipper,
  totalUnder,
  type WeighedWrite,
  type Workload,
} from './reprice.ts';
import { type AttributeTally, sized, tallyOf, weightOf } from './tally.ts';

export interface RedesignProposal {
  redesign: Redesign;
  /** The writes that it is about. */
  writes: WeighedWrite[];
  /** Their share of the updates, or for a trim or a projection, of all writes. */
  share: number;
  /** What the updates of a large item are made for. */
  changed?: SizedAttribute[];
}

/** With fewer writes than this, a pattern is chance. */
const ENOUGH_WRITES = 20;
const STEP_BYTES = 1024;
const JUST_OVER_BYTES = 200;
const LARGE_BYTES = 2 * STEP_BYTES;
/** DynamoDB's limit for one index. */
const MAX_PROJECTED = 20;

const has = ({ attributes }: WeighedWrite, name: string): boolean => attributes.some((one) => one.name === name);
const changes = ({ attributes }: WeighedWrite, names: readonly string[]): boolean =>
  attributes.some((one) => isChanged(one) && names.includes(one.name));

/** A version rises with every update, whatever else that changes. A counter rises for its own reasons. */
function risesWithEveryUpdate(name: string, updates: readonly WeighedWrite[]): boolean {
  const isReal = ({ attributes }: WeighedWrite): boolean =>
    attributes.some((one) => (one.move === MOVE.other || one.move === MOVE.scalar) && !isStampName(one.name));
  const real = updates.filter((write) => has(write, name) && isReal(write));
  return real.length >= ENOUGH_WRITES && real.every((write) => changes(write, [name]));
}

function roleOf({ name, moves, changes: all }: AttributeTally, updates: readonly WeighedWrite[]): Bookkeeping | null {
  const isMostly = (...some: number[]): boolean => sum(some.map((move) => moves[move])) > 0.9 * all;
  // An older global table keeps attributes of its own, which no application can stop writing.
  if (all === 0 || name === UNNAMED || name.startsWith('aws:') || isLeaseName(name)) return null;
  if (isExpiryName(name) || isMostly(MOVE.toFuture, MOVE.nudged)) return 'expiry';
  if (isStampName(name) || isMostly(MOVE.toNow)) return 'timestamp';
  if (isVersionName(name)) return 'version';
  return isMostly(MOVE.upByOne) && !isCounterName(name) && risesWithEveryUpdate(name, updates) ? 'version' : null;
}

function skips({ writes }: Workload): RedesignProposal[] {
  const updates = writes.filter(isUpdate);
  const stamps = tallyOf(updates).flatMap((tally) => {
    const role = roleOf(tally, updates);
    return role ? [{ ...sized(tally), role }] : [];
  });
  const idle = updates.filter(skipper({ action: 'skip', attributes: stamps }));
  const attributes = stamps.filter(({ name }) => idle.some((write) => changes(write, [name])));
  return [{ redesign: { action: 'skip', attributes }, writes: idle, share: weightOf(idle) / weightOf(updates) }];
}

/** A key's value cannot be shortened or moved without changing how items are found. */
const freeIn = ({ table }: Workload, writes: readonly WeighedWrite[]): AttributeTally[] => {
  const keys = [table, ...table.indexes].flatMap(keysOf);
  return tallyOf(writes).filter(({ name }) => !keys.includes(name) && !name.startsWith('aws:'));
};

const overBytesOf = (write: WeighedWrite): number => bytesOf(write) - (writeUnits(bytesOf(write)) - 1) * STEP_BYTES;

/** The largest attribute stands for the type of an item, so that each type of a single-table design gets its own. */
function trims(workload: Workload): RedesignProposal[] {
  const largestOf = ({ attributes }: WeighedWrite): string =>
    attributes.reduce((a, b) => (b.oldBytes + b.newBytes > a.oldBytes + a.newBytes ? b : a)).name;
  const types = groupBy(
    workload.writes.filter((write) => bytesOf(write) > STEP_BYTES),
    largestOf,
  );
  return [...types.values()].flatMap((all): RedesignProposal[] => {
    const [writes, further = []] = [1, 2].map((band) =>
      all.filter((write) => Math.ceil(overBytesOf(write) / JUST_OVER_BYTES) === band),
    );
    // Where sizes are spread evenly, some items are always just over a step, and others would take their place.
    if (weightOf(writes) <= 2 * weightOf(further)) return [];
    let leftBytes = writes.map(overBytesOf).sort((a, b) => a - b)[Math.floor(0.99 * writes.length)];
    const attributes = freeIn(workload, writes).flatMap((tally) => {
      const cutBytes = Math.min(leftBytes, Math.floor(tally.bytes / 3));
      leftBytes -= cutBytes;
      return cutBytes > 0 ? [{ ...sized(tally), cutBytes }] : [];
    });
    return [{ redesign: { action: 'trim', attributes }, writes, share: weightOf(writes) / weightOf(workload.writes) }];
  });
}

function splits(workload: Workload): RedesignProposal[] {
  const updates = workload.writes.filter(isUpdate);
  const large = updates.filter((write) => bytesOf(write) > LARGE_BYTES);
  const steady = freeIn(workload, large).filter((one) => one.changes <= one.weight / 2 && one.bytes >= 100);
  const options = steady
    .slice(0, 12)
    .map((_, i): RedesignTo<'split'> => ({ action: 'split', attributes: steady.slice(0, i + 1).map(sized) }));
  const todayUnits = totalUnder(workload);
  const saved = options.map((option) => todayUnits - totalUnder(workload, option));
  const redesign = options.find((_, i) => saved[i] >= 0.97 * peakOf(saved));
  if (!redesign) return [];
  const names = redesign.attributes.map(({ name }) => name);
  const writes = large.filter((write) => names.some((name) => has(write, name)) && !changes(write, names));
  const changed = tallyOf(writes).filter((one) => one.changes >= weightOf(writes) / 10);
  return [{ redesign, writes, share: weightOf(writes) / weightOf(updates), changed: changed.map(sized) }];
}

const indexedBy = (index: IndexSchema, { writes }: Workload): WeighedWrite[] =>
  writes.filter((write) => keysOf(index).every((name) => has(write, name)));

/** An item that enters or leaves a sparse index does not move in it. */
function rekeys(index: IndexSchema, workload: Workload): RedesignProposal[] {
  const keys = keysOf(index);
  const updates = indexedBy(index, workload).filter(({ attributes }) =>
    attributes.every(({ name, oldBytes, newBytes }) => !keys.includes(name) || (oldBytes > 0 && newBytes > 0)),
  );
  const writes = updates.filter((write) => changes(write, keys));
  const share = weightOf(writes) / weightOf(updates);
  const moving = tallyOf(writes).filter((one) => keys.includes(one.name) && one.changes >= one.weight / 4);
  const redesign: Redesign = { action: 'rekey', index: index.name, attributes: moving.map(sized) };
  return share > 0.5 ? [{ redesign, writes, share }] : [];
}

/** Starts from the keys alone, and puts back every attribute that costs next to nothing, since a reader may want it. */
function projections(index: IndexSchema, workload: Workload): RedesignProposal[] {
  const writes = indexedBy(index, workload);
  const keys = [workload.table, index].flatMap(keysOf);
  const held = tallyOf(writes).filter(
    ({ name }) => !keys.includes(name) && (index.projection === 'ALL' || index.nonKeyAttributes.includes(name)),
  );
  const own = { table: { ...workload.table, indexes: [index] }, writes };
  const including = (projected: string[]): Redesign => ({
    action: 'project',
    index: index.name,
    attributes: held.filter(({ name }) => !projected.includes(name)).map(sized),
    projected,
  });
  const [todayUnits, leastUnits] = [totalUnder(own), totalUnder(own, including([]))];
  if (leastUnits >= todayUnits) return [];
  const projected: string[] = [];
  for (const { name } of held.toSorted((a, b) => a.bytes - b.bytes).slice(0, 2 * MAX_PROJECTED)) {
    if (name === UNNAMED || projected.length === MAX_PROJECTED) continue;
    if (totalUnder(own, including([...projected, name])) - leastUnits <= 0.01 * (todayUnits - leastUnits))
      projected.push(name);
  }
  return [{ redesign: including(projected.sort()), writes, share: weightOf(writes) / weightOf(workload.writes) }];
}

export const proposalsFor = (workload: Workload): RedesignProposal[] =>
  [
    ...[skips, trims, splits].flatMap((propose) => propose(workload)),
    ...workload.table.indexes.flatMap((index) => [...rekeys(index, workload), ...projections(index, workload)]),
  ].filter(({ redesign, writes }) => redesign.attributes.length > 0 && writes.length >= ENOUGH_WRITES);
