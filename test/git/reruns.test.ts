import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { anchorOf, isWindows, repo } from '../support/sandbox.ts';
import { abc, json, planOf, shout, statusOf, TEXT, verdicts } from './support.ts';

const TWINS = 'def f():\n    a()\n    b()\n\ndef g():\n    a()\n    b()\n';
const IN_G = '--- a/m.py\n+++ b/m.py\n@@ -6,2 +6,2 @@ def g():\n-    a()\n+    z()\n     b()\n';
const replacing = (search, replace) => planOf({ path: 'a.txt', edits: [{ search, replace }] });

test("a hunk's line number is not believed against its heading", () => {
  expect(verdicts(repo({ 'm.py': `\n\n\n\n${TWINS}` }).apply(IN_G))).toEqual(['multiple-matches']);
});

test("a hunk's line number chooses no twin in a file that is known not to be the diff's", () => {
  const inG = IN_G.replace(' def g():', '');
  const box = repo({ 'm.py': `\n\n\n\n${TWINS}` });
  const fromElsewhere = (diff) => `diff --git a/m.py b/m.py\nindex 1234567..89abcde 100644\n${diff}`;
  expect(verdicts(box.apply(fromElsewhere(inG)))).toEqual(['multiple-matches']);
  expect(verdicts(box.apply(fromElsewhere(inG.replace('-6,2 +6,2 @@', '-5,3 +5,3 @@\n def g():'))))).toEqual([
    'applied',
  ]);
  expect(box.read('m.py')).toBe(`\n\n\n\n${TWINS.replace('g():\n    a', 'g():\n    z')}`);
});

test.each([
  ['a hunk with a twin', IN_G],
  ['an appended hunk', '*** Begin Patch\n*** Update File: m.py\n@@\n+end()\n*** End Patch\n'],
])('%s is not made again after the file has grown', (_, plan) => {
  const box = repo({ 'm.py': TWINS });
  expect(box.apply(plan).status).toBe(0);
  const grown = `${box.read('m.py')}# more\n`;
  box.write({ 'm.py': grown }).apply(plan);
  expect(box.read('m.py')).toBe(grown);
});

test.each([true, false])('an insert that has been reworded is not made again (base named: %s)', (named) => {
  const box = abc();
  const base = named ? box.git('rev-parse', 'HEAD:a.txt') : undefined;
  const plan = planOf({ path: 'a.txt', base, edits: [{ after: anchorOf(TEXT, 2), insert: 'draft' }] });
  box.apply(plan);
  box.write({ 'a.txt': box.read('a.txt').replace('draft', 'final') });
  expect(verdicts(box.apply(plan))).toEqual([named ? 'conflict' : 'base-ambiguous']);
});

test('plans that built on each other are not made again after the file has grown, nor committed apart', () => {
  const box = abc();
  const plans = [box.plan(replacing('two\n', 'two\nx\n')), box.plan(replacing('x\nthree', 'y\nthree'))];
  expect(json(box, ['apply', ...plans]).status).toBe(0);
  expect(verdicts(json(box, ['apply', plans[0], '--commit']))).toEqual(['uncommitted-changes']);
  box.write({ 'a.txt': `${box.read('a.txt')}more\n` });
  expect(verdicts(json(box, ['apply', ...plans]))).toEqual(['already-applied', 'already-applied']);
  box.git('checkout', '.');
  expect(verdicts(json(box, ['apply', ...plans]))).toEqual(['applied', 'applied']);
});

test('a delete spares a file that is new since its first run, or changed since its plan was committed', () => {
  const box = abc();
  const remove = (path) => planOf({ path, delete: true });
  box.apply(remove('b.txt'));
  expect(verdicts(box.write({ 'b.txt': 'mine\n' }).apply(remove('b.txt')))).toEqual(['conflict']);
  box.commit({ '.patchplan/p.json': JSON.stringify(remove('c.txt')) });
  box.commit({ 'c.txt': 'newer\n' });
  expect(verdicts(json(box, ['apply']))).toEqual(['conflict']);
});

test.skipIf(isWindows)("a commit of an earlier run takes the plan's change of mode, and not the user's", () => {
  const box = abc();
  const executable = 'diff --git a/b.txt b/b.txt\nold mode 100644\nnew mode 100755\n';
  box.apply(executable);
  expect([box.apply(executable, '--commit').status, statusOf(box)]).toEqual([0, []]);
  box.apply(planOf(shout('a.txt')));
  chmodSync(box.path('a.txt'), 0o755);
  expect(verdicts(box.apply(planOf(shout('a.txt')), '--commit'))).toEqual(['uncommitted-changes']);
});

test("another file's blob, named as a base, is not shown", () => {
  const box = repo({ 'a.txt': TEXT, 'secrets/key': 'KEY=sesame\n' });
  const base = box.git('rev-parse', 'HEAD:secrets/key');
  const edits = [
    { from: '1:000', replace: '' },
    { search: 'KEY', replace: '' },
  ];
  const { status, report } = box.apply(planOf({ path: 'a.txt', base, edits }), '--deny', 'secrets');
  expect(status).toBe(1);
  expect(JSON.stringify(report)).not.toContain('sesame');
});

test('the report never replaces a plan or an edited file', () => {
  const box = repo({ 'data.json': '[1]\n' });
  const plan = box.plan(planOf({ path: 'data.json', edits: [{ search: '1', replace: '2' }] }));
  for (const file of [plan, 'data.json']) expect(box.run(['apply', plan, '--report', file]).status).toBe(2);
  expect([statusOf(box), box.run(['apply', plan]).status]).toEqual([[], 0]);
});

test('a series of commits to one file applies as one batch', () => {
  const box = abc();
  box.commit({ 'a.txt': TEXT.replace('one', 'ONE') });
  box.commit({ 'a.txt': box.read('a.txt').replace('twelve', 'TWELVE') });
  const [series, expected] = [`${box.git('format-patch', '-2', '--stdout')}\n`, box.read('a.txt')];
  box.git('reset', '--hard', 'HEAD~2');
  expect([box.apply(series).status, box.read('a.txt')]).toEqual([0, expected]);
});

test.each(['[src/k.js](src/k.js)', "'src/k.js'", '_src/k.js_'])('the path %s loses its decoration', (line) => {
  const box = abc();
  expect(box.apply(`${line}\n<<<<<<< SEARCH\n=======\nk\n>>>>>>> REPLACE\n`).file.path).toBe('src/k.js');
});
