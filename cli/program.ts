import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { printable } from '../shared/base/text.ts';
import { addAccountCommands } from './commands/account.ts';
import { addAdvise } from './commands/advise.ts';
import { addCalc } from './commands/calc.ts';
import { addDemo } from './commands/demo.ts';
import { addKeys } from './commands/keys.ts';
import { addOnCallCommands } from './commands/on-call.ts';
import { addReplay } from './commands/replay.ts';
import { withExample } from './options.ts';

export function createProgram(): Command {
  const program = new Command('tablewise')
    .description('Finds hot keys in DynamoDB, explains throttling, and advises on capacity. It never changes a table.')
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  for (const add of [addDemo, addReplay, addKeys, addAdvise, addCalc, addAccountCommands, addOnCallCommands])
    add(program);
  return withExample(program, 'demo', 'replay --help');
}
