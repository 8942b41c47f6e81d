// The advisor's input, and its capacity lines with their prices.

import { meanOf, sum } from '../base/lists.ts';
import { DAY_MINUTES, HOUR_MS, WEEK_MINUTES } from '../base/time.ts';
import { ceilingOf, isProvisioned } from '../capacity/control.ts';
import { type Line, type Replica, type TableHistory, throttledWithin } from '../capacity/line.ts';
import type { Present } from '../capacity/present.ts';
import { minutesWithin } from '../capacity/record.ts';
import { type Shift, shiftOf } from '../capacity/shift.ts';
import { lastMinutes, shareAbove, simulate } from '../capacity/simulate.ts';
import type { Spike } from '../capacity/spikes.ts';
import { recordedRefusedShare } from '../capacity/usage.ts';
import type { ChangeRules } from '../change/rules.ts';
import { type Setup, setupOf } from '../change/setup.ts';
import type { Config } from '../config/schema.ts';
import { ownerOf } from '../descriptions/owner.ts';
import { onDemandMonthlyUsd, type Prices } from '../formulas/prices.ts';
import type { ModeSwitch } from '../formulas/switch-rule.ts';
import type { Headroom, Recovery, Statement } from '../model/bill.ts';
import type { DesignChange } from '../model/saving.ts';
import { fixedCapacity } from '../model/scaling.ts';
import { type Cost, type Costed, capacityUsd } from './costed.ts';

/** A partition key's share of the writes of a table or GSI, from a recording or the stack's summaries. */
export interface KeyShare {
  index: string | null;
  key: Record<string, string>;
  share: number;
}

export interface AdviceInput extends TableHistory {
  name: string;
  region: string;
  replicas: readonly Replica[];
  switches: readonly ModeSwitch[];
  /** Absent or null when they were not read. */
  tags?: Record<string, string> | null;
  /** Absent when its keys are unknown. */
  keyShares?: readonly KeyShare[];
  /** From a recording, in the order in which their savings are counted. */
  designChanges?: readonly DesignChange[];
  recovery?: Recovery;
  /** Of those of its Regions for which Cost Explorer was read. */
  statements?: readonly Statement[];
  /** Absent when the account's commitments were not read, in any of the table's Regions. */
  headroom?: Headroom;
  /** The spikes in its cost that no saving may rest on. */
  runaways?: readonly Spike[];
}

export interface Current extends Costed {
  /** The refused share that is certain enough to advise paying more. */
  shortfall: number;
}

export interface PricedLine extends Line {
  region: string;
  /** One for each Region that pays for this capacity. */
  prices: Prices[];
  onDemand: Cost;
  /** The mean rate that on-demand is priced at, where that leaves a runaway out. */
  billedRate?: number;
  shift: Shift | null;
  /** Null unless the table is provisioned. */
  current: Current | null;
}

/** A table under review, with its lines priced. */
export interface Study {
  input: AdviceInput;
  config: Config;
  /** Of the table's own Region, then of those replicas that have any. */
  prices: Prices[];
  lines: PricedLine[];
}

/**
 * The simulator errs towards throttling, so it cannot overrule a history that shows less, unless even the maximum
 * would refuse last week's traffic. Nor does an old load count for which the capacity was raised at the time.
 */
function shortfallOf({ demand, usage, record, control, present, worlds }: Line): number {
  const ceiling = ceilingOf(control);
  if (!usage || !present) return 0;
  const since = (minutes: number): number | null =>
    recordedRefusedShare(usage, Math.max(0, usage.rates.length - minutes));
  // Older throttling may have been cured by settings that cannot be simulated.
  if (ceiling === null) return since(WEEK_MINUTES) ?? 0;
  const atMaximum = simulate(lastMinutes(demand, WEEK_MINUTES), fixedCapacity(ceiling)).refusedShare;
  if (present.basis === 'measured') return Math.max(atMaximum, since(WEEK_MINUTES) ?? 0);
  const minutes = Math.max(WEEK_MINUTES, minutesWithin(record, ceiling));
  const simulated = simulate(lastMinutes(demand, minutes), present.settings, { world: worlds.usual }).refusedShare;
  return Math.max(atMaximum, Math.min(simulated, since(minutes) ?? 1));
}

