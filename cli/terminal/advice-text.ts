import { type Advice, isDoubted } from '../../shared/advice/advice.ts';
import type { Change } from '../../shared/advice/change/change.ts';
import {
  alternativeText,
  evidenceTexts,
  fleetHeadline,
  type Grid,
  marginText,
  optionGrid,
  RANKING_HEADINGS,
  RANKING_KEY,
  rankingRow,
  selfCheckGrid,
  selfCheckText,
  verdictText,
  workingGrid,
} from '../../shared/advice/wording.ts';
import { isAlerting } from '../../shared/model/finding.ts';
import { heading, type Line, toned, verbatim } from './output.ts';
import { bullets, columns, findingLines, noteLines } from './parts.ts';

const indented = (texts: readonly string[]): Line[] => texts.map((text) => `  ${text}`);
const grid = ({ headings, rows }: Grid): Line[] => (rows.length > 0 ? ['', ...columns(headings, rows)] : []);
const section = (title: string, texts: readonly string[]): Line[] =>
  texts.length > 0 ? [...heading(title), ...bullets(texts)] : [];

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
  const { verdict, action, change, meanwhile, findings, doubts = [] } = advice;
  const hasProblem = verdict === 'undecided' || isDoubted(advice) || (action === 'keep' && findings.some(isAlerting));
  return [
    toned(hasProblem ? 'warning' : action === 'keep' ? 'good' : 'heading', verdictText(advice)),
    ...indented([...doubts, advice.reason, ...marginText(advice), ...(isDoubted(advice) ? [] : selfCheckText(advice))]),
    ...bullets(advice.warnings.filter((text) => !doubts.includes(text))),
    ...findings.filter(isAlerting).flatMap((finding) => findingLines(finding)),
    ...[optionGrid, workingGrid, selfCheckGrid].flatMap((gridOf) => grid(gridOf(advice))),
    '',
    ...indented([...evidenceTexts(advice), ...advice.alternatives.map(alternativeText)]),
    ...findings.filter((finding) => !isAlerting(finding)).flatMap((finding) => findingLines(finding)),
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
  const doubts = all.flatMap(({ name, doubts = [] }) => doubts.slice(0, 1).map((text) => `${name}: ${text}`));
  const lead = [toned('heading', fleetHeadline(all)), ...bullets(doubts)];
  const ranking = ['', ...rankingLines(all), '', toned('dim', `  ${RANKING_KEY}`)];
  if (showsAll || all.length <= DETAILED_TABLES)
    return [...lead, ...ranking, ...all.flatMap((advice) => ['', ...adviceLines(advice, true)]), ...noteLines(notes)];
  const problems = all.flatMap(({ findings }) => findings.filter(isAlerting));
  const undecided = all.filter(({ verdict }) => verdict === 'undecided');
  const fragile = all
    .filter(({ withoutOneOff }) => withoutOneOff)
    .map(({ name }) => `${name}: its verdict rests on one event.`);
  return [
    ...lead,
    ...section(
      'Needs attention',
      problems.map(({ severity, table, title }) => `${severity} ${table}: ${title}`),
    ),
    ...ranking,
    ...section(
      'Undecided',
      undecided.map(({ name, reason }) => `${name}: ${reason}`),
    ),
    ...noteLines([
      ...notes,
      ...fragile,
      "Before you change a table, read its warnings: add --only TABLE for one table's working and commands, or --all.",
    ]),
  ];
}
