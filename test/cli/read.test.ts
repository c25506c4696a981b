import { describe, expect, test } from 'vitest';
import { cat, grep } from '../../src/index.ts';
import { repo, Sandbox } from '../support/sandbox.ts';

const project = () =>
  repo({
    'src/a.js': 'a\r\nb\r\nc\r\nd\r\na\r\n',
    'src/b.md': 'A.b\n',
    '.gitignore': '*.log\n',
    'pic.bin': 'a\0',
    '.github/ci.yml': 'a\n',
  }).write({ 'secret.log': 'a\n', 'new.txt': 'a\n' });
const headers = (stdout: string) => [...stdout.matchAll(/^== (\S+)/gm)].map((match) => match[1]);

describe('cat', () => {
  test('shows anchored lines under the path from the root and the base', () => {
    const tree = project();
    const base = tree.git('rev-parse', '--short=12', 'HEAD:src/a.js');
    expect(tree.run(['cat', 'a.js', '--from', '2:062', '--to', '3'], { cwd: 'src' }).stdout).toBe(
      `== src/a.js  base: ${base}\n2:062│ b\n3:063│ c\n`,
    );
    expect(JSON.parse(tree.run(['cat', 'src/a.js', '--to', '1', '--json']).stdout)).toEqual({
      files: [{ path: 'src/a.js', base, lines: { '1:061': 'a' } }],
    });
  });

  test('says when an anchor is stale', () => {
    expect(project().run(['cat', 'src/a.js', '--from', '5:fff']).stdout).toMatch(/stale.*\n5:061│ a\n$/);
  });

  test('names each file that it will not show, and shows the rest', () => {
    const { status, stdout, stderr } = project().run([
      'cat',
      'secret.log',
      'nope',
      'pic.bin',
      'src',
      '../x',
      'src/b.md',
    ]);
    expect([status, headers(stdout)]).toEqual([1, ['src/b.md']]);
    expect(stderr.match(/(?<=: )[a-z]+-[a-z-]+(?=:)/g)).toEqual([
      'path-ignored',
      'file-missing',
      'binary-file',
      'not-a-file',
      'path-outside-root',
    ]);
  });

  test('a line shown with its control characters neutralised is still an anchor', () => {
    const tree = repo({ 'a.txt': 'red \x1b[31m\x85 text\n' });
    const shown = tree.run(['cat', 'a.txt']).stdout.split('\n')[1];
    expect(shown).not.toContain('\x1b');
    expect(tree.apply({ files: [{ path: 'a.txt', edits: [{ from: shown, replace: 'plain' }] }] }).status).toBe(0);
  });
});

describe('grep', () => {
  test('skips ignored, protected and binary files', () => {
    const tree = project();
    expect(headers(tree.run(['grep', '^a']).stdout)).toEqual(['new.txt', 'src/a.js']);
    expect(headers(tree.run(['grep', '^a', '.github', 'secret.log', '--allow', '**']).stdout)).toEqual([
      'secret.log',
      '.github/ci.yml',
    ]);
  });

  test('shows windows of context', () => {
    expect(project().run(['grep', 'a$', '-A', '1', 'src']).stdout.split('\n').slice(1)).toEqual([
      '-- range 1-2 --',
      '1:061│ a',
      '2:062│ b',
      '-- range 5-5 --',
      '5:061│ a',
      '',
    ]);
  });

  test('takes fixed text, any case, globs and the current folder', () => {
    const tree = project();
    expect(headers(tree.run(['grep', '-F', '-i', 'a.B']).stdout)).toEqual(['src/b.md']);
    expect(headers(tree.run(['grep', '-i', 'a', '-g', '*.js', '-g', '*.txt', '-g', '!new.*']).stdout)).toEqual([
      'src/a.js',
    ]);
    expect(headers(tree.run(['grep', '^a'], { cwd: 'src' }).stdout)).toEqual(['src/a.js']);
  });

  test('exits 1 with no hit, and 2 for a bad pattern', () => {
    const tree = project();
    expect(tree.run(['grep', 'zzz']).status).toBe(1);
    expect(tree.run(['grep', 'f('])).toMatchObject({ status: 2, stderr: expect.stringContaining('-F') });
  });
});

test('the library reads and searches a folder outside any repository', async () => {
  const { root } = new Sandbox().write({ 'd/a.txt': 'a\nb\n' });
  expect((await cat('d/a.txt', { cwd: root })).files).toMatchObject([
    { local: true, lines: { '1:061': 'a', '2:062': 'b' } },
  ]);
  expect((await grep('b', [], { cwd: root })).files[0].lines).toEqual({ '2:062': 'b' });
});
