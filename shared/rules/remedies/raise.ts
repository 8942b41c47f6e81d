// The emergency steps that add capacity, each with its price and its way back.

import { groupBy, meanOf, peakOf } from '../../base/lists.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { quotaEvidence } from '../../capacity/quota.ts';
import { widestBounds } from '../../capacity/schedule.ts';
import { believedDemand, roomFor } from '../../capacity/usage.ts';
import type { LineLoad } from '../../change/change.ts';
import { type Gated, gate, isPassed } from '../../change/gate.ts';
import { steadyLoad } from '../../change/play.ts';
import type { Setup, Slot } from '../../change/setup.ts';
import {
  floorUnits,
  keepingWarm,
  lineOf,
  onDemandSetup,
  settingsOf,
  setupOf,
  sharing,
  slotOf,
  withLines,
  withSlots,
} from '../../change/setup.ts';
import { inTurn } from '../../model/command.ts';
import type { Remedy, Runnable } from '../../model/finding.ts';
import { consumedRates } from '../../model/metrics.ts';
import type { LineKey } from '../../model/scaling.ts';
import { resourceOf } from '../../model/table.ts';
import type { Evidence } from '../rule.ts';
import { type Move, raises } from './raise-words.ts';
export interface Shortfall extends LineKey {
  /** Served units, plus what the refused requests would have taken. */
  demandPerSecond: number;
  /** Null when the consumption is unknown. */
  servedPerSecond: number | null;
  /** What it served before the trouble, and so will have to serve after it. Null when that was not seen. */
  calmPerSecond: number | null;
  /** It throttled at the limit that it has today, which is then too low whatever the minute's mean says. */
  isAtLimit: boolean;
}

/** CloudWatch runs some minutes late, so throttling this recent may still be going on. */
const ONGOING_MS = 10 * MINUTE_MS;

/** Whether throttling that lasted until `untilMs` met today's limit, and not a lower one that has been raised since. */
export function metTodaysLimit({ lines = [], span, nowMs }: Evidence, line: LineKey, untilMs: number): boolean {
  const { control, record } = lineOf(lines, line) ?? {};
  const unitsThen = record?.levels[Math.floor((untilMs - span.fromMs) / MINUTE_MS) - 1];
  return untilMs > nowMs - ONGOING_MS || (control?.kind === 'fixed' && (unitsThen ?? control.units) >= control.units);
}

export const setupNow = ({ table, info, nowMs, ...scaled }: Evidence): Setup | null =>
  info && setupOf({ ...info, name: table.name, region: table.region ?? info.region }, scaled, nowMs);

function loadAt(
  { info, quotas, replicas = [], nowMs }: Evidence,
  shortfall: Shortfall,
  unitsPerSecond: number,
): LineLoad {
  const { index, operation, servedPerSecond } = shortfall;
  const resource = resourceOf(info, index);
  const provisioned = resource?.provisioned?.[operation] ?? 0;
  const quota = quotaEvidence(operation, {
    // Writes, and on-demand's maximum, are set once for every Region.
    quotas: [quotas, ...(operation === 'write' || !provisioned ? replicas.map((one) => one.quotas) : [])],
    resource,
    provisioned,
    served: Float64Array.of(servedPerSecond ?? 0),
  });
  return steadyLoad({ index, operation, replica: null }, unitsPerSecond, quota, nowMs);
}

const believed = ({ demandPerSecond, servedPerSecond }: Shortfall): number =>
  believedDemand(demandPerSecond, servedPerSecond || demandPerSecond);

/** The lines that are not short, as far as their traffic was read. They have a part in the price of a switch. */
const othersOf = ({ metrics, span }: Evidence, today: Setup, shortfalls: readonly Shortfall[]): Shortfall[] =>
  today.slots
    .filter((slot) => !slot.replica && !lineOf(shortfalls, slot))
    .flatMap(({ index, operation }) => {
      const rates = consumedRates(metrics, index, operation, span);
      if (!rates) return [];
      const rate = meanOf(rates.subarray(-60));
      const load = { demandPerSecond: rate, servedPerSecond: rate, calmPerSecond: peakOf(rates) };
      return { index, operation, replica: null, ...load, isAtLimit: false };
    });

/** The worst of each line that the table has. */
export const worstShortfalls = ({ info }: Evidence, all: readonly Shortfall[]): Shortfall[] =>
  [...groupBy(all, ({ index, operation }) => `${index} ${operation}`).values()]
    .map((same) => ({
      ...same.reduce((a, b) => (b.demandPerSecond > a.demandPerSecond ? b : a)),
      isAtLimit: same.some(({ isAtLimit }) => isAtLimit),
    }))
    .filter(({ index }) => !info || resourceOf(info, index));

/** `step` has the gate's commands, price and way back. */
type Raise = { gated: Gated; step: Runnable };

