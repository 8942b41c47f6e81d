// What an alert has no room for, and where to find it.

import { plural } from '../../base/text.ts';
import type { Finding } from '../../model/finding.ts';
import type { Alert } from '../../monitor/incident.ts';
import { worded } from '../../rules/worded.ts';
import { type Content, commands, section } from '../blocks.ts';
import type { Cuts } from './cuts.ts';
import type { NoticeOptions } from './notice.ts';
import { stackCommand } from './place.ts';

/** A replay has no stack to ask, and prints everything itself. */
export const statusPointer = ({ table }: Alert, { isReplay, stage }: NoticeOptions, ...names: string[]): Content =>
  !isReplay && ['This shows it all:', commands(stackCommand({ ...table, stage }, 'status', ...names, '--all'))];

/** The findings that are only named, or only counted. */
export function restSection(alert: Alert, rest: readonly Finding[], options: NoticeOptions, cuts: Cuts): Content {
  if (rest.length === 0) return null;
  const named = rest.slice(0, cuts.has('titles') ? 0 : cuts.has('many-titles') ? 2 : undefined);
  const more = rest.length - named.length;
  return section(
    'Also',
    named.map((one) => worded(one).title),
    more > 0 && `${plural(more, 'more finding')}.`,
    statusPointer(alert, options, alert.table.name),
  );
}
