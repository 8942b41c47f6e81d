// The manual's commands, configurations, lists and links are held against the code.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { createProgram } from '../../cli/program.ts';
import { DEFAULT_THRESHOLDS, parseConfig } from '../../shared/config/schema.ts';
import { snsMessage } from '../../shared/destinations/sns/render.ts';
import { asSent } from '../../shared/monitor/shown-keys.ts';
import { alertNotice } from '../../shared/report/notices/alert.ts';
import { ALL_RULES } from '../../shared/rules/registry.ts';
import { redactorFor } from '../../shared/store/redactor.ts';
import { replayOf, series, traffic, weighing } from '../support/builders.ts';
import { cliJson, run, scratch } from '../support/cli.ts';
import { blocksOf, PAGES, read } from './pages.ts';

const { write } = scratch();
const blocks = (language, pages) => blocksOf(language, pages).map(({ body }) => body);
const manifest = JSON.parse(read('package.json'));

test.each(blocks('sh').flatMap((body) => body.match(/^tablewise [^#\n]+/gm) ?? []))('%s is accepted', async (line) => {
  const program = createProgram();
  const reached = [];
  for (const command of program.commands) command.action(() => reached.push(command.name()));
  const words = line.trim().split(' ').slice(1);
  await program.parseAsync(words, { from: 'user' });
  expect(reached).toEqual([words[0]]);
});

test('every configuration example is valid, and the defaults are the defaults', () => {
  const [defaults, ...others] = [
    blocks('yaml', ['docs/configuration.md'])[0],
    ...blocks('yaml'),
    read('examples/tablewise.yml'),
  ].map((body) => parseConfig(parse(body)));
  expect(defaults).toEqual({ ...parseConfig({}), thresholds: DEFAULT_THRESHOLDS });
  expect(others.length).toBeGreaterThan(4);
});

test('the CSV example is read', async () => {
  expect((await cliJson(['advise', write('example.csv', blocks('csv')[0])])).tables).toMatchObject([
    { name: 'orders', evidence: { periodSeconds: 60 } },
  ]);
});

test('the library example prints what its comments say', async () => {
  const [code] = blocks('js');
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', code]);
  expect(stdout.trim().split('\n')).toEqual([...code.matchAll(/\/\/ (.*)/g)].map(([, printed]) => printed));
});

test('the SNS example is part of a real message', () => {
  const { alerts } = replayOf(
    traffic({ seconds: 5, perSecond: 3 }, () => ({ keys: { pk: 'sku#1' }, values: weighing(300) })),
    { metrics: [series('WriteThrottleEvents', [0])] },
  );
  const real = JSON.parse(
    snsMessage(
      alertNotice(
        alerts.map((alert) => asSent(alert, parseConfig({}).alerts, redactorFor('docs'))),
        { isReplay: false, hasStream: () => false },
      ),
      'json',
    ).Message,
  );
  expect({ ...real, text: real.text.slice(0, 1) }).toMatchObject(JSON.parse(blocks('json', ['docs/alerts.md']).at(-1)));
});

test('every finding has its section, and every script and file that is named exists', () => {
  expect([...read('docs/findings.md').matchAll(/^### `(.*)`/gm)].map(([, kind]) => kind).sort()).toEqual(
    ALL_RULES.flatMap(({ kinds }) => kinds).sort(),
  );
  const text = PAGES.map(read).join('\n');
  expect(
    [...text.matchAll(/npm run ([\w:]+)/g)].map(([, script]) => script).filter((script) => !manifest.scripts[script]),
  ).toEqual([]);
  expect(text).toContain(`tablewise-${manifest.version}.tgz`);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\(([^):#]*)(?:#([\w-]+))?\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchors(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
