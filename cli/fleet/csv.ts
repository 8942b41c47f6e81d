// The fleet for a spreadsheet: a row for each table, and one for whatever could not be read.

import Papa from 'papaparse';
import { unique } from '../../shared/base/lists.ts';
import { printable, usd } from '../../shared/base/text.ts';
import { knownBillUsd } from '../../shared/costs/bill.ts';
import { tagNamesOf, tagOf } from '../../shared/fleet/groups.ts';
import { type FleetAdvice, regionsOf, type Unread } from '../../shared/fleet/member.ts';
import { costOf } from '../../shared/fleet/spend.ts';
import { savedUsd } from '../../shared/model/saving.ts';
import { actionText } from '../../shared/review/wording.ts';

const COLUMNS = [
  'table',
  'account',
  'account_name',
  'region',
  'replica_regions',
  'mode',
  'advice',
  'current_monthly_usd',
  'advised_monthly_usd',
  'saving_monthly_usd',
  'findings',
  'reason',
  'storage_monthly_usd',
  'pitr_monthly_usd',
  'backups_monthly_usd',
  'known_bill_monthly_usd',
  'all_savings_monthly_usd',
  'all_savings',
] as const;

type CsvRow = Partial<Record<(typeof COLUMNS)[number] | `tag:${string}`, string | number | null>>;

/** How every file that this writes begins. */
export const isOurCsv = (text: string): boolean => /^\uFEFF?"?table"?,"?account"?,"?account_name\b/.test(text);

// A spreadsheet runs "=…", drops the zeros of 007, and makes dates of "mar-1", even in quotes.
const STARTS_AS_WORD = /^[\p{L}_]/u;
const MONTH =
  'jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?';
const READS_AS_VALUE = new RegExp(`^(true|false|(${MONTH})[-./ ]*\\d[-\\d./, ]*)\\s*$`, 'i');

/** A leading apostrophe is the spreadsheets' own mark for text. */
function asText(value: CsvRow['table']): CsvRow['table'] {
  if (typeof value !== 'string') return value;
  const text = printable(value);
  return text === '' || (STARTS_AS_WORD.test(text) && !READS_AS_VALUE.test(text)) ? text : `'${text}`;
}

/** An empty cell of findings must not pass for an all-clear. */
export interface Unscanned {
  gaps?: readonly string[];
  /** The tables that lack some throttle metrics. */
  unmeasured?: readonly FleetAdvice[];
}

function tableRow(advice: FleetAdvice, tagNames: readonly string[], isMeasured: boolean): CsvRow {
  const cost = costOf(advice);
  return {
    table: advice.name,
    account: advice.account,
    account_name: advice.accountName,
    region: advice.region,
    replica_regions: regionsOf(advice).slice(1).join(' '),
    mode: advice.mode,
    advice: actionText(advice),
    current_monthly_usd: cost?.nowUsd,
    advised_monthly_usd: cost?.afterUsd,
    saving_monthly_usd: cost && advice.savingMonthlyUsd,
    findings: unique(advice.findings.map(({ kind }) => kind)).join(' '),
    reason: isMeasured
      ? advice.reason
      : `${advice.reason} Some throttle metrics are missing, so throttling could go unseen.`,
    ...Object.fromEntries(advice.bill.map(({ item, monthlyUsd }) => [`${item}_monthly_usd`, monthlyUsd])),
    known_bill_monthly_usd: knownBillUsd(advice.bill),
    all_savings_monthly_usd: cost && savedUsd(advice.savings),
    all_savings: advice.savings
      .map((one) => `${one.title} (${usd(one.monthlyUsd)}${one.isUnchecked ? ', unchecked' : ''})`)
      .join('; '),
    ...Object.fromEntries(tagNames.map((name) => [`tag:${name}`, tagOf(advice, name)])),
  };
}

const unreadRow = ({ table, account, accountName, profile, region, reason }: Unread): CsvRow => ({
  table,
  account,
  account_name: accountName ?? (!account && profile ? `profile ${profile}` : null),
  region,
  advice: 'not read',
  reason,
});

export function fleetCsv(
  all: readonly FleetAdvice[],
  unread: readonly Unread[],
  { gaps = [], unmeasured = [] }: Unscanned = {},
): string {
  const tagNames = tagNamesOf(all);
  const columns = [...COLUMNS, ...tagNames.map((name) => `tag:${name}` as const)];
  const rows: CsvRow[] = [
    ...all.map((advice) => tableRow(advice, tagNames, !unmeasured.includes(advice))),
    ...unread.map(unreadRow),
    ...gaps.map((reason) => ({ advice: 'not read', reason })),
  ];
  const cells = [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((row) => row.map(asText));
  // Where the list separator is a semicolon, one in a name must not start a cell.
  const text = `${Papa.unparse(cells, { quotes: (cell) => /;/.test(cell) })}\r\n`;
  // Excel reads UTF-8 only after this mark, which many scripts do not expect.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}
