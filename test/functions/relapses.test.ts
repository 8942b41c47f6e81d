// Trouble that comes back is the same trouble.
import { parseDailyRange } from '../../shared/config/schema.ts';
import { firstDailySpan, muteId } from '../../shared/monitor/silences.ts';
import { MUTES } from '../../shared/store/collections.ts';
import { put } from '../../shared/store/state-table.ts';
import { HOUR } from '../support/builders.ts';
import { DAY, PAGED, paged, within } from './pagers.ts';

const every =
  (period, until, events = 2000, length = 1) =>
  (minute) =>
    minute >= 0 && minute < until && minute % period < length && events;

describe('a table that keeps relapsing', () => {
  test.each([20, 45, 90, 170])('every %i minutes is one incident and one page', async (period) => {
    const { stack, throttles, runUntil, pages, chat, incidents } = await paged();
    throttles(every(period, 3 * period + 1));
    await runUntil(3 * period + 250, (minute) => minute % period < 20);
    expect([incidents(), pages()]).toEqual([1, ['1 trigger', '18 resolve']]);
    expect(chat()).toEqual([
      '1 CRITICAL',
      '18 RECOVERED',
      `${period + 1} CRITICAL (back again)`,
      expect.stringMatching(/ RECOVERED$/),
    ]);
    expect(stack.messages()[2].text.join(' ').split(/\s+/).length).toBeLessThan(180);
    expect(parseInt(chat()[3], 10)).toBeGreaterThan(4 * period);
  });

  test('before it can recover keeps its page open, and is mentioned once a day', async () => {
    const { throttles, runUntil, pages } = await paged();
    throttles(every(10, DAY + 30));
    await runUntil(DAY + 60, (minute) => minute < 20 || minute >= DAY);
    expect(pages()).toEqual(['1 trigger', `${DAY + 1} trigger`, `${DAY + 38} resolve`]);
  });

  test.each([
    [45, [1, 1486]],
    [360, [1, 361, 2161]],
  ])('every %i minutes pages again only after a day', async (period, expected) => {
    const { throttles, runUntil, pages } = await paged();
    throttles(every(period, 2 * DAY));
    await runUntil(2200, (minute) => minute % period === 1);
    expect(pages().filter((page) => page.endsWith('trigger'))).toEqual(expected.map((minute) => `${minute} trigger`));
  });

  test('only in its critical part pages once, and the chat hears once that it is back', async () => {
    const { throttles, runUntil, pages, chat } = await paged();
    throttles((minute) => every(45, 200)(minute - 30) || (minute >= 0 && 12));
    await runUntil(240);
    expect(pages()).toEqual(['31 trigger', '48 resolve']);
    expect(chat()).toEqual(['3 WARNING', '31 CRITICAL (worse)', '76 CRITICAL (back again)']);
  });

  test('with long outages pages for the first return, and then keeps that page open', async () => {
    const { throttles, runUntil, pages, incidents } = await paged();
    throttles(every(60, 200, 2000, 20));
    await runUntil(300);
    expect([incidents(), pages()]).toEqual([1, ['1 trigger', '37 resolve', '61 trigger', '282 resolve']]);
  });

  test('is told to the built-in destinations when its only route is a pager', async () => {
    const { throttles, runUntil, pages, chat } = await paged({ ...PAGED, routes: [{ to: 'pager' }] });
    throttles(every(20, 50));
    await runUntil(90);
    expect([pages(), chat()]).toEqual([
      ['1 trigger', '18 resolve'],
      ['21 CRITICAL (back again)', '81 RECOVERED'],
    ]);
  });
});

