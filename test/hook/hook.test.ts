import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT, repo, Sandbox, tempFolder } from '../support/sandbox.ts';
import { atHead, commit, EDIT, edited, MISS, PLAN, project, stagePlan, status, TEXT } from './support.ts';

function hooked(box = project(), ...flags: string[]) {
  expect(box.run(['hook', 'install', ...flags]).status).toBe(0);
  return box;
}

describe('a commit', () => {
  test.each([[[]], [['-a']], [['--amend']], [['--include', 'b.txt']]])(
    '%j gains the edits and loses the plan',
    (args) => {
      const box = hooked();
      stagePlan(box, [EDIT, { path: 'new/é.txt', write: 'new\n' }]);
      expect(commit(box, args).status).toBe(0);
      expect(atHead(box, 'a.txt')).toBe(edited(TEXT));
      expect(atHead(box, 'new/é.txt')).toBe('new\n');
      expect(box.git('ls-tree', '-r', 'HEAD')).not.toContain('.patchplan');
      expect(box.git('rev-list', '--count', 'HEAD')).toBe(args[0] === '--amend' ? '1' : '2');
      expect(status(box)).toBe('');
    },
  );

  test.each([[[]], [['--amend']]])('%j neither stages nor loses unstaged work', (args) => {
    const box = hooked();
    const mine = `mine\n${TEXT.replace('line 15', 'also mine')}`;
    box.write({ 'a.txt': mine, 'b.txt': 'mine\n' });
    stagePlan(box);
    expect(commit(box, args).status).toBe(0);
    expect([atHead(box, 'a.txt'), atHead(box, 'b.txt')]).toEqual([edited(TEXT), 'b\n']);
    expect(box.files()).toEqual({ 'a.txt': edited(mine), 'b.txt': 'mine\n' });
    expect(status(box)).toBe(' M a.txt\n M b.txt');
  });

  test.each([
    ['no-match', [EDIT, MISS], TEXT, []],
    ['no-match', [EDIT, MISS], TEXT, ['-a']],
    ['conflict', [EDIT], TEXT.replace('line 3', 'mine'), []],
    ['git commit PATH', [EDIT], TEXT, [PLAN]],
    ['plan.json:1', [{ path: 'a.txt', edit: [] }], TEXT, []],
  ])('stops with %s, and nothing changes', (cause, files, text, args) => {
    const box = hooked().write({ 'a.txt': text });
    stagePlan(box, files);
    const state = () => [box.files(), box.git('ls-files', '--stage'), box.git('rev-parse', 'HEAD')];
    const before = state();
    expect(commit(box, args)).toEqual({ status: 1, output: expect.stringContaining(cause) });
    expect(state()).toEqual(before);
  });

  test('of other paths leaves a staged plan for later', () => {
    const box = hooked().write({ 'b.txt': 'mine\n' });
    stagePlan(box);
    expect(commit(box, ['b.txt']).status).toBe(0);
    expect(status(box)).toBe(`A  ${PLAN}`);
  });

  test('runs plans in order, as they are staged, and leaves the others', () => {
    const box = project();
    box.commit({ '.patchplan/committed.json': JSON.stringify({ files: [MISS] }) });
    hooked(box);
    stagePlan(box, [{ path: 'a.txt', edits: [{ search: 'a half', replace: 'more' }] }], '.patchplan/2.json');
    stagePlan(box, [EDIT], '.patchplan/1.json');
    box.write({ '.patchplan/1.json': 'a new draft', '.patchplan/unstaged.json': '{', '.patchplan/notes.md': 'x' });
    box.git('add', '.patchplan/notes.md');
    expect(commit(box).status).toBe(0);
    expect(atHead(box, 'a.txt')).toContain('three\nand more\n');
    expect(box.read('.patchplan/1.json')).toBe('a new draft');
    expect(box.git('ls-files', '.patchplan')).toBe('.patchplan/committed.json\n.patchplan/notes.md');
  });

  test('is followed by undo, which brings the plan back', () => {
    const box = hooked();
    stagePlan(box);
    const before = box.files();
    expect(commit(box).status).toBe(0);
    expect(box.run(['undo']).status).toBe(0);
    expect(box.files()).toEqual(before);
  });

  test('may be the first, with line endings converted', () => {
    const box = hooked(repo());
    box.git('config', 'core.autocrlf', 'true');
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    box.write({ 'a.txt': crlf(TEXT), [PLAN]: crlf(JSON.stringify({ files: [EDIT] }, null, 2)) });
    box.git('add', '.');
    expect(commit(box).status).toBe(0);
    expect(atHead(box, 'a.txt')).toBe(edited(TEXT));
    expect(box.files()).toEqual({ 'a.txt': crlf(edited(TEXT)) });
  });

  test('may be made in a linked worktree', () => {
    const linked = new Sandbox();
    hooked().git('worktree', 'add', '-q', '-b', 'side', linked.root);
    stagePlan(linked);
    expect(commit(linked, ['-a']).status).toBe(0);
    expect([atHead(linked, 'a.txt'), status(linked)]).toEqual([edited(TEXT), '']);
  });

  test('that patchplan makes applies no staged plan', () => {
    const box = hooked();
    expect(box.apply({ files: [{ path: PLAN, write: JSON.stringify({ files: [EDIT] }) }] }, '--commit').status).toBe(0);
    expect([box.read('a.txt'), box.has(PLAN)]).toEqual([TEXT, true]);
  });

  test("under another tree's run still applies its plan", () => {
    const box = hooked();
    stagePlan(box);
    expect(commit(box, [], { PATCHPLAN_LOCK: '1-other' }).status).toBe(0);
    expect(atHead(box, 'a.txt')).toBe(edited(TEXT));
  });

  test.each(['merge', 'revert'])('that ends a %s does not apply the plan which it brings in', (operation) => {
    const box = project();
    if (operation === 'merge') box.git('switch', '-qc', 'side');
    box.commit({ [PLAN]: JSON.stringify({ files: [EDIT] }) });
    if (operation === 'merge') box.git('switch', '-q', 'main');
    else box.run(['apply', '--commit']);
    hooked(box).git(operation, '--no-commit', ...(operation === 'merge' ? ['--no-ff', 'side'] : ['HEAD']));
    expect(commit(box).status).toBe(0);
    expect([atHead(box, 'a.txt'), box.has(PLAN)]).toEqual([TEXT, true]);
  });
});

