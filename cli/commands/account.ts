// The commands that read an account, or prepare its deployment.
// Each is loaded only when it runs, which keeps the SDK out of the others' start-up.

import { parseCount } from '../../shared/base/quantities.ts';
import { ADVICE_OPTIONS } from '../advisor.ts';
import { type CommandSpec, option } from '../command.ts';
import { PLACE_OPTIONS } from '../fleet/options.ts';
import { AWS_OPTIONS, aboveZero, CONFIG_OPTION, parseMomentMs, STACK_OPTIONS, valuesOption } from '../options.ts';
import { DEFAULT_CONFIG_PATH } from '../read/config.ts';

export const SCAN: CommandSpec = {
  name: 'scan',
  summary: "rank the savings in an account's bill",
  description:
    "Reads each table's settings and CloudWatch history. It lists the tables that are in trouble, then the whole bill and its savings, largest first, with the commands or code to make them. It only reads.",
  options: [
    option('--save <folder>', 'also save what was read, for "tablewise advise FOLDER" or --baseline'),
    option('--days <count>', 'how many days of history to read, up to 63', aboveZero(parseCount)).default(63), // So that one set of flags serves both commands. CloudWatch is always asked for Sums.
    valuesOption('sum').hideHelp(),
    PLACE_OPTIONS,
    ADVICE_OPTIONS,
  ],
  examples: [
    'scan --region eu-west-1 --html report.html --save scan/',
    'scan --only orders --event 8x --event-at 2027-01-31T18:00Z --event-for 12h',
    'scan --organization --region eu-west-1 --group-by account --csv tables.csv',
  ],
  run: async (flags) => (await import('./scan.ts')).run(flags),
};

export const RECORD: CommandSpec = {
  name: 'record',
  summary: "save a table's stream to a file",
  description:
    'Saves a table\'s stream to a file for "replay" and "keys". While it runs, it is one of the two readers that a shard allows.',
  argument: ['<table>', 'a table that has a stream'],
  options: [
    option('--out <file>', 'where to write (default: TABLE-TIME.ndjson.gz)'),
    option(
      '--since <time>',
      'when to start: a time, or 2h for two hours ago (default: all that the stream has)',
      parseMomentMs,
    ),
    option(
      '--until <time>',
      'when to stop: a time, 1h for an hour ago, or +10m for ten minutes from now (default: now)',
      parseMomentMs,
    ),
    option('--redact', 'replace the values, so that the file can be shared; the findings stay the same'),
    option(
      '--empty-pages <count>',
      'take a shard as fully read after this many empty pages in a row',
      aboveZero(parseCount),
    ).default(80),
    option('--allow-extra-readers', 'record even if that puts too many readers on the stream'),
    option('--force', 'replace the file if it exists'),
    STACK_OPTIONS,
  ],
  examples: ['record orders --since 2h --redact', 'record orders --since 0s --until +10m'],
  run: async (table, flags) => (await import('./record.ts')).run(table, flags),
};

export const INIT: CommandSpec = {
  name: 'init',
  summary: 'write a tablewise.yml and estimate the cost',
  description: 'Writes a commented tablewise.yml for an account, and estimates what the stack will cost to run there.',
  options: [
    option('--out <file>', 'where to write').default(DEFAULT_CONFIG_PATH),
    option('--force', 'replace the file if it exists'),
    AWS_OPTIONS,
  ],
  examples: ['init --region eu-west-1'],
  run: async (flags) => (await import('./init.ts')).run(flags),
};

export const PACKAGE: CommandSpec = {
  name: 'package',
  summary: 'write a CloudFormation template and zips',
  description:
    'Writes a CloudFormation template and zips for your own pipeline. They are the same for every account, Region and configuration.',
  options: [
    option('--out <folder>', 'where to write').default('tablewise-stack'),
    option('--parameters <file>', "also write tablewise.yml to this file, as the template's parameters"),
    CONFIG_OPTION,
  ],
  examples: ['package --out build/', 'package --out build/ --parameters parameters.json'],
  run: async (flags) => (await import('./package.ts')).run(flags),
};
