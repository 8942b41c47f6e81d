// The report of `advise` and `scan`, for one table or a fleet.

import { when } from '../base/lists.ts';
import { plural, sentences } from '../base/text.ts';
import { byEvent, type PlannedTable } from '../fleet/agenda.ts';
import type { BillCheck } from '../fleet/bill-check.ts';
import { fleetBill } from '../fleet/bills.ts';
import type { Commitments } from '../fleet/commitments.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { GroupBy } from '../fleet/groups.ts';
import { type FleetAdvice, spansAccounts } from '../fleet/member.ts';
import { isCritical, isJudged, needsAttention, type Ranked, worstEventFirst } from '../fleet/standing.ts';
import { followUpHeadline, followUpTexts } from '../follow-up/words.ts';
import { type Advice, isDoubted } from '../review/result.ts';
import { adviceBlocks, type Depth } from './advice.ts';
import { adviceHeadline, problemsOf } from './attention.ts';
import { billedText, billText, checkSection } from './bill.ts';
import { atMost, type Block, blocksOf, type Content, extra, list, notesSection, paragraph, section } from './blocks.ts';
import { tableLink } from './columns.ts';
import { eventSection, runbookSection } from './event.ts';
import { seenText } from './finding.ts';
import { bestSavingsSection, furtherSavingsSection, groundsSection } from './fleet-savings.ts';
import { assumptionTexts } from './money.ts';
import { headlineBlock } from './page.ts';
import { fleetHeadline, rankingGrid, rankingKey } from './ranking.ts';
import { commitmentSection, spendBlocks } from './spend.ts';
export type FleetTable = Fleet['shown'][number];

/** All that the report is composed from. It is plain JSON, so that the browser can compose it for a part of the fleet. */
export interface AdviceView {
  /** For advice that follows another part of the report, and is about another time, such as "before the sale". */
  asItStood?: string;
  tables: FleetTable[];
  /** What could not be read. */
  missing: string[];
  groupBy?: GroupBy;
  /** These two are of the whole fleet, so a part of it has neither. */
  commitments?: Commitments;
  check?: BillCheck | null;
  notes: string[];
}

/** A few tables are shown in full. */
const DETAILED_TABLES = 3;
/** With more tables in trouble than this, the rest follow the savings, so that the first screen has room for both. */
const LEADING_TROUBLES = 5;

const adviceOf = (tables: readonly FleetTable[]): FleetAdvice[] => tables.map(({ advice }) => advice);

export const eventsOf = (tables: readonly FleetTable[]): PlannedTable[][] => byEvent(worstEventFirst(adviceOf(tables)));

export const missingSection = (missing: readonly string[]): Block[] =>
  section(
    '',
    missing.map((text) => paragraph(`NOT READ ${text}`, 'warning')),
  );

function troubleLines(table: Ranked): Content {
  const [{ advice, standing }, problems] = [table, problemsOf(table)];
  const [tone, [worst]] = [standing.severity ?? 'warning', standing.trouble];
  const line = tableLink(advice.name, `${tone.toUpperCase()} ${advice.name}: ${problems.join('; ')}`);
  return (
    problems.length > 0 && [{ kind: 'paragraph', ...line, tone }, worst && extra(paragraph(seenText(worst), 'dim'))]
  );
}

function followUpSection(all: readonly Advice[]): Content {
  const stories = all.map(
    ({ name, followUp }) =>
      followUp && followUp.applied !== 'nothing-advised' && `${name}: ${followUpTexts(followUp).join(' ')}`,
  );
  return (
    all.some(({ followUp }) => followUp) && section({ title: followUpHeadline(all), tone: 'heading' }, list(stories))
  );
}

