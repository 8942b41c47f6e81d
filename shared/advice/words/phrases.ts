// What the advice's sentences and grids are built from.

/** The text as a list to spread, which is empty unless the condition holds. */
export const when = (condition: unknown, text: string): string[] => (condition ? [text] : []);

export const orUnknown = (value: number | null, format: (value: number) => string): string =>
  value === null ? '?' : format(value);
