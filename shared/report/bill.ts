// The whole bill, of one table or many, and the estimate beside the real one.

import { groupBy, sum } from '../base/lists.ts';
import { orUnknown, plural, sentences, usd } from '../base/text.ts';
import { dateText } from '../base/time.ts';
import { knownUsd } from '../costs/bill.ts';
import type { BillCheck } from '../fleet/bill-check.ts';
import type { FleetBill } from '../fleet/bills.ts';
import { fleetBill } from '../fleet/bills.ts';
import type { BillItem } from '../model/bill.ts';
import type { Advice } from '../review/result.ts';
import type { Block, Content } from './blocks.ts';
import { grid, list, paragraph, section } from './blocks.ts';
import { classChangeBlocks } from './change.ts';
import { ownedText } from './owner.ts';
import { savingSection, savingsGrid, uncheckedNote } from './savings.ts';

const ITEM_NAMES: Record<BillItem, string> = {
  throughput: 'throughput',
  storage: 'storage',
  pitr: 'point-in-time recovery',
  backups: 'backups',
};

/** Each line that is known, and then what is not. */
export function billLinesText({ lines, tables }: FleetBill): string {
  const known = lines.flatMap(({ item, monthlyUsd }) =>
    monthlyUsd === null ? [] : `${ITEM_NAMES[item]} ${usd(monthlyUsd)}`,
  );
  const unknown = lines
    .filter(({ unknownTables }) => unknownTables > 0)
    .map(
      ({ item, monthlyUsd, unknownTables }) =>
        `${monthlyUsd !== null && unknownTables === tables ? 'some of the ' : ''}${ITEM_NAMES[item]}${unknownTables < tables ? ` of ${plural(unknownTables, 'table')}` : ''}`,
    );
  return sentences(
    known.length > 0 && `${known.join(', ')}.`,
    unknown.length > 0 && `Unknown, and not counted: ${unknown.join(', ')}.`,
  ).join(' ');
}

export function billText(bill: FleetBill): string {
  if (bill.monthlyUsd === null) return 'The bill is not known.';
  const isWhole = bill.lines.every(({ unknownTables }) => unknownTables === 0);
  return `The ${isWhole ? '' : 'known '}bill is an estimated ${usd(bill.monthlyUsd)} a month: ${billLinesText(bill)}`;
}

export const savesBeyondCapacity = ({ savings }: Advice): boolean => savings.some(({ kind }) => kind !== 'capacity');

const isOnlyThroughput = ({ bill }: Advice): boolean =>
  bill.every(({ item, regions }) => item === 'throughput' || !sum(Object.values(regions)));

/** What is left to say where the verdict has given the only cost and the only saving. */
export function billNotes(advice: Advice): string[] {
  const { bill, savings, mode } = advice;
  const unknown = bill.filter(({ monthlyUsd }) => monthlyUsd === null).map(({ item }) => item);
  const isSaid = !isOnlyThroughput(advice) || savesBeyondCapacity(advice);
  return sentences(
    !isSaid &&
      unknown.length > 0 &&
      !unknown.includes('throughput') &&
      `Only throughput is priced. Unknown, and not counted: ${unknown.map((item) => ITEM_NAMES[item]).join(', ')}.`,
    // A provisioned table has a warning.
    mode !== 'provisioned' &&
      savings.length === 1 &&
      savings[0].kind === 'capacity' &&
      savings[0].isUnchecked &&
      'The saving is unchecked against any Savings Plan that you already hold.',
  );
}

/** Its other savings can be far larger than that of its verdict, so it comes before the verdict if there are any. */
export function tableBillSection(advice: Advice): Content {
  const [bill, { name, savings }] = [fleetBill([advice]), advice];
  const hasOthers = savesBeyondCapacity(advice);
  return (
    (hasOthers || !isOnlyThroughput(advice)) &&
    section(
      `The whole bill of ${name}`,
      billText(bill),
      hasOthers && [section('', savingsGrid(savings, { isOfOneTable: true })), uncheckedNote(savings)],
      savings.length > 1 && `Together they save an estimated ${usd(bill.savingMonthlyUsd)} a month.`,
    )
  );
}

