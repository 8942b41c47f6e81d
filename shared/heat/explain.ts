// The words of the heat findings: what was seen, what to do now, and what to redesign.

import { peakOf } from '../base/lists.ts';
import { count, keyLabel, percent, plural } from '../base/text.ts';
import { shortTime } from '../base/time.ts';
import type { Thresholds } from '../config/schema.ts';
import { PARTITION_LIMIT, suffixesNeeded } from '../formulas/partitions.ts';
import type { Finding, FindingKind } from '../model/finding.ts';
import { localIndexes } from '../model/table.ts';
import type { HeatContext } from './context.ts';

export interface HeatFacts {
  index: string | null;
  key: Record<string, string> | null;
  shardId: string | null;
  units: number[];
  errorUnitsPerSecond: number;
  /** An estimate of the key's mean write: that of its shard, which a hot key dominates. */
  unitsPerWrite?: number;
  sortSteps?: { rises: number; falls: number };
  /** Of an item: the peak of its whole partition key. */
  keyPeak?: number;
  /** Of a key: the units a second that its hottest item sustained. */
  hottestItem?: number;
  evenShare?: { share: number; partitions: number };
  peers?: { shards: number; medianLoad: number };
}

type Words = Pick<Finding, 'title' | 'evidence' | 'doNow' | 'redesign' | 'unitsPerWrite'>;

function measured(
  facts: HeatFacts,
  { thresholds, minuteMs }: HeatContext,
  limit = thresholds.warningUnitsPerSecond,
): string {
  const peak = peakOf(facts.units);
  const bound = facts.errorUnitsPerSecond > 0 ? ` (up to ${count(facts.errorUnitsPerSecond)} more went uncounted)` : '';
  const seconds = facts.units.filter((units) => units >= limit).length;
  return (
    `Measured peak: ${count(peak)} write units a second${bound}, ${percent(peak / PARTITION_LIMIT.write)} of a partition's limit. ` +
    `The load was ${count(limit)} or more for ${plural(seconds, 'second')} of the minute starting at ${shortTime(minuteMs)}.`
  );
}

/** Five random samples come in order once in 60 tries, so four steps one way are the least that shows a trend. */
function splitOutlook({ index, sortSteps }: HeatFacts, { info, isOrderKept }: HeatContext): string {
  if (index === null && localIndexes(info).length > 0) {
    return 'DynamoDB cannot split this key by itself: an LSI keeps all of its items in one partition.';
  }
  if (info?.indexes.find(({ name }) => name === index)?.sortKey.length === 0) {
    return 'Do not count on DynamoDB to split this key: the index has no sort key to cut it by.';
  }
  const { rises = 0, falls = 0 } = sortSteps ?? {};
  if (!isOrderKept || rises + falls < 4) {
    const other = index === null ? 'the table has an LSI' : 'its writes go to one item';
    return `DynamoDB may split this key by itself, unless its sort key keeps rising or ${other}.`;
  }
  if (Math.max(rises, falls) >= 0.9 * (rises + falls)) {
    const direction = rises > falls ? 'rising' : 'falling';
    return `DynamoDB cannot split this key by itself: its sort key keeps ${direction}, so every write lands at one end.`;
  }
  const proviso = info ? '' : ', unless the table has an LSI';
  return `DynamoDB may split this key by itself if the load lasts${proviso}: its writes are spread over the sort key.`;
}

type Measured = Pick<Finding, 'peakUnitsPerSecond' | 'errorUnitsPerSecond' | 'unitsPerWrite'>;

/** Suffixes are hashed to partitions, so several can land on one. */
const ROOM_FOR_SHARING = 2;

/** A stream shows only the writes that succeeded. `refusedPerSecond` is null when the throttles are unknown. */
function suffixText(measured: Measured, thresholds: Thresholds, refusedPerSecond: number | null): string {
  const { peakUnitsPerSecond = 0, errorUnitsPerSecond = 0, unitsPerWrite = 1 } = measured;
  const seen = peakUnitsPerSecond + errorUnitsPerSecond;
  const demand = seen + (refusedPerSecond ?? 0) * unitsPerWrite;
  const needed = suffixesNeeded(demand, thresholds.warningUnitsPerSecond) * ROOM_FOR_SHARING;
  const isFloor = refusedPerSecond === null && seen >= thresholds.criticalUnitsPerSecond;
  const sentences = [
    `${isFloor ? 'at least ' : ''}${needed} suffixes`,
    refusedPerSecond &&
      `Demand is an estimated ${count(demand)} units a second: ${count(seen)} served, plus ${count(refusedPerSecond, 1)} refused writes of ${plural(unitsPerWrite, 'unit')} each`,
    isFloor && 'It may need more, because a stream does not show refused writes',
    `Each suffix would take ${count(demand / needed)} units a second, which leaves room for two to share a partition`,
    `Reading the whole key then takes ${needed} requests`,
  ];
  return sentences.filter(Boolean).join('. ');
}

