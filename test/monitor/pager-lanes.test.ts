import { deliver } from '../../shared/destinations/deliver.ts';
import { RefusedError } from '../../shared/destinations/destination.ts';
import { range } from '../support/builders.ts';
import { live } from './live.ts';

const [SAMPLE] = live(1, { heat: 'h' }).alerts;

/** Each alert is written as "table reason severity", and all are given as one storm. */
async function page(written, errorFor = () => null, isPager = true) {
  const alerts = written.map((text) => {
    const [name, reason = 'opened', severity = 'warning'] = text.split(' ');
    return { ...SAMPLE, table: { ...SAMPLE.table, name }, reason, severity, text };
  });
  const seen = { tried: [], inFlight: 0, mostInFlight: 0 };
  async function send(message) {
    const text = message.alerts.map((alert) => alert.text).join('+');
    seen.tried.push(text);
    seen.mostInFlight = Math.max(seen.mostInFlight, ++seen.inFlight);
    await new Promise(setImmediate);
    seen.inFlight--;
    if (errorFor(text)) throw errorFor(text);
  }
  const messages = isPager ? [alerts] : alerts.map((alert) => [alert]);
  const { accepted, isDown } = await deliver({ isPager, send }, messages, { hasStream: () => false }, () => 1);
  return { ...seen, isDown, accepted: [...accepted].map(({ text }) => text) };
}

test('a pager gets new critical trouble first, then warnings, then ends, then the rest', async () => {
  const inOrder = ['a worsened critical', 'b opened', 'c recovered critical', 'd reminded critical'];
  expect((await page(inOrder.toReversed())).tried).toEqual(inOrder);
  expect((await page(['d identified critical', 'c deleted'])).tried).toEqual(['c deleted', 'd identified critical']);
});

test("every table's first alert goes before any table's second, and a table ranks by its worst", async () =>
  expect((await page(['a', 'a recovered', 'b', 'b worsened critical', 'b recovered', 'c reminded'])).tried).toEqual([
    'b',
    'a',
    'c reminded',
    'b worsened critical',
    'a recovered',
    'b recovered',
  ]));

test('a pager is sent eight alerts at once, and any other destination one', async () => {
  const tables = range(20, (i) => `t${i}`);
  expect([await page(tables), await page(tables, undefined, false)]).toMatchObject([
    { mostInFlight: 8, accepted: tables },
    { mostInFlight: 1, accepted: tables },
  ]);
});

test("a failure holds back its own table's later alerts, and no other's", async () =>
  expect(
    await page(['a', 'a recovered', 'b', 'b recovered'], (text) => text === 'a' && new Error('500')),
  ).toMatchObject({
    tried: ['a', 'b', 'b recovered'],
    accepted: ['b', 'b recovered'],
    isDown: false,
  }));

test.each([
  [7, Error, false],
  [8, Error, true],
  [8, RefusedError, false],
])('a pager is down after eight failures, of which a refusal is none (case %#)', async (failures, Kind, isDown) => {
  const written = [...range(failures, (i) => `bad${i}`), 'good', 'good recovered'];
  const outcome = await page(written, (text) => text.startsWith('bad') && new Kind('no'));
  expect([outcome.isDown, outcome.accepted.includes('good recovered')]).toEqual([isDown, !isDown]);
});
