// The load on the busiest value of one key design, judged by the thresholds of a hot key.
import { peakOf } from '../base/lists.ts';
import type { Thresholds } from '../config/schema.ts';
import { keyOfId } from '../heat/key-id.ts';
import { peakSecond, sustainedUnits, toDense } from '../heat/seconds.ts';
import { errorEachSecond, mergeSketches } from '../heat/sketch.ts';
import type { Severity } from '../model/finding.ts';
import { type HeatStore, minutesOf, recordingTotals } from './heat-store.ts';

/** Every rate but `recordedPeakUnitsPerSecond` is multiplied by the study's scale. */
export interface DesignLoad {
  peakUnitsPerSecond: number;
  errorUnitsPerSecond: number;
  recordedPeakUnitsPerSecond: number;
  busiestKey: Record<string, string> | null;
  /** The most that one value carried in `hotSeconds` seconds of a clock minute, which is what makes a key hot. */
  sustainedUnitsPerSecond: number;
  severity: Severity | null;
  /** The worst that the error of the counts leaves room for. */
  possibleSeverity: Severity | null;
}

export function loadOf(store: HeatStore, thresholds: Thresholds, scale: number): DesignLoad {
  const { hotSeconds, warningUnitsPerSecond, criticalUnitsPerSecond } = thresholds;
  let [peak, peakBound, sustained, sustainedBound, busiest] = [0, 0, 0, 0, ''];
  const consider = (id: string, units: number): void => {
    if (units > peak) [peak, busiest] = [units, id];
  };
  for (const [id, entry] of recordingTotals(store)[0].sketch.entries) consider(id, peakSecond(entry.seconds));
  for (const [, windows] of minutesOf(store)) {
    const sketch = mergeSketches(windows.map(({ tracked }) => tracked[0].sketch));
    const lostEachSecond = errorEachSecond(sketch);
    const lost = peakOf(lostEachSecond);
    peakBound = Math.max(peakBound, lost);
    sustainedBound = Math.max(sustainedBound, sustainedUnits(lostEachSecond, hotSeconds));
    for (const [id, entry] of sketch.entries) {
      consider(id, peakSecond(entry.seconds));
      const bound = peakSecond(entry.seconds) + Math.min(lost, entry.missed);
      peakBound = Math.max(peakBound, bound);
      // Most values are too small or too brief to matter, and spelling out their minute would cost the most.
      if (bound <= sustained || (entry.missed === 0 && entry.seconds.length < hotSeconds)) continue;
      const [units, errors] = [toDense(entry.seconds), errorEachSecond(sketch, entry)];
      const atMost = units.map((seen, second) => seen + errors[second]);
      sustained = Math.max(sustained, sustainedUnits(units, hotSeconds));
      sustainedBound = Math.max(sustainedBound, sustainedUnits(atMost, hotSeconds));
    }
  }
  // Rounding to six places keeps 1.1 x 100 from becoming 110.00000000000001.
  const scaled = (units: number): number => Math.round(units * scale * 1e6) / 1e6;
  const severityAt = (units: number): Severity | null =>
    scaled(units) >= criticalUnitsPerSecond ? 'critical' : scaled(units) >= warningUnitsPerSecond ? 'warning' : null;
  return {
    peakUnitsPerSecond: scaled(peak),
    errorUnitsPerSecond: scaled(Math.max(0, peakBound - peak)),
    recordedPeakUnitsPerSecond: peak,
    busiestKey: peak > 0 ? keyOfId(store.tracks[0].attributes, busiest) : null,
    sustainedUnitsPerSecond: scaled(sustained),
    severity: severityAt(sustained),
    possibleSeverity: severityAt(sustainedBound),
  };
}
