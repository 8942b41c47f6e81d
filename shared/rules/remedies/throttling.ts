import { count, usd } from '../../base/text.ts';
import { timeText } from '../../base/time.ts';
import { roomFor } from '../../capacity/usage.ts';
import { contributorInsightsCommand } from '../../change/calls.ts';
import { isPassed } from '../../change/gate.ts';
import { slotOf, withLines } from '../../change/setup.ts';
import { PARTITION_LIMIT } from '../../formulas/partitions.ts';
import { earliestSwitchMs } from '../../formulas/switch-rule.ts';
import { type Operation, wholeUnits } from '../../formulas/units.ts';
import type { Remedy, ThrottleCause } from '../../model/finding.ts';
import { resourceOf, type TableRef } from '../../model/table.ts';
import { type Evidence, remediesOf } from '../rule.ts';
import { hotKeyRemedy } from './hot-key.ts';
import { raiseCapacity, raiseMaximum, raiseTo, type Shortfall, setupNow, switchToOnDemand } from './raise.ts';
import { priceText, quotaText } from './raise-words.ts';

/** Its two rules. */
const INSIGHTS_MONTHLY_USD = 1;
export const INSIGHTS_PRICE = `up to $${INSIGHTS_MONTHLY_USD} a month and $0.06 a million throttles`;

type Warming = { operation: Operation; from: number; to: number; served: number; onceUsd: number | null };

export const throttleRemedies = remediesOf({
  'no-switch-yet': (atMs: number) => `AWS allows no switch to on-demand before ${timeText(atMs)}.`,
  'switch-now': ({ isHeld, monthlyUsd }: { isHeld: boolean; monthlyUsd?: number | null }) =>
    `Or switch to on-demand, which takes some minutes.${isHeld ? ' AWS allows it now; only the once-daily rule would wait.' : ''}` +
    (monthlyUsd === undefined ? '' : ` ${priceText(monthlyUsd, 'about ')}`),
  'await-insights': 'Contributor Insights is on, but names no key for this yet. Try again in a few minutes.',
  'turn-on-insights': (isOff: boolean) =>
    `${isOff ? 'Turn on Contributor Insights' : 'If Contributor Insights is off, turn it on'}. It names throttled keys within minutes, for ${INSIGHTS_PRICE}.`,
  warm: ({ operation, from, to, served, onceUsd }: Warming) =>
    `Raise the warm throughput for ${operation}s from ${count(from)} to ${count(to)}. It serves ${count(served)} units a second, ` +
    `so all of its partitions may be full. The raise adds partitions in some minutes, ${onceUsd === null ? 'is charged once' : `costs about ${usd(onceUsd)} once`}, and cannot be undone.`,
  'after-warming': 'If it still throttles after the raise, one key is hot, and has to be spread or cached.',
  scan: '"tablewise scan" finds the cheapest settings that would have served this traffic.',
  'mind-cap': 'The maximum is a cap on cost that someone chose. If it should stay, slow the callers down.',
  'raise-quota': (operation: Operation) => `${quotaText(operation)} A change of mode will not help.`,
  'quota-room': 'Keep the quota well above the peak, since a raise can take days.',
  'relieve-index':
    "Relieve the index, by adding write capacity to it or slowing the writes to its hot key. The table's own capacity is not the limit.",
  'spare-backfill':
    "Or slow down the table's writers until the index is built, or delete it and build it at a quieter time.",
  'await-backfill':
    "Slow down the table's writers until the index is built, or delete it and build it at a quieter time.",
  'match-index': 'Give each GSI at least the write capacity of its table, or project less into it.',
  'read-reasons':
    "Read the ThrottlingReasons in the callers' errors, which name the limit and the resource. CloudWatch gives no reason for these throttles.",
});
const { now, later } = throttleRemedies;

/** It can wait, but whoever is given its finding's command has to read it first. */
export const isCaution = ({ is }: Remedy): boolean => is === 'mind-cap';

