import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { reportSchema } from '../../src/report/schema.ts';
import { repo } from '../support/sandbox.ts';

const mixed = {
  files: [
    { path: 'a.txt', edits: [{ from: '1:061', replace: 'x\ny' }] },
    { path: 'b.txt', edits: [{ from: '1:fff', replace: 'z' }] },
  ],
};
const mixedRepo = () => repo({ 'a.txt': 'a\n', 'b.txt': 'b \x1b[2J\x9b\n' });

test('the JSON report fits its schema, and has ids, verdicts and what a retry needs', () => {
  const tree = mixedRepo();
  const before = tree.git('rev-parse', 'HEAD:a.txt');
  const { status, report } = tree.apply(mixed);
  expect(status).toBe(1);
  expect(v.parse(reportSchema, report)).toEqual(report);
  expect(report.files[0]).toMatchObject({
    status: 'applied',
    before,
    after: tree.git('hash-object', 'a.txt'),
    edits: [{ how: 'exact', anchors: ['1:078', '2:079'] }],
  });
  expect(report.files[1]).toMatchObject({
    status: 'rejected',
    reason: 'anchor-not-found',
    diff: '',
    edits: [{ line: 15 }],
  });
  const retry = {
    files: [
      {
        path: 'b.txt',
        base: report.files[1].before,
        edits: [{ from: report.files[1].edits[0].lines[0], replace: 'z' }],
      },
    ],
  };
  expect(tree.apply(retry).status).toBe(0);
});

test('git applies the diff of every kind of change', () => {
  const legacy = Buffer.from('cr\xe8me\ntea\n', 'latin1');
  const tree = repo({
    'legacy.txt': legacy,
    'gone.bin': '\0\x01',
    'gone.txt': 'x',
    'empty.txt': '',
    'é b.txt': 'a\n',
    'pic.bin': '\0',
    'over.txt': 'a\nb\nc\n',
    'bom.txt': '\ufeffa\n',
  });
  const { status, report } = tree.apply({
    files: [
      { path: 'legacy.txt', edits: [{ search: 'tea', replace: 'milk' }] },
      ...['gone.bin', 'gone.txt', 'empty.txt'].map((path) => ({ path, delete: true })),
      { path: 'é b.txt', move: 'new/c d.txt', edits: [{ search: 'a', replace: 'b' }] },
      { path: 'pic.bin', move: 'art.bin' },
      { path: 'over.txt', base: tree.git('rev-parse', 'HEAD:over.txt'), write: 'a\nB\nc' },
      { path: 'bom.txt', edits: [{ from: '1:061', replace: '' }] },
      { path: 'blank', write: '' },
      { path: 'fresh.txt', write: 'one\r\n' },
    ],
  });
  expect(status).toBe(0);
  tree.git('add', '-A');
  const result = tree.git('write-tree');
  tree.git('reset', '--hard');
  execFileSync('git', ['apply', '--index', '--whitespace=nowarn'], {
    cwd: tree.root,
    input: report.files.map(({ diff }) => diff).join(''),
  });
  expect(tree.git('write-tree')).toBe(result);
});

test('the terminal view has a line for each file, and no control characters', () => {
  const tree = mixedRepo();
  const { stdout } = tree.run(['apply', tree.plan(mixed)]);
  expect(stdout).toMatch(
    /^applied {3}a\.txt {2}1 edit\nrejected {2}b\.txt .*\n {2}anchor-not-found \(edit 1, .*:15\)\n/,
  );
  expect(stdout).toContain('b ␛[2J\ufffd');
  expect(stdout).not.toMatch(/[\x1b\x9b]|@@/);
  expect(stdout.endsWith('1 applied, 1 rejected\n')).toBe(true);
});

test('a dry run shows diffs and writes nothing, in colour only where that is wanted', () => {
  const tree = mixedRepo();
  const run = (env) => tree.run(['apply', tree.plan(mixed), '--dry-run'], { env }).stdout;
  expect(run({})).toContain('  -a\n  +x\n  +y\n');
  expect(run({ FORCE_COLOR: '1' })).toContain('\x1b[32m+x');
  expect(run({ FORCE_COLOR: '1', NO_COLOR: '1' })).not.toContain('\x1b');
  expect(tree.git('status', '--porcelain')).toBe('');
});

test('--report writes JSON or Markdown, and a bad name stops the run before it starts', () => {
  const tree = mixedRepo();
  for (const name of ['report.txt', 'no/such/report.json'])
    expect(tree.run(['apply', tree.plan(mixed), '--report', name]).status).toBe(2);
  expect(tree.read('a.txt')).toBe('a\n');
  for (const name of ['r.json', 'r.md']) tree.run(['apply', tree.plan(mixed), '-n', '--report', `../${name}`]);
  expect(JSON.parse(tree.read('../r.json')).counts).toEqual({ applied: 1, unchanged: 0, rejected: 1, skipped: 0 });
  expect(readFileSync(tree.path('../r.md'), 'utf8')).toContain('anchor-not-found');
});

test('an unusable plan gives status 2, and a report where JSON was asked for', () => {
  const { status, report, stderr } = mixedRepo().apply('files:\n  - path: a.txt\n    wirte: x\n');
  expect(status).toBe(2);
  expect(v.parse(reportSchema, report).error).toMatchObject({
    code: 'invalid-plan',
    problems: [{ line: 3, column: 5 }],
  });
  expect(stderr).toContain('did you mean `write`?');
});
