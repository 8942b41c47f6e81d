// Events that bring a multiple of the usual traffic, such as a sale.
import * as z from 'zod';
import { InputError } from '../base/errors.ts';
import { parseMultiple } from '../base/quantities.ts';
import { awsTimeMs, DAY_MS, MINUTE_MS } from '../base/time.ts';
import { durationMs, listOf, parsedBy, section, word } from './fields.ts';

const LONGEST_MS = 31 * DAY_MS;

export interface PlannedEvent {
  name: string;
  /** Names or patterns. */
  tables: string[];
  /** Of each line's usual peak. */
  multiple: number;
  fromMs: number;
  untilMs: number;
  /** How long the traffic takes to reach its multiple. Zero is at once. */
  rampMs: number;
}

/** Null when its lengths make sense. */
export function eventFault({ fromMs, untilMs, rampMs }: PlannedEvent): string | null {
  if (untilMs - fromMs < MINUTE_MS || untilMs - fromMs > LONGEST_MS)
    return 'an event must last from 1 minute to 31 days';
  return rampMs > untilMs - fromMs ? 'the ramp is part of the event, so it cannot be longer than it' : null;
}

/** A sale that starts at nine in the wrong zone is hours out, so the zone has to be written. */
function parseStart(text: string): number {
  const atMs = /(Z|[+-]\d\d:?\d\d)$/.test(text) ? awsTimeMs(text) : undefined;
  if (atMs === undefined)
    throw new InputError(`"${text}" is not a time with its zone, such as 2027-01-31T18:00Z or 2027-01-31T19:00+01:00.`);
  return atMs;
}

const event = section({
  name: word.pipe(z.string().max(80)).default('the event'),
  tables: listOf(word, ['*']),
  multiple: parsedBy(parseMultiple),
  at: parsedBy(parseStart),
  for: durationMs,
  ramp: durationMs.prefault('0m'),
}).transform(({ at, for: lengthMs, ramp, ...rest }, context): PlannedEvent => {
  const planned = { ...rest, fromMs: at, untilMs: at + lengthMs, rampMs: ramp };
  const fault = eventFault(planned);
  if (fault) context.addIssue(fault);
  return planned;
});

export const events = listOf(event);
