import { pricesFor } from '../../shared/formulas/prices.ts';
import { endLine, GAPS } from '../../shared/replay/recording-format.ts';
import { info, range, replayOf, series, traffic } from '../support/builders.ts';

/** Ten one-unit updates a second for two minutes, of which eight change only a version. */
const recordsWith = (rest = {}) =>
  traffic({ seconds: 120, perSecond: 10 }, (i) => ({
    keys: { pk: `k${i}`, sk: 'A' },
    old: { note: 'a', version: 1 },
    values: { note: i % 5 ? 'a' : 'b', version: 2 },
    ...rest,
  }));
const RECORDS = recordsWith();
const replayed = (table, metrics, documents = RECORDS) =>
  replayOf(documents, { tables: [info('orders', table)], metrics, samplesWrites: true });
const savingOf = (...args) => replayed(...args).savings[0];
const consumed = (minutes, rateAt) => [
  series(
    'ConsumedWriteCapacityUnits',
    range(minutes, (i) => 60 * rateAt(i)),
  ),
];
const onDemandUsd = (rate, ...where) =>
  (rate * 3600 * 730 * pricesFor(...(where[0] ? where : ['us-east-1'])).millionWrites) / 1e6;

test("without metrics, a month is assumed from the recording's rate", () =>
  expect(savingOf({})).toMatchObject({ monthlyUsd: 13.14, basis: 'assumed', needs: 'code', isUnchecked: true }));

test("with them, it is CloudWatch's mean", () => {
  const { monthlyUsd, basis } = savingOf(
    {},
    consumed(1440, (i) => (i < 720 ? 10 : 90)),
  );
  expect([monthlyUsd, basis]).toEqual([expect.closeTo(onDemandUsd(0.8 * 50)), 'estimated']);
});

test('nothing is claimed of the units that the stream did not show', () => {
  const { monthlyUsd, evidence } = savingOf(
    {},
    consumed(10, () => 40),
  );
  expect(monthlyUsd).toBe(13.14);
  expect(evidence.join()).toMatch(/accounts for 25% .* Nothing is claimed of the rest/);
});

test('a recording that says it was stopped stands for the shards that it lacks', () => {
  const { monthlyUsd, evidence } = savingOf(
    {},
    consumed(10, () => 40),
    [...RECORDS, endLine([], [GAPS.stopped])],
  );
  expect(monthlyUsd).toBe(52.56);
  expect(evidence.join()).toContain('It is incomplete');
});

test.each([
  ['spare', 500, 8],
  ['short', 5, 4],
])('a provisioned table with %s capacity saves only the units that are freed', (_, capacity, freed) => {
  const { monthlyUsd, evidence } = savingOf({ capacity: [1, capacity] });
  expect(monthlyUsd).toBeCloseTo(freed * 730 * 0.00065);
  expect(evidence.join()).toContain('Nothing is saved until the capacity is lowered');
});

test('one unit of capacity cannot fall', () => {
  const { savings, notes } = replayed({ capacity: [1, 1] });
  expect(savings).toEqual([]);
  expect(notes.join()).toContain("it would not lower today's bill: Skip updates of only version");
});

test("every replica pays, at its Region's price for the table's class", () => {
  const table = {
    TableClassSummary: { TableClass: 'STANDARD_INFREQUENT_ACCESS' },
    Replicas: [{ RegionName: 'sa-east-1' }],
  };
  const [here, there] = ['us-east-1', 'sa-east-1'].map((region) => onDemandUsd(8, region, 'infrequent-access'));
  expect(savingOf(table).monthlyUsd).toBeCloseTo(here + there, 1);
});

test('a Region without prices is a note', () => {
  const eventSourceARN = 'arn:aws:dynamodb:xx-west-9:123456789012:table/orders/stream/1';
  const { savings, notes } = replayOf(recordsWith({ eventSourceARN }), { samplesWrites: true });
  expect(savings).toEqual([]);
  expect(notes.join()).toContain('there are no prices for xx-west-9');
});
