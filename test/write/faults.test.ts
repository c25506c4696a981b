import { cpSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  abc,
  expectSound,
  inject,
  json,
  loud,
  planOf,
  shout,
  statusOf,
  TEXT,
  trace,
  undo,
  verdicts,
} from '../git/support.ts';
import { isWindows, repo, Sandbox } from '../support/sandbox.ts';

const PLAN = planOf(shout('a.txt'), { ...shout('b.txt'), move: 'new/b.txt' }, { path: 'c.txt', delete: true });
const OLD = { 'a.txt': TEXT, 'b.txt': TEXT, 'c.txt': TEXT };
const NEW = { 'a.txt': loud(TEXT, 'three'), 'new/b.txt': loud(TEXT, 'three') };
const ANY = '';
const AFTER_LOCKING = '^(?!.*patchplan.lock)';

/** Runs the plan on a fresh copy of one repository for each step that matches, disturbing that step. */
function atEachStep(flags: string[], match: string, fault: object, verify, template = abc()) {
  const args = ['apply', template.plan(PLAN), ...flags];
  const copy = () => {
    const box = new Sandbox();
    cpSync(template.root, box.root, { recursive: true, filter: (path) => !path.endsWith('.sample') });
    return box;
  };
  const { steps, status } = trace(copy(), args, match);
  expect([status, steps.length > 5]).toEqual([0, true]);
  steps.forEach((step, at) => {
    const box = copy();
    const result = box.run([...args, '--json'], inject({ ...fault, match, at: at + 1 }));
    try {
      verify(box, { ...result, report: result.stdout && JSON.parse(result.stdout) });
    } catch (error) {
      error.message = `At step ${at + 1}, ${step}: ${error.message}\n${result.stderr}`;
      throw error;
    }
  });
}

/** A run that changes nothing, but cleans up after the last. */
function cleanUp(box: Sandbox) {
  expect(verdicts(box.apply(planOf({ path: 'a.txt', edits: [{ search: 'ten', replace: 'ten' }] })))).toEqual([
    'unchanged',
  ]);
  expect(
    readdirSync(box.path('.git/patchplan'), { recursive: true }).filter((name) => /lock|open$/.test(name)),
  ).toEqual([]);
}

function expectOldOrNew(box: Sandbox) {
  const files = box.files();
  for (const path of Object.keys({ ...OLD, ...NEW })) expect([OLD[path], NEW[path]]).toContain(files[path]);
  expect(files['b.txt'] ?? files['new/b.txt']).toBeDefined();
}

/** Either all has landed and the report says so, or nothing has and the report says that. */
function expectTrueReport(box: Sandbox, { status, report }, code: RegExp) {
  const commits = box.git('rev-list', 'HEAD').split('\n').reverse().slice(1);
  if (status === 0) expect([box.files(), report.counts.applied, report.commits ?? []]).toEqual([NEW, 3, commits]);
  else if (report.error.notRestored) {
    expect(report.error.notRestored.toSorted()).toEqual(
      Object.keys({ ...OLD, ...NEW })
        .filter((path) => box.files()[path] !== OLD[path])
        .sort(),
    );
    expect(report.counts.applied).toBeGreaterThan(0);
  } else {
    expect([status, report.error.code, report.counts.applied]).toEqual([3, expect.stringMatching(code), 0]);
    expect([box.files(), box.has('new'), commits, statusOf(box)]).toEqual([OLD, false, [], []]);
  }
}

test('after SIGKILL at any step each file is old or new, and running again finishes the job', () => {
  atEachStep([], '^(?!spawn)', { signal: 'SIGKILL' }, (box, { status }) => {
    expect(status).not.toBe(0);
    expectOldOrNew(box);
    expect([box.apply(PLAN).status, box.files()]).toEqual([0, NEW]);
  });
});

test('after SIGKILL at any step, the next run leaves a commit whole or rolls it back', () => {
  atEachStep(['--commit', '--all-or-nothing'], AFTER_LOCKING, { signal: 'SIGKILL' }, (box) => {
    expectOldOrNew(box);
    cleanUp(box);
    expect([box.files(), statusOf(box)]).toEqual([box.git('rev-list', '--count', 'HEAD') === '1' ? OLD : NEW, []]);
    expectSound(box);
  });
});

test.skipIf(isWindows)('SIGINT at any step leaves a true report', () => {
  atEachStep(
    ['--commit-each'],
    '^(spawn git (ls-tree|update|commit)|rename|unlink)',
    { signal: 'SIGINT' },
    (box, result) => {
      expect(result.report.error?.notRestored).toBeUndefined();
      expectTrueReport(box, result, /interrupted/);
    },
  );
});

test('a failure of the disk or of git at any step leaves a true report', () => {
  atEachStep(['--commit'], ANY, { error: 'EACCES' }, (box, result) =>
    expectTrueReport(box, result, /^(io|git|commit-failed)$/),
  );
});

test('a failure at any step of staging leaves the index as it was', () => {
  atEachStep(['--staged'], '^spawn|runs', { error: 'EIO' }, (box, result) =>
    expectTrueReport(box, result, /^(io|git)$/),
  );
});

