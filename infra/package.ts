// Builds the functions. Nothing of a configuration goes into them.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { zipSync } from 'fflate';
import manifest from '../package.json' with { type: 'json' };
import type { FunctionName } from '../shared/model/stack.ts';
import { NODE_BUNDLE } from './bundle.ts';
import { NOTICES_FILE, thirdPartyNotices } from './notices.ts';
import { FUNCTIONS } from './plan.ts';
import { BUNDLES_FOLDER, noticesOf } from './serverless.ts';
import { portableTemplate } from './template.ts';

interface Bundle {
  name: FunctionName;
  code: Uint8Array;
  notices: string;
}

async function bundleFunctions(): Promise<Bundle[]> {
  const { outputFiles, metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: FUNCTIONS.map((name) => `functions/${name}.ts`),
    outdir: BUNDLES_FOLDER,
    write: false,
    metafile: true,
    // Names are kept, so that a stack trace in the log can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
  return FUNCTIONS.map((name, i) => ({
    name,
    code: outputFiles[i].contents,
    notices: thirdPartyNotices([metafile.outputs[`${BUNDLES_FOLDER}/${name}.mjs`]]),
  }));
}

/** For the Serverless Framework, which zips them itself. */
export async function writeBundles(): Promise<void> {
  mkdirSync(BUNDLES_FOLDER, { recursive: true });
  for (const { name, code, notices } of await bundleFunctions()) {
    writeFileSync(`${BUNDLES_FOLDER}/${name}.mjs`, code);
    writeFileSync(`${BUNDLES_FOLDER}/${noticesOf(name)}`, notices);
  }
}

// A zip's times have no zone, so a local time gives the same bytes everywhere. Lambda needs files that all can read.
const ZIP_ENTRY = { mtime: new Date(2020, 0, 1), os: 3, attrs: 0o100644 * 2 ** 16 };

/** What `tablewise package` hands out. CloudFormation updates code only when its key changes, hence the hashes. */
export async function writePortableStack(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const zipNames = {} as Record<FunctionName, string>;
  for (const { name, code, notices } of await bundleFunctions()) {
    const zip = zipSync({ [`${name}.mjs`]: code, [NOTICES_FILE]: Buffer.from(notices) }, ZIP_ENTRY);
    zipNames[name] = `${name}-${createHash('sha256').update(zip).digest('hex').slice(0, 12)}.zip`;
    writeFileSync(`${folder}/${zipNames[name]}`, zip);
  }
  // Not indented: CloudFormation takes 51,200 bytes in a request, and needs a larger template to be in S3.
  writeFileSync(`${folder}/template.json`, `${JSON.stringify(portableTemplate(manifest.version, zipNames))}\n`);
}
