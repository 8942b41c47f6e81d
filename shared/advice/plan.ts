// The best settings for one line, within what its recent past allows.

import { meanOf } from '../base/lists.ts';
import { DAY_MS, HOUR_MS, WEEK_MINUTES } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { settingsFor } from '../config/table-settings.ts';
import { fixedCapacity, scalingOf } from '../model/scaling.ts';
import { type Costed, costed, lastWeekUsd } from './costed.ts';
import type { AdviceInput, Line } from './lines.ts';
import { type SearchLimits, searchSettings, stressed, survivedMultiple, USUAL_TARGET } from './search.ts';
import { type Demand, simulate } from './simulate.ts';

export interface PlannedLine extends Line {
  plan: Costed;
  /** The most that the plan scales to, which makes DynamoDB add the partitions for it. */
  peakCapacity: number;
  isFeasible: boolean;
  /** Why the plan may not go below today's settings. */
  heldBy: 'throttling' | 'schedule' | null;
  survivesMultiple: number | null;
  fixed: Costed;
  usual: Costed;
  stress: Demand;
  /** It is being throttled for capacity now, whatever the simulation says: minutes hide shorter bursts. */
  isStarved: boolean;
  /** The costs of the last 7 days alone, which show whether the traffic has moved to another level. */
  lastWeek: { onDemandUsd: number; planUsd: number };
}

const THROTTLING_HOLDS_MS = 7 * DAY_MS;

const isStarved = ({ span }: AdviceInput, { usage }: Line): boolean =>
  !!usage?.shortages.some(({ cause, untilMs }) => cause === 'provisioned' && untilMs > span.untilMs - HOUR_MS);

function lastWeekOf(line: Line, plan: Costed): PlannedLine['lastWeek'] {
  if (!line.usage) return { onDemandUsd: line.onDemandUsd, planUsd: plan.monthlyUsd };
  const { rates } = line.demand;
  return {
    onDemandUsd: (line.onDemandUsd * meanOf(rates.subarray(-WEEK_MINUTES))) / (meanOf(rates) || 1),
    planUsd: lastWeekUsd(line, plan.settings),
  };
}

/** Callers back off while they are throttled, so the demand of such a week says too little to shrink on. */
function limitsOf(
  input: AdviceInput,
  line: Line,
  config: Config,
): { limits: SearchLimits; heldBy: PlannedLine['heldBy'] } {
  const target = scalingOf(input.scaling, line.index, line.operation);
  const today =
    line.current?.settings ??
    (input.info ? null : line.usage?.provisioned && fixedCapacity(line.usage.provisioned.at(-1) ?? 1));
  const wasThrottled = line.usage?.shortages.some(({ untilMs }) => untilMs > input.span.untilMs - THROTTLING_HOLDS_MS);
  const heldBy = today ? (wasThrottled ? 'throttling' : target?.isScheduled ? 'schedule' : null) : null;
  const max = Math.max(config.advice.tableQuota, target?.range?.max ?? 0, Math.ceil(today?.max ?? 0));
  const limits = {
    lowestMin:
      heldBy && today ? Math.min(max, Math.ceil((today.min * 100) / (isStarved(input, line) ? USUAL_TARGET : 100))) : 1,
    max,
    highestTarget: Math.min(90, heldBy ? (today?.targetPercent ?? 90) : 90),
    throttleBudget: settingsFor(config, input.name).throttleBudget,
  };
  return { limits, heldBy };
}

export function planLine(input: AdviceInput, line: Line, config: Config): PlannedLine {
  const { limits, heldBy } = limitsOf(input, line, config);
  const { settings, isFeasible, fixedUnits } = searchSettings(line.demand, limits);
  const untouched = line.usage ? null : (line.current ?? { settings, meanCapacity: 0, monthlyUsd: 0, refusedShare: 0 });
  const plan = untouched ?? costed(line, settings);
  return {
    ...line,
    plan,
    peakCapacity: simulate(line.demand, plan.settings).peakCapacity,
    isStarved: isStarved(input, line),
    lastWeek: lastWeekOf(line, plan),
    isFeasible,
    heldBy,
    survivesMultiple: survivedMultiple(line.demand, settings),
    fixed: untouched ?? costed(line, fixedCapacity(fixedUnits)),
    usual: untouched ?? costed(line, { min: 1, max: limits.max, targetPercent: USUAL_TARGET }),
    stress: stressed(line.demand),
  };
}
