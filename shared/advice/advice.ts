// The result of the advisor. It is plain JSON: `advise --json` prints it, and the stack stores it.

import { compareText } from '../base/lists.ts';
import type { Prices } from '../formulas/prices.ts';
import type { CapacityMode, SwitchRule } from '../formulas/switch-rule.ts';
import type { Operation, PerOperation } from '../formulas/units.ts';
import type { FindingJson } from '../model/finding.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import type { Change } from './change.ts';
import type { Costed } from './costed.ts';
import type { Alternative, Option } from './options.ts';
import type { Action } from './verdict.ts';

/** The figures of one operation on one table or GSI, from which the totals can be checked by hand. */
export interface Working {
  index: string | null;
  operation: Operation;
  region: string;
  /** Null when the consumption is unknown. */
  meanUnitsPerSecond: number | null;
  peakUnitsPerSecond: number | null;
  onDemandUsd: number;
  current: Costed | null;
  plan: Costed | null;
}

export interface Advice {
  name: string;
  region: string;
  mode: CapacityMode | null;
  verdict: CapacityMode | 'undecided';
  action: Action | null;
  reason: string;
  notBefore: string | null;
  /** When there will be enough history. */
  readyAt: string | null;
  wayBackAt: string | null;
  monthlyUsd: { current: number | null; onDemand: number | null; provisioned: number | null };
  /** Against the cost now, or against on-demand when that is unknown. Negative when the advice costs more. */
  savingMonthlyUsd: number;
  refusedShare: number | null;
  survivesMultiple: number | null;
  plan:
    | ({ index: string | null; replicaReads?: Record<string, CapacitySettings> } & PerOperation<CapacitySettings>)[]
    | null;
  evidence: {
    from: string;
    now: string;
    periodSeconds: number;
    throttleBudget: number;
    switchRule: SwitchRule;
    method: string;
    pricing: string;
  };
  prices: Prices[];
  working: Working[];
  options: Option[];
  alternatives: Alternative[];
  change: Change | null;
  /** The provisioned plan to use while a switch to on-demand has to wait. */
  meanwhile: Change | null;
  findings: FindingJson[];
  warnings: string[];
  notes: string[];
}

export const largestSavingFirst = (
  a: Pick<Advice, 'savingMonthlyUsd' | 'name'>,
  b: Pick<Advice, 'savingMonthlyUsd' | 'name'>,
): number => b.savingMonthlyUsd - a.savingMonthlyUsd || compareText(a.name, b.name);
