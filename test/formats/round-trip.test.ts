import { chmodSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWindows, repo } from '../support/sandbox.ts';
import { BLOCK, ENVELOPE, FENCE, lines } from './read.ts';

const LONG = lines(...'abcdefghijklmnopqrst');

/** Commits a change, goes back, and expects the command to rebuild it from what git prints. */
function expectRoundTrip(box, args) {
  box.commit({}, 'Change');
  const [files, tree] = [box.files(), box.git('rev-parse', 'HEAD^{tree}')];
  box.git(...args, `--output=${box.root}.diff`);
  box.git('reset', '-q', '--hard', 'HEAD~');
  const { status, stdout, stderr } = box.run(['apply', `${box.root}.diff`]);
  expect(stderr + stdout).not.toContain('rejected');
  expect(status, stderr).toBe(0);
  expect(box.files()).toEqual(files);
  box.git('add', '-A');
  expect(box.git('write-tree')).toBe(tree);
}

test.each([
  'diff HEAD~ HEAD',
  'diff -U0 HEAD~ HEAD',
  'diff --no-renames --no-prefix HEAD~ HEAD',
  'show',
  'format-patch -1',
])('git %s round-trips every kind of change', (command) => {
  const box = repo({
    'é b.txt': 'x\n',
    bom: '\ufeffa\nb\n',
    closed: 'x',
    crlf: 'a\r\nb\r\nc\r\n',
    emptied: 'x\ny\n',
    filled: '',
    gone: 'bye',
    long: LONG,
    opened: 'x\n',
    same: 'same\n',
    script: 'run\n',
    unended: 'p\nq',
  });
  for (const name of ['gone', 'long', 'same']) rmSync(box.path(name));
  box.write({
    'é b.txt': 'y\n',
    bom: '\ufeffA\nb\n',
    closed: 'x\n',
    crlf: 'a\r\nB\r\nc\r\nd\r\n',
    emptied: '',
    filled: 'text',
    'new/markers': lines(BLOCK, ENVELOPE, FENCE),
    'new/no newline': 'one\r\ntwo',
    'moved/long': LONG.replace('b', 'B').replace('t\n', ''),
    opened: 'y',
    'same 2': 'same\n',
    unended: 'p\nq\nr',
  });
  if (!isWindows) for (const name of ['script', 'moved/long', 'new/markers']) chmodSync(box.path(name), 0o755);
  expectRoundTrip(box, command.split(' '));
});

test.each(['-U0', '-U1', '-U3'])('git diff %s round-trips generated files full of repeated lines', (context) => {
  const line = fc.constantFrom('a', 'b', '  a', '}', '', ' ', '-- a/x', '++ b/x', '@@ -1 +1 @@', FENCE);
  const file = fc.tuple(fc.array(line, { maxLength: 25, size: 'max' }), fc.constantFrom('\n', '\n', ''));
  const texts = fc.sample(file, { seed: 2, numRuns: 400 }).map(([body, end]) => body.join('\n') + end);
  const version = (from) => Object.fromEntries(texts.slice(from, from + 200).map((text, at) => [`f${at}`, text]));
  expectRoundTrip(repo(version(0)).write(version(200)), ['diff', context, 'HEAD~', 'HEAD']);
});
