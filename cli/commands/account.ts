// The commands that talk to AWS. Each is loaded only when it runs, which keeps the SDK out of the others' start-up.
import { type Command, Option } from 'commander';
import { parseCount, parseDurationMs } from '../../shared/base/quantities.ts';
import { withAdviceOptions } from '../advice-report.ts';
import { withPlaceOptions } from '../fleet/options.ts';
import {
  aboveZero,
  configOption,
  jsonOption,
  parsedBy,
  parseTimeMs,
  valuesOption,
  withAwsOptions,
  withExample,
  withStackOptions,
} from '../options.ts';
import { DEFAULT_CONFIG_PATH } from '../read/config.ts';
import { htmlOption } from './on-call.ts';

/** A time, a duration ago such as 2h, or one ahead such as +10m. */
function parseMomentMs(text: string): number {
  const [, ahead, length] = /^(?:(\+)|-)?([\d.]+\s*[a-z]+)(?: ago)?$/i.exec(text.trim()) ?? [];
  return length ? Date.now() + (ahead ? 1 : -1) * parseDurationMs(length) : parseTimeMs(text);
}

export function addAccountCommands(program: Command): void {
  const add = (name: string, description: string, ...examples: string[]): Command =>
    withExample(program.command(name).description(description), ...examples.map((example) => `${name} ${example}`));

  withAdviceOptions(
    withPlaceOptions(
      add(
        'scan',
        "read an account's tables and their history, and rank the advice by dollars",
        '--region eu-west-1 --html report.html --save scan/',
        '--organization --region eu-west-1 --region us-east-1 --group-by account --csv tables.csv',
      ),
    ),
  )
    // So that one set of flags serves both commands. CloudWatch is always asked for Sums.
    .addOption(valuesOption().choices(['sum']).hideHelp())
    .option('--save <folder>', 'also write what was read, for "tablewise advise FOLDER"')
    .option('--days <count>', 'how much history to read, up to 63', aboveZero(parseCount), 63)
    .action(async (flags) => (await import('./scan.ts')).run(flags));

  withAwsOptions(
    add(
      'record',
      "save a table's stream to a file for replay",
      'orders --since 2h --redact',
      'orders --since 0s --until +10m',
    ),
  )
    .argument('<table>', 'a table that has a stream')
    .option('--out <file>', 'where to write (default: TABLE-TIME.ndjson.gz)')
    .option('--since <time>', 'a time, or a duration ago (default: all that the stream has)', parsedBy(parseMomentMs))
    .option(
      '--until <time>',
      'a time, a duration ago, or one ahead such as +10m (default: now)',
      parsedBy(parseMomentMs),
    )
    .option('--redact', 'replace the values, keeping their sizes and equality')
    .option('--empty-pages <count>', 'how many empty pages in a row end an open shard', aboveZero(parseCount), 80)
    .option('--force', 'replace the file if it exists')
    .addOption(configOption())
    .action(async (table, flags) => (await import('./record.ts')).run(table, flags));

  withAwsOptions(
    add('init', 'write a commented tablewise.yml for an account, with the cost to expect', '--region eu-west-1'),
  )
    .option('--out <file>', 'where to write', DEFAULT_CONFIG_PATH)
    .option('--force', 'replace the file if it exists')
    .action(async (flags) => (await import('./init.ts')).run(flags));

  add(
    'package',
    'write a CloudFormation template and zips that suit any account, Region and configuration',
    '--out build/',
    '--out build/ --parameters parameters.json',
  )
    .option('--out <folder>', 'where to write', 'tablewise-stack')
    .option('--parameters <file>', "also write the configuration as the template's parameters")
    .addOption(configOption())
    .action(async (flags) => (await import('./package.ts')).run(flags));

  withStackOptions(
    add(
      'status',
      "show the deployed stack's incidents, advice and last run",
      '--region eu-west-1',
      'orders --html postmortem.html',
      '--profile prod --profile staging',
    ),
    withPlaceOptions,
  )
    .argument('[table]', 'a table or pattern, to show alone')
    .option('--all', 'leave nothing out: every incident, finding and timeline')
    .addOption(jsonOption())
    .addOption(htmlOption("also write a postmortem: each incident's timeline, totals and charts"))
    .action(async (table, flags) => (await import('./status.ts')).run(table, flags));

  withStackOptions(
    add('silence', "mute a table's alerts, without a deployment", 'orders --for 2h --comment backfill', 'orders --end'),
  )
    .argument('<table>', 'a table, or a pattern in quotes')
    .option('--for <duration>', 'how long, up to 30d', aboveZero(parseDurationMs))
    .addOption(new Option('--end', 'end the silence now').conflicts('for'))
    .option('--comment <text>', 'why, for "tablewise status"')
    .action(async (table, flags) => (await import('./silence.ts')).run(table, flags));
}
