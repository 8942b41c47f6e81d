import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { HOTTEST_KEY_METRIC } from '../shared/heat/hottest.ts';

/** The key itself is no dimension: it may be personal data, and each value would be billed as a metric. */
export function publishHottest(table: string, minuteMs: number, unitsPerSecond: number): void {
  const metrics = new Metrics({ namespace: 'tablewise' });
  metrics.setTimestamp(minuteMs);
  metrics.addDimension('table', table);
  metrics.addMetric(HOTTEST_KEY_METRIC, MetricUnit.CountPerSecond, unitsPerSecond);
  metrics.publishStoredMetrics();
}
