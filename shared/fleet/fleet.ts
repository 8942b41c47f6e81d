// Turns the advice on many tables into one fleet: each table once, told apart, and summed for whoever pays.

import type { AdviceInput } from '../advice/lines.ts';
import { sentences } from '../base/text.ts';
import { withProfile } from '../model/command.ts';
import { type Advice, isDoubted, largestSavingFirst } from '../review/result.ts';
import type { BillCheck } from './bill-check.ts';
import { billCheckOf } from './bill-check.ts';
import type { FleetBill, FleetSaving } from './bills.ts';
import { fleetBill, groupedBills } from './bills.ts';
import { type Commitments, commitmentsFor } from './commitments.ts';
import type { GroupBy, GroupKey } from './groups.ts';
import { tagNamesOf, tagOf } from './groups.ts';
import { type FleetAdvice, labeller, type Origin, spansAccounts, type Unread, unreadTexts } from './member.ts';
import type { Stated } from './prepaid.ts';
import { statementsOf } from './prepaid.ts';
import { profilesFor, STAND_IN_PROFILE_NOTE } from './profiles.ts';
import { someTables } from './selection.ts';
import { withSharedQuotas } from './shared-quotas.ts';
import { type Group, groupedSpend, type Spend, totalSpend } from './spend.ts';
import { type Ranked, type ReviewedTable, ranked } from './standing.ts';
import { type SteadyUse, steadyUseOf } from './steady-use.ts';

export interface Member extends Stated {
  profile: string | null;
  steadyUse: SteadyUse;
}

/** It keeps what the report needs of the input, whose metrics are too large to hold for a whole fleet. */
export function memberOf(advice: Advice, input: AdviceInput, origin: Partial<Origin> = {}): Member {
  const { accountName = null, profile = null, tags = null } = origin;
  const account = input.info?.account ?? null;
  const { name, ...rest } = advice;
  return {
    advice: { name, account, accountName, tags, ...rest },
    profile,
    steadyUse: steadyUseOf(advice, input),
    statements: input.statements ?? [],
  };
}

/** A member with what only the report shows of it. */
export type ReportedMember = Member & Required<Omit<ReviewedTable, 'advice'>>;

export interface Fleet {
  /** Largest saving first, as the JSON has them. */
  tables: FleetAdvice[];
  /** The same with trouble first, each named with its account and Region where there are several. */
  shown: Ranked<ReviewedTable & { advice: FleetAdvice }>[];
  /** Those of `tables` that lack some throttle metrics. */
  unmeasured: FleetAdvice[];
  /** What could not be read. It leads the report. */
  missing: string[];
  notes: string[];
  sums: {
    savings: FleetSaving[];
    bill: Omit<FleetBill, 'savings'> & { groups: (FleetBill & GroupKey)[] | null; check: BillCheck | null };
    spend: { total: Spend; groups: Group[] | null };
    commitments: Commitments;
    unread: readonly Unread[];
  };
}

function labelled(advice: FleetAdvice, name: string): FleetAdvice {
  const findings = advice.findings.map((finding) => ({ ...finding, table: name }));
  const savings = advice.savings.map((saving) => ({ ...saving, table: name }));
  return name === advice.name ? advice : { ...advice, name, findings, savings };
}

function tagNotes(all: readonly FleetAdvice[], groupBy?: GroupBy): string[] {
  if (groupBy?.by !== 'tag' || all.some((advice) => tagOf(advice, groupBy.tag) !== null)) return [];
  if (all.every(({ tags }) => tags === null))
    return ['No table\'s tags are known. "tablewise scan" reads them, and --save keeps them.'];
  const names = tagNamesOf(all);
  const others = names.length > 0 ? ` Tags in use: ${names.slice(0, 10).join(', ')}.` : '';
  return [`No table has the tag "${groupBy.tag}".${others}`];
}

export interface FleetContext {
  unread?: readonly Unread[];
  /** What else was not read, each as a sentence. */
  gaps?: readonly string[];
  /** Only some tables were asked for, so their bill is not the account's. */
  isPart?: boolean;
  /** Everywhere that was looked at, even if --only left nothing of it. */
  places?: readonly { account: string | null; region: string }[];
}

export function fleetOf(given: readonly ReportedMember[], around: FleetContext, groupBy?: GroupBy): Fleet {
  const members = given.toSorted((a, b) => largestSavingFirst(a.advice, b.advice));
  const { unread = [], gaps = [] } = around;
  // An account that could not be read can have a table of the same name too.
  const places = [
    ...members.map(({ advice }) => advice),
    ...(around.places ?? []),
    ...unread.filter(({ table }) => !table).map((one) => ({ ...one, region: one.region ?? members[0].advice.region })),
  ];
  const hasAccounts = spansAccounts(places);
  const profiles = profilesFor(
    members.map(({ advice, profile }) => ({ ...advice, profile })),
    hasAccounts,
  );
  const tables = withSharedQuotas(members.map(({ advice }) => advice)).map((one, i) => withProfile(one, profiles[i]));
  const unmeasured = tables.filter((_, i) => !members[i].throttles.isComplete);
  const labelOf = labeller(places);
  const named = tables.map((table) => labelled(table, labelOf(table)));
  const spend = { total: totalSpend(tables), groups: groupBy ? groupedSpend(tables, groupBy) : null };
  const statements = statementsOf(members);
  const commitments = commitmentsFor(
    members.map(({ steadyUse }) => steadyUse),
    statements,
  );
  const { savings, ...total } = fleetBill(tables);
  const bill = {
    ...total,
    groups: groupBy ? groupedBills(tables, groupBy) : null,
    check: around.isPart ? null : billCheckOf(tables, statements),
  };
  const hasStandIn = tables.some(({ account }, i) => account !== null && account === profiles[i]);
  return {
    tables,
    shown: ranked(members.map(({ charts, throttles }, i) => ({ advice: named[i], charts, throttles }))),
    unmeasured,
    missing: [...unreadTexts(unread), ...gaps],
    notes: sentences(
      tagNotes(tables, groupBy),
      hasStandIn && STAND_IN_PROFILE_NOTE,
      // One table says so among its own notes.
      unmeasured.length > 0 &&
        tables.length > 1 &&
        `Throttle metrics are missing for ${someTables(unmeasured.map(({ name }) => name))}, so throttling there could go unseen.`,
    ),
    sums: { savings, bill, spend, commitments, unread },
  };
}

/** Why the fleet cannot be given an all-clear. A table that is only too young can still have been judged for trouble. */
export function doubtAbout({ missing, shown }: Fleet): string | undefined {
  if (missing.length > 0) return 'some tables could not be read in full';
  const unknown = shown.find(
    ({ advice: one }) =>
      isDoubted(one) || (one.verdict === 'undecided' && (!one.readyAt || one.evidence.from === one.evidence.now)),
  );
  return unknown && `${unknown.advice.name} could not be judged`;
}
