// The weekly digest, which is a minute's read however large the fleet. `status` has whatever it leaves out.

import { groupBy, sum, unique } from '../../base/lists.ts';
import { cents, count, moneyText, plural, someOf, usd } from '../../base/text.ts';
import { DAY_MS, dateText, floorTo, isoTimeOrNull, timeText } from '../../base/time.ts';
import { fleetBill } from '../../fleet/bills.ts';
import { leadingRegion } from '../../fleet/member.ts';
import { isJudged, mostPressingFirst, worstEventFirst } from '../../fleet/standing.ts';
import { followUpTexts, realisedUsd } from '../../follow-up/words.ts';
import { commandText } from '../../model/command.ts';
import { type Finding, type FindingJson, isAlerting } from '../../model/finding.ts';
import { savedUsd } from '../../model/saving.ts';
import type { StackPlace } from '../../model/stack.ts';
import type { Incident } from '../../monitor/incident.ts';
import type { StandingRaise } from '../../monitor/raises.ts';
import { dearestFirst } from '../../monitor/raises.ts';
import { WEEK_MS, weekOf } from '../../monitor/week.ts';
import { type Advice, largestSavingFirst } from '../../review/result.ts';
import { verdictText } from '../../review/wording.ts';
import { findingsBesideSavings } from '../../review/words/folded.ts';
import { worded } from '../../rules/worded.ts';
import { atMost, type Block, blocksOf, commands, list, section } from '../blocks.ts';
import { readinessText } from '../event.ts';
import type { Unjudged } from './digest-week.ts';
import { incidentBlocks, incidentsText, NAMED, raiseBlocks, unjudgedTexts, weekJson } from './digest-week.ts';
import { footerOf, type Notice } from './notice.ts';
import { inAccount, stackCommand } from './place.ts';

const A_MONDAY_MORNING_MS = Date.UTC(2024, 0, 1, 9);
const BRIEF_ENTRIES = 15;

/** The latest Monday at 09:00 UTC. */
export const digestDueMs = (nowMs: number): number =>
  A_MONDAY_MORNING_MS + floorTo(nowMs - A_MONDAY_MORNING_MS, WEEK_MS);

/** All that is known of one reader's tables. */
export interface Digest {
  tables: readonly string[];
  advice: readonly Advice[];
  /** The survey's findings. */
  standing: readonly Finding[];
  /** The open ones, and those in the history. */
  incidents: readonly Incident[];
  raises: readonly StandingRaise[];
  unjudged: Unjudged;
}

/** When each table that has just had an outage may be cut again. */
type Holds = ReadonlyMap<string, number>;

function listed(title: string, lines: readonly string[]): Block[] {
  const [shown, more] = atMost(NAMED, lines);
  return section(title, list(shown), more);
}

/** What a program needs to act on. The whole advice of a fleet would not fit in a message. */
function entry(advice: Advice, holds: Holds): object {
  const { name, region, verdict, action, monthlyUsd, savingMonthlyUsd, refusedShare, plan } = advice;
  const notBefore = isoTimeOrNull(earliestMs(advice, holds) || null);
  return { name, region, verdict, action, notBefore, monthlyUsd, savingMonthlyUsd, refusedShare, plan };
}

const earliestMs = ({ name, notBefore, savingMonthlyUsd }: Advice, holds: Holds): number =>
  Math.max(notBefore ? Date.parse(notBefore) : 0, savingMonthlyUsd > 0 ? (holds.get(name) ?? 0) : 0);

const totalUsd = (changes: readonly Advice[]): number =>
  cents(sum(changes.map(({ savingMonthlyUsd }) => Math.max(0, savingMonthlyUsd))));

/** An unready event and a harmful change have sections of their own. */
const isListed = ({ kind }: Pick<Finding, 'kind'>): boolean => kind !== 'event-unready' && kind !== 'change-regressed';

const findingText = ({ table, title, monthlyUsd }: FindingJson): string =>
  `${table}: ${title}${monthlyUsd ? ` (${usd(monthlyUsd)} a month)` : ''}`;

function savingText(advice: Advice, nowMs: number): string {
  const { action, notBefore, evidence } = advice;
  const isWaiting = !!notBefore && Date.parse(notBefore) > nowMs;
  const when = isWaiting ? `Not before ${timeText(Date.parse(notBefore))}` : 'It can be done now';
  const step = action === 'wait' ? 'switch' : action;
  return `${verdictText({ ...advice, action: step })}. ${when}, by the advice of ${dateText(Date.parse(evidence.now))}.`;
}

