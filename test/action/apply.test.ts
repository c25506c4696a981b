import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isWindows, repo, Sandbox, tempFolder } from '../support/sandbox.ts';
import { ACTION, change, checkout, planOf, runAction } from './job.ts';

const GOOD = change('a.txt', 'one');
const BAD = change('b.txt', 'absent');

test('every input reaches a step, and none is script text', () => {
  const values = ACTION.runs.steps.flatMap(({ env = {} }) => Object.values(env));
  for (const name of Object.keys(ACTION.inputs)) expect(values).toContain(`\${{ inputs.${name} }}`);
  for (const { run } of ACTION.runs.steps) expect(run).not.toContain('${{');
});

test('by default it applies the inbox, annotates the plan, fails on a rejection and commits nothing', async () => {
  const plan =
    'files:\n  - path: a.txt\n    edits: [{ search: one, replace: new }]\n  - path: b.txt\n    edits:\n      - { search: absent, replace: x }\n';
  const { box } = checkout(repo({ 'a.txt': 'one\n', 'b.txt': 'two\n', '.patchplan/p.yaml': plan }));
  const { status, outputs, commands, summary } = await runAction(box);
  expect(status).toBe(1);
  expect(outputs).toMatchObject({ applied: '1', rejected: '1', unchanged: '0', skipped: '0', commit: '' });
  expect(commands).toEqual([expect.stringMatching(/^::error title=no-match,file=.patchplan\/p.yaml,line=6::b.txt: /)]);
  expect(summary).toContain('## patchplan: 1 applied, 1 rejected');
  expect(box.git('status', '--porcelain')).toBe(' M a.txt');
});

test.each([
  [{ 'fail-on-rejection': false }, 0, 'new\n', '::warning'],
  [{ 'all-or-nothing': 'TRUE' }, 1, 'one\n', '::error'],
  [{ 'dry-run': true, push: true, branch: 'x', check: 'exit 1' }, 1, 'one\n', '::error'],
  [{ deny: 'x\n a.* \n' }, 1, 'one\n', '::error title=path-denied'],
])('%j', async (inputs, status, text, annotation) => {
  const { box } = checkout();
  const result = await runAction(box, { plan: planOf(GOOD, BAD), ...inputs });
  expect([result.status, box.read('a.txt'), box.git('branch')]).toEqual([status, text, '* main']);
  expect(result.commands[0]).toContain(annotation);
});

test('an empty inbox is no failure', async () => {
  const result = await runAction(checkout().box, { push: true });
  expect(result).toMatchObject({ status: 0, outputs: { applied: '0' }, summary: expect.stringContaining('has none') });
});

test('paths and globs run in order, once each, from the working directory', async () => {
  const { box } = checkout();
  const outside = join(tempFolder(), 'last.json');
  writeFileSync(outside, planOf(change('a.txt', '3', '4')));
  box.write({ 'p/2.json': planOf(change('a.txt', '2', '3')), 'p/[1].json': planOf(change('a.txt', 'one', '2')) });
  const inputs = { plans: `p/[1].json\np/*.json\n${outside}`, 'working-directory': 'tree' };
  const { status, outputs } = await runAction(box, inputs, { GITHUB_WORKSPACE: box.path('..') });
  expect([status, outputs.applied, box.read('a.txt')]).toEqual([0, '3', '4\n']);
});

test.each([
  [{ plans: 'none/*.yaml' }, 'No plan matches none/*.yaml'],
  [{ plans: 'none.yaml' }, 'there is no such plan'],
  [{ plans: 'x', plan: 'y' }, 'only one of the inputs plans and plan'],
  [{ plan: 'files:\n  - pth: a' }, 'in inputs.plan, line 2'],
  [{ push: 'yes' }, 'The input push must be one of true, false'],
  [{ push: true, commit: false }, 'push needs a commit'],
  [{ plan: planOf(GOOD), branch: '--force' }, 'is not the name of a branch'],
  [{ plan: planOf(GOOD), branch: 'a:b' }, 'is not the name of a branch'],
  [{ 'working-directory': 'nowhere' }, 'is not a folder'],
  [{ replay: '.' }, 'no replay case'],
])('%j is an error, whatever fail-on-rejection says', async (inputs, message) => {
  const { box } = checkout();
  const { status, commands } = await runAction(box, { ...inputs, 'fail-on-rejection': false });
  expect([status, commands.join(), box.git('status', '--porcelain')]).toEqual([
    2,
    expect.stringContaining(message),
    '',
  ]);
});

