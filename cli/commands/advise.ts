import type { AdviceInput } from '../../shared/advice/lines.ts';
import { InputError } from '../../shared/base/errors.ts';
import { groupBy, peakOf } from '../../shared/base/lists.ts';
import { duration, sentences } from '../../shared/base/text.ts';
import { HOUR_MS, type Span, shortTime } from '../../shared/base/time.ts';
import type { Config } from '../../shared/config/schema.ts';
import { isNameSelected } from '../../shared/config/table-settings.ts';
import { type SavedSettings, savedQuotasIn, savedScalingIn } from '../../shared/descriptions/by-region.ts';
import { nothingRead } from '../../shared/fleet/member.ts';
import { isPrepaid } from '../../shared/fleet/prepaid.ts';
import { latestScans, stillUnread, type Unsaved } from '../../shared/fleet/replicas.ts';
import type { TableScan } from '../../shared/fleet/saved-scan.ts';
import { refuseNamesakes, selectorFor } from '../../shared/fleet/selection.ts';
import { dataSpan } from '../../shared/model/metrics.ts';
import type { TableInfo } from '../../shared/model/table.ts';
import type { ReportContext } from '../advisor.ts';
import {
  ADVICE_OPTIONS,
  type AdviceFlags,
  adviserFor,
  type ConfiguredMember,
  isWanted,
  reportAdvice,
} from '../advisor.ts';
import { type CommandSpec, option } from '../command.ts';
import { parseUnfinishedScan } from '../fleet/unfinished.ts';
import { METRIC_OPTIONS, type MetricFlags, parseTimeMs, repeated, tableOption } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { readDescriptions, readSettings } from '../read/descriptions.ts';
import { type FileMetrics, readMetrics } from '../read/metrics.ts';
import { WHICH_SERIES } from '../read/series-label.ts';
import { warn } from '../terminal/output.ts';

export interface AdviseFlags extends AdviceFlags, MetricFlags {
  scaling?: string[];
  region?: string;
  from?: number;
  now?: number;
}

interface DescriptionFiles {
  descriptions: TableInfo[];
  settings: SavedSettings;
  defaultRegion: string;
}

/** One input for each Region of a table, except that a global table's replicas go together. */
export function inputsOf(
  regional: FileMetrics[],
  flags: AdviseFlags,
  { descriptions, settings, defaultRegion }: DescriptionFiles,
): AdviceInput[] {
  const { name } = regional[0];
  const described = descriptions.filter((info) => info.name === name);
  const regionOf = ({ region }: FileMetrics): string => region ?? flags.region ?? described[0]?.region ?? defaultRegion;
  const global = described.find(({ replicaRegions }) => replicaRegions.length > 0);
  const replicas = regional.filter((one) => global?.replicaRegions.includes(regionOf(one)));
  const homes = regional.filter((one) => !replicas.includes(one));
  if (homes.length === 0)
    throw new InputError(
      `All the metrics of ${name} are from its replicas, and none from the Region of its description. Give --table the description from one of the replicas' Regions.`,
    );
  const settingsIn = (region: string, isHome: boolean) => ({
    scaling: savedScalingIn(settings, name, region, isHome),
    quotas: savedQuotasIn(settings, region, isHome),
  });
  return homes.map((home) => {
    const span = dataSpan([home, ...replicas].flatMap(({ metrics }) => metrics));
    const [fromMs, untilMs] = [flags.from ?? span?.fromMs, flags.now ?? home.untilMs ?? span?.untilMs];
    if (!fromMs || !untilMs)
      throw new InputError(
        `The metrics of ${name} have no points. If it was idle, say over what time with --from and --now.`,
      );
    if (fromMs >= untilMs)
      throw new InputError(
        `The history of ${name} would start at ${shortTime(fromMs)} and end at ${shortTime(untilMs)}. Check --from and --now.`,
      );
    const region = regionOf(home);
    const info = described.find((one) => one.region === region) ?? described[0] ?? null;
    // --region can be a Region to price in, and need not be where the table is.
    const whereItIs = home.region ?? info?.region ?? (settings.regions.length === 1 ? settings.regions[0] : region);
    return {
      name,
      region,
      info,
      ...settingsIn(whereItIs, true),
      metrics: home.metrics,
      replicas: replicas.map((one) => ({
        region: regionOf(one),
        metrics: one.metrics,
        ...settingsIn(regionOf(one), false),
      })),
      span: { fromMs, untilMs },
      switches: [],
    };
  });
}

function inputNotes(
  inputs: AdviceInput[],
  flags: AdviseFlags,
  { settings, defaultRegion }: DescriptionFiles,
  tables: FileMetrics[],
): string[] {
  const names = new Set(tables.map(({ name }) => name));
  const scaled = settings.scaling.flatMap(({ table }) => table ?? []);
  const silentMs = peakOf(tables.map(({ untilMs }) => (untilMs && flags.now ? flags.now - untilMs : 0)));
  const isAssumed =
    !flags.region &&
    inputs.some(({ info, region }) => !info?.region && region === defaultRegion) &&
    tables.some(({ region }) => !region);
  return sentences(
    scaled.length > 0 && !scaled.some((table) => names.has(table)) && 'The --scaling files are about other tables.',
    inputs
      .filter(({ name, scaling }) => !scaling && scaled.includes(name))
      .map(
        ({ name, region }) =>
          `The --scaling files are of ${settings.regions.join(' and ')}, so the auto scaling of ${name} in ${region} is unknown.`,
      ),
    settings.quotas.length > 0 && inputs.length === 0 && 'The quotas in --scaling are not applied to a saved scan.',
    silentMs > HOUR_MS && `The metrics end ${duration(silentMs)} before --now, and that time is taken as idle.`,
    isAssumed && `Nothing names the Region, so ${defaultRegion} is assumed. Set it with --region.`,
  );
}