function latestCapacity({ demand, record, worlds, control }: Line, present: Present, shift: Shift | null): number {
  // Whatever moved it in the past may have stopped.
  if (control.kind === 'external' && record)
    return meanOf(record.levels.subarray(-(shift?.minutes ?? DAY_MINUTES / 4)));
  if (!shift || present.basis === 'described') return present.meanCapacity;
  return present.basis === 'measured' && record
    ? meanOf(record.levels.subarray(-shift.minutes))
    : simulate(lastMinutes(demand, shift.minutes), present.settings, { world: worlds.usual }).meanCapacity;
}

function currentOf(line: Line, prices: Prices[], shift: Shift | null): Current | null {
  const { present, control, usage, demand, worlds, check } = line;
  if (!present || !isProvisioned(control)) return null;
  const isThrottling = throttledWithin(line, HOUR_MS);
  const isRecordBetter =
    isThrottling || control.kind === 'external' || present.basis === 'measured' || check?.throttlesAgree === false;
  const recorded = usage && isRecordBetter ? recordedRefusedShare(usage, check?.fromMinute) : null;
  const simulated = (): number =>
    control.kind === 'external' ? 0 : simulate(demand, present.settings, { world: worlds.usual }).refusedShare;
  return {
    settings: control.settings,
    meanCapacity: present.meanCapacity,
    monthlyUsd: capacityUsd({ ...line, prices }, present.meanCapacity),
    lastWeekUsd: capacityUsd({ ...line, prices }, present.lastWeekCapacity),
    latestUsd: capacityUsd({ ...line, prices }, latestCapacity(line, present, shift)),
    refusedShare: recorded ?? simulated(),
    shortfall: shortfallOf(line),
  };
}

/** `regional` holds the prices of the table's own Region, then of its replicas. */
export function priced(line: Line, regional: Prices[]): PricedLine {
  const { operation, replica, usage, meanRates, control, demand } = line;
  const region = replica ?? regional[0].region;
  const prices = operation === 'write' ? regional : regional.filter((one) => one.region === region);
  // Unknown traffic is priced at its worst, all of today's capacity, so that it cannot make on-demand look cheap.
  const worstRate = isProvisioned(control) ? control.units : 0;
  // What its own maximum refuses is not billed.
  const billed = control.kind === 'on-demand' && control.max ? 1 - shareAbove(demand.rates, control.max) : 1;
  const monthlyUsd =
    billed * sum(prices.map((one, i) => onDemandMonthlyUsd(one, operation, usage ? meanRates[i] : worstRate)));
  const lastWeekShare = usage ? meanOf(demand.rates.subarray(-WEEK_MINUTES)) / (meanOf(demand.rates) || 1) : 1;
  const shift = usage && shiftOf(demand);
  const latestUsd = shift ? (monthlyUsd * shift.rate) / shift.usualRate : monthlyUsd;
  const onDemand = { monthlyUsd, lastWeekUsd: monthlyUsd * lastWeekShare, latestUsd };
  return { ...line, region, prices, onDemand, shift, current: currentOf(line, prices, shift) };
}

/** Null unless the table was described. */
export const setupOfInput = ({ name, region, info, span, tags, ...scaled }: AdviceInput): Setup | null =>
  info && { ...setupOf({ ...info, name, region }, scaled, span.untilMs), owner: ownerOf(tags) };

/** Whether CloudWatch shows today's capacity serving the line. Only a simulation can say that of on-demand. */
export const isServedToday = (line: PricedLine, { throttleBudget }: ChangeRules): boolean | undefined =>
  line.current ? line.current.shortfall <= throttleBudget && !throttledWithin(line, HOUR_MS, 'provisioned') : undefined;
