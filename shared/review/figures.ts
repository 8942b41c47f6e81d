// The figures of the advice, in the form in which they are printed and stored.

import type { Costed } from '../advice/costed.ts';
import { currentCostOf, modeOf, onDemandCostOf } from '../advice/decision.ts';
import type { HistoryGap } from '../advice/history.ts';
import { periodMinutesOf } from '../advice/history.ts';
import type { PricedLine, Study } from '../advice/lines.ts';
import type { PlannedLine } from '../advice/plan.ts';
import { steadyUnitsOf } from '../advice/steady.ts';
import { meanOf, peakOf, unique } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { isoTime, MINUTE_MS } from '../base/time.ts';
import { type Line, measuredDelay } from '../capacity/line.ts';
import type { Measure } from '../capacity/self-check.ts';
import { settingsFor } from '../config/table-settings.ts';
import { ownerOf } from '../descriptions/owner.ts';
import type { Advice, SelfCheck, Working } from './result.ts';
import { runawayNotes } from './runaway.ts';
import { evidenceNotes, evidenceWarnings, methodText, priceNote } from './words/evidence.ts';

const rounded = (one: Costed | null): Working['plan'] =>
  one && {
    settings: one.settings,
    meanCapacity: cents(one.meanCapacity),
    monthlyUsd: cents(one.monthlyUsd),
    refusedShare: one.refusedShare,
  };

export function workingOf(
  line: PricedLine & { plan?: Costed },
  lines: readonly Line[],
  advised: Costed | null,
): Working {
  const { index, operation, region, usage, onDemand, current, control, present } = line;
  return {
    index,
    operation,
    region,
    meanUnitsPerSecond: usage && cents(line.billedRate ?? meanOf(usage.rates)),
    peakUnitsPerSecond: usage && cents(peakOf(usage.rates)),
    onDemandUsd: cents(onDemand.monthlyUsd),
    steadyUnits: steadyUnitsOf(line, lines, advised),
    control: control.kind,
    basis: present?.basis ?? null,
    current: rounded(current),
    plan: rounded(line.plan ?? null),
  };
}

export const planOf = (lines: PlannedLine[]): Advice['plan'] =>
  unique(lines.map(({ index }) => index)).map((index) => {
    const own = lines.filter((line) => line.index === index);
    const [read, ...replicas] = own.filter(({ operation }) => operation === 'read');
    const [write] = own.filter(({ operation }) => operation === 'write');
    const replicaReads = Object.fromEntries(replicas.map(({ region, plan }) => [region, plan.settings]));
    return {
      index,
      read: read.plan.settings,
      write: write.plan.settings,
      ...(replicas.length > 0 ? { replicaReads } : {}),
    };
  });

function selfCheckOf(all: readonly PricedLine[]): SelfCheck | null {
  const measure = (one: Measure): Measure => ({ ...one, meanCapacity: cents(one.meanCapacity) });
  const lines = all.flatMap(({ index, operation, region, demand, check }) => {
    if (!check) return [];
    const from = isoTime((demand.startMinute + check.fromMinute) * MINUTE_MS);
    const agrees = check.capacityAgrees && check.throttlesAgree;
    return {
      index,
      operation,
      region,
      from,
      agrees,
      simulated: measure(check.simulated),
      recorded: measure(check.recorded),
    };
  });
  // Fixed capacity matches its record by definition, so only its throttles can show anything.
  if (!all.some(({ check, control }) => check && (control.kind !== 'fixed' || check.recorded.refusedShare !== null)))
    return null;
  const delay = measuredDelay(all);
  return {
    agrees: lines.every(({ agrees }) => agrees),
    scaleUpMinutes: delay?.minutes ?? null,
    scaleUps: delay?.rises ?? 0,
    lines,
  };
}

/** Everything that can be said without a verdict. The cost of a part is never given as that of the whole. */
export function undecidedAdvice({ input, config, lines, prices }: Study, gap: HistoryGap | null): Advice {
  const { name, region, span } = input;
  const periodMinutes = periodMinutesOf(input);
  const hasTotals = gap?.is !== 'unpriced' && span.untilMs > span.fromMs;
  const isTrafficWhole = gap?.is !== 'unread' && gap?.is !== 'no-replica-metrics';
  const onDemand =
    hasTotals && isTrafficWhole && lines.some(({ usage }) => usage) ? onDemandCostOf(lines).monthlyUsd : null;
  const provisionedNow = hasTotals ? (currentCostOf(lines)?.monthlyUsd ?? null) : null;
  const mode = modeOf(input, lines);
  return {
    name,
    region,
    mode,
    verdict: 'undecided',
    action: null,
    reason: '',
    doubts: [],
    notBefore: null,
    readyAt: null,
    wayBackAt: null,
    monthlyUsd: { current: mode === 'on-demand' ? onDemand : provisionedNow, onDemand, provisioned: null },
    bill: [],
    savings: [],
    savingMonthlyUsd: 0,
    smallSavingMonthlyUsd: 0,
    mayBeFreeTier: false,
    refusedShare: null,
    survivesMultiple: null,
    margins: null,
    thinnerMargin: null,
    isPlanAdvised: false,
    isHeld: false,
    plan: null,
    selfCheck: selfCheckOf(lines),
    withoutOneOff: null,
    event: null,
    followUp: null,
    evidence: {
      from: isoTime(span.fromMs),
      now: isoTime(span.untilMs),
      periodSeconds: periodMinutes * 60,
      throttleBudget: settingsFor(config, name).throttleBudget,
      switchRule: config.advice.switchRule,
      method: methodText(lines[0].worlds.slow),
      pricing: priceNote(prices),
    },
    prices,
    working: lines.map((line) => workingOf(line, lines, null)),
    options: [],
    alternatives: [],
    owner: ownerOf(input.tags),
    change: null,
    meanwhile: null,
    classChange: null,
    findings: [],
    warnings: evidenceWarnings(input, lines, periodMinutes),
    notes: [...runawayNotes(input), ...evidenceNotes(input, lines, periodMinutes)],
  };
}
