// The commands for whoever is on call. Each is loaded only when it runs, which keeps the SDK out of the others' start-up.
import { Command, type Option } from 'commander';
import { parseDurationMs } from '../../shared/base/quantities.ts';
import { aboveZero, jsonOption, withAwsOptions, withExample, withReportOptions, withStackOptions } from '../options.ts';

/** One option out of a set that other commands take whole. */
const optionOf = (withOptions: (command: Command) => Command, flag: string): Option =>
  withOptions(new Command()).options.find(({ long }) => long === flag) as Option;

export const htmlOption = (description: string): Option =>
  Object.assign(optionOf(withReportOptions, '--html'), { description });

export function addOnCallCommands(program: Command): void {
  const why = program
    .command('why')
    .description('say whether a table is throttling, why, on which key, and what to do now')
    .argument('<table>', "a table's name or ARN")
    .option(
      '--listen <duration>',
      'how long to listen to the stream (default: until the key is found, up to 20s)',
      aboveZero(parseDurationMs),
    )
    .option('--follow', 'keep showing the hottest keys and the throttles, like top')
    .option('--allow-extra-readers', 'listen even if the stream already has as many readers as it should');
  withAwsOptions(withReportOptions(withExample(why, 'why orders --region eu-west-1', 'why orders --follow')))
    .addOption(optionOf(withStackOptions, '--stage'))
    .action(async (table, flags) => (await import('./why.ts')).run(table, flags));

  const doctor = program
    .command('doctor')
    .description('check permissions, streams, keys, readers and the deployed stack');
  withStackOptions(withExample(doctor, 'doctor --send-test', 'doctor --drill'))
    .option('--send-test', 'send a test message to every destination')
    .option('--drill', 'prove the alert path by throttling a scratch table; states the cost and asks first')
    .option('--yes', 'run the drill without asking')
    .addOption(jsonOption())
    .action(async (flags) => (await import('./doctor.ts')).run(flags));
}
