import { DateTime } from 'luxon';
import type { Span } from '../base/time.ts';
import { type Config, type Silence, WEEKDAYS } from '../config/schema.ts';
import { matchesAny } from '../config/table-settings.ts';
import type { LifecycleRules } from './incident.ts';

/** A range that passes midnight belongs to the day on which it starts. */
function covers({ until, daily, days, timeZone }: Silence, atMs: number): boolean {
  if (until !== undefined && atMs >= until) return false;
  if (!daily && WEEKDAYS.every((day) => days.includes(day))) return true;
  const local = DateTime.fromMillis(atMs, { zone: timeZone });
  const minute = local.hour * 60 + local.minute;
  const startsOn = (daysAgo: number): boolean => days.includes(WEEKDAYS[(local.weekday + 6 - daysAgo) % 7]);
  if (!daily) return startsOn(0);
  if (daily.fromMinute < daily.untilMinute)
    return minute >= daily.fromMinute && minute < daily.untilMinute && startsOn(0);
  return (minute >= daily.fromMinute && startsOn(0)) || (minute < daily.untilMinute && startsOn(1));
}

/** A silence set from the command line. `table` can be a pattern. */
export interface Mute extends Span {
  table: string;
  comment?: string;
}

export function lifecycleRules(config: Config, table: string, mutes: readonly Mute[] = []): LifecycleRules {
  const silences = config.silences.filter(({ tables }) => matchesAny(tables, table));
  const muted = mutes.filter((mute) => matchesAny([mute.table], table));
  return {
    remindAfter: config.alerts.remindAfter,
    recoverAfter: config.alerts.recoverAfter,
    isSilenced: (atMs) =>
      silences.some((silence) => covers(silence, atMs)) ||
      muted.some(({ fromMs, untilMs }) => atMs >= fromMs && atMs < untilMs),
  };
}
