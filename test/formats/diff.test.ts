import { expect, test } from 'vitest';
import { DIFF, entries, expectProblem, FENCE, hunk, lines, read } from './read.ts';

const diff = (...body) => lines('--- a/a.py', '+++ b/a.py', ...body);
const NO_NEWLINE = '\\ No newline at end of file';

test('entries and hunks carry their lines', () => {
  expect(read(lines('Try:', '', DIFF, '', 'Changes:', '- renamed it')).files).toEqual([
    { path: 'a.py', line: 3, edits: [hunk('top\nold\nend\n', 'top\nnew\nend\n', { offset: 0, line: 5 })] },
  ]);
});

test.each([
  ['counts too low', ['@@ -5,1 +5,1 @@', ' a', '-b', ' c'], hunk('a\nb\nc\n', 'a\nc\n', { offset: 4 })],
  ['counts too high', ['@@ -5,9 +5,9 @@', ' a', '-b', ' c'], hunk('a\nb\nc\n', 'a\nc\n', { offset: 4 })],
  ['no numbers', ['@@ ... @@', ' a', '', '-b', ''], hunk('a\n\nb\n', 'a\n\n')],
  ['no @@ line', ['-a', '+b'], hunk('a\n', 'b\n')],
  ['stripped empty context', ['@@ -1,2 +1 @@', '-a', '', '', ' '], hunk('a\n\n', '\n', { offset: 0 })],
  ['no context', ['@@ -3,0 +4 @@', '+a'], hunk('', 'a\n', { offset: 3 })],
  ['lines like a header', ['@@ -1,2 +1,2 @@', '--- x', '+++ y', ' c'], hunk('-- x\nc\n', '++ y\nc\n', { offset: 0 })],
  ['a line like a signature', ['@@ -1,2 +1 @@', ' a', '-- '], hunk('a\n- \n', 'a\n', { offset: 0 })],
  ['CRLF content', ['@@ -1 +1 @@', '-a\r', '+b\r'], hunk('a\n', 'b\n', { offset: 0 })],
  ['no newline on either side', ['@@ -1 +1 @@', '-a', NO_NEWLINE, '+b', NO_NEWLINE], hunk('a\n', 'b\n', { offset: 0 })],
])('reads a hunk with %s', (_, body, edit) => {
  expect(entries(diff(...body))).toEqual([{ path: 'a.py', edits: [edit] }]);
});

test('a count that is one too high does not swallow the next header', () => {
  const files = entries(lines('--- a/b.py', '+++ b/b.py', '@@ -1,2 +1,2 @@', '-a', '+b', DIFF));
  expect(files.map((file) => file.path)).toEqual(['b.py', 'a.py']);
});

test('a closed fence shows that a short hunk is whole', () => {
  expect(entries(lines(FENCE, diff('@@ -1,5 +1,5 @@', '-a', '+b'), FENCE))[0].edits).toEqual([
    hunk('a\n', 'b\n', { offset: 0 }),
  ]);
});

test.each([
  ['a/x y.c\t2024-01-01 10:00:00 +0000', 'b/x y.c\t2024-01-02 10:00:00 +0000', 'x y.c'],
  ['x.c  2024-01-01 10:00:00', 'x.c  2024-01-02 10:00:00', 'x.c'],
  ['a/x.c', 'a/x.c', 'a/x.c'],
  ['x.c', 'b/x.c', 'x.c'],
  ['src/x.c.orig', 'src/x.c', 'src/x.c'],
  ['app.orig/x.c', 'app/x.c', 'x.c'],
  ['old/x.c', 'new/x.c', 'x.c'],
  ['"a/\\303\\251\\t\\"100%\\\\"', '"b/\\303\\251\\t\\"100%\\\\"', 'é\t"100%\\'],
])('finds the path in %s', (before, after, path) => {
  expect(entries(lines(`--- ${before}`, `+++ ${after}`, '@@', '-a'))[0].path).toBe(path);
});

