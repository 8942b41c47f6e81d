// Trouble that comes at about the same time of day, as that of a nightly job does.

import { medianOf } from '../base/lists.ts';
import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS, type Span } from '../base/time.ts';
import type { Finding } from '../model/finding.ts';
import { isHeat, stepsNow } from '../model/finding.ts';
import { type Bout, isSameLevel, lengthMs, MUCH_LARGER, spellsOf } from './bouts.ts';

export interface Recurrence {
  /** On how many days it has come, the latest included. */
  days: number;
  /** When it usually starts, on the latest of those days. */
  usualMs: number;
  /** The time of that day which would have covered it on all of them, with room to spare. */
  window: Span;
  /** Set where more provisioned capacity would cure it. */
  needsCapacity?: boolean;
}

/** Twice can be chance. */
const LEAST_DAYS = 3;
const DRIFT_MS = HOUR_MS;
/** Longer trouble has no time of day. */
const LONGEST_MS = 6 * HOUR_MS;
const MARGIN_MS = 15 * MINUTE_MS;
const ROUNDING_MS = 5 * MINUTE_MS;
const RAISES = ['raise', 'raise-to-about'];

/** Much smaller bouts do not count, so that an outage is never passed off as the job that it coincides with. */
export function recurrenceOf(bout: Bout, bouts: readonly Bout[]): Recurrence | null {
  const alike = bouts.filter(
    (one) => one.fromMs <= bout.fromMs && isSameLevel(one, bout) && bout.peak <= MUCH_LARGER * one.peak,
  );
  const spans = spellsOf(alike).map((spell) => ({ fromMs: spell[0].fromMs, untilMs: spell[spell.length - 1].untilMs }));
  const latest = spans[spans.length - 1];
  const onLatestDay = ({ fromMs, untilMs }: Span): Span => {
    const shiftMs = Math.round((latest.fromMs - fromMs) / DAY_MS) * DAY_MS;
    return { fromMs: fromMs + shiftMs, untilMs: untilMs + shiftMs };
  };
  const days = spans
    .map(onLatestDay)
    .filter((span) => Math.abs(span.fromMs - latest.fromMs) <= DRIFT_MS && lengthMs(span) <= LONGEST_MS);
  if (days.length < LEAST_DAYS || lengthMs(latest) > LONGEST_MS) return null;
  const starts = days.map(({ fromMs }) => fromMs);
  const lastMs = Math.max(...days.map(({ untilMs }) => untilMs));
  return {
    days: days.length,
    usualMs: Math.round(medianOf(starts) / ROUNDING_MS) * ROUNDING_MS,
    window: {
      fromMs: floorTo(Math.min(...starts) - MARGIN_MS, ROUNDING_MS),
      untilMs: Math.ceil((lastMs + MARGIN_MS) / ROUNDING_MS) * ROUNDING_MS,
    },
  };
}

/** `findings` are the worst first. No capacity helps a hot key, and a table at its quota can have no more. */
export function withCure(recurrence: Recurrence, findings: readonly Finding[]): Recurrence {
  const [worst] = findings;
  const canRaise = worst.cause === 'provisioned' && stepsNow(worst).some(({ is }) => RAISES.includes(is));
  const isHot = findings.some((one) => isHeat(one) || one.cause === 'key-range');
  return canRaise && !isHot ? { ...recurrence, needsCapacity: true } : recurrence;
}
