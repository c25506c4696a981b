import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BLOCK, DIFF, ENVELOPE, entries, FENCE, hunk, lines, read } from './read.ts';

const root = mkdtempSync(join(tmpdir(), 'patchplan-diff-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: join(root, 'no-config'),
};
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
    cwd: root,
    env,
    encoding: 'utf8',
  });

function stage(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === null) rmSync(join(root, path));
    else writeFileSync(join(root, path), text);
  }
  git('add', '--', ...Object.keys(files));
}

const SUBJECT = 'Change every kind of file under a subject that is long enough for git to fold it';
const MARKERS = lines(BLOCK, ENVELOPE, DIFF, FENCE);
const LONG = lines(...'abcdefghijklmnop');
const hinted = { base: expect.stringMatching(/^[0-9a-f]{7,}$/), baseIsHint: true };
const EXPECTED = [
  { path: 'a/é b.txt', ...hinted, edits: [hunk('x\n', 'y\n', { offset: 0 })] },
  { path: 'b/new file', write: 'one\r\ntwo' },
  { path: 'closed', ...hinted, finalNewline: true, edits: [hunk('x\n', 'x\n', { offset: 0, eof: true })] },
  { path: 'gone', ...hinted, delete: true, expect: '-- bye\n' },
  { path: 'image', unsupported: 'a binary patch' },
  { path: 'link', unsupported: 'a symbolic link' },
  { path: 'markers', write: MARKERS, executable: true },
  { path: 'long', ...hinted, move: 'moved to', edits: [hunk('a\nb\nc\nd\n', 'b\nc\nd\n', { offset: 0 })] },
  { path: 'my script', executable: true },
  { path: 'opened', ...hinted, finalNewline: false, edits: [hunk('x\n', 'y\n', { offset: 0, eof: true })] },
  { path: 'same', move: 'same é' },
  { path: 'sub', unsupported: 'a submodule' },
  { path: 'void', write: '' },
];

beforeAll(() => {
  git('init', '-q');
  git('config', 'core.fileMode', 'false');
  stage({
    'a/é b.txt': 'x\n',
    closed: 'x',
    gone: '-- bye\n',
    long: LONG,
    'my script': 'run\n',
    opened: 'x\n',
    same: 'same\n',
  });
  git('commit', '-qm', 'Start');
  stage({
    'a/é b.txt': 'y\n',
    'b/new file': 'one\r\ntwo',
    closed: 'x\n',
    gone: null,
    image: '\0\x01',
    markers: MARKERS,
  });
  stage({ long: null, 'moved to': LONG.slice(2), opened: 'y', same: null, 'same é': 'same\n', void: '' });
  git('update-index', '--chmod=+x', 'my script', 'markers');
  git('update-index', '--add', '--cacheinfo', `120000,${git('rev-parse', ':image').trim()},link`);
  git('update-index', '--add', '--cacheinfo', `160000,${git('rev-parse', 'HEAD').trim()},sub`);
  git('commit', '-qm', `${SUBJECT}\n\n${FENCE}\n${BLOCK}`);
  git('tag', 'changed');
});

test.each([
  'diff changed~ changed',
  'diff --no-prefix changed~ changed',
  'diff --binary --full-index changed~ changed',
  '-c core.quotePath=false diff --src-prefix=i/ --dst-prefix=w/ changed~ changed',
  'show changed',
  'format-patch --stdout -1 changed',
])('reads git %s', (command) => expect(entries(git(...command.split(' ')))).toEqual(EXPECTED));

test("a mail's subject is the message", () => {
  expect(read(git('format-patch', '--stdout', '-1', 'changed')).message).toBe(SUBJECT);
});

test('reads the deletion of an empty file', () => {
  expect(entries(git('diff', 'changed', 'changed~', '--', 'void'))).toEqual([
    { path: 'void', ...hinted, delete: true, expect: '' },
  ]);
});

test('refuses a copy by name', () => {
  stage({ twin: LONG.slice(2) });
  expect(entries(git('diff', '--cached', '-C', '-C'))).toEqual([{ path: 'twin', unsupported: 'a copy' }]);
});

test('the hunks of generated diffs rebuild the new text', () => {
  const line = fc.constantFrom(
    'a',
    'b',
    'c',
    '',
    ' ',
    '- ',
    '-',
    '--',
    '-- a/x',
    '++ b/x',
    '@@ -1 +1 @@',
    FENCE,
    '\\ x',
    '2.1',
  );
  const file = fc.tuple(fc.array(line, { minLength: 1, maxLength: 30, size: 'max' }), fc.constantFrom('\n', '\n', 'z'));
  const texts = fc.sample(file, { seed: 1, numRuns: 600 }).map(([body, end]) => body.join('\n') + end);
  const version = (from) =>
    Object.fromEntries(texts.slice(from, from + 300).map((text, index) => [`many/${index}`, text]));
  const [before, after] = [version(0), version(300)];
  stage(before);
  const tree = git('write-tree').trim();
  stage(after);
  for (const context of ['-U0', '-U1', '-U3']) {
    const rebuilt = { ...before };
    for (const { path, edits, finalNewline } of read(git('diff', '--cached', context, tree)).files) {
      const old = before[path].replace(/z$/, 'z\n').split(/(?<=\n)/);
      for (const { offset, search, text } of edits.toReversed()) {
        expect(old.splice(offset, search.split('\n').length - 1, text).join('')).toBe(search);
      }
      rebuilt[path] = (finalNewline ?? before[path].endsWith('\n')) ? old.join('') : old.join('').slice(0, -1);
    }
    expect(rebuilt).toEqual(after);
  }
});
