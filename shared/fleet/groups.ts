// Whose a table is, when a fleet is added up by account, Region or team.

import { compareText, groupBy, unique } from '../base/lists.ts';
import type { FleetAdvice } from './member.ts';
import { regionsOf } from './member.ts';
export type GroupBy = { by: 'account' | 'region' } | { by: 'tag'; tag: string };

export interface GroupKey {
  /** An account's number, a Region or a tag's value. Null is for the tables that have none. */
  key: string | null;
  /** Whether null stands for what was not read, and not for a tag that is absent. */
  isUnknown: boolean;
}

export const tagOf = ({ tags }: Pick<FleetAdvice, 'tags'>, name: string): string | null =>
  tags && Object.hasOwn(tags, name) ? tags[name] : null;

export const tagNamesOf = (all: readonly Pick<FleetAdvice, 'tags'>[]): string[] =>
  unique(all.flatMap(({ tags }) => Object.keys(tags ?? {}))).sort(compareText);

function keysOfTable(advice: FleetAdvice, grouping: GroupBy): GroupKey[] {
  if (grouping.by === 'tag') return [{ key: tagOf(advice, grouping.tag), isUnknown: advice.tags === null }];
  if (grouping.by === 'account') return [{ key: advice.account, isUnknown: advice.account === null }];
  return regionsOf(advice).map((region) => ({ key: region, isUnknown: false }));
}

/** `region` is set when only that part of each table counts: a global table is in each of its Regions. */
export function groupsOf(all: readonly FleetAdvice[], grouping: GroupBy) {
  const parts = all.flatMap((advice) => keysOfTable(advice, grouping).map((key) => ({ ...key, advice })));
  return [...groupBy(parts, ({ key, isUnknown }) => JSON.stringify([key, isUnknown])).values()]
    .map((same) => ({
      ...{ key: same[0].key, isUnknown: same[0].isUnknown, region: grouping.by === 'region' ? same[0].key : null },
      members: same.map(({ advice }) => advice),
    }))
    .sort((a, b) => compareText(a.key ?? '', b.key ?? ''));
}
