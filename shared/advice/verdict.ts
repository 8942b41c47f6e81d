import { percent, usd } from '../base/text.ts';
import { MINUTE_MS, shortTime } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import {
  type CapacityMode,
  earliestSwitchMs,
  type ModeSwitch,
  SWITCH_WINDOW_MS,
  type SwitchRule,
} from '../formulas/switch-rule.ts';
import type { TableInfo } from '../model/table.ts';

export type Action = 'switch' | 'keep' | 'retune' | 'wait';

export interface Comparison {
  /** Null when the table was not described. */
  mode: CapacityMode | null;
  currentUsd: number | null;
  onDemandUsd: number;
  planUsd: number;
  /** A change must also pay on the last 7 days, or an average over a launch would mislead. */
  lastWeek: { currentUsd: number; onDemandUsd: number; planUsd: number };
  isPlanFeasible: boolean;
  /** Today's settings refuse more than the budget, and others would refuse less. */
  isCurrentShort: boolean;
  /** Scheduled scaling makes today's cost and needs unknown, which holds back any change made only to save. */
  isScheduled: boolean;
}

export interface Verdict {
  verdict: CapacityMode;
  action: Exclude<Action, 'wait'> | null;
  reason: string;
}

export function chooseVerdict(costs: Comparison, limits: Config['advice']): Verdict {
  const { minSaving, minSavingUsd } = limits;
  const { mode, onDemandUsd, planUsd, lastWeek, isCurrentShort } = costs;
  const saves = (fromUsd: number, toUsd: number): boolean =>
    toUsd < fromUsd && fromUsd - toUsd >= Math.max(minSavingUsd, minSaving * fromUsd);
  const margin = `the margin of ${percent(minSaving)} and ${usd(minSavingUsd)} a month`;
  const settle = (verdict: CapacityMode, reason: string): Verdict => ({
    verdict,
    action: mode && (mode === verdict ? 'keep' : 'switch'),
    reason,
  });

  if (!costs.isPlanFeasible) {
    const quota =
      'No capacity within the table quota serves all of this traffic. The quota limits on-demand too, so have it raised.';
    if (mode !== 'provisioned') return settle('on-demand', quota);
    // Both modes refuse the same, so the choice between them is still one of cost.
    const chosen = chooseVerdict({ ...costs, isPlanFeasible: true }, limits);
    const until =
      chosen.action === 'keep' ? '' : ' Until then, this is the cheapest way to serve what the quota allows.';
    return { ...chosen, reason: quota + until };
  }
  if (mode !== 'provisioned' || costs.currentUsd === null) {
    if (saves(onDemandUsd, planUsd) && lastWeek.planUsd > lastWeek.onDemandUsd) {
      return settle(
        'on-demand',
        'Provisioned capacity would have saved over the whole history, but not on the last 7 days.',
      );
    }
    if (saves(onDemandUsd, planUsd))
      return settle(
        'provisioned',
        'The traffic is steady enough for provisioned capacity to cost less within the throttle budget.',
      );
    const reason =
      planUsd < onDemandUsd
        ? `Provisioned capacity would save less than ${margin}.`
        : 'Provisioned capacity that serves the peaks costs more than on-demand.';
    return settle('on-demand', reason);
  }

  const { currentUsd } = costs;
  const isOnDemandCheaper = onDemandUsd <= planUsd && lastWeek.onDemandUsd <= lastWeek.planUsd;
  if (isCurrentShort) {
    const lead = "Today's settings would refuse too much of this traffic";
    return isOnDemandCheaper
      ? settle('on-demand', `${lead}, and on-demand is the cheapest way to serve it all.`)
      : { verdict: 'provisioned', action: 'retune', reason: `${lead}; these are the cheapest that do not.` };
  }
  if (costs.isScheduled)
    return settle('provisioned', 'It has scheduled scaling, which is not simulated, so no reduction is advised.');
  if (isOnDemandCheaper && saves(currentUsd, onDemandUsd) && lastWeek.onDemandUsd < lastWeek.currentUsd)
    return settle('on-demand', 'On-demand costs less than any provisioned capacity that serves the peaks.');
  if (saves(currentUsd, planUsd) && lastWeek.planUsd < lastWeek.currentUsd)
    return { verdict: 'provisioned', action: 'retune', reason: 'Less capacity serves the same traffic.' };
  if (saves(currentUsd, Math.min(planUsd, onDemandUsd)))
    return settle(
      'provisioned',
      'The traffic has changed: what is cheapest over the whole history is not on the last 7 days.',
    );
  return settle('provisioned', `No change would save ${margin}.`);
}

/** The switches that were recorded or stated, with the one that DescribeTable shows. */
export function knownSwitches(info: TableInfo | null, stated: readonly ModeSwitch[]): ModeSwitch[] {
  const describedMs = info?.lastToOnDemandMs ?? null;
  // A switch takes minutes, so two times that close are one switch, rounded differently.
  const others = stated.filter(
    ({ atMs, to }) => describedMs === null || to !== 'on-demand' || Math.abs(atMs - describedMs) > MINUTE_MS,
  );
  return describedMs === null ? others : [...others, { atMs: describedMs, to: 'on-demand' }];
}

export interface Timing {
  notBeforeMs: number | null;
  /** When the rule allows the switch to be undone. */
  wayBackMs: number;
  notes: string[];
}

/** When a switch may be made. `isThrottling` puts what AWS allows ahead of the stricter rule. */
export function timeSwitch(
  rule: SwitchRule,
  history: readonly ModeSwitch[],
  to: CapacityMode,
  nowMs: number,
  isThrottling: boolean,
): Timing {
  const atMs = earliestSwitchMs(rule, history, to, nowMs);
  const back = to === 'on-demand' ? 'provisioned' : 'on-demand';
  const wayBackMs = earliestSwitchMs(rule, [...history, { atMs, to }], back, atMs);
  const recent = history.filter((earlier) => earlier.atMs > nowMs - SWITCH_WINDOW_MS).sort((a, b) => b.atMs - a.atMs);
  const notes: string[] = [];
  if (atMs > nowMs && earliestSwitchMs('aws', history, to, nowMs) === nowMs) {
    notes.push(
      isThrottling
        ? 'The table is throttling, and AWS allows this switch now. Only the once-daily rule would wait.'
        : 'Only the once-daily rule holds this back: AWS allows it now (--switch-rule aws).',
    );
  }
  if (atMs > nowMs) {
    const meanwhile =
      to === 'on-demand'
        ? 'use the provisioned plan, which needs no switch'
        : 'stay on-demand, which refuses nothing for lack of capacity';
    notes.push(`Until ${shortTime(atMs)}, ${meanwhile}.`);
  }
  if (to === 'on-demand' && recent[0]?.to === 'on-demand') {
    notes.push(
      'DescribeTable does not show when the table went back to provisioned, or any earlier switch, so the real wait can be longer. Give those with --switched.',
    );
  }
  if (to === 'provisioned') {
    const awsBackMs = earliestSwitchMs('aws', history, 'on-demand', atMs);
    const sooner =
      awsBackMs < wayBackMs
        ? ` AWS itself allows it ${awsBackMs === atMs ? 'at once' : `from ${shortTime(awsBackMs)}`}.`
        : '';
    notes.push(
      `The way back to on-demand opens ${wayBackMs === atMs ? 'at once' : `at ${shortTime(wayBackMs)}`}.${sooner}`,
    );
  }
  return { notBeforeMs: atMs > nowMs ? atMs : null, wayBackMs, notes };
}
