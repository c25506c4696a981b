import fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { described } from '../../src/model/described.ts';
import { glanceAt } from '../../src/plan/glance.ts';

const schema = v.strictObject({
  a: described(v.string(), 'Any text.'),
  b: v.string(),
  c: v.optional(v.string()),
  filled: v.optional(described(v.pipe(v.string(), v.minLength(1)), 'Some text.')),
  word: v.optional(v.literal('match')),
  flag: v.optional(v.boolean()),
});
const glance = glanceAt(schema.entries);

test('passes objects of plain texts', () => {
  expect([{ a: '', b: 'x' }, { c: 'z', b: 'y', a: 'x' }, { a: 'x', c: 'z' }, []].map(glance)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('passes nothing that the schema refuses', () => {
  const value = fc.constantFrom('', 'x', 'match', 'y', true, 1, null, []);
  const keys = [...Object.keys(schema.entries), 'other', 'constructor'];
  const input = fc.record(Object.fromEntries(keys.map((key) => [key, value])), { requiredKeys: [] });
  fc.assert(
    fc.property(input, fc.boolean(), (data, isWhole) => {
      const candidate = isWhole ? { a: 'x', b: 'y', ...data } : data;
      expect(!glance(candidate) || v.is(schema, candidate)).toBe(true);
    }),
    { seed: 5, numRuns: 5000 },
  );
});
