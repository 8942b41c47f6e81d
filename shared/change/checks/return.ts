// A way back has to serve the traffic and the schedule of whenever it is run. What would not, stays or is raised.

import { peakOf } from '../../base/lists.ts';
import { DAY_MINUTES, DAY_MS, WEEK_MINUTES } from '../../base/time.ts';
import { boundsOver, widestBounds } from '../../capacity/schedule.ts';
import { lastMinutes } from '../../capacity/simulate.ts';
import { liveSchedules } from '../../capacity/targets.ts';
import { surgeTrial } from '../../capacity/trials.ts';
import { recordedRefusedShare, roomFor } from '../../capacity/usage.ts';
import { usualPeakOf } from '../../capacity/usual-peak.ts';
import type { CapacityMode } from '../../formulas/switch-rule.ts';
import { isSameLine } from '../../model/scaling.ts';
import { resourceOf } from '../../model/table.ts';
import type { Amendment, CheckResult, LineLoad, ReturnLoad, SetupChange } from '../change.ts';
import { blocksSwitch } from '../duty.ts';
import { isWorse, quotaUnits, refusedShareOf, startingUnits } from '../play.ts';
import type { ChangeRules } from '../rules.ts';
import type { Slot } from '../setup.ts';
import { floorUnits, lineOf, settingsOf, slotOf, withSlots } from '../setup.ts';
import { FINE_PERIOD_MINUTES } from './advice.ts';

const highest = (bounds: readonly { min: number; max: number }[]): { min: number; max: number } => ({
  min: peakOf(bounds.map(({ min }) => min)),
  max: peakOf(bounds.map(({ max }) => max)),
});

/**
 * The range that was registered is that of one hour of the schedule, and a night's would starve the day. So it gets
 * the week's highest, which the next action corrects. Where an action has just set a lower one, that is left to stand.
 */
function withRangeDue(slot: Slot, now: Slot, { atMs, purpose }: SetupChange<'return'>): Slot {
  const settings = settingsOf(slot);
  const schedules = liveSchedules(settings.schedules, atMs);
  if (!slot.scaling || schedules.length === 0) return slot;
  const week = boundsOver({ ...settings, schedules }, { fromMs: atMs, untilMs: atMs + 7 * DAY_MS });
  const [[due], most] = [week, highest(week)];
  const isLeft = purpose.isAutomatic && now.scaling && (due.min < most.min || due.max < most.max);
  const range = isLeft && now.scaling ? now.scaling.range : { ...slot.scaling.range, ...most };
  return { ...slot, scaling: { ...slot.scaling, range } };
}

const lately = (load: LineLoad, minutes: number): LineLoad => ({ ...load, demand: lastMinutes(load.demand, minutes) });

/** Of the last week or the last day, whichever is worse, so that growth is not averaged away. */
const recentShare = (mode: CapacityMode, slot: Slot, load: LineLoad, rules: ChangeRules): number =>
  peakOf([WEEK_MINUTES, DAY_MINUTES].map((minutes) => refusedShareOf(mode, slot, lately(load, minutes), rules)));

function serves(mode: CapacityMode, slot: Slot, load: ReturnLoad, rules: ChangeRules): boolean {
  const { wasServed, survive, duty, demand, worlds } = load;
  if (mode === 'provisioned' && floorUnits(slot) < (duty?.floor ?? 0)) return false;
  if (wasServed !== undefined) return wasServed;
  const survives = (): boolean =>
    !survive ||
    mode === 'on-demand' ||
    surgeTrial(demand, { ...rules, survive, max: quotaUnits(load, rules) }, worlds.slow)(settingsOf(slot));
  return recentShare(mode, slot, load, rules) <= rules.throttleBudget && survives();
}

