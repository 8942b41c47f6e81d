// Prices write waste where there is too little history for advice: at a mean rate, and today's settings.

import { meanOf, sum, unique } from '../base/lists.ts';
import { cents, count, duration, sentences } from '../base/text.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS, type Span } from '../base/time.ts';
import {
  isPriced,
  onDemandMonthlyUsd,
  type PriceOverrides,
  pricesFor,
  provisionedMonthlyUsd,
} from '../formulas/prices.ts';
import { consumedRates, dataSpan, minuteValues, provisionedMetric, type TableMetrics } from '../model/metrics.ts';
import type { KeptShare, Saving } from '../model/saving.ts';
import { resourceOf, type TableInfo } from '../model/table.ts';
import type { TableWaste } from './design-changes.ts';

export interface RatedTable {
  name: string;
  region: string;
  info: TableInfo | null;
  metrics: TableMetrics;
  /** Of the recording. */
  span: Span | null;
}

const lengthOf = (span: Span | null): number => (span ? span.untilMs - span.fromMs : 0);

export function pricedByRate(
  { changes, units }: TableWaste,
  { name, region, info, metrics, span }: RatedTable,
  overrides: PriceOverrides,
): Saving[] {
  const history = dataSpan(metrics);
  const measuredRate = (index: string | null): number =>
    meanOf((history && consumedRates(metrics, index, 'write', history)) ?? []);
  // A burst of a few seconds says nothing of the rest of its minute.
  const isBurst = lengthOf(span) < 10 * SECOND_MS;
  const seconds = (isBurst ? MINUTE_MS : lengthOf(span)) / SECOND_MS;
  const isMeasured = measuredRate(null) > 0;
  const tableRate = isMeasured ? measuredRate(null) : span ? (units.get(null) ?? 0) / seconds : 0;
  const rateOf = (index: string | null): number =>
    measuredRate(index) || (tableRate * (units.get(index) ?? 0)) / (units.get(null) || 1);
  /** Zero on demand. */
  const capacityOf = (index: string | null): number =>
    info
      ? (resourceOf(info, index)?.provisioned?.write ?? 0)
      : (history && minuteValues(metrics, index, provisionedMetric('write'), history)?.at(-1)) || 0;
  const isProvisioned = capacityOf(null) > 0;
  const regional = unique([region, ...(info ? [info.region ?? region, ...info.replicaRegions] : [])])
    .filter((one) => isPriced(one, overrides))
    .map((one) => pricesFor(one, info?.replicaClasses[one] ?? info?.tableClass, overrides));

  function cutUsd({ index, share }: KeptShare): number {
    const [rate, capacity] = [rateOf(index), capacityOf(index)];
    // Spare capacity is no part of the waste, and one unit has to stay.
    const freed = Math.min(capacity - 1, Math.floor(Math.min(rate, capacity) * (1 - share) + 1e-9));
    return sum(
      regional.map((prices) =>
        isProvisioned
          ? provisionedMonthlyUsd(prices, 'write', capacity > 0 ? freed : 0)
          : onDemandMonthlyUsd(prices, 'write', rate * (1 - share)),
      ),
    );
  }
  const savedUsd = (kept: readonly KeptShare[] = []): number => cents(sum(kept.map(cutUsd)));

  const source = isMeasured
    ? `CloudWatch's mean over ${duration(lengthOf(history))}`
    : `the rate of the recording's ${duration(lengthOf(span))}${isBurst ? ', spread over a minute' : ''}`;
  const place = regional.length > 1 ? `in each of ${regional.length} Regions` : `in ${region}`;
  const basis = `A month is priced at ${source} (${count(tableRate, 1)} write units a second on the table), ${isProvisioned ? 'provisioned' : 'on demand'} ${place}.`;
  const then = isProvisioned
    ? 'Nothing is saved until the capacity is lowered, and only the units that the change frees are counted.'
    : !info && 'If the table is provisioned, it saves less, and only once its capacity is lowered.';
  return changes
    .map(
      ({ keptAlone, keptTogether, evidence, ...change }, i): Saving => ({
        table: name,
        ...change,
        monthlyUsd: cents(savedUsd(keptTogether) - savedUsd(changes[i - 1]?.keptTogether)),
        aloneMonthlyUsd: savedUsd(keptAlone),
        evidence: sentences(evidence, (i === 0 || isProvisioned) && [i === 0 && basis, then]),
        basis: isMeasured && lengthOf(history) >= DAY_MS ? 'estimated' : 'assumed',
        needs: 'code',
        isUnchecked: true,
        commands: [],
      }),
    )
    .filter(({ monthlyUsd }) => monthlyUsd > 0);
}
