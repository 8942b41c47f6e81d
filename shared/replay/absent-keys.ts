// An index whose key attribute no record has is sparse, or misspelt in the description. Either way it shows no load.
import { unique } from '../base/lists.ts';
import type { Item } from '../formulas/attribute.ts';
import type { Layout } from '../heat/layout.ts';

/** Names that were compared already. Forgetting them costs only time. */
const REMEMBERED_NAMES = 1000;

export interface AbsentKeys {
  /** The index key attributes that no image has had, each with a near-identical name that one had. */
  lookAlikes: Map<string, string | null>;
  compared: Set<string>;
}

export interface AbsentKey {
  index: string;
  attribute: string;
  lookAlike: string | null;
}

const indexKeyNames = ({ indexes }: Layout): string[] => unique(indexes.flatMap(({ keys }) => keys));

export const absentKeysOf = (layout: Layout): AbsentKeys => ({
  lookAlikes: new Map(indexKeyNames(layout).flatMap((name) => (layout.keyNames.includes(name) ? [] : [[name, null]]))),
  compared: new Set(),
});

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** One letter is missing, added, wrong, or swapped with the next. A digit is no slip: GSI2PK is not GSI1PK. */
function isOneSlipApart(a: string, b: string): boolean {
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && a[start] === b[start]) start++;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) [endA, endB] = [endA - 1, endB - 1];
  const [x, y] = [a.slice(start, endA), b.slice(start, endB)];
  if (/^\d+$/.test(x) && /^\d+$/.test(y)) return false;
  return (x.length <= 1 && y.length <= 1) || (x.length === 2 && y === x[1] + x[0]);
}

function looksLike(described: string, seen: string, layout: Layout): boolean {
  const [a, b] = [plain(described), plain(seen)];
  if (a === b) return true;
  // Short names, and the keys of one design (GSI1PK, GSI1SK), are a letter apart on purpose.
  const isSibling = a.length === b.length && [...layout.keyNames, ...indexKeyNames(layout)].includes(seen);
  return Math.max(a.length, b.length) >= 4 && !isSibling && isOneSlipApart(a, b);
}

export function seeImage({ lookAlikes, compared }: AbsentKeys, layout: Layout, image: Item | undefined): void {
  for (const name in image) {
    if (compared.has(name)) continue;
    if (compared.size >= REMEMBERED_NAMES) compared.clear();
    compared.add(name);
    lookAlikes.delete(name);
    for (const [described, found] of lookAlikes)
      if (found === null && looksLike(described, name, layout)) lookAlikes.set(described, name);
  }
}

export const listAbsentKeys = ({ lookAlikes }: AbsentKeys, { indexes }: Layout): AbsentKey[] =>
  indexes.flatMap(({ schema, keys }) =>
    keys.flatMap((attribute) => {
      const lookAlike = lookAlikes.get(attribute);
      return lookAlike === undefined ? [] : [{ index: schema.name, attribute, lookAlike }];
    }),
  );
