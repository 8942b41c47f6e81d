// npm run bench [-- NAME...]
import '../support/offline.ts';
import { cpus } from 'node:os';

// Loaded only when they run, which is after the AWS settings above are in place.
const BENCHES = {
  replay: async () => (await import('./replay.ts')).benchReplay(),
  waste: async () => (await import('./waste.ts')).benchWaste(),
  advice: async () => (await import('./advice.ts')).benchAdvice(),
  compare: async () => (await import('./compare.ts')).benchCompare(),
  stack: async () => (await import('./stack.ts')).benchStack(),
  why: async () => (await import('./why.ts')).benchWhy(),
  scale: async () => (await import('./scale.ts')).benchScale(),
  faults: async () => (await import('./faults.ts')).benchFaults(),
  commands: async () => (await import('./commands.ts')).benchCommands(),
  probe: async () => (await import('./probe.ts')).benchProbe(),
  cost: async () => (await import('./cost.ts')).benchCost(),
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  await BENCHES[name]();
}
