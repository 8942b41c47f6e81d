// What the history of provisioned capacity says about how it is managed. A level is one minute's capacity.
import { DAY_MINUTES, WEEK_MINUTES } from '../base/time.ts';

/** Something keeps adjusting it. Steps one way, a raise that was undone, or changes that stopped were made by hand. */
export function isMoving(levels: Float64Array | null | undefined): boolean {
  const week = levels?.subarray(-WEEK_MINUTES) ?? [];
  let [rises, falls, lastChangeAt] = [0, 0, 0];
  for (let minute = 1; minute < week.length; minute++) {
    if (week[minute] === week[minute - 1]) continue;
    if (week[minute] > week[minute - 1]) rises++;
    else falls++;
    lastChangeAt = minute;
  }
  // Three days, since a weekend can pass without a change.
  return Math.min(rises, falls) >= 3 && week.length - lastChangeAt <= 3 * DAY_MINUTES;
}

/** How long the capacity has been at or under `units`. Traffic before then was served by more than it has now. */
export const minutesWithin = (levels: Float64Array | null | undefined, units: number): number =>
  levels ? levels.length - 1 - levels.findLastIndex((level) => level > units) : Number.POSITIVE_INFINITY;
