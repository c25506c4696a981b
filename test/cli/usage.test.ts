import { expect, test } from 'vitest';
import { apply, exitStatus, PlanError, undo } from '../../src/index.ts';
import { Sandbox } from '../support/sandbox.ts';

test.each([
  [[], 'Usage:'],
  [['aply'], 'no command "aply"'],
  [['constructor'], 'no command'],
  [['apply'], 'Name a plan'],
  [['apply', 'nope.yaml'], 'no such plan'],
  [['apply', '.'], 'a folder'],
  [['apply', '-', '--dryrun'], '--dryrun'],
  [['apply', '-', '--format', 'xml'], 'must be one of'],
  [['apply', '-', '--commit'], 'needs a git repository'],
  [['cat'], 'Name a file'],
  [['grep', 'a', '-C', 'x'], 'whole number'],
  [['undo'], 'no run to undo'],
  [['replay'], 'no replay case'],
])('%j exits 2 and says why', (args, message) => {
  const tree = new Sandbox();
  const { status, stderr } = tree.run(args, { input: 'files: [{ path: a, write: x }]' });
  expect([status, tree.files()]).toEqual([2, {}]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('help and the version need no tree', () => {
  const tree = new Sandbox();
  expect(tree.run(['--version']).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(tree.run(['help', 'apply']).stdout).toContain('--all-or-nothing');
});

test('a plan can come from standard input, with the file named apart', () => {
  const tree = new Sandbox().write({ 'a.txt': 'a\n' });
  expect(tree.run(['apply', '-', '--path', 'a.txt'], { input: '[{"search": "a", "replace": "b"}]' }).status).toBe(0);
  expect(tree.read('a.txt')).toBe('b\n');
});

test.each([
  [{ search: 'k\n', nth: 1, replace: 'm\n' }, 'z\n', 'm\nk\nend\nz\n'],
  [{ search: 'k\n', all: true, replace: 'm\n' }, 'k\n', 'm\nm\nend\nm\n'],
])('run again after the file has grown, %j touches only what is new', (edit, added, expected) => {
  const tree = new Sandbox().write({ 'a.txt': 'k\nk\nend\n' });
  const plan = { files: [{ path: 'a.txt', edits: [edit] }] };
  tree.apply(plan);
  tree.write({ 'a.txt': tree.read('a.txt') + added });
  expect([tree.apply(plan).status, tree.read('a.txt')]).toEqual([0, expected]);
});

test('a different plan with the same effect on an older version is not taken for a second run', () => {
  const tree = new Sandbox().write({ 'a.txt': 'a\n\n\n\nb\n' });
  const remove = (from) => tree.apply({ files: [{ path: 'a.txt', edits: [{ from, replace: '' }] }] }).file;
  tree.run(['cat', 'a.txt']);
  expect([remove('2:000').status, remove('2:000').status, remove('3:000').reason]).toEqual([
    'applied',
    'unchanged',
    'base-ambiguous',
  ]);
});

test('the library applies data, text and files in order, and undoes them as one run', async () => {
  const tree = new Sandbox().write({ 'a.txt': 'one\n' });
  const step = (search, replace) => ({ files: [{ path: 'a.txt', edits: [{ search, replace }] }] });
  const report = await apply(
    [step('one', 'two'), JSON.stringify(step('two', 'three')), { file: tree.plan(step('three', 'four')) }],
    { cwd: tree.root },
  );
  expect([exitStatus(report), tree.read('a.txt'), report.files[0].diff]).toEqual([0, 'four\n', undefined]);
  await undo({ cwd: tree.root });
  expect(tree.read('a.txt')).toBe('one\n');
  await expect(apply({ files: [{ path: 'a.txt' }] }, { cwd: tree.root })).rejects.toThrow(PlanError);
});
