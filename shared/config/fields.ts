import * as z from 'zod';
import { messageOf } from '../base/errors.ts';
import { parseDurationMs, parseShare } from '../base/quantities.ts';

/** An object that refuses unknown keys and lists the known ones. A heading with nothing under it is empty. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) => value ?? {},
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? `unknown key "${issue.keys.join('", "')}"; the keys here are ${Object.keys(shape).join(', ')}`
          : `expected the keys ${Object.keys(shape).join(', ')}`,
    }),
  );

export const optionalSection = <Shape extends z.ZodRawShape>(shape: Shape) => section(shape).prefault({});

/** A list. One entry may stand without brackets, and a heading with nothing under it takes the default. */
export const listOf = <Entry extends z.ZodType>(entry: Entry, defaults: z.input<Entry>[] = []) =>
  z.preprocess((value) => (value == null ? defaults : [value].flat()), z.array(entry)).prefault(defaults);

export const mapOf = <Value extends z.ZodType>(value: Value) =>
  z.preprocess((entries) => entries ?? {}, z.record(z.string(), value)).prefault({});

/** Text that YAML may have read as a number or a boolean. */
export const word = z
  .union([z.string().trim().min(1), z.number(), z.boolean()], {
    error: ({ input }) => (input == null ? 'it needs a value' : 'expected text'),
  })
  .transform(String);

export const parsedBy = <T>(parse: (text: string) => T) =>
  word.transform((text, context): T => {
    try {
      return parse(text);
    } catch (error) {
      context.addIssue(messageOf(error));
      return z.NEVER;
    }
  });

export const share = parsedBy(parseShare);
export const durationMs = parsedBy(parseDurationMs);
export const positive = z
  .number('expected a number, without quotes, commas or units')
  .positive('write a number above 0');
export const wholeFrom = (min: number, max: number) => {
  const remedy = `write a whole number from ${min} to ${max}`;
  return z.int(remedy).min(min, remedy).max(max, remedy);
};
