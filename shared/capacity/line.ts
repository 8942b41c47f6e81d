// A line is one operation on one table or GSI: the unit that has a demand, settings and a price.

import { meanOf, peakOf } from '../base/lists.ts';
import { DAY_MS, MINUTE_MS, type Span } from '../base/time.ts';
import type { Thresholds } from '../config/schema.ts';
import { OPERATIONS, type Operation } from '../formulas/units.ts';
import type { EarlierUse, Recovery } from '../model/bill.ts';
import { dataSpan, indexesIn, type TableMetrics } from '../model/metrics.ts';
import type { Quotas } from '../model/quotas.ts';
import type { LineKey, ScalingTarget } from '../model/scaling.ts';
import { type Resource, resourceOf, type TableInfo } from '../model/table.ts';
import { type Control, controlOf, isProvisioned } from './control.ts';
import { type Present, presentOf } from './present.ts';
import { type QuotaEvidence, quotaEvidence } from './quota.ts';
import { type CapacityRecord, recordOf } from './record.ts';
import { checkLine, type LineCheck } from './self-check.ts';
import { type Demand, spanOf, type Worlds, worldsFor } from './simulate.ts';
import { targetOf } from './targets.ts';
import { patched, sharedUsage, type Usage, usageOf, usageSince, usageWithout } from './usage.ts';

/** Another Region of a global table. What is absent or null was not read. */
export interface Replica {
  region: string;
  metrics: TableMetrics;
  scaling?: readonly ScalingTarget[] | null;
  quotas?: Quotas | null;
  recovery?: Recovery;
}

export interface TableHistory {
  info: TableInfo | null;
  /** Null when nothing says whether the table is auto scaled. */
  scaling: readonly ScalingTarget[] | null;
  metrics: TableMetrics;
  /** The account's, in the table's own Region. Absent or null when they were not read. */
  quotas?: Quotas | null;
  replicas?: readonly Replica[];
  /** Its end is the present. */
  span: Span;
  /** Times that are not to count, such as a sale. Ordinary days stand in for them. */
  leftOut?: readonly Span[];
  earlierUse?: readonly EarlierUse[];
}

/** Reads are set in each Region, and writes once for all, so only reads have a line for each replica. */
export interface Line extends LineKey {
  state: Resource['state'];
  /** Set for a GSI that is younger than the history. Its own days stand in for those before this time. */
  beganMs: number | null;
  /** Null when its consumption was not supplied. */
  usage: Usage | null;
  /** The mean units a second in each Region that pays for this line, the table's own first. */
  meanRates: number[];
  demand: Demand;
  record: CapacityRecord | null;
  target: ScalingTarget | undefined;
  /** A replica's own scaling was not read. */
  isTargetAssumed: boolean;
  control: Control;
  check: LineCheck | null;
  quota: QuotaEvidence;
  /** Null unless it is provisioned. */
  present: Present | null;
  /** The table's cost has left its pattern, and is not back. */
  isSpiking?: boolean;
  /** The same for all lines of a table. */
  worlds: Worlds;
}

/** Whether a shortage, of any cause unless one is given, reaches into the last `ms` of its history. */
export const throttledWithin = ({ usage, demand }: Line, ms: number, cause?: string): boolean =>
  !!usage?.shortages.some((one) => one.untilMs > spanOf(demand).untilMs - ms && (cause ?? one.cause) === one.cause);

type RegionHistory = Omit<Replica, 'region'> & { region: string | null };

/** A GSI's history starts at its first point. A day's grace lets it be quiet while its table is not. */
function beginningOf({ metrics, span }: TableHistory, index: string | null): number | null {
  const firstMs = (one: string | null): number | undefined =>
    dataSpan(metrics.filter((series) => series.index === one))?.fromMs;
  const [ownMs, tableMs = span.fromMs] = [firstMs(index), firstMs(null)];
  return ownMs !== undefined && ownMs > Math.max(tableMs, span.fromMs) + DAY_MS && ownMs < span.untilMs ? ownMs : null;
}

function readLine(
  history: TableHistory,
  thresholds: Thresholds,
  index: string | null,
  operation: Operation,
  sources: RegionHistory[],
): Omit<Line, 'present' | 'worlds'> {
  const { info, span, leftOut = [] } = history;
  const beganMs = beginningOf(history, index);
  const [{ region: replica, metrics }] = sources;
  const usages = sources
    .map((source) => usageOf(source.metrics, index, operation, span, thresholds))
    .map((one) => one && usageWithout(beganMs === null ? one : usageSince(one, span, beganMs), span, leftOut));
  const usage = sharedUsage(usages);
  const demand = { rates: usage?.rates ?? new Float64Array(1), startMinute: Math.floor(span.fromMs / MINUTE_MS) };
  const recorded = recordOf(metrics, index, operation, span, info?.lastToOnDemandMs ?? null);
  const record = recorded && { ...recorded, levels: patched(recorded.levels, span, leftOut) };
  const resource = resourceOf(info, index);
  // Auto scaling writes a replica's override itself, so that is its capacity now and no sign that it is fixed.
  const override = replica === null || !resource?.provisioned ? undefined : resource.replicaReads[replica];
  const { target, isAssumed: isTargetAssumed } = targetOf(history, { index, operation, replica });
  const control = controlOf({
    mode: info?.mode ?? null,
    describedUnits: override ?? resource?.provisioned?.[operation] ?? null,
    onDemandMax: resource?.onDemandMax[operation] ?? null,
    target,
    record,
    span,
  });
  const check = usage && record && isProvisioned(control) ? checkLine({ control, record, usage, demand }) : null;
  const meanRates = usages.map((one) => meanOf(one?.rates ?? []));
  const quota = quotaEvidence(operation, {
    quotas: sources.map(({ quotas }) => quotas),
    resource,
    provisioned: Math.max(peakOf(record?.levels ?? []), isProvisioned(control) ? control.units : 0),
    served: usage?.served,
  });
  const state = resource?.state ?? 'active';
  return {
    ...{ index, operation, replica, state, beganMs },
    ...{ usage, meanRates, demand, record },
    ...{ target, isTargetAssumed, control, check, quota },
  };
}

/** The table's scaling delay: that of its slowest line, among those with enough rises if any has. */
export function measuredDelay(lines: readonly Pick<Line, 'check'>[]): LineCheck['delay'] {
  const delays = lines.flatMap(({ check }) => check?.delay ?? []);
  const enough = Math.min(3, peakOf(delays.map(({ rises }) => rises)));
  return delays.filter(({ rises }) => rises >= enough).sort((a, b) => b.minutes - a.minutes)[0] ?? null;
}

export function linesOf(history: TableHistory, thresholds: Thresholds): Line[] {
  const { info, metrics, quotas, replicas = [] } = history;
  const sources = [{ region: null, metrics, quotas }, ...replicas];
  const lines = (info?.resources.map(({ index }) => index) ?? indexesIn(metrics)).flatMap((index) =>
    OPERATIONS.flatMap((operation) =>
      (operation === 'write' ? [sources] : sources.map((one) => [one])).map((sharing) =>
        readLine(history, thresholds, index, operation, sharing),
      ),
    ),
  );
  const worlds = worldsFor(measuredDelay(lines)?.minutes ?? null);
  return lines.map((line) => {
    const { control } = line;
    return { ...line, worlds, present: isProvisioned(control) ? presentOf({ ...line, control }, worlds.usual) : null };
  });
}
