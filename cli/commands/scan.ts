import { mkdirSync } from 'node:fs';
import pMap from 'p-map';
import { InputError } from '../../shared/base/errors.ts';
import { groupBy, sum, unique } from '../../shared/base/lists.ts';
import { count, plural } from '../../shared/base/text.ts';
import type { Config } from '../../shared/config/schema.ts';
import { nothingRead, type Unread, unreadNote } from '../../shared/fleet/member.ts';
import { scanInput } from '../../shared/fleet/saved-scan.ts';
import { pricesFor } from '../../shared/formulas/prices.ts';
import { RUNNING_PRICES_USD } from '../../shared/monitor/running-cost.ts';
import type { Adviser } from '../advisor.ts';
import { type AdviceFlags, adviserFor, type ConfiguredMember, isWanted, reportAdvice } from '../advisor.ts';
import { callerFinder } from '../fleet/callers.ts';
import type { CostReader } from '../fleet/costs.ts';
import { COST_EXPLORER_PAGE_USD, costReader } from '../fleet/costs.ts';
import { discoverFleet, type FoundTable } from '../fleet/discover.ts';
import type { PlaceFlags } from '../fleet/options.ts';
import { isFleet, openPlaces, type Place, unreadOf } from '../fleet/places.ts';
import { readTable } from '../fleet/read-table.ts';
import { saveScan, warnOfLeftovers } from '../fleet/saved.ts';
import { listOfUnsaved } from '../fleet/unfinished.ts';
import { readConfig } from '../read/config.ts';
import { withFile } from '../read/files.ts';
import { startProgress, warn } from '../terminal/output.ts';

export interface ScanFlags extends AdviceFlags, PlaceFlags {
  save?: string;
  days: number;
}

/** CloudWatch Logs charges nothing for the search, so its only cost is that of data that leaves AWS. */
const TRANSFER_USD_PER_GB = 0.09;

interface Scanned {
  found: FoundTable;
  /** Null when its login stopped working. */
  advised: ConfiguredMember | null;
  /** Why its metrics could not be read, if they could not. */
  failure: InputError | null;
  metricsRequested: number;
}

function noTables(unread: readonly Unread[], regions: readonly string[], isOfFleet: boolean): InputError {
  if (unread.length > 0) return isOfFleet ? nothingRead('table', unread) : new InputError(unread[0].reason);
  return new InputError(
    `No table in ${regions.join(' or ')} matches. Check --region, --only and "tables" in tablewise.yml.`,
  );
}

/** A place where every table failed is named once. Elsewhere a table with unknown metrics stays, as undecided. */
function sorted(place: Place, outcomes: Scanned[]): { advised: ConfiguredMember[]; unread: Unread[] } {
  if (outcomes.every(({ failure }) => failure)) return { advised: [], unread: [unreadOf(place, outcomes[0].failure)] };
  return {
    advised: outcomes.flatMap(({ advised }) => advised ?? []),
    unread: outcomes.flatMap(({ advised, failure, found }) =>
      advised ? [] : unreadOf(place, failure, found.info.name),
    ),
  };
}

/** A commitment is shared, so what a table can save depends on the savings of those that were not asked for. */
async function scanRivals(outcomes: Scanned[], flags: ScanFlags, config: Config, costs: CostReader, advise: Adviser) {
  const sharing = outcomes.filter(({ advised }) => advised?.within && advised.advice.savings.length > 0);
  const { found } = await discoverFleet(
    unique(sharing.map((one) => one.found.place)),
    config,
    (name) => !isWanted(flags, name),
  );
  const progress = startProgress();
  const scanRival = async (table: FoundTable, i: number) => {
    progress.show(() => `Reading the tables that share its commitments: ${i} of ${found.length}`);
    const { scan, metricsRequested } = await readTable(table, flags.days, costs);
    return { advised: advise.one(scanInput(scan), scan.origin), metricsRequested };
  };
  return pMap(found, scanRival, { concurrency: 4 }).finally(progress.end);
}

