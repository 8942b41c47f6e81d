// The words for trouble that keeps coming back, which alerts and "status" share.

import { duration, plural } from '../../base/text.ts';
import { clockText } from '../../base/time.ts';
import { commandIn } from '../../model/command.ts';
import type { TableRef } from '../../model/table.ts';
import type { Incident } from '../../monitor/incident.ts';
import type { Recurrence } from '../../monitor/recurrence.ts';
import { dailyRangeText } from '../../monitor/silences.ts';
import { type Content, commands } from '../blocks.ts';
import { stackCommand } from './place.ts';

export const patternTexts = ({ recurrence, relapsing }: Pick<Incident, 'recurrence' | 'relapsing'>): string[] => [
  ...(recurrence
    ? [`This recurs at about ${clockText(recurrence.usualMs)} UTC, on ${plural(recurrence.days, 'day')} so far.`]
    : []),
  ...(relapsing
    ? [`It keeps coming back, so the incident stays open until it has been gone for ${duration(relapsing.quietMs)}.`]
    : []),
];

/** The advice sizes the schedule from the table's history, and gives another plan where that is cheaper. */
export const capacityOffer = ({ needsCapacity }: Recurrence, { name, region }: TableRef): Content =>
  needsCapacity && [
    'For capacity that covers it, scheduled if that is cheapest:',
    commands(commandIn(region, 'tablewise', 'scan', '--only', name, '--use-schedule')),
  ];

export const silenceOffer = ({ window }: Recurrence, table: TableRef & { stage?: string }): Content => [
  'To mute the whole table at that time:',
  commands(stackCommand(table, 'silence', table.name, '--daily', dailyRangeText(window), '--for', '30d')),
];

export const recurrenceJson = ({ days, usualMs, window }: Recurrence) => ({
  days,
  at: clockText(usualMs),
  daily: dailyRangeText(window),
});
