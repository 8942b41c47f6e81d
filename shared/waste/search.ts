// Chooses among the proposals, the largest saving first, and prices each alone and with those before it.

import { sum } from '../base/lists.ts';
import type { TableSchema } from '../formulas/write-cost.ts';
import { UNNAMED } from '../model/redesign.ts';
import { localIndexes } from '../model/table.ts';
import { designNames } from './names.ts';
import { folded, unpackProfile } from './profile.ts';
import { proposalsFor, type RedesignProposal } from './propose.ts';
import { keysOf, totalUnder, unitsUnder, type Workload } from './reprice.ts';
import { cutTo, type WriteSample, weightsOf } from './sample.ts';

/** A few thousand writes show what to propose. The figures come from the whole sample. */
const SEARCH_CHARACTERS = 600_000;
/** Of all write units: what a change must save alone, and what it must add to those before it. */
const WORTH_SHARE = { alone: 0.04, added: 0.005 };

export interface PricedRedesign extends RedesignProposal {
  /** The share of all write units that it saves alone. */
  savedShare: number;
}

/** Units are those of the table with its LSIs, and then of each GSI. */
export interface FoundWaste {
  todayUnits: number[];
  /** `instead` is the best of those that save little once this one is made. */
  chosen: (RedesignProposal & { aloneUnits: number[]; togetherUnits: number[]; instead?: PricedRedesign })[];
  /** Those that would change an LSI, which takes a new table. */
  local: PricedRedesign[];
}

export const globalIndexNames = ({ indexes }: TableSchema): string[] =>
  indexes.filter(({ type }) => type === 'global').map(({ name }) => name);

function workloadOf(sample: WriteSample, table: TableSchema, names: ReadonlySet<string>): Workload {
  const weights = weightsOf(sample);
  const writes = sample.writes.map(({ profile }, i) => ({
    weight: weights[i],
    attributes: folded(unpackProfile(profile).attributes, ({ name }) => names.has(name)),
  }));
  return { table, writes };
}

function byResource({ indexes }: TableSchema, [own, ...others]: number[]): number[] {
  const of = (type: string): number[] => others.filter((_, i) => indexes[i].type === type);
  return [own + sum(of('local')), ...of('global')];
}

const mostFirst = (a: PricedRedesign, b: PricedRedesign): number => b.savedShare - a.savedShare;

export function findWaste(sample: WriteSample, table: TableSchema): FoundWaste {
  const few = cutTo(sample, SEARCH_CHARACTERS);
  const names = new Set([
    ...keysOf(table),
    ...table.indexes.flatMap((index) => [...keysOf(index), ...index.nonKeyAttributes]),
    ...designNames(few.writes.map(({ profile }) => unpackProfile(profile))),
  ]);
  names.delete(UNNAMED);
  const trial = workloadOf(few, table, names);
  const trialUnits = totalUnder(trial);
  const savedBy = (...some: RedesignProposal[]): number =>
    1 - totalUnder(trial, ...some.map(({ redesign }) => redesign)) / trialUnits;
  const options = proposalsFor(trial)
    .map((proposal) => ({ ...proposal, savedShare: savedBy(proposal) }))
    .filter(({ savedShare }) => savedShare >= WORTH_SHARE.alone);
  const local = options.filter(
    ({ redesign }) => 'index' in redesign && localIndexes(table).some(({ name }) => name === redesign.index),
  );

  const picked: PricedRedesign[] = [];
  const displaced: (PricedRedesign | undefined)[] = [];
  for (let rest = options.filter((option) => !local.includes(option)); rest.length > 0; ) {
    const savedShare = savedBy(...picked);
    const adding = rest
      .map((option) => ({ option, added: savedBy(...picked, option) - savedShare }))
      .filter(({ added }) => added >= WORTH_SHARE.added)
      .sort((a, b) => b.added - a.added)
      .map(({ option }) => option);
    displaced[picked.length] = rest.filter((option) => !adding.includes(option)).sort(mostFirst)[0];
    picked.push(...adding.slice(0, 1));
    rest = adding.slice(1);
  }

  const whole =
    picked.length > 0 && few.writes.length < sample.writes.length ? workloadOf(sample, table, names) : trial;
  const unitsWith = (some: RedesignProposal[]): number[] =>
    byResource(
      table,
      unitsUnder(
        whole,
        some.map(({ redesign }) => redesign),
      ),
    );
  const chosen = picked.map((option, i) => {
    const aloneUnits = unitsWith([option]);
    const togetherUnits = i === 0 ? aloneUnits : unitsWith(picked.slice(0, i + 1));
    return { ...option, aloneUnits, togetherUnits, instead: displaced[i + 1] };
  });
  return { todayUnits: unitsWith([]), chosen, local };
}
