// What an attribute's name says about it, and whether the name is itself somebody's data.

import { getOrAdd, groupBy } from '../base/lists.ts';

/** Addresses, paths, ids and dates. A digit or two is usual in a real name, as in GSI1PK or address2. */
const DATA = /[^\p{L}\p{M}\d_ :.$-]|^\d|\d{3}|\d\D+\d|[ :.-]\d|_\d\d|.{65}/u;
/** Every record asks about the same few names. Those that are data would fill it without end. */
const plainNames = new Set<string>();

export function looksLikeData(name: string): boolean {
  if (plainNames.has(name)) return false;
  const isData = DATA.test(name);
  if (!isData && plainNames.size < 1000) plainNames.add(name);
  return isData;
}

const spelt =
  (pattern: RegExp) =>
  (name: string): boolean =>
    pattern.test(name.toLowerCase().replace(/[^a-z]/g, ''));

const TOUCHED = '(updated?|modified|changed|touch(ed)?|sync(ed)?|seen|active|access(ed)?|refresh(ed)?|checked|written)';

/** Not every name that ends in "At": a due date is data. */
export const isStampName = spelt(
  new RegExp(`${TOUCHED}(at|on|time|date|ts|ms|utc|epoch)+$|^last${TOUCHED}$|(timestamp|heartbeat(at)?)$|^(ts|mtime)$`),
);
/** The item's own version, and not that of an app or a firmware. A bare "v" or "rev" may be a value or a revenue. */
export const isVersionName = (name: string): boolean =>
  /^(_+(v|rev)|_*(record|row|item|entity|doc|object)?[_-]?(version|revision|etag)[_-]?(number|no)?)$/i.test(name);
export const isExpiryName = spelt(/ttl|expir/);
export const isCounterName = spelt(/count|total|num|qty|quantity|score|balance|level|s$/);
export const isLivenessName = spelt(/seen|heartbeat|active|activity|access|login|alive/);
/** Keeping such an item fresh is how a lock or a shard is held. */
export const isLeaseName = spelt(/(?<!re|p)lease|(?<![bc])lock(ed)?(id|owner|holder|by|until)|checkpoint|watermark/);

/** So few names that are left over are optional attributes, or those of a few odd items. */
const FEW_NAMES = 24;
const ENOUGH_ITEMS = 5;
const WIDE_NAMES = 50;

/**
 * The names that belong to the design. Those that a type of item always has are on just the same items as each other,
 * whereas each name that is data has items of its own.
 */
export function designNames(profiles: readonly { item: number; attributes: { name: string }[] }[]): string[] {
  const itemsWith = new Map<string, Set<number>>();
  for (const { item, attributes } of profiles)
    for (const { name } of attributes) getOrAdd(itemsWith, name, () => new Set()).add(item);
  const items = new Set(profiles.map(({ item }) => item)).size;
  // Several maps can have the same members, so the names of a wide item need more than each other.
  const ofWide = new Set(
    profiles.flatMap(({ attributes }) => (attributes.length > WIDE_NAMES ? attributes.map(({ name }) => name) : [])),
  );
  const common = [...itemsWith].filter(([, { size }]) => size >= ENOUGH_ITEMS);
  const usual = [...groupBy(common, ([, own]) => [...own].join()).values()]
    .flatMap((alike) =>
      alike.filter(([name, { size }]) => size >= 0.8 * items || (alike.length > 1 && !ofWide.has(name))),
    )
    .map(([name]) => name);
  const all = [...itemsWith.keys()];
  const families = groupBy(all, (name) => name.replace(/\d+/, '0'));
  const numbered = new Set([...families.values()].filter(({ length }) => length > 5).flat());
  return (all.length - usual.length <= FEW_NAMES ? all : usual).filter((name) => !numbered.has(name));
}
