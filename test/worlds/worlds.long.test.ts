// The first of the generated worlds. `npm run bench -- faults` plays all 500.
import { range } from '../support/builders.ts';
import { checkWorld } from './compare.ts';

test.each(range(10))('world %i loses, reorders and miscounts nothing under its schedules of faults', async (seed) => {
  expect(await checkWorld(seed)).toMatchObject({ schedules: 20, failures: [] });
});

test('a burst of heat that arrives after its incident has ended is still announced', async () => {
  expect(await checkWorld(121, [1, 14])).toMatchObject({ schedules: 2, failures: [] });
});
