// What an event that is still ahead does to the rest of a table's advice.

import { type Decision, faultsOnly, withoutChange } from '../advice/decision.ts';
import type { AdviceInput } from '../advice/lines.ts';
import { DAY_MS } from '../base/time.ts';
import type { PlannedEvent } from '../config/events.ts';
import { resourceOf } from '../model/table.ts';
import { unpreparedShare } from './breaks.ts';
import { eventLine, onDemandShare, provisionedShare } from './load.ts';

/** Further ahead than the longest history, a saving is worth having meanwhile. */
export const HOLDS_WITHIN_MS = 63 * DAY_MS;

/** A change that is made only to save waits, unless the table takes the event unprepared both before it and after it. */
function mustWaitFor(event: PlannedEvent, { info, span }: AdviceInput, decision: Decision): boolean {
  const { action, verdict, lines, rules } = decision;
  if (!action || action === 'keep' || event.fromMs - span.untilMs > HOLDS_WITHIN_MS) return false;
  if (event.fromMs <= span.untilMs) return true;
  return lines.some((planned) => {
    const line = eventLine(planned, event, resourceOf(info, planned.index)?.warm[planned.operation] ?? null);
    const advised =
      verdict === 'on-demand'
        ? onDemandShare(line, line.instantUnits, planned.limits.max)
        : provisionedShare(line, planned.plan.settings);
    return Math.max(advised, unpreparedShare(line, rules)) > rules.throttleBudget;
  });
}

const heldFor = (decision: Decision, event: PlannedEvent): Decision => ({
  ...withoutChange(decision, 'event'),
  held: { event, verdict: decision.verdict, action: decision.action, savingUsd: decision.savingUsd },
});

/** The decision, less whatever the event would break. */
export function aheadOf(event: PlannedEvent, input: AdviceInput, decision: Decision): Decision {
  if (!mustWaitFor(event, input, decision)) return decision;
  if (!decision.costs.hasFault) return heldFor(decision, event);
  return decision.action === 'retune' ? faultsOnly(decision) : decision;
}
