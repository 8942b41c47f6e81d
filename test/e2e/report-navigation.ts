import { drawn, isOnScreen, listed, open, textsOf } from './report-browser.ts';
import { HOSTILE, HOSTILE_TABLE, largeFleet, teamFleet } from './report-pages.ts';

const fragmentOf = (page) => page.evaluate(() => location.hash);
const focused = (page) =>
  page.evaluate(() => `${document.activeElement.tagName} ${document.activeElement.textContent}`);
const sortBy = (page, name) => page.locator('.ranking').getByRole('button', { name, exact: true }).click();
const sorting = (page) =>
  page.$$eval('[aria-sort]', (all) => all.map((th) => `${th.firstChild.textContent} ${th.ariaSort}`));

async function choose(page, name) {
  await page.locator('.ranking').getByRole('link', { name, exact: true }).click();
  await page.locator('article h2:focus').getByText(name, { exact: true }).waitFor();
}

describe('the address', () => {
  test('keeps the table, so that Back, Forward and a reload work, and the focus follows', async () => {
    const page = await open('fleet');
    await choose(page, 'steady-7');
    await choose(page, 'steady-9');
    await page.reload();
    expect([await fragmentOf(page), await focused(page)]).toEqual(['#table=steady-9', 'H2 steady-9']);
    expect(await isOnScreen(page.locator(':focus'))).toBe(true);
    await page.goBack();
    await page.locator('h2:focus', { hasText: 'steady-7' }).waitFor();
    expect(await page.textContent('tr[aria-current=true] a')).toBe('steady-7');
    await page.goBack();
    await page.locator('h2:focus', { hasText: 'The 60 tables' }).waitFor();
    await page.goForward();
    await page.locator('h2:focus', { hasText: 'steady-7' }).waitFor();
  });

  test('leads back from a table to the row that it was chosen in', async () => {
    const page = await open('fleet');
    await choose(page, 'steady-7');
    await page.getByRole('button', { name: 'Back to the list' }).click();
    expect([await focused(page), await isOnScreen(page.locator(':focus'))]).toEqual(['A steady-7', true]);
  });

  test('opens a link with its table, filter and sort, and its links keep them', async () => {
    const page = await open('fleet', { fragment: '#table=steady-5&filter=steady-5&sort=saving&order=ascending' });
    expect([await focused(page), await page.inputValue('input'), await sorting(page)]).toEqual([
      'H2 steady-5',
      'steady-5',
      ['Saving ascending'],
    ]);
    expect((await listed(page)).slice(0, 2)).toEqual(['steady-5', 'steady-50']);
    await choose(page, 'steady-5');
    await choose(page, 'steady-51');
    expect(await fragmentOf(page)).toBe('#table=steady-51&filter=steady-5&sort=saving&order=ascending');
  });

  test('takes one step of history for a filter, however many letters it has', async () => {
    const page = await open('fleet');
    await page.locator('input').pressSequentially('YOUNG');
    expect([await listed(page), await fragmentOf(page)]).toEqual([['young'], '#filter=YOUNG']);
    await page.goBack();
    await page.locator('h1', { hasText: 'of 60 tables' }).waitFor();
    expect(await page.inputValue('input')).toBe('');
  });

  test('keeps a name, a tag and its own text as text', async () => {
    const page = await open('fleet');
    await choose(page, HOSTILE_TABLE);
    await page.reload();
    expect([await focused(page), await sorting(page)]).toEqual([`H2 ${HOSTILE_TABLE}`, ['Attention descending']]);
    await page.fill('input', `team=${HOSTILE}`);
    expect(await listed(page)).toEqual(['zz-checkout']);
    const forged = await open('fleet', { fragment: `#table=${HOSTILE}&sort=__proto__&order=%` });
    expect([await focused(forged), await sorting(forged)]).toEqual([
      `H2 None of these tables is "${HOSTILE}".`,
      ['Attention descending'],
    ]);
  });

  test('tells namesakes in two accounts apart', async () => {
    const page = await open('organisation');
    await choose(page, 'orders (staging 022222222222, us-east-1)');
    await page.reload();
    expect(await page.textContent('article p')).toContain('staging 022222222222');
  });
});

describe("a team's filter", () => {
  const sums = async (page) => [
    await textsOf(page, 'h1, .tile strong'),
    await textsOf(page, 'section:has(> h2:has-text("Capacity of")) > p'),
  ];

  test('gives the report that its tables would get alone, and nothing of the others', async () => {
    const [page, alone] = [await open(teamFleet), await open((files) => teamFleet(files, 'data'))];
    await page.locator('.ranking').getByRole('link', { name: 'checkout', exact: true }).click();
    await page.fill('input', 'Team=Data');
    expect([await sums(page), await listed(page), await textsOf(page, 'article > h2')]).toEqual([
      await sums(alone),
      ['clicks', 'views'],
      ['clicks'],
    ]);
    expect(await page.textContent('main')).not.toMatch(/checkout|lake/);
  });

  test('keeps the place through a reload', async () => {
    const page = await open(teamFleet, { fragment: '#filter=team%3Ddata' });
    await page.evaluate(() => scrollTo(0, 700));
    await page.waitForFunction(() => history.state);
    await page.reload();
    expect([await page.evaluate(() => scrollY), await listed(page)]).toEqual([700, ['clicks', 'views']]);
  });
});

describe('the list of tables', () => {
  test('shows its sort and reverses it, with what is unknown last either way', async () => {
    const page = await open('fleet');
    const ends = async () => [...(await sorting(page)), (await listed(page))[0], (await listed(page)).at(-1)];
    await sortBy(page, 'Saving');
    expect(await ends()).toEqual(['Saving descending', 'steady-57', 'young']);
    await sortBy(page, 'Saving');
    expect(await ends()).toEqual(['Saving ascending', 'zz-checkout', 'young']);
    expect(await page.$eval('[aria-sort] button', (node) => getComputedStyle(node, '::after').content)).toContain('▲');
    await page.goBack();
    await page.locator('[aria-sort=descending]').waitFor();
    await sortBy(page, 'Table');
    expect((await listed(page)).slice(1, 4)).toEqual(['steady-1', 'steady-2', 'steady-3']);
  });

  test('says when the filter matches nothing', async () => {
    const page = await open('fleet');
    await page.fill('input', HOSTILE_TABLE.toUpperCase().repeat(2));
    expect([await listed(page), await page.textContent('h1')]).toEqual([
      [],
      `No table matches "${HOSTILE_TABLE.toUpperCase().repeat(2)}".`,
    ]);
  });

  test('of 200 draws only the chosen table', async () => {
    const page = await open(largeFleet);
    const names = await listed(page);
    expect([names.length, names[0], await page.locator('.chart').count()]).toEqual([200, 'steady-199', 2]);
    await page.fill('input', 'SPIK');
    await choose(page, 'spiky');
    await drawn(page);
    expect([await page.locator('.chart').count(), await textsOf(page, 'article h2')]).toEqual([
      2,
      expect.arrayContaining(['spiky: on-demand']),
    ]);
  });
});