/** During throttling, what AWS allows matters more than the stricter rule that advice keeps to. */
function switchSteps(context: Evidence, shortfalls: readonly Shortfall[]): Remedy[] {
  const { switches, rules, nowMs } = context;
  const today = setupNow(context);
  if (today?.mode === 'on-demand') return [];
  const allowedAtMs = earliestSwitchMs('aws', switches, 'on-demand', nowMs);
  if (allowedAtMs > nowMs) return [now('no-switch-yet', allowedAtMs)];
  const isHeld = earliestSwitchMs(rules.switchRule, switches, 'on-demand', nowMs) > nowMs;
  if (!today) return [now('switch-now', { isHeld })];
  const { gated, step } = switchToOnDemand(context, today, shortfalls);
  return isPassed(gated)
    ? [{ ...now('switch-now', { isHeld, monthlyUsd: gated.price?.monthlyUsd ?? null }), ...step }]
    : [];
}

export interface Diagnosis extends Shortfall {
  cause: ThrottleCause;
  /** The table's lines that meet the same kind of limit at about the same time. */
  shortfalls: readonly Shortfall[];
  /** `named` when a key or partition has been named; otherwise the state of Contributor Insights. */
  insights: 'named' | 'on' | 'off' | 'unknown';
}

export function findKeySteps(table: TableRef, { insights, index }: Pick<Diagnosis, 'insights' | 'index'>): Remedy[] {
  if (insights === 'named') return [];
  if (insights === 'on') return [now('await-insights')];
  const command = contributorInsightsCommand(table, index);
  return [{ ...now('turn-on-insights', insights === 'off'), command, addsMonthlyUsd: INSIGHTS_MONTHLY_USD }];
}

/** Key-range throttles well under the warm value point to a hot partition. Near it, all partitions are full. */
const NEAR_WARM_SHARE = 0.8;

/** Warming cannot be undone, so it goes no further than this in one step. */
const MOST_WARMING_MULTIPLE = 2;

function warmStep(context: Evidence, diagnosis: Diagnosis): Remedy | null {
  const { index, operation, insights, demandPerSecond } = diagnosis;
  const [today, served] = [setupNow(context), diagnosis.servedPerSecond ?? 0];
  const warm = resourceOf(context.info, index)?.warm[operation];
  if (!today || !warm || insights === 'named' || warm < PARTITION_LIMIT[operation] || served < NEAR_WARM_SHARE * warm)
    return null;
  const wanted = Math.min(roomFor(Math.max(demandPerSecond, warm)), wholeUnits(MOST_WARMING_MULTIPLE * served));
  const after = withLines(today, [diagnosis], () => ({ warm: wanted }));
  const { gated, step } = raiseTo(context, today, after, [diagnosis]);
  if (!isPassed(gated)) return null;
  const to = slotOf(gated.after, diagnosis).warm ?? 0;
  return { ...now('warm', { operation, from: warm, to, served, onceUsd: gated.price?.onceUsd ?? null }), ...step };
}

/** The index has to take its table's writes, and the backfill on top of them. */
export const backfillRemedy = (context: Evidence, shortfall: Shortfall): Remedy[] =>
  context.info?.mode === 'provisioned'
    ? [raiseCapacity(context, [shortfall]), now('spare-backfill'), later('match-index')]
    : [now('await-backfill')];

export function remedyFor(context: Evidence, diagnosis: Diagnosis): Remedy[] {
  const { cause, operation, shortfalls } = diagnosis;
  switch (cause) {
    case 'key-range': {
      const warming = warmStep(context, diagnosis);
      const steps = warming ? [warming, later('after-warming')] : hotKeyRemedy(operation, context.thresholds);
      return [...steps, ...findKeySteps(context.table, diagnosis)];
    }
    case 'provisioned':
      return [raiseCapacity(context, shortfalls), ...switchSteps(context, shortfalls), later('scan')];
    case 'on-demand-maximum':
      return [raiseMaximum(context, shortfalls), later('mind-cap')];
    case 'account-limit':
      return [now('raise-quota', operation), later('quota-room')];
    case 'index-backpressure':
      return [now('relieve-index'), later('match-index')];
    case 'unexplained':
      return [now('read-reasons'), ...findKeySteps(context.table, diagnosis)];
  }
}
