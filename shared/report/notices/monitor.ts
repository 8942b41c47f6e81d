// News of the monitor itself.

import { count, duration, plural } from '../../base/text.ts';
import { isoTime, timeText } from '../../base/time.ts';
import { wordsOfAlarm } from '../../model/alarms.ts';
import { commandIn } from '../../model/command.ts';
import type { Severity } from '../../model/finding.ts';
import type { StackPlace } from '../../model/stack.ts';
import type { FleetGap } from '../../monitor/gaps.ts';
import { CATCH_UP_MS } from '../../monitor/limits.ts';
import { type Block, blocksOf, commands, section } from '../blocks.ts';
import { footerOf, type Notice, shortened } from './notice.ts';
import { inAccount, placeOf, stackCommand } from './place.ts';

const LISTED_GAPS = 20;

export function gapText({ source, destination, fromMs, untilMs, tables, tableCount }: FleetGap): string {
  const more = tableCount > tables.length ? ` and ${plural(tableCount - tables.length, 'more table')}` : '';
  const [names, time] = [tables.join(', ') + more, `from ${timeText(fromMs)} to ${timeText(untilMs)}`];
  if (source === 'destination')
    return `The destination ${destination} left the configuration, and could not be told at ${timeText(untilMs)} how the incident on ${names} ends. If a page is open there, resolve it yourself.`;
  if (source === 'outbox') return `Alerts about ${names} ${time} may never have been sent.`;
  return `${source === 'throttles' ? `Throttling on ${names} was` : `Hot keys on ${names} were`} never judged ${time}.`;
}

export const gapJson = ({ fromMs, untilMs, ...rest }: FleetGap) => ({
  ...rest,
  from: isoTime(fromMs),
  until: isoTime(untilMs),
});

const unjudgedSection = (place: StackPlace): Block[] =>
  section(
    inAccount('See what was missed', place),
    `tablewise was more than ${duration(CATCH_UP_MS)} behind, which is as far as it catches up.`,
    'CloudWatch still has the throttles of that time, and this command shows them. A stream keeps its records for 24 hours.',
    commands(commandIn(place.region, 'tablewise', 'scan')),
  );

const outboxSection = (place: StackPlace): Block[] =>
  section(
    inAccount('See which incidents are open', place),
    "A damaged item in tablewise's state table was replaced. Any alerts that were waiting in it are lost.",
    'If this command shows that an incident is over and its page is still open, resolve the page yourself.',
    commands(stackCommand(place, 'status')),
  );

export function gapsNotice(gaps: readonly FleetGap[], place: StackPlace, nowMs: number): Notice {
  const [fromMs, untilMs] = [Math.min(...gaps.map((gap) => gap.fromMs)), Math.max(...gaps.map((gap) => gap.untilMs))];
  const listed = gaps.slice(0, LISTED_GAPS);
  return shortened(listed.slice(1).toReversed(), (cut) => ({
    title: gaps.every(({ source }) => source === 'destination')
      ? 'MONITOR: a page may be left open at a removed destination'
      : `MONITOR: alerts may be missing from ${timeText(fromMs)} to ${timeText(untilMs)}`,
    tone: 'warning',
    blocks: blocksOf(
      listed.filter((gap) => !cut.has(gap)).map(gapText),
      gaps.length > listed.length - cut.size && [
        `…and ${count(gaps.length - listed.length + cut.size)} more. This shows them:`,
        commands(stackCommand(place, 'status', '--all')),
      ],
      gaps.some(({ source }) => source === 'throttles' || source === 'stream') && unjudgedSection(place),
      gaps.some(({ source }) => source === 'outbox') && outboxSection(place),
    ),
    footer: footerOf(place, nowMs),
    thread: { id: `unjudged/${placeOf(place)}`, state: 'open' },
    data: { type: 'monitor', reason: 'unjudged', unjudged: listed.map(gapJson) },
    attributes: { type: 'monitor', reason: 'unjudged', severity: 'warning', firing: 'warning' },
  }));
}

/** One of the stack's own CloudWatch alarms, going off or clearing. */
export interface AlarmChange {
  name: string;
  description: string;
  isFiring: boolean;
  atMs: number;
}

export const alarmSeverity = ({ name }: AlarmChange, { stage }: StackPlace): Severity =>
  wordsOfAlarm(name, stage)?.severity ?? 'critical';

export function alarmNotice(change: AlarmChange, place: StackPlace): Notice {
  const { name, description, isFiring, atMs } = change;
  const severity = alarmSeverity(change, place);
  // After a rollback it can be a later release's.
  const { summary, detail } = wordsOfAlarm(name, place.stage) ?? { summary: name, detail: description };
  const reason = isFiring ? 'alarm' : 'cleared';
  return {
    title: isFiring ? `MONITOR: ${summary}.` : `CLEARED: the alarm "${summary}" is over`,
    tone: isFiring ? severity : 'good',
    blocks: isFiring
      ? blocksOf(
          'This is about tablewise itself, not one of your tables.',
          detail,
          commands(stackCommand(place, 'status')),
        )
      : blocksOf('This is about tablewise itself, and there is nothing to do.'),
    footer: footerOf(place, atMs, `alarm ${name}`),
    thread: { id: `alarm/${placeOf(place)}/${name}`, state: isFiring ? 'open' : 'over' },
    data: { type: 'monitor', reason, alarm: name, at: isoTime(atMs) },
    attributes: { type: 'monitor', reason, severity, firing: isFiring ? severity : 'none' },
  };
}
