// Takes in the documents of a recording: finds each record's table, counts it once, and prices it.

import { InputError } from '../base/errors.ts';
import type { Config } from '../config/schema.ts';
import { settingsFor } from '../config/table-settings.ts';
import { keyRulesFor } from '../config/tagged.ts';
import { InvalidItemError } from '../formulas/attribute.ts';
import { addLoad } from '../heat/accumulator.ts';
import { type Change, parseChange } from '../heat/change.ts';
import { type Labeller, wholeLabel } from '../heat/key-id.ts';
import { describedLayout, inferredLayout, type Layout } from '../heat/layout.ts';
import { type Load, priceChange } from '../heat/load.ts';
import { isSameTable, type TableInfo, type TableRef, tableOfArn } from '../model/table.ts';
import { parseProbeLine } from '../requests/line.ts';
import type { Probed } from '../requests/probed.ts';
import { addLine, emptyProbed, identityOf } from '../requests/probed.ts';
import { emptySample, keepSampleWithin, offerWrite, sampleBudget, type WriteSample } from '../waste/sample.ts';
import { type AbsentKeys, absentKeysOf, seeImage } from './absent-keys.ts';
import {
  isSameSource,
  isStreamRecord,
  originOf,
  type RecordOrigin,
  recordsIn,
  tableOfPage,
  unwrapRecord,
} from './envelopes.ts';
import { emptyStore, type HeatStore, keepWithinBudget } from './heat-store.ts';
import { type PricedRecord, pricedRecord } from './priced-record.ts';
import { parseMarker, type RecordingMarker } from './recording-format.ts';
import { addHash, addNew, emptyHashSet, type HashSet } from './seen.ts';

export const UNNAMED_TABLE = 'unknown';
export const TRUNCATED = 'the input is truncated';
const MAX_TABLES = 2500;
/** `record` writes a note or two for a shard at most. */
const MAX_NOTES = 10_000;
/** They are searched one by one. */
const MAX_SOURCES = 100;

export interface RecordedTable {
  ref: TableRef;
  info: TableInfo | null;
  layout: Layout;
  store: HeatStore;
  seen: HashSet;
  sample: WriteSample | null;
  isRedacted: boolean;
  records: number;
  writeUnits: number;
  indexUnits: number[];
  absentKeys: AbsentKeys;
  /** Records that count for less than they might, by reason. */
  limited: { untimed: number; expired: number; oneImage: number; noImage: number; shardless: number };
  firstMs: number;
  lastMs: number;
}

export interface RecordingOptions {
  config: Config;
  descriptions: readonly TableInfo[];
  partitionKey?: string;
  /** For the tables whose keys are to be hidden. */
  redact: Labeller;
  /** Otherwise they are lines like any other in a log. */
  readsProbeLines?: boolean;
  /** For the search for write waste. */
  samplesWrites?: boolean;
  /** Sees every record that is counted. */
  onChange?: (table: RecordedTable, change: Change, load: Load) => void;
}

export interface Recording {
  options: RecordingOptions;
  counts: { read: number; counted: number; duplicates: number; rejected: number };
  tables: RecordedTable[];
  /** Each of the probe's lines counts as one record. */
  probed: Probed;
  seenLines: HashSet;
  /** The header that `tablewise record` wrote, while its records are being read. */
  header: Extract<RecordingMarker, { kind: 'header' }> | null;
  notes: string[];
  /** What is known to be missing from the input, each as a clause. */
  gaps: Set<string>;
  /** The table of the latest `get-records` page. A closed shard's last page has no iterator to name it. */
  paged: TableRef | null;
  /** The origins whose table is settled. The list only grows, and is replaced when any entry may have become wrong. */
  sources: Source[];
}

export interface Source {
  origin: RecordOrigin;
  table: RecordedTable;
}

export const emptyRecording = (options: RecordingOptions): Recording => ({
  options,
  counts: { read: 0, counted: 0, duplicates: 0, rejected: 0 },
  tables: [],
  probed: emptyProbed(),
  seenLines: emptyHashSet(),
  header: null,
  notes: [],
  gaps: new Set(),
  paged: null,
  sources: [],
});

function refOf({ header, options, paged }: Recording, origin: RecordOrigin): TableRef {
  const named =
    tableOfArn(origin.arn) ??
    (origin.tableName ? { name: origin.tableName, region: origin.region ?? null, account: null } : undefined);
  const described = options.descriptions.length === 1 ? options.descriptions[0] : undefined;
  const assumed = header?.table ?? described ?? (origin.isPage ? paged : null);
  return named ?? assumed ?? { name: UNNAMED_TABLE, region: origin.region ?? null, account: null };
}

export const keyRulesOf = (config: Config, { name }: TableRef): ReturnType<typeof keyRulesFor> =>
  keyRulesFor(config, name === UNNAMED_TABLE ? null : name);

function newTable({ header, options }: Recording, ref: TableRef, change: Change): RecordedTable {
  // One replica's description does for another: they share their keys and indexes.
  const descriptions = [...options.descriptions, ...(header ? [header.table] : [])].filter(
    ({ name }) => name === ref.name,
  );
  const info = descriptions.find((description) => isSameTable(description, ref)) ?? descriptions[0] ?? null;
  const { thresholds } = settingsFor(options.config, ref.name);
  const label = keyRulesOf(options.config, ref).redactKeys ? options.redact : wholeLabel;
  const layout = info ? describedLayout(info, label) : inferredLayout(change.keys, label, options.partitionKey);
  return {
    ref: { name: ref.name, region: ref.region ?? info?.region ?? null, account: ref.account ?? info?.account ?? null },
    info,
    layout,
    store: emptyStore(layout.tracks, thresholds.warningUnitsPerSecond),
    seen: emptyHashSet(),
    sample: options.samplesWrites ? emptySample(layout) : null,
    isRedacted: header?.isRedacted ?? false,
    records: 0,
    writeUnits: 0,
    indexUnits: layout.indexes.map(() => 0),
    absentKeys: absentKeysOf(layout),
    limited: { untimed: 0, expired: 0, oneImage: 0, noImage: 0, shardless: 0 },
    firstMs: Number.POSITIVE_INFINITY,
    lastMs: 0,
  };
}

