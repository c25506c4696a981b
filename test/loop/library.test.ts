import { expect, test } from 'vitest';
import { editLoop, LoopExhaustedError, UsageError } from '../../src/index.ts';
import { computeLineHash } from '../../src/library/rho.ts';
import { readVerdict } from '../../src/loop/questions.ts';

const SOURCE = 'one\ntwo\n';
const swap = (search, replace) => JSON.stringify([{ search, replace }]);

function scripted(...replies) {
  const prompts = [];
  return { prompts, model: async (prompt) => replies[prompts.push(prompt) - 1] };
}

test('gives the content, the edits in order, the iterations and the history', async () => {
  const set = `<<<<SET 2:${computeLineHash('two')}\nTWO\nSET<<<<`;
  const { model, prompts } = scripted(swap('one', 'ONE'), 'No: go on', 'Sorry?', swap('six', 'x'), set, 'Yes.');
  expect(await editLoop(SOURCE, 'Shout', { model })).toMatchObject({
    content: 'ONE\nTWO\n',
    edits: [
      { iteration: 1, kind: 'search', search: 'one', text: 'ONE' },
      { iteration: 3, kind: 'range', text: 'TWO\n' },
    ],
    iterations: 3,
    satisfied: true,
    history: [
      { iteration: 1, outcome: 'unsatisfied', error: 'go on' },
      { iteration: 2, outcome: 'unparseable' },
      { iteration: 2, outcome: 'refused', codes: ['no-match'] },
      { iteration: 3, outcome: 'satisfied' },
    ],
  });
  // A slip does not push the judge's objection out of the prompt.
  expect(prompts[4]).toMatch(/go on.*"six".*no-match/s);
});

test('edits several sources under a judge of the caller', async () => {
  const envelope = '*** Begin Patch\n*** Add File: b\n+new\n*** Delete File: c\n*** End Patch';
  const { model, prompts } = scripted(envelope, '--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-one\n+ONE\n two\n');
  const judge = async ({ a }, { source }) => a !== source.a || { satisfied: false, reason: 'a is as it was' };
  const { content, edits } = await editLoop({ a: SOURCE, b: null, c: '' }, 'Shout', { model, judge });
  expect(content).toEqual({ a: 'ONE\ntwo\n', b: 'new\n', c: null });
  expect(edits.map(({ path, kind }) => `${kind} ${path}`)).toEqual(['write b', 'delete c', 'hunk a']);
  expect(prompts[1]).toContain('a is as it was');
});

test('a path turns on the syntax check', async () => {
  const { model } = scripted(swap('1', ''), swap('1', '2'));
  const { history } = await editLoop('{"a": 1}', 'Two', { model, judge: async () => true, path: 'a.json' });
  expect(history[0].codes).toEqual(['breaks-syntax']);
});

test('exhaustion throws the iterations, the last good source and the last error', async () => {
  const { model } = scripted(swap('one', 'ONE'), swap('six', 'x'));
  const error = await editLoop(SOURCE, 'Shout', { model, judge: async () => false, maxIterations: 2 }).catch((e) => e);
  expect(error).toBeInstanceOf(LoopExhaustedError);
  expect(error).toMatchObject({
    iterations: 2,
    lastSource: 'ONE\ntwo\n',
    lastError: expect.stringContaining('no-match'),
  });
});

test('a model that echoes its prompt gets no yes', async () => {
  const error = await editLoop(SOURCE, 'Shout', { model: async (prompt) => prompt }).catch((e) => e);
  expect(error).toMatchObject({ name: 'LoopExhaustedError', lastSource: SOURCE });
});

test.each(['model', 'judge'])('an abort ends a %s that ignores it', async (name) => {
  const controller = new AbortController();
  const hang = () => new Promise(() => setTimeout(() => controller.abort(new Error('enough'))));
  const options = { ...scripted(swap('one', 'ONE')), [name]: hang, signal: controller.signal };
  await expect(editLoop(SOURCE, 'Shout', options)).rejects.toThrow('enough');
});

test.each([
  [SOURCE, ' ', {}],
  [{}, 'Shout', {}],
  [SOURCE, 'Shout', { maxIterations: Number.NaN }],
  [SOURCE, 'Shout', { model: async () => ({ text: '' }) }],
  [SOURCE, 'Shout', { judge: async () => 'NO' }],
])('refuses misuse: %j, %j, %o', async (source, requirement, options) => {
  const { model } = scripted(swap('one', 'ONE'));
  await expect(editLoop(source, requirement, { model, ...options })).rejects.toThrow(UsageError);
});

test.each([
  ['YES', true],
  ['\ufeff\r\n**Yes.**\r\nAll of it is there.', true],
  ['YES\nNo problems remain.', true],
  ['NO', false],
  ['**No** - the answer would be YES with a test', false],
  ['no, not yet', false],
  ['', undefined],
  ['YES, but the test is missing', undefined],
  ['YES or NO', undefined],
  ['YES?', undefined],
  ['Yesterday', undefined],
  ['YES\nNO', undefined],
  ['No problems found', undefined],
  ['I cannot say\nYES', undefined],
])('the verdict %j is %s', (reply, satisfied) => expect(readVerdict(reply)?.satisfied).toBe(satisfied));
