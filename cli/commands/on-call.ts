// The commands for whoever is on call. Each is loaded only when it runs, which keeps the SDK out of the others' start-up.
import { Command, type Option } from 'commander';
import { jsonOption, withExample, withReportOptions, withStackOptions } from '../options.ts';

/** The reports' own option, which refuses to overwrite an input, under another description. */
export const htmlOption = (description: string): Option =>
  Object.assign(withReportOptions(new Command()).options.find(({ long }) => long === '--html') as Option, {
    description,
  });

export function addOnCallCommands(program: Command): void {
  const doctor = program
    .command('doctor')
    .description('check permissions, streams, keys, readers and the deployed stack');
  withStackOptions(withExample(doctor, 'doctor --send-test'))
    .option('--send-test', 'send a test message to every destination')
    .addOption(jsonOption())
    .action(async (flags) => (await import('./doctor.ts')).run(flags));
}
