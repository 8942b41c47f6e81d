import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import pMap from 'p-map';
import { savedScan, scanInput, type TableScan } from '../../shared/advice/saved-scan.ts';
import { rethrowIfFatal } from '../../shared/aws/clients.ts';
import { type Described, describeScaling, scalingOfTable } from '../../shared/aws/tables.ts';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { hashText } from '../../shared/base/hash.ts';
import { count, plural } from '../../shared/base/text.ts';
import { DAY_MS } from '../../shared/base/time.ts';
import { pricesFor } from '../../shared/formulas/prices.ts';
import { discoverTables } from '../../shared/jobs/discover.ts';
import { readHistory } from '../../shared/jobs/history.ts';
import { RUNNING_PRICES_USD } from '../../shared/monitor/running-cost.ts';
import { type AdviceFlags, type Advised, adviserFor, isWanted, reportAdvice } from '../advice-report.ts';
import { openSession } from '../aws/session.ts';
import type { AwsFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { withFile } from '../read/files.ts';
import { startProgress, warn } from '../terminal/output.ts';
import { writeWhole } from '../write-file.ts';

export interface ScanFlags extends AdviceFlags, AwsFlags {
  save?: string;
  days: number;
}

/** Names can differ by case alone, and many file systems cannot tell such files apart. */
const scanFileName = (table: string): string =>
  `${table}${/[A-Z]/.test(table) ? `.${hashText(table).slice(0, 6)}` : ''}.json.gz`.replace(/^\./, '_.');

function warnOfLeftovers(folder: string, tables: Described[]): void {
  const written = new Set(tables.map(({ info }) => scanFileName(info.name)));
  const others = readdirSync(folder).filter((name) => name.endsWith('.json.gz') && !written.has(name));
  if (others.length > 0)
    warn(
      `${folder} also holds ${plural(others.length, 'file')} from before, such as ${others[0]}, which "tablewise advise" will read too.`,
    );
}

export async function run(flags: ScanFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  const { clients, region } = await openSession(flags, config);
  const { save } = flags;
  // What can fail for free fails before any metric is paid for.
  pricesFor(region, 'standard', config.prices);
  if (save) withFile(save, () => mkdirSync(save, { recursive: true }));
  const { tables, failures } = await discoverTables(clients, config, (name) => isWanted(flags, name));
  if (tables.length === 0)
    throw new InputError(
      failures[0]?.reason ?? `No table in ${region} matches. Check --region, --only and "tables" in tablewise.yml.`,
    );
  const problems = failures.map(({ name, reason }) => `${name} was skipped: ${reason}`);
  const scaling = await describeScaling(clients).catch((error) => {
    rethrowIfFatal(error);
    problems.push(`Auto scaling settings are unknown: ${messageOf(error)}`);
    return null;
  });

  const advise = await adviserFor(flags, config);
  const progress = startProgress();
  const unread: string[] = [];
  let [done, metricsRequested] = [0, 0];
  const scanTable = async ({ info, reply }: Described): Promise<Advised> => {
    const history = await readHistory(clients, info, region, Date.now(), flags.days * DAY_MS);
    metricsRequested += history.metricsRequested;
    unread.push(...history.regions[0].metrics.flatMap(({ failure }) => failure ?? []).slice(0, 1));
    const scan: TableScan = {
      region,
      span: history.span,
      regions: history.regions,
      description: reply,
      scaling: scaling && scalingOfTable(scaling, info.name),
    };
    if (save) writeWhole(join(save, scanFileName(info.name)), gzipSync(JSON.stringify(savedScan(scan))));
    progress.show(() => `Scanning: ${done} of ${tables.length} tables`);
    done++;
    return advise(scanInput(scan));
  };
  const advised = await pMap(tables, scanTable, { concurrency: 4 });
  progress.end();
  if (unread.length === tables.length) throw new InputError(unread[0]);

  for (const problem of problems) warn(problem);
  if (save) warnOfLeftovers(save, tables);
  const cost = { metricsRequested, usd: metricsRequested * RUNNING_PRICES_USD.metricRequested };
  const costNote = `This scan asked CloudWatch for ${count(metricsRequested)} metrics, which costs an estimated $${cost.usd.toFixed(4)}. Its other calls are free.`;
  reportAdvice(advised, [...problems, costNote], flags, {
    extra: { scanCost: cost },
    isIncomplete: problems.length > 0,
  });
}
