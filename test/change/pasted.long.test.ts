// Every command that tablewise prints is pasted into a model of AWS that shares no code with it, and the traffic is
// played. These are the first of the generated situations: `npm run bench -- commands` plays 5,000, and
// `SITUATION=17 npm run bench -- commands` replays one.
import { accountOf, brokenIn, checkSituation, FEATURES } from './pasted/check.ts';

const SITUATIONS = 320;
/** Later ones that show a rare case: a repair whose history promises a saving that today's capacity does not. */
const RARE = [1292];
const results = [];

beforeAll(() => {
  for (let seed = 0; seed < SITUATIONS; seed++) results.push(checkSituation(seed));
  results.push(...RARE.map(checkSituation));
}, 900_000);

const failuresOf = (feature) =>
  results.flatMap((result) => {
    const failed = result.trials.filter((trial) => trial.feature === feature && brokenIn(trial).length > 0);
    return failed.length > 0 ? [accountOf(result, failed)] : [];
  });

test.each(FEATURES)('%s: pasting its commands does no harm', (feature) => {
  const printing = results.filter(({ trials }) => trials.some((trial) => trial.feature === feature));
  expect(printing.length).toBeGreaterThanOrEqual(5);
  expect(failuresOf(feature).slice(0, 3)).toEqual([]);
});

test('no command is printed anywhere else', () => expect(failuresOf('elsewhere').slice(0, 3)).toEqual([]));

test.each([
  'growing traffic',
  'ended traffic',
  'spiky traffic',
  'standby',
  'new index',
  'building index',
  'scheduled',
  'action yet to fire',
  'roomy cap',
  'tight cap',
  'event under way',
  'hourly points',
  'retry storm',
  'new customers',
  'grew after a change',
])('the situations include: %s', (trait) =>
  expect(results.filter(({ traits }) => traits.includes(trait)).length).toBeGreaterThanOrEqual(5),
);
