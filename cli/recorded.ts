// What --recording adds to the advice: each table's write waste, and its heaviest keys for an event.

import type { AdviceInput, KeyShare } from '../shared/advice/lines.ts';
import { InputError } from '../shared/base/errors.ts';
import { getOrAdd, unique } from '../shared/base/lists.ts';
import { sentences } from '../shared/base/text.ts';
import type { Config } from '../shared/config/schema.ts';
import { matchesAny } from '../shared/config/table-settings.ts';
import { isSameTable, type TableRef } from '../shared/model/table.ts';
import { recordedWaste } from '../shared/replay/recorded-waste.ts';
import { type RecordedTable, UNNAMED_TABLE } from '../shared/replay/recording.ts';
import { type ReplayedTable, replay } from '../shared/replay/replay.ts';
import { ENOUGH_RECORDS } from '../shared/waste/design-changes.ts';
import type { EventFlags } from './event-flags.ts';
import { readRecordings } from './read/recordings.ts';

function sharesOf({ topKeys, writeUnits, indexes }: ReplayedTable): KeyShare[] {
  return topKeys
    .filter(({ track }) => track.scope !== 'candidate')
    .map(({ track: { index }, key, writeUnits: units }) => {
      const total = index === null ? writeUnits : indexes.find(({ name }) => name === index)?.writeUnits;
      // A key's units include those of its LSIs, which the table's leave out.
      return { index, key, share: Math.min(1, units / (total || 1)) };
    });
}

export interface Recorded {
  of: (input: AdviceInput) => Pick<AdviceInput, 'keyShares' | 'designChanges'>;
  /** About the tables that have been asked for so far. */
  notes: () => string[];
}

/** A redacted recording hides whose it is. */
const refOf = ({ ref, isRedacted }: RecordedTable): TableRef => (isRedacted ? { ...ref, account: null } : ref);

const placeText = ({ account, region }: TableRef): string => sentences(account, region).join(' in ');

function matchNote(table: RecordedTable, places: string[]): string | false {
  const { name } = table.ref;
  if (name === UNNAMED_TABLE && places.length === 0)
    return 'A recording does not name its table, so it was not used. "tablewise record" writes one that does.';
  const place = placeText(refOf(table));
  if (places.length === 0)
    return `The recording of ${name}${place && ` (${place})`} matches none of these tables, so it was not used.`;
  return (
    places.length > 1 &&
    `The recording of ${name} does not say whose it is, so it was used for each of these: ${places.join(', ')}.`
  );
}

export async function readRecorded(
  paths: readonly string[],
  config: Config,
  { table, event, only = ['**'] }: EventFlags & { table?: string[]; only?: string[] },
): Promise<Recorded> {
  if (paths.length === 0) return { of: () => ({}), notes: () => [] };
  const recording = await readRecordings(paths, config, { table, samplesWrites: true });
  const hasEvent = event !== undefined || config.events.length > 0;
  const unsampled = recording.tables.map((one) => ({ ...one, sample: null }));
  const keyed = (hasEvent ? replay({ ...recording, tables: unsampled }).tables : []).filter(
    ({ records, topKeys }) => records >= ENOUGH_RECORDS && topKeys.some(({ track }) => track.scope !== 'candidate'),
  );
  if (event !== undefined && keyed.length === 0)
    throw new InputError(
      `--recording needs at least ${ENOUGH_RECORDS} records of a table whose partition key is known. "tablewise record" writes such a file.`,
    );
  const places = new Map<RecordedTable, Set<string>>();
  const notes: string[] = [];
  return {
    of(input) {
      const { name, region, info } = input;
      const own = { name, region, account: info?.account ?? null };
      // Every replica's stream has all of a global table's writes.
      const matching = unique([region, info?.region ?? region, ...(info?.replicaRegions ?? [])]).flatMap((one) =>
        recording.tables.filter((recorded) => isSameTable(refOf(recorded), { ...own, region: one })),
      );
      if (matching.length === 0) return {};
      for (const one of matching)
        getOrAdd(places, one, () => new Set()).add(placeText({ ...own, region: one.ref.region ?? region }));
      const waste = recordedWaste(recording, matching[0], input);
      notes.push(...waste.notes);
      const keys = keyed.find(({ ref }) => ref === matching[0].ref);
      return { keyShares: keys && sharesOf(keys), designChanges: waste.changes };
    },
    notes: () =>
      unique(
        sentences(
          recording.tables
            .filter(({ ref }) => ref.name === UNNAMED_TABLE || matchesAny(only, ref.name))
            .map((one) => matchNote(one, [...(places.get(one) ?? [])])),
          notes,
        ),
      ),
  };
}
