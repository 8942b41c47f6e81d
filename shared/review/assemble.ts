// Turns a decision into advice: its figures, its commands and its warnings.

import { costOf, type Decision, withoutChange } from '../advice/decision.ts';
import { advisedOf, freeTierUsd, isNewPlan } from '../advice/hazards.ts';
import type { AdviceInput, Study } from '../advice/lines.ts';
import { scheduledMinimum } from '../advice/offers.ts';
import { marginsOf, optionsOf, survivesOf } from '../advice/options.ts';
import { isChanged } from '../advice/plan.ts';
import { advisedChange, type Proposals, proposalsFor } from '../advice/proposal.ts';
import { type Timing, timeSwitch } from '../advice/switch-timing.ts';
import { knownSwitches } from '../advice/verdict.ts';
import { peakOf } from '../base/lists.ts';
import { cents, sentences } from '../base/text.ts';
import { HOUR_MS, isoTime } from '../base/time.ts';
import { throttledWithin } from '../capacity/line.ts';
import { planOf, workingOf } from './figures.ts';
import type { Advice } from './result.ts';
import { freeTierWarning, hazardWarnings, planNotes, proposalWarnings, timingWarnings } from './words/hazards.ts';
import { alternativeOf, timetableWarnings } from './words/offers.ts';
import { reasonText } from './words/reasons.ts';
import { prepaidWarnings } from './words/savings.ts';

/** A decision with what the gate made of it. */
export interface GatedDecision {
  decision: Decision;
  timing: Timing | null;
  proposals: Proposals | null;
}

/** A change that the gate refuses is not advised. From coarse points the figures stand, without their commands. */
export function settle(input: AdviceInput, decision: Decision): GatedDecision {
  const { action, verdict, rules } = decision;
  const switches = knownSwitches(input.info, input.switches);
  const timing =
    input.info && action === 'switch' ? timeSwitch(rules.switchRule, switches, verdict, input.span.untilMs) : null;
  const result = proposalsFor(input, decision, !!timing?.mustWait);
  if (!result || !('refusal' in result)) return { decision, timing, proposals: result };
  const refused = { ...decision, refusal: result.refusal };
  return result.refusal.is === 'coarse'
    ? { decision: refused, timing, proposals: null }
    : { decision: withoutChange(refused, 'refused'), timing: null, proposals: null };
}

function withChange(advice: Advice, input: AdviceInput, { decision, timing, proposals }: GatedDecision): Advice {
  const isThrottling = decision.lines.some((line) => throttledWithin(line, HOUR_MS));
  return {
    ...advice,
    ...(timing && { wayBackAt: isoTime(timing.wayBackMs) }),
    ...(timing?.mustWait && { action: 'wait', notBefore: isoTime(timing.atMs) }),
    change: proposals && advisedChange(proposals.main),
    meanwhile: proposals?.meanwhile ? advisedChange(proposals.meanwhile) : null,
    warnings: sentences(
      timing && timingWarnings(timing, isThrottling, !!proposals?.meanwhile),
      advice.warnings,
      proposals && proposalWarnings(input, decision, proposals.main),
    ),
  };
}

/** What the best change would save, where that is too little to advise it. */
function smallSaving({ action, ground, costs, nextUsd }: Decision): { usd: number; isOnDemand: boolean } {
  const isOnDemand = costs.isOnDemandFeasible && costs.onDemand.monthlyUsd <= costs.plan.monthlyUsd;
  const savingUsd = nextUsd - (isOnDemand ? costs.onDemand : costs.plan).monthlyUsd;
  return { usd: action === 'keep' && ground === 'within-margin' ? cents(Math.max(0, savingUsd)) : 0, isOnDemand };
}

export function decidedAdvice(base: Advice, study: Study, settled: GatedDecision): Advice {
  const { input, config } = study;
  const { decision } = settled;
  const { verdict, action, lines, savingUsd } = decision;
  const options = optionsOf(decision);
  const margins = verdict === 'provisioned' ? marginsOf(lines, advisedOf(decision)) : null;
  const small = smallSaving(decision);
  const freeUsd = freeTierUsd(decision, action === 'keep' ? small.isOnDemand : verdict === 'on-demand');
  const offered = Math.max(savingUsd, small.usd);
  const mayBeFreeTier = offered > 0 && freeUsd >= offered / 4;
  const isHeld = !!decision.held || !!decision.costs.hold;
  const working = lines.map((line) =>
    workingOf(line, lines, verdict === 'provisioned' ? advisedOf(decision)(line) : null),
  );
  const advice: Advice = {
    ...base,
    verdict,
    action,
    reason: reasonText(study, decision, options),
    monthlyUsd: { ...base.monthlyUsd, provisioned: costOf(lines.map(({ plan }) => plan)).monthlyUsd },
    savingMonthlyUsd: savingUsd,
    smallSavingMonthlyUsd: small.usd,
    mayBeFreeTier,
    refusedShare: peakOf(lines.map(({ plan, hold }) => (hold ? 0 : plan.refusedShare))),
    survivesMultiple: margins && isNewPlan(decision) ? margins.survivesMultiple : survivesOf(lines, ({ plan }) => plan),
    margins,
    isPlanAdvised: isNewPlan(decision),
    isHeld,
    plan: planOf(lines),
    working,
    options,
    alternatives: scheduledMinimum(decision, config.advice).map((offer) => alternativeOf(input, offer)),
    warnings: [
      ...(mayBeFreeTier && savingUsd > 0 ? [freeTierWarning(freeUsd, savingUsd)] : []),
      ...prepaidWarnings(decision),
      ...base.warnings,
      ...timetableWarnings(input, isNewPlan(decision) ? lines.filter(isChanged) : []),
      ...hazardWarnings(input, decision, { options, margins }),
    ],
    notes: [...planNotes(input, decision), ...base.notes],
  };
  return withChange(advice, input, settled);
}
