// A line is one operation on one table or GSI: the unit that has a demand, settings and a price.

import { meanOf, sum } from '../base/lists.ts';
import { DAY_MS, MINUTE_MS, type Span } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { settingsFor } from '../config/table-settings.ts';
import { type Usage, usageOf } from '../diagnosis/demand.ts';
import { onDemandMonthlyUsd, type Prices } from '../formulas/prices.ts';
import type { ModeSwitch } from '../formulas/switch-rule.ts';
import { OPERATIONS, type Operation } from '../formulas/units.ts';
import { indexesIn, type TableMetrics } from '../model/metrics.ts';
import type { ScalingTarget } from '../model/scaling.ts';
import { resourceOf, type TableInfo } from '../model/table.ts';
import { type Current, currentOf } from './current.ts';
import type { Demand } from './simulate.ts';

export interface AdviceInput {
  name: string;
  region: string;
  info: TableInfo | null;
  /** Null when nothing says whether the table is auto scaled. */
  scaling: readonly ScalingTarget[] | null;
  metrics: TableMetrics;
  /** The other Regions of a global table. */
  replicas: readonly { region: string; metrics: TableMetrics }[];
  /** Its end is the present. */
  span: Span;
  switches: readonly ModeSwitch[];
}

export interface Line {
  index: string | null;
  operation: Operation;
  /** Reads are set in each Region; writes once for all. */
  region: string;
  /** One for each Region that pays for this capacity. */
  prices: Prices[];
  /** Null when its consumption was not supplied. */
  usage: Usage | null;
  demand: Demand;
  onDemandUsd: number;
  /** Null unless the table is provisioned. */
  current: Current | null;
}

/** Replicas share their write capacity, so it has to serve the busiest of them in each minute. */
function sharedUsage(usages: (Usage | null)[]): Usage | null {
  if (usages.length === 1 || !usages.every((usage) => usage !== null)) return usages.includes(null) ? null : usages[0];
  return {
    ...usages[0],
    rates: usages[0].rates.map((_, minute) => Math.max(...usages.map(({ rates }) => rates[minute]))),
    shortages: usages.flatMap(({ shortages }) => shortages),
  };
}

export function linesOf(input: AdviceInput, config: Config, pricesIn: (region: string) => Prices): Line[] {
  const { span, info } = input;
  const { thresholds } = settingsFor(config, input.name);
  const regions = [{ region: input.region, metrics: input.metrics }, ...input.replicas];
  const lineFor = (index: string | null, operation: Operation, sharing: typeof regions): Line => {
    const usages = sharing.map(({ metrics }) => usageOf(metrics, index, operation, span, thresholds));
    const prices = sharing.map(({ region }) => pricesIn(region));
    const usage = sharedUsage(usages);
    const demand = {
      rates: usage?.rates ?? new Float64Array(1),
      startMinuteOfDay: Math.floor((span.fromMs % DAY_MS) / MINUTE_MS),
    };
    const onDemandUsd = sum(usages.map((one, i) => onDemandMonthlyUsd(prices[i], operation, meanOf(one?.rates ?? []))));
    const line = { index, operation, region: sharing[0].region, prices, usage, demand, onDemandUsd };
    const current = currentOf(input, line);
    // Unknown traffic is priced at its worst, all of today's capacity, so that it cannot make on-demand look cheap.
    const worstUsd = sum(
      prices.map((regional) =>
        onDemandMonthlyUsd(regional, operation, resourceOf(info, index)?.provisioned?.[operation] ?? 0),
      ),
    );
    return { ...line, current, onDemandUsd: usage ? onDemandUsd : worstUsd };
  };
  const indexes = info?.resources.map(({ index }) => index) ?? indexesIn(input.metrics);
  return indexes.flatMap((index) =>
    OPERATIONS.flatMap((operation) =>
      (operation === 'write' ? [regions] : regions.map((one) => [one])).map((sharing) =>
        lineFor(index, operation, sharing),
      ),
    ),
  );
}