/** What the advice on capacity does not cover. */
function otherSavingsText(all: readonly Advice[]): string | false {
  const others = fleetBill(all).savings.filter(({ kind }) => kind !== 'capacity');
  const [best] = others;
  const rest = others.length > 1 ? ` With ${count(others.length - 1)} more, that is ${usd(savedUsd(others))}.` : '';
  return !!best && `Beyond capacity, ${best.table}: ${best.title}. That ${moneyText(best.monthlyUsd)}.${rest}`;
}

function savingBlocks(all: readonly Advice[], changes: readonly Advice[], holds: Holds, nowMs: number): Block[] {
  const savings = changes.filter(({ savingMonthlyUsd }) => savingMonthlyUsd > 0);
  const held = savings.filter(({ name }) => holds.has(name));
  const free = savings.filter(({ name }) => !holds.has(name));
  const rest = free.slice(NAMED);
  const dated = held.map((advice) => `${advice.name} until ${timeText(earliestMs(advice, holds))}`);
  return section(
    'Largest savings',
    list(free.slice(0, NAMED).map((advice) => savingText(advice, nowMs))),
    rest.length > 0 && `The other ${plural(rest.length, 'change')} would save ${usd(totalUsd(rest))} a month.`,
    held.length > 0 &&
      `Another ${usd(totalUsd(held))} a month is on ${plural(held.length, 'table')} that had an outage, and should wait for a calm week: ` +
        `${dated.slice(0, NAMED).join('; ')}${dated.length > NAMED ? `; and ${count(dated.length - NAMED)} more` : ''}.`,
    otherSavingsText(all.filter(({ name }) => !holds.has(name))),
    free.length > 0 && 'All are unchecked against reserved capacity and Savings Plans, which "tablewise scan" reads.',
  );
}

/** After an outage, the way back from a change that only costs more would take away the capacity that ended it. */
function harmBlocks(all: readonly Advice[], holds: Holds, place: StackPlace): Block[] {
  const [first, ...others] = all
    .flatMap(({ name, followUp }) => (followUp ? [{ name, followUp }] : []))
    .filter(({ name, followUp }) =>
      holds.has(name) ? followUp.regressions.includes('throttles') : followUp.regressions.length > 0,
    )
    .sort((a, b) => Number(holds.has(b.name)) - Number(holds.has(a.name)));
  if (!first) return [];
  const isCut = holds.has(first.name) && (first.followUp.wayBackAddsMonthlyUsd ?? -1) < 0;
  return section(
    inAccount(`A change that did harm${isCut ? '' : ', and its way back'}`, place),
    `${first.name}: ${followUpTexts(first.followUp).join(' ')}`,
    !isCut && commands(...first.followUp.wayBack),
    others.length > 0 &&
      `Changes to ${someOf(
        others.map(({ name }) => name),
        NAMED,
      )} did harm too.`,
  );
}

function pointerText(elsewhere: readonly Advice[], place: StackPlace): string | false {
  const [first] = elsewhere;
  const more = elsewhere.length > 1 ? ` The same goes for ${plural(elsewhere.length - 1, 'more global table')}.` : '';
  return (
    !!first &&
    `${first.name}: see the digest of ${leadingRegion(first)}. If no stack runs there, use "${commandText(stackCommand(place, 'status', first.name))}".${more}`
  );
}

