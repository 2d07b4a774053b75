import { availableParallelism } from 'node:os';

const shared = {
  testEnvironment: 'node',
  testEnvironmentOptions: { customExportConditions: ['@geminga/source', 'node', 'node-addons'] },
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript' },
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  modulePathIgnorePatterns: ['<rootDir>/.tools', '<rootDir>/dist'],
};

export default {
  testTimeout: 60_000,
  // Many suites spend their time waiting for other processes.
  maxWorkers: Math.max(2, availableParallelism() - 1),
  // Each file leaves an async hook in its worker, and those slow every later promise down. A fresh worker has none.
  workerIdleMemoryLimit: '250MB',
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/packages/*/test/**/*.test.ts', '!**/packages/lakehouse/**'],
    },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: [
        '<rootDir>/e2e/**/*.test.ts',
        '!**/e2e/{clients,cluster,console,kubernetes,lakehouse,setup}/**',
      ],
    },
    {
      ...shared,
      displayName: 'lakehouse',
      testMatch: ['<rootDir>/{packages/lakehouse/test,e2e/lakehouse}/**/*.test.ts'],
    },
    { ...shared, displayName: 'clients', testMatch: ['<rootDir>/e2e/clients/*.test.ts'] },
    { ...shared, displayName: 'cluster', testMatch: ['<rootDir>/e2e/cluster/*.test.ts'] },
    { ...shared, displayName: 'console', testMatch: ['<rootDir>/e2e/console/*.test.ts'] },
    { ...shared, displayName: 'kubernetes', testMatch: ['<rootDir>/e2e/kubernetes/*.test.ts'] },
    { ...shared, displayName: 'setup', testMatch: ['<rootDir>/e2e/setup/*.test.ts'] },
  ],
};
