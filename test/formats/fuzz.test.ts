import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlanError } from '../../src/model/errors.ts';
import { BLOCK, DIFF, ENVELOPE, FENCE, read, SET, YAML } from './read.ts';

const GIT = 'diff --git a/a.py b/a.py\nindex 1234567..89abcde 100644';
const MAIL = `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nFrom: x\nSubject: y`;
const SAMPLES = {
  'search-replace': `a.py\n${FENCE}\n${BLOCK}\n${BLOCK}\n${FENCE}`,
  codex: ENVELOPE.replace('@@', '*** Move to: b\n@@ f\n+x\n*** End of File\n*** Add File: c\n+y\n*** Update File: d'),
  diff: `${MAIL}\n\n${GIT}\n${DIFF}\n\\ No newline\n--- /dev/null\n+++ "b/\\303\\251"\n@@ -0,0 +1 @@\n+x\n-- \n2.40`,
  rho: `${SET}\n<<<<RANGE 1:02 3:83\nRANGE<<<<\n<<<<SEARCH\nx\nSEARCH<<<<\n<<<<REPLACE ALL\ny\nREPLACE<<<<`,
  yaml: `Here:\n${FENCE}yaml\n${YAML}\n${FENCE}`,
};

function expectPlanOrLocatedError(text, format) {
  const count = text.split('\n').length;
  const located = ({ line }) => line >= 1 && line <= count;
  let plan: ReturnType<typeof read>;
  try {
    plan = read(text, { path: 'a.py', format });
  } catch (error) {
    if (!(error instanceof PlanError)) throw error;
    expect(error.problems.map(located)).toEqual([true]);
    return;
  }
  expect(plan.native !== undefined || plan.files.length > 0).toBe(true);
  expect(plan.files.every((file) => file.path && located(file) && (file.edits ?? []).every(located))).toBe(true);
}

test.each(Object.entries(SAMPLES))('damaged %s gives a plan or a located error', (format, sample) => {
  const known = fc.constantFrom(...Object.values(SAMPLES).join('\n').split('\n'));
  const line = fc.oneof(
    known,
    fc.tuple(fc.constantFrom(' ', '\t', '+', '-', '\r'), known).map((parts) => parts.join('')),
    fc.tuple(known, fc.nat(20)).map(([text, length]) => text.slice(0, length)),
    fc.string({ unit: 'binary' }),
  );
  const damage = fc.array(fc.tuple(fc.nat(25), fc.nat(2), fc.array(line, { maxLength: 2 })), { maxLength: 4 });
  const property = fc.property(damage, fc.nat(600), fc.boolean(), (splices, length, forced) => {
    const parts = sample.split('\n');
    for (const [at, removed, added] of splices) parts.splice(at, removed, ...added);
    expectPlanOrLocatedError(parts.join('\n').slice(0, 600 - length), forced ? format : undefined);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

// At two megabytes, quadratic work would run far past the timeout.
const flood = (unit) => unit.repeat(2_000_000 / unit.length);
const HEADER = '--- a/a\n+++ b/a\n';

test.each([
  ['', '\n', ''],
  ['', '# x\n', ''],
  ['', '```x\n', ''],
  ['', '```\n', ''],
  ['', '```\npath: a\n```\n', ''],
  ['Some prose\n', 'path: a\n', 'more prose'],
  ['Some prose\n', '[\n', ''],
  ['Some prose\n', '{\n', ''],
  ['', `${BLOCK}\n`, ''],
  ['<<<<<<< SEARCH\n', '=======\n', '>>>>>>> REPLACE'],
  ['<<<<<<< SEARCH\n', '<<<<<<< x\n=======\n>>>>>>> y\n', '>>>>>>> REPLACE'],
  ['', `${ENVELOPE.replace('*** End', ' *** End')}\n`, ''],
  ['*** Begin Patch\n*** Update File: a\n', ' *** End Patch\n', ''],
  ['*** Begin Patch\n*** Update File: a\n', '@@ x\n', '-x\n*** End Patch'],
  ['*** Begin Patch\n', '*** Delete File: a\n', '*** End Patch'],
  ['', `${SET}\n`, ''],
  ['', `${DIFF}\n`, ''],
  ['', `${MAIL}\n`, ''],
  [`${HEADER}@@ -1,999999999 +1 @@\n`, '--- x\n+++ y\n', ''],
  [`${HEADER}@@ -1 +1 @@\n`, '\n', '-x'],
  [HEADER, '@@ -1,999999 +1,999999 @@\n-x\n', ''],
])('reads %j, then megabytes of %j', (head, unit, tail) => expectPlanOrLocatedError(head + flood(unit) + tail));

test.each([' ', 'a', 'a ', '<', '-', '=', '`', '"', '\\', 'a/', '1:', ' and ', 'cd '])(
  'reads a long line of %j',
  (unit) => {
    const long = flood(unit);
    const places = [
      '%',
      `%x\n${BLOCK}`,
      `%\n${ENVELOPE}`,
      '```%x',
      'files:%x',
      '[%x',
      'diff --git %x',
      '--- %x\n+++ b',
    ];
    const more = [
      '<<<<RANGE %x\nRANGE<<<<',
      'Binary files %x',
      'Submodule %x',
      `${HEADER}@@%x`,
      ENVELOPE.replace('@@', '@@%x'),
    ];
    for (const place of [...places, ...more]) expectPlanOrLocatedError(place.replace('%', () => long));
  },
);
