import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { Command } from 'commander';
import { InputError } from '../../shared/base/errors.ts';
import { shellCommand } from '../../shared/base/text.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { DEMO_TABLE, demoMetricsCsv, flashSaleLines } from '../demo/flash-sale.ts';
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

async function run({ out }: { out: string }): Promise<void> {
  const [recording, table, scaling, metrics, report] = [
    'flash-sale.ndjson.gz',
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
  function* lines(): Generator<string> {
    for (const line of flashSaleLines(SEED)) yield `${JSON.stringify(line)}\n`;
  }
  writeWhole(recording, await buffer(Readable.from(lines()).pipe(createGzip({ level: 1 }))));
  writeWhole(table, JSON.stringify({ Table: DEMO_TABLE }, null, 2));
  writeWhole(scaling, JSON.stringify({ ScalableTargets: [] }, null, 2));
  writeWhole(metrics, demoMetricsCsv(SEED));

  // The user's own tablewise.yml is about their tables, and stays out of the demonstration.
  const config = parseConfig({});
  const result = await replayFiles([recording], {}, config);
  const { advised } = await adviseFiles([metrics], { table: [table], scaling: [scaling], html: report }, config);
  print([
    toned('dim', SYNTHETIC),
    '',
    ...replayText(result, { showsMessage: true }),
    ...heading('Capacity advice, from two synthetic weeks before the sale'),
    '',
    ...adviceLines(advised[0].advice, false),
    ...heading('Try these next (in a checkout, "node dist/cli.mjs" stands for "tablewise")'),
    verbatim(`  ${shellCommand('tablewise', 'keys', recording, '--try', 'customer', '--suffixes', 8)}`),
    verbatim(`  ${shellCommand('tablewise', 'advise', metrics, '--table', table)}`),
    '',
  ]);
  writeReport(report, { banner: SYNTHETIC, replay: replayView(result), advice: { tables: advised, notes: [] } });
}

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .description('replay a synthetic flash sale and advise on its table; needs no AWS account')
    .option('--out <folder>', 'where to write its files', 'tablewise-demo');
  withExample(command, 'demo').action(run);
}