describe('hook', () => {
  test('is silent and keeps no state when no plan is staged', () => {
    const box = project();
    expect(box.run(['hook'])).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(box.has('.git/patchplan')).toBe(false);
  });

  test.each([
    [['--no-stage'], {}],
    [[], { PRE_COMMIT: '1' }],
  ])('with %j and %j edits without staging', (flags, env) => {
    const box = project().write({ 'sub/x': '' });
    stagePlan(box);
    const result = box.run(['hook', ...flags], { env, cwd: 'sub' });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`git add -- a.txt ${PLAN}`) });
    expect(status(box)).toBe(`AD ${PLAN}\n M a.txt\n?? sub/`);
  });

  test.each([[[]], [['install']]])('%j needs a repository', (args) => {
    const result = new Sandbox().run(['hook', ...args]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a git repository') });
  });
});

describe('hook install', () => {
  test('honours core.hooksPath from any folder, and passes its options on', () => {
    const box = project().write({ 'sub/x': '' });
    box.git('config', 'core.hooksPath', 'my hooks');
    expect(box.run(['hook', 'install', '--deny', "it's $(x)", '--deny', 'a.*'], { cwd: 'sub' }).status).toBe(0);
    expect(box.has('my hooks/pre-commit')).toBe(true);
    stagePlan(box);
    expect(commit(box).output).toContain('path-denied');
    expect(commit(hooked(box)).status).toBe(0);
  });

  test.each(['its own with a line added', 'another'])('never overwrites %s', (kind) => {
    const box = hooked();
    const file = box.path('.git/hooks/pre-commit');
    const text = `${kind === 'another' ? '#!/bin/sh\n' : readFileSync(file, 'utf8')}echo mine\n`;
    writeFileSync(file, text);
    expect(box.run(['hook', 'install'])).toMatchObject({ status: 2, stderr: expect.stringContaining('hook || exit') });
    expect(readFileSync(file, 'utf8')).toBe(text);
  });

  test('works from an odd folder, and once that is gone stops only commits with a plan', () => {
    const [box, copy] = [project(), join(tempFolder(), "it's $HOME")];
    cpSync(join(PROJECT, 'dist/bin'), copy, { recursive: true });
    spawnSync(process.execPath, [join(copy, 'patchplan.cjs'), 'hook', 'install'], { cwd: box.root });
    stagePlan(box);
    expect(commit(box).status).toBe(0);
    expect(atHead(box, 'a.txt')).toBe(edited(TEXT));
    rmSync(copy, { recursive: true });
    expect(commit(box, ['--allow-empty']).status).toBe(0);
    stagePlan(box, [MISS]);
    expect(commit(box).status).toBe(1);
  });
});
