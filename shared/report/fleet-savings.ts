// A fleet's savings as one ranked list: the best on the first screen, and the rest for the fleet or for each team.

import { count, orUnknown, usd } from '../base/text.ts';
import type { BillSum } from '../costs/bill.ts';
import type { FleetBill } from '../fleet/bills.ts';
import { fleetBill, groupedBills } from '../fleet/bills.ts';
import type { GroupBy, GroupKey } from '../fleet/groups.ts';
import type { FleetAdvice } from '../fleet/member.ts';
import { accountLabel, regionsOf } from '../fleet/member.ts';
import { isJudged } from '../fleet/standing.ts';
import type { Saving } from '../model/saving.ts';
import { savedUsd } from '../model/saving.ts';
import type { Content } from './blocks.ts';
import { numbered, section } from './blocks.ts';
import { figures, gridOf, words } from './columns.ts';
import { savingGrounds, savingsGrid, uncheckedNote } from './savings.ts';

const BEST = 5;
/** More than this are listed only on request, and in the browser. */
const LISTED = 20;

function savingsTitle({ savings, savingMonthlyUsd }: FleetBill): string {
  const total = `an estimated ${usd(savingMonthlyUsd)} a month`;
  if (savings.length > BEST) return `${count(savings.length)} savings come to ${total}. The best ${BEST}:`;
  return savings.length > 1 ? `${count(savings.length)} savings come to ${total}` : `1 saving comes to ${total}`;
}

export function bestSavingsSection(all: readonly FleetAdvice[]): Content {
  const bill = fleetBill(all);
  const best = bill.savings.slice(0, BEST);
  if (best.length === 0) return all.some(isJudged) && section('', 'No saving is advised.');
  return section(savingsTitle(bill), savingsGrid(best), uncheckedNote(best));
}

export const groundsSection = (all: readonly FleetAdvice[]): Content =>
  section(
    'Their evidence and risk',
    numbered(
      fleetBill(all)
        .savings.slice(0, BEST)
        .map((one) => [`${one.table}: ${one.title}.`, savingGrounds(one)]),
    ),
  );

/** From `firstRank` on. */
function listBlocks(savings: readonly Saving[], firstRank: number, showsAll: boolean): Content {
  const rest = savings.slice(firstRank - 1);
  const [shown, more] = showsAll ? [rest, []] : [rest.slice(0, LISTED), rest.slice(LISTED)];
  return [
    savingsGrid(shown, { firstRank }),
    more.length > 0 && `…and ${count(more.length)} more, which come to ${usd(savedUsd(more))}. --all lists them.`,
  ];
}

function groupLabel({ key, isUnknown }: GroupKey, grouping: GroupBy, all: readonly FleetAdvice[]): string {
  if (key === null) return isUnknown ? '(unknown)' : '(no such tag)';
  if (grouping.by !== 'account') return key || '(empty)';
  const accountName = all.find((one) => one.account === key && one.accountName)?.accountName ?? null;
  return accountLabel({ account: key, accountName });
}

function groupSections(all: readonly FleetAdvice[], grouping: GroupBy, showsAll: boolean): Content {
  const groups = groupedBills(all, grouping).map((group) => ({ ...group, label: groupLabel(group, grouping, all) }));
  const title = grouping.by === 'tag' ? `Tag ${grouping.tag}` : grouping.by === 'region' ? 'Region' : 'Account';
  const throughputOf = ({ lines: [throughput] }: FleetBill): BillSum => throughput;
  const unpriced = (one: FleetBill): string =>
    throughputOf(one).unknownTables > 0 ? ` (${count(throughputOf(one).unknownTables)} unknown)` : '';
  return [
    section(
      `The bill by ${grouping.by === 'tag' ? `tag ${grouping.tag}` : grouping.by === 'region' ? 'Region' : 'account'}`,
      gridOf(
        'The bill by group',
        [...groups, { ...fleetBill(all), label: 'Total' }],
        [
          words(title, ({ label }) => label),
          figures('Tables', (one) => count(one.tables) + unpriced(one)),
          figures('Throughput', (one) => orUnknown(throughputOf(one).monthlyUsd, usd)),
          figures('Known bill', (one) => orUnknown(one.monthlyUsd, usd)),
          figures('Savings', (one) => (throughputOf(one).monthlyUsd === null ? '?' : usd(one.savingMonthlyUsd))),
        ],
      ),
      grouping.by === 'region' &&
        all.some((one) => regionsOf(one).length > 1) &&
        'A global table is counted in each of its Regions with what it costs there, but only once in the total.',
    ),
    groups.map(({ label, savings }) => section(`Savings of ${label}`, listBlocks(savings, 1, showsAll))),
  ];
}

export const furtherSavingsSection = (
  all: readonly FleetAdvice[],
  grouping: GroupBy | undefined,
  showsAll: boolean,
): Content =>
  grouping
    ? groupSections(all, grouping, showsAll)
    : section('More savings', listBlocks(fleetBill(all).savings, BEST + 1, showsAll));
