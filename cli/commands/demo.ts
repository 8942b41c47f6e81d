import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip, gzipSync } from 'node:zlib';
import { InputError } from '../../shared/base/errors.ts';
import { HOUR_MS } from '../../shared/base/time.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { fleetOf } from '../../shared/fleet/fleet.ts';
import { savedScan } from '../../shared/fleet/saved-scan.ts';
import { besideLabel } from '../../shared/heat/key-view.ts';
import { asSent } from '../../shared/monitor/shown-keys.ts';
import { replayUnder } from '../../shared/replay/views.ts';
import { blocksOf, heading } from '../../shared/report/blocks.ts';
import { replayPage } from '../../shared/report/replay/page.ts';
import { redactorFor } from '../../shared/store/redactor.ts';
import { type CommandSpec, option } from '../command.ts';
import { demoScans, sessionLines } from '../demo/account.ts';
import { DEMO_TABLE, demoMetricsCsv, flashSaleLines, SALE, WEEKLY_OFFER } from '../demo/flash-sale.ts';
import { servicesLog } from '../demo/services.ts';
import { SYNTHETIC, storyBlocks } from '../demo/story.ts';
import { writeReport } from '../html/page.ts';
import { withFile } from '../read/files.ts';
import { printBlocks } from '../terminal/output.ts';
import { writeWhole } from '../write-file.ts';
import { adviseFiles } from './advise.ts';
import { replayFiles } from './replay.ts';

const BEFORE_THE_SALE = blocksOf(
  heading('Before the sale: it could have been foreseen'),
  'The advice below comes from two days before the sale, from two weeks of metrics and a recording of the small weekly offer. It knows nothing of the trouble above.',
);

const EVENT = { event: 8, eventAt: SALE.startMs, eventFor: HOUR_MS };

const recordingOf = (lines: Iterable<object>): Promise<Buffer> =>
  buffer(
    Readable.from(lines)
      .map((line) => `${JSON.stringify(line)}\n`)
      .pipe(createGzip({ level: 1 })),
  );

async function run({ out }: { out: string }): Promise<void> {
  const [recording, rehearsal, sessions, account, log, table, scaling, metrics, report] = [
    'flash-sale.ndjson.gz',
    'weekly-offer.ndjson.gz',
    'sessions.ndjson.gz',
    'account',
    'services.log',
    'table.json',
    'scaling.json',
    'metrics.csv',
    'report.html',
  ].map((name) => join(out, name));
  // The recording's name shows that the folder is the demonstration's own. The other names are ones that people use.
  const foreign = existsSync(recording)
    ? undefined
    : [sessions, account, log, table, scaling, metrics, report].find((path) => existsSync(path));
  if (foreign)
    throw new InputError(`${foreign} exists already, and would be overwritten. Choose another folder with --out.`);
  withFile(out, () => mkdirSync(account, { recursive: true }));
  writeWhole(recording, await recordingOf(flashSaleLines(SALE)));
  writeWhole(rehearsal, await recordingOf(flashSaleLines(WEEKLY_OFFER)));
  writeWhole(sessions, await recordingOf(sessionLines()));
  for (const [name, scan] of demoScans())
    writeWhole(join(account, `${name}.json.gz`), gzipSync(JSON.stringify(savedScan(scan))));
  writeWhole(log, servicesLog());
  writeWhole(table, JSON.stringify({ Table: DEMO_TABLE }, null, 2));
  writeWhole(scaling, JSON.stringify({ ScalableTargets: [] }, null, 2));
  writeWhole(metrics, demoMetricsCsv());

  // The user's own tablewise.yml is about their tables, and stays out of the demonstration.
  const config = parseConfig({});
  const result = await replayFiles([recording], {}, config);
  const flags = { table: [table], scaling: [scaling], html: report, recording: [rehearsal], ...EVENT };
  const { advised } = await adviseFiles([metrics], flags, config);
  const suggestions = [
    ['keys', rehearsal, '--try', 'customer', '--scale', '8x'],
    ['advise', account, '--recording', sessions],
    ['--help'],
  ];
  // After `npm start` in a clone, the command is not on the path yet.
  const program = process.env.npm_lifecycle_event === 'start' ? ['node', 'dist/cli.mjs'] : ['tablewise'];
  // The keys are made up, so a secret that everyone knows does no harm, and keeps the output the same.
  const redact = redactorFor('demo');
  const sale = replayUnder(result, besideLabel(redact));
  const sent = asSent(result.alerts[0], config.alerts, redact);
  const reads = await replayFiles([log], {}, config);
  printBlocks(storyBlocks({ sale, sent, reads, advice: advised[0].advice, program, suggestions }));
  const page = replayPage(sale, true);
  const tables = fleetOf(advised, {}).shown;
  writeReport(report, {
    banner: `${SYNTHETIC} The capacity advice is from two days before the sale.`,
    page: { ...page, blocks: [...page.blocks, ...BEFORE_THE_SALE] },
    advice: { asItStood: 'before the sale', tables, missing: [], notes: [] },
  });
}

export const DEMO: CommandSpec = {
  name: 'demo',
  summary: 'see it work, with no AWS account',
  description:
    'Replays a synthetic flash sale, and writes sample files for the other commands. It needs no AWS account.',
  options: [option('--out <folder>', 'where to write its files').default('tablewise-demo')],
  examples: ['demo'],
  run,
};
