import { adviceFor, usage, WEEK_MINUTES } from '../support/advice.ts';
import { info, range, series } from '../support/builders.ts';

test('a sum of 30,000 over 300 s is 100 a second, and the same traffic by the minute does not double it', () => {
  const coarse = series(
    'ConsumedWriteCapacityUnits',
    range(WEEK_MINUTES / 5, () => 30_000),
    { period: 5 },
  );
  const both = { ...coarse, layers: [...coarse.layers, ...usage(0, 100, { minutes: 1000 })[1].layers] };
  for (const one of [coarse, both]) expect(adviceFor([one]).monthlyUsd.onDemand).toBe(164.25);
});

test('no consumed points are idle; points that could not be read are unknown', () => {
  const empty = usage(0, 0, { minutes: 0 });
  const table = { info: info('orders', { capacity: [1, 500] }) };
  expect(adviceFor(empty, table)).toMatchObject({
    verdict: 'on-demand',
    findings: [{ kind: 'idle-table', monthlyUsd: 237.34, redesign: [expect.stringContaining('Keep it for now')] }],
  });
  expect(
    adviceFor(
      empty.map((one) => ({ ...one, failure: 'access denied' })),
      table,
    ),
  ).toMatchObject({ verdict: 'undecided', plan: null, findings: [], reason: expect.stringContaining('access denied') });
});
