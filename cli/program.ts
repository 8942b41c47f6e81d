import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { printable } from '../shared/base/text.ts';
import { addCommand, withExamples } from './command.ts';
import { INIT, PACKAGE, RECORD, SCAN } from './commands/account.ts';
import { ADVISE } from './commands/advise.ts';
import { CALC } from './commands/calc.ts';
import { DEMO } from './commands/demo.ts';
import { KEYS } from './commands/keys.ts';
import { DOCTOR, SILENCE, STATUS, WHY } from './commands/on-call.ts';
import { REPLAY } from './commands/replay.ts';

/** The manual is arranged by the same jobs. */
const COMMANDS_BY_JOB = {
  'I was paged:': [WHY, STATUS, SILENCE],
  'Cut the bill, or get ready for a sale (with --event):': [SCAN, ADVISE],
  'Review a key design:': [RECORD, REPLAY, KEYS],
  'Roll it out:': [INIT, DOCTOR, PACKAGE],
  'Other commands:': [DEMO, CALC],
};

export function createProgram(): Command {
  const program = new Command('tablewise')
    .description(
      'Says what is wrong with a DynamoDB table, and what to change to pay less. It never changes your tables.',
    )
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  for (const [job, commands] of Object.entries(COMMANDS_BY_JOB)) {
    program.commandsGroup(job);
    for (const command of commands) addCommand(program, command);
  }
  program.helpCommand('help [command]', "show a command's options and examples");
  return withExamples(program, [
    'why orders',
    'scan --html report.html',
    'scan --event 8x --event-at 2027-01-31T18:00Z --event-for 12h',
    'keys orders.ndjson.gz --try customer',
    'init',
  ]);
}