test('a bare hunk takes the path above it, or the given one', () => {
  expect(entries(lines('b.py', '```diff', '@@', '-a', FENCE))[0].path).toBe('b.py');
  expect(entries(lines('@@', '-a'), { path: 'c.py' })[0].path).toBe('c.py');
});

test.each([
  [lines('--- /dev/null', '+++ b/n', '@@ -0,0 +1,3 @@', '+a\r', '', '+b', NO_NEWLINE), { write: 'a\r\n\nb' }],
  ['--- /dev/null\r\n+++ b/n\r\n@@ -0,0 +1 @@\r\n+a\r\n', { write: 'a\n' }],
  [
    lines(
      'diff -ruN v1/n v2/n',
      '--- v1/n\t1970-01-01 00:00:00',
      '+++ v2/n\t2024-01-01 00:00:00',
      '@@ -0,0 +1 @@',
      '+a',
    ),
    { write: 'a\n' },
  ],
  [lines('--- a/n', '+++ /dev/null'), { delete: true }],
  [lines('--- a/n', '+++ b/n', '@@ -1 +1 @@', '-a\r', '+a'), { unsupported: 'a change of line endings' }],
  [lines('--- a/n', '+++ b/n', '@@ -1 +1 @@', '-\ufeffa', '+a'), { unsupported: 'the removal of a byte order mark' }],
  [lines('Binary files a/n and b/n differ'), { unsupported: 'a binary patch' }],
  [lines('Submodule n 1234567..89abcde:', '  > Fix'), { unsupported: 'a submodule' }],
  [
    lines('diff --cc n', 'index 1,2..3', '--- a/n', '+++ b/n', '@@@ -1 -1 +1 @@@', '- a', ' -b', '++c'),
    { unsupported: 'a combined diff' },
  ],
])('reads the file in %j', (text, entry) => expect(entries(text)).toEqual([{ path: 'n', ...entry }]));

test.each([
  [diff(), 1, 'cut off'],
  [diff('@@ -1,3 +1,3 @@', ' a', '-b'), 3, 'cut off'],
  [diff('@@ -1,7 +1,7 @@', ' a', ' b', ' c', '-d', '+e', ' f'), 3, 'cut off'],
  [lines(DIFF, '@@ -9,6 +9,6 @@', ' a', '-b', '+c', ' d'), 8, 'cut off'],
  [lines(DIFF, '@@ -9,6'), 8, 'no "-" or "+"'],
  [lines(DIFF, '--- a/b.py'), 8, 'no hunk'],
  [lines(DIFF, 'diff --git a/b b/b', 'index 1234567..89abcde 100644'), 8, 'cut off'],
  [lines('diff --git a/b b/b', 'new file mode 100644', 'index 0000000..89abcde'), 1, 'cut off'],
  [lines('diff --git a/b b/c', 'similarity index 100%', 'rename from b'), 1, 'rename to'],
  [diff('@@', '-a', 'def f():', '+b'), 5, 'must start with'],
  [diff('@@', '-a', '', 'def f():', '+b'), 7, 'no hunk'],
  [lines(FENCE, DIFF, '', '...', FENCE), 10, 'must start with'],
  [lines(DIFF, '', '- renamed it'), 9, 'could be prose'],
  [lines(DIFF, '', '```diff', '-a', '+b', FENCE), 10, 'no hunk'],
  [diff('@@', '+a'), 3, 'neither context'],
  [diff('@@', '+a', NO_NEWLINE, '+b'), 6, 'marks as the last'],
  [lines('--- /dev/null', '+++ b/n', '@@', ' a', '+b'), 3, 'new file'],
  [lines('--- src/x', '+++ lib/x', '@@', '-a'), 1, 'one file'],
  [lines('diff --git a/x b/x', DIFF), 1, 'one file'],
  [lines('--- "a/\\377"', '+++ "b/\\377"', '@@', '-a'), 1, 'not UTF-8'],
  [lines('@@ -1 +1 @@', '-a', '+b'), 1, '--path'],
])('refuses %j', (text, line, message) => expectProblem(text, line, message));
