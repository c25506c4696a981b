import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { atHead, commit, EDIT, edited, MISS, PLAN, project, stagePlan, status, TEXT } from '../hook/support.ts';
import { Sandbox } from '../support/sandbox.ts';
import { recipe, shared, succeed } from './support.ts';

const FAR = TEXT.replace('line 15\n', 'line 15\nmine\n');
const env = () => ({ PRE_COMMIT_HOME: shared('pre-commit') });

/** A repository that has patchplan and the hook managers as dependencies. */
function using(files: Record<string, string>, install: string[]) {
  const box = project();
  box.commit({ ...files, 'package.json': '{}', '.gitignore': 'node_modules\n' });
  symlinkSync(shared('managers/node_modules'), box.path('node_modules'));
  succeed(box.root, install, env());
  return box;
}

const HOSTS = {
  git: () => using({}, ['node_modules/.bin/patchplan', 'hook', 'install']),
  husky: () => using({ '.husky/pre-commit': recipe('hook.md', 'husky') }, ['node_modules/.bin/husky']),
  lefthook: () => using({ 'lefthook.yml': recipe('hook.md', 'lefthook') }, ['node_modules/.bin/lefthook', 'install']),
};

describe.each(Object.entries(HOSTS))('through %s', (_, setUp) => {
  test.each([[[]], [['-a']], [['--amend']]])('commit %j gains the edits and keeps unstaged work', (args) => {
    const box = setUp().write({ 'a.txt': FAR });
    stagePlan(box, [EDIT, { path: 'new.txt', write: 'new\n' }]);
    const { status: exit, output } = commit(box, args);
    expect(exit, output).toBe(0);
    const all = args[0] === '-a';
    expect([atHead(box, 'a.txt'), atHead(box, 'new.txt')]).toEqual([edited(all ? FAR : TEXT), 'new\n']);
    expect([box.read('a.txt'), box.has(PLAN), status(box)]).toEqual([edited(FAR), false, all ? '' : ' M a.txt']);
  });

  test.each([
    ['no-match', [EDIT, MISS], []],
    ['git commit PATH', [EDIT], [PLAN]],
  ])('a commit stops with %s', (cause, files, args) => {
    const box = setUp();
    stagePlan(box, files);
    expect(commit(box, args)).toEqual({ status: 1, output: expect.stringContaining(cause) });
    expect(status(box)).toBe(`A  ${PLAN}`);
  });
});

describe('lefthook, which sets aside the unstaged part of a partly staged file,', () => {
  test.each(['main', 'linked'])('is stopped from misplacing it in a %s worktree, and the cure works', (kind) => {
    let box = HOSTS.lefthook();
    if (kind === 'linked') {
      const linked = new Sandbox();
      box.git('worktree', 'add', '-q', linked.root);
      symlinkSync(shared('managers/node_modules'), linked.path('node_modules'));
      box = linked;
    }
    box.write({ 'a.txt': `${TEXT}staged\n` }).git('add', 'a.txt');
    box.write({ 'a.txt': `${FAR}staged\n` });
    stagePlan(box);
    expect(commit(box)).toEqual({ status: 1, output: expect.stringContaining('unstaged changes to a.txt') });
    expect(box.read('a.txt')).toBe(`${FAR}staged\n`);
    expect([box.run(['apply', '--staged']).status, commit(box).status]).toEqual([0, 0]);
    expect([atHead(box, 'a.txt'), box.read('a.txt')]).toEqual([TEXT, FAR].map((text) => edited(`${text}staged\n`)));
  });

  test('lets a plan for other files through', () => {
    const box = HOSTS.lefthook();
    box.write({ 'b.txt': 'staged\n' }).git('add', 'b.txt');
    box.write({ 'b.txt': 'staged\nmine\n' });
    stagePlan(box);
    expect(commit(box).status).toBe(0);
    expect([atHead(box, 'a.txt'), box.read('b.txt')]).toEqual([edited(TEXT), 'staged\nmine\n']);
  });
});

describe('through pre-commit', () => {
  function setUp() {
    const config = recipe('hook.md', 'pre-commit').replace(/https:\S+/, shared('source'));
    // By default the framework may download a Node of its own.
    const files = { '.pre-commit-config.yaml': `default_language_version: { node: system }\n${config}` };
    return using(files, ['pre-commit', 'install', '--install-hooks']);
  }

  test('the first attempt edits, and the second passes after the command that it prints', () => {
    const box = setUp().write({ 'b.txt': 'mine\n' });
    stagePlan(box, [EDIT, { path: 'new file.txt', write: 'new\n' }]);
    const first = commit(box, [], env());
    expect([first.status, box.git('diff', '--cached', '--name-only')]).toEqual([1, PLAN]);
    succeed(box.root, ['sh', '-c', /git add -- .*/.exec(first.output)[0]]);
    expect(commit(box, [], env()).status).toBe(0);
    expect([atHead(box, 'a.txt'), atHead(box, 'new file.txt')]).toEqual([edited(TEXT), 'new\n']);
    expect([box.has(PLAN), status(box)]).toEqual([false, ' M b.txt']);
  });

  test('unstaged work far from the edit is kept beside it', () => {
    const box = setUp().write({ 'a.txt': FAR });
    stagePlan(box);
    expect([commit(box, [], env()).status, box.read('a.txt')]).toEqual([1, edited(FAR)]);
  });

  test('unstaged work next to the edit is kept without it, and undo removes new files', () => {
    const near = TEXT.replace('line 4', 'mine');
    const box = setUp().write({ 'a.txt': near });
    stagePlan(box, [EDIT, { path: 'new.txt', write: 'new\n' }]);
    expect([commit(box, [], env()).status, box.read('a.txt')]).toEqual([1, near]);
    box.run(['undo']);
    expect([box.read('a.txt'), status(box)]).toEqual([near, `A  ${PLAN}\n M a.txt`]);
  });

  test('a refusal stops the commit with the report', () => {
    const box = setUp();
    stagePlan(box, [EDIT, MISS]);
    expect(commit(box, [], env())).toEqual({ status: 1, output: expect.stringContaining('no-match') });
    expect(status(box)).toBe(`A  ${PLAN}`);
  });
});