export const otherSavingSections = ({ savings, classChange, owner }: Advice): Content =>
  savings
    .filter(({ kind }) => kind !== 'capacity')
    .map((one) =>
      savingSection(one, {
        before:
          one.needs === 'deletion' &&
          owner &&
          paragraph(
            `${ownedText(owner)}. Remove the ${one.index === null ? 'table' : 'index'} from its code, or a deployment can fail or bring it back.`,
            'warning',
          ),
        after: one.kind === 'table-class' && classChange && classChangeBlocks(classChange, owner),
      }),
    );

const monthText = (month: string): string => dateText(Date.parse(`${month}-01`)).replace(/^1 /, '');

export const billedText = ({ billedUsd, month, isOfAllTables }: BillCheck): string =>
  `AWS billed ${usd(billedUsd)} for ${monthText(month)}${isOfAllTables ? '' : ', where Cost Explorer could be read'}.`;

const USAGE_NAMES: [RegExp, string][] = [
  [/^Streams-/, 'stream reads'],
  [/^ChangeDataCapture/, 'Kinesis capture'],
  [/ExportDataSize/, 'exports'],
  [/^ImportDataSize/, 'imports'],
  [/^RestoreDataSize/, 'restores'],
  [/DataTransfer|AWS-(In|Out)-Bytes$/, 'data transfer'],
];

function unmodelledRows({ unmodelled }: BillCheck): string[][] {
  const named = groupBy(
    unmodelled,
    ({ usageType }) => USAGE_NAMES.find(([pattern]) => pattern.test(usageType))?.[1] ?? usageType,
  );
  return [...named].map(([name, same]) => [name, 'not modelled', usd(sum(same.map(({ billedUsd }) => billedUsd)))]);
}

/** Months differ in length and traffic by less than this. */
const isFarOff = ({ estimatedMonthlyUsd: estimatedUsd, billedUsd }: BillCheck['lines'][0]): boolean =>
  estimatedUsd !== null && Math.abs(estimatedUsd - billedUsd) > Math.max(10, 0.15 * billedUsd);

const estimateText = (amountUsd: number | null, isWhole: boolean): string =>
  orUnknown(amountUsd, (known) => `${isWhole ? '' : 'at least '}${usd(known)}`);

export function checkSection(check: BillCheck): Block[] {
  const { lines, month, hasCommitments } = check;
  const estimatedUsd = knownUsd(lines.map(({ estimatedMonthlyUsd }) => ({ monthlyUsd: estimatedMonthlyUsd })));
  const rows = [
    ...lines.map((one) => [
      ITEM_NAMES[one.item],
      estimateText(one.estimatedMonthlyUsd, one.isEstimateWhole),
      usd(one.billedUsd),
    ]),
    ...unmodelledRows(check),
    [
      'Total',
      estimateText(
        estimatedUsd,
        lines.every(({ isEstimateWhole }) => isEstimateWhole),
      ),
      usd(check.billedUsd),
    ],
  ];
  const farOff = lines.filter((one) => one.isEstimateWhole && isFarOff(one)).map(({ item }) => ITEM_NAMES[item]);
  return section(
    'Against the real bill',
    grid('Against the real bill', { headings: ['Usage', '>Estimate', `>Billed for ${monthText(month)}`], rows }),
    list([
      farOff.length > 0 &&
        `They differ by over 15% for ${farOff.join(' and ')}. The estimate is of these tables as they are now, and the bill also has any that were changed, deleted or left out since.`,
      hasCommitments &&
        'The billed throughput is after your reserved capacity and Savings Plans, and the estimate is before them.',
      !check.isOfAllTables &&
        'Both columns leave out the accounts and Regions for which Cost Explorer could not be read.',
      "AWS Backup's own copies are billed under that service, and are in neither column.",
    ]),
  );
}
