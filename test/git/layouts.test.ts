import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { anchorOf, isWindows, repo, Sandbox } from '../support/sandbox.ts';
import {
  abc,
  blob,
  committed,
  expectSound,
  json,
  loud,
  planOf,
  shout,
  statusOf,
  TEXT,
  undo,
  verdicts,
} from './support.ts';

const FILES = { 'a.txt': TEXT, 'in/b.txt': TEXT, 'out/c.txt': 'c\n' };

function after(...commands: string[]) {
  const box = repo(FILES);
  for (const command of commands) box.git(...command.split(' '));
  return box;
}

function clone(origin: Sandbox, ...flags: string[]) {
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const box = new Sandbox();
  box.git('clone', '-q', ...flags, pathToFileURL(origin.root).href, '.');
  return box;
}

function withSubmodule() {
  const outer = repo({ 'top.txt': TEXT });
  outer.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repo(FILES).root, 'sub');
  outer.commit();
  return outer;
}

function converted(attributes: string, ...settings: [string, string][]) {
  const box = repo({ ...FILES, '.gitattributes': attributes });
  for (const setting of settings) box.git('config', ...setting);
  for (const path of Object.keys(FILES)) rmSync(box.path(path));
  box.git('checkout', '--', '.');
  return box;
}

const LAYOUTS = {
  'a linked worktree': () => new Sandbox(`${after('worktree add -q ../linked').root}/../linked`),
  'a submodule': () => new Sandbox(withSubmodule().path('sub')),
  'a detached HEAD': () => after('checkout -q --detach'),
  'a shallow clone': () => clone(after('commit --allow-empty -m Second'), '--depth=1'),
  'a partial clone': () => clone(after(), '--filter=blob:none'),
  'a SHA-256 repository': () => repo(FILES, '--object-format=sha256'),
  'a sparse index': () => after('sparse-checkout set --cone --sparse-index in'),
  'a split index': () => after('config core.splitIndex true', 'update-index --split-index'),
  'a version 4 index': () => after('update-index --index-version 4'),
  autocrlf: () => converted('', ['core.autocrlf', 'true']),
  'an eol attribute': () => converted('*.txt text eol=crlf\n'),
  'a clean filter': () =>
    converted(
      '*.txt filter=mark\n',
      ['filter.mark.clean', 'sed s/^smudged//'],
      ['filter.mark.smudge', 'sed s/^twelve/smudgedtwelve/'],
    ),
};

test.each(Object.entries(LAYOUTS))('commits, carries, stages and undoes in %s', (_, make) => {
  const box = make();
  const [start, base] = [box.files(), box.git('rev-parse', 'HEAD')];
  const ending = start['a.txt'].includes('\r') ? '\r\n' : '\n';
  const first = box.apply(
    planOf(
      { path: 'a.txt', edits: [{ before: anchorOf(TEXT, 1), insert: 'zero' }] },
      { path: 'in/n.txt', write: 'n\n' },
    ),
    '--commit',
  );
  expect([first.status, committed(box), blob(box, 'HEAD:a.txt'), statusOf(box)]).toEqual([
    0,
    ['a.txt', 'in/n.txt'],
    `zero\n${TEXT}`,
    [],
  ]);

  box.write({ 'in/b.txt': loud(start['in/b.txt'], 'ten') });
  const local = json(box, ['cat', 'in/b.txt']).report.files[0].base;
  box.write({ 'in/b.txt': `mine${ending}${box.read('in/b.txt')}` });
  const edits = [{ from: anchorOf(TEXT, 3), replace: 'THREE' }];
  expect(
    verdicts(
      box.apply(
        {
          base,
          files: [
            { path: 'a.txt', edits },
            { path: 'in/b.txt', base: local, edits },
          ],
        },
        '--staged',
      ),
    ),
  ).toEqual(['applied', 'applied']);
  expect([blob(box, ':a.txt'), blob(box, ':in/b.txt')]).toEqual([`zero\n${loud(TEXT, 'three')}`, loud(TEXT, 'three')]);
  expect(box.read('in/b.txt')).toBe(`mine${ending}${loud(start['in/b.txt'], 'three', 'ten')}`);

  expect([undo(box).status, undo(box).status]).toEqual([0, 0]);
  expect(box.files()).toEqual({ ...start, 'in/b.txt': `mine${ending}${loud(start['in/b.txt'], 'ten')}` });
  expectSound(box);
});

test('paths start from the root in a subfolder, with a relative GIT_DIR too', () => {
  const box = repo(FILES);
  for (const [path, env] of [
    ['a.txt', {}],
    ['in/b.txt', { GIT_DIR: '../.git', GIT_WORK_TREE: '..' }],
  ]) {
    expect(json(box, ['apply', box.plan(planOf(shout(path))), '--commit'], { cwd: 'in', env }).status).toBe(0);
    expect([committed(box), statusOf(box)]).toEqual([[path], []]);
  }
  expectSound(box);
});

test('makes the first commit, without other staged work', () => {
  const box = repo().write({ 'mine.txt': 'mine\n' });
  box.git('add', '-A');
  expect(
    box.apply(planOf({ path: 'a.txt', write: TEXT }, { path: 'b.txt', write: TEXT }), '--commit-each').report.commits,
  ).toHaveLength(2);
  expect([box.git('ls-tree', '--name-only', 'HEAD'), statusOf(box)]).toEqual(['a.txt\nb.txt', ['A  mine.txt']]);
  expectSound(box);
});

