// Tables of every kind, for property tests: each line with its own traffic and its own way of being managed.
import fc from 'fast-check';
import { target, usage, WEEK_MINUTES } from './advice.ts';
import { gsi, info, range, series } from './builders.ts';

const SHAPES = {
  idle: () => 0,
  flat: () => 1,
  daily: (minute) => 1 - 0.7 * Math.cos((2 * Math.PI * minute) / 1440),
  spiky: (minute) => (minute % 60 === 30 ? 20 : 1),
  batch: (minute) => (minute % 1440 >= 120 && minute % 1440 < 180 ? 20 : 0.2),
};

const line = fc.record({
  shape: fc.constantFrom(...Object.keys(SHAPES)),
  level: fc.constantFrom(1, 7, 70, 300),
  units: fc.constantFrom(1, 10, 100, 334, 3000),
  managed: fc.constantFrom('fixed', 'fixed', 'tracking', 'scheduled', 'bare target'),
  isThrottling: fc.constantFrom(false, false, false, false, false, true),
  onDemandMax: fc.constantFrom(-1, -1, 20_000),
});

function targetOf({ managed, units }, index, operation) {
  const schedules = [
    { name: 'up', schedule: 'cron(0 1 * * ? *)', timeZone: 'Europe/London', min: 2 * units },
    { name: 'down', schedule: 'cron(0 4 * * ? *)', min: units, max: 4 * units },
  ];
  if (managed === 'fixed') return [];
  if (managed === 'bare target') return [target(operation, units, units, { index, policy: null })];
  return [
    target(operation, units, 4 * units, {
      index,
      ...(managed === 'scheduled' ? { isScheduled: true, schedules } : {}),
    }),
  ];
}

function tableOf({ isOnDemand, resources, sizeBytes }) {
  const names = [null, 'gsi-a', 'gsi-b'];
  const capacityOf = ([read, write]) =>
    isOnDemand
      ? { OnDemandThroughput: { MaxReadRequestUnits: read.onDemandMax, MaxWriteRequestUnits: write.onDemandMax } }
      : { ProvisionedThroughput: { ReadCapacityUnits: read.units, WriteCapacityUnits: write.units } };
  const gsis = resources.slice(1).map((lines, i) => ({ ...gsi(names[i + 1], 'a'), ...capacityOf(lines) }));
  const throttles = ({ isThrottling }, word, index) =>
    isThrottling && !isOnDemand
      ? [
          series(
            `${word}ProvisionedThroughputThrottleEvents`,
            range(WEEK_MINUTES, (minute) => (minute > WEEK_MINUTES - 20 ? 600 : null)),
            { index },
          ),
        ]
      : [];
  return {
    info: info('orders', {
      capacity: isOnDemand ? undefined : [1, 1],
      gsis,
      TableSizeBytes: sizeBytes,
      ...capacityOf(resources[0]),
    }),
    scaling: isOnDemand
      ? []
      : resources.flatMap(([read, write], i) => [
          ...targetOf(read, names[i], 'read'),
          ...targetOf(write, names[i], 'write'),
        ]),
    metrics: resources.flatMap(([read, write], i) => [
      ...usage(
        ...[read, write].map(
          ({ shape, level }) =>
            (minute) =>
              level * SHAPES[shape](minute),
        ),
        { index: names[i] },
      ),
      ...throttles(read, 'Read', names[i]),
      ...throttles(write, 'Write', names[i]),
    ]),
  };
}

/** Shrinks as its description, and is built with `tableOf`. */
export const tableSpec = fc.record({
  isOnDemand: fc.constantFrom(false, false, true),
  resources: fc.array(fc.tuple(line, line), { minLength: 1, maxLength: 3 }),
  sizeBytes: fc.constantFrom(0, 1024 ** 3),
});

export { tableOf };
