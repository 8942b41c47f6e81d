// A table's write waste as shares of what it is charged for, which can be more than its stream shows.

import { sum } from '../base/lists.ts';
import { count, percent, sentences } from '../base/text.ts';
import { floorTo, MINUTE_MS, type Span } from '../base/time.ts';
import type { TableSchema } from '../formulas/write-cost.ts';
import { consumedRates, dataSpan, type TableMetrics } from '../model/metrics.ts';
import type { DesignChange, KeptShare } from '../model/saving.ts';
import type { WriteSample } from './sample.ts';
import { findWaste, globalIndexNames } from './search.ts';
import { KIND_OF, redesignWords } from './words.ts';

/** With fewer, a share is chance. */
export const ENOUGH_RECORDS = 200;
/** The edges of a recording and CloudWatch's minutes never agree exactly. */
const WELL_ABOVE = 1.1;

export interface RecordedWrites {
  name: string;
  schema: TableSchema;
  sample: WriteSample;
  /** Null when no record has a time. */
  span: Span | null;
  /** Those that have records. Several recordings can lie far apart. */
  minutesMs: number[];
  /** It is known to lack records, as when it was stopped before every shard was read. */
  isPartial: boolean;
}

export interface TableWaste {
  changes: DesignChange[];
  /** Of the table and of each GSI, while it was recorded. The shares are of these. */
  units: Map<string | null, number>;
  /** What could not be analysed or suggested. */
  notes: string[];
}

/** CloudWatch's write units in the recorded minutes. Null unless it covers them. */
function chargedUnits({ span, minutesMs }: RecordedWrites, metrics: TableMetrics, index: string | null): number | null {
  const known = dataSpan(metrics);
  if (!span || !known || span.fromMs < known.fromMs || span.untilMs > known.untilMs) return null;
  const fromMs = floorTo(span.fromMs, MINUTE_MS);
  const rates = consumedRates(metrics, index, 'write', { ...span, fromMs });
  const secondsIn = (minuteMs: number): number =>
    (Math.min(span.untilMs, minuteMs + MINUTE_MS) - Math.max(span.fromMs, minuteMs)) / 1000;
  return rates && sum(minutesMs.map((minuteMs) => rates[(minuteMs - fromMs) / MINUTE_MS] * secondsIn(minuteMs)));
}

function coverageText({ isPartial }: RecordedWrites, seenUnits: number, charged: number | null): string | false {
  if (charged === null)
    return "CloudWatch's figures do not cover the recorded time, so all writes are taken to be like these.";
  const seen = `The recording accounts for ${percent(seenUnits / charged)} of the table's write units in CloudWatch for that time.`;
  if (charged <= WELL_ABOVE * seenUnits) return false;
  return isPartial
    ? `${seen} It is incomplete, so the rest is taken to be alike.`
    : `${seen} Nothing is claimed of the rest, which may be failed conditions, writes that changed nothing, transactions or shards that were not recorded.`;
}

export function wasteOf(recorded: RecordedWrites, metrics: TableMetrics): TableWaste {
  const { name, schema, sample, isPartial } = recorded;
  const isSampled = sample.below < Number.POSITIVE_INFINITY;
  const blindShare = sample.blindUnits / (sample.units + sample.blindUnits);
  const blind =
    blindShare > 0 &&
    `${name}: ${blindShare < 1 ? `at least ${percent(blindShare)} of its write units` : 'its writes'} could not be searched for waste, which takes a stream with NEW_AND_OLD_IMAGES.`;
  if (sample.writes.length < ENOUGH_RECORDS) {
    const reason = isSampled
      ? 'the recording has too many tables. Replay this one alone'
      : `that takes ${ENOUGH_RECORDS} writes`;
    const few = `${name}: write waste was not looked for, since ${reason}.`;
    return { changes: [], units: new Map(), notes: [blind || few] };
  }
  const { todayUnits, chosen, local } = findWaste(sample, schema);
  const resources = [null, ...globalIndexNames(schema)];
  const seenUnits = todayUnits.map((units) => units / (1 - blindShare));
  const charged = resources.map((index) => chargedUnits(recorded, metrics, index));
  const wholeUnits = seenUnits.map(
    (seen, i) => (!isPartial && (charged[i] ?? 0) > WELL_ABOVE * seen && charged[i]) || seen,
  );
  const kept = (units: number[]): KeptShare[] =>
    resources.flatMap((index, i) =>
      units[i] === todayUnits[i] ? [] : [{ index, share: 1 - (todayUnits[i] - units[i]) / (wholeUnits[i] || 1) }],
    );
  const saved = (units: number[]): string => percent((sum(todayUnits) - sum(units)) / sum(seenUnits));
  const changes = chosen.map((one, i): DesignChange => {
    const { redesign, aloneUnits, togetherUnits, instead } = one;
    const { title, evidence, risk } = redesignWords(one, schema);
    const together = ` alone, and ${saved(togetherUnits)} together with the ${i > 1 ? `${i} larger changes` : 'larger change'} of design`;
    return {
      kind: KIND_OF[redesign.action],
      index: 'index' in redesign ? redesign.index : null,
      redesign,
      title,
      evidence: sentences(
        evidence,
        `It saves ${saved(aloneUnits)} of the recorded write units${i > 0 ? together : ''}.`,
        instead &&
          `If it cannot be done, this saves ${percent(instead.savedShare * (1 - blindShare))}: ${redesignWords(instead, schema).title}.`,
        i === 0 && [
          isSampled && `The figures are from a sample of ${count(sample.writes.length)} writes.`,
          metrics.length > 0 && coverageText(recorded, seenUnits[0], charged[0]),
        ],
      ),
      risk,
      keptAlone: kept(aloneUnits),
      keptTogether: kept(togetherUnits),
    };
  });
  const ofLocal = local.map(
    (one) =>
      `${name}: an LSI cannot be changed without a new table, so this is not counted, though it would save ${percent(one.savedShare * (1 - blindShare))} of the write units: ${redesignWords(one, schema).title}.`,
  );
  return {
    changes,
    units: new Map(resources.map((index, i) => [index, wholeUnits[i]])),
    notes: sentences(blind, ofLocal),
  };
}
