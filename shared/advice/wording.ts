// How advice reads, in the terminal, the HTML report and the digest alike. A heading with `>` is over numbers.
import { sum, unique } from '../base/lists.ts';
import { count, duration, percent, plural, usd } from '../base/text.ts';
import { shortTime } from '../base/time.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import type { Advice } from './advice.ts';
import type { Alternative } from './options.ts';

function settingsText({ min, max, targetPercent }: CapacitySettings): string {
  if (min === max) return `${count(min)} fixed`;
  return `${count(min)}-${count(max)}${targetPercent === null ? '' : ` at ${targetPercent}%`}`;
}

export function actionText({ verdict, action, notBefore }: Advice): string {
  if (action === 'wait') return `wait, and switch to ${verdict} at ${shortTime(Date.parse(notBefore ?? ''))}`;
  if (action === 'retune') return 'retune provisioned capacity';
  return { switch: `switch to ${verdict}`, keep: `stay ${verdict}`, none: verdict }[action ?? 'none'];
}

/** A saving never stands without the requests that it would refuse. */
export function verdictText(advice: Advice): string {
  const { name, savingMonthlyUsd, verdict, refusedShare, action } = advice;
  if (savingMonthlyUsd === 0) return `${name}: ${actionText(advice)}`;
  const money =
    savingMonthlyUsd > 0 ? `saves ${usd(savingMonthlyUsd)} a month` : `costs ${usd(-savingMonthlyUsd)} a month more`;
  const risk = verdict === 'provisioned' ? `, refusing ${percent(refusedShare ?? 0)} in simulation` : '';
  return `${name}: ${actionText(advice)}; ${money}${action === null ? ' against on-demand' : ''}${risk}`;
}

const orUnknown = (value: number | null, format: (value: number) => string): string =>
  value === null ? '?' : format(value);
const rate = (value: number): string => count(value, 1);

export const WORKING_HEADINGS = [
  'Units a second',
  '>Mean',
  '>Peak',
  '>On-demand',
  'Now',
  'Plan',
  '>Mean capacity',
  '>Plan cost',
];

export const workingRows = (advice: Advice): string[][] =>
  advice.working.map(
    ({ index, operation, region, meanUnitsPerSecond, peakUnitsPerSecond, onDemandUsd, current, plan }) => [
      `${index ?? '(table)'} ${operation}s${region === advice.region ? '' : ` in ${region}`}`,
      orUnknown(meanUnitsPerSecond, rate),
      orUnknown(peakUnitsPerSecond, rate),
      meanUnitsPerSecond === null ? '?' : usd(onDemandUsd),
      current ? settingsText(current.settings) : (advice.mode ?? '?'),
      ...(plan ? [settingsText(plan.settings), rate(plan.meanCapacity), usd(plan.monthlyUsd)] : ['-', '-', '-']),
    ],
  );

export const unitPrice = (amountUsd: number): string => `$${Number(amountUsd.toPrecision(5))}`;

export function evidenceTexts({ evidence, prices: [prices], verdict }: Advice): string[] {
  const [fromMs, nowMs] = [Date.parse(evidence.from), Date.parse(evidence.now)];
  return [
    `Evidence: ${duration(nowMs - fromMs)} from ${shortTime(fromMs)} to ${shortTime(nowMs)}, period ${duration(evidence.periodSeconds * 1000)}, throttle budget ${percent(evidence.throttleBudget)}.`,
    ...(verdict === 'undecided' ? [] : [`Method: ${evidence.method}`]),
    `Prices: ${evidence.pricing} ${unitPrice(prices.wcuHour)} a WCU-hour, ${unitPrice(prices.rcuHour)} an RCU-hour, ` +
      `${unitPrice(prices.millionWrites)} a million writes, ${unitPrice(prices.millionReads)} a million reads.`,
  ];
}

export const alternativeText = ({ text, savingMonthlyUsd }: Alternative): string =>
  `Alternative, saving an estimated ${usd(savingMonthlyUsd)} a month more: ${text}`;

export function fleetHeadline(all: readonly Advice[]): string {
  const savings = all.map(({ savingMonthlyUsd }) => savingMonthlyUsd).filter((amount) => amount > 0);
  const undecided = all.filter(({ verdict }) => verdict === 'undecided').length;
  const saving =
    savings.length > 0
      ? `${count(savings.length)} could save an estimated ${usd(sum(savings))} a month`
      : 'no saving found';
  return `${plural(all.length, 'table')}: ${saving}${undecided ? `; ${count(undecided)} undecided` : ''}.`;
}

/** For display: where one name is in several Regions, each says which. */
export const toldApart = (advice: Advice, all: readonly Advice[]): Advice =>
  all.some(({ name, region }) => name === advice.name && region !== advice.region)
    ? { ...advice, name: `${advice.name} (${advice.region})` }
    : advice;

export const RANKING_HEADINGS = ['Table', 'Advice', '>Now', '>On-demand', '>Plan', '>Saving', '>Refused', 'Findings'];

export const rankingRow = (advice: Advice): string[] => [
  advice.name,
  actionText(advice),
  ...[advice.monthlyUsd.current, advice.monthlyUsd.onDemand, advice.monthlyUsd.provisioned].map((amount) =>
    orUnknown(amount, usd),
  ),
  advice.verdict === 'undecided' ? '?' : usd(advice.savingMonthlyUsd),
  advice.verdict === 'provisioned' && advice.action !== 'keep' ? percent(advice.refusedShare ?? 0) : '-',
  unique(advice.findings.map(({ kind }) => kind)).join(', '),
];
