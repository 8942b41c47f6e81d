import { type Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../shared/base/errors.ts';
import { UnknownRegionError } from '../shared/formulas/prices.ts';
import { EXIT } from './options.ts';
import { fileError } from './read/files.ts';
import { stdoutLost, warn } from './terminal/output.ts';

/**
 * A reader such as `head` may close a pipe early. The command still runs to its end, since its files, its deliveries
 * and its exit code must not depend on who is listening. Output that is lost in any other way is a failure.
 */
function outliveOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (stdoutLost.signal.aborted) return;
    stdoutLost.abort();
    if (error.code === 'EPIPE' || error.code === 'ECONNRESET') return;
    warn(`tablewise: ${fileError('standard output', error).message}`);
    process.once('exit', () => {
      process.exitCode = EXIT.unusable;
    });
  });
}

/** Runs a command, and turns any failure into one line and an exit code. */
export async function runProgram(program: Command): Promise<void> {
  // The SDK's version is locked, so its notice about future releases on Node 20 gives the user nothing to act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  outliveOutput();
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT.unusable;
    if (error instanceof CommanderError) return;
    const isExpected = error instanceof InputError || error instanceof UnknownRegionError;
    warn(
      `tablewise: ${isExpected ? error.message : `internal error: ${messageOf(error)}. TABLEWISE_DEBUG=1 shows where.`}`,
    );
    if (process.env.TABLEWISE_DEBUG) console.error(error);
  }
}
