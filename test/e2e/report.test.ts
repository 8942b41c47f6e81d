// The HTML report in headless Chromium.
import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { hourlySpike, WEEK_MINUTES } from '../support/advice.ts';
import { metricsCsv, range, traffic, weighing } from '../support/builders.ts';
import { cli, jsonLines, scratch } from '../support/cli.ts';

const { path, write } = scratch();
const world = {};
const HOSTILE = '</script><img src=x onerror="window.hacked=1"><!--';

beforeAll(async () => {
  const executablePath =
    process.env.CHROMIUM_PATH ??
    execSync('command -v chromium || command -v chromium-browser || command -v google-chrome', {
      encoding: 'utf8',
    }).trim();
  world.browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update'],
  });
});
afterAll(() => world.browser.close());

async function open(file) {
  const page = await world.browser.newPage({ viewport: { width: 1200, height: 900 } });
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('.chart svg');
  return { page, trouble };
}

test('a key such as </script> stays text, in the page, the heat map and its tooltip', async () => {
  const records = traffic({ seconds: 10, perSecond: 3 }, () => ({
    keys: { pk: HOSTILE },
    values: weighing(300),
    table: '<b>t',
  }));
  await cli(['replay', write('hostile', jsonLines(records)), '--html', path('replay.html')]);
  const { page, trouble } = await open(path('replay.html'));
  expect(await page.textContent('.finding h2')).toBe(`CRITICAL <b>t: Hot item pk='${HOSTILE}'`);
  expect(await page.textContent('.chart svg')).toMatch(
    /<\/script>.*a partition's limit|a partition's limit.*<\/script>/,
  );
  await page.hover('.chart', { position: { x: 600, y: 20 } });
  await page.getByText('900 units a second, 90% of the limit').waitFor();
  expect([await page.evaluate(() => [window.hacked, document.querySelectorAll('img').length]), trouble]).toEqual([
    [undefined, 0],
    [],
  ]);
});

test('a fleet of 200 can be filtered and sorted, and draws only the chosen table', async () => {
  const files = range(200, (i) =>
    write(
      `fleet/${i}.csv`,
      metricsCsv(WEEK_MINUTES, (minute) => [10, i === 0 ? hourlySpike(minute) : i], {
        table: i === 0 ? 'spiky' : `steady-${i}`,
        period: i === 0 ? 1 : 60,
      }),
    ),
  );
  await cli(['advise', ...files, '--html', path('fleet.html')]);
  const { page, trouble } = await open(path('fleet.html'));
  const rows = page.locator('section:has(input) tbody tr:visible');
  expect([
    await rows.count(),
    await rows.first().locator('button').textContent(),
    await page.locator('.chart').count(),
  ]).toEqual([200, 'steady-199', 3]);
  await page.locator('th button', { hasText: 'Table' }).click();
  expect(await rows.first().locator('button').textContent()).toBe('spiky');
  await page.fill('input', 'SPIK');
  expect(await rows.count()).toBe(1);
  await rows.locator('button').click();
  await page.getByText('Refused: Auto scaling at 70%').waitFor();
  expect([await page.textContent('h2'), trouble]).toEqual(['spiky: on-demand', []]);
});

test('the demo writes its report, marked as synthetic', async () => {
  const { stdout } = await cli(['demo', '--out', path('demo')]);
  expect(stdout).toMatch(
    /^A synthetic flash sale.*CRITICAL orders.*as Slack and email get it.*foreseen.*NOT ready.*Blocker: product=.*Pre-warm.*stay on-demand.*switch to provisioned/s,
  );
  const { page, trouble } = await open(path('demo/report.html'));
  expect([await page.textContent('main'), trouble]).toEqual([
    expect.stringMatching(/synthetic.*sku#flash-sale.*Cost against risk/s),
    [],
  ]);
});
