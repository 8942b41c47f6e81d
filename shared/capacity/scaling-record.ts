// What the recorded capacity shows of auto scaling at work: how long it takes, and whether it has stopped.

import { DAY_MINUTES } from '../base/time.ts';
import { type CapacityRecord, SAMPLE_MINUTES } from './record.ts';
import { MINUTES_OVER_TO_SCALE_UP, SCALE_DOWN_GAP } from './simulate.ts';

/** A rise that comes later than this had another cause. */
const LONGEST_DELAY_MINUTES = 40;
/** The decrease quota can hold scaling down for an hour. Twice that is no wait for the quota. */
const STUCK_HIGH_MINUTES = 150;

export interface Tracked {
  record: CapacityRecord;
  /** Units a second that were served, which is what auto scaling sees. */
  served: Float64Array;
  /** A share, such as 0.7. */
  target: number;
  /** The bounds in force in each minute. */
  min: Float64Array;
  max: Float64Array;
}

const isOver = ({ record, served, target, max }: Tracked, minute: number, level = record.levels[minute]): boolean =>
  served[minute] > level * target && level < max[minute];

/** Exports often repeat each five-minute sample in every minute, which the times of the changes give away. */
function sampleMinutesOf({ sampleMinutes }: CapacityRecord, changes: number[]): number {
  const isOnGrid = changes.every((minute) => (minute - changes[0]) % SAMPLE_MINUTES === 0);
  return Math.max(sampleMinutes, isOnGrid ? SAMPLE_MINUTES : 1);
}

/**
 * One delay for each recorded rise whose trigger can be seen, from `fromMinute` on. The rise came at some time since
 * the sample before, so the middle of that gap is taken, which is never more than two minutes out.
 */
export function scaleUpDelays(tracked: Tracked, fromMinute: number): number[] {
  const { levels } = tracked.record;
  const changes: number[] = [];
  for (let minute = fromMinute + 1; minute < levels.length; minute++)
    if (levels[minute] !== levels[minute - 1]) changes.push(minute);
  const sampleMinutes = sampleMinutesOf(tracked.record, changes);
  if (sampleMinutes > SAMPLE_MINUTES) return [];

  // Capacity is whole, so fractions are means over a period, and those show a rise from the start of that period.
  const isAveraged = changes.some((minute) => !Number.isInteger(levels[minute]));
  const shownEarly = isAveraged ? sampleMinutes - 1 : 0;

  return changes.flatMap((seenAt, i) => {
    const steadyFrom = changes[i - 1] ?? fromMinute;
    // A rise to the minimum is the work of a schedule or a person.
    if (levels[seenAt] < levels[seenAt - 1] || levels[seenAt] <= tracked.min[seenAt]) return [];
    // The level arrived unseen before its first sample, and load above its target may have triggered the rise then.
    for (let minute = Math.max(0, steadyFrom - sampleMinutes + 1); minute <= steadyFrom; minute++)
      if (tracked.served[minute] > levels[steadyFrom] * tracked.target) return [];
    for (let [minute, run] = [steadyFrom, 0]; minute < seenAt + shownEarly; minute++) {
      run = isOver(tracked, minute, levels[steadyFrom]) ? run + 1 : 0;
      if (run < MINUTES_OVER_TO_SCALE_UP) continue;
      const delayMinutes = seenAt + shownEarly - (sampleMinutes - 1) / 2 - (minute + 1);
      return delayMinutes <= LONGEST_DELAY_MINUTES ? [Math.max(0, delayMinutes)] : [];
    }
    return [];
  });
}

export interface Stuck {
  /** The way in which it fails to move. */
  direction: 'up' | 'down';
  /** Since when it has been due to move. */
  fromMinute: number;
}

/** The first run of `minutes` for which a change was due since the last such change, if one is still recent. */
function dueSince(from: number, until: number, minutes: number, isDue: (minute: number) => boolean): number | null {
  let [first, last, run] = [-1, -1, 0];
  for (let minute = from; minute < until; minute++) {
    run = isDue(minute) ? run + 1 : 0;
    if (run < minutes) continue;
    if (first < 0) first = minute + 1 - run;
    last = minute;
  }
  return first >= 0 && last >= until - 3 * DAY_MINUTES ? first : null;
}

export function stuckOf(tracked: Tracked): Stuck | null {
  const { record, served, target, min } = tracked;
  const { levels } = record;
  const lastMove = (sign: number): number =>
    Math.max(
      record.fromMinute,
      levels.findLastIndex((level, minute) => Math.sign(level - levels[minute - 1]) === sign),
    );
  const isUnder = (minute: number): boolean =>
    served[minute] < levels[minute] * (target - SCALE_DOWN_GAP) && levels[minute] > min[minute];
  const slack = record.sampleMinutes;
  const up = dueSince(lastMove(1), levels.length, LONGEST_DELAY_MINUTES + slack, (minute) => isOver(tracked, minute));
  if (up !== null) return { direction: 'up', fromMinute: up };
  const down = dueSince(lastMove(-1), levels.length, STUCK_HIGH_MINUTES + slack, isUnder);
  return down === null ? null : { direction: 'down', fromMinute: down };
}
