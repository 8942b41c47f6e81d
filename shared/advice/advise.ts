import { peakOf, sum, unique } from '../base/lists.ts';
import { cents } from '../base/text.ts';
import { HOUR_MS, isoTime, isoTimeOrNull } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { type Prices, pricesFor } from '../formulas/prices.ts';
import type { Advice } from './advice.ts';
import { alarmNotes, lineName, partitionWarnings, planWarnings, scheduleWarnings, trafficWarnings } from './caveats.ts';
import { retune, toOnDemand, toProvisioned } from './change.ts';
import { chartOf, type LineChart } from './chart-data.ts';
import { undecidedAdvice, whyUndecided, withinHistory, workingOf } from './evidence.ts';
import { type AdviceInput, linesOf } from './lines.ts';
import { classAlternative, optionsOf, reservedAlternative } from './options.ts';
import { type PlannedLine, planLine } from './plan.ts';
import { chooseVerdict, knownSwitches, timeSwitch } from './verdict.ts';

function planOf(input: AdviceInput, lines: PlannedLine[]): Advice['plan'] {
  return unique(lines.map(({ index }) => index)).map((index) => {
    const own = lines.filter((line) => line.index === index);
    const [read, ...replicas] = own.filter(({ operation }) => operation === 'read');
    const [write] = own.filter(({ operation }) => operation === 'write');
    const replicaReads = Object.fromEntries(replicas.map(({ region, plan }) => [region, plan.settings]));
    return {
      index,
      read: read.plan.settings,
      write: write.plan.settings,
      ...(input.replicas.length > 0 ? { replicaReads } : {}),
    };
  });
}

/** Adds the switch's timing and the commands, for a table whose mode is known. */
function withChange(advice: Advice, input: AdviceInput, config: Config, lines: PlannedLine[]): Advice {
  const { info, span } = input;
  const { action, verdict } = advice;
  if (!info || action === 'keep' || verdict === 'undecided') return advice;

  const described = { ...input, info };
  if (action === 'retune') return { ...advice, change: retune(described, lines) };
  const isThrottling = lines.some(({ usage }) =>
    usage?.shortages.some(({ untilMs }) => untilMs > span.untilMs - HOUR_MS),
  );
  const timing = timeSwitch(
    config.advice.switchRule,
    knownSwitches(info, input.switches),
    verdict,
    span.untilMs,
    isThrottling,
  );
  const mustWait = timing.notBeforeMs !== null;
  return {
    ...advice,
    action: mustWait ? 'wait' : 'switch',
    notBefore: isoTimeOrNull(timing.notBeforeMs),
    wayBackAt: isoTime(timing.wayBackMs),
    change: verdict === 'on-demand' ? toOnDemand(described, lines) : toProvisioned(described, lines),
    meanwhile: mustWait && verdict === 'on-demand' ? retune(described, lines) : null,
    warnings: [...timing.notes, ...scheduleWarnings(input, verdict), ...advice.warnings],
  };
}

/** It refuses too much, and other settings would refuse less: one that is fixed at the quota has none. */
const isImprovable = ({ current, plan, isStarved, isFeasible }: PlannedLine, budget: number): boolean =>
  (isStarved || (current?.shortfall ?? 0) > budget) && (isFeasible || (current?.settings.max ?? 0) < plan.settings.max);

