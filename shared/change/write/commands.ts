// The AWS CLI commands that take a table from one setup to another, in an order that is safe at every point.

import { groupBy, peakOf, unique } from '../../base/lists.ts';
import { perOperation } from '../../formulas/units.ts';
import type { Command } from '../../model/command.ts';
import type { TableInfo } from '../../model/table.ts';
import { dynamodb } from '../calls.ts';
import { classIn, type Setup, type Slot, sharing, slotOf, withSlots } from '../setup.ts';
import { scalingCommands } from './scaling-calls.ts';
import {
  classOptions,
  limitOptions,
  type ResourceLimits,
  replicaReadsOptions,
  waitCommands,
  waitUntilWarm,
} from './table-calls.ts';

interface SlotChange {
  from: Slot;
  to: Slot;
}

/** Scheduled capacity that ends where it began is brought down by its target, and needs no update. */
const isScheduledOnly = (from: Slot, to: Slot): boolean =>
  !!from.scaling?.schedules.length && !from.scaling.policy && !to.scaling && from.units === to.units;

/** Once its scaling is gone, a slot has whatever capacity that left it with. */
export const needsUnits = (from: Slot, to: Slot): boolean =>
  to.units !== null && (from.units !== to.units || (!!from.scaling && !to.scaling && !isScheduledOnly(from, to)));

/** One entry for each table or GSI whose `limit` moves. One that is removed is -1. */
function limitsMoved(moves: readonly SlotChange[], limit: 'maximum' | 'warm'): ResourceLimits[] {
  const moved = moves.filter(({ from, to }) => !to.replica && from[limit] !== to[limit]);
  return [...groupBy(moved, ({ to }) => to.index)].map(([index, own]) => ({
    index,
    units: Object.fromEntries(own.map(({ to }) => [to.operation, to[limit] ?? -1])),
  }));
}

const throughputOf = (setup: Setup, index: string | null): ResourceLimits => ({
  index,
  units: perOperation((operation) => slotOf(setup, { index, operation, replica: null }).units ?? 1),
});

const movesOf = (before: Setup, after: Setup): SlotChange[] =>
  after.slots.map((to) => ({ from: slotOf(before, to), to }));

/** The commands in order, with `null` wherever the table has to have settled. */
type Script = (Command | null)[];
const update = (table: TableInfo, options: string[]): Script => [dynamodb(table, ['update-table'], ...options), null];

/** A maximum is refused while the table is provisioned, so it follows the switch. */
function toOnDemand(before: Setup, after: Setup): Script {
  const { table } = after;
  const moves = movesOf(before, after);
  const capped = limitsMoved(moves, 'maximum');
  return [
    ...(before.mode === 'on-demand' ? [] : update(table, ['--billing-mode', 'PAY_PER_REQUEST'])),
    ...(capped.length > 0 ? update(table, limitOptions('maximum', capped)) : []),
    ...moves.flatMap(({ from, to }) => scalingCommands(table, from, to)),
  ];
}

/** Targets can be registered only once it is provisioned. Until then every Region gets what the busiest needs. */
function toProvisioned(before: Setup, after: Setup): Script {
  const switched: Setup = {
    ...withSlots(before, (slot) => ({
      ...slot,
      units: peakOf(sharing(after.slots, slot).map(({ units }) => units ?? 1)),
      isFollowing: slot.replica !== null,
    })),
    mode: 'provisioned',
  };
  // Auto scaling brings down by itself what is more than a Region needs.
  const next = withSlots(after, (slot) => (slot.scaling ? { ...slot, units: slotOf(switched, slot).units } : slot));
  const all = after.table.resources.map(({ index }) => throughputOf(switched, index));
  const options = ['--billing-mode', 'PROVISIONED', ...limitOptions('units', all)];
  return [...update(after.table, options), ...reprovisioned(switched, next)];
}

