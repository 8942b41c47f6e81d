// Load on one key or partition. heat/detect.ts measures it, and evidence/assess.ts weighs it.

import { count, percent, plural, sentences, someOf } from '../base/text.ts';
import { timeText } from '../base/time.ts';
import { PARTITION_LIMIT } from '../formulas/partitions.ts';
import type { HeatFacts, SplitOutlook } from '../heat/detect.ts';
import { unseenText } from '../heat/unseen.ts';
import { type Finding, keyTextOf } from '../model/finding.ts';
import { throttleMetric } from '../model/metrics.ts';
import { hotKeyRemedy } from './remedies/hot-key.ts';
import { perLine, type Rule } from './rule.ts';

type HeatFinding = Finding<HeatFacts>;

export function heatTitle({ kind, index, shardId }: Pick<Finding, 'kind' | 'index' | 'shardId'>, key: string): string {
  if (kind === 'hot-partition') return `Hot partition behind ${shardId}`;
  if (kind === 'hot-index-key') return `Hot key ${key} in index ${index}`;
  return `${{ 'hot-item': 'Hot item', 'skewed-key': 'Skewed key' }[kind] ?? 'Hot partition key'} ${key}`;
}

function measured({
  peakUnitsPerSecond: peak = 0,
  errorUnitsPerSecond: error,
  seenUnitsPerSecond: seen,
  operation = 'write',
  facts,
}: HeatFinding): string {
  if (seen)
    return `Estimated peak: ${count(peak)} write units a second, ${percent(peak / PARTITION_LIMIT.write)} of a partition's limit, with its share of the unseen writes.`;
  const bound = error ? ` (up to ${count(error)} more went uncounted)` : '';
  return (
    `Measured peak: ${count(peak)} ${operation} units a second${bound}, ${percent(peak / PARTITION_LIMIT[operation])} of a partition's limit. ` +
    `The load was ${count(facts.level)} or more for ${plural(facts.seconds, 'second')} of the minute starting at ${timeText(facts.minuteMs)}.`
  );
}

function splitText(split: SplitOutlook, index: string | null): string {
  const [cannot, may] = ['DynamoDB cannot split this key by itself', 'DynamoDB may split this key by itself'];
  if (split === 'has-lsi') return `${cannot}: an LSI keeps all of its items in one partition.`;
  if (split === 'no-sort-key')
    return 'Do not count on DynamoDB to split this key: the index has no sort key to cut it by.';
  if (split === 'unknown')
    return `${may}, unless its sort key keeps rising or ${index === null ? 'the table has an LSI' : 'its writes go to one item'}.`;
  if (split === 'rising' || split === 'falling')
    return `${cannot}: its sort key keeps ${split}, so every write lands at one end.`;
  return `${may} if the load lasts${split === 'spread' ? '' : ', unless the table has an LSI'}: its writes are spread over the sort key.`;
}

function details({
  index,
  peakUnitsPerSecond = 0,
  seenUnitsPerSecond: peak = peakUnitsPerSecond,
  facts,
}: HeatFinding): string[] {
  const { split, peers, partitions, level, keyPeak = 0, callers } = facts;
  const shares = callers?.map(([service, share]) => `${service} (${percent(share)})`);
  if (shares) return [`Its probed load came from ${someOf(shares, 3)}.`];
  if (split) return [splitText(split, index)];
  if (partitions)
    return [
      `An even share is ${plural(level, 'unit')} a second, over an estimated ${plural(partitions, 'partition')}. The key depends on adaptive capacity.`,
    ];
  if (peers?.shards === 1) return ['No single key is to blame. No other shard had writes.'];
  if (peers)
    return [
      `No single key is to blame. The median of ${count(peers.shards)} shards sustained ${count(peers.medianLoad)}.`,
    ];
  const rest = `With its other items, its partition key peaked at ${count(keyPeak)}, ${percent(keyPeak / PARTITION_LIMIT.write)} of the limit.`;
  return ['DynamoDB cannot split one item.', ...(keyPeak > 1.1 * peak ? [rest] : [])];
}

const expiryText = (table: HeatFacts['mayBeExpiry']): string =>
  `Most of these writes are deletes. ${table === 'global' ? 'They' : 'If this is a global table, they'} may be TTL deletes replicated from another Region, which a replica pays for and its stream does not mark.`;

const CONFIRMATIONS = {
  throttled: 'Writes were throttled in the same minute.',
  'reads-throttled': 'Reads were throttled in the same minute.',
  clean: 'No throttling has been seen for it so far.',
  failed: 'Whether it is throttling is unknown: the metrics could not be read.',
  split: "It has run above a partition's limit for 15 minutes without throttling, so DynamoDB has split it.",
};

export const heat: Rule<HeatFacts> = {
  kinds: ['hot-item', 'hot-key', 'hot-index-key', 'hot-partition', 'skewed-key'],
  stage: 'heat',
  needs: { sweep: perLine(throttleMetric) },
  evaluate: ({ heat = [], thresholds }) =>
    heat.map((finding) => {
      const steps = finding.phrases ? finding.steps : hotKeyRemedy(finding, thresholds);
      return {
        ...finding,
        steps: steps.filter(({ when }) => when !== 'now' || finding.facts.confirmation !== 'split'),
      };
    }),
  words(finding) {
    const { confirmation, unseen, mayBeExpiry } = finding.facts;
    const isOfReads = confirmation === 'throttled' && finding.operation === 'read';
    return {
      title: heatTitle(finding, keyTextOf(finding)) + (finding.operation === 'read' ? ', by reads' : ''),
      evidence: [
        sentences(measured(finding), unseen && unseenText(unseen), mayBeExpiry && expiryText(mayBeExpiry)).join(' '),
        ...(confirmation === 'split' ? [] : details(finding)),
        ...(confirmation ? [CONFIRMATIONS[isOfReads ? 'reads-throttled' : confirmation]] : []),
      ],
    };
  },
};
