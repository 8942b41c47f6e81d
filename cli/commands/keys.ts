import type { Command } from 'commander';
import { InputError } from '../../shared/base/errors.ts';
import { parseCount } from '../../shared/base/quantities.ts';
import { count, keyLabel, percent, plural } from '../../shared/base/text.ts';
import type { DesignResult } from '../../shared/replay/key-design.ts';
import { createKeyStudy, type KeyReport } from '../../shared/replay/key-study.ts';
import { emptyRecording } from '../../shared/replay/recording.ts';
import { configOption, jsonOption, repeated, tableOption, withExample } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { readDescriptions } from '../read/descriptions.ts';
import { readRecordings } from '../read/recordings.ts';
import { localRedactor } from '../redact.ts';
import { heading, type Line, print, printJson, toned } from '../terminal/output.ts';
import { bullets, columns, noteLines } from '../terminal/parts.ts';

interface KeysFlags {
  table?: string[];
  partitionKey?: string;
  only?: string;
  index?: string;
  try?: string[][];
  suffixes?: number[];
  json?: boolean;
  config?: string;
}

function parseSuffixes(text: string): number {
  const suffixes = parseCount(text);
  if (!Number.isInteger(suffixes) || suffixes < 2 || suffixes > 10_000)
    throw new InputError('Use a whole number from 2 to 10,000.');
  return suffixes;
}

const peakText = ({ peakUnitsPerSecond, errorUnitsPerSecond }: DesignResult): string =>
  `${count(peakUnitsPerSecond)}${errorUnitsPerSecond > 0 ? ` (+${count(errorUnitsPerSecond)} at most)` : ''}`;

function keysText({ table, index, current, attributes, trials, notes }: KeyReport): Line[] {
  const rows = attributes.map((design) => [
    design.name,
    `${count(design.distinctValues)}${design.isDistinctCapped ? '+' : ''}`,
    percent(design.topShare),
    peakText(design),
    design.name === current?.name ? 'the key now' : design.drawbacks.join('; '),
  ]);
  const busiest = current?.busiestKey ? `, on ${keyLabel(current.busiestKey)}` : '';
  return [
    toned(
      'heading',
      `${index ? `Index ${index} of ` : ''}${table}: ${current ? `the key ${current.name} peaks at ${peakText(current)} write units a second${busiest}` : 'the partition key is unknown'}`,
    ),
    ...trials.flatMap((trial) => [
      ...heading(`With ${trial.name}: peak ${current ? `${peakText(current)} before, ` : ''}${peakText(trial)} after`),
      `  ${plural(trial.distinctValues, 'distinct value')}; the heaviest takes ${percent(trial.topShare)} of the units.`,
      ...bullets([...trial.drawbacks, ...trial.readCost]),
    ]),
    ...heading('Attributes as the partition key, best first'),
    ...columns(['Attribute', '>Distinct values', '>Heaviest value', '>Peak a second', ''], rows),
    ...noteLines(notes),
  ];
}

async function run(paths: string[], flags: KeysFlags): Promise<void> {
  const study = createKeyStudy({
    table: flags.only,
    index: flags.index,
    tries: flags.try ?? [],
    suffixes: flags.suffixes ?? [],
  });
  const { config } = readConfig(flags.config);
  const recording = emptyRecording({
    redact: localRedactor(),
    config,
    descriptions: readDescriptions(flags.table ?? []),
    partitionKey: flags.partitionKey,
    onChange: study.add,
  });
  await readRecordings(recording, paths, flags.table);
  const report = study.report();
  report.notes.unshift(...recording.notes);
  if (flags.json) printJson(report);
  else print(keysText(report));
}

export function addKeys(program: Command): void {
  const command = program
    .command('keys')
    .description('rank the partition keys that a recording could have had, and try other designs on its traffic')
    .argument('<input...>', 'a recording, in any form that replay reads')
    .option(
      '--try <attributes>',
      'a key of one attribute, or of several joined by +; repeatable',
      repeated((text) => text.split('+')),
    )
    .option('--suffixes <count>', "today's key spread over this many suffixes; repeatable", repeated(parseSuffixes))
    .option('--index <name>', "study this GSI's key, not the table's")
    .option('--only <table>', 'the name or ARN of the table to study, when the recording has several')
    .addOption(tableOption())
    .option('--partition-key <name>', 'the partition key, when there is no description')
    .addOption(jsonOption())
    .addOption(configOption());
  withExample(command, 'keys orders.ndjson.gz --try customer --try product+status --suffixes 8').action(run);
}
