// The CDK is 160 MB, so it is kept out of the project's own dependencies. The example pins its version.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { resolve } from 'node:path';

/** Returns a folder in which aws-cdk-lib and tsx can be imported. */
export function installCdk(name) {
  const cwd = resolve('.cache', name);
  cpSync('examples/cdk', cwd, { recursive: true });
  execFileSync('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts'], {
    cwd,
    stdio: ['ignore', 2, 2],
    env: process.env,
  });
  return cwd;
}
