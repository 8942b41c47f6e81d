// What a fleet spends, and what it could commit to.

import { sum, when } from '../base/lists.ts';
import { count, orUnknown, percent, plural, usd } from '../base/text.ts';
import { type Commitments, SAVINGS_PLAN_DISCOUNT, type SavingsPlan } from '../fleet/commitments.ts';
import type { FleetAdvice } from '../fleet/member.ts';
import { costOf, type Spend, totalSpend } from '../fleet/spend.ts';
import type { Content } from './blocks.ts';
import { type Block, grid, list, section } from './blocks.ts';
import { dearerTexts } from './money.ts';

function spendLead({ currentMonthlyUsd, advisedMonthlyUsd, savingMonthlyUsd }: Spend): string {
  if (currentMonthlyUsd === null) return "No table's cost is known.";
  const now = `Throughput costs an estimated ${usd(currentMonthlyUsd)} a month`;
  if (!savingMonthlyUsd) return `${now}.`;
  const difference = `${usd(Math.abs(savingMonthlyUsd))} ${savingMonthlyUsd > 0 ? 'less' : 'more'}`;
  return `${now}. With the capacity advice it would cost ${orUnknown(advisedMonthlyUsd, usd)}, which is ${difference}.`;
}

export function spendBlocks(all: readonly FleetAdvice[]): Content {
  const unpriced = all.filter((one) => !costOf(one)).length;
  const undecided = all.filter((one) => costOf(one) && one.verdict === 'undecided').length;
  return [
    spendLead(totalSpend(all)),
    list([
      unpriced > 0 && unpriced < all.length && `These figures leave out ${plural(unpriced, 'table')} of unknown cost.`,
      undecided > 0 && `These figures count ${plural(undecided, 'undecided table')} at today's cost.`,
      ...dearerTexts(all),
    ]),
  ];
}

const hourly = (amountUsd: number): string => `$${amountUsd.toFixed(3)}`;

function planRemark({ onDemandHourlyUsd, provisionedHourlyUsd }: SavingsPlan): string {
  const part = (what: string, amountUsd: number, discount: number): string[] =>
    when(amountUsd > 0, `${what} (${hourly(amountUsd)}, less ${percent(discount)})`);
  const parts = [
    ...part('the quietest hour of on-demand traffic', onDemandHourlyUsd, SAVINGS_PLAN_DISCOUNT.onDemand),
    ...part('the minimum capacity that is not reserved', provisionedHourlyUsd, SAVINGS_PLAN_DISCOUNT.provisioned),
  ];
  return `The Savings Plan covers ${parts.join(' and ')}. That assumes AWS's largest discount.`;
}

const LEFT_OUT = [
  ['noVerdict', 'without a verdict'],
  ['awaitingEvent', 'whose change waits for an event, a scheduled action, an index or a jump in cost'],
  ['shortHistory', 'with under four weeks of history'],
  ['awaitingSaving', 'whose other savings come first'],
  ['unchecked', 'whose account and Region could not be read in Cost Explorer'],
  ['ownPrices', 'on your own prices, which may be discounted already'],
] as const;

export function commitmentSection({ reserved, savingsPlan, leftOut }: Commitments, hasAccounts: boolean): Block[] {
  const offer = (what: string, ...amountsUsd: number[]): string[] => [what, ...amountsUsd.map(usd)];
  const rows = reserved.map(({ region, operation, units, upfrontUsd, savingMonthlyUsd }) =>
    offer(`Reserve ${count(units)} ${operation} units in ${region}`, upfrontUsd, savingMonthlyUsd),
  );
  if (savingsPlan) {
    const { hourlyCommitmentUsd, savingMonthlyUsd } = savingsPlan;
    rows.push(offer(`Database Savings Plan of ${hourly(hourlyCommitmentUsd)} an hour`, 0, savingMonthlyUsd));
  }
  if (rows.length === 0)
    return section(
      '',
      leftOut.unchecked > 0 && 'No commitment is sized, since those that you already hold are unknown.',
    );
  const savingUsd = sum([...reserved, savingsPlan].map((one) => one?.savingMonthlyUsd ?? 0));
  return section(
    'Commitments',
    `After the advice is followed, committing for a year would save ${savingsPlan ? 'up to' : 'an estimated'} ${usd(savingUsd)} a month more.`,
    section('', grid('Commitments', { headings: ['For one year', '>Upfront', '>Saving a month'], rows })),
    list([
      'These are beyond the commitments that Cost Explorer showed up to yesterday. None can be cancelled.',
      reserved.length > 0 && 'The advised settings never go below the reserved units.',
      savingsPlan && planRemark(savingsPlan),
      hasAccounts && 'The accounts are assumed to have one payer, and to share discounts.',
      ...LEFT_OUT.map(
        ([why, text]) => leftOut[why] > 0 && `Nothing is counted for ${plural(leftOut[why], 'table')} ${text}.`,
      ),
    ]),
  );
}
