import { hashText } from '../base/hash.ts';
import { clip } from '../base/text.ts';

/** Turns one key value into the text that sketches hold and findings show. Equal values give equal labels. */
export type Labeller = (value: string) => string;

const MAX_LABEL_LENGTH = 100;

export const wholeLabel: Labeller = (value) => value;

/** A key can be 2 KB long, and every KB of a stored summary is a paid write. */
export const shortLabel: Labeller = (value) =>
  value.length <= MAX_LABEL_LENGTH ? value : `${clip(value, MAX_LABEL_LENGTH - 16)}${hashText(value)}`;

export const REDACTED_LABEL = /redacted-[0-9a-f]{12}/;
const REDACTED = new RegExp(`^${REDACTED_LABEL.source}$`);
export const isRedacted = (value: string): boolean => REDACTED.test(value);
export const signatureOf = (redacted: string): string => redacted.slice('redacted-'.length);

// A label that was cut, or hidden by the first release, already holds the start of its value's hash.
const HASHED = /^redacted-([0-9a-f]{10})$|^.{82,83}…([0-9a-f]{10})[0-9a-f]{6}$/s;

/**
 * Hides a value, or any label of it, behind a signature that only the holder of the secret can make: enough to tell
 * keys apart, and no way to confirm a guess. A label that is already hidden stays as it is.
 */
export const redactor =
  (signInHex: (text: string) => string): Labeller =>
  (label) => {
    if (isRedacted(label)) return label;
    const [, hidden, cut] = HASHED.exec(label) ?? [];
    return `redacted-${signInHex(hidden ?? cut ?? hashText(label).slice(0, 10)).slice(0, 12)}`;
  };

/** Joins a label to the id of the labels after it. The length prefix lets a label hold any character. */
export const joinId = (label: string, rest: string): string => `${label.length}:${label}${rest}`;

export function labelsOfId(length: number, id: string): string[] {
  let rest = id;
  const takeLabel = (): string => {
    const start = rest.indexOf(':') + 1;
    const end = start + Number.parseInt(rest, 10);
    const label = rest.slice(start, end);
    rest = rest.slice(end);
    return label;
  };
  return Array.from({ length }, (_, i) => (i < length - 1 ? takeLabel() : rest));
}

export const relabelledId = (length: number, id: string, label: Labeller): string =>
  labelsOfId(length, id)
    .map(label)
    .reduceRight((rest, one) => joinId(one, rest));

export const keyOfId = (attributes: readonly string[], id: string): Record<string, string> =>
  Object.fromEntries(labelsOfId(attributes.length, id).map((label, i) => [attributes[i], label]));
