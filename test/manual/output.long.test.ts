// The output that the manual shows is what the command prints. An example with no scene runs on the demo's files.
import { mkdirSync } from 'node:fs';
import { sum } from '../../shared/base/lists.ts';
import { scratch } from '../support/cli.ts';
import { blocksOf } from './pages.ts';
import { COLUMNS, inScene, onTerminal } from './play.ts';

const { path } = scratch();
const transcripts = blocksOf('console').flatMap(({ page, scene, body }) =>
  body
    .split(/^\$ tablewise /m)
    .slice(1)
    .map((transcript) => {
      const [line, ...output] = transcript.split('\n');
      return { page, scene, line, shown: output.join('\n') };
    }),
);

/** What was printed, with `...` in place of the lines that the manual leaves out there. */
function abridged(printed, shown) {
  const parts = shown.split(/^\.\.\.\n/m).map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${parts.join('(?:.*\n)+?')}$`).test(printed) ? shown : printed;
}

const runs = new Map();
const once = (name, run) => runs.get(name) ?? runs.set(name, run()).get(name);
const demo = () => once('demo', () => onTerminal(['demo'], path(), { npm_lifecycle_event: 'start' }));

function printedBy({ scene, line }) {
  const words = line.split(' ');
  if (line === 'demo') return demo();
  if (!scene) return demo().then(() => onTerminal(words, path()));
  mkdirSync(path(scene), { recursive: true });
  return once(`${scene} ${line}`, () => inScene(scene, words, path(scene)));
}

// The demo runs while the first example waits on its stream.
beforeAll(() => void demo().catch(() => {}));

test.each(transcripts)('$page shows what "$line" prints', async (transcript) =>
  expect(abridged(await printedBy(transcript), transcript.shown)).toBe(transcript.shown),
);

test("each job's page shows some output", () =>
  expect(transcripts.map(({ page }) => page)).toEqual(
    expect.arrayContaining(['on-call', 'saving', 'events', 'keys', 'deploying'].map((name) => `docs/${name}.md`)),
  ));

describe('npm start', () => {
  test('fits two screens', async () => {
    const rows = (await demo())
      .trimEnd()
      .split('\n')
      .map((line) => Math.ceil(line.length / COLUMNS) || 1);
    expect(sum(rows)).toBeLessThanOrEqual(72);
  });

  test('shows the hot key, its alert, the warning that could have come first, and the advice from before', async () =>
    expect(await demo()).toMatch(
      /CRITICAL orders: Hot .*sku#flash-sale.*Slack.*Do now.*foreseen.*NOT ready.*Blocker.*advice, also from before the sale.*saves \$/s,
    ));

  test('shows a hot read key and a wasteful Scan, with their callers', async () =>
    expect(await demo()).toMatch(/sku#flash-sale', by reads.*storefront.*export-job's Scans/s));

  test('suggests commands that work in a clone', async () => {
    const suggested = [...(await demo()).matchAll(/^ {2}node dist\/cli\.mjs (.*)/gm)].map(([, line]) =>
      line.split(' '),
    );
    expect(await Promise.all(suggested.map((words) => onTerminal(words, path())))).toEqual([
      expect.stringContaining('With customer'),
      expect.stringMatching(/The bill is an estimated.*\d+ savings come to .* The best 5/s),
      expect.stringMatching(/I was paged:\n {2}why.*Cut the bill.*sale.*Review a key design.*Roll it out/s),
    ]);
  });
});
