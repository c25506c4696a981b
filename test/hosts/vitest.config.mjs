import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    include: ['test/hosts/*.test.ts'],
    globalSetup: ['test/support/setup.ts', 'test/hosts/setup.ts'],
    testTimeout: 300_000,
  },
});
