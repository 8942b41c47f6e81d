// The price of running one line on given settings.

import { sum } from '../base/lists.ts';
import { WEEK_MINUTES } from '../base/time.ts';
import { provisionedMonthlyUsd } from '../formulas/prices.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import type { Line } from './lines.ts';
import { lastMinutes, simulate } from './simulate.ts';

export interface Costed {
  settings: CapacitySettings;
  meanCapacity: number;
  monthlyUsd: number;
  refusedShare: number;
}

type Priced = Pick<Line, 'prices' | 'operation' | 'demand'>;

export const capacityUsd = ({ prices, operation }: Priced, meanCapacity: number): number =>
  sum(prices.map((regional) => provisionedMonthlyUsd(regional, operation, meanCapacity)));

export function costed(line: Priced, settings: CapacitySettings): Costed {
  const { meanCapacity, refusedShare } = simulate(line.demand, settings);
  return { settings, meanCapacity, refusedShare, monthlyUsd: capacityUsd(line, meanCapacity) };
}

/** The monthly cost at the last 7 days' traffic. */
export const lastWeekUsd = (line: Priced, settings: CapacitySettings): number =>
  capacityUsd(line, simulate(lastMinutes(line.demand, WEEK_MINUTES), settings).meanCapacity);
