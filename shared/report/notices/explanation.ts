import { isoTime } from '../../base/time.ts';
import type { Finding } from '../../model/finding.ts';
import type { StackPlace } from '../../model/stack.ts';
import type { Incident } from '../../monitor/incident.ts';
import { isCauseStep } from '../../rules/remedies/cause.ts';
import { worded } from '../../rules/worded.ts';
import { blocksOf, commands, section } from '../blocks.ts';
import { briefCallers, WHAT_CHANGED, weighedText } from '../explanation.ts';
import { stepBlocks } from '../finding.ts';
import type { Notice } from './notice.ts';
import { footerOf, shortened } from './notice.ts';
import { stackCommand } from './place.ts';
/** For a cause that was found after its alert had gone. It has no thread, so it pages nobody. */
export function explanationNotice({ id, table }: Incident, finding: Finding, place: StackPlace, atMs: number): Notice {
  const { title, changes, callers, doNow } = worded(finding);
  const leads = finding.explanation?.leads ?? [];
  const step = finding.steps.some(isCauseStep) && doNow[0];
  return shortened(['other-lead', 'gaps', 'callers'] as const, (cuts) => ({
    title: `${WHAT_CHANGED} on ${table.name}: ${title}`,
    tone: 'info',
    blocks: blocksOf(
      leads.slice(0, cuts.has('other-lead') ? 1 : 2).map(weighedText),
      !cuts.has('callers') && briefCallers(finding.explanation, !cuts.has('gaps')),
      step && stepBlocks(step, 'Before you add capacity'),
      section('See how it is now', commands(stackCommand({ ...table, stage: place.stage }, 'why', table.name))),
    ),
    footer: footerOf(place, atMs, `incident ${id}`),
    data: {
      type: 'explanation',
      at: isoTime(atMs),
      table: table.name,
      account: table.account,
      region: table.region,
      incidentId: id,
      changes,
      ...(callers && { callers }),
    },
    attributes: { type: 'explanation', table: [table.name] },
  }));
}
