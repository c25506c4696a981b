import { expect, test } from 'vitest';
import { ENVELOPE, entries, expectProblem, hunk, lines, prefixed, read } from './read.ts';

const patch = (...body) => lines('*** Begin Patch', ...body, '*** End Patch');
const update = (...body) => patch('*** Update File: a.py', ...body);

test('reads each kind of section, with its lines', () => {
  const text = patch(
    '*** Environment ID: local',
    '*** Add File: docs/a b.md',
    '+one',
    '',
    '+two',
    '',
    '  *** Add File: empty',
    '*** Delete File: gone.txt',
    '*** Update File: a.py',
    '*** Move to: b.py',
    '@@',
    '-x',
    '*** Update File: c.py',
    '*** Move to: d.py',
  );
  expect(read(text).files).toEqual([
    { path: 'docs/a b.md', line: 3, write: 'one\n\ntwo\n' },
    { path: 'empty', line: 8, write: '' },
    { path: 'gone.txt', line: 9, delete: true },
    { path: 'a.py', line: 10, move: 'b.py', finalNewline: true, edits: [hunk('x\n', '', { line: 12 })] },
    { path: 'c.py', line: 14, move: 'd.py' },
  ]);
});

test.each([
  ['no first @@', ['-x', '+y', '@@', '+z'], [hunk('x\n', 'y\n'), hunk('', 'z\n')]],
  [
    'stacked landmarks',
    ['@@ class A:', '@@   def f():', '-x'],
    [hunk('x\n', '', { landmarks: ['class A:', '  def f():'] })],
  ],
  ['line numbers', ['@@ -4,2 +4,1 @@ def f():', '-x'], [hunk('x\n', '', { offset: 3 })]],
  ['an elided header', ['@@ ... @@', '-x'], [hunk('x\n', '')]],
  ['the end of the file', ['@@', ' x', '+y', '*** End of File', ''], [hunk('x\n', 'x\ny\n', { eof: true })]],
  ['empty lines', ['', '@@', ' x', '', '+y', '', ''], [hunk('x\n\n', 'x\n\ny\n')]],
  ['markers as context', ['@@', prefixed(' ', ENVELOPE), '+y'], [hunk(`${ENVELOPE}\n`, `${ENVELOPE}\ny\n`)]],
])('reads a chunk with %s', (_, body, edits) => {
  expect(entries(update(...body))).toEqual([{ path: 'a.py', edits, finalNewline: true }]);
});

test.each([
  lines("apply_patch <<'EOF'", ENVELOPE, 'EOF'),
  lines(` ${ENVELOPE.replace('*** End Patch', '  *** End Patch ')}`, '', 'That is all.'),
  lines('- Run:', prefixed('  ', `~~~sh\n${ENVELOPE}\n~~~`)),
])('reads the envelope in %j', (text) => expect(entries(text)).toEqual(entries(ENVELOPE)));

test('paths are relative to the folder that the command enters', () => {
  expect(entries(lines("cd 'my app' && apply_patch <<'EOF'", ENVELOPE, 'EOF'))[0].path).toBe('my app/a.py');
});

test.each([
  [patch(), 1, 'names no file'],
  [update(), 2, 'changes nothing'],
  [update('@@', ' x'), 2, 'changes nothing'],
  [update('@@', '-x', '@@ f'), 5, 'no lines'],
  [update('@@', '-x', 'y'), 5, 'must start with'],
  [patch('*** Copy File: a'), 2, 'expected'],
  [patch('*** Add File: a', 'x'), 3, 'expected'],
  [patch('*** Add File:'), 2, 'names no file'],
  [lines('*** Begin Patch', '*** Add File: a', '+x'), 1, 'cut off'],
  [lines('*** Begin Patch', '*** Add File: a', '+x', ENVELOPE), 1, 'cut off'],
  [lines(ENVELOPE, '*** Delete File: b'), 8, 'opening marker'],
])('refuses %j', (text, line, message) => expectProblem(text, line, message));
