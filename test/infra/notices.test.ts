import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { NOTICES_FILE, thirdPartyNotices } from '../../infra/notices.ts';
import { record } from '../support/builders.ts';
import { cli, scratch } from '../support/cli.ts';

const { path, write } = scratch();

function install(folder, manifest, files = {}) {
  const name = folder.split('node_modules/').at(-1);
  write(`node_modules/${folder}/package.json`, { name, version: '1.0.0', sideEffects: false, ...manifest });
  for (const [file, text] of Object.entries({ 'index.js': 'export default Math.random();', ...files }))
    write(`node_modules/${folder}/${file}`, text);
}

async function noticesUsing(...names) {
  const imports = names.map((name, i) => `import used${i} from '${name}'; console.log(used${i});`);
  const stdin = { contents: `import unused from 'unlicensed'; ${imports.join('')}`, resolveDir: path() };
  const { metafile } = await build({ stdin, absWorkingDir: path(), bundle: true, metafile: true, write: false });
  return thirdPartyNotices(Object.values(metafile.outputs), path());
}

install('unlicensed', {}, { 'license.js': 'code' });
install('rare', { license: 'Rare-1.0' }, { LICENSE: '' });
install('inner', { license: 'ISC' }, { 'license.md': 'Terms of inner 1' });
install('twin', { license: 'ISC' }, { LICENCE: 'Terms of inner 1' });
install('@scope/outer/node_modules/inner', { version: '2.0.0' }, { COPYING: 'Terms of inner 2' });
install(
  '@scope/outer',
  { license: 'Apache-2.0' },
  {
    'index.js': "import inner from 'inner'; export default inner + 1;",
    LICENSE: 'Terms of outer',
    NOTICE: 'Notice of outer',
    'licenses/LICENSE-part': 'Terms of a part',
  },
);
install('bare', { license: 'MIT' }, { 'README.md': '## License\nMIT. Copyright (c) 2026 the bare project\n' });

test('holds each version of each package that has code in the bundle, with its licences and notices', async () => {
  expect((await noticesUsing('@scope/outer', 'inner', 'twin')).split(/\n[=\n]*/).slice(1, -1)).toEqual([
    '@scope/outer 1.0.0 (Apache-2.0)',
    'Terms of outer',
    'Terms of a part',
    'Notice of outer',
    'inner 1.0.0 (ISC)',
    'twin 1.0.0 (ISC)',
    'Terms of inner 1',
    'inner 2.0.0',
    'Terms of inner 2',
  ]);
});

test('a package that only names its licence gets the standard text, with its copyright line', async () =>
  expect(await noticesUsing('bare')).toMatch(/Copyright \(c\) 2026 the bare project.*Permission is hereby granted/s));

test.each([
  ['unlicensed', 'names none'],
  ['rare', 'has no Rare-1.0.txt'],
])('the package %s fails the build', (name, cause) =>
  expect(noticesUsing(name)).rejects.toThrow(new RegExp(`^${name} 1.0.0 cannot be bundled.*${cause}`)),
);

test('the command ships the notices of all its bundles, and a report those of its own script', async () => {
  await cli(['replay', write('one', record({ keys: { pk: 'a' } })), '--html', path('report.html')]);
  const [footer] = /<footer.*<\/footer>/s.exec(readFileSync(path('report.html'), 'utf8'));
  const named = (text) => ['echarts', 'commander', 'jest'].filter((name) => text.includes(`\n${name} `));
  expect([named(readFileSync(`dist/${NOTICES_FILE}`, 'utf8')), named(footer)]).toEqual([
    ['echarts', 'commander'],
    ['echarts'],
  ]);
  expect(footer).toMatch(/Mike Bostock.*The Apache Software Foundation/s);
});
