// Finds a single event that stands out from the whole history, and on which a verdict may rest.

import { peakOf } from '../base/lists.ts';
import { DAY_MINUTES, MINUTE_MS, type Span } from '../base/time.ts';
import type { Line } from '../capacity/line.ts';

const STANDS_OUT = 1.5;
const REACH_MINUTES = DAY_MINUTES / 2;
/** Scaling takes this long to settle after a load. */
const MARGIN_MINUTES = 60;

export interface OneOff extends Span {
  line: Line;
  atMs: number;
  peak: number;
  /** The highest rate on any other day. */
  otherPeak: number;
}

function oneOffOf(line: Line): OneOff[] {
  const { rates, startMinute } = line.demand;
  const peak = peakOf(rates);
  const at = rates.indexOf(peak);
  const from = Math.max(0, at - REACH_MINUTES);
  const otherPeak = Math.max(peakOf(rates.subarray(0, from)), peakOf(rates.subarray(at + REACH_MINUTES)));
  if (peak <= STANDS_OUT * otherPeak) return [];
  const near = rates.subarray(from, at + REACH_MINUTES);
  const timeOf = (minute: number): number => (startMinute + minute) * MINUTE_MS;
  const fromMs = timeOf(from + near.findIndex((rate) => rate > otherPeak) - MARGIN_MINUTES);
  const untilMs = timeOf(from + near.findLastIndex((rate) => rate > otherPeak) + MARGIN_MINUTES);
  return [{ line, atMs: timeOf(at), peak, otherPeak, fromMs, untilMs }];
}

/** The one that weighs most, where several lines have one. A write unit costs five read units. */
export function findOneOff(lines: readonly Line[]): OneOff | null {
  const weight = ({ line, peak, otherPeak }: OneOff): number =>
    (peak - otherPeak) * (line.operation === 'write' ? 5 : 1);
  return lines.flatMap(oneOffOf).sort((a, b) => weight(b) - weight(a))[0] ?? null;
}
