// Keeps the stack's own bill under its owner's ceiling, by slowing the least valuable reading first.

import { sum } from '../base/lists.ts';
import { DAY_MS, HOUR_MS } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { HOURS_PER_MONTH } from '../formulas/prices.ts';
import {
  defaultBudgetUsd,
  estimateRunningCost,
  type FleetSize,
  FULL_PACE,
  logReadingUsd,
  type Pace,
  RUNNING_PRICES_USD,
  usesInsights,
} from './running-cost.ts';

/**
 * AWS bills a Metrics Insights query for the metrics that it analyses, and does not say which those are. It is likely
 * those with data in the last three hours, and at most all that exist, which is those with data in two weeks.
 */
export interface Readings {
  likely: number;
  atMost: number;
}

/** What was asked of CloudWatch. */
export interface MeteredUse {
  sinceMs: number;
  /** Metrics that were asked for by name. */
  metrics: number;
  /** The part of them that the pace decides. The rest follows incidents and outages. */
  paced: number;
  analysed: Readings;
  /** The time spent reading the probe's logs. */
  logsMs: number;
}

export const USAGE_WINDOW_MS = 7 * DAY_MS;

export const totalUsage = (all: readonly MeteredUse[], nowMs: number): MeteredUse => ({
  sinceMs: all.reduce((first, { sinceMs }) => Math.min(first, sinceMs), nowMs),
  metrics: sum(all.map(({ metrics }) => metrics)),
  paced: sum(all.map(({ paced }) => paced)),
  analysed: {
    likely: sum(all.map(({ analysed }) => analysed.likely)),
    atMost: sum(all.map(({ analysed }) => analysed.atMost)),
  },
  logsMs: sum(all.map(({ logsMs }) => logsMs)),
});

export interface Spending {
  budgetUsd: number;
  /** The owner has set none, so `budgetUsd` slows nothing, and passing it is only announced. */
  isDefaultBudget: boolean;
  pace: Pace;
  /** What one sweep analyses. Null while CloudWatch has never listed the metrics. */
  analysed: Readings | null;
  /** At this pace. The most is null where it is unknown. */
  monthlyUsd: { likely: number; atMost: number | null };
  /** The budget under which nothing would be slowed. */
  fullPaceBudgetUsd: number;
  /** Even the slowest pace is over the owner's budget, or the likely cost is over the default one. */
  isOver: boolean;
  counted: MeteredUse;
}

// A table's advice is kept for eight days. A sweep must leave an alert some use.
const SLOWEST: Pace = { calmHours: 24, adviceDays: 7, closeHours: 6, sweepMinutes: 60 };

/** Each is slower than the one before. */
const PACES: Pace[] = [
  FULL_PACE,
  { ...FULL_PACE, calmHours: SLOWEST.calmHours },
  { ...FULL_PACE, calmHours: SLOWEST.calmHours, adviceDays: SLOWEST.adviceDays },
  ...Array.from({ length: SLOWEST.sweepMinutes }, (_, i) => ({ ...SLOWEST, sweepMinutes: i + 1 })),
];

/** The rest is for incidents that are yet to come. */
const PLANNED_SHARE = 0.9;
/** A change of the sweep is announced, so it speeds up again only with room to spare. */
const SPEEDING_UP_SHARE = 0.85;

/** Spread over the whole window even in a stack's first days, so that one early incident is not taken for a habit. */
const monthlyAt = (countedUsd: number): number => (countedUsd / (USAGE_WINDOW_MS / HOUR_MS)) * HOURS_PER_MONTH;

export const monthlyLogsUsd = ({ logsMs }: MeteredUse): number => monthlyAt(logReadingUsd(logsMs));

export function planSpending(
  { budget }: Config,
  fleet: FleetSize,
  analysed: Readings | null,
  counted: MeteredUse,
  earlier: Pace,
): Spending {
  const unpacedUsd =
    monthlyAt(Math.max(0, counted.metrics - counted.paced) * RUNNING_PRICES_USD.metricRequested) +
    monthlyLogsUsd(counted);
  const costAt = (pace: Pace, reading: keyof Readings): number =>
    estimateRunningCost(fleet, pace, analysed?.[reading]).monthlyUsd + unpacedUsd;
  const assumed = budget.assume === 'worst' ? 'atMost' : 'likely';
  const neededFor = (pace: Pace): number =>
    costAt(pace, assumed) / (pace.sweepMinutes < earlier.sweepMinutes ? SPEEDING_UP_SHARE : PLANNED_SHARE);
  const budgetUsd = budget.monthlyUsd ?? defaultBudgetUsd(fleet);
  const isDefaultBudget = budget.monthlyUsd === undefined;
  // Only the owner can say that a late alert is worth the money that it saves.
  const pace = isDefaultBudget ? FULL_PACE : (PACES.find((one) => neededFor(one) <= budgetUsd) ?? SLOWEST);
  const isKnown = !!analysed || !usesInsights(fleet.polling, fleet.resources);
  return {
    budgetUsd,
    isDefaultBudget,
    pace,
    analysed,
    monthlyUsd: { likely: costAt(pace, 'likely'), atMost: isKnown ? costAt(pace, 'atMost') : null },
    fullPaceBudgetUsd: Math.ceil(costAt(FULL_PACE, assumed) / SPEEDING_UP_SHARE),
    isOver: isDefaultBudget
      ? costAt(pace, 'likely') > budgetUsd
      : neededFor(pace) * PLANNED_SHARE > budgetUsd && pace === SLOWEST,
    counted,
  };
}
