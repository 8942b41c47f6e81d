import { Command } from 'commander';
import { withStackOptions } from '../options.ts';
import { runProgram } from '../run.ts';
import { deployStack, type LifecycleFlags, packageStack, removeStack, setStreamReading } from './lifecycle.ts';

const program = new Command('npm run').exitOverride();
const add = (name: string, description: string, run: (flags: LifecycleFlags) => Promise<void>): Command =>
  withStackOptions(program.command(name).description(description))
    .addHelpText('after', `\nExample:\n  npm run ${name} -- --region eu-west-1`)
    .action(run);

for (const command of [
  add('package', 'build the stack into .serverless/', packageStack),
  add('deploy', 'deploy the stack', deployStack),
]) {
  command.option('--allow-extra-readers', 'read a stream even if it has all the readers that it should');
}
add('remove', 'delete the stack and its incidents, and list what is left', removeStack);
add('pause', 'stop reading all streams', (flags) => setStreamReading(flags, false));
add('resume', 'read the streams again', (flags) => setStreamReading(flags, true));

await runProgram(program);
