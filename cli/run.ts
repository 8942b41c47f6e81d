import { type Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../shared/base/errors.ts';
import { UnknownRegionError } from '../shared/formulas/prices.ts';
import { EXIT } from './options.ts';
import { warn } from './terminal/output.ts';

/** Runs a command, and turns any failure into one line and an exit code. */
export async function runProgram(program: Command): Promise<void> {
  // The SDK's version is locked, so its notice about future releases on Node 20 gives the user nothing to act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    process.exit(error.code === 'EPIPE' ? undefined : EXIT.unusable),
  );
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
