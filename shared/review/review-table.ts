// One verdict for a table and all of its GSIs: read the lines, plan each, decide, and say it.

import { type Decision, decide } from '../advice/decision.ts';
import { doubtsOf } from '../advice/doubts.ts';
import { isNewPlan } from '../advice/hazards.ts';
import { gapOf, type HistoryGap, withinHistory } from '../advice/history.ts';
import type { PricedLine } from '../advice/lines.ts';
import { type AdviceInput, priced, type Study } from '../advice/lines.ts';
import { findOneOff } from '../advice/one-off.ts';
import { survivesOf } from '../advice/options.ts';
import { planLine } from '../advice/plan.ts';
import { isWorthIt } from '../advice/verdict.ts';
import { peakOf } from '../base/lists.ts';
import { cents, sentences } from '../base/text.ts';
import type { Span } from '../base/time.ts';
import { DAY_MS, isoTime } from '../base/time.ts';
import { linesOf } from '../capacity/line.ts';
import { dutyOf } from '../change/duty.ts';
import { changeRulesFor } from '../change/rules.ts';
import { THINNEST_MARGIN } from '../config/advice.ts';
import type { Config } from '../config/schema.ts';
import { daysOf, eventsOf, settingsFor } from '../config/table-settings.ts';
import type { Outlay } from '../costs/savings.ts';
import { aheadOf } from '../events/ahead.ts';
import type { Baseline } from '../follow-up/baseline.ts';
import { baselineToFollow } from '../follow-up/follow-up.ts';
import { isPriced, pricesFor } from '../formulas/prices.ts';
import { snapshotOf, withEvent, withFollowUp } from './around.ts';
import { decidedAdvice, type GatedDecision, settle } from './assemble.ts';
import { chartOf, type LineChart } from './chart-data.ts';
import { undecidedAdvice } from './figures.ts';
import { findingsOf, reconciled, whileDoubted, withFindingsAround, withoutCommands } from './findings.ts';
import type { Advice, UnwordedAdvice } from './result.ts';
import { runawaysOf, spansOf, withoutRunaways } from './runaway.ts';
import { earlySavings, withBill } from './whole-bill.ts';
import { wordedAdvice } from './wording.ts';
import { DOUBTED_REASON, doubtTexts, gapText, oneOffText, wrongRegionText } from './words/reasons.ts';

/** Throws UnknownRegionError when the table's own Region has no prices. */
function studyOf(input: AdviceInput, config: Config): Study {
  const { name, region, replicas, info, leftOut = [], runaways = [] } = input;
  const others = replicas.map((replica) => replica.region).filter((one) => isPriced(one, config.prices));
  const prices = [region, ...others].map((one) =>
    pricesFor(one, info?.replicaClasses[one] ?? info?.tableClass, config.prices),
  );
  const linesWithout = (spans: Span[]): PricedLine[] =>
    linesOf({ ...input, leftOut: [...leftOut, ...spans] }, settingsFor(config, name).thresholds).map((line) =>
      priced(line, prices),
    );
  const lines = linesWithout([]);
  if (runaways.length === 0) return { input, config, prices, lines };
  return { input, config, prices, lines: withoutRunaways(lines, linesWithout(spansOf(runaways)), runaways) };
}

function decisionOn({ input, config, lines }: Study, { wantsOffers = true, margin = {} } = {}): Decision {
  const settings = { ...settingsFor(config, input.name), ...margin };
  const rules = { ...changeRulesFor(config, input.name), ...margin };
  const planned = lines.map((line) => planLine(line, dutyOf(line, lines), settings, rules, wantsOffers));
  return decide(input, planned, rules, config.advice);
}

/** The price of the default margin, so that giving it up is the owner's choice. */
function thinnerMargin(study: Study, decision: Decision): Advice['thinnerMargin'] {
  const { maxTarget, survive } = settingsFor(study.config, study.input.name);
  if (maxTarget !== null || survive !== null || decision.held || decision.refusal || decision.costs.hasFault)
    return null;
  const thin = decisionOn(study, { wantsOffers: false, margin: THINNEST_MARGIN });
  const savingMonthlyUsd = cents(decision.nextUsd - thin.nextUsd);
  return isNewPlan(thin) && savingMonthlyUsd >= 1
    ? { savingMonthlyUsd, survivesMultiple: survivesOf(thin.lines, ({ plan }) => plan) }
    : null;
}

/** A verdict that turns on one event would turn again on the day that the event leaves the history. */
function withOneOff(advice: Advice, { input, config }: Study, decision: Decision): Advice {
  const oneOff = decision.held ? null : findOneOff(decision.lines);
  if (!oneOff) return advice;
  const calm = { ...input, leftOut: [...(input.leftOut ?? []), oneOff] };
  const other = decisionOn(studyOf(calm, config), { wantsOffers: false });
  const isSame = other.verdict === decision.verdict && other.action === decision.action;
  const isCheaper = other.action !== 'keep' && isWorthIt(decision.nextUsd, other.nextUsd, config.advice);
  if (isSame && (other.verdict === 'on-demand' || !isCheaper)) return advice;
  const { verdict, action, savingUsd } = other;
  const withoutOneOff = { at: isoTime(oneOff.atMs), verdict, action, savingMonthlyUsd: savingUsd };
  return { ...advice, withoutOneOff, warnings: [oneOffText(input, oneOff, withoutOneOff), ...advice.warnings] };
}

