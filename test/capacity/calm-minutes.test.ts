import fc from 'fast-check';
import { SLOW, simulate, USUAL } from '../../shared/capacity/simulate.ts';
import { MINUTE, START_MS } from '../support/builders.ts';

const stretches = fc.array(fc.tuple(fc.integer({ min: 0, max: 400 }), fc.integer({ min: 1, max: 90 })), {
  minLength: 1,
  maxLength: 80,
  size: 'max',
});
const action = fc
  .tuple(fc.nat(59), fc.nat(23), fc.integer({ min: 1, max: 300 }))
  .map(([minute, hour, min]) => ({ name: `${hour}-${minute}`, schedule: `cron(${minute} ${hour} * * ? *)`, min }));
const settings = fc.record({
  min: fc.integer({ min: 1, max: 300 }),
  max: fc.integer({ min: 300, max: 600 }),
  targetPercent: fc.constantFrom(null, 25, 50, 70, 90),
  schedules: fc.array(action, { maxLength: 3 }),
});

// A trace needs every minute, so it turns the skipping off.
test('skipping calm minutes gives the same outcome as playing each one', () =>
  fc.assert(
    fc.property(stretches, settings, fc.constantFrom(USUAL, SLOW), fc.nat(1439), (levels, chosen, world, offset) => {
      const rates = Float64Array.from(levels.flatMap(([rate, minutes]) => Array(minutes).fill(rate)));
      const demand = { rates, startMinute: START_MS / MINUTE + offset };
      const trace = { capacity: new Float64Array(rates.length), refused: new Float64Array(rates.length) };
      expect(simulate(demand, chosen, { world })).toEqual(simulate(demand, chosen, { world, trace }));
    }),
    { numRuns: 500 },
  ));
