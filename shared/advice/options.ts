// The choices beside the verdict: other settings with their risk, reserved capacity, and the other table class.

import { peakOf, sum } from '../base/lists.ts';
import { cents, count } from '../base/text.ts';
import {
  type Prices,
  provisionedMonthlyUsd,
  RESERVED_BLOCK_UNITS,
  RESERVED_DISCOUNT,
  storageMonthlyUsd,
  type TableClass,
} from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import { OPERATIONS } from '../formulas/units.ts';
import type { TableInfo } from '../model/table.ts';
import type { Costed } from './costed.ts';
import type { PlannedLine } from './plan.ts';
import { simulate } from './simulate.ts';

export interface Option {
  name: 'current' | 'on-demand' | 'plan' | 'auto scaling at 70%' | 'fixed capacity';
  monthlyUsd: number;
  /** The worst of the table's operations, on the history and on its stressed form. */
  refusedShare: number;
  stressedRefusedShare: number;
}

export function optionsOf(lines: PlannedLine[]): Option[] {
  const option = (name: Option['name'], pick: (line: PlannedLine) => Costed | null): Option[] => {
    const picked = lines.map(pick);
    if (!picked.every((one) => one !== null)) return [];
    const monthlyUsd = cents(sum(picked.map((one) => one.monthlyUsd)));
    const stressedRefusedShare = peakOf(
      picked.map(({ settings }, i) => simulate(lines[i].stress, settings).refusedShare),
    );
    return [
      { name, monthlyUsd, refusedShare: peakOf(picked.map(({ refusedShare }) => refusedShare)), stressedRefusedShare },
    ];
  };
  // On-demand has the same quota, so it refuses what the plan, which is fixed at that quota, refuses.
  const beyondQuota = lines.filter(({ isFeasible }) => !isFeasible);
  return [
    ...option('current', ({ current }) => current),
    {
      name: 'on-demand',
      monthlyUsd: cents(sum(lines.map(({ onDemandUsd }) => onDemandUsd))),
      refusedShare: peakOf(beyondQuota.map(({ plan }) => plan.refusedShare)),
      stressedRefusedShare: peakOf(beyondQuota.map(({ stress, plan }) => simulate(stress, plan.settings).refusedShare)),
    },
    ...option('plan', ({ plan }) => plan),
    ...option('auto scaling at 70%', ({ usual }) => usual),
    ...option('fixed capacity', ({ fixed }) => fixed),
  ];
}

export interface Alternative {
  kind: 'reserved-capacity' | 'table-class';
  savingMonthlyUsd: number;
  text: string;
}

/** Only capacity that is always there is worth reserving. Replicated writes and Standard-IA cannot be. */
export function reservedAlternative(lines: PlannedLine[], prices: Prices): Alternative[] {
  if (prices.tableClass !== 'standard' || prices.overridden) return [];
  const reserved = OPERATIONS.map((operation) => {
    const own = lines.filter(
      (line) => line.operation === operation && line.region === prices.region && line.prices.length === 1,
    );
    const units =
      Math.floor(sum(own.map(({ plan }) => plan.settings.min)) / RESERVED_BLOCK_UNITS) * RESERVED_BLOCK_UNITS;
    return { operation, units, usd: provisionedMonthlyUsd(prices, operation, units) * RESERVED_DISCOUNT };
  }).filter(({ units }) => units > 0);
  if (reserved.length === 0) return [];
  const what = reserved.map(({ operation, units }) => `${count(units)} ${operation}`).join(' and ');
  const text = `Reserve ${what} units for a year. The plan never goes below them, but they are paid for whether or not the table stays.`;
  return [{ kind: 'reserved-capacity', savingMonthlyUsd: cents(sum(reserved.map(({ usd }) => usd))), text }];
}

export function classAlternative(
  info: TableInfo,
  mode: CapacityMode,
  throughputUsd: number,
  pricesOf: (tableClass: TableClass) => Prices,
): Alternative[] {
  const isStandard = info.tableClass === 'standard';
  const [now, other] = [pricesOf(info.tableClass), pricesOf(isStandard ? 'infrequent-access' : 'standard')];
  const sizeBytes = sum(info.resources.map((resource) => resource.sizeBytes)) * (1 + info.replicaRegions.length);
  const field = mode === 'on-demand' ? 'millionWrites' : 'wcuHour';
  const savingUsd =
    throughputUsd * (1 - other[field] / now[field]) +
    storageMonthlyUsd(now, sizeBytes) -
    storageMonthlyUsd(other, sizeBytes);
  const text = isStandard
    ? 'Move to the Standard-IA table class: storage outweighs throughput here. The class can change twice in 30 days.'
    : 'Move to the Standard table class: throughput outweighs storage here. The class can change twice in 30 days.';
  return savingUsd >= 1 ? [{ kind: 'table-class', savingMonthlyUsd: cents(savingUsd), text }] : [];
}
