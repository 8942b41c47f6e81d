// A further saving beside the verdict. It is priced against what is advised, not against a plan that was rejected.

import { cents } from '../base/text.ts';
import type { Decision } from './decision.ts';
import { costWith } from './decision.ts';
import type { PlannedLine } from './plan.ts';
import { retuned } from './plan.ts';
import type { Margin } from './verdict.ts';
import { isWorthIt } from './verdict.ts';
export interface Offer {
  kind: 'scheduled-minimum';
  lines: PlannedLine[];
  monthlyUsd: number;
  savingUsd: number;
}

/** Offered only where asking for it would make it the advice. */
export function scheduledMinimum({ lines, nextUsd, costs, held, headroom }: Decision, margin: Margin): Offer[] {
  if (held || costs.hold) return [];
  const scheduled = lines.filter(({ timetable }) => timetable);
  const all = lines.map((line) => ({ ...line, plan: line.timetable ?? line.plan }));
  const { monthlyUsd } = costWith({ lines: costs.current ? all.map(retuned) : all, headroom }, ({ plan }) => plan);
  const isAdvisable = costs.hasFault || isWorthIt((costs.current ?? costs.onDemand).monthlyUsd, monthlyUsd, margin);
  if (scheduled.length === 0 || !isAdvisable || !isWorthIt(nextUsd, monthlyUsd, { ...margin, minSaving: 0 })) return [];
  return [{ kind: 'scheduled-minimum', lines: scheduled, monthlyUsd, savingUsd: cents(nextUsd - monthlyUsd) }];
}
