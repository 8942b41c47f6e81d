// What the mismatch rules work on: one operation on one table or GSI, with its demand and its capacity.

import type { Span } from '../base/time.ts';
import type { Thresholds } from '../config/schema.ts';
import type { Prices } from '../formulas/prices.ts';
import type { Operation } from '../formulas/units.ts';
import { type Finding, type FindingKind, resourceName, type Severity } from '../model/finding.ts';
import type { TableMetrics } from '../model/metrics.ts';
import { scalingOf } from '../model/scaling.ts';
import { resourceOf } from '../model/table.ts';
import { type Usage, usageOf } from './demand.ts';
import { isMoving } from './levels.ts';
import type { RemedyContext } from './remedies.ts';

// Burst credit covers five minutes, so a load that lasts three times as long is no burst.
export const SUSTAINED_MINUTES = 15;
export interface MismatchContext extends RemedyContext {
  metrics: TableMetrics;
  span: Span;
  thresholds: Thresholds;
  tableQuota: number;
  /** Without prices, the findings about waste are not made. */
  prices: Prices | null;
}

export interface Line {
  index: string | null;
  operation: Operation;
  usage: Usage;
  sustained: number;
  /** The least and the most capacity that it can have; null in on-demand mode or when unknown. */
  range: { min: number; max: number } | null;
  isScaled: boolean;
}

export function sustainedPeak(rates: Float64Array): number {
  let [total, peak] = [0, 0];
  for (let minute = 0; minute < rates.length; minute++) {
    total += rates[minute] - (minute >= SUSTAINED_MINUTES ? rates[minute - SUSTAINED_MINUTES] : 0);
    peak = Math.max(peak, total);
  }
  return peak / SUSTAINED_MINUTES;
}

export function lineOf(
  { info, scaling, metrics, span, thresholds }: MismatchContext,
  index: string | null,
  operation: Operation,
): Line | null {
  const usage = usageOf(metrics, index, operation, span, thresholds);
  if (!usage) return null;
  const target = scalingOf(scaling, index, operation);
  const units = info ? resourceOf(info, index)?.provisioned?.[operation] : usage.provisioned?.at(-1);
  const scaledRange = units && target?.policy ? target.range : null;
  // Capacity that moves with no known policy is scaled by a schedule or something else, within limits that are unknown.
  const isScaledUnseen = scaling ? !!units && !!target?.isScheduled : isMoving(usage.provisioned);
  const range = scaledRange ?? (units && !isScaledUnseen ? { min: units, max: units } : null);
  return {
    index,
    operation,
    usage,
    sustained: sustainedPeak(usage.rates),
    range,
    isScaled: !!scaledRange || isScaledUnseen,
  };
}

type Words = Pick<Finding, 'title' | 'evidence'> & Partial<Finding>;

export const finding = (
  { table, span }: MismatchContext,
  kind: FindingKind,
  severity: Severity,
  index: string | null,
  words: Words,
): Finding => ({
  kind,
  severity,
  table: table.name,
  index,
  key: null,
  ...span,
  doNow: [],
  redesign: [],
  ...words,
});

export const named = ({ table }: MismatchContext, { index }: Pick<Line, 'index'>): string =>
  resourceName(table.name, index);