/** What a saved scan did not read, of all that the advice over `span` rests on. */
const scanGaps = ({ name, info, scaling, span: read }: AdviceInput, span: Span): string[] =>
  sentences(
    span.untilMs - read.untilMs > HOUR_MS &&
      `The scan of ${name} ends ${duration(span.untilMs - read.untilMs)} before --now, and that time is taken as idle.`,
    info?.mode === 'provisioned' && !scaling && `The scan of ${name} could not read its auto scaling settings.`,
  );

export async function adviseFiles(
  paths: string[],
  flags: AdviseFlags,
  config: Config,
): Promise<{ advised: ConfiguredMember[]; notes: string[] } & ReportContext> {
  const described = {
    descriptions: readDescriptions(flags.table ?? []),
    settings: readSettings(flags.scaling ?? []),
    defaultRegion: config.region ?? 'us-east-1',
  };
  const advise = await adviserFor(flags, config);
  refuseNamesakes(described.descriptions);
  const selector = selectorFor(config);
  const scanned: (ConfiguredMember & { gaps: string[] })[] = [];
  const rivals: ConfiguredMember[] = [];
  const missed: Unsaved[] = [];
  const places: { account: string | null; region: string }[] = [];
  const onSavedScan = (input: AdviceInput, scan: TableScan): void => {
    missed.push(...(scan.unread ?? []));
    places.push({ account: input.info?.account ?? null, region: input.region });
    const span = { fromMs: Math.max(flags.from ?? 0, input.span.fromMs), untilMs: flags.now ?? input.span.untilMs };
    const isRival = !isWanted(flags, input.name);
    if (isRival && !(input.headroom && isPrepaid(input.headroom))) return;
    if (!selector.takes(input.name, scan.origin?.tags ?? null)) return;
    if (isRival) rivals.push(advise.one({ ...input, span }, scan.origin));
    else scanned.push({ ...advise.one({ ...input, span }, scan.origin), gaps: scanGaps(input, span) });
  };
  const onUnfinishedScan = (document: unknown, source: string): void => {
    missed.push(...parseUnfinishedScan(document, source));
  };
  const candidates = described.descriptions.map(({ name, indexes }) => ({
    name,
    indexes: indexes.map((index) => index.name),
  }));
  const { tables, notes } = await readMetrics(paths, { ...flags, candidates, onSavedScan, onUnfinishedScan });
  const taken = tables.filter(({ name }) => isWanted(flags, name) && selector.takes(name, null));
  const byName = groupBy(taken, ({ name }) => name);
  const inputs = [...byName.values()].flatMap((regional) => inputsOf(regional, flags, described));
  const { kept, notes: repeats } = latestScans(scanned);
  const advised = [...kept, ...(await advise.all(inputs))];
  const isAsked = (table: string | null): boolean =>
    table === null || (isWanted(flags, table) && isNameSelected(config, table));
  const unmeasured = described.descriptions
    .filter(({ name }) => !advised.some(({ advice }) => advice.name === name))
    .map(({ name, account, region }) => ({
      account,
      accountName: null,
      profile: null,
      region,
      table: name,
      reason: 'It was described with --table, but no metrics name it.',
    }));
  const asked = [...missed, ...unmeasured].filter(({ table }) => isAsked(table));
  const unread = stillUnread(asked, advised);
  if (advised.length === 0 && missed.some(({ table }) => table && isAsked(table))) throw nothingRead('table', unread);
  if (advised.length === 0 && selector.notes().length > 0)
    throw new InputError(`No table is left: ${selector.notes()[0]}`);
  if (advised.length === 0)
    throw new InputError(
      flags.only ? 'No table matches --only.' : [...notes, `The files hold no metrics. ${WHICH_SERIES}.`].join(' '),
    );
  for (const note of selector.notes()) warn(note);
  return {
    advised,
    notes: [
      ...selector.notes(),
      ...repeats,
      ...notes,
      ...advise.notes(),
      ...inputNotes(inputs, flags, described, tables),
    ],
    unread,
    gaps: kept.flatMap(({ gaps }) => gaps),
    places,
    rivals: latestScans(rivals).kept,
  };
}

export const ADVISE: CommandSpec = {
  name: 'advise',
  summary: 'the same, from exported metrics or a saved scan',
  description:
    "Gives each table's bill, its cheapest safe capacity and its other savings, from exported CloudWatch metrics or a saved scan. It needs no AWS access.",
  argument: ['<input...>', 'CSV or CloudWatch JSON files, a saved scan, folders, or - for standard input'],
  options: [
    tableOption(),
    option(
      '--scaling <file>',
      'the output of "aws application-autoscaling describe-…" or "aws dynamodb describe-limits"; repeatable',
      repeated(String),
    ),
    option('--region <region>', 'the Region to price in (default: from --table, or else us-east-1)'),
    option('--from <time>', 'when the history starts (default: at the first point)', parseTimeMs),
    option('--now <time>', 'when the history ends (default: after the last point)', parseTimeMs),
    ADVICE_OPTIONS,
    METRIC_OPTIONS,
  ],
  examples: [
    'advise scan/ --only orders --working',
    'advise metrics.csv --table table.json --scaling targets.json --scaling policies.json',
  ],
  async run(paths: string[], flags: AdviseFlags) {
    const { advised, notes, ...around } = await adviseFiles(paths, flags, readConfig(flags.config).config);
    reportAdvice(advised, notes, flags, around);
  },
};
