// Times for people who do not read ISO 8601 every day. They are in UTC, as in every other output.
import { isoTime, MINUTE_MS, type Span } from '../../shared/base/time.ts';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

export function dateText(atMs: number): string {
  const date = new Date(atMs);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

export const clockText = (atMs: number, hasSeconds = atMs % MINUTE_MS >= 1000): string =>
  isoTime(atMs).slice(11, hasSeconds ? 19 : 16);

export const timeText = (atMs: number): string => `${dateText(atMs)}, ${clockText(atMs)} UTC`;

export function spanText({ fromMs, untilMs }: Span): string {
  const hasSeconds = [fromMs, untilMs].some((atMs) => atMs % MINUTE_MS >= 1000);
  const lastDay = dateText(untilMs) === dateText(fromMs) ? '' : `${dateText(untilMs)}, `;
  return `${dateText(fromMs)}, ${clockText(fromMs, hasSeconds)} until ${lastDay}${clockText(untilMs, hasSeconds)} UTC`;
}
