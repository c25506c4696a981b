import { execFileSync } from 'node:child_process';
import { chmodSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { abc, json, loud, planOf, shout, statusOf, TEXT, undo, verdicts } from '../git/support.ts';
import { isWindows, repo, Sandbox } from '../support/sandbox.ts';

const writes = (...paths: string[]) => planOf(...paths.map((path) => ({ path, write: 'new\n' })));

test('paths stay inside the root and outside .git', () => {
  const box = abc();
  const outside = ['../x', 'd/../../x', '..\\x', `${box.root}-x`];
  const inGit = ['.git/x', '.GIT/x', 'd/.git/x', 'GIT~1/x', '.git./x', '.g\u200cit/x'];
  expect(verdicts(box.apply(writes(...outside, ...inGit), '--allow', '**'))).toEqual([
    ...outside.map(() => 'path-outside-root'),
    ...inGit.map(() => 'path-in-git'),
  ]);
  expect(verdicts(box.apply(planOf({ path: 'a.txt', move: '../x' }, { path: 'b.txt', move: '.git/x' })))).toEqual([
    'path-outside-root',
    'path-in-git',
  ]);
  expect([statusOf(box), box.has('../x')]).toEqual([[], false]);
});

test('the spellings of one path form one batch', () => {
  const box = abc();
  const result = box.apply(
    planOf(shout('./a.txt', 'one'), shout('d/../a.txt', 'two'), shout(box.path('a.txt'), 'ten')),
  );
  expect([verdicts(result), box.read('a.txt')]).toEqual([['applied'], loud(TEXT, 'one', 'two', 'ten')]);
});

test('protected and ignored paths need --allow, and show none of their text', () => {
  const guarded = [
    '.github/workflows/ci.yml',
    '.husky/pre-commit',
    'lefthook.yml',
    '.pre-commit-config.yaml',
    'hooks/pre-push',
  ];
  const box = repo({
    '.gitignore': '*.env\n',
    ...Object.fromEntries([...guarded, 'secret.env'].map((path) => [path, TEXT])),
  });
  box.git('config', 'core.hooksPath', 'hooks');
  const plan = planOf(...[...guarded, 'secret.env'].map((path) => shout(path)), { path: 'new.env', write: '' });
  const result = box.apply(plan, '--allow', '');
  expect(verdicts(result)).toEqual([...guarded.map(() => 'path-protected'), 'path-ignored', 'path-ignored']);
  expect(JSON.stringify(result.report) + box.run(['cat', 'secret.env']).stdout).not.toContain('four');
  expect(verdicts(box.apply(plan, '--allow', '.github', '--allow', '*.env', '--deny', 'NEW.*'))).toEqual([
    'applied',
    ...Array(4).fill('path-protected'),
    'applied',
    'path-denied',
  ]);
});

test('--deny covers any depth and the destination of a move; a tracked file is not ignored', () => {
  const box = repo({ 'a.txt': TEXT, 'd/x.lock': TEXT, 'kept.log': TEXT }).write({ '.gitignore': '*.log\n' });
  const plan = planOf(shout('d/x.lock'), { path: 'a.txt', move: 'vendor/a.txt' }, shout('kept.log'));
  expect(verdicts(box.apply(plan, '--deny', '*.lock', '--deny', 'vendor/'))).toEqual([
    'path-denied',
    'path-denied',
    'applied',
  ]);
});

test("patchplan's own state is out of reach where the root holds it", () => {
  const box = new Sandbox();
  const options = { env: { XDG_STATE_HOME: box.path('state') } };
  json(box, ['apply', box.plan(writes('a.txt'))], options);
  const journal = Object.keys(box.files()).find((path) => path.endsWith('.jsonl'));
  expect(verdicts(json(box, ['apply', box.plan(planOf({ path: journal, delete: true }))], options))).toEqual([
    'path-in-git',
  ]);
});

test('a folder is not a file, nor a file a folder', () => {
  const box = repo({ 'd/a.txt': TEXT, f: TEXT });
  expect(
    verdicts(box.apply(planOf({ path: 'd', delete: true }, ...writes('e/', '.', 'f/x', 'n', 'n/x').files))),
  ).toEqual([...Array(4).fill('not-a-file'), 'applied', 'path-collision']);
});

test('paths that differ only in case collide', () => {
  const box = new Sandbox();
  expect([verdicts(box.apply(writes('readme', 'README'))), box.files()]).toEqual([
    ['applied', 'path-collision'],
    { readme: 'new\n' },
  ]);
  const ignoresCase = box.has('README');
  expect(verdicts(box.apply(planOf({ path: 'readme', move: 'README' })))).toEqual([
    ignoresCase ? 'path-collision' : 'applied',
  ]);
  expect(Object.values(box.files())).toEqual(['new\n']);
});

describe.skipIf(isWindows)('with modes, links and FIFOs', () => {
  test('modes survive an edit, a move and undo', () => {
    const box = abc();
    const modes = (...paths: string[]) => paths.map((path) => statSync(box.path(path)).mode & 0o777);
    for (const [path, mode] of [
      ['a.txt', 0o777],
      ['b.txt', 0o400],
      ['c.txt', 0o750],
    ])
      chmodSync(box.path(path), mode);
    box.apply(planOf(shout('a.txt'), { ...shout('b.txt'), move: 'z.txt' }, { path: 'c.txt', delete: true }));
    expect(modes('a.txt', 'z.txt')).toEqual([0o777, 0o400]);
    undo(box);
    expect(modes('a.txt', 'b.txt', 'c.txt')).toEqual([0o777, 0o400, 0o750]);
  });

  test('an edit goes through a link; a delete or a move takes the link itself', () => {
    const box = abc();
    for (const name of ['a', 'b', 'c']) symlinkSync(`${name}.txt`, box.path(name));
    box.commit();
    expect(
      box.apply(planOf(shout('a'), { path: 'b', delete: true }, { path: 'c', move: 'z' }), '--commit').status,
    ).toBe(0);
    expect([box.files(), statusOf(box)]).toEqual([{ 'a.txt': loud(TEXT, 'three'), 'b.txt': TEXT, 'c.txt': TEXT }, []]);
    expect([readlinkSync(box.path('a')), box.has('b'), readlinkSync(box.path('z'))]).toEqual(['a.txt', false, 'c.txt']);
    undo(box);
    expect([readlinkSync(box.path('b')), readlinkSync(box.path('c'))]).toEqual(['b.txt', 'c.txt']);
  });

  test('a later plan cannot edit where a moved link points', () => {
    const box = abc();
    symlinkSync('a.txt', box.path('link'));
    const plans = [planOf({ path: 'link', move: 'z' }), planOf(shout('z', 'txt'))].map((plan) => box.plan(plan));
    expect([verdicts(json(box, ['apply', ...plans])), readlinkSync(box.path('z'))]).toEqual([
      ['applied', 'not-a-file'],
      'a.txt',
    ]);
  });

  test('links do not lead past the policy', () => {
    const box = repo({ '.github/ci': TEXT, 'script.sh': TEXT });
    const outside = new Sandbox().write({ 'a.txt': TEXT });
    const links = {
      file: outside.path('a.txt'),
      folder: outside.root,
      dangling: outside.path('none'),
      git: '.git',
      ci: '.github/ci',
      loop: 'loop',
      '.git/hooks/pre-push': '../../script.sh',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, box.path(name));
    expect(verdicts(box.apply(writes('file', 'folder/n', 'dangling', 'git/n', 'ci', 'script.sh', 'loop')))).toEqual([
      ...Array(3).fill('path-outside-root'),
      'path-in-git',
      'path-protected',
      'path-protected',
      'not-a-file',
    ]);
    expect(outside.files()).toEqual({ 'a.txt': TEXT });
  });

  test('a FIFO is refused without being opened', () => {
    const box = abc();
    execFileSync('mkfifo', [box.path('p'), box.path('q')]);
    expect(verdicts(box.apply(planOf(shout('p'), { path: 'a.txt', move: 'q' })))).toEqual(['not-a-file', 'not-a-file']);
  });
});
