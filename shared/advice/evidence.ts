// What the history shows before any plan is made, and whether it is enough for a verdict.

import { meanOf, peakOf, sum } from '../base/lists.ts';
import { cents, duration, percent } from '../base/text.ts';
import { DAY_MS, floorTo, isoTime, MINUTE_MS, overlaps, shortTime } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { settingsFor } from '../config/table-settings.ts';
import { findMismatches, MIN_HISTORY_MS } from '../diagnosis/mismatches.ts';
import { throttleFindings } from '../diagnosis/throttle-findings.ts';
import type { Prices } from '../formulas/prices.ts';
import { type Finding, findingJson, worstPerSubject } from '../model/finding.ts';
import { layerSpan } from '../model/metrics.ts';
import { resourceOf } from '../model/table.ts';
import type { Advice, Working } from './advice.ts';
import { evidenceNotes, evidenceWarnings, priceNote } from './caveats.ts';
import type { Costed } from './costed.ts';
import type { AdviceInput, Line } from './lines.ts';
import { STRESS_FACTOR } from './search.ts';
import { knownSwitches } from './verdict.ts';

/** CloudWatch keeps points of five minutes for this long. */
const MAX_HISTORY_MS = 63 * DAY_MS;
const COARSEST_PERIOD_MINUTES = 60;

/** A table that was recreated starts its evidence again. */
export function withinHistory(input: AdviceInput): AdviceInput {
  const untilMs = floorTo(input.span.untilMs, MINUTE_MS);
  const createdMs = input.info?.createdAtMs ?? 0;
  const fromMs = floorTo(
    Math.max(input.span.fromMs, untilMs - MAX_HISTORY_MS, createdMs <= input.span.untilMs ? createdMs : 0),
    MINUTE_MS,
  );
  return { ...input, span: { fromMs: Math.min(fromMs, untilMs), untilMs } };
}

/** The finest period of each consumption series, at its coarsest. */
function periodMinutesOf({ metrics, span }: AdviceInput): number {
  const periods = metrics
    .filter(({ metric }) => metric.startsWith('Consumed'))
    .map(({ layers }) =>
      Math.min(...layers.filter((layer) => overlaps(layerSpan(layer), span)).map(({ periodMinutes }) => periodMinutes)),
    );
  return Math.max(1, ...periods.filter(Number.isFinite));
}

export function whyUndecided(input: AdviceInput, lines: Line[]): Pick<Advice, 'reason' | 'readyAt'> | null {
  const { span, info, replicas, metrics } = input;
  const undecided = (reason: string, readyAt: string | null = null) => ({ reason, readyAt });
  const failed = [metrics, ...replicas.map((replica) => replica.metrics)].flat().find(({ failure }) => failure);
  if (failed) return undecided(`Its traffic is unknown: ${failed.metric} could not be read (${failed.failure}).`);
  if (lines.every(({ usage }) => !usage))
    return undecided(
      'Its traffic is unknown: no ConsumedReadCapacityUnits or ConsumedWriteCapacityUnits were supplied.',
    );
  const strange = info && metrics.find(({ index }) => !resourceOf(info, index));
  if (strange)
    return undecided(
      `The metrics name the index "${strange.index}", which its description does not have. One of them is out of date.`,
    );
  const missing = info?.replicaRegions.filter((region) => !replicas.some((replica) => replica.region === region)) ?? [];
  if (missing.length > 0)
    return undecided(`It is a global table, and the metrics of its replicas in ${missing.join(', ')} are missing.`);
  if (span.untilMs - span.fromMs < MIN_HISTORY_MS) {
    const readyMs = span.fromMs + MIN_HISTORY_MS;
    return undecided(
      `Its history is ${duration(readyMs - span.untilMs)} short of the 7 days needed, which it will have at ${shortTime(readyMs)}.`,
      isoTime(readyMs),
    );
  }
  return periodMinutesOf(input) > COARSEST_PERIOD_MINUTES
    ? undecided(
        'Points more than an hour long hide the peaks that throttle. Export with a period of 60 or 300 seconds.',
      )
    : null;
}

