import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/hosts/**'],
    globalSetup: 'test/support/setup.ts',
    testTimeout: 60_000,
  },
});
