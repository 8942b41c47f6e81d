import { existsSync } from 'node:fs';
import { run } from '../support/cli.ts';

// conda-forge's cfn-lint command does not start, so its rules are called from Python.
const LINT = `
import json, sys
from cfnlint.api import lint
print(json.dumps([f"{m.rule.id} {m.message}" for path in sys.argv[1:] for m in lint(open(path).read())]))`;

/** The errors and warnings of cfn-lint's default rules. startMoto installs it. */
export async function cfnLint(...paths) {
  const python = existsSync('.cache/moto/bin/python') ? '.cache/moto/bin/python' : 'python3';
  const { status, stdout, stderr } = await run(python, ['-c', LINT, ...paths]);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
