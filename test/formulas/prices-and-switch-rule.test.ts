import fc from 'fast-check';
import {
  breakEvenUtilisation,
  earliestSwitchMs,
  onDemandMonthlyUsd,
  pricesFor,
  provisionedMonthlyUsd,
} from '../../shared/formulas/index.ts';
import { DAY, HOUR } from '../support/builders.ts';

describe('prices', () => {
  test('us-east-1 gives the hand-worked figures', () => {
    const prices = pricesFor('us-east-1');
    expect(onDemandMonthlyUsd(prices, 'read', 100) + onDemandMonthlyUsd(prices, 'write', 100)).toBeCloseTo(197.1);
    expect(provisionedMonthlyUsd(prices, 'read', 143) + provisionedMonthlyUsd(prices, 'write', 143)).toBeCloseTo(81.42);
    expect(breakEvenUtilisation(prices, 'write')).toBeCloseTo(0.289, 3);
    expect(pricesFor('us-east-1', 'infrequent-access')).toMatchObject({
      wcuHour: expect.closeTo(0.00081, 8),
      gbMonth: 0.1,
      estimated: [],
    });
  });

  test('both classes are listed in every Region, and only an unlisted one has estimates', () => {
    expect(pricesFor('sa-east-1')).toMatchObject({ millionWrites: 0.9375, estimated: [] });
    expect(pricesFor('ap-southeast-6', 'infrequent-access')).toMatchObject({ wcuHour: 0.0009765, estimated: [] });
    const regions = { 'cn-north-1': { wcuHour: 0.0013, rcuHour: 0.00026 } };
    expect(pricesFor('cn-north-1', 'standard', { regions }).estimated).toEqual([
      'millionWrites',
      'millionReads',
      'gbMonth',
    ]);
  });

  test('a reserved hourly price does not lower the on-demand estimate', () => {
    const prices = pricesFor('sa-east-1', 'standard', {
      regions: { 'sa-east-1': { wcuHour: 0.0004 } },
      onDemandDiscount: 0.2,
    });
    expect(prices).toMatchObject({ wcuHour: 0.0004, millionWrites: expect.closeTo(0.75), overridden: true });
  });

  test.each(['xx-north-9', 'constructor'])('the Region %s has no prices until they are supplied', (region) => {
    expect(() => pricesFor(region)).toThrow(`prices.regions.${region}`);
    expect(
      pricesFor(region, 'standard', { regions: { [region]: { wcuHour: 0.0013, rcuHour: 0.00026 } } }).millionWrites,
    ).toBeCloseTo(1.25);
  });
});

describe('the switch rule', () => {
  const NOW = 100 * DAY;
  const modes = fc.constantFrom('on-demand', 'provisioned');
  const histories = fc.uniqueArray(
    fc.record({ atMs: fc.integer({ min: NOW - 2 * DAY, max: NOW }), to: modes }, { noNullPrototype: true }),
    { selector: ({ atMs }) => atMs },
  );

  // Stated by counting, which is not how the code works it out.
  function isAllowed(rule, history, to, atMs) {
    const recent = history.filter((earlier) => atMs - earlier.atMs < DAY);
    return rule === 'once-daily'
      ? recent.length === 0
      : to === 'provisioned' || recent.filter((earlier) => earlier.to === 'on-demand').length < 4;
  }

  test('the time given is allowed, and a millisecond earlier is not', () => {
    fc.assert(
      fc.property(fc.constantFrom('once-daily', 'aws'), histories, modes, (rule, history, to) => {
        const atMs = earliestSwitchMs(rule, history, to, NOW);
        return (
          atMs >= NOW && isAllowed(rule, history, to, atMs) && (atMs === NOW || !isAllowed(rule, history, to, atMs - 1))
        );
      }),
      { numRuns: 2000 },
    );
  });

  test('the window is a rolling one', () => {
    const history = [23, 10, 5, 1].map((hours) => ({ atMs: NOW - hours * HOUR, to: 'on-demand' }));
    expect([
      earliestSwitchMs('aws', history, 'on-demand', NOW),
      earliestSwitchMs('once-daily', history, 'on-demand', NOW),
    ]).toEqual([NOW + HOUR, NOW + 23 * HOUR]);
  });
});
