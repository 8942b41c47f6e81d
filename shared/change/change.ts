// A change is a table's settings before and after, when, and what it is for. Its purpose holds the traffic to try it on.

import type { Line } from '../capacity/line.ts';
import type { LineKey } from '../model/scaling.ts';
import type { Duty, Hold } from './duty.ts';
import type { Setup } from './setup.ts';
/** The traffic that one line will meet. */
export type LineLoad = LineKey & Pick<Line, 'demand' | 'worlds' | 'quota'>;

export interface Strain extends LineLoad {
  /** Null when the consumption is unknown. */
  servedPerSecond: number | null;
}

export interface ReturnLoad extends LineLoad {
  /** What CloudWatch showed of the very settings that are gone back to. It outranks a simulation. */
  wasServed?: boolean;
  /** The sudden multiple that they have to survive, if the traffic is not what they were set for. */
  survive?: number;
  duty?: Duty;
  /** What CloudWatch recorded of it, where that was read. */
  usage?: Line['usage'];
  /** The change that is undone was made because it ran short. */
  wasShort?: boolean;
}

export type Purpose =
  /** To save money or, with `isRepair`, to end a fault whatever it costs. */
  | { is: 'advice'; lines: readonly Line[]; isRepair: boolean; periodMinutes: number }
  /** To stop an on-demand table's cost from growing further. */
  | { is: 'ceiling'; lines: readonly Line[]; periodMinutes: number }
  /** To pay the other table class's prices for the same capacity. */
  | { is: 'class'; lines: readonly LineLoad[] }
  | { is: 'emergency'; strains: readonly Strain[] }
  | { is: 'preparation'; loads: readonly LineLoad[] }
  /** With `isAutomatic`, a scheduled action has restored the bounds by then, and the commands tidy up. */
  | { is: 'return'; loads: readonly ReturnLoad[]; isAutomatic?: boolean; periodMinutes?: number };

export interface SetupChange<Of extends Purpose['is'] = Purpose['is']> {
  before: Setup;
  after: Setup;
  /** The earliest that it runs. */
  atMs: number;
  purpose: Extract<Purpose, { is: Of }>;
}

export type Refusal =
  | { is: 'not-active' | 'no-change' | 'coarse' | 'fresh-cut' }
  | { is: 'held'; line: LineKey; hold: Hold }
  | { is: 'refuses-more' | 'no-margin' | 'lifts-cap' | 'beyond-quota'; line: LineKey };

export type Refused = { refusal: Refusal };

/** Where a check has departed from what was proposed, and why. */
export interface Amendment {
  line: LineKey;
  is: 'bounded' | 'at-quota' | 'kept' | 'raised';
  /** For a return, what the old settings would have refused. */
  refusedShare?: number;
}

export type CheckResult = { after: Setup; amendments: Amendment[] } | Refused;

export const loadsOf = (purpose: Purpose): readonly LineLoad[] =>
  'lines' in purpose ? purpose.lines : purpose.is === 'emergency' ? purpose.strains : purpose.loads;
