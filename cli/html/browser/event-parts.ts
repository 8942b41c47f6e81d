import type { Advice } from '../../../shared/advice/advice.ts';
import { followUpHeadline, followUpTexts } from '../../../shared/advice/words/follow-up.ts';
import {
  eventGrid,
  eventHeadline,
  outcomeText,
  readinessText,
  stepText,
} from '../../../shared/advice/words/runbook.ts';
import { type Child, element, list, table } from './dom.ts';

const code = (commands: readonly string[]): Child[] =>
  commands.length > 0 ? [element('pre', commands.join('\n'))] : [];

export function eventCard({ name, event }: Advice): Child[] {
  if (!event) return [];
  const steps = event.runbook.map((step) =>
    element(
      'li',
      element('p', stepText(step)),
      ...code(step.commands),
      ...(step.check ? [element('p', element('b', 'Check: '), step.check.text), ...code(step.check.commands)] : []),
    ),
  );
  return [
    element(
      event.isReady ? 'section' : 'section.finding.warning',
      element('h2', readinessText(name, event)),
      ...list([...event.breaks.map(({ text }) => text), ...event.blockers.map((text) => `Blocker: ${text}`)]),
      ...outcomeText(event).map((text) => element('p', text)),
      ...(steps.length > 0 ? [element('h3', 'Runbook (nothing has been changed)'), element('ol', ...steps)] : []),
    ),
  ];
}

export const followUpCard = ({ name, followUp }: Advice): Child[] =>
  followUp ? [element('section', element('h2', `${name}: since the baseline`), ...list(followUpTexts(followUp)))] : [];

export function fleetCards(all: readonly Advice[]): Child[] {
  const { headings, rows } = eventGrid(all);
  return [
    ...(rows.length > 0 ? [element('section', element('h2', eventHeadline(all)), table(headings, rows))] : []),
    ...(all.some(({ followUp }) => followUp) ? [element('section', element('h2', followUpHeadline(all)))] : []),
  ];
}
