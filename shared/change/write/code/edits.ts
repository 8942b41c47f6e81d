// What a change alters, in the names that one dialect has for each setting.

import { groupBy, when } from '../../../base/lists.ts';
import type { TableClass } from '../../../formulas/prices.ts';
import type { CapacityMode } from '../../../formulas/switch-rule.ts';
import type { Operation } from '../../../formulas/units.ts';
import { type Blueprint, type Declared, isGlobal } from './blueprint.ts';

export interface Vocabulary {
  /** The type that declares the table. */
  resource: string;
  /** What stands between a name and its value. */
  equals: string;
  mode: (mode: CapacityMode) => string;
  tableClass: (to: TableClass) => string;
  units: (operation: Operation) => string;
  /** What holds both capacities, and goes at a switch to on-demand. */
  throughput: string;
  maximum: (operation: Operation) => string;
  /** What holds both maximums. */
  maximums: string;
  warm: (operation: Operation) => string;
  /** What declares a line's auto scaling. */
  scaling: (line: Declared) => string;
  range: [min: string, max: string];
  target: string;
  policy: string;
  schedule: string;
  /** Null where it has none. */
  suspension: string | null;
}

/** A change in one dialect. */
export interface Written {
  edits: string[];
  lines: string[];
}

function scalingEdits({ scaling, was }: Declared, words: Vocabulary): string[] {
  if (!scaling) return ['remove it'];
  const { range, policy, schedules } = scaling;
  const set = (name: string, value: number): string => `${name}${words.equals}${value}`;
  const dropped = (was.scaling?.schedules ?? []).filter(({ name }) => !schedules.some((kept) => kept.name === name));
  const isResumed = JSON.stringify(range.suspended) !== JSON.stringify(was.scaling?.range.suspended);
  const hadOptions = Object.values(was.scaling?.policy?.options ?? {}).some(Boolean);
  return [
    set(words.range[0], range.min),
    set(words.range[1], range.max),
    ...(policy ? [set(words.target, policy.targetPercent)] : when(was.scaling?.policy, `remove the ${words.policy}`)),
    ...when(policy && hadOptions && !policy.options, 'no cooldowns, and scale-in allowed'),
    ...when(isResumed && words.suspension, `resume it in ${words.suspension}`),
    ...schedules.map(
      ({ schedule, min }) => `${words.schedule} ${schedule} with ${set(words.range[0], min ?? range.min)}`,
    ),
    ...dropped.map(({ name }) => `remove the ${words.schedule} ${name}`),
  ];
}

function limitEdits(lines: readonly Declared[], words: Vocabulary): string[] {
  const each = (
    nameOf: (operation: Operation) => string,
    unitsOf: (line: Declared) => number | null | false,
  ): string[] =>
    lines.flatMap((line) => when(unitsOf(line), `${nameOf(line.operation)}${words.equals}${unitsOf(line)}`));
  const uncapped = lines.filter(({ maximum, was }) => was.maximum && !maximum);
  return [
    ...each(words.units, ({ isResized, units }) => isResized && units),
    ...when(
      lines.some(({ units, was }) => was.units && !units),
      `remove ${words.throughput}`,
    ),
    ...each(words.maximum, ({ maximum, was }) => maximum !== was.maximum && maximum),
    ...(lines.some(({ maximum }) => maximum)
      ? uncapped.map(({ operation }) => `remove ${words.maximum(operation)}`)
      : when(uncapped.length > 0, `remove ${words.maximums}`)),
    ...each(words.warm, ({ warm }) => warm),
  ];
}

export function editsOf(blueprint: Blueprint, words: Vocabulary): string[] {
  const { mode, isSwitch, sites, lines } = blueprint;
  const edit = (where: string, parts: readonly string[]): string[] =>
    when(parts.length > 0, `${where}: ${parts.join(', ')}`);
  const placeOf = ({ operation, replica }: Declared): string =>
    isGlobal(blueprint) ? ` in ${operation === 'write' ? 'every Region' : (replica ?? sites[0].region)}` : '';
  const [home, ...replicas] = sites;
  const own = [...when(isSwitch, words.mode(mode)), ...when(home.isReclassed, words.tableClass(home.tableClass))];
  return [
    ...[...groupBy(lines, ({ index }) => index)].flatMap(([index, all]) => {
      const subject = index === null ? 'table' : `index ${index}`;
      const limits = limitEdits(
        all.filter(({ replica }) => !replica),
        words,
      );
      const rescaled = all.filter(
        ({ isRescaled, replica, operation }) => isRescaled && (!replica || operation === 'read'),
      );
      const resized = all.filter(
        ({ isResized, replica, operation, scaling }) => isResized && replica && operation === 'read' && !scaling,
      );
      return [
        ...(index === null ? edit(words.resource, [...own, ...limits]) : edit(subject, limits)),
        ...resized.map((line) => `${subject}${placeOf(line)}: ${words.units('read')}${words.equals}${line.units}`),
        ...rescaled.flatMap((line) =>
          edit(`${subject} ${line.operation}s${placeOf(line)}, ${words.scaling(line)}`, scalingEdits(line, words)),
        ),
      ];
    }),
    ...replicas.flatMap(({ region, isReclassed, tableClass }) =>
      edit(`table in ${region}`, when(isReclassed, words.tableClass(tableClass))),
    ),
  ];
}
