// The account's quota on provisioned capacity, which tables that are each within it can pass together.

import { groupBy, sum } from '../../base/lists.ts';
import { OPERATIONS, type Operation } from '../../formulas/units.ts';
import type { Advice } from '../advice.ts';
import { accountQuotaText } from '../words/event.ts';
import { stepJson } from './event.ts';
import type { EventPlan } from './result.ts';
import { quotaStep } from './runbook.ts';

const unitsDuring = (event: EventPlan, advice: Advice, operation: Operation): number =>
  advice.event && advice.event.from < event.until && event.from < advice.event.until
    ? advice.event.provisionedUnits[operation]
    : sum(
        advice.working
          .filter((line) => line.operation === operation && line.region === advice.region)
          .map(({ current }) => current?.meanCapacity ?? 0),
      );

function withinQuota<One extends Advice>(advice: One, neighbours: readonly Advice[], accountQuota: number): One {
  const { event } = advice;
  if (!event) return advice;
  const passed = OPERATIONS.map((operation) => ({
    operation,
    units: Math.ceil(sum(neighbours.map((other) => unitsDuring(event, other, operation)))),
  })).filter(
    ({ operation, units }) =>
      units > accountQuota &&
      event.provisionedUnits[operation] > 0 &&
      event.provisionedUnits[operation] <= accountQuota,
  );
  if (passed.length === 0) return advice;
  const occasion = { event: { fromMs: Date.parse(event.from) }, nowMs: Date.parse(advice.evidence.now) };
  return {
    ...advice,
    event: {
      ...event,
      isReady: false,
      blockers: [
        ...passed.map(({ operation, units }) => accountQuotaText(operation, units, accountQuota)),
        ...event.blockers,
      ],
      runbook: [
        ...passed.map(({ operation, units }) => stepJson(quotaStep(advice, occasion, 'account', operation, units))),
        ...event.runbook,
      ],
    },
  };
}

/** `placeOf` names the account and Region that a table is in. */
export function withAccountQuota<One extends Advice>(
  all: readonly One[],
  accountQuota: number,
  placeOf: (advice: One) => string,
): One[] {
  const places = groupBy(all, placeOf);
  return all.map((advice) => withinQuota(advice, places.get(placeOf(advice)) ?? [], accountQuota));
}
