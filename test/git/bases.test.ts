import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { anchorOf, repo, Sandbox } from '../support/sandbox.ts';
import { abc, expectSound, json, loud, planOf, shout, TEXT, trace, verdicts } from './support.ts';

/** Enough lines to put an anchor beyond the window. */
const FAR = Array.from({ length: 60 }, (_, at) => `filler ${at}\n`).join('');
const anchored = (path: string, base?: string) => ({
  path,
  base,
  edits: [{ from: anchorOf(TEXT, 3), replace: 'THREE' }],
});
const baseOf = (box: Sandbox, path: string) => json(box, ['cat', path]).report.files[0].base;
const PLACES = [
  ['in', abc],
  ['outside', () => new Sandbox().write({ 'a.txt': TEXT, 'b.txt': TEXT, 'c.txt': TEXT })],
] as const;

test.each(PLACES)("a file's base carries edits %s a repository, unless its lines have changed", (_, make) => {
  const box = make().write({ 'd.txt': TEXT, 'e.txt': TEXT });
  const base = baseOf(box, 'a.txt');
  box.write({ 'a.txt': FAR + TEXT, 'b.txt': TEXT.replace('three', 'mine'), 'c.txt': 'mine\n', 'd.txt': 'mine\n' });
  const result = box.apply(
    planOf(
      anchored('a.txt', base),
      anchored('b.txt', base),
      { path: 'c.txt', base, delete: true },
      { path: 'd.txt', base, write: 'x' },
      anchored('e.txt', 'abcdef123'),
    ),
  );
  expect(verdicts(result)).toEqual(['applied', 'conflict', 'conflict', 'conflict', 'base-missing']);
  expect([result.file.base.source, box.read('a.txt')]).toEqual(['named', FAR + loud(TEXT, 'three')]);
  expect(result.report.files[1].edits[0]).toMatchObject({
    baseLines: expect.arrayContaining([expect.stringContaining('three')]),
    lines: expect.arrayContaining([expect.stringContaining('mine')]),
  });
});

test("a plan's base is a commit, which a file's own base overrides", () => {
  const box = repo({ 'a.txt': TEXT, 'b.txt': 'other\n' });
  const [base, own] = [box.git('rev-parse', '--short', 'HEAD'), baseOf(box, 'a.txt')];
  box.commit({ 'a.txt': FAR + TEXT, 'b.txt': FAR + TEXT, 'c.txt': TEXT });
  const files = [anchored('a.txt'), anchored('b.txt', own), anchored('c.txt'), { path: 'n.txt', write: 'n\n' }];
  expect(verdicts(box.apply({ base, files }))).toEqual(['applied', 'applied', 'base-missing', 'applied']);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(Array(2).fill(FAR + loud(TEXT, 'three')));
});

test('cat says when a base is local, and that base is inferred after gc', () => {
  const box = repo({ 'a.txt': 'old\n' });
  expect(box.run(['cat', 'a.txt']).stdout).not.toContain('only on this machine');
  expect(box.write({ 'a.txt': TEXT }).run(['cat', 'a.txt']).stdout).toContain('only on this machine');
  box.write({ 'a.txt': FAR + TEXT }).git('gc', '-q', '--prune=now');
  expect([box.apply(planOf(anchored('a.txt'))).file.base.source, box.read('a.txt')]).toEqual([
    'shown',
    FAR + loud(TEXT, 'three'),
  ]);
});

test('the commit that added a plan is its base', () => {
  const box = abc();
  box.commit({ '.patchplan/p.json': JSON.stringify(planOf(anchored('a.txt'))) });
  box.commit({ 'a.txt': FAR + TEXT });
  expect([json(box, ['apply', '--commit']).report.files[0].base.source, box.read('a.txt')]).toEqual([
    'plan-commit',
    FAR + loud(TEXT, 'three'),
  ]);
  expectSound(box);
});

test('refuses anchors that fit both the version shown and the file', () => {
  const box = abc();
  box.run(['cat', 'a.txt']);
  box.write({ 'a.txt': `x\ny\nthree\nz\n${TEXT}` });
  expect(verdicts(box.apply(planOf(anchored('a.txt'))))).toEqual(['base-ambiguous']);
});

test('history is searched with as many processes for many files as for one', () => {
  const paths = Array.from({ length: 70 }, (_, at) => `${at}.txt`);
  const all = (text: string) => Object.fromEntries(paths.map((path) => [path, text + path]));
  const box = repo(all(TEXT));
  box.commit(all(FAR + TEXT));
  const [one, many] = [paths.slice(0, 1), paths.slice(1)].map((some) =>
    trace(box, ['apply', box.plan(planOf(...some.map((path) => anchored(path))))], '^spawn'),
  );
  expect(new Set(many.report.files.map((file) => file.base.source))).toEqual(new Set(['history']));
  expect([box.files(), many.steps.length]).toEqual([all(FAR + loud(TEXT, 'three')), one.steps.length]);
});

test('a shallow clone names the cure for a missing base, and the cure works', () => {
  const origin = repo({ 'a.txt': TEXT });
  const plan = { base: origin.git('rev-parse', 'HEAD'), files: [anchored('a.txt')] };
  origin.commit({ 'a.txt': FAR + TEXT });
  const box = new Sandbox();
  box.git('clone', '-q', '--depth=1', pathToFileURL(origin.root).href, '.');
  expect(box.apply(plan).file.refusal).toMatchObject({
    code: 'base-missing',
    message: expect.stringContaining('git fetch --unshallow'),
  });
  box.git('fetch', '-q', '--unshallow');
  expect(verdicts(box.apply(plan))).toEqual(['applied']);
  expectSound(box);
});

