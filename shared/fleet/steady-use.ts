// What one table would use in every hour once its advice is followed. Only that is safe to commit to.

import type { AdviceInput } from '../advice/lines.ts';
import { type Floor, floorsOf, payingFor } from '../advice/reservation.ts';
import { COMMITMENT_HISTORY_MS } from '../advice/steady.ts';
import { sum } from '../base/lists.ts';
import { HOUR_MS } from '../base/time.ts';
import { patched } from '../capacity/usage.ts';
import { HOURS_PER_MONTH, onDemandMonthlyUsd } from '../formulas/prices.ts';
import { consumedRates } from '../model/metrics.ts';
import { type Advice, isDoubted } from '../review/result.ts';
import { isSpendSpike } from '../rules/spend-spike.ts';

/** On-demand dollars in each whole clock hour of the history. */
export interface HourlySpend {
  fromHour: number;
  usd: Float64Array;
}

export interface SteadyUse {
  floors: Floor[];
  onDemand: HourlySpend | null;
  /** Why nothing of this table is counted, if nothing is. */
  leftOut: 'noVerdict' | 'ownPrices' | 'awaitingEvent' | 'shortHistory' | 'awaitingSaving' | 'unchecked' | null;
}

function hourlySpend(advice: Advice, input: AdviceInput): HourlySpend | null {
  const fromHour = Math.ceil(Date.parse(advice.evidence.from) / HOUR_MS);
  const hours = Math.floor(Date.parse(advice.evidence.now) / HOUR_MS) - fromHour;
  if (hours <= 0) return null;
  const span = { fromMs: fromHour * HOUR_MS, untilMs: (fromHour + hours) * HOUR_MS };
  const usd = new Float64Array(hours);
  const runaways = advice.findings
    .filter(isSpendSpike)
    .map(({ from, until }) => ({ fromMs: Date.parse(from), untilMs: Date.parse(until) }));
  for (const line of advice.working.filter(({ steadyUnits }) => steadyUnits))
    for (const prices of payingFor(advice.prices, line)) {
      const source = [input, ...input.replicas].find(({ region }) => region === prices.region);
      const served = source && consumedRates(source.metrics, line.index, line.operation, span);
      const rates = served && patched(served, span, runaways);
      for (let hour = 0; rates && hour < hours; hour++) {
        const meanRate = sum(rates.subarray(hour * 60, (hour + 1) * 60)) / 60;
        usd[hour] += onDemandMonthlyUsd(prices, line.operation, meanRate) / HOURS_PER_MONTH;
      }
    }
  return { fromHour, usd };
}

export function steadyUseOf(advice: Advice, input: AdviceInput): SteadyUse {
  const nothing = { floors: [], onDemand: null, leftOut: null };
  if (advice.verdict === 'undecided' || isDoubted(advice)) return { ...nothing, leftOut: 'noVerdict' };
  // Settings that are kept only until an event has passed are nothing to commit to for a year.
  if (advice.isHeld) return { ...nothing, leftOut: 'awaitingEvent' };
  // Such prices are usually those of a commitment that was already made.
  if (advice.prices.some(({ overridden }) => overridden)) return { ...nothing, leftOut: 'ownPrices' };
  if (Date.parse(advice.evidence.now) - Date.parse(advice.evidence.from) < COMMITMENT_HISTORY_MS)
    return { ...nothing, leftOut: 'shortHistory' };
  // Fewer writes, or the other class, would leave a commitment unused.
  if (advice.savings.some(({ kind, needs }) => needs === 'code' || kind === 'table-class'))
    return { ...nothing, leftOut: 'awaitingSaving' };
  if (!input.headroom) return { ...nothing, leftOut: 'unchecked' };
  return advice.verdict === 'provisioned'
    ? { ...nothing, floors: floorsOf(advice.working, advice.prices) }
    : { ...nothing, onDemand: hourlySpend(advice, input) };
}
