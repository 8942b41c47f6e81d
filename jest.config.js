const project = (displayName, testRegex, testPathIgnorePatterns = []) => ({
  displayName,
  roots: ['<rootDir>/test'],
  testRegex,
  testPathIgnorePatterns,
  setupFiles: ['<rootDir>/test/support/offline.ts', '<rootDir>/test/support/seed.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { target: 'es2023', parser: { syntax: 'typescript' }, experimental: { keepImportAttributes: true } } },
    ],
  },
});

const SLOWER = {
  long: '\\.long\\.test\\.ts$',
  public: '/test/public/.*\\.test\\.ts$',
  e2e: '/test/e2e/.*\\.test\\.ts$',
};

export default {
  testTimeout: 180_000,
  // Jest would leave one core free, which is half of a small machine.
  maxWorkers: '100%',
  workerIdleMemoryLimit: '2GB',
  projects: [
    project('unit', '\\.test\\.ts$', Object.values(SLOWER)),
    ...Object.entries(SLOWER).map(([name, pattern]) => project(name, pattern)),
  ],
};
