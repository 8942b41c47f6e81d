// The flags that describe an event.

import { InputError } from '../shared/base/errors.ts';
import { parseDurationMs, parseMultiple } from '../shared/base/quantities.ts';
import { DAY_MS, shortTime } from '../shared/base/time.ts';
import { eventFault, type PlannedEvent } from '../shared/config/events.ts';
import type { Config } from '../shared/config/schema.ts';
import { matchesAny } from '../shared/config/table-settings.ts';
import { group, option } from './command.ts';
import { parseTimeMs, repeated } from './options.ts';

const FURTHEST_MS = 400 * DAY_MS;

export interface EventFlags {
  event?: number;
  eventAt?: number;
  eventFor?: number;
  eventRamp?: number;
  eventTable?: string[];
}

export const EVENT_OPTIONS = group('Getting ready for a sale or another event:', [
  option('--event <multiple>', 'plan for this multiple of the usual peak, such as 8x', parseMultiple),
  option('--event-at <time>', 'when it starts, in UTC unless the time has an offset', parseTimeMs),
  option('--event-for <duration>', 'how long it lasts, such as 12h', parseDurationMs),
  option(
    '--event-ramp <duration>',
    'how long the traffic takes to build up (default: it arrives at once)',
    parseDurationMs,
  ),
  option('--event-table <pattern>', 'a table that gets this traffic (default: all); repeatable', repeated(String)),
]);

export function eventOfFlags({ event, eventAt, eventFor, eventRamp, eventTable }: EventFlags): PlannedEvent | null {
  if ([event, eventAt, eventFor, eventRamp, eventTable].every((flag) => flag === undefined)) return null;
  if (event === undefined || eventAt === undefined || eventFor === undefined) {
    const needed = { '--event': event, '--event-at': eventAt, '--event-for': eventFor };
    const missing = Object.entries(needed).filter(([, value]) => value === undefined);
    throw new InputError(
      `An event needs ${missing.map(([flag]) => flag).join(' and ')} too, as in --event 8x --event-at 2027-01-31T18:00Z --event-for 12h.`,
    );
  }
  const planned = {
    name: 'the event',
    tables: eventTable ?? ['**'],
    multiple: event,
    fromMs: eventAt,
    untilMs: eventAt + eventFor,
    rampMs: eventRamp ?? 0,
  };
  const fault = eventFault(planned);
  if (fault) throw new InputError(`Check --event-for and --event-ramp: ${fault}.`);
  return planned;
}

export function requireAhead({ fromMs }: PlannedEvent, nowMs: number): void {
  if (fromMs <= nowMs)
    throw new InputError(
      `--event-at ${shortTime(fromMs)} is in the past: the metrics end at ${shortTime(nowMs)}. To leave a past event out of the plans, list it under events in tablewise.yml.`,
    );
  if (fromMs > nowMs + FURTHEST_MS)
    throw new InputError(
      `--event-at ${shortTime(fromMs)} is more than 400 days after the end of the metrics, which is ${shortTime(nowMs)}. Check the year.`,
    );
}

/** A flag that names no table is a mistake. A configuration may well be about more tables than were read. */
export function strayEventNotes(
  { eventTable = [] }: EventFlags,
  { events }: Config,
  names: readonly string[],
  nowMs: number,
): string[] {
  const isStray = (pattern: string): boolean => !names.some((name) => matchesAny([pattern], name));
  const stray = eventTable.find(isStray);
  if (stray)
    throw new InputError(
      `--event-table ${stray} matches none of the tables, which include ${names.slice(0, 5).join(', ')}.`,
    );
  return events
    .filter(({ untilMs }) => untilMs > nowMs)
    .flatMap(({ name, tables }) =>
      tables
        .filter(isStray)
        .map((pattern) => `"${pattern}", a table of ${name} in the configuration, matches none of these tables.`),
    );
}
