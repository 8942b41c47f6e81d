// What leaves the page: commands that are copied, and a print.
import { drawn, listed, open, textsOf } from './report-browser.ts';

const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const selection = (page) => page.evaluate(() => `${getSelection()}`.trim());

describe('commands', () => {
  test.each([
    ['single', 5],
    ['demo', 2],
    ['why', 5],
  ])('on the %s page each have a button that copies them whole', async (kind, blocks) => {
    const page = await open(kind);
    for (const summary of await page.locator('main summary').all()) await summary.click();
    const copied = [];
    for (const block of await page.locator('.commands').all()) {
      await block.getByRole('button', { name: 'Copy' }).click();
      await block.getByText('Copied.').waitFor();
      copied.push(await clipboard(page));
    }
    expect([copied.length, copied]).toEqual([blocks, await textsOf(page, 'main pre')]);
  });

  test('are selected instead, where there is no clipboard', async () => {
    const page = await open('single');
    await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined }));
    await page.getByRole('button', { name: 'Copy' }).first().click();
    await page.getByText('Press Ctrl+C').waitFor();
    expect(await selection(page)).toBe(await page.textContent('pre'));
  });

  test('are all selected by a drag from corner to corner', async () => {
    const page = await open('single');
    const block = page.locator('pre').first();
    await block.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await block.boundingBox();
    await page.mouse.move(x + 4, y + 16);
    await page.mouse.down();
    await page.mouse.move(x + width - 14, y + height - 16, { steps: 3 });
    await page.mouse.up();
    expect(await selection(page)).toBe(await block.textContent());
  });
});

describe('a print', () => {
  const A4_INSIDE_MARGINS = { width: 703, height: 1030 };

  /** Lays the page out as for paper. */
  async function onPaper(page) {
    await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
    await page.emulateMedia({ media: 'print' });
    await page.setViewportSize(A4_INSIDE_MARGINS);
  }

  const cutOff = (page) =>
    page.$$eval('html, main :is(.scroll, pre, .plot)', (all) =>
      all
        .filter(
          (node) =>
            !node.checkVisibility() ||
            node.scrollWidth > node.clientWidth + 1 ||
            (node.tagName !== 'HTML' && node.scrollHeight > node.clientHeight + 1),
        )
        .map((node) => node.textContent.slice(0, 40)),
    );

  test.each(['fleet', 'organisation', 'demo', 'replay', 'why'])('of the %s page cuts nothing off', async (kind) => {
    const page = await open(kind);
    await onPaper(page);
    expect(await cutOff(page)).toEqual([]);
  });

  test('has only what the filter leaves, and says so, on white even in dark mode', async () => {
    const page = await open('fleet', { fragment: '#filter=young', colorScheme: 'dark' });
    await onPaper(page);
    expect([await listed(page), await page.innerText('.filter')]).toEqual([
      ['young'],
      'Only what matches "young": 1 of 60 tables.',
    ]);
    expect(await page.$eval('body', (body) => getComputedStyle(body).color)).toBe('rgb(28, 35, 48)');
  });

  test('can have every table in full', async () => {
    const page = await open('organisation');
    await page.getByRole('link', { name: 'Show every table in full' }).click();
    await page.locator('h2:focus').waitFor();
    expect(await textsOf(page, 'article > h2')).toEqual(await listed(page));
  });

  test('to PDF draws the charts for the paper, unfolds the commands, and then puts both back', async () => {
    const page = await open('single');
    // Listening before the page does, it sees what was printed.
    await page.addInitScript(() => {
      const look = () => [
        document.querySelector('.plot svg').getAttribute('width'),
        document.querySelector('details').open,
      ];
      addEventListener('afterprint', () => Object.assign(window, { onPaper: look() }));
    });
    await page.reload();
    await page.pdf({ format: 'A4' });
    await drawn(page);
    expect([await page.evaluate(() => window.onPaper), await page.locator('details[open]').count()]).toEqual([
      ['660', true],
      0,
    ]);
  });
});
