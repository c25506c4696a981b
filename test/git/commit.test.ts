import { expect, test } from 'vitest';
import { repo } from '../support/sandbox.ts';
import {
  abc,
  blob,
  committed,
  expectSound,
  hook,
  json,
  loud,
  miss,
  planOf,
  shout,
  statusOf,
  TEXT,
  verdicts,
} from './support.ts';

const subjects = (box) => box.git('log', '--format=%s').split('\n');

test('commits the accepted files, and leaves other work as it was', () => {
  const box = abc().write({ 'c.txt': 'staged\n', 'u.txt': 'untracked\n' });
  box.git('add', 'c.txt');
  box.write({ 'c.txt': 'unstaged\n' });
  const plan = {
    message: '# Shout $(id)\n\nBody',
    files: [shout('a.txt'), miss('b.txt'), { path: 'n/new.txt', write: 'new\n' }],
  };
  const { status, report } = box.apply(plan, '--commit');
  expect([status, report.commit, committed(box)]).toEqual([1, box.git('rev-parse', 'HEAD'), ['a.txt', 'n/new.txt']]);
  expect([box.git('log', '-1', '--format=%B'), statusOf(box), blob(box, ':c.txt')]).toEqual([
    plan.message,
    ['MM c.txt', '?? u.txt'],
    'staged\n',
  ]);
  expectSound(box);
});

test('--commit-each makes a commit for each file, and one for a move', () => {
  const box = abc();
  const { report } = box.apply(
    { message: 'Tidy', files: [shout('a.txt'), { path: 'b.txt', move: 'z.txt' }, { path: 'c.txt', delete: true }] },
    '--commit-each',
  );
  expect(report.commits.map((id) => committed(box, id))).toEqual([['a.txt'], ['b.txt', 'z.txt'], ['c.txt']]);
  expect([subjects(box), statusOf(box)]).toEqual([['Tidy (c.txt)', 'Tidy (b.txt)', 'Tidy (a.txt)', 'Snapshot'], []]);
});

test('commits many files as one pack', () => {
  const paths = Array.from({ length: 120 }, (_, at) => `d/${at}.txt`);
  const box = repo(Object.fromEntries(paths.map((path) => [path, path + TEXT])));
  expect(box.apply(planOf(...paths.map((path) => shout(path))), '--commit').status).toBe(0);
  expect([committed(box).length, subjects(box)[0], statusOf(box)]).toEqual([120, 'Edit 120 files', []]);
  expectSound(box);
});

test.each([[[]], [['--dry-run']]])("refuses files with the user's changes %j", (flags) => {
  const box = repo({ 'a.txt': TEXT, 'b.txt': TEXT, 'c.txt': TEXT, '.gitignore': 'out\n' });
  box.git('update-index', '--assume-unchanged', 'c.txt');
  box.write({ 'a.txt': loud(TEXT, 'ten'), 'b.txt': loud(TEXT, 'ten'), 'u.txt': TEXT, out: TEXT }).git('add', 'b.txt');
  const before = [box.files(), statusOf(box)];
  const plan = planOf(...['a.txt', 'b.txt', 'u.txt', 'c.txt', 'out'].map((path) => shout(path)));
  expect(verdicts(box.apply(plan, '--commit', '--allow', 'out', ...flags))).toEqual([
    ...Array(3).fill('uncommitted-changes'),
    'not-stageable',
    'not-stageable',
  ]);
  expect([box.files(), statusOf(box), subjects(box)]).toEqual([...before, ['Snapshot']]);
});

test.each([[[]], [['--dry-run']]])('fails without an identity %j', (flags) => {
  const box = abc();
  box.git('config', 'user.name', '');
  const result = box.apply(planOf(shout('a.txt')), '--commit', ...flags);
  expect([result.status, result.report.error?.code, verdicts(result), statusOf(box)]).toEqual([
    3,
    'commit-failed',
    ['skipped'],
    [],
  ]);
});

test.each(['--commit', '--commit-each'])('%s leaves everything as it was when a hook fails', (flag) => {
  const plan = planOf(shout('a.txt'), { path: 'b.txt', delete: true }, { path: 'n/new.txt', write: 'new\n' });
  const box = abc().write({ 'c.txt': 'staged\n', '.patchplan/p.json': JSON.stringify(plan) });
  box.git('add', 'c.txt');
  hook(box, 'pre-commit', 'git diff --cached --name-only | grep -q new || exit 0; echo no new files; exit 1');
  const before = [box.files(), statusOf(box), subjects(box)];
  const result = json(box, ['apply', flag]);
  expect([result.status, verdicts(result)]).toEqual([3, ['skipped', 'skipped', 'skipped']]);
  expect(result.report.error).toEqual({ code: 'commit-failed', message: expect.stringContaining('no new files') });
  expect([box.files(), statusOf(box), subjects(box)]).toEqual(before);
  expectSound(box);
});

