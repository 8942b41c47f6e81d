// The commands for whoever is on call. Each is loaded only when it runs, which keeps the SDK out of the others' start-up.
import { type Command, Option } from 'commander';
import { parseDurationMs } from '../../shared/base/quantities.ts';
import { withPlaceOptions } from '../fleet/options.ts';
import {
  aboveZero,
  htmlOption,
  jsonOption,
  stageOption,
  withAwsOptions,
  withExample,
  withReportOptions,
  withStackOptions,
} from '../options.ts';

export function addWhy(program: Command): void {
  const command = program
    .command('why')
    .summary('say why a table is throttling, and what to do')
    .description(
      'Says whether a table is throttling, why, on which key, and what to do now. It only reads, and needs nothing deployed.',
    )
    .argument('<table>', "a table's name or ARN")
    .option('--follow', 'keep showing the hottest keys and the throttles, like top')
    .option(
      '--listen <duration>',
      'how long to listen to the stream (default: until the key is found, up to 20s)',
      aboveZero(parseDurationMs),
    )
    .option('--allow-extra-readers', 'listen even if that puts too many readers on the stream');
  withAwsOptions(withReportOptions(command)).addOption(stageOption());
  withExample(command, 'why orders --region eu-west-1', 'why orders --follow').action(async (table, flags) =>
    (await import('./why.ts')).run(table, flags),
  );
}

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .summary("show the deployed stack's incidents and advice")
    .description(
      'Shows what the deployed stack knows: open and past incidents, its latest advice, and whether it is running properly.',
    )
    .argument('[table]', 'show only this table, or the tables that match this pattern')
    .option('--all', 'show every incident, finding and timeline, however long that is')
    .addOption(jsonOption())
    .addOption(htmlOption("also write a postmortem with each incident's timeline, totals and charts"));
  withStackOptions(command, withPlaceOptions);
  withExample(
    command,
    'status --region eu-west-1',
    'status orders --html postmortem.html',
    'status --profile prod --profile staging',
  ).action(async (table, flags) => (await import('./status.ts')).run(table, flags));
}

export function addSilence(program: Command): void {
  const command = program
    .command('silence')
    .summary("mute a table's alerts for a while")
    .description("Mutes a table's alerts for a while. The stack goes on recording its incidents.")
    .argument('<table>', 'a table, or a pattern in quotes such as "etl-*"')
    .option('--for <duration>', 'how long, such as 2h; at most 30d', aboveZero(parseDurationMs))
    .addOption(new Option('--end', 'end the silence now').conflicts('for'))
    .option('--comment <text>', 'the reason, which "tablewise status" shows');
  withStackOptions(command);
  withExample(command, 'silence orders --for 2h --comment backfill', 'silence orders --end').action(
    async (table, flags) => (await import('./silence.ts')).run(table, flags),
  );
}

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('check permissions, streams and the stack')
    .description(
      'Checks your permissions, each stream with its KMS key and its other readers, and the deployed stack. Run it before and after you deploy.',
    )
    .option('--send-test', 'send a test message to every destination')
    .option('--drill', 'throttle a scratch table to prove that an alert arrives; states the cost and asks first')
    .option('--yes', 'run the drill without asking')
    .addOption(jsonOption());
  withStackOptions(command);
  withExample(command, 'doctor --send-test', 'doctor --drill').action(async (flags) =>
    (await import('./doctor.ts')).run(flags),
  );
}