export function digestNotice(digest: Digest, nowMs: number, place: StackPlace): Notice {
  const { tables, advice: all, standing } = digest;
  const week = { fromMs: nowMs - WEEK_MS, untilMs: nowMs };
  const [troubled, unjudged] = [weekOf(digest.incidents, week), unjudgedTexts(digest.unjudged, week)];
  const holds: Holds = new Map(
    troubled.flatMap(({ table, heldUntilMs }) => (heldUntilMs ? [[table, heldUntilMs]] : [])),
  );
  const raises = digest.raises.toSorted(dearestFirst);

  // Every replica's stack advises on a global table. Were each to say so, its saving would be counted as often.
  const elsewhere = all.filter((advice) => advice.region !== leadingRegion(advice));
  const own = all.filter((advice) => !elsewhere.includes(advice));
  const changes = own.filter(({ action }) => action !== null && action !== 'keep').sort(largestSavingFirst);
  const repairs = changes.filter(({ savingMonthlyUsd }) => savingMonthlyUsd <= 0).reverse();
  const judged = new Set([...elsewhere, ...own.filter(isJudged)].map(({ name }) => name));
  const undecided = tables.filter((name) => !judged.has(name));

  const findings = [
    ...own.flatMap((advice) =>
      findingsBesideSavings(advice).filter((one) => isAlerting(one) || one.monthlyUsd !== undefined),
    ),
    // The Region that advises may have no stack, and its readers may not be this Region's.
    ...elsewhere.flatMap((advice) => advice.findings.filter((one) => isAlerting(one) && one.region === advice.region)),
    ...standing.map(worded),
  ].filter((one) => isListed(one) && !(one.monthlyUsd && holds.has(one.table)));
  const told = new Set(troubled.map(({ table }) => table));
  // The incidents have said it, unless it is a state that the table is still in.
  const isTold = ({ table, stage, until }: FindingJson): boolean =>
    told.has(table) && (stage !== 'standing' || Date.parse(until) < nowMs - DAY_MS);
  const repairing = new Set(repairs.map(({ name }) => name));
  const trouble = findings
    .filter((one) => isAlerting(one) && !isTold(one) && !repairing.has(one.table))
    .sort(mostPressingFirst);
  const changing = new Set(changes.map(({ name }) => name));
  const minor = unique(
    findings
      .filter((one) => !isAlerting(one) && !changing.has(one.table) && !told.has(one.table))
      .sort((a, b) => (b.monthlyUsd ?? 0) - (a.monthlyUsd ?? 0))
      .map(findingText),
  );

  const summary = {
    type: 'digest',
    account: place.account,
    tables: tables.length,
    savingMonthlyUsd: totalUsd(changes),
    realisedMonthlyUsd: cents(realisedUsd(own)),
    ...weekJson(troubled, raises),
    isComplete: unjudged.length === 0,
  };
  const entries = changes.map((advice) => entry(advice, holds));
  const incidents =
    troubled.length > 0
      ? incidentsText(troubled)
      : unjudged.length > 0
        ? 'the week is not fully known'
        : 'no incidents';
  const { savingMonthlyUsd, realisedMonthlyUsd } = summary;
  const first = troubled[0]?.table ?? changes[0]?.name;
  return {
    title: `Weekly digest: ${incidents}${savingMonthlyUsd > 0 ? `, and an estimated ${usd(savingMonthlyUsd)} a month to save` : ''}`,
    tone: 'info',
    blocks: blocksOf(
      incidentBlocks(troubled, unjudged, week),
      raiseBlocks(raises),
      listed('Needs attention', [
        ...worstEventFirst(all).flatMap(({ name, event }) => (event.isReady ? [] : readinessText(name, event))),
        ...repairs.map((advice) => verdictText(advice, told.has(advice.name))),
        ...Array.from(groupBy(trouble, ({ table }) => table).values(), ([worst]) => findingText(worst)),
      ]),
      harmBlocks(all, holds, place),
      savingBlocks(own, changes, holds, nowMs),
      section(
        plural(tables.length, 'table'),
        changes.length === 0 &&
          own.some(isJudged) &&
          `No change of capacity is advised${undecided.length + elsewhere.length > 0 ? ` for ${count(own.filter(isJudged).length)} of them` : ''}.`,
        undecided.length > 0 && `There is no verdict on ${someOf(undecided, NAMED)}.`,
        realisedMonthlyUsd !== 0 && `Taken together, what was changed lately ${moneyText(realisedMonthlyUsd)}.`,
        minor.length > 0 && `Worth a look${minor.length > 1 ? `, first of ${count(minor.length)}` : ''}: ${minor[0]}.`,
        pointerText(elsewhere, place),
        first && [
          'For the whole story of a table, with its commands:',
          commands(stackCommand(place, 'status', first, '--all')),
        ],
      ),
    ),
    footer: footerOf(place, nowMs),
    data: { ...summary, advice: entries },
    brief: { ...summary, advice: entries.slice(0, BRIEF_ENTRIES), adviceOmitted: true },
    attributes: { type: 'digest', severity: 'info' },
  };
}
