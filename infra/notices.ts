// The licence notices that must travel with a bundle, for the packages that have code in it.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Metafile } from 'esbuild';
import { compareText, groupBy, unique } from '../shared/base/lists.ts';

export const NOTICES_FILE = 'THIRD-PARTY-NOTICES.txt';

/** The innermost package of a path, since one package can hold another version of a second. */
const PACKAGE_FOLDER = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+(?=\/)/;
const LICENCE_NAME = /^(licen[cs]es?|copying)([.-]|$)/i;
const NOTICE_NAME = /^(copyright|third[-_]?party[-_]?)?notices?([.-]|$)/i;
const CODE_NAME = /\.([cm]?[jt]s|json|map)$/;
const RULE = '='.repeat(80);

interface Manifest {
  name: string;
  version: string;
  license?: unknown;
  author?: string | { name?: string };
}

const readText = (path: string | URL): string => readFileSync(path, 'utf8').replaceAll('\r\n', '\n').trimEnd();

/** The files of that name, and those in a folder of that name: ECharts keeps the licence of its d3 code in one. */
const textsNamed = (folder: string, pattern: RegExp): string[] =>
  readdirSync(folder)
    .filter((name) => pattern.test(name) && !CODE_NAME.test(name))
    .sort(compareText)
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isDirectory() ? textsNamed(path, /./) : readText(path)))
    .filter((text) => text !== '');

/** Some packages, Middy and parts of the AWS SDK among them, name a standard licence and leave out its text. */
function standardLicence(folder: string, { name, version, license, author }: Manifest): string {
  const path = new URL(`licences/${encodeURIComponent(`${license}`)}.txt`, import.meta.url);
  if (!existsSync(path)) {
    const remedy = typeof license === 'string' ? `, and infra/licences/ has no ${license}.txt` : ', and names none';
    throw new Error(`${name} ${version} cannot be bundled: it has no licence file${remedy}.`);
  }
  const [readme = ''] = textsNamed(folder, /^readme(\.|$)/i);
  const copyright = /Copyright (?:\(c\)|©).*/i.exec(readme)?.[0];
  const authorName = typeof author === 'string' ? author : author?.name;
  const holder = copyright ?? (authorName && `Author: ${authorName}`);
  return [holder, `The package has no licence file. This is the standard text of ${license}.`, readText(path)]
    .filter(Boolean)
    .join('\n\n');
}

function noticeOf(folder: string): { title: string; text: string } {
  const manifest: Manifest = JSON.parse(readText(join(folder, 'package.json')));
  const { name, version, license } = manifest;
  const own = textsNamed(folder, LICENCE_NAME);
  const licences = own.length > 0 ? own : [standardLicence(folder, manifest)];
  return {
    title: `${name} ${version}${typeof license === 'string' ? ` (${license})` : ''}`,
    text: [...licences, ...textsNamed(folder, NOTICE_NAME)].join('\n\n'),
  };
}

/**
 * The notices for these outputs of an esbuild metafile. A package that was read but shaken out is left out, and
 * packages with the same text share it. Throws on a package with no licence. `root` is the build's working folder.
 */
export function thirdPartyNotices(outputs: readonly Metafile['outputs'][string][], root = '.'): string {
  const folders = outputs
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  const notices = unique(folders)
    .map((folder) => noticeOf(resolve(root, folder)))
    .sort((a, b) => compareText(a.title, b.title));
  const sections = [...groupBy(notices, ({ text }) => text)].map(([text, sharing]) =>
    [RULE, ...unique(sharing.map(({ title }) => title)), RULE, '', text].join('\n'),
  );
  return `${['tablewise includes code from these packages, under the licences that follow.', ...sections].join('\n\n')}\n`;
}