function tableFor(recording: Recording, origin: RecordOrigin, change: Change): RecordedTable {
  const { sources, tables } = recording;
  for (const source of sources) if (isSameSource(source.origin, origin)) return source.table;
  const ref = refOf(recording, origin);
  const known = tables.find((table) => isSameTable(table.ref, ref));
  if (!known && tables.length >= MAX_TABLES)
    throw new InputError(`The recording has more than ${MAX_TABLES} tables. Replay it in parts.`);
  // A new table is kept only once a record of it has been counted, so a bad first record cannot set its layout.
  if (known && sources.push({ origin, table: known }) > MAX_SOURCES) recording.sources = [];
  return known ?? newTable(recording, ref, change);
}

/** Counts a record unless it is a repeat, and returns whether it did. */
export function countRecord(recording: Recording, table: RecordedTable, record: PricedRecord): boolean {
  const { load, atMs, shardId } = record;
  const { limited } = table;
  if (record.hasIdentity && !addHash(table.seen, record.hashHigh, record.hashLow)) {
    recording.counts.duplicates++;
    return false;
  }
  if (table.records++ === 0) recording.tables.push(table);
  table.writeUnits += load.tableUnits;
  for (let i = 0; i < load.indexUnits.length; i++) table.indexUnits[i] += load.indexUnits[i];
  if (record.isExpiry) limited.expired++;
  if (load.missing === 'one-image') limited.oneImage++;
  if (load.missing === 'all-images') limited.noImage++;
  if (shardId === null) limited.shardless++;
  if (atMs === undefined) limited.untimed++;
  else {
    table.firstMs = Math.min(table.firstMs, atMs);
    table.lastMs = Math.max(table.lastMs, atMs);
  }
  addLoad(table.store, load, atMs, shardId);
  if (table.sample) offerWrite(table.sample, record, record.profile);
  if (++recording.counts.counted % 8192 === 0) {
    const { tables } = recording;
    keepWithinBudget(tables.map(({ store }) => store));
    for (const { sample } of tables) if (sample) keepSampleWithin(sample, sampleBudget(tables.length));
  }
  return true;
}

function addRecord(recording: Recording, record: unknown, document: unknown): void {
  const change = parseChange(record);
  const origin = originOf(record, document);
  const table = tableFor(recording, origin, change);
  const load = priceChange(table.layout, change);
  if (!countRecord(recording, table, pricedRecord(change, load, origin.shardId, table.sample))) return;
  if (table.absentKeys.lookAlikes.size > 0) {
    seeImage(table.absentKeys, table.layout, change.newImage);
    seeImage(table.absentKeys, table.layout, change.oldImage);
  }
  recording.options.onChange?.(table, change, load);
}

/** Counts a probe line unless it is a repeat. Throws InvalidItemError if it cannot be used. */
export function addProbeLine({ probed, seenLines, counts, options }: Recording, document: unknown): void {
  const line = parseProbeLine(document);
  const isNew = addNew(seenLines, identityOf(line));
  if (isNew) addLine(probed, line, (ref) => (keyRulesOf(options.config, ref).redactKeys ? options.redact : wholeLabel));
  counts.read++;
  counts[isNew ? 'counted' : 'duplicates']++;
  if (probed.tables.length > MAX_TABLES)
    throw new InputError(`The logs have more than ${MAX_TABLES} tables. Replay them in parts.`);
}

function applyMarker(recording: Recording, marker: RecordingMarker): void {
  // Recordings that were joined into one file, of which the earlier has no end.
  if (marker.kind === 'header' && recording.header) recording.gaps.add(TRUNCATED);
  recording.header = marker.kind === 'header' ? marker : null;
  recording.sources = [];
  if (marker.kind === 'header') return;
  recording.notes.push(...marker.notes.slice(0, Math.max(0, MAX_NOTES - recording.notes.length)));
  for (const gap of marker.gaps) if (recording.gaps.size < MAX_NOTES) recording.gaps.add(gap);
}

/**
 * Adds one JSON document, and returns whether it belongs in a recording at all. A bad record is counted and
 * passed to `onReject` with its position in the document, from 1.
 */
export function addDocument(
  recording: Recording,
  document: unknown,
  onReject: (reason: string, position: number) => void,
): boolean {
  const marker = parseMarker(document);
  if (marker) {
    applyMarker(recording, marker);
    return true;
  }
  const records = recordsIn(document);
  const paged = tableOfPage(document);
  if (paged) [recording.paged, recording.sources] = [paged, []];
  let isRecording = records.length === 0;
  for (let i = 0; i < records.length; i++) {
    recording.counts.read++;
    try {
      const record = unwrapRecord(records[i]);
      isRecording ||= isStreamRecord(record);
      addRecord(recording, record, document);
    } catch (error) {
      if (!(error instanceof InvalidItemError)) throw error;
      recording.counts.rejected++;
      onReject(error.message, i + 1);
    }
  }
  return isRecording;
}