function raised(mode: CapacityMode, slot: Slot, now: Slot, load: ReturnLoad, rules: ChangeRules): Slot {
  // Capacity that is paid for every hour is not sized for one odd minute.
  const peak = usualPeakOf(lately(load, WEEK_MINUTES).demand).unitsPerSecond;
  const units = Math.min(quotaUnits(load, rules), Math.max(roomFor(peak), load.duty?.floor ?? 0));
  if (mode === 'on-demand') {
    // While a maximum refuses requests it hides how many are asked, so some of the room that it has been given stays.
    const isHidden = now.units !== null && (load.demand.rates.at(-1) ?? 0) > (slot.maximum ?? 0);
    const room = isHidden ? Math.min(2 * units, widestBounds(settingsOf(now)).max, quotaUnits(load, rules)) : 0;
    return { ...slot, maximum: slot.maximum && Math.max(slot.maximum, units, room) };
  }
  const { scaling } = slot;
  if (!scaling) return { ...slot, units: Math.max(slot.units ?? 0, units) };
  const range = { ...scaling.range, ...highest([scaling.range, { min: units, max: units }]) };
  // The old actions would lower it again.
  return { ...slot, units: range.min, scaling: { ...scaling, range, schedules: [] } };
}

/** A table that is provisioned again starts with enough for any hour, and not with the capacity of some night. */
function started(slot: Slot, load: LineLoad | undefined): Slot {
  if (!slot.scaling) return slot;
  const units = startingUnits(load?.demand ?? { rates: new Float64Array(), startMinute: 0 }, settingsOf(slot));
  return { ...slot, units: Math.max(units, Math.min(slot.units ?? 0, slot.scaling.range.max)) };
}

/** Coarse points hide from a simulation what throttles, and cannot size settings that would not. */
function isTooCoarse({ purpose }: SetupChange<'return'>, { throttleBudget }: ChangeRules): boolean {
  const fellShort = ({ wasServed, usage }: ReturnLoad): boolean =>
    wasServed === false || ((usage && recordedRefusedShare(usage)) ?? 0) > throttleBudget;
  return (purpose.periodMinutes ?? 0) > FINE_PERIOD_MINUTES && purpose.loads.some(fellShort);
}

/** A limit that was lowered today has not been seen to serve a whole day, so it may be why a line ran short. */
function isFreshCut({ after, atMs }: SetupChange<'return'>, load: ReturnLoad): boolean {
  const old = slotOf(after, load);
  const isAtCeiling = (old.units ?? 0) >= settingsOf(old).max;
  return !!load.wasShort && isAtCeiling && atMs - (resourceOf(after.table, load.index)?.cutAtMs ?? 0) < DAY_MS;
}

export function checkReturn(change: SetupChange<'return'>, rules: ChangeRules): CheckResult {
  if (isTooCoarse(change, rules)) return { refusal: { is: 'coarse' } };
  if (change.purpose.loads.some((load) => isFreshCut(change, load))) return { refusal: { is: 'fresh-cut' } };
  const { before, purpose } = change;
  const { mode } = change.after;
  const isSwitch = before.mode !== mode;
  const blocking = purpose.loads.find(
    ({ duty }) => isSwitch && duty?.hold !== 'young' && blocksSwitch(duty?.hold ?? null, mode),
  );
  if (blocking?.duty?.hold) return { refusal: { is: 'held', line: blocking, hold: blocking.duty.hold } };

  const amendments: Amendment[] = [];
  const returned = (old: Slot, now: Slot, load: ReturnLoad | undefined): Slot => {
    if (!load) return old;
    const isHeld = !isSwitch && !!load.duty?.hold;
    if (!isHeld && serves(mode, old, load, rules)) return old;
    const refusedShare = recentShare(mode, old, load, rules);
    const isKept = isHeld || (!isSwitch && !isWorse(recentShare(mode, now, load, rules), refusedShare, rules));
    if (isSameLine(load, old)) amendments.push({ line: load, is: isKept ? 'kept' : 'raised', refusedShare });
    return isKept ? now : raised(mode, old, now, load, rules);
  };
  const after = withSlots(change.after, (old) => {
    const [now, load] = [slotOf(before, old), lineOf(purpose.loads, old)];
    const slot = old === now ? now : returned(old, now, load);
    if (slot === now || mode === 'on-demand') return slot;
    const dated = withRangeDue(slot, now, change);
    return isSwitch ? started(dated, load) : dated;
  });
  const isSame = !isSwitch && after.slots.every((slot) => before.slots.includes(slot));
  return isSame ? { refusal: { is: 'no-change' } } : { after, amendments };
}
