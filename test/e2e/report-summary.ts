import { usd } from '../../shared/base/text.ts';
import { isOnScreen, listed, open, PHONE, reportOf, textsOf } from './report-browser.ts';
import { HOSTILE, wholeBill } from './report-pages.ts';

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const NO_PERCENT = /(?<![\d.])0%/;

describe('the first screen', () => {
  test('of a fleet leads with the table that throttles, although it saves least', async () => {
    const page = await open('fleet');
    expect(await page.textContent('h1.critical')).toBe(
      '1 of 60 tables needs attention. DynamoDB refused requests to zz-checkout.',
    );
    expect((await listed(page)).slice(0, 3)).toEqual(['zz-checkout', 'young', 'steady-57']);
    const row = await textsOf(page, '.ranking tbody tr:first-child td');
    expect(row.slice(1, 3)).toEqual(['Throttled, critical', '30,000']);
    expect(row).not.toContain('0%');
    expect(await page.textContent('main section')).toMatch(
      /zz-checkout: Writes throttled.*8 Nov 2026, 23:50 until 9 Nov/,
    );
    expect(await page.textContent('article h2')).toBe('zz-checkout');
  });

  test('gives the trouble, the cost and the saving without scrolling, even on a phone', async () => {
    const page = await open('fleet', { viewport: PHONE });
    const [, now, less] = /(\$[\d,.]+) a month.* (\$[\d,.]+) less/.exec(
      await page.textContent('section:has(> h2:has-text("Capacity of")) p'),
    );
    expect(await textsOf(page, '.tile strong')).toEqual(['1 table', `${now} a month`, `${less} a month`]);
    expect(await isOnScreen(page.locator('.tiles'))).toBe(true);
  });

  test('agrees with the terminal and the CSV to the cent', async () => {
    const [page, { stdout, csv }] = [await open(wholeBill), await reportOf(wholeBill)];
    const total = (column) => usd(csv.reduce((sum, row) => sum + Number(row[column]), 0));
    const [bill, savings] = [total('known_bill_monthly_usd'), total('all_savings_monthly_usd')];
    expect((await textsOf(page, '.tile strong')).slice(1)).toEqual([`${bill} a month`, `${savings} a month`]);
    expect(stdout).toContain(`The bill is an estimated ${bill} a month`);
    expect(stdout).toContain(`come to an estimated ${savings} a month`);
    const shown = await textsOf(page, '[aria-label="Savings"]:not(article *) tbody td:nth-child(2)');
    const printed = [...stdout.matchAll(/^ +\d+ +(\$[\d,.]+)/gm)].map(([, amount]) => amount);
    const written = csv.flatMap(({ all_savings }) => all_savings.match(/\$[\d,.]+/g) ?? []);
    expect([shown.length > 5, shown, written.sort()]).toEqual([true, printed, printed.toSorted()]);
  });

  test.each([
    ['single', ['estimated', 'estimated']],
    ['unmeasured', ['assumed', 'assumed']],
    ['why', ['measured', 'measured']],
    ['demo', ['measured', 'estimated']],
  ])('of the %s page says how each figure is known', async (kind, bases) => {
    expect(await textsOf(await open(kind), '.tile .basis')).toEqual(bases);
  });

  test.each([
    ['single', /^Do first: orders: switch to provisioned/],
    ['throttled', /^Do first: checkout: /],
    ['fleet', /^Do first: zz-checkout: /],
    ['why', /^Do first: Raise write capacity/],
    ['replay', /^Do first: <b>t: Coalesce the writes/],
    ['organisation', /^Do first: By \d+ Nov 2026/],
  ])('of the %s page has the first thing to do, even on a phone', async (kind, text) => {
    const step = (await open(kind, { viewport: PHONE })).locator('.first-step');
    expect([await step.textContent(), await isOnScreen(step)]).toEqual([expect.stringMatching(text), true]);
  });

  test('is green only when the throttles were measured and the table was judged', async () => {
    expect(await (await open('single')).textContent('h1.good')).toBe('No problem was found in orders.');
    const unmeasured = await open('unmeasured');
    expect(await unmeasured.textContent('h1.info')).toContain('throttle metrics are missing');
    expect(await unmeasured.textContent('article p')).toMatch(/^Throttles unknown/);
    const doubted = await open('doubted');
    expect(await doubted.textContent('h1.warning')).toBe('orders could not be judged.');
    expect(await textsOf(doubted, '.tile strong')).toEqual(['Not known', 'Not known', 'Not known']);
    expect(await doubted.textContent('main')).not.toContain('$');
  });

  test('of an organisation names its places, its unready tables and what was not read', async () => {
    const page = await open('organisation');
    expect((await textsOf(page, '.provenance dd')).slice(0, 2)).toEqual([
      'prod 111111111111, staging 022222222222',
      'eu-west-1, us-east-1',
    ]);
    expect(await textsOf(page, '.tile')).toEqual(matching(/2 tables.*could not be read/));
    expect(await page.textContent('h1')).toMatch(
      /^2 of 3 tables are NOT ready .* 11 Nov 2026, 00:00 UTC, at 8 times .* \$\d/,
    );
    expect((await textsOf(page, 'main section')).slice(0, 2)).toEqual(
      matching(/^NOT READ legacy/, /What to do, by when/),
    );
  });

  test('of a replay puts the table in trouble before a quiet one', async () => {
    const page = await open('replay');
    expect((await textsOf(page, 'h2')).slice(0, 4)).toEqual([
      `CRITICAL <b>t: Hot item pk='${HOSTILE}'`,
      ...matching(/^Alerts that/, /^<b>t: 51 records/, /^a-quiet-one/),
    ]);
    expect(await page.textContent('.finding p')).toBe('Seen from 2 Nov 2026, 00:10 until 00:11 UTC');
  });

  test('of a replay names its hottest key, and its list tells apart keys with a long prefix', async () => {
    const page = await open('replay');
    expect(await page.textContent('.tile:has-text("Hottest key")')).toMatch(/pk='tenant#.*south.* on <b>t/);
    expect(await page.textContent('[aria-label="Heaviest keys"]')).toMatch(/south.*4,515.*north.*1,204/);
  });
});

test('a table that throttles is never said to refuse 0%', async () => {
  const page = await open('throttled');
  expect(await page.textContent('[aria-label="Cost against risk"] tbody tr')).toMatch(
    /^current.*30,000 throttles, measured/,
  );
  expect(await page.textContent('article')).toContain('No option cures a hot key');
  expect(await page.textContent('main')).not.toMatch(NO_PERCENT);
});

test('a follow-up says what became of the advice', async () => {
  expect(await textsOf(await open('followUp'), 'article h2')).toContain('orders: since the baseline');
});

test('the demo is marked as synthetic, and its advice as coming from before the sale', async () => {
  expect((await reportOf('demo')).stdout).toMatch(
    /^A synthetic flash sale.*CRITICAL orders.*as Slack and email get it.*foreseen.*NOT ready.*Blocker: product=.*Pre-warm.*stay on-demand.*switch to provisioned/s,
  );
  const page = await open('demo');
  expect(await page.textContent('main')).toMatch(
    /synthetic.*sku#flash-sale.*two days before the sale.*Cost against risk/s,
  );
  expect((await textsOf(page, '.tile')).slice(2)).toEqual(matching(/before the sale/, /before the sale/));
});

test('a postmortem has the totals, both charts and the timeline, and nothing to do now', async () => {
  expect((await reportOf('postmortem')).stdout).toMatch(/Past incidents.*recovered/s);
  const page = await open('postmortem');
  const text = await page.textContent('main');
  expect(text).toMatch(
    /9,000 throttles in 3 minutes.*900 write units.*Alert: opened, accepted by sns at 00:02.*Alert: recovered/s,
  );
  expect(text).toContain(`Hottest key: pk='${HOSTILE}'`);
  expect(await page.textContent('h1')).toMatch(/^orders: Writes throttled by a hot partition.* 2 Nov 2026/);
  expect(await textsOf(page, '.tile strong')).toEqual(['1 past incident', '9,000', '3 minutes']);
  expect([text.includes(HOSTILE), text.includes('Do now'), await page.locator('.chart svg').count()]).toEqual([
    true,
    false,
    2,
  ]);
  expect(await page.textContent('footer')).toContain('echarts');
});
