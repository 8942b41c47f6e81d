// What a drill's metrics say of the assumptions in docs/limits.md.
import { sum } from '../../shared/base/lists.ts';
import { duration } from '../../shared/base/text.ts';
import { MINUTE_MS, type Span } from '../../shared/base/time.ts';
import {
  minuteValues,
  type TableMetrics,
  THROTTLE_REASONS,
  type ThrottleReason,
  throttleMetric,
} from '../../shared/model/metrics.ts';
import type { InsightsAnswer } from '../../shared/monitor/insights.ts';
import type { Check } from '../doctor/check.ts';
import { DRILL_INDEX } from './scratch-table.ts';

export interface Measured {
  table: string;
  span: Span;
  metrics: TableMetrics;
  /** From the first throttled write until CloudWatch showed one. Null if it never did. */
  metricDelayMs: number | null;
  insights: InsightsAnswer;
}

const ASSUMED_DELAY_MS = 5 * MINUTE_MS;

/** `isHeld` is null where the drill could not tell. */
const verdict = (name: string, isHeld: boolean | null, evidence: string): Check => ({
  name: `assumption that ${name}`,
  status: isHeld ? 'ok' : 'warning',
  detail: `${isHeld === null ? 'Not shown' : isHeld ? 'Held' : 'Did not hold'}: ${evidence}`,
});

export function throttlesIn(
  metrics: TableMetrics,
  span: Span,
  index: string | null,
  reason?: ThrottleReason,
): number | null {
  const minutes = minuteValues(metrics, index, throttleMetric('write', reason), span);
  return minutes && sum(minutes);
}

function delayVerdict({ metricDelayMs }: Measured): Check {
  const name = `metrics come within ${duration(ASSUMED_DELAY_MS)}`;
  return metricDelayMs === null
    ? verdict(name, null, 'no throttle was seen in CloudWatch.')
    : verdict(name, metricDelayMs <= ASSUMED_DELAY_MS, `the first throttle showed after ${duration(metricDelayMs)}.`);
}

function reasonVerdict({ metrics, span }: Measured): Check {
  const name = "writes that a GSI refuses are in none of the table's per-reason metrics";
  const reasons = THROTTLE_REASONS.map((reason) => throttlesIn(metrics, span, null, reason));
  const counted = THROTTLE_REASONS.filter((_, i) => reasons[i]);
  if (counted.length > 0) return verdict(name, false, `the table counted them as ${counted.join(' and ')}.`);
  return throttlesIn(metrics, span, null) && !reasons.includes(null)
    ? verdict(name, true, 'the table had throttles, and none with a reason.')
    : verdict(name, null, "the table's own metrics had no throttles, or could not be read.");
}

function insightsVerdict({ table, insights, metricDelayMs }: Measured): Check {
  const name = 'Metrics Insights soon sees a new GSI, and labels it as expected';
  if (insights.found.some((one) => one.table === table && one.index === DRILL_INDEX))
    return verdict(name, true, 'it named the index.');
  if (insights.problem) return verdict(name, null, `its query failed (${insights.problem}).`);
  return verdict(name, metricDelayMs === null ? null : false, 'it did not name the index.');
}

export const assumptionChecks = (measured: Measured): Check[] =>
  [delayVerdict, reasonVerdict, insightsVerdict].map((judge) => judge(measured));