function reprovisioned(before: Setup, after: Setup): Script {
  const { table } = after;
  const moves = movesOf(before, after);
  const homeUnits = (setup: Setup, slot: Slot): number => slotOf(setup, { ...slot, replica: null }).units ?? 0;
  const replicaReads = moves.filter(({ to }) => to.replica && to.operation === 'read');
  const overrideOf = ({ to }: SlotChange): Script => update(table, replicaReadsOptions(to));
  // A replica that follows would be cut with the table's own Region, so it first gets capacity of its own.
  const pinned = replicaReads.filter(
    ({ from, to }) => from.isFollowing && homeUnits(after, to) < Math.min(homeUnits(before, to), to.units ?? 0),
  );
  const overridden = replicaReads.filter(
    ({ from, to }) => !to.scaling && needsUnits(from, to) && (!from.isFollowing || !!from.scaling),
  );

  const unwound = moves.filter(({ from, to }) => isScheduledOnly(from, to));
  const resting = ({ from, to }: SlotChange): SlotChange => {
    const units = to.units ?? 1;
    return { from, to: { ...to, scaling: { range: { min: units, max: units }, policy: null, schedules: [] } } };
  };
  const released = moves.filter(({ from, to }) => from.scaling && !to.scaling);
  const resized = moves.filter(({ from, to }) => !to.replica && needsUnits(from, to));
  const resources = unique(resized.map(({ to }) => to.index)).map((index) => throughputOf(after, index));
  // AWS rejects a whole call if one entry changes nothing, which cannot be foreseen where scaling has had its way.
  const calls = resized.some((move) => released.includes(move)) ? resources.map((one) => [one]) : [resources];
  const scale = (some: readonly SlotChange[]): Script =>
    some.flatMap(({ from, to }) => scalingCommands(table, from, to));
  return [
    ...(unwound.length > 0 ? [...scale(unwound.map(resting)), null] : []),
    // Auto scaling may be in the middle of an update of its own.
    ...(released.length > 0 ? [...scale(released), null] : []),
    ...pinned.flatMap(overrideOf),
    ...calls.flatMap((some) => (some.length > 0 ? update(table, limitOptions('units', some)) : [])),
    ...scale(moves.filter((move) => !released.includes(move))),
    ...overridden.filter((move) => !pinned.includes(move)).flatMap((move) => [null, ...overrideOf(move)]),
  ];
}

/**
 * A class is changed in a call of its own. The table's own Region passes its new class on to the replicas, so one that
 * is to differ is set afterwards. One that states a class of its own is moved first, while the call still changes something.
 */
function reclassed(before: Setup, after: Setup): Script {
  const { table } = after;
  const isMoved = (replica: string | null): boolean => classIn(before, replica) !== classIn(after, replica);
  const differing = table.replicaRegions.filter((one) => classIn(after, one) !== table.tableClass);
  const stating = table.replicaRegions.filter((one) => one in before.table.replicaClasses && !differing.includes(one));
  return [...[...stating, null].filter(isMoved), ...differing.filter((one) => isMoved(null) || isMoved(one))].flatMap(
    (replica) => update(table, classOptions(replica, classIn(after, replica))),
  );
}

/** AWS refuses a second update, and a scaling target, until the first has ended. */
export function commandsBetween(before: Setup, after: Setup, waitsAtEnd: boolean): Command[] {
  const { table } = after;
  const rest = after.mode === 'on-demand' ? toOnDemand : before.mode === 'on-demand' ? toProvisioned : reprovisioned;
  const script = [...rest(before, after), ...reclassed(before, after)].filter(
    (step, i, all) => step || (all[i - 1] && (waitsAtEnd || all.slice(i).some(Boolean))),
  );
  const warming = limitsMoved(movesOf(before, after), 'warm').flatMap((one) => [
    dynamodb(table, ['update-table'], ...limitOptions('warm', [one])),
    waitUntilWarm(table),
  ]);
  return [
    ...(waitsAtEnd || script.length > 0 ? warming : warming.slice(0, -1)),
    ...script.flatMap((step) => step ?? waitCommands(table)),
  ];
}