export async function run(flags: ScanFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  const { save } = flags;
  const isOfFleet = isFleet(flags);
  // What can fail for free fails before any metric is paid for.
  for (const region of flags.region ?? []) pricesFor(region, 'standard', config.prices);
  const { places, unread: unopened } = await openPlaces(flags, config);
  const regions = unique(places.map(({ region }) => region));
  for (const region of regions) pricesFor(region, 'standard', config.prices);
  if (save) withFile(save, () => mkdirSync(save, { recursive: true }));
  const advise = await adviserFor(flags, config);
  const discovery = await discoverFleet(places, config, (name) => isWanted(flags, name));
  const undiscovered = [...unopened, ...discovery.unread];

  const progress = startProgress();
  const written = new Set<string>();
  const scope = [places.map(({ account, profile, region }) => [account, profile, region]), flags.only];
  const listUnsaved = save ? listOfUnsaved(save, scope, Date.now()) : null;
  const unsaved = ({ place, info }: FoundTable, error: InputError | null): Unread => ({
    ...unreadOf(place, error, info.name),
    account: info.account,
  });
  listUnsaved?.(
    discovery.found.map((found) => unsaved(found, new InputError('The scan was stopped before it was saved.'))),
  );
  const finder = config.probeLogs.length > 0 ? callerFinder(config) : null;
  const costs = costReader();
  let done = 0;
  const scanTable = async (found: FoundTable): Promise<Scanned> => {
    const read = await readTable(found, flags.days, costs).catch((error) => {
      if (isOfFleet && error instanceof InputError) return error;
      throw error;
    });
    if (read instanceof InputError) return { found, advised: null, failure: read, metricsRequested: 0 };
    const { scan, metricsRequested } = read;
    const [own] = scan.regions;
    if (save) written.add(saveScan(save, found.info, { ...scan, unread: undiscovered }, isOfFleet));
    await finder?.add(found, own.metrics);
    progress.show(() => `Scanning: ${done} of ${discovery.found.length} tables`);
    done++;
    const [failure = null] = own.metrics.flatMap((one) => (one.failure ? new InputError(one.failure) : []));
    return { found, advised: advise.one(scanInput(scan), scan.origin), failure, metricsRequested };
  };
  const outcomes = await pMap(discovery.found, scanTable, { concurrency: 4 });
  progress.end();
  const skipped = outcomes.filter(({ advised }) => !advised).map(({ found, failure }) => unsaved(found, failure));
  if (listUnsaved) written.add(listUnsaved(skipped));

  const byPlace = [...groupBy(outcomes, ({ found }) => found.place)].map(([place, own]) => sorted(place, own));
  const advised = byPlace.flatMap((one) => one.advised);
  const unread = [...undiscovered, ...byPlace.flatMap((one) => one.unread)];
  if (advised.length === 0) throw noTables(unread, regions, isOfFleet);

  // On a terminal, the report itself begins with these.
  if (flags.json || !process.stdout.isTTY) for (const one of unread) warn(unreadNote(one));
  for (const problem of discovery.problems) warn(problem);
  if (save) warnOfLeftovers(save, written);
  const rivals = flags.only ? await scanRivals(outcomes, flags, config, costs, advise) : [];
  const metricsRequested = sum([...outcomes, ...rivals].map((one) => one.metricsRequested));
  const callers = await finder?.report(isOfFleet);
  const logsUsd = ((callers?.bytes ?? 0) / 1e9) * TRANSFER_USD_PER_GB;
  const cost = {
    metricsRequested,
    ...(callers && { logBytes: callers.bytes }),
    usd: metricsRequested * RUNNING_PRICES_USD.metricRequested + logsUsd + costs.pages() * COST_EXPLORER_PAGE_USD,
  };
  const logsText = callers ? ` and ${count(Math.ceil(callers.bytes / 1000))} KB of logs` : '';
  const pagesText = costs.pages() > 0 ? `, and Cost Explorer for ${plural(costs.pages(), 'page')}` : '';
  const costNote = `This scan asked CloudWatch for ${count(metricsRequested)} metrics${logsText}${pagesText}, which costs an estimated $${cost.usd.toFixed(4)}. Its other calls are free.`;
  const scopeNotes =
    flags.organization && !flags.region
      ? [`Only ${regions.join(' and ')} was read. Give --region for each Region that you use.`]
      : [];
  reportAdvice(
    advised,
    [
      ...(callers?.notes ?? []),
      ...scopeNotes,
      ...discovery.notes,
      ...advise.notes(),
      ...costs.notes(config.prices, !flags.only),
      costNote,
    ],
    flags,
    {
      extra: { scanCost: cost, ...(callers && { callers: callers.json }) },
      gaps: discovery.problems,
      unread,
      rivals: rivals.map((one) => one.advised),
      places: isOfFleet ? places : [],
    },
  );
}
