import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { InputError } from '../shared/base/errors.ts';
import { NODE_BUNDLE } from './bundle.ts';
import { FUNCTIONS, type StackPlan } from './plan.ts';
import { stackValues } from './resources.ts';

/** One file for each function, with its settings inside. */
export async function bundleFunctions(
  { document, streams }: Pick<StackPlan, 'document' | 'streams'>,
  outdir = '.build/functions',
): Promise<void> {
  const settings = JSON.stringify({ document, streams: streams.map(({ table, arn }) => ({ table, arn })) });
  await build({
    ...NODE_BUNDLE,
    entryPoints: FUNCTIONS.map((name) => `functions/${name}.ts`),
    outdir,
    // Names are kept, so that a stack trace in the log can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    define: { 'process.env.TABLEWISE_SETTINGS': JSON.stringify(settings) },
  });
}

export function runServerless(
  command: 'package' | 'deploy' | 'remove',
  plan: StackPlan,
  profile: string | undefined,
): void {
  mkdirSync('.build', { recursive: true });
  writeFileSync('.build/stack.json', JSON.stringify(stackValues(plan), null, 2));
  const bin = createRequire(import.meta.url).resolve('osls/bin/serverless.js');
  const args = [
    bin,
    command,
    '--stage',
    plan.stage,
    '--region',
    plan.region,
    ...(profile ? ['--aws-profile', profile] : []),
  ];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0)
    throw new InputError(`"serverless ${command}" failed; its output is above.`);
}
