// The body of an alert about trouble that is going on: what it is, what changed, and what to do.

import { unique } from '../../base/lists.ts';
import { keyLabel, plural } from '../../base/text.ts';
import { DAY_MS, MINUTE_MS, shortTime, timeText } from '../../base/time.ts';
import { nothingText } from '../../cause/words.ts';
import { commandIn } from '../../model/command.ts';
import { type Finding, isDegraded, isHeat, isStanding } from '../../model/finding.ts';
import type { Alert } from '../../monitor/incident.ts';
import { isCauseStep } from '../../rules/remedies/cause.ts';
import { isCaution } from '../../rules/remedies/throttling.ts';
import { isSpendSpike } from '../../rules/spend-spike.ts';
import { worded } from '../../rules/worded.ts';
import { type Block, type Content, commands, numbered, section } from '../blocks.ts';
import { briefCallers, WHAT_CHANGED, weighedText } from '../explanation.ts';
import { stepBlocks } from '../finding.ts';
import type { Cuts } from './cuts.ts';
import type { NoticeOptions } from './notice.ts';
import { capacityOffer, silenceOffer } from './patterns.ts';
import { inAccount, stackCommand } from './place.ts';
import { restSection, statusPointer } from './rest.ts';

const DETAILED_FINDINGS = 3;

const canAskWhy = ({ findings }: Alert): boolean => findings.some((one) => !isStanding(one) || isSpendSpike(one));

const whySection = ({ table, findings }: Alert, { stage }: NoticeOptions, cuts: Cuts): Block[] =>
  section(
    'See how it is now',
    !findings.every(isStanding) && cuts.size === 0 && 'Add --follow for a live view.',
    commands(stackCommand({ ...table, stage }, 'why', table.name)),
  );

function recordSection({ table, findings }: Alert, { hasStream }: NoticeOptions): Block[] {
  const writes = findings.filter((finding) => !isStanding(finding) && finding.operation === 'write');
  if (writes.length === 0 || !hasStream(table.name)) return [];
  const fromMs = Math.min(...writes.map((finding) => finding.fromMs)) - 5 * MINUTE_MS;
  return section(
    'Keep the evidence',
    `The stream starts to lose these records at ${timeText(fromMs + DAY_MS)}.`,
    commands(commandIn(table.region, 'tablewise', 'record', table.name, '--since', shortTime(fromMs))),
  );
}

/** Throttling that is put down to a hot key has only the general form of that key's own remedy. */
function remedyOwner(finding: Finding, among: readonly Finding[]): Finding {
  const { kind, key, index, operation } = finding;
  const isItsKey = (one: Finding): boolean =>
    isHeat(one) &&
    one.index === index &&
    (one.operation === 'read') === (operation === 'read') &&
    keyLabel(one.key ?? {}) === keyLabel(key ?? {});
  return (kind === 'throttling' && key && among.find(isItsKey)) || finding;
}

/** The worst goes with its hot key. Errors and lag are only named beside it. */
function detailedAmong(findings: readonly Finding[], cuts: Cuts): Finding[] {
  const [worst] = findings;
  if (cuts.has('figures')) return [worst];
  const others = cuts.has('other-findings') ? [] : findings.filter((one) => !isDegraded(one));
  return unique([worst, remedyOwner(worst, findings), ...others]).slice(0, DETAILED_FINDINGS);
}

/** A hot key is its own cause, and needs no room made for another, unless the probe says whose it is. */
const hasCause = ({ explanation, cause, key }: Finding): boolean =>
  !!explanation &&
  (!!explanation.callers?.named.length ||
    explanation.leads.some((lead) => lead.kind === 'key' && lead.isHot) ||
    (explanation.leads.some(({ certainty }) => certainty !== 'possible') && !(key && cause === 'key-range')));

function changedSection(finding: Finding | undefined, cuts: Cuts): Content {
  if (!finding?.explanation || cuts.has('changed') || (cuts.has('hints') && !hasCause(finding))) return null;
  const { explanation } = finding;
  const leads = explanation.leads.slice(0, cuts.has('hints') ? 1 : 2);
  return section(
    WHAT_CHANGED,
    leads.length > 0 ? leads.map(weighedText) : explanation.comparedWith && nothingText(explanation),
    !cuts.has('callers') && briefCallers(explanation, !cuts.has('details')),
  );
}

