import { InputError } from './errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './time.ts';

// Commas count only as whole thousands separators: "1,5" is refused, not read as 15.
const NUMBER_AND_UNIT = /^((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\d+)?|\.\d+)\s*(.*)$/;

type Units = [pattern: RegExp, factor: number][];

function quantity(text: string, units: Units, expected: string): number {
  const [, digits, unit] = NUMBER_AND_UNIT.exec(text.trim().toLowerCase()) ?? [];
  const factor = units.find(([pattern]) => digits && pattern.test(unit))?.[1];
  const value = factor === undefined ? Number.NaN : Number(digits.replaceAll(',', '')) * factor;
  if (!Number.isFinite(value)) throw new InputError(`"${text}" is not ${expected}.`);
  return value;
}

const TIME_UNITS: [string, number][] = [
  ['s|secs?|seconds?', SECOND_MS],
  ['m|mins?|minutes?', MINUTE_MS],
  ['h|hrs?|hours?', HOUR_MS],
  ['d|days?', DAY_MS],
  ['w|weeks?', 7 * DAY_MS],
];
const DURATIONS: Units = TIME_UNITS.map(([names, ms]) => [new RegExp(`^(${names})$`), ms]);
const SIZES: Units = [
  [/^(b|bytes?)?$/, 1],
  ...['k', 'm', 'g', 't'].map((prefix, i): Units[0] => [new RegExp(`^${prefix}i?b$`), 1024 ** (i + 1)]),
];
const COUNTS: Units = [
  [/^$/, 1],
  [/^k$/, 1e3],
  [/^(m|million)$/, 1e6],
  [/^(b|billion)$/, 1e9],
];

// A month is the 730 hours that AWS prices by.
const RATES: Units = [
  [/^$/, 1],
  ...[...TIME_UNITS, ['mo|months?', 730 * HOUR_MS] as const].flatMap(([names, ms]) =>
    COUNTS.map(([{ source }, factor]): Units[0] => [
      new RegExp(`${source.slice(0, -1)}\\s*(/|per)\\s*(${names})$`),
      (factor * SECOND_MS) / ms,
    ]),
  ),
];

export const parseDurationMs = (text: string): number => quantity(text, DURATIONS, 'a duration such as 30m, 2h or 7d');
export const parseRatePerSecond = (text: string): number =>
  quantity(text, RATES, 'a rate such as 10, 120/min or 2M/day');
export const parseBytes = (text: string): number => quantity(text, SIZES, 'a size such as 600B, 4.5KB or 50GB');
export const parseCount = (text: string): number => quantity(text, COUNTS, 'a number such as 250, 40k or 2M');

/** The percent sign is required, since a bare 0.1 could mean 0.1% or 10%. */
export function parseShare(text: string): number {
  const percent = quantity(text, [[/^%$/, 1]], 'a percentage such as 0.1% (write the % sign)');
  if (percent > 100) throw new InputError(`"${text}" is more than 100%.`);
  return percent / 100;
}

export function parseMultiple(text: string): number {
  const multiple = quantity(text, [[/^(x|×|times)?$/, 1]], 'a multiple such as 3x');
  if (multiple < 1 || multiple > 1000) throw new InputError(`"${text}" is not between 1x and 1000x.`);
  return multiple;
}

/** Auto scaling takes whole targets from 20% to 90%, so a bare number can only be a percentage. */
export function parseTargetPercent(text: string): number {
  const percent = quantity(text, [[/^%?$/, 1]], 'a percentage such as 70%');
  if (percent < 20 || percent > 90) throw new InputError(`"${text}" is not a target from 20% to 90%.`);
  return Math.floor(percent);
}
