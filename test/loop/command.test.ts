import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { blobId } from '../../src/text/blob-id.ts';
import { anchorOf, isWindows, PROJECT, repo, Sandbox, tempFolder } from '../support/sandbox.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n';
const node = (...args) => [process.execPath, ...args].map((arg) => `"${arg}"`).join(' ');
const plan = (...files) => `Here it is.\n\n\`\`\`json\n${JSON.stringify({ files })}\n\`\`\`\n`;
const swap = (search, replace, path = 'a.txt') => plan({ path, edits: [{ search, replace }] });

/** A check, from the body of a script that may use `fs` and `text`, which is a.txt. */
function check(body) {
  const file = join(tempFolder(), 'check.cjs');
  writeFileSync(file, `const fs = require('node:fs'); const text = fs.readFileSync('a.txt', 'latin1'); ${body}`);
  return ['--check', node(file)];
}
const needs = (word) => check(`if (!text.includes('${word}')) { console.log('lacks ${word}'); process.exitCode = 1; }`);

function scripted(steps) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'script.json'), JSON.stringify(steps));
  const model = node(join(PROJECT, 'test/loop/scripted-model.mjs'), folder);
  const turns = () =>
    readdirSync(folder)
      .filter((name) => name.startsWith('prompt-'))
      .sort()
      .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  return { args: ['loop', '--goal', 'Shout the numbers', '--model-cmd', model], turns };
}

function loop(box, steps, args = ['a.txt'], cwd = '.') {
  const script = scripted(steps);
  const { status, stdout, stderr } = box.run([...script.args, '--json', ...args], { cwd });
  const result = JSON.parse(stdout);
  return { status, stderr, ...result, outcomes: result.history.map(({ outcome }) => outcome), turns: script.turns() };
}

function expectUntouched(box) {
  expect(box.files()).toEqual({ 'a.txt': TEXT });
  expect(box.run(['undo']).status).toBe(2);
}

