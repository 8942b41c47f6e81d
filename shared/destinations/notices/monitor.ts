// News of the monitor itself.
import { duration, plural, shellCommand } from '../../base/text.ts';
import { isoTime, shortTime } from '../../base/time.ts';
import type { StackPlace } from '../../model/stack.ts';
import { regionFlag } from '../../model/table.ts';
import type { FleetGap } from '../../monitor/gaps.ts';
import { CATCH_UP_MS } from '../../monitor/limits.ts';
import type { Notice } from './notice.ts';
import { inAccount, placeOf, stackCommand } from './place.ts';

export function gapText({ source, fromMs, untilMs, tables, tableCount }: FleetGap): string {
  const more = tableCount > tables.length ? ` and ${plural(tableCount - tables.length, 'more table')}` : '';
  const what = source === 'throttles' ? 'Throttling' : 'Hot keys';
  return `${what} on ${tables.join(', ')}${more}: never judged from ${shortTime(fromMs)} to ${shortTime(untilMs)}.`;
}

export const gapJson = ({ fromMs, untilMs, ...rest }: FleetGap) => ({
  ...rest,
  from: isoTime(fromMs),
  until: isoTime(untilMs),
});

export function gapsNotice(gaps: readonly FleetGap[], place: StackPlace, nowMs: number): Notice {
  const [fromMs, untilMs] = [Math.min(...gaps.map((gap) => gap.fromMs)), Math.max(...gaps.map((gap) => gap.untilMs))];
  return {
    title: `MONITOR: ${shortTime(fromMs)} to ${shortTime(untilMs)} was never judged`,
    tone: 'warning',
    sections: [
      {
        lines: [
          `tablewise catches up on ${duration(CATCH_UP_MS)} at most, and was behind by more. Trouble in this time raised no alert.`,
        ],
      },
      { heading: 'What was missed', lines: gaps.slice(0, 20).map(gapText) },
      {
        heading: inAccount('Do now', place),
        lines: ["CloudWatch still has the throttles, and this shows them. A stream's records last 24 hours."],
        command: shellCommand('tablewise', 'scan', ...regionFlag(place)),
      },
    ],
    footer: `tablewise · ${placeOf(place)} · ${shortTime(nowMs)}`,
    thread: { id: `unjudged/${placeOf(place)}`, state: 'open' },
    data: { type: 'monitor', reason: 'unjudged', unjudged: gaps.slice(0, 20).map(gapJson) },
    attributes: { type: 'monitor', reason: 'unjudged', severity: 'warning', firing: 'warning' },
  };
}

/** One of the stack's own CloudWatch alarms, going off or clearing. */
export interface AlarmChange {
  name: string;
  description: string;
  isFiring: boolean;
  atMs: number;
}

export function alarmNotice({ name, description, isFiring, atMs }: AlarmChange, place: StackPlace): Notice {
  const [summary, ...rest] = description.split(/(?<=\.) /);
  const reason = isFiring ? 'alarm' : 'cleared';
  return {
    title: `${isFiring ? 'MONITOR' : 'CLEARED'}: ${summary}`,
    tone: isFiring ? 'critical' : 'good',
    sections: [
      {
        lines: isFiring
          ? ['This is about tablewise itself, not one of your tables.', ...rest]
          : ['That is no longer so.'],
        command: isFiring ? stackCommand(place, 'status') : undefined,
      },
    ],
    footer: `tablewise · ${placeOf(place)} · alarm ${name} · ${shortTime(atMs)}`,
    thread: { id: `alarm/${placeOf(place)}/${name}`, state: isFiring ? 'open' : 'over' },
    data: { type: 'monitor', reason, alarm: name, at: isoTime(atMs) },
    attributes: { type: 'monitor', reason, severity: 'critical', firing: isFiring ? 'critical' : 'none' },
  };
}