test('taking back its commits keeps one that the user made during the check', () => {
  const box = abc();
  hook(box, 'commit-msg', '! grep -q b.txt "$1"');
  const { status } = box.apply(
    planOf(shout('a.txt'), shout('b.txt')),
    '--commit-each',
    '--check',
    'git commit -q --allow-empty -m Mine',
  );
  expect([status, subjects(box), statusOf(box)]).toEqual([3, ['Mine', 'Snapshot'], []]);
});

test.each([false, true])('what a hook stages is committed and the index agrees (other staged work: %s)', (other) => {
  const box = abc();
  if (other) box.write({ 'c.txt': 'staged\n' }).git('add', 'c.txt');
  hook(box, 'pre-commit', 'echo formatted >> a.txt; echo made > made.txt; git add a.txt made.txt');
  expect(box.apply(planOf(shout('a.txt')), '--commit').status).toBe(0);
  expect([committed(box), blob(box, 'HEAD:a.txt')]).toEqual([
    ['a.txt', 'made.txt'],
    `${loud(TEXT, 'three')}formatted\n`,
  ]);
  expect(statusOf(box)).toEqual(other ? ['M  c.txt'] : []);
});

test.each(['untracked', 'staged', 'committed'])('an inbox plan that is %s leaves with the commit', (state) => {
  const box = abc().write({ '.patchplan/p.json': JSON.stringify(planOf(shout('a.txt'), shout('b.txt'))) });
  if (state === 'committed') box.commit();
  if (state === 'staged') box.git('add', '-A');
  expect(json(box, ['apply', '--commit-each']).report.removedPlans).toEqual(['.patchplan/p.json']);
  expect([committed(box), statusOf(box)]).toEqual([
    state === 'committed' ? ['.patchplan/p.json', 'b.txt'] : ['b.txt'],
    [],
  ]);
});

test('a staged plan that is partly rejected stays in the inbox and out of the commit', () => {
  const box = abc().write({ '.patchplan/p.json': JSON.stringify(planOf(shout('a.txt'), miss('b.txt'))) });
  box.git('add', '-A');
  expect(json(box, ['apply', '--commit']).status).toBe(1);
  expect([committed(box), statusOf(box)]).toEqual([['a.txt'], ['A  .patchplan/p.json']]);
});

test('a plan that is rewritten during the run stays in the inbox', () => {
  const box = abc().write({ '.patchplan/p.json': JSON.stringify(planOf(shout('a.txt'))) });
  const { status, report } = json(box, ['apply', '--check', 'git log >> .patchplan/p.json']);
  expect([status, report.removedPlans, box.has('.patchplan/p.json')]).toEqual([0, undefined, true]);
});

test("a corrected plan's commit includes what its first run wrote", () => {
  const box = repo({ 'a.txt': TEXT, 'b.txt': TEXT, 'c.txt': 'c\n', 'd.txt': 'd\n' });
  const sound = [
    shout('a.txt'),
    { path: 'c.txt', delete: true },
    { path: 'd.txt', move: 'e.txt' },
    { path: 'n.txt', write: 'n\n' },
  ];
  expect(box.apply(planOf(...sound, miss('b.txt'))).status).toBe(1);
  const result = box.apply(planOf(...sound, shout('b.txt')), '--commit');
  expect(verdicts(result)).toEqual([...Array(4).fill('unchanged'), 'applied']);
  expect([committed(box), statusOf(box)]).toEqual([['a.txt', 'b.txt', 'c.txt', 'd.txt', 'e.txt', 'n.txt'], []]);
});

test('it does not include a file that the user has changed since', () => {
  const box = abc();
  box.apply(planOf(shout('a.txt')));
  box.write({ 'a.txt': loud(TEXT, 'three', 'ten') });
  expect(verdicts(box.apply(planOf(shout('a.txt'), shout('b.txt')), '--commit'))).toEqual([
    'uncommitted-changes',
    'applied',
  ]);
  expect(committed(box)).toEqual(['b.txt']);
});

test('a file that one plan wrote before and the next one edits gets one commit', () => {
  const box = abc();
  const [first, second] = [box.plan(planOf(shout('a.txt'))), box.plan(planOf(shout('a.txt', 'ten'), shout('b.txt')))];
  box.run(['apply', first]);
  expect(json(box, ['apply', first, second, '--commit-each']).report.commits).toHaveLength(2);
  expect([blob(box, 'HEAD:a.txt'), statusOf(box)]).toEqual([loud(TEXT, 'three', 'ten'), []]);
});
