// Where one record's units would land if the table, or one of its GSIs, had another partition key.

import { unique } from '../base/lists.ts';
import type { Item } from '../formulas/attribute.ts';
import { type Image, type IndexWrite, imageOf, indexWrites, isIndexed } from '../formulas/write-cost.ts';
import type { Change } from '../heat/change.ts';
import type { Layout } from '../heat/layout.ts';
import type { Load } from '../heat/load.ts';

export interface Traffic {
  /** The latest image that the table or index holds. */
  item: Item;
  landingsUnder: (attributes: string[]) => IndexWrite[];
}

function unchanging({ newImage, oldImage, keys }: Change, units: number): Traffic | null {
  const item = newImage ?? oldImage ?? keys;
  return units > 0 ? { item, landingsUnder: () => [{ item, units }] } : null;
}

export const tableTraffic = (change: Change, load: Load): Traffic | null => unchanging(change, load.partitionUnits);

/**
 * An update that changes an index's key is a delete under the old value and a put under the new, so each design has
 * its own cost. The index is taken to hold the same items as today, with the same attributes.
 */
export function indexTraffic({ indexes }: Layout, position: number, change: Change, load: Load): Traffic | null {
  if (change.isExpiry || load.missing !== 'nothing') return unchanging(change, load.indexUnits[position]);
  const index = indexes[position];
  const held = (image: Image | undefined): Image | undefined => (isIndexed(index, image) ? image : undefined);
  const [before, after] = [held(imageOf(change.oldImage)), held(imageOf(change.newImage))];
  const item = (after ?? before)?.item;
  if (!item) return null;
  const layoutUnder = (attributes: string[]) => ({
    keys: [...attributes, ...index.schema.sortKey],
    projected: index.projected && unique([...index.projected, ...attributes]),
  });
  return { item, landingsUnder: (attributes) => indexWrites(layoutUnder(attributes), before, after) };
}
