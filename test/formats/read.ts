import { expect } from 'vitest';
import { PlanError } from '../../src/model/errors.ts';
import { readAnyFormat } from '../../src/plan/formats/index.ts';

export const lines = (...parts) => `${parts.join('\n')}\n`;

/** Reads a plan. What would go to the native reader comes back as `native`. */
export const read = (text, options = {}) =>
  readAnyFormat(text, { name: 'reply', ...options }, (native, syntax) => ({
    name: 'reply',
    files: [],
    native,
    syntax,
  }));

/** The entries without their line numbers. */
export const entries = (text, options = {}) =>
  JSON.parse(JSON.stringify(read(text, options).files, (key, value) => (key === 'line' ? undefined : value)));

export function expectProblem(text, line, message, options = {}) {
  let error: unknown;
  try {
    read(text, options);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(PlanError);
  expect(error.problems).toEqual([{ line, message: expect.stringContaining(message) }]);
}

export const hunk = (search, text, rest = {}) => ({ kind: 'hunk', search, text, ...rest });

export const FENCE = '```';
export const BLOCK = '<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE';
export const DIFF = '--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n top\n-old\n+new\n end';
export const ENVELOPE = '*** Begin Patch\n*** Update File: a.py\n@@\n top\n-old\n+new\n*** End Patch';
export const SET = '<<<<SET 2:b2\nnew\nSET<<<<';
export const YAML = 'files:\n  - path: a.py\n    write: x';
export const prefixed = (prefix, text) => text.replace(/^/gm, prefix);
