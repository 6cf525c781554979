import { defineConfig } from 'vitest/config';

const project = (name: string, test = {}) => ({
  extends: true as const,
  test: { name, include: [`tests/${name}/**/*.test.ts`], ...test },
});
const withServers = {
  isolate: false,
  setupFiles: 'tests/support/hooks.ts',
  // CI runs two suites at once on few cores, where a real server can miss a deadline. The report marks each retry.
  retry: process.env.CI ? 1 : 0,
  testTimeout: 60_000,
  hookTimeout: 600_000,
  globalSetup: 'tests/support/provide-redis.ts',
  expect: { poll: { timeout: 10_000, interval: 25 } },
};

/** The integration tests that run again with PostgreSQL as the store. With LOCKWATCH_TEST_ALL, all that can do. */
const OF_THE_STORE = ['access', 'job-history', 'lock-history', 'message-actions', 'store', 'tasks'];
const OF_THE_EMBEDDED_STORE = ['backup', 'store-faults'];

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    env: { LOCKWATCH_LOG_LEVEL: 'error' },
    maxWorkers: 2,
    projects: [
      project('unit', { setupFiles: 'tests/support/seed.ts' }),
      project('integration', withServers),
      project('postgres', {
        ...withServers,
        include: [`tests/integration/${process.env.LOCKWATCH_TEST_ALL ? '*' : `{${OF_THE_STORE}}`}.test.ts`],
        exclude: [`tests/integration/{${OF_THE_EMBEDDED_STORE}}.test.ts`],
        globalSetup: [withServers.globalSetup, 'tests/support/provide-store.ts'],
      }),
      project('interop', { ...withServers, testTimeout: 120_000 }),
      project('bench', {
        ...withServers,
        include: ['bench/*.bench.ts'],
        testTimeout: 1_800_000,
        fileParallelism: false,
        disableConsoleIntercept: true,
      }),
    ],
  },
});