/** The figures stay, for whoever wants to see what the numbers would mean. Nothing is left to act on. */
const doubted = (advice: Advice, base: Advice, doubts: string[]): Advice => ({
  ...base,
  verdict: advice.verdict,
  readyAt: advice.readyAt,
  reason: advice.verdict === 'undecided' ? advice.reason : DOUBTED_REASON,
  doubts,
  monthlyUsd: advice.monthlyUsd,
  refusedShare: advice.refusedShare,
  survivesMultiple: advice.survivesMultiple,
  plan: advice.plan,
  working: advice.working,
  options: advice.options,
  warnings: [...doubts, ...base.warnings],
});

const isElsewhere = ({ info, region }: AdviceInput): boolean => !!info?.region && info.region !== region;

/** Commands for the priced Region could change another table of the same name. */
function inOwnRegion(advice: Advice, input: AdviceInput): Advice {
  if (!isElsewhere(input)) return advice;
  return { ...advice, change: null, meanwhile: null, warnings: [wrongRegionText(input), ...advice.warnings] };
}

export interface Advised {
  advice: Advice;
  unworded: UnwordedAdvice;
  charts: LineChart[];
  /** What a later run needs in order to follow a change up. Null when the table is not known well enough. */
  snapshot: Baseline | null;
  outlay: Outlay;
}

export interface AdviceOptions {
  wantsCharts?: boolean;
  /** Earlier snapshots of the table, oldest first. */
  baselines?: readonly Baseline[];
}

/** A history that is short or coarse gives no verdict, but still shows a peak and a cost. */
const isUsable = (gap: HistoryGap | null): boolean => !gap || gap.is === 'short' || gap.is === 'coarse';

export function adviseTable(given: AdviceInput, config: Config, options: AdviceOptions = {}): Advised {
  const { wantsCharts, baselines = [] } = options;
  const events = eventsOf(config, given.name);
  const known = withinHistory(given);
  const input = { ...known, leftOut: daysOf(events, given.span.untilMs), runaways: runawaysOf(known, config) };
  const event = events.find(({ untilMs }) => untilMs > input.span.untilMs);
  const unpriced = (input.info?.replicaRegions ?? []).filter((region) => !isPriced(region, config.prices));
  const study = studyOf(input, config);
  const { lines } = study;
  const gap = gapOf(input, lines, unpriced);
  const base = undecidedAdvice(study, gap);
  const undecided = (gap: HistoryGap): Advice => ({
    ...base,
    reason: gapText(input, gap),
    readyAt: gap.is === 'short' ? isoTime(gap.readyMs) : null,
  });
  const decided = (settled: GatedDecision): Advice => {
    const { decision } = settled;
    const unsized = lines.filter(({ usage }) => !usage);
    if (decision.action === 'switch' && decision.verdict === 'provisioned' && unsized.length > 0)
      return undecided({ is: 'unsized', lines: unsized });
    const advice = withOneOff(decidedAdvice(base, study, settled), study, decision);
    return { ...advice, thinnerMargin: thinnerMargin(study, decision) };
  };

  const free = gap ? null : decisionOn(study);
  const settled = free && settle(input, event ? aheadOf(event, input, free) : free);
  const decision = settled?.decision ?? null;
  const judged = settled ? decided(settled) : undecided(gap as HistoryGap);
  const believed = inOwnRegion(judged, input);
  const doubts = doubtTexts(input, doubtsOf(input, lines));
  const verdict = doubts.length > 0 ? doubted(believed, base, doubts) : believed;

  const hasHistory = isUsable(gap) && input.span.untilMs > input.span.fromMs;
  const [unusable = null] = sentences(
    doubts,
    !hasHistory && believed.reason,
    isElsewhere(input) && wrongRegionText(input),
  );
  const studied = { ...study, unusable };
  // Around an event the settings are its preparation's, which is no change to follow up.
  const isUnderWay = events.some(
    ({ fromMs, untilMs }) => fromMs - DAY_MS <= input.span.untilMs && input.span.untilMs <= untilMs + DAY_MS,
  );
  const planned = event ? withEvent(verdict, studied, event, verdict.change ? settled : null) : verdict;
  const baseline = !isUnderWay && baselineToFollow(baselines, lines);
  const { advice, outlay } = withBill(baseline ? withFollowUp(planned, studied, baseline) : planned, study, {
    decision,
    event,
    isElsewhere: isElsewhere(input),
  });
  const found = findingsOf(study);
  const own = doubts.length > 0 ? whileDoubted(input, found) : reconciled(study, found, judged, decision);
  const unworded = {
    ...advice,
    savings: [...earlySavings(advice, study, own), ...advice.savings],
    findings: withFindingsAround(input, advice, isElsewhere(input) ? own.map(withoutCommands) : own),
  };
  const charted =
    wantsCharts && doubts.length === 0 ? (decision?.lines.filter(({ demand }) => peakOf(demand.rates) > 0) ?? []) : [];
  return {
    advice: wordedAdvice(unworded),
    unworded,
    charts: charted.map(chartOf),
    snapshot: isUnderWay ? null : snapshotOf(advice, studied, decision),
    outlay,
  };
}