/** The step that deals with the cause has no command, so the one after it is no mere alternative. */
function stepLimit([lead]: readonly Finding[], cuts: Cuts): number {
  if (cuts.has('step')) return 0;
  if (cuts.has('second-step')) return 1;
  if (cuts.has('alternative') || cuts.has('commands')) return lead.steps.some(isCauseStep) ? 2 : 1;
  return cuts.has('third-step') ? 2 : Number.POSITIVE_INFINITY;
}

/** A raise names each GSI that it changes, and there can be twenty. */
const tooLongText = ({ steps: [first] }: Finding): string =>
  first?.is === 'raise'
    ? 'Raise the limits that throttle, if the traffic is wanted. The figures and commands are too long for a message.'
    : 'The steps are too long for a message.';

/** The steps of all the findings are one list, since they are carried out by one person. */
function remedyOf(alert: Alert, findings: readonly Finding[], cuts: Cuts): { content: Content; isWhole: boolean } {
  const all = findings.flatMap((finding) => worded(finding).doNow.map((step) => ({ ...step, finding })));
  const steps = [...new Map(all.map((step) => [step.text, step])).values()];
  const kept = steps.slice(0, stepLimit(findings, cuts));
  const [shown, more] = [cuts.has('commands') ? [] : kept.filter(({ command }) => command), steps.length - kept.length];
  const isBare = cuts.has('commands') && kept.some(({ command }) => command);
  // An earlier alert gave the advice that can wait.
  const hasRedesign = !alert.recurrence && !alert.relapsing && alert.reason !== 'reminded' && !cuts.has('redesign');
  const cautions = shown.map(({ finding }) => ({ ...finding, steps: finding.steps.filter(isCaution) }));
  const laterTexts = (some: readonly Finding[]): string[] => unique(some.flatMap((one) => worded(one).redesign));
  return {
    isWhole: more === 0 && !isBare,
    content: [
      section(
        inAccount('Do now', alert.table),
        numbered(kept.map((step) => (isBare ? step.text : stepBlocks(step)))),
        !hasRedesign && laterTexts(cautions),
        isBare && 'The commands are too long for a message.',
        more > 0 && (kept.length > 0 ? `…and ${plural(more, 'more step')}.` : tooLongText(findings[0])),
      ),
      hasRedesign &&
        section(
          'Then redesign',
          cuts.has('second-redesign')
            ? unique([...laterTexts(findings).slice(0, 1), ...laterTexts(cautions)])
            : laterTexts(findings),
        ),
    ],
  };
}

/** In a storm, which has its own headline and its own way to the rest, `lead` goes before the finding's title. */
export function troubleSections(alert: Alert, options: NoticeOptions, cuts: Cuts, lead?: string): Content {
  const { findings, reason, recurrence, relapsing, table } = alert;
  const detailed = detailedAmong(findings, cuts);
  const rest = findings.filter((one) => !detailed.includes(one));
  const remedy = remedyOf(alert, unique(detailed.map((one) => remedyOwner(one, detailed))), cuts);
  const isFirstTime = !recurrence && !relapsing && !options.isReplay;
  const hasPointer = !!lead || rest.length > 0;
  const isWhole = remedy.isWhole && !cuts.has('details') && !cuts.has('figures') && !cuts.has('changed');
  const needsPointer = !hasPointer && !isWhole && !options.isReplay;
  const offersWhy = canAskWhy(alert) && (needsPointer || (isFirstTime && !(hasPointer && cuts.size > 0)));
  return [
    detailed.map((finding, i) => {
      const { title, evidence } = worded(finding);
      const isInHeadline = i === 0 && !lead && (reason !== 'identified' || cuts.has('step'));
      return section(
        isInHeadline && cuts.size > 0 ? '' : { title: (lead ?? '') + title, tone: 'heading' },
        !cuts.has('figures') && evidence.slice(0, cuts.has('details') ? 1 : undefined),
        reason === 'reminded' && `Last seen at ${timeText(finding.untilMs)}.`,
      );
    }),
    changedSection(
      findings.find(({ explanation }) => explanation),
      cuts,
    ),
    remedy.content,
    !options.isReplay &&
      recurrence &&
      !cuts.has('pattern') &&
      section(
        'If it is expected',
        capacityOffer(recurrence, table),
        silenceOffer(recurrence, { ...table, stage: options.stage }),
      ),
    restSection(alert, rest, options, cuts),
    offersWhy
      ? whySection(alert, options, cuts)
      : needsPointer && section('', statusPointer(alert, options, table.name)),
    isFirstTime && !cuts.has('evidence-step') && recordSection(alert, options),
  ];
}
