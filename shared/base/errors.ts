import type * as z from 'zod';

/** Something the user can put right. The message names the cause and the remedy, and needs no stack trace. */
export class InputError extends Error {
  override name = 'InputError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const pathText = (path: PropertyKey[]): string =>
  path.map((part, i) => (typeof part === 'number' ? `[${part}]` : `${i ? '.' : ''}${String(part)}`)).join('');

/** Validates a value, reporting its first fault with its path, or several with `listsFaults`. `what` begins the message. */
export function parseWith<T>(schema: z.ZodType<T>, value: unknown, what: string, { listsFaults = false } = {}): T {
  // Otherwise a long list of bad values costs a kilobyte each.
  const result = schema.safeParse(value, { abortEarly: !listsFaults } as object);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${pathText(path)}: ${message}` : message));
  throw new InputError(`${what}: ${faults.join('; ')}`);
}
