import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replay } from '../../src/index.ts';
import { PLAN_REFUSALS } from '../../src/model/refusal.ts';
import { isWindows, PROJECT, repo, Sandbox } from '../support/sandbox.ts';

const FIXTURES = join(PROJECT, 'fixtures');

test("the project's own cases pass", async () => {
  const cases = await replay(FIXTURES);
  expect(cases.filter(({ status }) => status !== 'passed')).toEqual([]);
  expect(readdirSync(join(FIXTURES, 'hazards'))).toHaveLength(40);
});

test.each(PLAN_REFUSALS)('%s has a case', (code) => {
  const { expected } = JSON.parse(readFileSync(join(FIXTURES, 'refusals', code, 'case.json'), 'utf8'));
  expect(expected.files.map((file) => file.reason)).toContain(code);
});

function copyOf(name: string) {
  const tree = new Sandbox();
  cpSync(join(FIXTURES, name), tree.path('case'), { recursive: true });
  const change = (file, from, to) => tree.write({ [`case/${file}`]: tree.read(`case/${file}`).replace(from, to) });
  return { tree, change };
}

test.each([
  [
    'a refusal that disappears',
    'refusals/no-match',
    'plan.yaml',
    '800',
    '900',
    'expected rejected (no-match), got applied',
  ],
  [
    'a refusal that changes its reason',
    'refusals/no-match',
    'plan.yaml',
    'kiln.heat(800)',
    'kiln',
    'got rejected (multiple-matches)',
  ],
  ['a refusal that appears', 'hazards/exec-bit', 'plan.json', 'morning', 'noon', 'expected applied, got rejected'],
  ['other bytes', 'hazards/exec-bit', 'plan.json', 'evening', 'night', '+echo night'],
])('%s fails, until --update', (_, name, file, from, to, difference) => {
  const { tree, change } = copyOf(name);
  change(file, from, to);
  const files = tree.files();
  expect(tree.run(['replay'])).toMatchObject({ status: 1, stdout: expect.stringContaining(difference) });
  expect(tree.files()).toEqual(files);
  expect(tree.run(['replay', '--update']).status).toBe(0);
  expect(tree.run(['replay'])).toMatchObject({ status: 0, stdout: '1 passed, 0 failed\n' });
});

test.each([
  ['"plan.yaml"', '"../plan.yaml"', 'plain relative path'],
  ['"version": 1', '"version": 2', 'newer patchplan'],
  ['{', '', 'not valid JSON'],
  ['"plans"', '"tree": { "links": { "../out": "x" } }, "plans"', 'plain relative path'],
])('a case with %s changed to %s fails with the cause', (from, to, cause) => {
  const { tree, change } = copyOf('refusals/no-match');
  change('case.json', from, to);
  expect(tree.run(['replay'])).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
});

test('a recording holds only what the run read, matches the run, and never runs its check', () => {
  const tree = repo({ 'a.txt': 'a\nb\n', 'other.txt': 'unread\n', '.gitignore': '*.env\n', 'old.txt': 'x\n' });
  const base = tree.git('rev-parse', 'HEAD:a.txt');
  tree.commit({ 'a.txt': 'top\na\nb\n' });
  tree.write({ 'keys.env': 'token\n' });
  const files = [
    { path: tree.path('a.txt'), base, edits: [{ from: '2:062', replace: 'B' }] },
    { path: 'keys.env', edits: [{ search: 't', replace: '' }] },
    { path: 'old.txt', move: 'dir/new.txt' },
  ];
  const { report } = tree.apply({ files }, '--record', '../case', '--check', 'git init -q ../ran');
  const recorded = new Sandbox(tree.path('../case'));
  expect(JSON.stringify(recorded.files())).not.toMatch(/unread|token/);
  expect(recorded.files()).toMatchObject({
    'after/a.txt': tree.read('a.txt'),
    'after/dir/new.txt': 'x\n',
    [`base/${base.slice(0, 12)}/a.txt`]: 'a\nb\n',
  });
  const { expected } = JSON.parse(recorded.read('case.json'));
  expect(expected.files.map(({ status, reason }) => [status, reason])).toEqual(
    report.files.map(({ status, reason }) => [status, reason]),
  );
  recorded.write({
    'case.json': recorded.read('case.json').replace('../ran', tree.path('../ran').replaceAll('\\', '/')),
  });
  rmSync(tree.path('../ran'), { recursive: true });
  expect(recorded.run(['replay']).status).toBe(0);
  expect(tree.has('../ran')).toBe(false);
  expect(tree.apply({ files }, '--record', '../case').status).toBe(2);
});

test.skipIf(isWindows)('a recording keeps links, to folders too', () => {
  const tree = repo({ 'docs/a.txt': 'a\n' });
  symlinkSync('docs', tree.path('manual'));
  tree.apply(
    {
      files: [
        { path: 'manual/a.txt', edits: [{ search: 'a', replace: 'b' }] },
        { path: 'manual/new.txt', write: 'n' },
      ],
    },
    '--record',
    '../case',
  );
  expect(new Sandbox(tree.path('../case/after')).files()).toEqual({ 'docs/a.txt': 'b\n', 'docs/new.txt': 'n' });
});

test("a case's bytes survive line-ending conversion and ignore rules", () => {
  const source = repo({ 'crlf.log': 'a\r\n', 'lf.txt': 'a\n', '.gitattributes': '*.md text\n' });
  const host = repo({ '.gitattributes': '* text=auto eol=crlf\n', '.gitignore': '*.log\n' });
  const edits = [{ search: 'a', replace: 'b\nc' }];
  source.apply(
    {
      files: [
        { path: 'crlf.log', edits },
        { path: 'lf.txt', edits },
        { path: '.gitattributes', write: '* text\n', base: source.git('rev-parse', 'HEAD:.gitattributes') },
      ],
    },
    '--record',
    host.path('cases/one'),
  );
  const files = new Sandbox(host.path('cases')).files();
  host.commit();
  host.git('clone', '-q', '-c', 'core.autocrlf=true', '.', '../clone');
  const clone = new Sandbox(host.path('../clone/cases'));
  expect(clone.files()).toEqual(files);
  expect(clone.run(['replay']).status).toBe(0);
});

test('a second run of plans that build on each other is recorded with the verdicts that it gave', async () => {
  const box = repo({ 'a.txt': 'one\ntwo\n' });
  const plans = [
    ['two', 'two b'],
    ['two b', 'two c'],
  ].map(([search, replace]) => box.plan({ files: [{ path: 'a.txt', edits: [{ search, replace }] }] }));
  box.run(['apply', ...plans]);
  const cases = new Sandbox();
  for (const verdict of ['unchanged', 'already-applied']) {
    const { files } = JSON.parse(box.run(['apply', ...plans, '--json', '--record', cases.path(verdict)]).stdout);
    const { expected } = JSON.parse(cases.read(`${verdict}/case.json`));
    expect([...files, ...expected.files].map((file) => file.reason ?? file.status)).toEqual(Array(4).fill(verdict));
    box.write({ 'a.txt': 'zero\none\ntwo c\n' });
  }
  expect((await replay(cases.root)).map(({ status }) => status)).toEqual(['passed', 'passed']);
});