function decide(base: Advice, input: AdviceInput, config: Config, lines: PlannedLine[]): Advice {
  const { info, scaling } = input;
  const planUsd = cents(sum(lines.map(({ plan }) => plan.monthlyUsd)));
  const { current: currentUsd, onDemand } = base.monthlyUsd;
  const onDemandUsd = onDemand ?? 0;
  const budget = base.evidence.throttleBudget;
  const chosen = chooseVerdict(
    {
      mode: base.mode,
      currentUsd,
      onDemandUsd,
      planUsd,
      lastWeek: {
        currentUsd: sum(lines.map(({ current }) => current?.lastWeekUsd ?? 0)),
        onDemandUsd: sum(lines.map(({ lastWeek }) => lastWeek.onDemandUsd)),
        planUsd: sum(lines.map(({ lastWeek }) => lastWeek.planUsd)),
      },
      isPlanFeasible: lines.every(({ isFeasible }) => isFeasible),
      isCurrentShort: lines.some((line) => isImprovable(line, budget)),
      isScheduled: !!scaling?.some(({ isScheduled }) => isScheduled),
    },
    config.advice,
  );
  const unknown = lines.filter(({ usage }) => !usage);
  if (chosen.action === 'switch' && chosen.verdict === 'provisioned' && unknown.length > 0) {
    const names = unknown.map((line) => lineName(input, line)).join(', ');
    return {
      ...base,
      reason: `Provisioned capacity looks cheaper, but cannot be sized without the metrics for the ${names}.`,
    };
  }

  const isProvisioned = chosen.verdict === 'provisioned';
  const isNewPlan = isProvisioned && chosen.action !== 'keep';
  const nextUsd = chosen.action === 'keep' ? (currentUsd ?? 0) : isProvisioned ? planUsd : onDemandUsd;
  const multiples = lines.flatMap(({ survivesMultiple }) => survivesMultiple ?? []);
  const advice: Advice = {
    ...base,
    ...chosen,
    monthlyUsd: { ...base.monthlyUsd, provisioned: planUsd },
    savingMonthlyUsd: cents((currentUsd ?? onDemandUsd) - nextUsd),
    refusedShare: peakOf(lines.map(({ plan }) => plan.refusedShare)),
    survivesMultiple: multiples.length > 0 ? Math.min(...multiples) : null,
    plan: planOf(input, lines),
    working: lines.map((line) => workingOf(line, line.plan)),
    options: optionsOf(lines),
    alternatives: [
      ...(isProvisioned ? reservedAlternative(lines, base.prices[0]) : []),
      ...(info
        ? classAlternative(info, chosen.verdict, nextUsd, (tableClass) =>
            pricesFor(input.region, tableClass, config.prices),
          )
        : []),
    ],
    warnings: [
      ...base.warnings,
      ...trafficWarnings(input, lines),
      ...partitionWarnings(input, lines, chosen.verdict),
      ...(isNewPlan ? planWarnings(input, lines) : []),
    ],
    notes: [...(isNewPlan ? alarmNotes(lines) : []), ...base.notes],
  };
  const complete = withChange(advice, input, config, lines);
  if (!info?.region || info.region === input.region) return complete;
  // Commands for the priced Region could change another table of the same name.
  const warning = `It is priced in ${input.region} but described in ${info.region}, so no commands are given.`;
  return { ...complete, change: null, meanwhile: null, warnings: [warning, ...complete.warnings] };
}

/** One verdict for a table and all of its GSIs. Throws UnknownRegionError when a Region has no prices. */
export function adviseTable(
  given: AdviceInput,
  config: Config,
  wantsCharts = false,
): { advice: Advice; charts: LineChart[] } {
  const input = withinHistory(given);
  const pricesIn = (region: string): Prices =>
    pricesFor(region, input.info?.replicaClasses[region] ?? input.info?.tableClass, config.prices);
  const lines = linesOf(input, config, pricesIn);
  const base = undecidedAdvice(
    input,
    config,
    lines,
    [input, ...input.replicas].map(({ region }) => pricesIn(region)),
  );
  const undecided = whyUndecided(input, lines);
  if (undecided) return { advice: { ...base, ...undecided }, charts: [] };
  const planned = lines.map((line) => planLine(input, line, config));
  const charts = wantsCharts
    ? planned.filter(({ demand }) => peakOf(demand.rates) > 0).map((line) => chartOf(line, input.span.fromMs))
    : [];
  return { advice: decide(base, input, config, planned), charts };
}
