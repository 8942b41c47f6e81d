// One table's advice: its trouble, then the verdict, then the commands, and only then what else could be done.

import { settingsText } from '../advice/line-names.ts';
import { when } from '../base/lists.ts';
import { count, percent } from '../base/text.ts';
import { costOf } from '../fleet/spend.ts';
import type { ReviewedTable } from '../fleet/standing.ts';
import { isJudged, mostPressingFirst, standingOf, throttlesIn, worstEventFirst } from '../fleet/standing.ts';
import { followUpTexts } from '../follow-up/words.ts';
import type { FindingJson, Severity } from '../model/finding.ts';
import { type Advice, isDoubted } from '../review/result.ts';
import { verdictText } from '../review/wording.ts';
import { findingsBesideSavings, foldedFindings, withoutEventFinding } from '../review/words/folded.ts';
import { billNotes, otherSavingSections, savesBeyondCapacity, tableBillSection } from './bill.ts';
import type { Block, Content } from './blocks.ts';
import { blocksOf, chart, labelled, list, notesSection, section, unfolded } from './blocks.ts';
import { changeSections, workingHint } from './change.ts';
import { demandChart } from './demand-chart.ts';
import { eventSection, runbookSection } from './event.ts';
import { findingSection } from './finding.ts';
import { furtherSavingTexts, optionBlocks } from './options.ts';
import { followNote } from './owner.ts';
import { lineLabel, selfCheckText, workingSection } from './working.ts';
/** `full` adds the working and the whole code. `all` also unfolds everything, and gives each finding apart. */
export type Depth = 'brief' | 'full' | 'all';

function planText(advice: Advice): Content {
  const changed = advice.working.filter(
    ({ plan, current }) => plan && JSON.stringify(plan.settings) !== JSON.stringify(current?.settings),
  );
  const parts = changed.map((line) => `${lineLabel(advice, line)} ${line.plan && settingsText(line.plan.settings)}`);
  const isScaled = changed.some(({ plan }) => plan?.settings.targetPercent);
  const lead = isScaled ? 'Plan (auto scaling range and target)' : 'Plan';
  return advice.isPlanAdvised && parts.length > 0 && labelled(lead, `${parts.join('; ')}.`);
}

function survivalText(advice: Advice, multiple: number): string {
  const isPlan = advice.isPlanAdvised;
  if (multiple < 1)
    return `${isPlan ? 'The plan has' : "Today's settings have"} no margin: if AWS is slow to scale, even today's peaks would throttle.`;
  const surge =
    multiple === 1
      ? "today's traffic, and no more"
      : `a sudden rise to ${count(multiple, 1)} times the traffic for an hour`;
  return `${isPlan ? 'The plan survives' : "Today's settings survive"} ${surge}, even if AWS is slow to scale.`;
}

function fallText(advice: Advice, breakEvenFall: number): string {
  if (breakEvenFall > 0) return `Traffic can fall by ${percent(breakEvenFall)} before on-demand costs less.`;
  const onDemandUsd = advice.options.find(({ name }) => name === 'on-demand')?.monthlyUsd ?? 0;
  // What is prepaid makes on-demand dearer than its own price, whatever the traffic.
  if (onDemandUsd > (advice.monthlyUsd.onDemand ?? 0) + 0.01) return '';
  return onDemandUsd < (costOf(advice)?.afterUsd ?? 0)
    ? 'On-demand costs less already.'
    : 'Any fall in traffic would make on-demand the cheaper mode.';
}

function marginText(advice: Advice): Content {
  if (!advice.margins) return null;
  const { survivesMultiple, breakEvenFall } = advice.margins;
  return `${survivesMultiple === null ? '' : `${survivalText(advice, survivesMultiple)} `}${fallText(advice, breakEvenFall)}`.trim();
}

export function verdictSection(table: ReviewedTable): Block[] {
  const { advice } = table;
  const { action, doubts, reason, warnings } = advice;
  const isSettled = isJudged(advice) && !(action === 'keep' && standingOf(table).trouble.length > 0);
  return section(
    {
      title: verdictText(advice, throttlesIn(table) > 0),
      tone: !isSettled ? 'warning' : action === 'keep' ? 'good' : 'heading',
    },
    [doubts, reason, planText(advice), marginText(advice), selfCheckText(advice)],
    list(warnings.filter((text) => !doubts.includes(text))),
  );
}

/** `hasRunbook` is false where a fleet's list has given the steps for its event already. */
export function adviceBlocks(
  table: ReviewedTable,
  depth: Depth,
  { hasRunbook = true, beforeNotes = null as Content } = {},
): Block[] {
  const { advice, charts = [] } = table;
  const { name, followUp, notes } = advice;
  const own = findingsBesideSavings(advice);
  const findings = withoutEventFinding(depth === 'all' ? own : foldedFindings(own));
  const ofSeverity = (severity: Severity): FindingJson[] =>
    findings.filter((finding) => finding.severity === severity).sort(mostPressingFirst);
  const [critical, warnings, remarks] = [ofSeverity('critical'), ofSeverity('warning'), ofSeverity('info')];
  const sections = (some: FindingJson[]): Content =>
    some.map((one) => findingSection(one, followNote(advice.owner, one.doNow)));
  const planned = worstEventFirst([advice]);
  const [isBrief, isIdle] = [depth === 'brief', advice.findings.some(({ kind }) => kind === 'idle-table')];
  // Someone whose table is in trouble needs its one change first, and no comparison.
  const isUrgent = isBrief && critical.length > 0;
  const blocks = blocksOf(
    // Nothing else can be believed while the numbers are in doubt.
    isDoubted(advice) && verdictSection(table),
    sections(critical),
    planned.length > 0 && eventSection(planned, hasRunbook && runbookSection(planned, false)),
    sections(warnings),
    followUp && section(`${name}: since the baseline`, followUpTexts(followUp)),
    !isUrgent && savesBeyondCapacity(advice) && tableBillSection(advice),
    !isDoubted(advice) && verdictSection(table),
    changeSections(advice, isBrief),
    section(
      'Cost against risk',
      !isUrgent && !(isBrief && isIdle) && optionBlocks(table),
      list(furtherSavingTexts(advice)),
      !isBrief && !isDoubted(advice) && charts.map((one) => chart(demandChart(table, one))),
    ),
    (isUrgent ? savesBeyondCapacity(advice) : !savesBeyondCapacity(advice)) && tableBillSection(advice),
    otherSavingSections(advice),
    isBrief
      ? section(
          'Worth a look',
          list(remarks.map(({ title, evidence, redesign }) => [`${title}.`, ...evidence, ...redesign].join(' '))),
        )
      : [sections(remarks), workingSection(advice)],
    beforeNotes,
    notesSection([...notes, ...(isUrgent ? [] : billNotes(advice)), ...when(isBrief, workingHint(advice))]),
  );
  return depth === 'all' ? unfolded(blocks) : blocks;
}
