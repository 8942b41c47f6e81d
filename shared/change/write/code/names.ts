// Names for what the code declares, from names that an identifier may not be able to hold.

import { hashText } from '../../../base/hash.ts';
import { OPERATION_WORD } from '../../../model/metrics.ts';
import type { LineKey } from '../../../model/scaling.ts';
import type { Blueprint } from './blueprint.ts';

/** Two of these and a suffix fit the 255 characters of a logical id. */
const LONGEST = 100;

const pascal = (name: string): string =>
  (name.match(/[A-Za-z0-9]+/g) ?? [])
    .map((word) => word[0].toUpperCase() + word.slice(1))
    .join('')
    .slice(0, LONGEST);

export function tableId({ logicalId, name }: Blueprint): string {
  const own = pascal(name);
  // An id starts with a letter, and says what it is.
  return logicalId ?? (/^[A-Z]/.test(own) ? `${own.replace(/Table$/, '')}Table` : `Table${own}`);
}

/** Indexes such as by-status and by_status still get different ids. */
export function lineId(blueprint: Blueprint, { index, operation }: LineKey): string {
  const own = pascal(index ?? '');
  const isShared =
    index !== null && (!own || blueprint.globalIndexes.some(({ name }) => name !== index && pascal(name) === own));
  return `${tableId(blueprint).slice(0, LONGEST)}${own}${isShared ? hashText(index).slice(0, 6) : ''}${OPERATION_WORD[operation]}`;
}

/** Terraform's. Names that differ only in characters that it cannot hold still get different identifiers. */
export function identifier(...parts: string[]): string {
  const name = parts.join('_');
  return /^[A-Za-z_][\w-]*$/.test(name) ? name : `t_${name.replace(/[^\w-]/g, '_')}_${hashText(name).slice(0, 4)}`;
}
