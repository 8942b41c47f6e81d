// One candidate partition key, and the load that it would have carried.

import { hashBucket } from '../base/hash.ts';
import { peakOf } from '../base/lists.ts';
import { attributeOf, type Item, keyText, sameValue } from '../formulas/attribute.ts';
import type { IndexWrite } from '../formulas/write-cost.ts';
import type { Change } from '../heat/change.ts';
import { joinId, keyOfId, type Labeller } from '../heat/key-id.ts';
import { peakSecond } from '../heat/seconds.ts';
import { errorEachSecond, mergeSketches } from '../heat/sketch.ts';
import { emptyStore, type HeatStore, minutesOf, recordingTotals, storeLoad } from './heat-store.ts';
import { addNew, emptyHashSet, type HashSet } from './seen.ts';

export const MAX_DISTINCT = 500_000;
const MAX_KEY_LENGTH = 2048;

export interface Design {
  attributes: string[];
  suffixes: number;
  store: HeatStore;
  distinct: HashSet;
  units: number;
  writes: number;
  /** Updates that changed its value. */
  moves: number;
}

export interface DesignResult {
  name: string;
  attributes: string[];
  suffixes: number;
  distinctValues: number;
  isDistinctCapped: boolean;
  /** The heaviest value's share of the units. */
  topShare: number;
  /** The share of writes whose item has it. */
  coverage: number;
  peakUnitsPerSecond: number;
  errorUnitsPerSecond: number;
  busiestKey: Record<string, string> | null;
  drawbacks: string[];
  readCost: string[];
}

/** The track is an index's, since another key's load would arrive over all of today's shards. */
export const newDesign = (attributes: string[], suffixes = 1): Design => ({
  attributes,
  suffixes,
  store: emptyStore(
    [{ scope: 'index', index: null, attributes: suffixes > 1 ? ['suffix', ...attributes] : attributes }],
    60,
  ),
  distinct: emptyHashSet(),
  units: 0,
  writes: 0,
  moves: 0,
});

interface Write {
  /** The latest image, which says whether the design can hold the item. */
  item: Item;
  change: Change;
  /** Where the units would land under this design. */
  landings: IndexWrite[];
  /** What a suffix is worked out from. */
  spreadBy: string;
}

function idOf({ attributes, suffixes }: Design, item: Item, spreadBy: string, label: Labeller): string | undefined {
  const values = attributes.map((name) => keyText(attributeOf(item, name)));
  if (!values.every((value): value is string => !!value && value.length <= MAX_KEY_LENGTH)) return undefined;
  const labels = [...(suffixes > 1 ? [`${hashBucket(spreadBy, suffixes)}`] : []), ...values.map(label)];
  return labels.reduceRight((rest, first) => joinId(first, rest));
}

export function addWrite(design: Design, { item, change, landings, spreadBy }: Write, label: Labeller): void {
  const latest = idOf(design, item, spreadBy, label);
  const see = (id: string): unknown => design.distinct.size < MAX_DISTINCT && addNew(design.distinct, [id]);
  if (latest !== undefined) {
    design.writes++;
    see(latest);
  }
  const { oldImage, newImage } = change;
  if (
    oldImage &&
    newImage &&
    design.attributes.some((name) => !sameValue(attributeOf(oldImage, name), attributeOf(newImage, name)))
  )
    design.moves++;
  for (const { item: landed, units } of landings) {
    const id = landed === item ? latest : idOf(design, landed, spreadBy, label);
    if (id === undefined) continue;
    if (id !== latest) see(id);
    design.units += units;
    storeLoad(
      design.store,
      { partitionUnits: units, hits: [{ track: 0, id, units, sort: undefined }] },
      change.atMs,
      null,
    );
  }
}

export function peakOfDesign({
  store,
}: Design): Pick<DesignResult, 'peakUnitsPerSecond' | 'errorUnitsPerSecond' | 'busiestKey'> {
  let [peak, bound, busiest] = [0, 0, ''];
  const consider = (id: string, units: number): void => {
    if (units > peak) [peak, busiest] = [units, id];
  };
  for (const [id, entry] of recordingTotals(store)[0].sketch.entries) consider(id, peakSecond(entry.seconds));
  for (const [, windows] of minutesOf(store)) {
    const sketch = mergeSketches(windows.map(({ tracked }) => tracked[0].sketch));
    const lost = peakOf(errorEachSecond(sketch));
    bound = Math.max(bound, lost);
    for (const [id, entry] of sketch.entries) {
      consider(id, peakSecond(entry.seconds));
      bound = Math.max(bound, peakSecond(entry.seconds) + Math.min(lost, entry.missed));
    }
  }
  return {
    peakUnitsPerSecond: peak,
    errorUnitsPerSecond: Math.max(0, bound - peak),
    busiestKey: peak > 0 ? keyOfId(store.tracks[0].attributes, busiest) : null,
  };
}
