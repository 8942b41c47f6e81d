// The runbooks of the tables that share an event, as one list by time.

import { compareText, groupBy } from '../base/lists.ts';
import type { EventPlan } from '../events/event-plan.ts';
import { quotaName } from '../events/quota-requests.ts';
import type { Advice } from '../review/result.ts';
import type { Account } from './member.ts';
export type PlannedTable = Pick<Advice, 'name'> & Partial<Account & Pick<Advice, 'owner'>> & { event: EventPlan };
type DatedStep = EventPlan['runbook'][0];

/** One thing to do, for each of the tables that need it. */
export interface Task {
  tables: string[];
  steps: DatedStep[];
}

/** Soonest first, each with its tables in the order given. */
export const byEvent = <T extends PlannedTable>(all: readonly T[]): T[][] =>
  [...groupBy(all, ({ event }) => JSON.stringify([event.from, event.until, event.multiple, event.name])).values()].sort(
    ([a], [b]) => compareText(a.event.from, b.event.from),
  );

const DUE_ORDER: DatedStep['when'][] = ['by', 'at', 'after'];

/** The tasks of each due time, earliest first. A table's steps for one time keep their order. */
export function agendaOf(tables: readonly PlannedTable[]): Task[][] {
  const dueOf = ({ at, when }: DatedStep): string => `${at} ${DUE_ORDER.indexOf(when)}`;
  const all = tables.flatMap(({ name, account, event }) =>
    [...groupBy(event.runbook, dueOf)].flatMap(([due, steps]) =>
      steps.map((step, turn) => ({
        name,
        step,
        due,
        turn,
        quota: step.quota && `${account} ${quotaName(step.quota)}`,
      })),
    ),
  );
  // A step that only points to another table's request for a quota says nothing beside that request.
  const requested = new Set(all.flatMap(({ step, quota }) => (quota && step.commands.length > 0 ? quota : [])));
  const inOrder = all
    .filter(({ step, quota }) => !quota || step.commands.length > 0 || !requested.has(quota))
    .sort((a, b) => compareText(a.due, b.due) || a.turn - b.turn);
  return [...groupBy(inOrder, ({ due }) => due).values()].map((due) =>
    [...groupBy(due, ({ turn, step }) => `${turn} ${step.text}`).values()].map((same) => ({
      tables: same.map(({ name }) => name),
      steps: same.map(({ step }) => step),
    })),
  );
}
