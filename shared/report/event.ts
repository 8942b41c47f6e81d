// An event: when it is and what it costs, then one list of what to do by when. One table or a fleet reads the same.

import { lineName } from '../advice/line-names.ts';
import { groupBy, sum } from '../base/lists.ts';
import { count, counted, duration, orUnknown, percent, plural, someOf, usd } from '../base/text.ts';
import { SECOND_MS, timeText } from '../base/time.ts';
import { changesSettings } from '../change/calls.ts';
import type { EventPlan } from '../events/event-plan.ts';
import { agendaOf, type PlannedTable, type Task } from '../fleet/agenda.ts';
import { type Block, type Content, commands, folded, labelled, list, numbered, paragraph, section } from './blocks.ts';
import { type Column, figures, gridOf, tableLink, words } from './columns.ts';
import { followText } from './owner.ts';
import type { Headline } from './page.ts';

const PREPARATIONS: Record<EventPlan['preparation'], string> = {
  none: 'no preparation',
  'scheduled-minimum': 'scheduled capacity',
  'pre-warm': 'higher on-demand limits',
  'on-demand-spell': 'a temporary switch to on-demand',
};

const occasionText = ({ name, multiple, from }: EventPlan): string =>
  `${name} on ${timeText(Date.parse(from))}, at ${count(multiple, 1)} times the usual peak`;

export const readinessText = (table: string, plan: EventPlan): string =>
  `${table} is ${plan.isReady ? 'ready' : plan.refusedShare === null ? 'not known to be ready' : 'NOT ready'} for ${occasionText(plan)}`;

function costText(tables: readonly PlannedTable[]): string {
  const known = tables.flatMap(({ event }) => event.extraUsd ?? []);
  if (known.length === 0) return 'Its cost is not known.';
  const unknown = tables.length - known.length;
  const leftOut = unknown > 0 ? `, without ${plural(unknown, 'table')} that could not be planned` : '';
  return `It adds ${sum(known) === 0 ? 'nothing' : `an estimated ${usd(sum(known))}`} to the bill${leftOut}.`;
}

/** The tables are those of one event. */
export function eventHeadline(tables: readonly PlannedTable[]): Headline {
  const [{ name, event }] = tables;
  const unready = tables.filter((table) => !table.event.isReady).length;
  const who =
    unready > 0
      ? `${count(unready)} of ${plural(tables.length, 'table')} ${unready > 1 ? 'are' : 'is'} NOT ready`
      : `All ${plural(tables.length, 'table')} are ready`;
  const state = tables.length > 1 ? `${who} for ${occasionText(event)}` : readinessText(name, event);
  return { tone: unready > 0 ? 'warning' : 'good', text: `${state}. ${costText(tables)}` };
}

function shapeText({ from, until, rampSeconds }: EventPlan): string {
  const arrival = rampSeconds > 0 ? `builds up over ${duration(rampSeconds * SECOND_MS)}` : 'arrives at once';
  return `The traffic ${arrival}, and lasts ${duration(Date.parse(until) - Date.parse(from))}.`;
}

/** What stands in the way of several tables, as an account's quota does, is said once. */
function blockerTexts(tables: readonly PlannedTable[]): string[] {
  const all = tables.flatMap(({ name, event }) => event.blockers.map((text) => ({ name, text })));
  return [...groupBy(all, ({ text }) => text)].map(
    ([text, same]) => `Blocker${tables.length > 1 ? ` for ${someOf(same.map(({ name }) => name))}` : ''}: ${text}`,
  );
}

const dueText = ({ steps: [{ when, at }] }: Task): string =>
  `${{ by: 'By', at: 'At', after: 'After' }[when]} ${timeText(Date.parse(at))}`;

const taskText = ({ tables, steps }: Task, isFleet: boolean): string =>
  isFleet ? `${someOf(tables)}: ${steps[0].text}` : steps[0].text;