test('--require-base refuses only anchored edits without one', () => {
  const box = abc();
  const plan = planOf(anchored('a.txt'), anchored('b.txt', baseOf(box, 'b.txt')), shout('c.txt'));
  expect(verdicts(box.apply(plan, '--require-base'))).toEqual(['base-required', 'applied', 'applied']);
});

describe('running twice', () => {
  const edit = (path: string, one: object) => ({ path, edits: [one] });
  const files = [
    edit('after', { after: anchorOf(TEXT, 3), insert: 'inserted' }),
    edit('before', { before: anchorOf(TEXT, 3), insert: 'inserted' }),
    edit('blank', { after: anchorOf(TEXT, 3), insert: '\n' }),
    edit('removed', { from: anchorOf(TEXT, 3), to: anchorOf(TEXT, 4), replace: '' }),
    edit('nested', { search: 'three', replace: 'twenty three' }),
    anchored('replaced'),
    { path: 'deleted', delete: true },
    { path: 'moved', move: 'here' },
    { ...shout('edited'), move: 'there' },
  ];
  const start = Object.fromEntries(files.map(({ path }) => [path, TEXT]));
  const plan = planOf(...files, { path: 'written', write: 'new\n' });

  test.each([
    ['in', () => repo(start)],
    ['outside', () => new Sandbox().write(start)],
  ])('is proved by the journal %s a repository', (_, make) => {
    const box = make();
    expect(verdicts(box.apply(plan))).toEqual(Array(10).fill('applied'));
    const once = box.files();
    const again = box.apply(plan);
    expect([again.status, verdicts(again), box.files()]).toEqual([0, Array(10).fill('unchanged'), once]);
  });

  test('changes nothing where there is no journal, and is proved by a base', () => {
    const origin = repo(start);
    const base = origin.git('rev-parse', 'HEAD');
    origin.apply(plan, '--commit');
    const [clone, copy] = [new Sandbox(), new Sandbox().write(origin.files())];
    clone.git('clone', '-q', origin.root, '.');
    expect(verdicts(clone.apply({ base, ...plan }))).toEqual(Array(10).fill('unchanged'));
    for (const box of [clone, copy]) {
      expect(verdicts(box.apply(plan))).not.toContain('applied');
      expect(box.files()).toEqual(origin.files());
    }
    expect(verdicts(copy.apply(planOf(files[0], files[4])))).toEqual(['already-applied', 'already-applied']);
  });
});

describe('several plans', () => {
  test('that build on each other change nothing the second time, and a commit then takes their work', () => {
    const box = abc();
    const edit = (search: string, replace: string) => ({ path: 'a.txt', edits: [{ search, replace }] });
    const plans = [
      planOf(edit('two', 'two b'), { path: 'n.txt', write: TEXT }, shout('b.txt')),
      planOf(edit('two b', 'two c'), { ...shout('n.txt'), move: 'm.txt' }, { path: 'b.txt', move: 'z.txt' }),
    ].map((plan) => box.plan(plan));
    box.run(['apply', ...plans]);
    const once = box.files();
    for (const args of [plans, [plans[0]], [...plans, '--commit-each']]) {
      expect([new Set(verdicts(json(box, ['apply', ...args]))), box.files()]).toEqual([new Set(['unchanged']), once]);
    }
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test("do not commit the user's changes that their first run built on", () => {
    const box = abc().write({ 'a.txt': `mine\n${TEXT}` });
    const plans = ['two', 'ten'].map((word) => box.plan(planOf(shout('a.txt', word))));
    box.run(['apply', ...plans]);
    expect(verdicts(json(box, ['apply', ...plans, '--commit']))).toEqual(Array(2).fill('uncommitted-changes'));
  });

  test('run in order, each on the result of the last, and are undone together', () => {
    const box = abc();
    const base = baseOf(box, 'a.txt');
    const plans = [
      planOf(
        { path: 'a.txt', edits: [{ before: anchorOf(TEXT, 1), insert: FAR }] },
        { path: 'n.txt', write: TEXT },
        { path: 'b.txt', delete: true },
      ),
      planOf(anchored('a.txt', base), { ...shout('n.txt'), move: 'b.txt' }),
      planOf(shout('b.txt', 'ten')),
    ];
    expect(box.run(['apply', ...plans.map((plan) => box.plan(plan))]).status).toBe(0);
    expect(box.files()).toEqual({
      'a.txt': FAR + loud(TEXT, 'three'),
      'b.txt': loud(TEXT, 'three', 'ten'),
      'c.txt': TEXT,
    });
    box.run(['undo']);
    expect(box.git('status', '--porcelain')).toBe('');
  });
});

test('each of many stale files gets its own base, among fresh files and bases that are lost', () => {
  const paths = Array.from({ length: 150 }, (_, at) => `${at}.txt`);
  const box = repo(Object.fromEntries(paths.map((path) => [path, TEXT + path])));
  const ids = box.git('rev-parse', ...paths.map((path) => `HEAD:${path}`)).split('\n');
  const [isFresh, isLost] = [(at) => at === 100, (at) => at % 37 === 20];
  const today = (at, text) => (isFresh(at) ? '' : FAR) + text + paths[at];
  box.commit(Object.fromEntries(paths.map((path, at) => [path, today(at, TEXT)])));
  const result = box.apply(planOf(...paths.map((path, at) => anchored(path, isLost(at) ? 'f'.repeat(12) : ids[at]))));
  expect(verdicts(result)).toEqual(paths.map((_, at) => (isLost(at) ? 'base-missing' : 'applied')));
  expect(paths.map((path) => box.read(path))).toEqual(
    paths.map((_, at) => today(at, isLost(at) ? TEXT : loud(TEXT, 'three'))),
  );
});
