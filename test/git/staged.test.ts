import { copyFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repo, Sandbox } from '../support/sandbox.ts';
import {
  abc,
  blob,
  expectSound,
  hook,
  json,
  loud,
  miss,
  PATCHPLAN,
  planOf,
  shout,
  statusOf,
  TEXT,
  undo,
  verdicts,
} from './support.ts';

test('stages edits, writes, deletes and moves, and undo unstages them', () => {
  const box = abc();
  const plan = planOf(
    shout('a.txt'),
    { path: 'b.txt', delete: true },
    { path: 'c.txt', move: 'd/c.txt' },
    { path: 'new.txt', write: 'new\n' },
  );
  expect(box.apply(plan, '--staged').status).toBe(0);
  expect(box.git('status', '--porcelain', '--no-renames')).toBe('M  a.txt\nD  b.txt\nD  c.txt\nA  d/c.txt\nA  new.txt');
  expect(undo(box).status).toBe(0);
  expect(statusOf(box)).toEqual([]);
  expectSound(box);
});

test.each([
  ['\n', 'false'],
  ['\r\n', 'true'],
])('leaves unstaged work unstaged, with %j endings', (ending, autocrlf) => {
  const box = abc();
  const inWork = (text: string) => `added\n${loud(text, 'ten')}`.replaceAll('\n', ending);
  box.git('config', 'core.autocrlf', autocrlf);
  box.write({ 'a.txt': loud(TEXT, 'six') }).git('add', 'a.txt');
  box.write({ 'a.txt': inWork(loud(TEXT, 'six')) });
  expect(verdicts(box.apply(planOf(shout('a.txt')), '--staged'))).toEqual(['applied']);
  expect(blob(box, ':a.txt')).toBe(loud(TEXT, 'three', 'six'));
  expect(box.read('a.txt')).toBe(inWork(loud(TEXT, 'three', 'six')));
  box.git('gc', '-q', '--prune=now');
  expect(undo(box).status).toBe(0);
  expect([blob(box, ':a.txt'), box.read('a.txt')]).toEqual([loud(TEXT, 'six'), inWork(loud(TEXT, 'six'))]);
  expectSound(box);
});

test('a move takes unstaged work along', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'ten') });
  expect(box.apply(planOf({ ...shout('a.txt'), move: 'z.txt' }), '--staged').status).toBe(0);
  expect([blob(box, ':z.txt'), box.read('z.txt')]).toEqual([loud(TEXT, 'three'), loud(TEXT, 'three', 'ten')]);
  expect(box.git('ls-files')).toBe('b.txt\nc.txt\nz.txt');
});

test('refuses what collides with unstaged work, and untracked files', () => {
  const box = abc().write({ 'a.txt': TEXT.replace('three', 'mine'), 'b.txt': 'mine\n', 'u.txt': TEXT, 'v.txt': TEXT });
  rmSync(box.path('c.txt'));
  const before = [box.files(), statusOf(box)];
  const plan = planOf(shout('a.txt'), { path: 'b.txt', delete: true }, shout('c.txt'), shout('u.txt'), {
    path: 'v.txt',
    write: 'x',
  });
  expect(verdicts(box.apply(plan, '--staged'))).toEqual([
    'conflict',
    'conflict',
    'conflict',
    'not-stageable',
    'conflict',
  ]);
  expect([box.files(), statusOf(box)]).toEqual(before);
});

test('stages an edit that the working tree holds already, and undo reports it', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'three', 'ten') });
  expect(verdicts(box.apply(planOf(shout('a.txt')), '--staged'))).toEqual(['applied']);
  expect(blob(box, ':a.txt')).toBe(loud(TEXT, 'three'));
  expect(verdicts(undo(box))).toEqual(['applied']);
  expect([blob(box, ':a.txt'), box.read('a.txt')]).toEqual([TEXT, loud(TEXT, 'three', 'ten')]);
});

test('a second run changes nothing', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'ten') });
  const plan = planOf({ path: 'a.txt', edits: [{ search: 'two\n', replace: 'two\nand a half\n' }] });
  box.apply(plan, '--staged');
  const before = [box.files(), blob(box, ':a.txt')];
  expect(verdicts(box.apply(plan, '--staged'))).toEqual(['unchanged']);
  expect([box.files(), blob(box, ':a.txt')]).toEqual(before);
});

test('honours GIT_INDEX_FILE, and undo does not mistake another index for it', () => {
  const box = abc();
  copyFileSync(box.path('.git/index'), box.path('.git/other'));
  const env = { GIT_INDEX_FILE: '.git/other' };
  expect(box.run(['apply', box.plan(planOf(shout('a.txt'))), '--staged'], { env }).status).toBe(0);
  expect(statusOf(box)).toEqual([' M a.txt']);
  copyFileSync(box.path('.git/other'), box.path('.git/index'));
  expect(statusOf(box)).toEqual(['M  a.txt']);
  expect(undo(box).report.notes).toEqual([expect.stringContaining('index is left')]);
  expect(statusOf(box)).toEqual(['MM a.txt']);
});

test.each([[[]], [['-a']]])('works inside a pre-commit hook of git commit %j', (flags) => {
  const box = abc().write({ 'b.txt': 'mine\n' });
  box.git('add', 'b.txt');
  hook(box, 'pre-commit', `${PATCHPLAN} apply --staged '${box.plan(planOf(shout('a.txt')))}'`);
  box.git('commit', '-m', 'Mine', ...flags);
  expect([blob(box, 'HEAD:a.txt'), statusOf(box)]).toEqual([loud(TEXT, 'three'), []]);
  expect(undo(box).report.notes).toEqual([expect.stringContaining('stays in history')]);
  expect(statusOf(box)).toEqual([' M a.txt']);
  expectSound(box);
});

test.each(['untracked', 'staged', 'staged as a draft', 'committed'])('removes an inbox plan that is %s', (state) => {
  const box = abc();
  const plan = { '.patchplan/p.json': JSON.stringify(planOf(shout('a.txt'))) };
  box.write(state === 'staged as a draft' ? { '.patchplan/p.json': '{}' } : plan);
  if (state === 'committed') box.commit();
  else if (state !== 'untracked') box.git('add', '-A');
  const before = [box.write(plan).files(), statusOf(box)];
  expect(json(box, ['apply', '--staged']).report.removedPlans).toEqual(['.patchplan/p.json']);
  expect(statusOf(box)).toEqual([...(state === 'committed' ? ['D  .patchplan/p.json'] : []), 'M  a.txt']);
  undo(box);
  expect([box.files(), statusOf(box)]).toEqual(before);
});

test('all or nothing, and a failed check, leave the index alone', () => {
  const box = abc();
  expect(verdicts(box.apply(planOf(shout('a.txt'), miss('b.txt')), '--staged', '--all-or-nothing'))).toEqual([
    'skipped',
    'no-match',
  ]);
  expect(verdicts(box.apply(planOf(shout('a.txt')), '--staged', '--check', 'exit 1'))).toEqual(['check-failed']);
  expect(statusOf(box)).toEqual([]);
});

test('needs a repository, and excludes --commit', () => {
  const plan = planOf({ path: 'a.txt', write: 'a\n' });
  expect(new Sandbox().apply(plan, '--staged').status).toBe(2);
  expect(repo().apply(plan, '--staged', '--commit').status).toBe(2);
});