export function firstEventStep(tables: readonly PlannedTable[]): string | undefined {
  const [task] = agendaOf(tables).flat();
  return task ? `${dueText(task)}: ${taskText(task, tables.length > 1)}` : blockerTexts(tables)[0];
}

function ownerNote(tables: readonly PlannedTable[]): Content {
  const owned = tables.filter(
    ({ owner, event }) => owner && event.runbook.some((step) => step.commands.some(changesSettings)),
  );
  if (owned.length < 2) return owned.map(({ owner, name }) => owner && followText(owner, name));
  const names = someOf(owned.map(({ name }) => name));
  return paragraph(`Code owns ${names}. It must follow these commands, or a deployment can undo them.`, 'warning');
}

/** Only the browser can show commands that are folded. */
export function runbookSection(tables: readonly PlannedTable[], isFolded: boolean): Block[] {
  const isFleet = tables.length > 1;
  const commandsOf = ({ steps }: Task): Content => {
    const all = steps.map((step) => [
      commands(...step.commands),
      step.check && [labelled('Check', step.check.text), commands(...step.check.commands)],
    ]);
    return isFolded ? folded('The commands', all) : all;
  };
  const due = (tasks: Task[]): Content[] =>
    isFleet
      ? [[`${dueText(tasks[0])}:`, list(tasks.map((task) => [taskText(task, true), commandsOf(task)]))]]
      : tasks.map((task) => [`${dueText(task)}: ${taskText(task, false)}`, commandsOf(task)]);
  return section(
    'What to do, by when (nothing has been changed)',
    ownerNote(tables),
    numbered([...blockerTexts(tables), ...agendaOf(tables).flatMap(due)]),
  );
}

function outcomeTexts({ name, event }: PlannedTable): Content {
  const { refusedShare, preparation, followsChange, oddPeaks, hotKeys } = event;
  if (refusedShare === null) return null;
  const keys = hotKeys.length > 0 ? ', not counting the writes to a hot key' : '';
  return [
    oddPeaks.map(
      (odd) =>
        `The ${lineName({ name }, odd)} reached ${counted(odd.unitsPerSecond, 'unit')} a second at ${timeText(Date.parse(odd.at))}. That stands out, so their usual peak is taken to be ${count(odd.usualPeak)}.`,
    ),
    `With ${followsChange ? 'the advised change and ' : ''}${PREPARATIONS[preparation]}, a simulation with slow scaling refuses ${percent(refusedShare)} of requests${keys}.`,
  ];
}

function uncheckedKeysText(tables: readonly PlannedTable[]): Content {
  const unchecked = tables.filter(({ event }) => !event.areKeysKnown && event.refusedShare !== null);
  const where = unchecked.length < tables.length ? ` for ${someOf(unchecked.map(({ name }) => name))}` : '';
  return (
    unchecked.length > 0 &&
    `Hot keys were not checked${where}, and one would throttle whatever the capacity. To check, add --recording with a file from "tablewise record".`
  );
}

const READINESS: Column<PlannedTable>[] = [
  words('Table', ({ name }) => tableLink(name)),
  figures('Refused unprepared', ({ event }) => orUnknown(event.unpreparedRefusedShare, percent)),
  words('Limit', ({ event }) => event.breaks[0]?.limits.join(', ') ?? null),
  words('Preparation', ({ event }) => (event.refusedShare === null ? '?' : PREPARATIONS[event.preparation])),
  figures('Refused prepared', ({ event }) => orUnknown(event.refusedShare, percent)),
  figures('Extra', ({ event }) => orUnknown(event.extraUsd, usd)),
];

export function eventSection(tables: readonly PlannedTable[], runbook: Content): Block[] {
  const [{ text, tone }, [first]] = [eventHeadline(tables), tables];
  return section(
    { title: text, tone },
    shapeText(first.event),
    tables.length > 1
      ? [runbook, section('', gridOf('Readiness', tables, READINESS))]
      : [list(first.event.breaks.map((one) => one.text)), outcomeTexts(first)],
    uncheckedKeysText(tables),
    tables.length === 1 && runbook,
  );
}
