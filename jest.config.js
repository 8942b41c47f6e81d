const project = (displayName, roots, testPathIgnorePatterns = []) => ({
  displayName,
  roots,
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

export default {
  testTimeout: 180_000,
  projects: [
    project('unit', ['<rootDir>/test'], ['<rootDir>/test/e2e/', '<rootDir>/test/public/']),
    project('public', ['<rootDir>/test/public']),
    project('e2e', ['<rootDir>/test/e2e']),
  ],
};