test("a submodule's file can be edited from outside it, but not committed", () => {
  const box = withSubmodule();
  expect(verdicts(box.apply(planOf(shout('sub/a.txt'), shout('top.txt')), '--commit'))).toEqual([
    'not-stageable',
    'applied',
  ]);
  expect(verdicts(box.apply(planOf(shout('sub/a.txt'), { path: 'sub/.git', delete: true })))).toEqual([
    'applied',
    'path-in-git',
  ]);
  expect([undo(box).report.notes, statusOf(box)]).toEqual([undefined, []]);
  expectSound(box);
});

test('a file outside a sparse checkout is not committed over', () => {
  const box = after('sparse-checkout set --cone --sparse-index in');
  expect(verdicts(box.apply(planOf({ path: 'out/c.txt', write: 'x\n' }), '--commit'))).toEqual(['not-stageable']);
  expect(statusOf(box)).toEqual([]);
  expectSound(box);
});

test('a partial clone fetches a base, and does without its remote', () => {
  const origin = abc();
  const base = origin.git('rev-parse', 'HEAD');
  origin.commit({ 'a.txt': `x\n${TEXT}`, 'b.txt': `y\n${TEXT}`, 'c.txt': `z\n${TEXT}` });
  origin.commit({ 'b.txt': `y\ny\n${TEXT}` });
  const box = clone(origin, '--filter=blob:none').write({ 'u.txt': `u\n${TEXT}` });
  expect(box.apply({ base, files: [shout('a.txt')] }).file.base.source).toBe('named');
  rmSync(origin.root, { recursive: true });
  const before = box.files();
  const stale = { path: 'b.txt', edits: [{ from: anchorOf(TEXT, 3), replace: 'THREE' }] };
  const result = box.apply(planOf(shout('u.txt'), stale, shout('c.txt')));
  expect([result.status, result.report.files[1].base?.source]).toEqual([0, 'history']);
  expect([undo(box).status, box.files()]).toEqual([0, before]);
  expectSound(box);
});

test.skipIf(spawnSync('ssh-keygen', ['-Y', 'sign']).error)('signs with SSH', () => {
  const box = abc();
  const key = box.path('.git/key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  box.write({ '.git/signers': `test@example.com ${box.read('.git/key.pub')}` });
  const settings = {
    'gpg.format': 'ssh',
    'user.signingKey': key,
    'commit.gpgSign': 'true',
    'gpg.ssh.allowedSignersFile': box.path('.git/signers'),
  };
  for (const setting of Object.entries(settings)) box.git('config', ...setting);
  box.apply(planOf(shout('a.txt')), '--commit');
  expect(box.git('log', '-1', '--format=%G? %s')).toBe('G Edit a.txt');
  expectSound(box);
});

test.each([
  ['index.lock', 'locked'],
  ['refs/heads/main.lock', 'commit-failed'],
])('a held %s stops a commit, and is left alone', (lock, code) => {
  const box = abc().write({ [`.git/${lock}`]: '' });
  const { status, report } = box.apply(planOf(shout('a.txt')), '--commit');
  expect([status, report.error.code, statusOf(box), box.has(`.git/${lock}`)]).toEqual([3, code, [], true]);
  expect(box.apply(planOf(shout('a.txt'))).status).toBe(0);
  rmSync(box.path(`.git/${lock}`));
  expectSound(box);
});

test('a merge in progress stops a commit, and only its conflicts stop staging', () => {
  const box = abc();
  box.git('checkout', '-qb', 'side');
  box.commit({ 'b.txt': `side\n${TEXT}` });
  box.git('checkout', '-q', 'main');
  box.commit({ 'b.txt': `main\n${TEXT}` });
  expect(() => box.git('merge', 'side')).toThrow();
  const plan = planOf(shout('a.txt'), shout('b.txt'));
  for (const flags of [[], ['--dry-run']])
    expect(box.apply(plan, '--commit', ...flags).report.error.message).toContain('merge is in progress');
  expect(statusOf(box)).toEqual(['UU b.txt']);
  expect([verdicts(box.apply(plan, '--staged')), statusOf(box)]).toEqual([
    ['applied', 'not-stageable'],
    ['M  a.txt', 'UU b.txt'],
  ]);
  expectSound(box);
});

test('odd names mean only themselves', () => {
  const names = [
    '-n',
    '[ab].txt',
    'with space.txt',
    'é/日本😀.txt',
    ...(isWindows ? [] : ['*.txt', ':(top)a.txt', 'q"uote']),
  ].sort();
  const box = repo({ 'a.txt': TEXT, ...Object.fromEntries(names.map((name) => [name, TEXT])) });
  box.write({ 'a.txt': 'mine\n' }).git('add', 'a.txt');
  const plan = planOf(...names.flatMap((name) => [shout(name), { path: `${name}2`, write: 'new\n' }]));
  expect(box.apply(plan, '--commit').status).toBe(0);
  expect([committed(box).sort(), statusOf(box)]).toEqual([
    names.flatMap((name) => [name, `${name}2`]).sort(),
    ['M  a.txt'],
  ]);
  expect(box.apply(planOf(...names.map((name) => shout(name, 'ten'))), '--staged').status).toBe(0);
  expect([undo(box).status, statusOf(box)]).toEqual([0, ['M  a.txt']]);
  expectSound(box);
});
