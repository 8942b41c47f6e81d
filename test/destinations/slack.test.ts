import { postJson } from '../../shared/destinations/http.ts';
import { checkWebhook } from '../../shared/destinations/slack/send.ts';
import { serve } from '../support/cli.ts';

async function attempt(answer, patienceMs = 20_000) {
  const arrivals = [];
  const server = await serve((_, response, number) => {
    arrivals.push(performance.now());
    answer(response, number);
  });
  const error = await postJson('Slack', checkWebhook(`${server.url}/SECRET`), { text: 'hello' }, patienceMs).catch(
    (thrown) => thrown.message,
  );
  server.close();
  return { error, calls: server.requests.length, arrivals, requests: server.requests };
}

const reply = (status, body, headers) => (response) => response.writeHead(status, headers).end(body);

test('200', async () => {
  expect(await attempt(reply(200, 'ok'))).toMatchObject({
    error: undefined,
    requests: [{ method: 'POST', body: '{"text":"hello"}', headers: { 'content-type': 'application/json' } }],
  });
});

test('429 waits as long as Retry-After asks', async () => {
  const { error, arrivals } = await attempt((response, number) =>
    reply(number === 1 ? 429 : 200, 'ok', { 'retry-after': '2' })(response),
  );
  expect([error, arrivals.length, arrivals[1] - arrivals[0] >= 1990]).toEqual([undefined, 2, true]);
});

test('429 with a wait that is too long gives up at once', async () => {
  expect(await attempt(reply(429, 'rate_limited', { 'retry-after': '600' }))).toMatchObject({
    error: 'Slack answered 429 rate_limited.',
    calls: 1,
  });
});

test('500 is tried three times, and a page that quotes the address is not repeated', async () => {
  expect(await attempt(reply(500, '<p>/SECRET failed</p>'))).toMatchObject({ error: 'Slack answered 500.', calls: 3 });
});

test.each([404, 302])('%i is not tried again', async (status) => {
  expect(await attempt(reply(status, 'no_service', { location: '/elsewhere' }))).toMatchObject({
    error: `Slack answered ${status} no_service.`,
    calls: 1,
  });
});

test('no answer ends with a timeout', async () => {
  expect((await attempt(() => {}, 500)).error).toBe('Slack did not answer within 0.5 seconds.');
});

test('text that is no address is refused without being repeated', () => {
  expect(() => checkWebhook('SECRET')).toThrow(/^The Slack webhook is not an https address\.$/);
});
