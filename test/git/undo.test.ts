import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { abc, expectSound, loud, planOf, shout, statusOf, TEXT, undo, verdicts } from './support.ts';

test.each([
  ['in', abc],
  ['outside', () => new Sandbox().write({ 'a.txt': TEXT, 'c.txt': TEXT })],
])('restores every kind of change %s a repository', (where, make) => {
  const box = make().write({ 'b.txt': loud(TEXT, 'ten'), 'u/untracked.txt': 'only copy\n' });
  const before = box.files();
  const plan = planOf(
    shout('a.txt'),
    shout('b.txt'),
    { ...shout('c.txt'), move: 'x/y/c.txt' },
    { path: 'u/untracked.txt', delete: true },
    { path: 'n.txt', write: '' },
  );
  expect(box.apply(plan).status).toBe(0);
  if (where === 'in') box.git('gc', '-q', '--prune=now');
  expect(undo(box).status).toBe(0);
  expect([box.files(), box.has('x')]).toEqual([before, false]);
});

test('goes back one run at a time, past runs that changed nothing', () => {
  const box = abc();
  for (const word of ['three', 'ten', 'ten', 'absent']) box.apply(planOf(shout('a.txt', word)));
  undo(box);
  expect(box.read('a.txt')).toBe(loud(TEXT, 'three'));
  undo(box);
  expect([box.read('a.txt'), box.run(['undo']).status]).toEqual([TEXT, 2]);
});

test('refuses a file that has changed since, and takes it once it is back', () => {
  const box = abc();
  box.apply(planOf(shout('a.txt'), shout('b.txt'), { path: 'c.txt', move: 'z.txt' }));
  box.write({ 'a.txt': 'mine\n', 'z.txt': 'mine\n' });
  const first = undo(box);
  expect([first.status, verdicts(first)]).toEqual([1, ['file-changed', 'applied', 'file-changed', 'file-changed']]);
  expect(box.files()).toEqual({ 'a.txt': 'mine\n', 'b.txt': TEXT, 'z.txt': 'mine\n' });
  box.write({ 'a.txt': loud(TEXT, 'three'), 'z.txt': TEXT });
  expect([verdicts(undo(box)), statusOf(box)]).toEqual([['applied', 'applied', 'applied'], []]);
});

test.each(['the run', 'a second run', 'the user'])('keeps a commit made by %s, and says so', (maker) => {
  const box = abc();
  const plan = planOf(shout('a.txt'), { path: 'b.txt', delete: true });
  if (maker !== 'the run') box.apply(plan);
  const head = maker === 'the user' ? box.commit() : box.apply(plan, '--commit').report.commit;
  const result = undo(box);
  expect([verdicts(result), result.report.notes]).toEqual([
    ['applied', 'applied'],
    [expect.stringContaining('stays in history')],
  ]);
  expect([box.git('rev-parse', 'HEAD'), statusOf(box), box.read('a.txt')]).toEqual([
    head,
    [' M a.txt', '?? b.txt'],
    TEXT,
  ]);
  expectSound(box);
});

test('a commit of other files is not mentioned, and does not stop it unstaging', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'ten'), 'b.txt': 'mine\n' });
  box.apply(planOf(shout('a.txt')), '--staged');
  box.git('commit', '-m', 'Mine', 'b.txt');
  expect([undo(box).report.notes, statusOf(box)]).toEqual([undefined, [' M a.txt']]);
});

test('refuses a file whose old content has left the repository', () => {
  const box = abc();
  box.commit({ 'a.txt': loud(TEXT, 'ten') });
  box.apply(planOf(shout('a.txt')));
  box.git('commit', '-qa', '--amend', '--no-edit');
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  expect([verdicts(undo(box)), statusOf(box)]).toEqual([['image-missing'], []]);
});