/** What comes before the ranking. Only what is critical now comes before an event. */
export function fleetSummary(view: AdviceView, { showsTables = false, showsAll = true } = {}): Block[] {
  const { tables, groupBy, check } = view;
  const all = adviceOf(tables);
  const troubled = tables
    .filter((table) => problemsOf(table).length > 0)
    .sort((a, b) => Number(isCritical(b)) - Number(isCritical(a)));
  const later = troubled.slice(troubled.length > LEADING_TROUBLES ? LEADING_TROUBLES - 1 : LEADING_TROUBLES);
  const leading = troubled.filter((table) => !later.includes(table));
  const events = eventsOf(tables).map((planned) => eventSection(planned, runbookSection(planned, !showsTables)));
  const first = events.length > 0 ? leading.filter(isCritical) : [];
  return blocksOf(
    section('', first.map(troubleLines)),
    events,
    section(
      '',
      leading.filter((table) => !first.includes(table)).map(troubleLines),
      later.length > 0 && paragraph(`…and ${plural(later.length, 'more table')} in trouble, listed below.`, 'warning'),
    ),
    // A wrong export spoils every figure that follows.
    section(
      '',
      atMost(
        LEADING_TROUBLES,
        all.filter(isDoubted).map(({ name, doubts }) => `${name}: ${doubts[0]}`),
        ' with numbers in doubt',
      ),
    ),
    followUpSection(all),
    section(
      '',
      sentences(
        billText(fleetBill(all)),
        assumptionTexts(all, view.missing.length === 0),
        check && billedText(check),
      ).join(' '),
    ),
    bestSavingsSection(all),
    section('Also in trouble', later.map(troubleLines)),
    !showsTables && groundsSection(all),
    furtherSavingsSection(all, groupBy, showsAll),
    section({ title: `Capacity of ${fleetHeadline(all)}`, tone: 'heading' }, spendBlocks(all)),
  );
}

/** What follows the ranking. */
export function fleetSums({ tables, commitments, check }: AdviceView): Content {
  const all = adviceOf(tables);
  const undecided = all.filter((one) => !isJudged(one) && !isDoubted(one));
  return [
    all.length > 1 && section('Undecided', list(undecided.map(({ name, reason }) => `${name}: ${reason}`))),
    check && checkSection(check),
    commitments && commitmentSection(commitments, spansAccounts(all)),
  ];
}

/** For one table, whose notes and the report's are one list. */
export const onlyTable = (view: AdviceView, depth: Depth): Content => {
  const [table] = view.tables;
  const advice = { ...table.advice, notes: [...view.notes, ...table.advice.notes] };
  const sums = [view.groupBy && furtherSavingsSection([advice], view.groupBy, true), fleetSums(view)];
  return adviceBlocks({ ...table, advice }, depth, { beforeNotes: sums });
};

/** The report as text, where nothing can be clicked. `all` is every table in full, however many there are. */
export function adviceReport(view: AdviceView, detail: { all?: boolean; working?: boolean }): Content {
  const { tables, missing, notes } = view;
  const depth = detail.all || detail.working ? 'all' : 'brief';
  if (tables.length === 1) return [missingSection(missing), onlyTable(view, depth)];
  const isDetailed = detail.all || tables.length <= DETAILED_TABLES;
  const hints = [
    ...adviceOf(tables).flatMap(({ name, withoutOneOff }) =>
      when(withoutOneOff, `${name}: its verdict rests on one event.`),
    ),
    'Before you change a table, add --only TABLE to see its warnings and its commands. --all shows them for every table.',
  ];
  return [
    missingSection(missing),
    // Trouble, doubts and events speak for themselves.
    !tables.some((table) => needsAttention(table) || isDoubted(table.advice)) &&
      eventsOf(tables).length === 0 &&
      headlineBlock(adviceHeadline(tables, missing)),
    fleetSummary(view, { showsTables: isDetailed, showsAll: !!detail.all }),
    section('', rankingGrid(tables)),
    rankingKey(tables),
    fleetSums(view),
    isDetailed && tables.map((table) => adviceBlocks(table, depth, { hasRunbook: false })),
    notesSection(isDetailed ? notes : [...notes, ...hints]),
  ];
}
