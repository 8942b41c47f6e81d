// Everything about a table's capacity that a command can set. A change is two of these.

import { type Scaled, type ScalingState, scalingStateOf, targetOf } from '../capacity/targets.ts';
import type { TableClass } from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import { OPERATIONS } from '../formulas/units.ts';
import type { CodeOwner } from '../model/code.ts';
import { type CapacitySettings, fixedCapacity, isSameLine, type LineKey } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
/** One operation on one table or GSI in one Region. A part that a change leaves alone stays the same object. */
export interface Slot extends LineKey {
  /** Null on-demand. Under a scaling policy it is only the capacity of the moment. */
  units: number | null;
  /** A replica without read capacity of its own has that of the table's own Region. */
  isFollowing: boolean;
  /** On-demand's. Like `warm`, it is the same in every Region. */
  maximum: number | null;
  warm: number | null;
  scaling: ScalingState | null;
}

export interface Setup {
  /** Its name, and the state and class of its parts. Its capacity is that of today, whatever the slots say. */
  table: TableInfo;
  mode: CapacityMode;
  slots: Slot[];
  /** The code that declares the table, where its tags show any. */
  owner?: CodeOwner | null;
}

export function setupOf(table: TableInfo, scaled: Omit<Scaled, 'info'>, nowMs: number): Setup {
  const slots = table.resources.flatMap(({ index, provisioned, replicaReads, onDemandMax, warm }) =>
    OPERATIONS.flatMap((operation) =>
      [null, ...table.replicaRegions].map((replica): Slot => {
        const { target, isAssumed } = targetOf({ ...scaled, info: table }, { index, operation, replica });
        const scaling = scalingStateOf(target, nowMs);
        const own = replica !== null && operation === 'read' ? replicaReads[replica] : undefined;
        return {
          index,
          operation,
          replica,
          units: provisioned && (own ?? provisioned[operation]),
          isFollowing: replica !== null && own === undefined,
          maximum: onDemandMax[operation],
          warm: warm[operation],
          scaling: scaling && isAssumed ? { ...scaling, isAssumed } : scaling,
        };
      }),
    ),
  );
  return { table, mode: table.mode, slots };
}

export const slotOf = ({ slots }: Setup, key: LineKey): Slot => slots.find((slot) => isSameLine(slot, key)) as Slot;

/** The line that a slot belongs to: replicas share their writes. */
export const lineOf = <Line extends LineKey>(lines: readonly Line[], slot: LineKey): Line | undefined =>
  lines.find((line) => isSameLine(line, slot.operation === 'write' ? { ...slot, replica: null } : slot));

/** The same operation on the same table or GSI, in every Region. */
export const sharing = <Line extends LineKey>(lines: readonly Line[], { index, operation }: LineKey): Line[] =>
  lines.filter((line) => line.index === index && line.operation === operation);

export const withSlots = (setup: Setup, edit: (slot: Slot) => Slot): Setup => ({
  ...setup,
  slots: setup.slots.map(edit),
});

/** Edits the slots that belong to these lines. */
export const withLines = <Line extends LineKey>(
  setup: Setup,
  lines: readonly Line[],
  edit: (line: Line, slot: Slot) => Partial<Slot>,
): Setup =>
  withSlots(setup, (slot) => {
    const line = lineOf(lines, slot);
    return line ? { ...slot, ...edit(line, slot) } : slot;
  });

/** Scaling targets do nothing on-demand, but an old maximum would come back with the next switch, so they go. */
export const onDemandSetup = (setup: Setup, maximumOf: (slot: Slot) => number | null): Setup => ({
  ...withSlots(setup, (slot) => ({ ...slot, units: null, maximum: maximumOf(slot), scaling: null })),
  mode: 'on-demand',
});

export const classIn = ({ table }: Pick<Setup, 'table'>, replica: string | null): TableClass =>
  (replica !== null && table.replicaClasses[replica]) || table.tableClass;

/** In every Region. */
export function withClass(setup: Setup, to: TableClass): Setup {
  const replicaClasses = Object.fromEntries(Object.keys(setup.table.replicaClasses).map((region) => [region, to]));
  return { ...setup, table: { ...setup.table, tableClass: to, replicaClasses } };
}

/** Warm throughput only rises, so settings that are gone back to keep that of `warmed`. A slot that was only warmed stays as it is. */
export const keepingWarm = (setup: Setup, warmed: Setup): Setup =>
  withSlots(setup, (slot) => {
    const now = slotOf(warmed, slot);
    if (now.warm === slot.warm) return slot;
    const isOnlyWarmed = now.units === slot.units && now.maximum === slot.maximum && now.scaling === slot.scaling;
    return isOnlyWarmed ? now : { ...slot, warm: now.warm };
  });

/** The capacity that is always paid for. */
export const floorUnits = ({ scaling, units }: Slot): number =>
  scaling?.policy
    ? scaling.range.min
    : Math.min(scaling?.range.max ?? Number.POSITIVE_INFINITY, Math.max(scaling?.range.min ?? 0, units ?? 0));

/** The settings as they act. Scaling that cannot rise stays at the capacity that it has. */
export function settingsOf(slot: Slot): CapacitySettings {
  const { scaling, units } = slot;
  if (!scaling) return fixedCapacity(units ?? 0);
  const { range, policy, schedules } = scaling;
  const min = floorUnits(slot);
  return {
    min,
    max: range.suspended?.DynamicScalingOutSuspended ? Math.max(min, units ?? 0) : range.max,
    targetPercent: policy?.targetPercent ?? null,
    schedules: range.suspended?.ScheduledScalingSuspended ? [] : schedules,
  };
}
