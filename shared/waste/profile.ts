// A write without its values: the size of each attribute before and after, and how it moved.

import { hashBucket } from '../base/hash.ts';
import { awsTimeMs, DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from '../base/time.ts';
import { type AttributeValue, attributeOf, sameValue } from '../formulas/attribute.ts';
import { attributeBytes } from '../formulas/item-size.ts';
import type { Change } from '../heat/change.ts';
import { UNNAMED } from '../model/redesign.ts';
import { isStampName, isVersionName, looksLikeData } from './names.ts';

export const MOVE = {
  none: 0,
  other: 1,
  /** From one string or number to another. The rest are kinds of this. */
  scalar: 2,
  upByOne: 3,
  toNow: 4,
  toFuture: 5,
  /** To a time that is a day or more ahead, and in the same hour as before. */
  nudged: 6,
} as const;

export interface Attribute {
  name: string;
  /** Zero where the image does not have it. */
  oldBytes: number;
  newBytes: number;
  move: number;
}

export interface Profile {
  /** Tells most items apart. */
  item: number;
  attributes: Attribute[];
}

/** An item with more is taken for a map, whose names are data. */
const MAX_ATTRIBUTES = 100;
const CLOCK_SKEW_MS = 5 * MINUTE_MS;

function moveOf(old: AttributeValue | undefined, next: AttributeValue | undefined, atMs = Number.NaN): number {
  if (sameValue(old, next)) return MOVE.none;
  const [from, to] = [old?.S ?? old?.N, next?.S ?? next?.N];
  if (from == null || to == null) return MOVE.other;
  const toMs = awsTimeMs(to) ?? Number.NaN;
  const aheadMs = toMs - atMs;
  const fromMs = aheadMs > -DAY_MS && aheadMs < 400 * DAY_MS ? awsTimeMs(from) : undefined;
  if (fromMs === undefined || fromMs > toMs) return Number(to) - Number(from) === 1 ? MOVE.upByOne : MOVE.scalar;
  if (aheadMs <= CLOCK_SKEW_MS) return MOVE.toNow;
  return aheadMs >= DAY_MS - CLOCK_SKEW_MS && floorTo(fromMs, HOUR_MS) === floorTo(toMs, HOUR_MS)
    ? MOVE.nudged
    : MOVE.toFuture;
}

/** The attributes that are not `isNamed` become one. */
export function folded(attributes: Attribute[], isNamed: (attribute: Attribute) => boolean): Attribute[] {
  const named = attributes.filter(isNamed);
  if (named.length === attributes.length) return attributes;
  const rest: Attribute = { name: UNNAMED, oldBytes: 0, newBytes: 0, move: MOVE.none };
  for (const one of attributes) {
    if (isNamed(one)) continue;
    rest.oldBytes += one.oldBytes;
    rest.newBytes += one.newBytes;
    if (one.move !== MOVE.none) rest.move = MOVE.other;
  }
  return [...named, rest];
}

/** As one short text, which is cheap to keep and to send between threads. `described` are the names that the table's description has. */
export function packProfile(change: Change, keyValues: readonly string[], described: readonly string[]): string {
  const before = (change.eventName !== 'INSERT' && change.oldImage) || {};
  const after = (change.eventName !== 'REMOVE' && change.newImage) || {};
  const attributes: Attribute[] = [];
  for (const name in after) {
    const old = attributeOf(before, name);
    const [newBytes, move] = [attributeBytes(name, after[name]), moveOf(old, after[name], change.atMs)];
    const oldBytes = move === MOVE.none ? newBytes : old ? attributeBytes(name, old) : 0;
    attributes.push({ name, oldBytes, newBytes, move });
  }
  for (const name in before)
    if (!Object.hasOwn(after, name))
      attributes.push({ name, oldBytes: attributeBytes(name, before[name]), newBytes: 0, move: MOVE.other });
  const isMap = attributes.length > MAX_ATTRIBUTES;
  const isNamed = ({ name }: Attribute): boolean =>
    (!looksLikeData(name) && (!isMap || isStampName(name) || isVersionName(name))) || described.includes(name);
  const flat: (string | number)[] = [hashBucket(keyValues.join(), 2 ** 20)];
  for (const { name, oldBytes, newBytes, move } of folded(attributes, isNamed))
    flat.push(name, oldBytes, newBytes, move);
  return JSON.stringify(flat);
}

export function unpackProfile(text: string): Profile {
  const flat = JSON.parse(text);
  const attributes: Attribute[] = [];
  for (let at = 1; at < flat.length; at += 4)
    attributes.push({ name: flat[at], oldBytes: flat[at + 1], newBytes: flat[at + 2], move: flat[at + 3] });
  return { item: flat[0], attributes };
}
