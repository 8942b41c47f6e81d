// Reserved capacity and Savings Plans that an account already holds. Its tables share them, and so share what is spare.

import type { Charge } from '../advice/charges.ts';
import { forfeitUsd, headroomAfter, inPool, reservableUnitsOf, throughputUsd, totalUsd } from '../advice/charges.ts';
import { compareText, groupBy, sum } from '../base/lists.ts';
import type { Outlay } from '../costs/savings.ts';
import { HOURS_PER_MONTH } from '../formulas/prices.ts';
import { OPERATIONS } from '../formulas/units.ts';
import type { Headroom, Reservable, Statement } from '../model/bill.ts';
import { savedUsd } from '../model/saving.ts';
import type { FleetAdvice } from './member.ts';
export const reservedUnits = ({ bought, covered }: Reservable): number => Math.max(bought, covered);

/** `today` is what the account's scanned tables are charged, which is fresher than the statements but may be only a part. */
export function headroomOf(statements: readonly Statement[], today: readonly Charge[] = []): Headroom {
  const held = statements
    .flatMap(({ region, reservable }) =>
      OPERATIONS.map((operation) => ({ region, operation, ...reservable[operation] })),
    )
    .filter((pool) => reservedUnits(pool) > 0)
    .map((pool) => ({ ...pool, own: inPool(today, pool), reserved: reservedUnits(pool) }));
  const reservedUsd = sum(
    held.map(({ own, reserved }) => totalUsd(own) * Math.min(1, reserved / reservableUnitsOf(own))),
  );
  const [coveredUsd, uncoveredUsd] = (['coveredHourlyUsd', 'uncoveredHourlyUsd'] as const).map(
    (field) => HOURS_PER_MONTH * sum(statements.map(({ planned }) => planned[field])),
  );
  return {
    pools: held.map(({ region, operation, provisioned, own, reserved }) => ({
      ...{ region, operation },
      units: Math.max(0, Math.max(provisioned, reservableUnitsOf(own)) - reserved),
    })),
    planMonthlyUsd: coveredUsd > 0 ? Math.max(0, uncoveredUsd, throughputUsd(today) - reservedUsd - coveredUsd) : null,
  };
}

export const isPrepaid = ({ pools, planMonthlyUsd }: Headroom): boolean => pools.length > 0 || planMonthlyUsd !== null;

export interface Stated {
  advice: FleetAdvice;
  /** Of those of its Regions for which Cost Explorer was read. */
  statements: readonly Statement[];
}

/** The latest of each account and Region. */
export function statementsOf(members: readonly Stated[]): Statement[] {
  const all = members
    .toSorted((a, b) => compareText(b.advice.evidence.now, a.advice.evidence.now))
    .flatMap(({ statements }) => statements);
  return [...groupBy(all, ({ account, region }) => `${account} ${region}`).values()].map(([latest]) => latest);
}

/** A table that was advised as if nothing were prepaid. */
export interface Prepayer<Self> extends Stated {
  outlay: Outlay;
  /** Advises it again. It is there if a commitment covers one of its Regions. */
  within?: (headroom: Headroom) => Self;
}

/** The largest savings get what is spare. A table whose change would go beyond that is advised again on what is left. */
export function withinPrepaid<T extends Prepayer<T>>(members: readonly T[]): T[] {
  const settled = new Map<T, T>();
  for (const own of groupBy(members, ({ advice }) => advice.account).values()) {
    const statements = statementsOf(own);
    let headroom = headroomOf(
      statements,
      own.flatMap(({ outlay }) => outlay.today),
    );
    // A plan moves between Regions, so even a table that it does not cover today takes from what is spare.
    const inTurn = own.toSorted(
      (a, b) =>
        Number(!!a.within) - Number(!!b.within) ||
        savedUsd(b.advice.savings) - savedUsd(a.advice.savings) ||
        compareText(a.advice.name, b.advice.name) ||
        compareText(a.advice.region, b.advice.region),
    );
    for (const member of inTurn) {
      const isBeyond = forfeitUsd(member.outlay.today, member.outlay.least, headroom) > 0;
      const advised = (isBeyond && member.within?.(headroom)) || member;
      headroom = headroomAfter(advised.outlay.today, advised.outlay.least, headroom);
      settled.set(member, advised);
    }
  }
  return members.map((member) => settled.get(member) ?? member);
}
