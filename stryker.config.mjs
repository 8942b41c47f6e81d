export default {
  // running-cost.ts is a price list, which the cost benchmark checks.
  mutate: ['shared/monitor/*.ts', '!shared/monitor/running-cost.ts', 'shared/destinations/deliver.ts'],
  testRunner: 'command',
  buildCommand: 'tsx test/mutation/bundle.ts',
  // A run is too short for the optimising compiler to pay for itself.
  commandRunner: { command: 'node --no-opt --sparkplug .build/monitor-tests.mjs' },
  ignorePatterns: ['.build', '.cache', '.serverless', 'dist', 'docs'],
  // Stryker would read tsconfig.json with TypeScript's JavaScript API, which version 7 does not have.
  tsconfigFile: 'none',
  disableTypeChecks: false,
  tempDirName: '.cache/stryker',
  reporters: ['clear-text', 'progress-append-only'],
  clearTextReporter: { logTests: false, allowColor: false },
  timeoutMS: 20_000,
  thresholds: { high: 95, low: 85, break: 85 },
};
