// Builds the first release from git's history, so that it can be timed in the same run as today's code.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { NODE_BUNDLE } from '../../infra/bundle.ts';

export const FIRST_RELEASE = '0276e50';

/** Returns its command. It is bundled as its own build does it, and with today's libraries, so only the code differs. */
export async function buildFirstRelease(folder) {
  mkdirSync(folder);
  const archive = execFileSync('git', ['archive', FIRST_RELEASE], { maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const entryPoints = { cli: join(folder, 'cli/main.ts') };
  await build({ ...NODE_BUNDLE, entryPoints, outdir: join(folder, 'dist'), splitting: true });
  return join(folder, 'dist/cli.mjs');
}
