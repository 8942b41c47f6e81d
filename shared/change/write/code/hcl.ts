// Terraform's syntax.

import { doubleQuoted } from './literal.ts';

/** Each as Terraform spells it. What is null or undefined is left out. */
export type Arguments = Record<string, string | number | boolean | null | undefined>;

export const quoted = (text: string): string => doubleQuoted(text).replace(/([$%])\{/g, '$1$1{');

/** A block with nothing in it is left out. */
export function block(header: string, all: Arguments, inner: readonly string[] = []): string[] {
  const given = Object.entries(all).filter(([, value]) => value !== undefined && value !== null);
  const width = Math.max(0, ...given.map(([name]) => name.length));
  const lines = [...given.map(([name, value]) => `${name.padEnd(width)} = ${value}`), ...inner];
  return lines.length > 0 ? [`${header} {`, ...lines.map((line) => `  ${line}`), '}'] : [];
}
