// "status TABLE --html" on a stack that saw an incident through, opened in headless Chromium.
import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { traffic, weighing } from '../support/builders.ts';
import { scratch } from '../support/cli.ts';
import { STATE_TABLE, startAws } from '../support/loopback-aws.ts';
import { createStack, during, throttle } from '../support/stack.ts';

const { path } = scratch();
const HOSTILE = '</script><img src=x>';

test('the page has the totals, both charts and the timeline, asks for nothing, and keeps a key as text', async () => {
  const aws = await startAws();
  aws.account.addTable('orders', { isStreamed: true, keys: ['pk'] });
  throttle(aws.account, 'orders', during(1, 4, 3000), { reason: 'KeyRangeThroughput' });
  const stack = createStack(aws.account);
  await stack.invoke('survey');
  await stack.feed(
    'orders',
    'shard',
    traffic({ from: 60, seconds: 10, perSecond: 3 }, () => ({ keys: { pk: HOSTILE }, values: weighing(300) })),
  );
  aws.account.cloudWatch.put('orders', null, 'ConsumedWriteCapacityUnits', during(1, 2, 9000));
  await stack.watchUntil(25);
  aws.account.addTable(STATE_TABLE);
  const { status, stdout } = await aws.cli(['status', 'orders', '--html', path('postmortem.html')]).finally(aws.close);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Past incidents.*recovered/s)]);

  const executablePath =
    process.env.CHROMIUM_PATH ??
    execSync('command -v chromium || command -v chromium-browser || command -v google-chrome', {
      encoding: 'utf8',
    }).trim();
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update'],
  });
  try {
    const [page, trouble] = [await browser.newPage(), []];
    page.on('pageerror', ({ message }) => trouble.push(message));
    page.on('request', (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await page.goto(pathToFileURL(path('postmortem.html')).href);
    await page.locator('.chart svg').nth(1).waitFor();
    const text = await page.textContent('main');
    expect(text).toMatch(
      /9,000 throttles in 3 minutes.*900 write units.*Alert: opened, routed to sns.*Alert: recovered/s,
    );
    expect([text.includes(HOSTILE), text.includes('Do now'), await page.locator('img').count(), trouble]).toEqual([
      true,
      false,
      0,
      [],
    ]);
    expect(await page.textContent('footer')).toContain('echarts');
  } finally {
    await browser.close();
  }
});
