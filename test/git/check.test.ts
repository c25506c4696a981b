import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import {
  abc,
  committed,
  json,
  loud,
  miss,
  node,
  PATCHPLAN,
  planOf,
  shout,
  statusOf,
  TEXT,
  verdicts,
} from './support.ts';

test('runs once, in the root, after the writes and before the commit', () => {
  const box = abc().write({ 'sub/keep': '' });
  const args = [
    'apply',
    box.plan(planOf(shout('a.txt'), shout('b.txt'))),
    '--commit',
    '--check',
    'git diff --name-only HEAD',
  ];
  const { status, report } = json(box, args, { cwd: 'sub' });
  expect([status, report.check.passed, report.check.output]).toEqual([0, true, 'a.txt\nb.txt\n']);
  expect(committed(box)).toEqual(['a.txt', 'b.txt']);
});

test.each([
  ['in', abc],
  ['outside', () => new Sandbox().write({ 'b.txt': TEXT })],
])('a failure rolls back %s a repository', (_, make) => {
  const plan = planOf(shout('a.txt'), { path: 'b.txt', delete: true }, { path: 'x/y/z.txt', write: 'z\n' });
  const box = make().write({ 'a.txt': loud(TEXT, 'ten'), '.patchplan/p.json': JSON.stringify(plan) });
  const before = box.files();
  const result = json(box, ['apply', '--check', node("console.error('broken'); process.exit(4)")]);
  expect([result.status, result.report.check.output.trim()]).toEqual([1, 'broken']);
  expect(verdicts(result)).toEqual(['check-failed', 'check-failed', 'check-failed']);
  expect([box.files(), box.has('x'), box.run(['undo']).status]).toEqual([before, false, 2]);
});

test('a rollback spares a file that the check changed, and names it', () => {
  const box = abc();
  const check = node("fs.appendFileSync('a.txt', 'more'); process.exit(1)");
  const result = box.apply(planOf(shout('a.txt'), shout('b.txt')), '--check', check);
  expect([result.status, result.report.error.notRestored]).toEqual([3, ['a.txt']]);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual([`${loud(TEXT, 'three')}more`, TEXT]);
});

test('does not run when nothing is written', () => {
  const box = abc();
  expect(box.apply(planOf(miss('a.txt')), '--check', 'exit 1').report.check).toBeUndefined();
  box.apply(planOf(shout('a.txt')));
  const { status, report } = box.apply(
    planOf(shout('a.txt'), shout('b.txt')),
    '--dry-run',
    '--commit',
    '--check',
    'exit 1',
  );
  expect([status, report.check]).toEqual([0, undefined]);
});

test('work that is staged while it runs stays out of the commit', () => {
  const box = abc().write({ 'b.txt': 'mine\n' });
  box.apply(planOf(shout('a.txt')), '--commit', '--check', 'git add b.txt');
  expect([committed(box), statusOf(box)]).toEqual([['a.txt'], ['M  b.txt']]);
});

test('a run that it starts does not wait for the lock', () => {
  const box = abc();
  const check = `${PATCHPLAN} apply "${box.plan(planOf(shout('b.txt')))}"`;
  expect(box.apply(planOf(shout('a.txt')), '--check', check).status).toBe(0);
  expect(statusOf(box)).toEqual([' M a.txt', ' M b.txt']);
});
