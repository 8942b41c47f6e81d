// Plays demand against provisioned capacity, minute by minute. Where AWS's sources disagree, it takes the
// reading that throttles or costs more.

import { DAY_MINUTES } from '../base/time.ts';
import type { CapacitySettings } from '../model/scaling.ts';

const BURST_MINUTES = 5;
const MINUTES_OVER_TO_SCALE_UP = 2;
const MINUTES_UNDER_TO_SCALE_DOWN = 15;
/** Scaling down waits for utilisation this far below the target. */
const SCALE_DOWN_GAP = 0.2;
/** The alarm's delay and UpdateTable's, during which the old capacity holds. */
const DELAY_MINUTES = 3;
/** Each UTC day starts with this many decreases. After them, one needs an hour without any. */
const FREE_DECREASES = 4;

export interface Demand {
  /** Units a second, one value for each minute. */
  rates: Float64Array;
  /** The first value's minute of the UTC day, on which the decrease quota depends. */
  startMinuteOfDay: number;
}

export function lastMinutes({ rates, startMinuteOfDay }: Demand, minutes: number): Demand {
  const skipped = Math.max(0, rates.length - minutes);
  return { rates: rates.subarray(skipped), startMinuteOfDay: startMinuteOfDay + skipped };
}

export interface Outcome {
  meanCapacity: number;
  peakCapacity: number;
  refusedShare: number;
}

export interface Trace {
  capacity: Float64Array;
  refused: Float64Array;
}

export interface SimulateOptions {
  /** Stops, with a share of 1, once the refused rates add up to more than this. A search needs no more. */
  giveUpAbove?: number;
  /** Filled with each minute's capacity and refused rate. */
  trace?: Trace;
}

export function simulate(
  { rates, startMinuteOfDay }: Demand,
  settings: CapacitySettings,
  options: SimulateOptions = {},
): Outcome {
  const { min, max } = settings;
  const { giveUpAbove = Number.POSITIVE_INFINITY, trace } = options;
  const target = (settings.targetPercent ?? 100) / 100;
  const capacityFor = (rate: number): number => Math.max(min, Math.min(max, Math.ceil(rate / target)));
  const recent = new Float64Array(16);

  let capacity = capacityFor(rates[0] ?? 0);
  let peakCapacity = capacity;
  let credit = capacity * BURST_MINUTES;
  let [ordered, arrivesAt] = [0, -1];
  let [minutesOver, minutesUnder] = [0, 0];
  let [quotaDay, decreasesThatDay, lastDecreaseAt] = [0, 0, -DAY_MINUTES];
  let [capacityTotal, askedTotal, refusedTotal] = [0, 0, 0];

  for (let minute = 0; minute < rates.length; minute++) {
    if (minute === arrivesAt) {
      capacity = ordered;
      peakCapacity = Math.max(peakCapacity, capacity);
      minutesOver = 0;
      minutesUnder = 0;
    }
    const asked = rates[minute];
    let served = asked;
    credit += capacity - asked;
    if (credit < 0) {
      served += credit;
      refusedTotal -= credit;
      credit = 0;
      if (refusedTotal > giveUpAbove) return { meanCapacity: capacity, peakCapacity, refusedShare: 1 };
    } else if (credit > capacity * BURST_MINUTES) credit = capacity * BURST_MINUTES;
    capacityTotal += capacity;
    askedTotal += asked;
    if (trace) {
      trace.capacity[minute] = capacity;
      trace.refused[minute] = asked - served;
    }

    // Auto scaling sees what was served, not what was asked, so a large step takes several rounds.
    recent[minute & 15] = served;
    minutesOver = served > capacity * target ? minutesOver + 1 : 0;
    minutesUnder = served < capacity * (target - SCALE_DOWN_GAP) ? minutesUnder + 1 : 0;
    if (minute < arrivesAt) continue;
    if (minutesOver >= MINUTES_OVER_TO_SCALE_UP && capacity < max) {
      ordered = capacityFor(served);
      arrivesAt = minute + 1 + DELAY_MINUTES;
    } else if (minutesUnder >= MINUTES_UNDER_TO_SCALE_DOWN && capacity > min) {
      const day = Math.floor((startMinuteOfDay + minute) / DAY_MINUTES);
      if (day !== quotaDay) decreasesThatDay = 0;
      quotaDay = day;
      if (decreasesThatDay >= FREE_DECREASES && minute - lastDecreaseAt < 60) continue;
      let busiest = 0;
      for (let ago = 0; ago < MINUTES_UNDER_TO_SCALE_DOWN; ago++)
        busiest = Math.max(busiest, recent[(minute - ago) & 15]);
      ordered = capacityFor(busiest);
      arrivesAt = minute + 1 + DELAY_MINUTES;
      lastDecreaseAt = minute;
      decreasesThatDay++;
    }
  }
  return {
    meanCapacity: capacityTotal / (rates.length || 1),
    peakCapacity,
    refusedShare: refusedTotal / (askedTotal || 1),
  };
}
