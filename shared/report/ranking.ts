// A fleet's tables in one list: those in trouble, and then the largest savings.

import { sum, unique } from '../base/lists.ts';
import { count, orUnknown, percent, plural, sentences, usd } from '../base/text.ts';
import { knownBillUsd } from '../costs/bill.ts';
import { costOf } from '../fleet/spend.ts';
import { isJudged, type Ranked, type Standing, throttlesIn } from '../fleet/standing.ts';
import { type Advice, isDoubted } from '../review/result.ts';
import { actionText } from '../review/wording.ts';
import { type Block, type Phrase, paragraph } from './blocks.ts';
import { type Column, figures, gridOf, tableLink, telling, words } from './columns.ts';
import type { Basis } from './page.ts';
export interface RankingColumn extends Column<Ranked> {
  /** Its name in the report's address. */
  id: string;
  /** What it is sorted by. Null comes last either way. */
  value: (table: Ranked) => string | number | null;
  basis?: Basis | 'simulated';
}

function said(id: string, title: string, value: (advice: Advice) => string | null): RankingColumn {
  const cell = ({ advice }: Ranked): string | null => value(advice);
  return { id, title, cell, value: cell };
}

function dollars(id: string, title: string, amountUsd: (advice: Advice) => number | null): RankingColumn {
  const value = ({ advice }: Ranked): number | null => amountUsd(advice);
  return { ...figures(title, (table) => orUnknown(value(table), usd)), id, value, basis: 'estimated' };
}

function simulated(id: string, title: string, value: (table: Ranked) => number | null, text = percent): RankingColumn {
  const cell = (table: Ranked): string | null => (value(table) === null ? null : orUnknown(value(table), text));
  return { ...figures(title, cell), id, value, basis: 'simulated' };
}

const throttleCount = ({ throttles }: Ranked): number | null =>
  throttles && (throttles.total > 0 || throttles.isComplete) ? throttles.total : null;

/** Beside measured throttles, a simulated zero would read as a denial of them. */
const planRefuses = (table: Ranked): number | null =>
  table.advice.isPlanAdvised && (table.advice.refusedShare || throttlesIn(table) === 0)
    ? table.advice.refusedShare
    : null;

export const standingPhrase = ({ level, severity }: Standing): Phrase => ({
  text: level === 'Throttled' && severity === 'critical' ? 'Throttled, critical' : level,
  tone: severity ?? 'dim',
});

export const RANKING: RankingColumn[] = [
  { ...said('table', 'Table', ({ name }) => name), cell: ({ advice }) => tableLink(advice.name) },
  said('advice', 'Advice', actionText),
  dollars('bill', 'Known bill', ({ bill }) => knownBillUsd(bill)),
  dollars('now', 'Now', (one) => (isDoubted(one) ? null : one.monthlyUsd.current)),
  dollars('after', 'After', (one) => (isJudged(one) ? (costOf(one)?.afterUsd ?? null) : null)),
  dollars('saving', 'Saving', (one) => (isJudged(one) ? one.savingMonthlyUsd : null)),
  simulated('refused', 'Refused', planRefuses),
  simulated(
    'survives',
    'Survives',
    ({ advice }) => advice.margins?.survivesMultiple ?? null,
    (multiple) => (multiple < 1 ? 'under 1x' : `${count(multiple, 1)}x`),
  ),
  simulated('can-fall', 'Can fall', ({ advice }) => advice.margins?.breakEvenFall ?? null),
  said('self-check', 'Self-check', ({ selfCheck }) => selfCheck && (selfCheck.agrees ? 'agrees' : 'DISAGREES')),
  said('findings', 'Findings', ({ findings }) => unique(findings.map(({ kind }) => kind)).join(', ') || null),
];

/** A list that can be sorted out of its order says of each table how it stands. */
export const SORTABLE_RANKING: RankingColumn[] = [
  RANKING[0],
  { ...words('Attention', ({ standing }) => standingPhrase(standing)), id: 'attention', value: () => null },
  {
    ...figures('Throttles', (table) => orUnknown(throttleCount(table), count)),
    id: 'throttles',
    value: throttleCount,
    basis: 'measured',
  },
  ...RANKING.slice(1, -1),
];

export const rankingGrid = (tables: readonly Ranked[], columns = RANKING): Block[] => gridOf('Tables', tables, columns);

const KEY: Record<string, string> = {
  now: 'Dollars are monthly. "Now", "After" and "Saving" are for throughput only.',
  refused: '"Refused" is the share of requests that the advised settings throttle in simulation.',
  survives: '"Survives" is the largest sudden surge that is served for an hour, even if AWS is slow to scale.',
  'can-fall': '"Can fall" is how far the traffic can fall before on-demand costs less.',
};

export const rankingKey = (tables: readonly Ranked[]): Block =>
  paragraph(
    telling(tables, RANKING)
      .flatMap(({ id }) => KEY[id] ?? [])
      .join(' '),
    'dim',
  );

export function fleetHeadline(all: readonly Advice[]): string {
  const saving = all.filter(({ savingMonthlyUsd }) => savingMonthlyUsd > 0);
  const small = all.filter(({ smallSavingMonthlyUsd }) => smallSavingMonthlyUsd > 0);
  const held = all.filter(({ isHeld }) => isHeld).length;
  const doubted = all.filter(isDoubted).length;
  const undecided = all.filter((one) => one.verdict === 'undecided' && !isDoubted(one)).length;
  const free = (some: readonly Advice[]): string =>
    some.some(({ mayBeFreeTier }) => mayBeFreeTier) ? ', less what the free tier covers' : '';
  const parts = sentences(
    doubted > 0 && `${count(doubted)} with numbers in doubt`,
    saving.length > 0 &&
      `${count(saving.length)} could save an estimated ${usd(sum(saving.map((one) => one.savingMonthlyUsd)))} a month${free(saving)}`,
    small.length > 0 &&
      `${count(small.length)} could save ${usd(sum(small.map((one) => one.smallSavingMonthlyUsd)))} a month${small.length > 1 ? ' in all' : ''}${free(small)}, but ${small.length > 1 ? 'each saving' : 'that'} is too small to advise a change`,
    held > 0 && `${count(held)} with a saving that waits until after an event`,
    saving.length + small.length + held === 0 && doubted + undecided < all.length && 'no saving found',
    undecided > 0 && `${count(undecided)} undecided`,
  );
  return `${plural(all.length, 'table')}: ${parts.join('; ')}.`;
}
