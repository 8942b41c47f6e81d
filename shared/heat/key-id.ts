import { hashText } from '../base/hash.ts';
import { clip } from '../base/text.ts';

/** Turns one key value into the text that sketches hold and findings show. Equal values give equal labels. */
export type Labeller = (value: string) => string;

const MAX_LABEL_LENGTH = 100;

export const wholeLabel: Labeller = (value) => value;

/** A key can be 2 KB long, and every KB of a stored summary is a paid write. */
export const shortLabel: Labeller = (value) =>
  value.length <= MAX_LABEL_LENGTH ? value : `${clip(value, MAX_LABEL_LENGTH - 16)}${hashText(value)}`;

/** Keeps 40 bits of a hash: enough to tell keys apart, and to check a suspect against. */
export const redactedLabel: Labeller = (value) => `redacted-${hashText(value).slice(0, 10)}`;

/** Joins a label to the id of the labels after it. The length prefix lets a label hold any character. */
export const joinId = (label: string, rest: string): string => `${label.length}:${label}${rest}`;

export function keyOfId(attributes: readonly string[], id: string): Record<string, string> {
  let rest = id;
  const takeLabel = (): string => {
    const start = rest.indexOf(':') + 1;
    const end = start + Number.parseInt(rest, 10);
    const label = rest.slice(start, end);
    rest = rest.slice(end);
    return label;
  };
  return Object.fromEntries(attributes.map((name, i) => [name, i < attributes.length - 1 ? takeLabel() : rest]));
}