test('a disk that stays full loses nothing, and what could not be restored is named', () => {
  const template = abc();
  template.git('rm', '-q', '--cached', 'c.txt');
  template.git('commit', '-qm', 'Forget c.txt');
  atEachStep(
    [],
    '^(write|append|rename |unlink )',
    { error: 'ENOSPC', onward: true },
    (box, { status, report }) => {
      expectOldOrNew(box);
      const files = box.files();
      // The store's running total is written last, and can be done without.
      if (status === 0) return expect(files).toEqual(NEW);
      expect([status, report.error.message]).toEqual([3, expect.stringContaining('ENOSPC')]);
      const changed = Object.keys({ ...OLD, ...NEW }).filter((path) => files[path] !== OLD[path]);
      expect(report.error.notRestored?.toSorted() ?? []).toEqual(changed.sort());
      if (changed.length > 0) undo(box);
      expect(box.files()).toEqual(OLD);
    },
    template,
  );
});

test('an undo that is killed is finished by the next', () => {
  for (const at of [1, 2, 3, 4]) {
    const box = abc();
    box.apply(PLAN);
    expect(box.run(['undo'], inject({ match: '^(rename|unlink) ', at, signal: 'SIGKILL' })).status).not.toBe(0);
    expectOldOrNew(box);
    expect([undo(box).status, box.files()]).toEqual([0, OLD]);
  }
});

test('recovery spares what the user has changed or committed since, and a dry run warns of it', () => {
  const box = abc();
  const args = ['apply', box.plan(planOf(shout('a.txt'), shout('b.txt'), shout('c.txt'))), '--check', 'exit 0'];
  box.run(args, inject({ match: 'spawn exit', at: 1, signal: 'SIGKILL' }));
  box.git('commit', '-m', 'Mine', 'a.txt');
  box.write({ 'b.txt': 'mine\n' });
  const plan = planOf({ path: 'n.txt', write: '' });
  expect(box.apply(plan, '--dry-run').report.notes).toEqual([expect.stringContaining('cut short')]);
  expect(box.apply(plan).report.notes).toEqual([expect.stringMatching(/rolled back .* except for b\.txt/)]);
  expect(box.files()).toEqual({ 'a.txt': NEW['a.txt'], 'b.txt': 'mine\n', 'c.txt': TEXT, 'n.txt': '' });
});

test.each([
  [[], 'applied'],
  [['--commit'], 'applied'],
  [['--all-or-nothing'], 'skipped'],
])('a file that changes after its snapshot is not overwritten %j', (flags, other) => {
  const box = abc();
  const args = ['apply', box.plan(planOf(shout('a.txt'), shout('b.txt'))), ...flags];
  const result = json(box, args, inject({ match: '^openSync .*\\.tmp', at: 1, append: ['b.txt', 'mine\n'] }));
  expect([result.status, verdicts(result)]).toEqual([1, [other, 'file-changed']]);
  expect(box.files()).toEqual({ ...OLD, 'a.txt': other === 'applied' ? NEW['a.txt'] : TEXT, 'b.txt': `${TEXT}mine\n` });
});

test('a file that appears where a new one was to go is not overwritten', () => {
  const box = abc();
  const result = json(
    box,
    ['apply', box.plan(planOf({ path: 'a.txt', move: 'z.txt' }))],
    inject({ match: '^openSync .*\\.tmp', at: 1, append: ['z.txt', 'mine\n'] }),
  );
  expect([verdicts(result), box.files()]).toEqual([['file-changed'], { ...OLD, 'z.txt': 'mine\n' }]);
});

test('an unreadable file is refused, and the others are applied', () => {
  const box = abc();
  const result = json(
    box,
    ['apply', box.plan(planOf(shout('a.txt'), shout('b.txt')))],
    inject({ match: 'openSync .*a\\.txt', at: 1, error: 'EACCES' }),
  );
  expect([result.status, verdicts(result)]).toEqual([1, ['file-unreadable', 'applied']]);
});

test('a large commit, which git stores while it is being written, is whole or rolled back', () => {
  const names = Array.from({ length: 300 }, (_, n) => `${n}.txt`);
  const box = repo({
    '.gitattributes': '*.txt text eol=crlf\n',
    ...Object.fromEntries(names.map((name) => [name, `${name}\n${TEXT}`.replaceAll('\n', '\r\n')])),
  });
  const args = ['apply', box.plan(planOf(...names.map((name) => shout(name)))), '--commit'];
  const failed = json(box, args, inject({ match: '^rename ', at: 290, error: 'ENOSPC' }));
  expect([failed.status, failed.report.counts.applied, statusOf(box)]).toEqual([3, 0, []]);
  expect([json(box, args).report.counts.applied, statusOf(box)]).toEqual([300, []]);
  expect(box.git('cat-file', 'blob', 'HEAD:7.txt')).toBe(`7.txt\n${loud(TEXT, 'three')}`.trimEnd());
  expectSound(box);
});
