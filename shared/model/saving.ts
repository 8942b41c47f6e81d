// One way to pay less, in the form that every command lists and adds up.

import { compareText, sum } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import type { Command } from './command.ts';
import type { Redesign } from './redesign.ts';

/** Changes to how a table is written, which only its stream can show. */
export type DesignKind = 'projection' | 'index-churn' | 'item-size' | 'bookkeeping-writes';

export type SavingKind = 'capacity' | 'table-class' | 'unread-index' | 'idle-table' | DesignKind;

export interface SavingWords {
  /** What to do, in a few words that fit a column. It does not name the table. */
  title: string;
  evidence: string[];
  /** What could go wrong, and what tablewise cannot know. */
  risk: string;
}

export interface Saving extends SavingWords {
  table: string;
  index: string | null;
  kind: SavingKind;
  /** What it adds to the table's savings that are counted before it, so that any list can be added up. */
  monthlyUsd: number;
  /** What it saves if it is the only change that is made. */
  aloneMonthlyUsd: number;
  /** It is assumed where the month's traffic is not known, as when a recording stands for all of it. */
  basis: 'estimated' | 'assumed';
  needs: 'setting' | 'code' | 'deletion';
  /** Reserved capacity or a Savings Plan could take it away, and the account's were not read. */
  isUnchecked: boolean;
  /** What comes before a deletion. None of them deletes anything, and a setting has its change in the advice. */
  commands: Command[];
  /** The change that was priced, for a `DesignKind`. */
  redesign?: Redesign;
}

/** The share of today's write units that the table (`index` is null) or a GSI would still take. */
export interface KeptShare {
  index: string | null;
  share: number;
}

/** A change of design, with its effect on a recording's writes. What it does not list keeps all of its writes. */
export interface DesignChange extends SavingWords {
  kind: DesignKind;
  index: string | null;
  redesign?: Redesign;
  keptAlone: KeptShare[];
  /** Once those before it in its list are made too. */
  keptTogether: KeptShare[];
}

export const largestFirst = (a: Saving, b: Saving): number =>
  b.monthlyUsd - a.monthlyUsd || compareText(a.table, b.table);

export const savedUsd = (savings: readonly Pick<Saving, 'monthlyUsd'>[]): number =>
  cents(sum(savings.map(({ monthlyUsd }) => monthlyUsd)));
