import assert from 'node:assert';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { description, gsi, START_MS, streamArn } from '../support/builders.ts';
import { check, inScratch, median, show, writeLines } from './measure.ts';
import { replayWith } from './replay.ts';

const ROUNDS = 5;

/** An update of an order, with every kind of waste, and with one attribute whose name no other record has. */
function updateLine(i) {
  const seconds = START_MS / 1000 + Math.floor(i / 1000);
  const Keys = { pk: { S: `order#${(i * 7919).toString(36)}` }, sk: { S: `line#${i}` } };
  const OldImage = {
    ...Keys,
    customer: { S: `customer#${(i * 31) % 99_991}` },
    status: { S: 'placed' },
    total: { N: `${i % 1000}.${i % 97}` },
    address: { M: { city: { S: `city ${i % 500}` }, street: { S: `${i % 300} Long Street` } } },
    note: { S: `${i} `.padEnd(i % 20 === 0 ? 3000 : i % 5 === 1 ? 920 : 60, 'lorem ipsum ') },
    [`user${i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`]: { BOOL: true },
    updatedAt: { N: `${seconds - 60}` },
  };
  const NewImage = {
    ...OldImage,
    updatedAt: { N: `${seconds}` },
    ...(i % 3 > 0 && { status: { S: `step ${i % 7}` } }),
  };
  return JSON.stringify({
    eventID: i.toString(16).padStart(32, '0'),
    eventName: 'MODIFY',
    dynamodb: {
      ApproximateCreationDateTime: seconds,
      Keys,
      OldImage,
      NewImage,
      SequenceNumber: `1${`${i}`.padStart(24, '0')}`,
    },
    eventSourceARN: streamArn('orders'),
  });
}

/** No flag turns the analysis off, so this edits a copy of the build. */
function buildWithout(folder) {
  cpSync('dist', folder, { recursive: true });
  for (const name of readdirSync(folder).filter((one) => one.endsWith('.mjs'))) {
    const code = readFileSync(`${folder}/${name}`, 'utf8');
    writeFileSync(`${folder}/${name}`, code.replace(/samplesWrites: ?(true|!0)/g, 'samplesWrites:false'));
  }
  return `${folder}/cli.mjs`;
}

export const benchWaste = () =>
  inScratch((path) => {
    const gsis = [gsi('by-customer', 'customer'), gsi('by-status', 'status', 'KEYS_ONLY')];
    writeFileSync(path('table.json'), JSON.stringify(description('orders', { gsis })));
    const commands = [buildWithout(path('dist')), 'dist/cli.mjs'];
    for (const [records, rounds] of [
      [300_000, ROUNDS],
      [3_000_000, 1],
    ]) {
      const file = writeLines(path('updates.ndjson'), records, updateLine);
      const runs = Array.from({ length: rounds }, () =>
        commands.map((command) => replayWith(command, file, records, '--table', path('table.json'))),
      );
      const [none, savings] = runs[0].map(({ stdout }) => JSON.parse(stdout).savings);
      assert.deepEqual([none.length, new Set(savings.map(({ kind }) => kind)).size], [0, 4]);
      const [without, within] = [0, 1].map((i) => median(runs.map((run) => run[i].seconds)));
      const megabytes = [0, 1].map((i) => Math.max(...runs.map((run) => run[i].megabytes)));
      show(
        `${records.toLocaleString('en-US')} updates, median of ${rounds}`,
        `${within.toFixed(1)} s; without the analysis, ${without.toFixed(1)} s and ${megabytes[0].toFixed(0)} MB`,
      );
      check('  time against that', within / without, 'at most', 1.3, 'x');
      check('  memory', megabytes[1], 'at most', 400, ' MB');
    }
  });
