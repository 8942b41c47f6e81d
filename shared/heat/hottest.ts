import { peakOf } from '../base/lists.ts';
import { peakSecond } from './seconds.ts';
import type { TrackedSketch } from './window.ts';

export const HOTTEST_KEY_METRIC = 'HottestKeyWriteUnitsPerSecond';

/** The busiest second of any key, hot or not. A candidate is left out, since it may be no key at all. */
export const hottestUnits = (all: readonly TrackedSketch[]): number =>
  peakOf(
    all
      .filter(({ track }) => track.scope !== 'candidate')
      .flatMap(({ sketch }) => Array.from(sketch.entries.values(), ({ seconds }) => peakSecond(seconds))),
  );
