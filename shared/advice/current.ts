// What today's provisioned settings cost, and whether they serve the traffic.

import { meanOf, peakOf, sum } from '../base/lists.ts';
import { WEEK_MINUTES } from '../base/time.ts';
import { isMoving, minutesWithin } from '../diagnosis/levels.ts';
import { type CapacitySettings, fixedCapacity, scalingOf } from '../model/scaling.ts';
import { resourceOf } from '../model/table.ts';
import { type Costed, capacityUsd, costed, lastWeekUsd } from './costed.ts';
import type { AdviceInput, Line } from './lines.ts';
import { lastMinutes, simulate } from './simulate.ts';

export interface Current extends Costed {
  basis: 'measured' | 'simulated' | 'fixed' | 'assumed fixed';
  lastWeekUsd: number;
  /** The refused share that is certain enough to advise paying more. */
  shortfall: number;
}

type Traffic = Omit<Line, 'current'>;

/**
 * The simulator errs towards throttling, so it cannot overrule a history that shows less, unless even the maximum
 * would refuse last week's traffic. Nor does an old load count for which the capacity was raised at the time.
 */
function shortfallOf({ demand, usage }: Traffic, settings: CapacitySettings): number {
  const relevant = lastMinutes(demand, Math.max(WEEK_MINUTES, minutesWithin(usage?.provisioned, settings.max)));
  const measured = (usage?.refused ?? Number.POSITIVE_INFINITY) / (sum(relevant.rates) || 1);
  const atMaximum = simulate(lastMinutes(demand, WEEK_MINUTES), fixedCapacity(settings.max));
  return Math.max(atMaximum.refusedShare, Math.min(measured, simulate(relevant, settings).refusedShare));
}

/** For settings that cannot be simulated. Older throttling may have been cured by them. */
const measuredShortfall = ({ usage, demand }: Traffic): number =>
  (usage?.refusedLastWeek ?? 0) / (sum(demand.rates.subarray(-WEEK_MINUTES)) || 1);

const simulated = (line: Traffic, settings: CapacitySettings, basis: Current['basis']): Current => ({
  ...costed(line, settings),
  basis,
  lastWeekUsd: lastWeekUsd(line, settings),
  shortfall: shortfallOf(line, settings),
});

function measured(line: Traffic, levels: Float64Array, settings: CapacitySettings | null): Current {
  const [week, meanCapacity] = [levels.subarray(-WEEK_MINUTES), meanOf(levels)];
  return {
    settings: settings ?? { min: week.reduce((a, b) => Math.min(a, b)), max: peakOf(week), targetPercent: null },
    meanCapacity,
    monthlyUsd: capacityUsd(line, meanCapacity),
    refusedShare: (line.usage?.refused ?? 0) / (sum(line.demand.rates) || 1),
    basis: 'measured',
    lastWeekUsd: capacityUsd(line, meanOf(week)),
    shortfall: measuredShortfall(line),
  };
}

/** Null unless the table is provisioned. */
export function currentOf({ info, scaling }: AdviceInput, line: Traffic): Current | null {
  const resource = resourceOf(info, line.index);
  const override = resource?.provisioned && line.operation === 'read' ? resource.replicaReads[line.region] : undefined;
  const units = override ?? resource?.provisioned?.[line.operation];
  if (!units) return null;
  const { range, policy, isScheduled } = (override ? null : scalingOf(scaling, line.index, line.operation)) ?? {};
  const scaled =
    range && policy && range.min < range.max
      ? { min: Math.max(1, range.min), max: range.max, targetPercent: policy.targetPercent }
      : null;
  const levels = line.usage?.provisioned;
  if (levels && (isScheduled || (!scaled && isMoving(levels)))) return measured(line, levels, scaled);
  const current = scaled
    ? simulated(line, scaled, 'simulated')
    : simulated(line, fixedCapacity(units), scaling ? 'fixed' : 'assumed fixed');
  // A schedule may raise the capacity just before the peaks that these settings would refuse.
  return isScheduled ? { ...current, shortfall: measuredShortfall(line) } : current;
}