describe('rounds', () => {
  test('a stale anchor goes back with its code and fresh anchors, and is corrected', () => {
    const box = repo({ 'a.txt': TEXT });
    const edit = (from) => plan({ path: 'a.txt', edits: [{ from, replace: 'TWO' }] });
    const run = loop(box, [edit('2:abc'), edit(anchorOf(TEXT, 2)), 'YES']);
    expect(run).toMatchObject({ status: 0, satisfied: true, iterations: 2, outcomes: ['refused', 'satisfied'] });
    expect(run.history[0].codes).toEqual(['anchor-not-found']);
    expect(run.turns.map(({ purpose }) => purpose)).toEqual(['edit', 'edit', 'judge']);
    expect(run.turns[0].prompt).toContain(box.run(['cat', 'a.txt']).stdout.split('\n')[1]);
    expect(run.turns[0].prompt).toContain('Shout the numbers');
    expect(run.turns[1].prompt).toContain('anchor-not-found');
    expect(run.turns[1].prompt).toContain(`line 2 is now ${anchorOf(TEXT, 2)}`);
    expect(box.read('a.txt')).toBe(TEXT.replace('two', 'TWO'));
  });

  test.each([
    ['a repository', () => repo({ 'a.txt': TEXT })],
    ['a SHA-256 repository', () => repo({ 'a.txt': TEXT }, '--object-format=sha256')],
    ['a plain folder', () => new Sandbox().write({ 'a.txt': TEXT })],
  ])('in %s, a no and then a yes write once, and are one undo', (_, make) => {
    const box = make();
    const run = loop(box, [
      swap('one', 'ONE'),
      'NO\ntwo is quiet',
      'a.txt\n<<<<<<< SEARCH\ntwo\n=======\nTWO\n>>>>>>> REPLACE\n',
      { reply: 'YES', look: 'a.txt' },
    ]);
    expect(run).toMatchObject({ status: 0, outcomes: ['unsatisfied', 'satisfied'] });
    expect(run.turns[2].prompt).toContain('two is quiet');
    expect(run.turns[2].prompt).toContain(`${anchorOf('ONE', 1)}│ ONE`);
    expect(run.turns[3]).toMatchObject({ seen: TEXT, prompt: expect.stringContaining('-two\n+ONE\n+TWO') });
    expect(box.read('a.txt')).toBe(TEXT.replace('one\ntwo', 'ONE\nTWO'));
    expect(box.run(['undo']).status).toBe(0);
    expectUntouched(box);
  });

  test('garbage is no iteration', () => {
    const run = loop(repo({ 'a.txt': TEXT }), ['Hmm.', '', swap('one', 'ONE'), 'YES'], ['a.txt', '--max-iterations=1']);
    expect(run).toMatchObject({ status: 0, iterations: 1, outcomes: ['unparseable', 'unparseable', 'satisfied'] });
    expect(run.turns[1].prompt).toContain('found no plan');
  });

  test.each([
    ['garbage', ['a', 'b', 'c'], 'No plan could be read', 0],
    ['unclear verdicts', [swap('one', 'ONE'), 'Yes, but no', 'Perhaps', ''], 'No verdict could be read', 1],
    ['exhaustion', [swap('one', 'ONE'), 'NO', swap('two', 'TWO'), 'NO'], 'not met after 2 iterations', 2],
  ])('%s ends with status 1 and nothing written', (_, steps, message, iterations) => {
    const box = repo({ 'a.txt': TEXT });
    const run = loop(box, steps, ['a.txt', '--max-iterations=2']);
    expect(run).toMatchObject({ status: 1, satisfied: false, iterations, stderr: expect.stringContaining(message) });
    expectUntouched(box);
  });

  test('shows each round and the diff, with no control characters of the model', () => {
    const { args } = scripted([swap('one', 'ONE'), 'NO \x1b[2J', 'NO: \x1b[2Jlouder', swap('two', 'TWO'), 'YES']);
    const { status, stdout, stderr } = repo({ 'a.txt': TEXT }).run([...args, 'a.txt']);
    expect(status).toBe(0);
    expect(stderr).toMatch(
      /round 1: unsatisfied\n {2}␛\[2Jlouder\nround 2: asking for a plan\n.*\nround 2: satisfied\n$/,
    );
    expect(stdout).toMatch(/^applied +a\.txt.*\+TWO/s);
  });
});

describe('the model command', () => {
  test.each([
    ['hangs', { hang: true }, 'did not end within 3 seconds'],
    ['fails', { reply: 'out of credit', status: 7 }, 'status 7.\nout of credit'],
    ['prints another encoding', { reply: swap('two', 'é'), encoding: 'latin1' }, 'not UTF-8'],
  ])('one that %s is a fault', (_, step, message) => {
    const box = repo({ 'a.txt': TEXT });
    const run = loop(box, [swap('one', 'ONE'), step], ['a.txt', '--timeout=3', ...needs('TWO')]);
    expect(run).toMatchObject({ status: 3, satisfied: false, stderr: expect.stringContaining(message) });
    expectUntouched(box);
  });

  test('a long reply arrives whole', () => {
    const box = repo({ 'a.txt': TEXT });
    const long = 'é long line\n'.repeat(30_000);
    expect(loop(box, [swap('one\n', long), 'YES']).status).toBe(0);
    expect(box.read('a.txt')).toBe(TEXT.replace('one\n', long));
  });

  test.skipIf(isWindows).each(['model', 'check'])('an interrupt during the %s leaves the files', async (during) => {
    const box = repo({ 'a.txt': TEXT });
    const flag = join(tempFolder(), 'started');
    const { args } = scripted([swap('one', 'ONE'), { hang: true, write: { [flag]: '' } }]);
    const slow = check(`fs.writeFileSync(${JSON.stringify(flag)}, ''); setTimeout(() => {}, 60000);`);
    const { child, done } = box.start([...args, 'a.txt', ...(during === 'check' ? slow : [])]);
    await vi.waitUntil(() => existsSync(flag), { timeout: 30_000 });
    child.kill('SIGINT');
    expect(await done).toMatchObject({ status: 3, stderr: expect.stringContaining('interrupted') });
    expectUntouched(box);
  });
});

describe('--check', () => {
  test('judges, with its output as feedback and the files restored between rounds', () => {
    const box = repo({ 'a.txt': TEXT });
    const steps = [swap('one', 'ONE'), { reply: swap('two', 'TWO'), look: 'a.txt' }];
    const run = loop(box, steps, ['a.txt', ...needs('TWO')]);
    expect(run).toMatchObject({
      status: 0,
      outcomes: ['unsatisfied', 'satisfied'],
      report: { check: { passed: true } },
    });
    expect(run.turns[1]).toMatchObject({ seen: TEXT, prompt: expect.stringMatching(/check-failed.*lacks TWO/s) });
    expect(box.read('a.txt')).toBe(TEXT.replace('one\ntwo', 'ONE\nTWO'));
    box.run(['undo']);
    expectUntouched(box);
  });

  test.each([
    ['TWO', 1],
    ['one', 0],
  ])('runs when the net change is nothing: needing %s gives status %i', (word, status) => {
    const box = repo({ 'a.txt': TEXT });
    const run = loop(box, [swap('one', 'ONE'), swap('ONE', 'one')], ['a.txt', '--max-iterations=2', ...needs(word)]);
    expect(run).toMatchObject({ status, iterations: 2 });
    expectUntouched(box);
  });

  test('one that an edit makes hang is a no', () => {
    const hangs = check(`if (text.includes('loop')) setTimeout(() => {}, 60000);`);
    const steps = [swap('one', 'loop'), swap('loop', 'ONE')];
    const run = loop(repo({ 'a.txt': TEXT }), steps, ['a.txt', '--timeout=4', ...hangs]);
    expect(run).toMatchObject({ status: 0, outcomes: ['unsatisfied', 'satisfied'] });
    expect(run.history[0].error).toContain('The check did not end');
  });

  test('a file that changes under a failing one is kept, and named', () => {
    const box = repo({ 'a.txt': TEXT });
    const meddles = check(`fs.appendFileSync('a.txt', 'mine'); process.exitCode = 1;`);
    const run = loop(box, [swap('one', 'ONE')], ['a.txt', ...meddles]);
    expect(run).toMatchObject({ status: 3, report: { error: { notRestored: ['a.txt'] } } });
    expect(box.read('a.txt')).toContain('mine');
  });
});

describe('bytes', () => {
  test.each([
    ['a legacy encoding', 'caf\xe9 one\nna\xefve\ntwo \xff\n'],
    ['a BOM and CRLF', '\xef\xbb\xbfone\r\ntwo\r\n'],
    ['mixed endings and no final newline', 'one\r\n\xc3\xa9\nx\r\ntwo'],
  ])('%s survives two rounds and an undo', (_, raw) => {
    const box = repo({ 'a.txt': Buffer.from(raw, 'latin1') });
    const bytes = () => readFileSync(box.path('a.txt'), 'latin1');
    expect(loop(box, [swap('one', 'ONE'), swap('two', 'TWO')], ['a.txt', ...needs('TWO')]).status).toBe(0);
    expect(bytes()).toBe(raw.replace('one', 'ONE').replace('two', 'TWO'));
    box.run(['undo']);
    expect(bytes()).toBe(raw);
  });

  test('a whole-file write needs the base, and keeps the BOM and CRLF', () => {
    const old = '\ufeffone\r\n';
    const box = repo({ 'a.txt': old });
    const append = 'a.txt\n<<<<<<< SEARCH\n=======\nmore\n>>>>>>> REPLACE\n';
    const write = plan({ path: 'a.txt', base: blobId(Buffer.from(old)).slice(0, 12), write: 'x\ny\n' });
    expect(loop(box, [append, write, 'YES']).history[0].codes).toEqual(['file-exists']);
    expect(box.read('a.txt')).toBe('\ufeffx\r\ny\r\n');
  });

  test.skipIf(isWindows)('modes and links are kept, and a diff can set the executable bit', () => {
    const box = repo({ 'a.txt': TEXT, 'run.sh': 'go\n' });
    chmodSync(box.path('a.txt'), 0o750);
    chmodSync(box.path('run.sh'), 0o640);
    symlinkSync('a.txt', box.path('link'));
    const chmod = 'diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n';
    expect(loop(box, [swap('one', 'ONE'), 'NO', chmod, 'YES'], ['link', 'run.sh']).status).toBe(0);
    expect(box.read('link')).toContain('ONE');
    expect(['a.txt', 'run.sh'].map((name) => statSync(box.path(name)).mode & 0o777)).toEqual([0o750, 0o750]);
  });
});

describe('paths', () => {
  test('only named files change, and a reply lands whole or not at all', () => {
    const box = repo({ 'a.txt': TEXT, 'b.txt': 'secret\n' });
    const other = { path: 'b.txt', edits: [{ search: 'secre', replace: 'x' }] };
    const both = plan({ path: 'a.txt', edits: [{ search: 'one', replace: 'ONE' }] }, other);
    const run = loop(box, [both, plan({ path: 'a.txt', move: 'c.txt' }), swap('two', 'TWO', './a.txt'), 'YES']);
    expect(run.history.map(({ codes }) => codes)).toEqual([['path-denied'], ['unsupported'], undefined]);
    expect(JSON.stringify(run.turns)).not.toContain('secret');
    expect(box.files()).toEqual({ 'a.txt': TEXT.replace('two', 'TWO'), 'b.txt': 'secret\n' });
  });

  test('a named file may be created or deleted, from any folder', () => {
    const box = repo({ 'a.txt': TEXT, 'sub/keep': '' });
    const first = plan({ path: 'sub/new/b.txt', write: 'b\n' }, { path: 'a.txt', delete: true });
    const run = loop(box, [first, 'NO', swap('b', 'B', 'sub/new/b.txt'), 'YES'], ['new/b.txt', '../a.txt'], 'sub');
    expect(run.turns[0].prompt).toContain('== sub/new/b.txt  (does not exist)');
    expect(box.files()).toEqual({ 'sub/keep': '', 'sub/new/b.txt': 'B\n' });
    box.run(['undo']);
    expect(box.files()).toEqual({ 'a.txt': TEXT, 'sub/keep': '' });
  });

  test.each([
    [['.env'], 'path-ignored'],
    [['.github/new.yml'], 'path-protected'],
    [['a.txt', '--deny', '*.txt'], 'path-denied'],
    [['../out.txt'], 'path-outside-root'],
    [['image'], 'binary-file'],
  ])('%j is refused before the model is asked', (args, reason) => {
    const box = repo({ 'a.txt': TEXT, '.gitignore': '.env\n', '.env': 'one\n', image: '\0' });
    expect(loop(box, [], args)).toMatchObject({ status: 1, turns: [], report: { files: [{ reason }] } });
  });

  test('--allow opens a path', () => {
    const box = repo({ '.gitignore': '.env\n', '.env': 'one\n' });
    expect(loop(box, [swap('one', 'ONE', '.env'), 'YES'], ['.env', '--allow', '.env']).status).toBe(0);
    expect(box.read('.env')).toBe('ONE\n');
  });
});

describe('a change by the user during the loop', () => {
  test('is merged with edits elsewhere, and survives the undo', () => {
    const box = repo({ 'a.txt': TEXT });
    const mine = `zero\n${TEXT}`;
    const edit = plan({ path: 'a.txt', edits: [{ from: anchorOf(TEXT, 7), replace: 'SEVEN' }] });
    const steps = [swap('five', 'FIVE'), { reply: edit, write: { 'a.txt': mine } }];
    expect(loop(box, steps, ['a.txt', ...needs('SEVEN')])).toMatchObject({ status: 0, iterations: 2 });
    expect(box.read('a.txt')).toBe(mine.replace('five', 'FIVE').replace('seven', 'SEVEN'));
    box.run(['undo']);
    expect(box.read('a.txt')).toBe(mine);
  });

  test.each([
    ['the same line', TEXT, TEXT.replace('one', 'uno')],
    ['a legacy file', `${TEXT}\xe9\n`, `${TEXT}\xe9\xe9\n`],
  ])('to %s wins, and the model starts from it', (_, old, mine) => {
    const box = repo({ 'a.txt': Buffer.from(old, 'latin1') });
    const yes = { reply: 'YES', write: { 'a.txt': mine }, encoding: 'latin1' };
    const run = loop(box, [swap('one', 'ONE'), yes, swap('two', 'TWO'), 'YES']);
    expect(run).toMatchObject({ status: 0, outcomes: ['unsatisfied', 'satisfied'] });
    expect(run.turns[2].prompt).toContain('conflict: someone else has changed a.txt');
    expect(readFileSync(box.path('a.txt'), 'latin1')).toBe(mine.replace('two', 'TWO'));
  });

  test('that creates the new file is not overwritten', () => {
    const box = repo({});
    const steps = [plan({ path: 'a.txt', write: 'model\n' }), { reply: 'YES', write: { 'a.txt': 'mine\n' } }];
    expect(loop(box, steps, ['a.txt', '--max-iterations=1']).status).toBe(1);
    expect(box.read('a.txt')).toBe('mine\n');
  });
});

test.each([
  [['--goal=g', '--model-cmd=m'], 'Name the files'],
  [['a', '--model-cmd=m'], '--goal is needed'],
  [['a', '--goal=g'], '--model-cmd is needed'],
  [['a', '--goal=g', '--model-cmd=m', '--check='], '--check is empty'],
  [['a', '--goal=g', '--model-cmd=m', '--max-iterations=0'], 'from 1 up'],
])('loop %j is unusable', (args, message) => {
  expect(new Sandbox().run(['loop', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
