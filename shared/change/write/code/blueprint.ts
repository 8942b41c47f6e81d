// A table as it is after a change, in no dialect. Every dialect is written from this alone, so they cannot disagree.

import { peakOf, unique } from '../../../base/lists.ts';
import type { TableClass } from '../../../formulas/prices.ts';
import type { CapacityMode } from '../../../formulas/switch-rule.ts';
import { type PerOperation, perOperation } from '../../../formulas/units.ts';
import type { IndexSchema, KeySchema } from '../../../formulas/write-cost.ts';
import { isSameLine } from '../../../model/scaling.ts';
import { type KeyType, localIndexes, resourceOf, type TableInfo } from '../../../model/table.ts';
import type { LineLoad } from '../../change.ts';
import { unitsAtAnyHour } from '../../play.ts';
import { classIn, floorUnits, lineOf, type Setup, type Slot, sharing, slotOf } from '../../setup.ts';
import { needsUnits } from '../commands.ts';

/** A slot as code declares it. Under auto scaling `units` is where it starts, and `warm` is null unless it is raised. */
export interface Declared extends Slot {
  was: Slot;
  /** The change has to set its capacity, and cannot leave that to auto scaling. */
  isResized: boolean;
  isRescaled: boolean;
}

export interface Site {
  /** Null for the table's own Region. */
  replica: string | null;
  region: string;
  tableClass: TableClass;
  isReclassed: boolean;
  kmsKey: string | null;
}

export interface Blueprint extends KeySchema {
  name: string;
  logicalId: string | null;
  /** CloudFormation made the name up, and would replace the table if it were given one. */
  isNameGenerated: boolean;
  /** Each attribute of any key. `isAssumed` where the description gave no type. */
  attributes: { name: string; type: KeyType; isAssumed: boolean }[];
  globalIndexes: IndexSchema[];
  localIndexes: IndexSchema[];
  streamView: string | null;
  isProtected: boolean;
  isStronglyConsistent: boolean;
  witnessRegion: string | null;
  /** The table's own Region first. */
  sites: Site[];
  mode: CapacityMode;
  isSwitch: boolean;
  lines: Declared[];
}

export const isGlobal = ({ sites }: Blueprint): boolean => sites.length > 1;

export const linesAt = (
  { lines }: Blueprint,
  index: string | null,
  replica: string | null = null,
): PerOperation<Declared> =>
  perOperation((operation) => lines.find((line) => isSameLine(line, { index, operation, replica })) as Declared);

/** Whether anything but the code moves its capacity. */
export const isMoving = ({ scaling }: Slot): boolean => !!scaling && (!!scaling.policy || scaling.schedules.length > 0);

export const keyTypeOf = ({ attributes }: Blueprint, key: string): KeyType =>
  attributes.find(({ name }) => name === key)?.type ?? 'S';

export const keyNames = ({ partitionKey, sortKey }: KeySchema): string[] => [...partitionKey, ...sortKey];

function declaredUnits(before: Setup, after: Setup, slot: Slot, load: LineLoad | undefined): number | null {
  if (after.mode === 'on-demand') return null;
  // A replica that follows is raised with the table's own Region, and is not cut with it.
  if (!slot.scaling)
    return Math.max(slot.units ?? 1, slot.isFollowing ? (slotOf(after, { ...slot, replica: null }).units ?? 1) : 1);
  if (!isMoving(slot)) return floorUnits(slot);
  // Until its targets are registered, every Region gets what the busiest needs.
  if (before.mode === 'on-demand') return peakOf(sharing(after.slots, slot).map(({ units }) => units ?? 1));
  // Code is deployed at any hour, so the capacity of the moment will not do.
  return load && !needsUnits(slotOf(before, slot), slot) ? unitsAtAnyHour(slot, load) : slot.units;
}

function declared(before: Setup, after: Setup, slot: Slot, loads: readonly LineLoad[]): Declared {
  const was = slotOf(before, slot);
  const units = declaredUnits(before, after, slot, lineOf(loads, slot));
  // Targets that are left from an earlier time do nothing on-demand.
  const scaling = after.mode === 'on-demand' ? null : slot.scaling;
  const isResized = needsUnits(was, slot) || (units !== null && !isMoving(slot) && slot !== was && units !== was.units);
  // AWS raises warm throughput by itself, and then refuses code that states less.
  const warm = slot.warm === was.warm ? null : slot.warm;
  return { ...slot, units, scaling, warm, was, isResized, isRescaled: slot.scaling !== was.scaling };
}

/** Replication needs a stream, unless it is strongly consistent. */
function streamViewOf({ stream, replicaRegions, declaration }: TableInfo): string | null {
  if (stream && /^(KEYS_ONLY|NEW_IMAGE|OLD_IMAGE)$/.test(stream.viewType)) return stream.viewType;
  return stream || (replicaRegions.length > 0 && !declaration?.isStronglyConsistent) ? 'NEW_AND_OLD_IMAGES' : null;
}

export function blueprintOf(before: Setup, after: Setup, loads: readonly LineLoad[]): Blueprint {
  const { table, mode } = after;
  const { name, partitionKey, sortKey, declaration } = table;
  const { stack = null, logicalId = null } = before.owner ?? {};
  // To declare an index that is being deleted would build it again.
  const isKept = (index: string | null): boolean => resourceOf(table, index)?.state !== 'deleting';
  const indexes = table.indexes.filter((index) => isKept(index.name));
  return {
    ...{ name, logicalId, partitionKey, sortKey },
    isNameGenerated: name.replace(/-[A-Z0-9]{8,14}$/, '-') === `${stack}-${logicalId}-`,
    attributes: unique([table, ...indexes].flatMap(keyNames)).map((key) => {
      const type = declaration?.keyTypes.find((one) => one.name === key)?.type;
      return { name: key, type: type ?? 'S', isAssumed: !type };
    }),
    globalIndexes: indexes.filter(({ type }) => type === 'global'),
    localIndexes: localIndexes(table),
    streamView: streamViewOf(table),
    isProtected: !!declaration?.isProtected,
    isStronglyConsistent: !!declaration?.isStronglyConsistent,
    witnessRegion: declaration?.witnessRegion ?? null,
    sites: [null, ...table.replicaRegions].map((replica) => ({
      replica,
      region: replica ?? table.region ?? '',
      tableClass: classIn(after, replica),
      isReclassed: classIn(after, replica) !== classIn(before, replica),
      kmsKey: replica === null ? table.kmsKeyArn : (declaration?.replicaKeys[replica] ?? null),
    })),
    mode,
    isSwitch: before.mode !== mode,
    lines: after.slots.filter(({ index }) => isKept(index)).map((slot) => declared(before, after, slot, loads)),
  };
}
