// The result of the advisor. It is plain JSON: `advise --json` prints it, and the stack stores it.

import type { Costed } from '../advice/costed.ts';
import type { Offer } from '../advice/offers.ts';
import type { Margins, Option } from '../advice/options.ts';
import type { AdvisedChange } from '../advice/proposal.ts';
import type { Action } from '../advice/verdict.ts';
import { compareText } from '../base/lists.ts';
import type { Control } from '../capacity/control.ts';
import type { Present } from '../capacity/present.ts';
import type { Measure } from '../capacity/self-check.ts';
import type { EventPlan } from '../events/event-plan.ts';
import type { FollowUp } from '../follow-up/follow-up.ts';
import type { Prices } from '../formulas/prices.ts';
import type { CapacityMode, SwitchRule } from '../formulas/switch-rule.ts';
import type { Operation, PerOperation } from '../formulas/units.ts';
import type { BillLine } from '../model/bill.ts';
import type { CodeOwner } from '../model/code.ts';
import type { Finding, FindingJson } from '../model/finding.ts';
import type { Saving } from '../model/saving.ts';
import type { CapacitySettings } from '../model/scaling.ts';

export interface LineName {
  index: string | null;
  operation: Operation;
  region: string;
}

/** The figures of one operation on one table or GSI, from which the totals can be checked by hand. */
export interface Working extends LineName {
  /** Null when the consumption is unknown. */
  meanUnitsPerSecond: number | null;
  peakUnitsPerSecond: number | null;
  onDemandUsd: number;
  /** The most that a year's commitment could count on. */
  steadyUnits: number;
  control: Control['kind'];
  /** Where the cost now comes from. */
  basis: Present['basis'] | null;
  current: Omit<Costed, 'lastWeekUsd' | 'latestUsd'> | null;
  plan: Omit<Costed, 'lastWeekUsd' | 'latestUsd'> | null;
}

/** Today's settings, played over the days that CloudWatch recorded. */
export interface SelfCheck {
  agrees: boolean;
  /** From the end of the minute that triggers a rise until it serves. Null when the record shows no rise. */
  scaleUpMinutes: number | null;
  scaleUps: number;
  lines: (LineName & { from: string; agrees: boolean; simulated: Measure; recorded: Measure })[];
}

export interface Alternative {
  kind: Offer['kind'];
  savingMonthlyUsd: number;
  text: string;
  /** For a scheduled minimum, the lines that would have one. */
  plan?: (LineName & { settings: CapacitySettings })[];
}

export interface Advice {
  name: string;
  region: string;
  mode: CapacityMode | null;
  verdict: CapacityMode | 'undecided';
  action: Action | null;
  reason: string;
  /** Why the input cannot be believed. With any, there is no action, saving or command. They lead `warnings` too. */
  doubts: string[];
  notBefore: string | null;
  /** When there will be enough history. */
  readyAt: string | null;
  wayBackAt: string | null;
  monthlyUsd: { current: number | null; onDemand: number | null; provisioned: number | null };
  bill: BillLine[];
  /** Largest first. That of the kind `capacity` is `savingMonthlyUsd`. */
  savings: Saving[];
  /** Against the cost now, or against on-demand when that is unknown. Negative when the advice costs more. */
  savingMonthlyUsd: number;
  /** A saving that is under the margin, and so is not advised. */
  smallSavingMonthlyUsd: number;
  /** The free tier may already be paying for much of what the advice saves. */
  mayBeFreeTier: boolean;
  refusedShare: number | null;
  survivesMultiple: number | null;
  /** Those of the provisioned settings that the table has once the advice is followed. */
  margins: Margins | null;
  /** What the thinnest margin would save on top of the advice. Null if it saves nothing, or the owner chose a margin. */
  thinnerMargin: { savingMonthlyUsd: number; survivesMultiple: number | null } | null;
  /** Whether `plan` is what is advised. If not, it is only the best that provisioned capacity could do. */
  isPlanAdvised: boolean;
  plan:
    | ({ index: string | null; replicaReads?: Record<string, CapacitySettings> } & PerOperation<CapacitySettings>)[]
    | null;
  /** Null where the history cannot show it. */
  selfCheck: SelfCheck | null;
  /** What the advice would be without the one event on which it rests. */
  withoutOneOff: (Pick<Advice, 'verdict' | 'action' | 'savingMonthlyUsd'> & { at: string }) | null;
  /** A change waits for an event, a scheduled action or a GSI. */
  isHeld: boolean;
  /** For the next event that is ahead of it. */
  event: EventPlan | null;
  /** Null without a baseline. */
  followUp: FollowUp | null;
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
  /** Null when its tags show no code that owns it, or were not read. */
  owner: CodeOwner | null;
  change: AdvisedChange | null;
  /** The provisioned plan to use while a switch to on-demand has to wait. */
  meanwhile: AdvisedChange | null;
  /** For the saving of the kind `table-class`, if it pays at today's capacity too. */
  classChange: AdvisedChange | null;
  findings: FindingJson[];
  warnings: string[];
  notes: string[];
}

/** Advice as it is made and stored. No sentence in it names a key, so keys can be hidden in its data. */
export type UnwordedAdvice = Omit<Advice, 'findings'> & { findings: Finding[] };

export const isDoubted = ({ doubts }: Advice): boolean => doubts.length > 0;

export const largestSavingFirst = (
  a: Pick<Advice, 'savingMonthlyUsd' | 'name'>,
  b: Pick<Advice, 'savingMonthlyUsd' | 'name'>,
): number => b.savingMonthlyUsd - a.savingMonthlyUsd || compareText(a.name, b.name);
