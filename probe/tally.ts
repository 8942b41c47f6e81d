// What a process has counted in one clock minute, in bounded memory, and the lines that say so.
import { burstUnits, type SparseSeconds, toDense } from '../shared/heat/seconds.ts';
import { addHit, type Entry, emptySketch, evict, type Sketch, shrink, topRanked } from '../shared/heat/sketch.ts';
import {
  type Counters,
  KEY_ROLES,
  type KeyCounts,
  type KeyRole,
  noCounts,
  PROBE_FORMAT,
  PROBE_VERSION,
  type ProbeLine,
  type RequestCounts,
  STEPS_PER_UNIT,
  type Target,
} from '../shared/model/probe-line.ts';

/** Shared among all sketches. */
const HELD_KEYS = 1536;
const MAX_SKETCHES = 48;
/** One at a time, each would find the sketch gone from the CPU's caches. */
const HITS_AT_ONCE = 16;
const LOGGED_KEYS = 32;
/** Docker cuts a line at 16 KB. */
const LINE_BYTES = 8000;
const ROWS_PER_LINE = 40;

export type Row = RequestCounts & Counters;
type Sketched = Pick<KeyCounts, keyof Target | 'attribute' | 'role'> & { sketch: Sketch; units: number };
type PendingKey = Omit<Sketched, 'sketch'> & { value: string; second: number };

export interface Tally {
  /** The whole second of its first call. */
  fromMs: number;
  untilMs: number;
  /** The second of the minute that is being counted. */
  second: number;
  rows: Row[];
  /** Making a name to look a row up by would cost more than all the counting. */
  rowsByTable: Map<string, Row[]>;
  waiting: PendingKey[];
  sketches: Sketched[];
  unsketchedUnits: number;
}

export const emptyTally = (nowMs: number): Tally => ({
  fromMs: nowMs - (nowMs % 1000),
  untilMs: nowMs - (nowMs % 60_000) + 60_000,
  second: Math.floor((nowMs % 60_000) / 1000),
  rows: [],
  rowsByTable: new Map(),
  waiting: [],
  sketches: [],
  unsketchedUnits: 0,
});

const isOf = (one: Target, { table, index, access }: Target): boolean =>
  one.table === table && one.index === (index ?? undefined) && one.access === access;

export function rowOf(tally: Tally, target: Target, operation: string): Row {
  const { table, index, access } = target;
  const rows = tally.rowsByTable.get(table) ?? [];
  for (const row of rows) if (row.operation === operation && isOf(row, target)) return row;
  const row = { table, index: index ?? undefined, operation, access, ...noCounts() };
  tally.rowsByTable.set(table, [...rows, row]);
  tally.rows.push(row);
  return row;
}

export function addKey(
  tally: Tally,
  { table, index, access }: Target,
  attribute: string,
  role: KeyRole,
  value: string,
  units: number,
): void {
  if (tally.waiting.push({ table, index, access, attribute, role, value, units, second: tally.second }) >= HITS_AT_ONCE)
    sketchWaiting(tally);
}

function sketchWaiting(tally: Tally): void {
  for (const hit of tally.waiting.splice(0)) sketchHit(tally, hit);
}

function sketchHit(tally: Tally, hit: PendingKey): void {
  const { sketches } = tally;
  const { table, index, access, attribute, role, value, units, second } = hit;
  let one = sketches.find((known) => known.attribute === attribute && isOf(known, hit));
  if (!one && sketches.length < MAX_SKETCHES) {
    one = { table, index: index ?? undefined, access, attribute, role, sketch: emptySketch(), units: 0 };
    sketches.push(one);
    for (const { sketch } of sketches) shrink(sketch, Math.floor(HELD_KEYS / sketches.length));
  }
  if (!one) {
    tally.unsketchedUnits += units;
    return;
  }
  if (role !== one.role && KEY_ROLES.indexOf(role) > KEY_ROLES.indexOf(one.role)) one.role = role;
  one.units += units;
  const steps = Math.max(1, Math.round(units * STEPS_PER_UNIT));
  // The id is a copy, since a slice of some large text would keep all of that text alive.
  addHit(one.sketch, Math.floor(HELD_KEYS / sketches.length), ` ${value}`.slice(1), second, steps);
}

/** A key that has just flared up has a smaller total than the steady ones. */
const rank = ({ units, seconds }: Entry): number => units + 3 * burstUnits(seconds);

function keyCounts({ sketch: whole, units: _, ...about }: Sketched, most: number, firstSecond: number): KeyCounts {
  const sketch = { ...whole };
  evict(sketch, topRanked(sketch, most, rank));
  const perSecond = (seconds: SparseSeconds): number[] => {
    const dense = toDense(seconds).map((steps) => steps / STEPS_PER_UNIT);
    return dense.slice(firstSecond, dense.findLastIndex(Boolean) + 1);
  };
  const top = Array.from(sketch.entries, ([value, { seconds, missed }]) => ({
    value,
    perSecond: perSecond(seconds),
    missed: missed / STEPS_PER_UNIT,
  }));
  return {
    ...about,
    top,
    ...(sketch.floor > 0 && { floor: sketch.floor / STEPS_PER_UNIT, lost: perSecond(sketch.lost) }),
  };
}

function withoutZeros(this: unknown, _: string, value: unknown): unknown {
  return value === 0 && !Array.isArray(this) ? undefined : value;
}

/** Counts are never left out. Keys are, the lightest first, until the line is short enough. */
export function linesOf(tally: Tally, { id, ...source }: Pick<ProbeLine, 'id' | 'service' | 'region'>): string[] {
  sketchWaiting(tally);
  const { rows } = tally;
  const from = new Date(tally.fromMs);
  const lineAt = (at: number, rest?: Partial<ProbeLine>): string => {
    const head = { format: PROBE_FORMAT, version: PROBE_VERSION, id: at ? `${id}-${at}` : id, ...source, from };
    return JSON.stringify({ ...head, requests: rows.slice(at, at + ROWS_PER_LINE), ...rest }, withoutZeros);
  };
  const sketches = tally.sketches.toSorted((a, b) => b.units - a.units);
  let [most, kept, { unsketchedUnits }] = [LOGGED_KEYS, sketches.length, tally];
  const withKeys = (): string => {
    const keys = sketches.slice(0, kept).map((one) => keyCounts(one, most, from.getUTCSeconds()));
    return lineAt(0, { keys: kept > 0 ? keys : undefined, unsketchedUnits });
  };
  const lines = [withKeys()];
  while (Buffer.byteLength(lines[0]) > LINE_BYTES && (most > 2 || kept > 2)) {
    if (most > 2) most >>= 1;
    else unsketchedUnits += sketches[--kept].units;
    lines[0] = withKeys();
  }
  for (let at = ROWS_PER_LINE; at < rows.length; at += ROWS_PER_LINE) lines.push(lineAt(at));
  return lines;
}
