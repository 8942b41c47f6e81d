// Each way to run the table, with its cost and its risk.

import { bisect } from '../base/bisect.ts';
import { peakOf, sum } from '../base/lists.ts';
import { widestBounds } from '../capacity/schedule.ts';
import { type Demand, shareAbove, simulate } from '../capacity/simulate.ts';
import { stressed, survivedMultiple } from '../capacity/trials.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import { type Costed, capacityUsd } from './costed.ts';
import { costOf, costWith, type Decision, onDemandCapOf } from './decision.ts';
import type { PlannedLine } from './plan.ts';

export interface Option {
  name: 'current' | 'on-demand' | 'plan' | 'auto scaling at 70%' | 'fixed capacity';
  monthlyUsd: number;
  /** The worst of the table's operations: on the history, the same when AWS is slow, and with taller rises as well. */
  refusedShare: number;
  slowRefusedShare: number | null;
  stressedRefusedShare: number;
}

/** Today's settings are played as they act, which for scaling that is switched off is not as they read. */
const acting = (line: PlannedLine, one: Costed): CapacitySettings =>
  one === line.current && line.present ? line.present.settings : one.settings;

function refusedWhenSlow(line: PlannedLine, one: Costed, demand: Demand): number {
  const isToday = one === line.current;
  if (isToday && line.control.kind === 'external') return one.refusedShare;
  const { refusedShare } = simulate(demand, acting(line, one), { world: line.worlds.slow });
  return Math.max(refusedShare, isToday ? one.refusedShare : 0);
}

export function optionsOf({ lines, costs, headroom }: Decision): Option[] {
  const [history, stresses] = [lines.map(({ demand }) => demand), lines.map(({ demand }) => stressed(demand))];
  function provisioned(name: Option['name'], pick: 'current' | 'plan' | 'usual' | 'fixed'): Option | null {
    const picked = lines.map((line) => line[pick]);
    if (!picked.every((one) => one !== null)) return null;
    const worst = (demands: Demand[]): number =>
      peakOf(lines.map((line, i) => refusedWhenSlow(line, picked[i], demands[i])));
    return {
      name,
      monthlyUsd: costWith({ lines, headroom }, (line) => line[pick]).monthlyUsd,
      refusedShare: peakOf(picked.map((one) => one.refusedShare)),
      slowRefusedShare: worst(history),
      stressedRefusedShare: worst(stresses),
    };
  }
  // On-demand has the same quota as provisioned capacity.
  const caps = lines.map((line) => onDemandCapOf(line) ?? line.limits.max);
  const capped = (demands: Demand[]): number => peakOf(demands.map(({ rates }, i) => shareAbove(rates, caps[i])));
  const refusedShare = capped(history);
  const risk = { refusedShare, slowRefusedShare: refusedShare, stressedRefusedShare: capped(stresses) };
  return [
    provisioned('current', 'current'),
    { name: 'on-demand' as const, monthlyUsd: costs.onDemand.monthlyUsd, ...risk },
    provisioned('plan', 'plan'),
    provisioned('auto scaling at 70%', 'usual'),
    provisioned('fixed capacity', 'fixed'),
  ].filter((option) => option !== null);
}

/** How far the traffic can move from the history, in each direction, before provisioned settings stop being right. */
export interface Margins {
  /** The sudden multiple that is served for an hour when AWS is slow. Null when the last week was idle. */
  survivesMultiple: number | null;
  /** The share by which all traffic can fall before on-demand is cheaper. Zero when it is cheaper already. */
  breakEvenFall: number;
}

export function survivesOf(lines: readonly PlannedLine[], pick: (line: PlannedLine) => Costed): number | null {
  // A backfill would take any margin that it was given.
  const multiples = lines
    .filter(({ state }) => state === 'active')
    .flatMap((line) => survivedMultiple(line.demand, acting(line, pick(line)), line.worlds.slow) ?? []);
  return multiples.length > 0 ? Math.min(...multiples) : null;
}

function scaleInto(scaled: Float64Array, rates: Float64Array, factor: number): void {
  for (let minute = 0; minute < rates.length; minute++) scaled[minute] = rates[minute] * factor;
}

export function marginsOf(lines: readonly PlannedLine[], pick: (line: PlannedLine) => Costed): Margins {
  const settings = lines.map((line) => acting(line, pick(line)));
  const onDemandUsd = sum(lines.map((line) => line.onDemand.monthlyUsd));
  const scratch = lines.map(({ demand }) => ({ ...demand, rates: new Float64Array(demand.rates.length) }));
  const isCheaperAt = (percent: number): boolean => {
    const costs = lines.map((line, i) => {
      scaleInto(scratch[i].rates, line.demand.rates, percent / 100);
      return capacityUsd(line, simulate(scratch[i], settings[i], { world: line.worlds.usual }).meanCapacity);
    });
    return sum(costs) <= (onDemandUsd * percent) / 100;
  };
  const nowUsd = costOf(lines.map(pick)).monthlyUsd;
  // However far the traffic falls, the cost stays between that of the minimums and that of now.
  const floorUsd = sum(lines.map((line, i) => capacityUsd(line, widestBounds(settings[i]).min)));
  const [dearer, cheaper] = [Math.ceil((100 * floorUsd) / onDemandUsd) - 1, Math.ceil((105 * nowUsd) / onDemandUsd)];
  return {
    survivesMultiple: survivesOf(lines, pick),
    breakEvenFall:
      nowUsd < onDemandUsd
        ? (100 - bisect(Math.min(dearer, 99), Math.min(100, Math.max(cheaper, dearer + 1)), isCheaperAt, 0)) / 100
        : 0,
  };
}