describe('damping hides nothing worse', () => {
  const blips = every(45, 300, 1000);

  test.each([
    ['much larger', 20_000, {}, 111],
    ['on an index', 1000, { index: 'gsi' }, 111],
    ['of reads', 1000, { operation: 'Read' }, 111],
    ['no larger, once it has outlasted the relapses', 1000, {}, 117],
  ])('an outage that is %s gets a page and a resolve of its own', async (_, events, line, paging) => {
    const { throttles, runUntil, pages, chat } = await paged();
    const outage = (minute) => within(minute, 110, 15) && events;
    const isOwnLine = Object.keys(line).length > 0;
    throttles((minute) => blips(minute) || (!isOwnLine && outage(minute)));
    if (isOwnLine) throttles(outage, line);
    await runUntil(200);
    expect(pages()).toEqual(['1 trigger', '18 resolve', `${paging} trigger`, '153 resolve']);
    expect(chat()).toContain(`${paging} CRITICAL (worse)`);
  });

  test('another cause replaces a page that is still open, and is named first', async () => {
    const { throttles, runUntil, pages, heard } = await paged();
    const outage = (minute) => within(minute, 56, 3) && 900;
    throttles(every(10, 51, 1000));
    throttles(outage, { reason: 'KeyRangeThroughput' });
    throttles((minute) => every(10, 51, 1000)(minute) || outage(minute), { reason: null });
    await runUntil(60);
    expect(pages()).toEqual(['1 trigger', '57 resolve', '57 trigger']);
    expect(heard('/pager')[2].body.payload.summary).toContain('hot partition');
  });

  test('relapses that keep doubling page again', async () => {
    const { throttles, runUntil, pages } = await paged();
    throttles((minute) => every(30, 100, 1000 * 2 ** (minute / 30))(minute));
    await runUntil(100);
    expect(pages()).toEqual(['1 trigger', '18 resolve', '91 trigger']);
  });

  test('five critical minutes that come back after an hour page again', async () => {
    const { throttles, runUntil, pages } = await paged();
    throttles(every(80, 100, 2000, 5));
    await runUntil(85);
    expect(pages()).toEqual(['1 trigger', '22 resolve', '81 trigger']);
  });

  test('an outage amid warnings is no relapse of theirs', async () => {
    const { throttles, runUntil, chat } = await paged();
    throttles((minute) => (within(minute, 20, 30) ? 2000 : within(minute, 0, 70) && 12));
    await runUntil(90);
    expect(chat()).toEqual(['3 WARNING', '21 CRITICAL (worse)', '87 RECOVERED']);
  });

  test('a second outage, hours after the first, is another incident', async () => {
    const { throttles, runUntil, pages, incidents } = await paged();
    throttles(every(300, 400, 2000, 5));
    await runUntil(330, (minute) => minute % 300 < 30);
    expect([incidents(), pages()]).toEqual([2, ['1 trigger', '22 resolve', '301 trigger', '322 resolve']]);
  });
});

describe('a nightly job', () => {
  const STARTS = [120, 130, 115, 125, 120];
  const job = (minute) => within(minute % DAY, STARTS[Math.floor(minute / DAY)], 20) && 2000;
  const isBusy = (minute) => within(minute % DAY, 115, 55);
  const triggers = (pages) => pages().filter((page) => page.endsWith('trigger')).length;
  const SCAN = 'tablewise scan --only orders --use-schedule --region us-east-1';
  const SILENCE = 'tablewise silence orders --daily 01:40-02:45 --for 30d --region us-east-1';

  test.each([0, 12])(
    'beside %i throttles a minute is said to recur, with a silence that covers it and nothing else',
    async (chronic) => {
      const { account, state, stack, throttles, runUntil, pages, heard, statusText } = await paged();
      throttles((minute) => job(minute) || (within(minute, 3 * DAY + 600, 5) ? 2000 : chronic));
      await runUntil(2 * DAY + 200, isBusy);
      const texts = heard('/pager').flatMap(({ body }) => body.payload?.custom_details.details ?? []);
      expect(texts.map((text) => text.includes('This recurs'))).toEqual([false, false, true]);
      for (const command of ['aws dynamodb update-table', SCAN, SILENCE]) expect(texts[2]).toContain(command);
      expect(Math.max(...stack.messages().map(({ text }) => text.join(' ').split(/\s+/).length))).toBeLessThan(180);
      expect(stack.alerts().find(({ recurs }) => recurs).recurs).toEqual({
        days: 3,
        at: '02:00',
        daily: '01:40-02:45',
      });
      for (const command of [SCAN, SILENCE]) expect(await statusText()).toContain(command);

      const span = firstDailySpan(parseDailyRange('01:40-02:45'), account.nowMs);
      const mute = { table: 'orders', ...span, dailyUntilMs: account.nowMs + 720 * HOUR };
      await put(state, MUTES, muteId(mute), mute, account.nowMs);
      await runUntil(4 * DAY + 200, isBusy);
      expect(triggers(pages)).toBe(4);
      expect(await statusText()).toMatch(/A silence covers it.*orders, daily 01:40-02:45 UTC/s);
    },
    60_000,
  );

  test.each(['KeyRangeThroughput', 'AccountLimit'])('that meets %s is offered no capacity', async (reason) => {
    const { stack, throttles, runUntil, statusText } = await paged();
    throttles(job, { reason });
    await runUntil(2 * DAY + 120, (minute) => minute % DAY === 135);
    for (const text of [stack.messages().at(-1).text.join(' '), await statusText()])
      expect([text.includes('--daily'), text.includes('--use-schedule')]).toEqual([true, false]);
  });

  test('is not blamed for an outage at its hour', async () => {
    const { stack, throttles, runUntil, pages } = await paged();
    throttles((minute) => job(minute) * (minute > 2 * DAY ? 10 : 1));
    await runUntil(2 * DAY + 200, (minute) => minute % DAY === 135);
    expect([triggers(pages), stack.alerts().filter(({ recurs }) => recurs)]).toEqual([3, []]);
  });
});
