import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { printable } from '../shared/base/text.ts';
import { addInit, addPackage, addRecord, addScan } from './commands/account.ts';
import { addAdvise } from './commands/advise.ts';
import { addCalc } from './commands/calc.ts';
import { addDemo } from './commands/demo.ts';
import { addKeys } from './commands/keys.ts';
import { addDoctor, addSilence, addStatus, addWhy } from './commands/on-call.ts';
import { addReplay } from './commands/replay.ts';
import { withExample } from './options.ts';

/** The manual is arranged by the same jobs. */
const COMMANDS_BY_JOB = {
  'I was paged:': [addWhy, addStatus, addSilence],
  'Cut the bill, or get ready for a sale (with --event):': [addScan, addAdvise],
  'Review a key design:': [addRecord, addReplay, addKeys],
  'Roll it out:': [addInit, addDoctor, addPackage],
  'Other commands:': [addDemo, addCalc],
};

export function createProgram(): Command {
  const program = new Command('tablewise')
    .description(
      'Explains why a DynamoDB table is throttling, finds its hot keys, and works out the cheapest capacity that is safe. It never changes your tables.',
    )
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  for (const [job, commands] of Object.entries(COMMANDS_BY_JOB)) {
    program.commandsGroup(job);
    for (const add of commands) add(program);
  }
  program.helpCommand('help [command]', "show a command's options and examples");
  return withExample(
    program,
    'why orders',
    'scan --html report.html',
    'scan --event 8x --event-at 2027-01-31T18:00Z --event-for 12h',
    'keys orders.ndjson.gz --try customer',
    'init',
  );
}