/** Puts an emergency change, and the way back from it, through the gate. */
export function raiseTo(context: Evidence, today: Setup, after: Setup, shortfalls: readonly Shortfall[]): Raise {
  const { rules, nowMs: atMs } = context;
  const all = [...shortfalls, ...othersOf(context, today, shortfalls)];
  const strains = all.map((one) => ({ ...loadAt(context, one, believed(one)), servedPerSecond: one.servedPerSecond }));
  const gated = gate({ before: today, after, atMs, purpose: { is: 'emergency', strains } }, rules);
  if (!isPassed(gated)) return { gated, step: {} };
  const loads = all.flatMap((one) =>
    one.calmPerSecond === null
      ? []
      : { ...loadAt(context, one, one.calmPerSecond), wasShort: shortfalls.includes(one) },
  );
  const old = keepingWarm(today, gated.after);
  // The switch rule decides when a switch can be undone. Without a calm time before it, the load is not known to pass.
  const back =
    after.mode === today.mode && shortfalls.every((one) => one.calmPerSecond !== null)
      ? gate({ before: gated.after, after: old, atMs, purpose: { is: 'return', loads } }, rules)
      : null;
  const step = {
    command: inTurn(gated.commands),
    ...(isPassed(back) && { wayBack: inTurn(back.commands) }),
    ...(gated.price?.monthlyUsd ? { addsMonthlyUsd: gated.price.monthlyUsd } : {}),
  };
  return { gated, step };
}

const { now } = raises;

function moveOf(from: Slot, to: Slot): Move[] {
  const [was, range, line] = [from.scaling?.range, to.scaling?.range, { index: from.index, operation: from.operation }];
  if (to.maximum !== from.maximum) return [{ ...line, maximum: [from.maximum, to.maximum] }];
  if (!was || !range) return to.units === from.units ? [] : [{ ...line, units: [from.units, to.units] }];
  const bounds: Partial<Move> = {
    ...(range.min !== was.min && { min: [was.min, range.min] }),
    ...(range.max > was.max && { max: [was.max, range.max] }),
  };
  return bounds.min || bounds.max ? [{ ...line, ...bounds }] : [];
}

/** One step for all that is short, since AWS takes one update at a time and sets reads and writes together. */
export function raiseStep(
  context: Evidence,
  today: Setup,
  shortfalls: readonly Shortfall[],
  edit: (shortfall: Shortfall, slot: Slot) => Partial<Slot>,
): Remedy {
  const { gated, step } = raiseTo(context, today, withLines(today, shortfalls, edit), shortfalls);
  if (!isPassed(gated)) {
    const { refusal } = gated;
    if (refusal.is === 'beyond-quota') return now('at-quota', refusal.line.operation);
    return now(refusal.is === 'not-active' ? 'not-active' : 'await-settings');
  }
  const moves = shortfalls.map((line) => [slotOf(today, line), slotOf(gated.after, line)]);
  const facts = {
    moves: moves.flatMap(([from, to]) => moveOf(from, to)),
    isMaximum: moves.every(([from, to]) => floorUnits(from) === floorUnits(to)),
    monthlyUsd: gated.price?.monthlyUsd ?? null,
    limits: gated.amendments.map(({ is }) => is),
  };
  return { ...now('raise', facts), ...step };
}

/** After a cut, what was served before it says more of the demand than the refusals do. */
const wantedUnits = ({ demandPerSecond, isAtLimit, calmPerSecond }: Shortfall, current: number | null): number =>
  roomFor(Math.max(demandPerSecond, isAtLimit ? Math.max(current ?? 0, calmPerSecond ?? 0) : 0));

/** Auto scaling would undo a plain update, but does not act on a GSI that is building. */
export function raiseCapacity(context: Evidence, all: readonly Shortfall[]): Remedy {
  const [today, shortfalls] = [setupNow(context), worstShortfalls(context, all)];
  if (today?.mode === 'on-demand') return now('on-demand-already');
  if (!today) {
    const guess = (one: Shortfall) => ({ index: one.index, operation: one.operation, units: roomFor(believed(one)) });
    return now('raise-to-about', shortfalls.map(guess));
  }
  return raiseStep(context, today, shortfalls, (shortfall, { units, scaling, index }) => {
    const wanted = wantedUnits(shortfall, units);
    if (!scaling) return { units: wanted };
    const range = { min: wanted, max: Math.max(scaling.range.max, wanted) };
    return {
      scaling: { ...scaling, range },
      ...(resourceOf(today.table, index)?.state === 'building' && { units: wanted }),
    };
  });
}

export function raiseMaximum(context: Evidence, all: readonly Shortfall[]): Remedy {
  const today = setupNow(context);
  if (!today) return now('raise-maximum');
  const capped = worstShortfalls(context, all).filter(
    (one) => today.mode === 'on-demand' && slotOf(today, one).maximum,
  );
  return capped.length > 0
    ? raiseStep(context, today, capped, (shortfall, { maximum }) => ({ maximum: wantedUnits(shortfall, maximum) }))
    : now('maximum-gone');
}

/** A scaling maximum is a cap on cost, and becomes the on-demand maximum. */
export function switchToOnDemand(context: Evidence, today: Setup, all: readonly Shortfall[]): Raise {
  const shortfalls = worstShortfalls(context, all);
  const maximumOf = (slot: Slot): number | null => {
    const peers = sharing(today.slots, slot);
    const ceiling = peakOf(peers.map((peer) => widestBounds(settingsOf(peer)).max));
    const shortfall = lineOf(shortfalls, { ...slot, replica: null });
    const needed = shortfall && shortfall.demandPerSecond > ceiling ? roomFor(believed(shortfall)) : 0;
    return context.rules.keepMaximum !== false && peers.some(({ scaling }) => scaling)
      ? Math.max(ceiling, needed)
      : null;
  };
  // The targets are left for the way back.
  const after = withSlots(onDemandSetup(today, maximumOf), (slot) => ({
    ...slot,
    scaling: slotOf(today, slot).scaling,
  }));
  return raiseTo(context, today, after, shortfalls);
}
