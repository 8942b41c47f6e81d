// The write waste of a recorded table.

import { unique, when } from '../base/lists.ts';
import { floorTo, type Span } from '../base/time.ts';
import { isPriced } from '../formulas/prices.ts';
import type { TableMetrics } from '../model/metrics.ts';
import type { DesignChange, Saving } from '../model/saving.ts';
import type { TableInfo } from '../model/table.ts';
import { pricedByRate } from '../waste/by-rate.ts';
import { type TableWaste, wasteOf } from '../waste/design-changes.ts';
import { cutTo, sampleBudget } from '../waste/sample.ts';
import { type RecordedTable, type Recording, TRUNCATED } from './recording.ts';
import { GAPS } from './recording-format.ts';

export const spanOf = ({ firstMs, lastMs }: RecordedTable): Span | null =>
  lastMs > 0 ? { fromMs: floorTo(firstMs, 1000), untilMs: floorTo(lastMs, 1000) + 1000 } : null;

/** `info` is today's description, where there is another beside the recording's. */
export interface KnownTable {
  info?: TableInfo | null;
  metrics: TableMetrics;
}

export function recordedWaste({ tables, gaps }: Recording, table: RecordedTable, known?: KnownTable): TableWaste {
  const { ref, layout, store, sample } = table;
  if (!sample) return { changes: [], units: new Map(), notes: [] };
  const minutes = [...store.sealed.keys(), ...[...store.open.values()].flatMap(({ minuteMs }) => minuteMs ?? [])];
  const recorded = {
    name: ref.name,
    schema: known?.info ?? table.info ?? { partitionKey: layout.keyNames, sortKey: [], indexes: [] },
    sample: cutTo(sample, sampleBudget(tables.length)),
    span: spanOf(table),
    minutesMs: unique(minutes).sort((a, b) => a - b),
    isPartial: [TRUNCATED, ...Object.values(GAPS)].some((gap) => gaps.has(gap)),
  };
  return wasteOf(recorded, known?.metrics ?? []);
}

/** The savings as the advice prices them. Null where there is too little history for advice. */
export type AdvisedSavings<Known> = (known: Known, info: TableInfo | null, changes: DesignChange[]) => Saving[] | null;

export function recordedSavings<Known extends KnownTable>(
  recording: Recording,
  table: RecordedTable,
  known: Known | undefined,
  advised?: AdvisedSavings<Known>,
): { savings: Saving[]; notes: string[] } {
  const waste = recordedWaste(recording, table, known);
  const { changes, notes } = waste;
  if (changes.length === 0) return { savings: [], notes };
  const { config } = recording.options;
  const { name } = table.ref;
  const info = known?.info ?? table.info;
  const region = table.ref.region ?? config.region ?? 'us-east-1';
  const rated = { name, region, info, metrics: known?.metrics ?? [], span: spanOf(table) };
  const ofAdvice = known && advised?.(known, info, changes);
  const savings = ofAdvice ?? pricedByRate(waste, rated, config.prices);
  const reason = !isPriced(region, config.prices)
    ? `there are no prices for ${region}`
    : rated.span
      ? "it would not lower today's bill"
      : 'no record has a time';
  const unpriced = changes.filter(({ redesign }) => !savings.some((saving) => saving.redesign === redesign));
  return {
    savings,
    notes: [
      ...notes,
      ...when(
        ofAdvice?.length,
        `${name}: its write waste is priced as if the capacity advice were followed first. "tablewise advise" gives that advice.`,
      ),
      ...unpriced.map(
        ({ title }) => `${name}: this would save write units, but has no price, since ${reason}: ${title}.`,
      ),
    ],
  };
}
