// How a table's savings read, and what its account has already paid for.

import type { Decision } from '../../advice/decision.ts';
import { forfeitOf } from '../../advice/decision.ts';
import type { Study } from '../../advice/lines.ts';
import { when } from '../../base/lists.ts';
import { count, percent, plural, sentences, usd } from '../../base/text.ts';
import { DAY_MS, dateText } from '../../base/time.ts';
import type { PricedSaving } from '../../costs/savings.ts';
import { copyUsd } from '../../costs/storage.ts';
import type { Unused } from '../../costs/unused.ts';
import type { Saving, SavingWords } from '../../model/saving.ts';
import { resourceOf } from '../../model/table.ts';
import type { Advice } from '../result.ts';

const GB_BYTES = 1024 ** 3;
/** For a GB in S3 Glacier Flexible Retrieval, in us-east-1. */
const GLACIER_GB_MONTH_USD = 0.0036;

function capacityWords(advice: Advice, decision: Decision | null): SavingWords {
  const { verdict, action, reason, refusedShare, margins, notBefore } = advice;
  const surge = margins?.survivesMultiple
    ? `, and survives a sudden rise to ${count(margins.survivesMultiple, 1)} times the traffic`
    : '';
  return {
    title: notBefore
      ? `Switch to ${verdict}, from ${dateText(Date.parse(notBefore))}`
      : `${action === 'retune' ? 'Retune' : 'Switch to'} ${verdict}${action === 'retune' ? ' capacity' : ''}`,
    evidence: sentences(reason, decision?.headroom && prepaidWarnings(decision)),
    risk:
      verdict === 'on-demand'
        ? 'The bill then follows the traffic, up as well as down.'
        : `In simulation it refuses ${percent(refusedShare ?? 0)} of requests${surge}.`,
  };
}

function unusedWords({ input, config }: Study, { index, silentMs, wasUsed }: Unused): SavingWords {
  const length = plural(Math.floor(silentMs / DAY_MS), 'day');
  const silence = `No reads ${index === null ? 'or writes ' : ''}in ${length}${wasUsed ? '' : ', which is as far back as is known'}.`;
  const risk = `A disaster plan, or a job that runs less often than every ${length}, would not show.`;
  if (index !== null)
    return {
      title: `Delete the index ${index}`,
      evidence: [silence, 'The table keeps every item, but building the index again takes a backfill.'],
      risk: `${risk} Every query of the index would then fail.`,
    };
  const bytes = resourceOf(input.info, null)?.stored?.bytes;
  const price =
    bytes !== undefined &&
    `The export costs about ${usd(copyUsd('export', bytes, input.region, config.prices))} once, and then at most about ${usd((bytes / GB_BYTES) * GLACIER_GB_MONTH_USD)} a month in Glacier.`;
  return {
    title: 'Export the table to S3, then delete it',
    evidence: sentences(silence, price),
    risk: `${risk} Deleting cannot be undone, so check the export first.`,
  };
}

function classWords(saving: Extract<PricedSaving, { kind: 'table-class' }>): SavingWords {
  const { to, storageUsd, throughputUsd, aloneMonthlyUsd } = saving;
  const isInfrequent = to === 'infrequent-access';
  const trade = isInfrequent ? 'stores for 60% less, and charges 25% more' : 'charges 20% less';
  const name = isInfrequent ? 'Standard-IA' : 'Standard';
  return {
    title: `Move to the ${name} class`,
    evidence: [
      `Storage costs ${usd(storageUsd)} a month, and throughput ${usd(throughputUsd)}. ${name} ${trade} for throughput${isInfrequent ? '' : ', and 2.5 times as much for storage'}.`,
    ],
    risk:
      aloneMonthlyUsd > 0
        ? `It stops paying if ${isInfrequent ? 'the traffic' : 'the table'} grows much, and the class can change only twice in 30 days. Speed is the same.`
        : 'It pays only after the other savings of this table. Make those, and scan again for its commands.',
  };
}

export function savingWords(
  saving: PricedSaving,
  study: Study,
  advice: Advice,
  decision: Decision | null,
): SavingWords & Pick<Saving, 'redesign'> {
  switch (saving.kind) {
    case 'capacity':
      return capacityWords(advice, decision);
    case 'idle-table':
    case 'unread-index':
      return unusedWords(study, saving);
    case 'table-class':
      return classWords(saving);
    default: {
      const { title, evidence, risk, redesign } = saving.change;
      const isProvisioned = advice.verdict === 'provisioned';
      const then = 'Provisioned capacity costs the same until it is lowered, so scan again after the change.';
      return { title, evidence: sentences(evidence, isProvisioned && then), risk, redesign };
    }
  }
}

export function prepaidWarnings(decision: Decision): string[] {
  const { headroom, costs, savingUsd } = decision;
  if (!headroom)
    return when(
      costs.current && savingUsd > 0,
      'This saving is unchecked: if the account holds reserved capacity or a Savings Plan, it pays for those whether or not they are used.',
    );
  const lost = (what: string, lostUsd: number): string | false =>
    lostUsd >= 0.01 && `${what} would leave ${usd(lostUsd)} a month`;
  const parts = sentences(
    lost(
      'on-demand',
      forfeitOf(decision, () => null),
    ),
    lost(
      'the best provisioned settings',
      forfeitOf(decision, ({ plan }) => plan),
    ),
  );
  return when(
    parts.length > 0,
    `The account has already paid for reserved capacity or a Savings Plan, which its tables share. Here ${parts.join(' and ')} of that unused, which is counted as a cost.`,
  );
}
