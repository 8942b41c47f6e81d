import type { Advice } from '../../shared/advice/advice.ts';
import type { Change } from '../../shared/advice/change.ts';
import {
  alternativeText,
  evidenceTexts,
  fleetHeadline,
  RANKING_HEADINGS,
  rankingRow,
  verdictText,
  WORKING_HEADINGS,
  workingRows,
} from '../../shared/advice/wording.ts';
import { percent, usd } from '../../shared/base/text.ts';
import { isAlerting } from '../../shared/model/finding.ts';
import { heading, type Line, toned, verbatim } from './output.ts';
import { bullets, columns, findingLines, noteLines } from './parts.ts';

const code = (title: string, lines: readonly string[]): Line[] => [
  ...heading(`  ${title}`),
  ...lines.map((text) => verbatim(`    ${text}`.trimEnd())),
];

const changeLines = ({ commands, terraform, wayBack }: Change): Line[] => [
  ...code('The change, in order (nothing has been changed)', commands),
  ...code('The same in Terraform', terraform.split('\n')),
  ...code('The way back', wayBack),
];

/** One table in full. Without `showsChange`, the commands are left out. */
export function adviceLines(advice: Advice, showsChange: boolean): Line[] {
  const { verdict, action, options, change, meanwhile } = advice;
  const optionRows = options.map((option) => [
    option.name,
    usd(option.monthlyUsd),
    percent(option.refusedShare),
    percent(option.stressedRefusedShare),
  ]);
  return [
    toned(verdict === 'undecided' ? 'warning' : action === 'keep' ? 'good' : 'heading', verdictText(advice)),
    `  ${advice.reason}`,
    ...bullets(advice.warnings),
    ...(options.length > 0
      ? ['', ...columns(['Option (simulated)', '>A month', '>Refused', '>Refused under stress'], optionRows)]
      : []),
    '',
    ...columns(WORKING_HEADINGS, workingRows(advice)),
    '',
    ...[...evidenceTexts(advice), ...advice.alternatives.map(alternativeText)].map((text) => `  ${text}`),
    ...advice.findings.flatMap((finding) => findingLines(finding)),
    ...(meanwhile && showsChange ? code('Meanwhile', meanwhile.commands) : []),
    ...(change && showsChange ? changeLines(change) : []),
    ...noteLines(advice.notes),
  ];
}

export const rankingLines = (all: readonly Advice[]): Line[] => columns(RANKING_HEADINGS, all.map(rankingRow));

const DETAILED_TABLES = 3;

/** A few tables in full; a fleet as a ranked list, with what needs attention. */
export function adviceText(all: readonly Advice[], notes: readonly string[], showsAll: boolean): Line[] {
  if (all.length === 1) return adviceLines({ ...all[0], notes: [...notes, ...all[0].notes] }, true);
  const summary = [toned('heading', fleetHeadline(all)), '', ...rankingLines(all)];
  if (showsAll || all.length <= DETAILED_TABLES)
    return [...summary, ...all.flatMap((advice) => ['', ...adviceLines(advice, true)]), ...noteLines(notes)];
  const problems = all.flatMap(({ findings }) => findings.filter(isAlerting));
  const undecided = all.filter(({ verdict }) => verdict === 'undecided');
  return [
    ...summary,
    ...(problems.length > 0
      ? [
          ...heading('Needs attention'),
          ...bullets(problems.map(({ severity, table, title }) => `${severity} ${table}: ${title}`)),
        ]
      : []),
    ...(undecided.length > 0
      ? [...heading('Undecided'), ...bullets(undecided.map(({ name, reason }) => `${name}: ${reason}`))]
      : []),
    ...noteLines([
      ...notes,
      "Dollars are monthly, for throughput only, and the refusals are simulated. Add --only TABLE for one table's working and commands, or --all.",
    ]),
  ];
}
