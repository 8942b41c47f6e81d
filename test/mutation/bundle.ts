import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { NODE_BUNDLE } from '../../infra/bundle.ts';

const files = readdirSync('test/monitor').filter((name) => name.endsWith('.test.ts'));
const contents = [
  "import './test/support/offline.ts';",
  "import { runTests } from './test/mutation/runner.ts';",
  ...files.map((name) => `import './test/monitor/${name}';`),
  'await runTests();',
].join('\n');

await build({
  ...NODE_BUNDLE,
  stdin: { contents, resolveDir: '.' },
  outfile: '.build/monitor-tests.mjs',
  minifyWhitespace: true,
  // jest's matchers ask where they are installed.
  define: { __dirname: '"."' },
});
