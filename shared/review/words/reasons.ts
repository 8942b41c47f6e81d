// Why a table has its verdict, has none, or cannot be believed.

import type { Decision } from '../../advice/decision.ts';
import { forfeitOf } from '../../advice/decision.ts';
import type { Doubt } from '../../advice/doubts.ts';
import type { HistoryGap } from '../../advice/history.ts';
import { lineName, lineNames } from '../../advice/line-names.ts';
import type { AdviceInput, Study } from '../../advice/lines.ts';
import type { OneOff } from '../../advice/one-off.ts';
import type { Option } from '../../advice/options.ts';
import type { PlannedLine } from '../../advice/plan.ts';
import type { Margin } from '../../advice/verdict.ts';
import { peakOf } from '../../base/lists.ts';
import { count, counted, duration, moneyText, percent, plural, sentences, usd } from '../../base/text.ts';
import { MINUTE_MS, timeText } from '../../base/time.ts';
import type { Refusal } from '../../change/change.ts';
import { quotaUnits } from '../../change/play.ts';
import { resourceName } from '../../model/finding.ts';
import { consumedMetric } from '../../model/metrics.ts';
import type { Advice } from '../result.ts';
import { actionText } from '../wording.ts';
import { holdTexts } from './hazards.ts';

export function gapText(input: AdviceInput, gap: HistoryGap): string {
  switch (gap.is) {
    case 'unpriced':
      return `It has a replica in ${gap.regions.join(', ')}, for which there are no prices. Supply wcuHour and rcuHour under prices.regions.${gap.regions[0]} in tablewise.yml.`;
    case 'unread':
      return `Its traffic is unknown: ${gap.metric} could not be read (${gap.failure}).`;
    case 'no-traffic':
      return 'Its traffic is unknown: no ConsumedReadCapacityUnits or ConsumedWriteCapacityUnits were supplied.';
    case 'strange-index':
      return `The metrics name the index "${gap.index}", which its description does not have. One of them is out of date.`;
    case 'no-replica-metrics':
      return `It is a global table, and the metrics of its replicas in ${gap.regions.join(', ')} are missing.`;
    case 'short':
      return `Advice needs 7 days of history, and it is ${duration(gap.readyMs - input.span.untilMs)} short. Ask again at ${timeText(gap.readyMs)}.`;
    case 'coarse':
      return 'Points more than an hour long hide the peaks that throttle. Export with a period of 60 or 300 seconds.';
    case 'unsized':
      return `Provisioned capacity looks cheaper, but cannot be sized without the metrics for the ${lineNames(input, gap.lines)}.`;
  }
}

const SAY_WHICH = 'If they are units a second, add --values per-second; if they really are Sums, add --values sum.';

function doubtText(input: AdviceInput, doubt: Doubt): string {
  const series = `${consumedMetric(doubt.line.operation)} of ${resourceName(input.name, doubt.line.index)}`;
  const exportAgain = 'An Average is per request and says nothing of the traffic, so export the Sum instead.';
  switch (doubt.is) {
    case 'average':
      return `${series} looks like an Average: it has values such as ${count(doubt.sample, 4)}, and a Sum has only whole and half units. ${exportAgain} ${SAY_WHICH}`;
    case 'constant':
      return `${series} looks like an Average: every point is ${doubt.sample}, the size of one request. ${exportAgain} ${SAY_WHICH}`;
    case 'rate':
      return `${series} looks like a rate or an Average: it has values such as ${count(doubt.sample, 4)}, and a Sum has only whole and half units. ${SAY_WHICH}`;
    case 'followed-as-rate':
      return `${series} looks like a rate: the recorded capacity follows it as if it were units a second. ${SAY_WHICH}`;
    case 'beyond-capacity':
      return (
        `The ${lineName(input, doubt.line)} consumed ${counted(doubt.rate, 'unit')} a second for an hour, which is more than a capacity of ${count(doubt.units)} could have served. ` +
        `Check --period and --values${doubt.isRecorded ? '' : ', that the description is of this table and up to date, and that its auto scaling is given with --scaling'}.`
      );
  }
}