const rounded = (one: Costed | null): Costed | null =>
  one && {
    settings: one.settings,
    meanCapacity: cents(one.meanCapacity),
    monthlyUsd: cents(one.monthlyUsd),
    refusedShare: one.refusedShare,
  };

export const workingOf = (
  { index, operation, region, usage, onDemandUsd, current }: Line,
  plan: Costed | null = null,
): Working => ({
  index,
  operation,
  region,
  meanUnitsPerSecond: usage && cents(meanOf(usage.rates)),
  peakUnitsPerSecond: usage && cents(peakOf(usage.rates)),
  onDemandUsd: cents(onDemandUsd),
  current: rounded(current),
  plan: rounded(plan),
});

/** What ended a day ago is nothing to do now, and after a week it is only history. */
function aged(finding: Finding, nowMs: number): Finding {
  const ageMs = nowMs - finding.untilMs;
  if (ageMs < DAY_MS) return finding;
  const redesign = [...finding.doNow.map(({ text }) => `Should it return: ${text}`), ...finding.redesign];
  return {
    ...finding,
    severity: ageMs < MIN_HISTORY_MS ? finding.severity : 'info',
    title: `${finding.title}, ${duration(ageMs)} ago`,
    doNow: [],
    redesign,
  };
}

function findingsOf(input: AdviceInput, config: Config, prices: Prices): Finding[] {
  const { name, region, info, scaling, metrics, span } = input;
  const context = {
    table: { name, region, account: info?.account ?? null },
    info,
    scaling,
    metrics,
    span,
    nowMs: span.untilMs,
    switches: knownSwitches(info, input.switches),
    switchRule: config.advice.switchRule,
    thresholds: settingsFor(config, name).thresholds,
  };
  return worstPerSubject(
    [
      ...throttleFindings({ ...context, heat: [], contributors: [] }),
      ...findMismatches({ ...context, prices, tableQuota: config.advice.tableQuota }),
    ].map((finding) => aged(finding, span.untilMs)),
  );
}

/** Everything that can be said without a verdict. */
export function undecidedAdvice(input: AdviceInput, config: Config, lines: Line[], prices: Prices[]): Advice {
  const { name, region, info, span } = input;
  const periodMinutes = periodMinutesOf(input);
  const isKnown = span.untilMs > span.fromMs && lines.some(({ usage }) => usage);
  const onDemand = isKnown ? cents(sum(lines.map(({ onDemandUsd }) => onDemandUsd))) : null;
  const provisionedNow =
    span.untilMs > span.fromMs && lines.every(({ current }) => current)
      ? cents(sum(lines.map(({ current }) => current?.monthlyUsd ?? 0)))
      : null;
  const method =
    `Each minute is simulated with burst credit, scaling delay and the decrease quota. The plan is the cheapest that also serves the history ` +
    `with every rise ${percent(STRESS_FACTOR - 1)} taller.`;
  const { throttleBudget } = settingsFor(config, name);
  return {
    name,
    region,
    mode: info?.mode ?? null,
    verdict: 'undecided',
    action: null,
    reason: '',
    notBefore: null,
    readyAt: null,
    wayBackAt: null,
    monthlyUsd: { current: info?.mode === 'on-demand' ? onDemand : provisionedNow, onDemand, provisioned: null },
    savingMonthlyUsd: 0,
    refusedShare: null,
    survivesMultiple: null,
    plan: null,
    evidence: {
      from: isoTime(span.fromMs),
      now: isoTime(span.untilMs),
      periodSeconds: periodMinutes * 60,
      throttleBudget,
      switchRule: config.advice.switchRule,
      method,
      pricing: priceNote(prices),
    },
    prices,
    working: lines.map((line) => workingOf(line)),
    options: [],
    alternatives: [],
    change: null,
    meanwhile: null,
    findings: findingsOf(input, config, prices[0]).map(findingJson),
    warnings: evidenceWarnings(input, periodMinutes),
    notes: evidenceNotes(input, lines, periodMinutes),
  };
}
