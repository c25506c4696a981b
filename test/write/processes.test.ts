import { expect, test, vi } from 'vitest';
import { abc, expectSound, hook, loud, node, planOf, shout, statusOf, TEXT } from '../git/support.ts';
import { isWindows } from '../support/sandbox.ts';

const WORDS = ['one', 'two', 'three', 'four', 'five', 'six'];
const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });

test.each([[[]], [['--commit']]])('racing runs take turns and lose no edit %j', async (flags) => {
  const box = abc();
  const runs = WORDS.map(
    (word) => box.start(['apply', box.plan(planOf(shout('a.txt', word), shout('b.txt', word))), ...flags]).done,
  );
  expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(WORDS.map(() => 0));
  expect(box.files()).toEqual({ 'a.txt': loud(TEXT, ...WORDS), 'b.txt': loud(TEXT, ...WORDS), 'c.txt': TEXT });
  expect(box.git('rev-list', '--count', 'HEAD')).toBe(flags.length > 0 ? '7' : '1');
  expectSound(box);
});

test('a waiting run says so, and takes over when the holder is killed', async () => {
  const box = abc();
  const check = node("fs.writeFileSync('.git/started', ''); setInterval(() => console.log('still here'), 20)");
  const holder = box.start(['apply', box.plan(planOf(shout('a.txt'))), '--check', check]);
  await until(() => box.has('.git/started'));
  const waiter = box.start(['apply', box.plan(planOf(shout('b.txt')))]);
  await new Promise((resolve) => waiter.child.stderr.once('data', resolve));
  holder.child.kill('SIGKILL');
  expect(await waiter.done).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`process ${holder.child.pid}`),
    stdout: expect.stringContaining('rolled back'),
  });
  expect(statusOf(box)).toEqual([' M b.txt']);
});

test.skipIf(isWindows).each(['check', 'pre-commit', 'post-commit'])(
  'SIGINT during a %s rolls back at once',
  async (stage) => {
    const box = abc();
    const stall = 'touch .git/started; while echo waiting; do sleep 0.05; done';
    if (stage !== 'check') hook(box, stage, stall);
    const run = box.start([
      'apply',
      box.plan(planOf(shout('a.txt'))),
      '--json',
      '--commit',
      ...(stage === 'check' ? ['--check', stall] : []),
    ]);
    await until(() => box.has('.git/started'));
    run.child.kill('SIGINT');
    const { status, stdout } = await run.done;
    expect([status, JSON.parse(stdout).error.code]).toEqual([3, 'interrupted']);
    expect([statusOf(box), box.git('rev-list', '--count', 'HEAD'), box.has('.git/index.lock')]).toEqual([
      [],
      '1',
      false,
    ]);
    expectSound(box);
  },
);

test('a closed pipe costs only the report', async () => {
  const box = abc();
  const run = box.start(['apply', box.plan(planOf(shout('a.txt'))), '--diff']);
  run.child.stdout.destroy();
  expect(await run.done).toMatchObject({ status: 0, stderr: '' });
  expect(statusOf(box)).toEqual([' M a.txt']);
});
