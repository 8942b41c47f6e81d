import { floorTo, HOUR_MS, MINUTE_MS } from '../base/time.ts';

/** Summaries and metrics of the newest minutes may be yet to come, so those minutes prove nothing clean. */
export const SETTLE_MS = 2 * MINUTE_MS;

/** How far back what went unread is still judged. Older time is reported as never judged. */
export const CATCH_UP_MS = 6 * HOUR_MS;

/** The first minute that can still be judged. */
export const oldestMs = (nowMs: number): number => floorTo(nowMs, MINUTE_MS) - CATCH_UP_MS;

/** What catching up can need is kept for longer than it reaches. */
export const CATCH_UP_KEPT_MS = CATCH_UP_MS + HOUR_MS;