/** One for each kind, since a wrong export spoils every series in the same way. */
export const doubtTexts = (input: AdviceInput, doubts: readonly Doubt[]): string[] =>
  doubts.filter((doubt) => doubts.find(({ is }) => is === doubt.is) === doubt).map((doubt) => doubtText(input, doubt));

export const DOUBTED_REASON = 'These metrics look wrong, so no saving is shown and no commands are given.';

function faultText({ lines, verdict }: Decision): string {
  const [{ fault, limits }] = ['throttling', 'refuses', 'surge', 'target'].flatMap((kind) =>
    lines.filter((line) => line.fault === kind),
  );
  const lead = {
    throttling: 'It is throttling now for lack of capacity',
    refuses: "Today's settings would refuse too much of this traffic",
    surge: `Today's settings would not survive ${count(limits.survive, 1)} times the traffic, which you asked for`,
    target: `Today's target is above the ${limits.highestTarget}% that you allow`,
  }[fault ?? 'refuses'];
  const remedy = verdict === 'on-demand' ? 'on-demand is' : 'these settings are';
  return `${lead}, and ${remedy} the cheapest way to ${lines.every(({ isFeasible }) => isFeasible) ? 'fix that' : 'refuse less'}.`;
}

function shiftText(input: AdviceInput, { lines }: Decision): string {
  const moved = (line: PlannedLine): number => Math.abs(line.onDemand.latestUsd - line.onDemand.monthlyUsd);
  const [line] = lines.toSorted((a, b) => moved(b) - moved(a));
  if (!line.shift) return '';
  const { minutes, rate, usualRate } = line.shift;
  const idleMinutes = line.demand.rates.length - 1 - line.demand.rates.findLastIndex((one) => one > 0);
  return rate === 0
    ? `The ${lineName(input, line)} ended ${duration(idleMinutes * MINUTE_MS)} ago. `
    : `The ${lineName(input, line)} have ${rate < usualRate ? 'fallen' : 'risen'} to ${plural(rate, 'unit')} a second in the last ${duration(minutes * MINUTE_MS)}, from a mean of ${count(usualRate, 1)}. `;
}

function refusalText(input: AdviceInput, refusal: Refusal | undefined): string {
  if (!refusal || !('line' in refusal))
    return refusal?.is === 'not-active'
      ? 'The table is not active, so it cannot be changed.'
      : 'There is nothing to change.';
  const harm = {
    held: 'take capacity that has another job',
    'refuses-more': 'refuse more than today',
    'no-margin': 'leave no margin',
    'lifts-cap': 'lift your maximum',
    'beyond-quota': 'pass the table quota',
  }[refusal.is];
  return `The cheapest change is not advised, since for the ${lineName(input, refusal.line)} it would ${harm}.`;
}