const suffixes = (facts: HeatFacts, { thresholds }: HeatContext): string =>
  suffixText({ ...facts, peakUnitsPerSecond: peakOf(facts.units) }, thresholds, null);

/** The finding with its suffixes sized for the demand, once the throttles of its minute are known. */
export function withRefusedWrites(finding: Finding, thresholds: Thresholds, refusedPerSecond: number): Finding {
  const [unknown, known] = [null, refusedPerSecond].map((refused) => suffixText(finding, thresholds, refused));
  return { ...finding, redesign: finding.redesign.map((text) => text.replace(unknown, known)) };
}

const NO_CAPACITY = 'More capacity will not help: the limit is per partition, in either mode.';

const restOfKey = ({ keyPeak = 0, units }: HeatFacts): string[] =>
  keyPeak > 1.1 * peakOf(units)
    ? [
        `With its other items, its partition key peaked at ${count(keyPeak)}, ${percent(keyPeak / PARTITION_LIMIT.write)} of the limit.`,
      ]
    : [];

const itemFloor = ({ hottestItem = 0, units }: HeatFacts): string =>
  hottestItem > 0.1 * peakOf(units)
    ? ` One item takes ${count(hottestItem)} of those by itself, and its suffix will carry more than that.`
    : '';

const hotItem = (facts: HeatFacts, context: HeatContext): Words => ({
  title: `Hot item ${keyLabel(facts.key ?? {})}`,
  evidence: [measured(facts, context), 'DynamoDB cannot split one item.', ...restOfKey(facts)],
  doNow: [{ text: `Coalesce the writes to this item: buffer them, and write once a second. ${NO_CAPACITY}` }],
  redesign: [
    `If it is a counter, split it over ${suffixes(facts, context)}.`,
    'Shrink the item, since each write is charged for all of it: move large values to S3.',
  ],
});

const hotKey = (facts: HeatFacts, context: HeatContext): Words => ({
  title: `Hot partition key ${keyLabel(facts.key ?? {})}`,
  evidence: [measured(facts, context), splitOutlook(facts, context)],
  doNow: [{ text: `Slow down or queue the writers of this key. ${NO_CAPACITY}` }],
  redesign: [`Spread the key over ${suffixes(facts, context)}.${itemFloor(facts)}`],
});

const hotIndexKey = (facts: HeatFacts, context: HeatContext): Words => ({
  title: `Hot key ${keyLabel(facts.key ?? {})} in index ${facts.index}`,
  evidence: [measured(facts, context), splitOutlook(facts, context)],
  doNow: [
    {
      text: `Slow down or queue the writes that carry this value: a throttled index throttles its table. ${NO_CAPACITY}`,
    },
  ],
  redesign: [
    `Shard the index key over ${suffixes(facts, context)}.`,
    'Make the index sparse, by leaving the attribute off items that are never looked up by it, or project less.',
  ],
});

function hotPartition(facts: HeatFacts, context: HeatContext): Words {
  const { shards = 1, medianLoad = 0 } = facts.peers ?? {};
  const peers =
    shards === 1
      ? 'No other shard had writes.'
      : `The median of ${count(shards)} shards sustained ${count(medianLoad)}.`;
  return {
    title: `Hot partition behind ${facts.shardId}`,
    evidence: [measured(facts, context), `No single key is to blame. ${peers}`],
    doNow: [
      {
        text: 'If a bulk load is running, shuffle its input or slow it down: keys in order land on one partition at a time.',
      },
    ],
    redesign: [
      'Pre-warm the table before the next load, by raising its warm throughput, so that it has more partitions.',
    ],
  };
}

function skewedKey(facts: HeatFacts, context: HeatContext): Words {
  const { share = 0, partitions = 0 } = facts.evenShare ?? {};
  return {
    title: `Skewed key ${keyLabel(facts.key ?? {})}`,
    evidence: [
      measured(facts, context, share),
      `An even share is ${count(share, 1)} units a second, over an estimated ${partitions} partitions. The key depends on adaptive capacity.`,
    ],
    doNow: [],
    redesign: ['Nothing is needed while the table has capacity to spare.'],
  };
}

const EXPLAINERS: Partial<Record<FindingKind, typeof hotKey>> = {
  'hot-item': hotItem,
  'hot-index-key': hotIndexKey,
  'hot-partition': hotPartition,
  'skewed-key': skewedKey,
};

export const explainHeat = (kind: FindingKind, facts: HeatFacts, context: HeatContext): Words => ({
  ...(facts.unitsPerWrite ? { unitsPerWrite: facts.unitsPerWrite } : {}),
  ...(EXPLAINERS[kind] ?? hotKey)(facts, context),
});
