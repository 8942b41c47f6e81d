// The first of the generated worlds. `npm run bench -- faults` plays all 500.
import { range } from '../support/builders.ts';
import { checkWorld } from './compare.ts';

test.each(range(10))('world %i loses, reorders and miscounts nothing under its schedules of faults', async (seed) => {
  expect(await checkWorld(seed)).toMatchObject({ schedules: 20, failures: [] });
});

test.each([
  [121, 14],
  [169, 3],
  [192, 15],
])('heat that arrives after its incident has ended is still announced: world %i, schedule %i', async (seed, number) => {
  expect(await checkWorld(seed, [number])).toMatchObject({ schedules: 1, failures: [] });
});