test('it needs a repository', async () => {
  const { status, report } = await runAction(new Sandbox().write({ 'a.txt': 'one\n' }), { plan: planOf(GOOD) });
  expect([status, report.error.message]).toEqual([2, expect.stringContaining('actions/checkout')]);
});

test('an untracked file is neither edited nor shown, unless it is allowed', async () => {
  const box = checkout().box.write({ 'key.json': 'hunter2\n' });
  const refused = await runAction(box, { plan: planOf(change('key.json', 'hunter')) });
  expect(refused.report.files[0].reason).toBe('path-untracked');
  expect(JSON.stringify(refused)).not.toContain('hunter2');
  expect((await runAction(box, { plan: planOf(change('key.json', 'hunter')), allow: 'key.json' })).status).toBe(0);
});

test.skipIf(isWindows).each([
  ['p.yaml', 'key.yaml', { plans: 'p.yaml' }],
  ['.patchplan', '.', {}],
])('a link at %s is not read as a plan', async (link, target, inputs) => {
  const { box } = checkout();
  symlinkSync(new Sandbox().write({ 'key.yaml': 'files: []\nhunter2: x\n' }).path(target), box.path(link));
  const result = await runAction(box, inputs);
  expect([result.status, result.report.error.message]).toEqual([2, expect.stringContaining('symbolic link')]);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('no text of a plan, a file or the check becomes a command', async () => {
  const hostile = '\n::add-mask::x\r::set-output name=commit::x\n##[error]x %0A::debug::x\n';
  const script = `console.log(${JSON.stringify(hostile)}); process.exit(1)`;
  const { box } = checkout(repo({ 'a.txt': 'one\n', 'b.txt': hostile, 'check.js': script }));
  const plan = planOf(change('a.txt', 'one', hostile), change('b.txt', '##[error]y'), change(hostile, 'x'));
  for (const inputs of [{ plan, check: 'node check.js' }, { plan, 'dry-run': true }, { push: hostile }]) {
    const { commands, outputs } = await runAction(box, inputs);
    expect(commands.length).toBeGreaterThan(0);
    for (const command of commands) expect(command).toMatch(/^::error title=(patchplan|[a-z]+-[a-z]+)::/);
    expect(outputs.commit).toBe('');
  }
});

test("the summary and the annotations keep to GitHub's limits, and the report is whole", async () => {
  const text = `${'wide '.repeat(150)}\n`.repeat(40);
  const files = Array.from({ length: 60 }, (_, at) => [{ path: `new/${at}`, write: text }, change(`gone/${at}`, 'x')]);
  const { box } = checkout();
  const { summary, commands, report } = await runAction(box, { plans: box.plan(planOf(...files.flat())) });
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(2 ** 20);
  expect(summary).toContain('This summary is cut to fit');
  expect(summary.match(/\*\*`file-missing`\*\*/g)).toHaveLength(60);
  expect([commands.length, commands[9]]).toEqual([10, expect.stringContaining('51 more')]);
  expect(report.files.filter(({ diff }) => diff?.length > text.length)).toHaveLength(60);
});

test('replay passes a recorded case, and fails with the difference once it is changed', async () => {
  const { box } = checkout();
  box.apply(planOf(GOOD, BAD), '--record', 'cases/one');
  expect(await runAction(box, { replay: 'cases' })).toMatchObject({ status: 0, outputs: { passed: '1', failed: '0' } });
  box.write({ 'cases/one/after/a.txt': 'other\n' });
  const { status, commands, summary } = await runAction(box, { replay: 'cases' });
  expect([status, commands]).toEqual([1, [expect.stringMatching(/file=cases\/one\/.*the bytes differ/)]]);
  expect(summary).toContain('-other');
});