function groundText(input: AdviceInput, decision: Decision, { minSaving, minSavingUsd }: Margin): string {
  const { ground, verdict, costs, lines } = decision;
  const margin = `the ${percent(minSaving)} and ${usd(minSavingUsd)} a month that make a change worthwhile`;
  const isFixed = lines.some(({ plan }) => plan.settings.targetPercent === null);
  const isPaidFor =
    decision.action === 'keep' && forfeitOf(decision, ({ plan }) => plan) + forfeitOf(decision, () => null) > 0;
  if (isPaidFor && (ground === 'spiky' || ground === 'within-margin'))
    return `Given what is already paid for, no change would save ${margin}.`;
  switch (ground) {
    case 'steady':
      return `${isFixed ? 'Fixed' : 'Provisioned'} capacity serves this traffic for less, even if AWS is slow to scale.`;
    case 'spiky':
      if (lines.every(({ demand }) => peakOf(demand.rates) === 0))
        return 'It has no traffic, which costs nothing on demand.';
      return 'On-demand costs less than the provisioned capacity, fixed or auto scaled, that these peaks would need.';
    case 'within-margin':
      return verdict === 'on-demand'
        ? `Provisioned capacity would save less than ${margin}.`
        : `No change would save ${margin}.`;
    case 'not-last-week':
      return `${shiftText(input, decision)}${costs.current ? 'A change' : 'Provisioned capacity'} would have saved money over the whole history, but not on the last 7 days.`;
    case 'not-lately':
      return `${shiftText(input, decision)}A change would have saved money over the whole history, but little or nothing at this traffic.`;
    case 'held':
      return holdTexts(input, decision).join(' ');
    case 'refused':
      return refusalText(input, decision.refusal);
    case 'fault':
      return `${shiftText(input, decision)}${faultText(decision)}${decision.leavesSavings ? ' Its other capacity is left as it is for now.' : ''}`;
    case 'event': {
      const { event, savingUsd, ...then } = decision.held as NonNullable<Decision['held']>;
      return `No change is advised before ${event.name} ends at ${timeText(event.untilMs)}. After that, at today's traffic, the advice would be to ${actionText(then)}, which ${moneyText(savingUsd)}.`;
    }
    case 'unknown-schedule':
      return 'Its scheduled actions are not known in full, so no saving is advised. Give them with --scaling.';
    case 'less-capacity':
      return 'Less capacity serves the same traffic, even if AWS is slow to scale.';
    case 'beyond-limit':
      return '';
  }
}

function limitText({ lines, ground, rules }: Decision): string {
  const [beyond] = lines.filter(
    ({ isFeasible, lacksMargin }) => !isFeasible || (ground === 'beyond-limit' && lacksMargin),
  );
  if (!beyond) return '';
  return beyond.limits.max < quotaUnits(beyond, rules)
    ? `No settings serve all of this traffic within the maximum of ${count(beyond.limits.max)} that you keep.`
    : 'No capacity within the table quota serves all of this traffic. The quota limits on-demand too, so have it raised.';
}

/** A row that looks better than the advice needs its true reason. */
function temptationText({ nextUsd, ground, lines }: Decision, options: readonly Option[]): string {
  const budget = lines[0].limits.throttleBudget;
  const cheaper = options.find(
    ({ name, monthlyUsd, refusedShare }) =>
      ['auto scaling at 70%', 'fixed capacity'].includes(name) && monthlyUsd < 0.95 * nextUsd && refusedShare <= budget,
  );
  if (!cheaper || !['steady', 'spiky', 'fault', 'less-capacity'].includes(ground)) return '';
  const why =
    cheaper.stressedRefusedShare > budget || cheaper.slowRefusedShare
      ? `would refuse ${percent(cheaper.stressedRefusedShare)} under stress`
      : lines.some(({ isHeld }) => isHeld)
        ? 'has less capacity than the settings that have just throttled'
        : 'does not meet the limits that you set';
  return `The option "${cheaper.name}" costs less, but ${why}.`;
}

export function reasonText({ input, config }: Study, decision: Decision, options: readonly Option[]): string {
  const ground = groundText(input, decision, config.advice);
  return sentences(limitText(decision), ground, temptationText(decision, options)).join(' ');
}

export const oneOffText = (input: AdviceInput, oneOff: OneOff, without: NonNullable<Advice['withoutOneOff']>): string =>
  `This verdict rests on one event: at ${timeText(oneOff.atMs)}, ${duration(input.span.untilMs - oneOff.atMs)} ago, the ${lineName(input, oneOff.line)} ` +
  `${oneOff.measure === 'rate' ? 'reached' : 'jumped by'} ${counted(oneOff.peak, 'unit')} a second, against at most ${count(oneOff.otherPeak)} on any other day. ` +
  `Without it the advice would be: ${actionText(without)}${without.savingMonthlyUsd === 0 ? '' : `; ${moneyText(without.savingMonthlyUsd)}`}. ` +
  'If it will not return, list it under events in tablewise.yml, which leaves its days out.';

export const wrongRegionText = ({ region, info }: AdviceInput): string =>
  `It is priced for ${region}, but its description says that it is in ${info?.region}, so no commands are given.`;
