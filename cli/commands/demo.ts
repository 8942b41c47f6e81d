import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { Command } from 'commander';
import { InputError } from '../../shared/base/errors.ts';
import { shellCommand } from '../../shared/base/text.ts';
import { HOUR_MS, shortTime } from '../../shared/base/time.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { DEMO_TABLE, demoMetricsCsv, flashSaleLines, type Offer, SALE, WEEKLY_OFFER } from '../demo/flash-sale.ts';
import { writeReport } from '../html/page.ts';
import { replayView } from '../html/views.ts';
import { withExample } from '../options.ts';
import { withFile } from '../read/files.ts';
import { adviceLines } from '../terminal/advice-text.ts';
import { heading, print, toned, verbatim } from '../terminal/output.ts';
import { replayText } from '../terminal/replay-text.ts';
import { writeWhole } from '../write-file.ts';
import { adviseFiles } from './advise.ts';
import { replayFiles } from './replay.ts';

const SEED = 1;
const SYNTHETIC = 'A synthetic flash sale, generated from a seed. No AWS account is used, and nothing is sent.';

const EVENT = { event: 8, eventAt: SALE.startMs, eventFor: HOUR_MS };

function recordingOf(offer: Offer): Promise<Buffer> {
  function* lines(): Generator<string> {
    for (const line of flashSaleLines(SEED, offer)) yield `${JSON.stringify(line)}\n`;
  }
  return buffer(Readable.from(lines()).pipe(createGzip({ level: 1 })));
}

async function run({ out }: { out: string }): Promise<void> {
  const [recording, rehearsal, table, scaling, metrics, report] = [
    'flash-sale.ndjson.gz',
    'weekly-offer.ndjson.gz',
    'table.json',
    'scaling.json',
    'metrics.csv',
    'report.html',
  ].map((name) => join(out, name));
  // The recording's name shows that the folder is the demonstration's own. The other names are ones that people use.
  const foreign = existsSync(recording)
    ? undefined
    : [table, scaling, metrics, report].find((path) => existsSync(path));
  if (foreign)
    throw new InputError(`${foreign} exists already, and would be overwritten. Choose another folder with --out.`);
  withFile(out, () => mkdirSync(out, { recursive: true }));
  writeWhole(recording, await recordingOf(SALE));
  writeWhole(rehearsal, await recordingOf(WEEKLY_OFFER));
  writeWhole(table, JSON.stringify({ Table: DEMO_TABLE }, null, 2));
  writeWhole(scaling, JSON.stringify({ ScalableTargets: [] }, null, 2));
  writeWhole(metrics, demoMetricsCsv(SEED));

  // The user's own tablewise.yml is about their tables, and stays out of the demonstration.
  const config = parseConfig({});
  const result = await replayFiles([recording], {}, config);
  const flags = { table: [table], scaling: [scaling], html: report, recording: [rehearsal], ...EVENT };
  const { advised } = await adviseFiles([metrics], flags, config);
  print([
    toned('dim', SYNTHETIC),
    '',
    ...replayText(result, { showsMessage: true }),
    ...heading('It could have been foreseen'),
    'This is the advice two days earlier, from two weeks of metrics and a recording of the small weekly offer.',
    '',
    ...adviceLines(advised[0].advice, false),
    ...heading('Try these next (in a checkout, "node dist/cli.mjs" stands for "tablewise")'),
    verbatim(`  ${shellCommand('tablewise', 'keys', recording, '--try', 'customer', '--suffixes', 8)}`),
    verbatim(`  ${shellCommand('tablewise', 'advise', metrics, '--table', table)}`),
    verbatim(
      `  ${shellCommand('tablewise', 'advise', metrics, '--table', table, '--recording', rehearsal, '--event', '8x', '--event-at', shortTime(SALE.startMs), '--event-for', '1h')}`,
    ),
    '',
  ]);
  writeReport(report, {
    banner: SYNTHETIC,
    replay: replayView(result),
    advice: { tables: advised.map(({ advice, charts }) => ({ advice, charts })), notes: [] },
  });
}

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .summary('see it work, with no AWS account')
    .description(
      'Replays a synthetic flash sale, and writes sample files for the other commands. It needs no AWS account.',
    )
    .option('--out <folder>', 'where to write its files', 'tablewise-demo');
  withExample(command, 'demo').action(run);
}
