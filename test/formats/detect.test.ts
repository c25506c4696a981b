import { expect, test } from 'vitest';
import { BLOCK, DIFF, ENVELOPE, entries, expectProblem, FENCE, lines, prefixed, read, SET, YAML } from './read.ts';

const JSON_PLAN = '{"files": [{"path": "a.py", "write": "x"}]}';
const OTHERS = [FENCE, BLOCK, ENVELOPE, DIFF, SET].join('\n');
const HOLDER = `message: |\n${prefixed('  ', OTHERS)}\n${YAML}`;
const fenced = (text, info = '') => `${FENCE}${info}\n${text}\n${FENCE}`;

test.each([
  [YAML, 'yaml'],
  [`# Retry\n---\nbase: 1234567\n${YAML}`, 'yaml'],
  [prefixed('  ', YAML), 'yaml'],
  [HOLDER, 'yaml'],
  [`mesage: x\n${YAML}`, 'yaml'],
  ['files: []', 'yaml'],
  ['fiels:\n  - path: a', 'yaml'],
  ['path: a\nedits:\n- search: x', 'yaml'],
  ['- { from: "1:abc", replace: x }', 'yaml'],
  ['- set_line:\n    anchor: "1:02"', 'yaml'],
  ['{files: [{path: a}]}', 'yaml'],
  ['message: one\ntwo\n\nfiles:\n- path: a\n  write: x', 'yaml'],
  [JSON_PLAN, 'json'],
  [`// Retry\n${JSON_PLAN}`, 'json'],
  ['\n[\n  {\n    "set_line": {', 'json'],
  ['[]', 'json'],
])('passes %j on whole', (text, syntax) => expect(read(text)).toMatchObject({ native: text, syntax }));

test.each([
  [lines('Here:', fenced(HOLDER, 'yaml'), 'Done.'), `\n\n${HOLDER}\n`, 'yaml'],
  [lines('Steps:', prefixed('   ', fenced(YAML))), `\n\n${YAML}\n`, 'yaml'],
  [lines('# Plan', fenced('{"files": ["a.ts"]}', 'json'), fenced(JSON_PLAN)), `\n\n\n\n\n${JSON_PLAN}\n`, 'json'],
  [lines('````md', fenced(JSON_PLAN, 'json'), '````'), `\n\n${JSON_PLAN}\n`, 'json'],
  [lines(fenced('files:\n  - pth: a')), '\nfiles:\n  - pth: a\n', 'yaml'],
  [lines('Here is the plan:', JSON_PLAN), `\n${JSON_PLAN}\n`, 'json'],
  [lines('Here it is.', '', YAML), `\n\n${YAML}\n`, 'yaml'],
])('finds the native plan in %j', (text, native, syntax) => expect(read(text)).toMatchObject({ native, syntax }));

test('the name and the format choose the syntax', () => {
  expect(read('{"files": [{path: a}]}', { name: 'plan.yml' }).syntax).toBe('yaml');
  expect(read(YAML, { name: 'plan.json' }).syntax).toBe('yaml');
  expect(read(fenced(JSON_PLAN), { format: 'yaml' }).syntax).toBe('yaml');
  expect(read(DIFF, { format: 'json' })).toMatchObject({ native: DIFF, syntax: 'json' });
  expect(entries(DIFF, { name: 'plan.yaml' })).toEqual(entries(DIFF));
});

test('a format picks its blocks out of a mix', () => {
  expect(entries(lines(fenced(YAML), fenced(DIFF), BLOCK), { format: 'diff' })).toEqual(entries(DIFF));
  expectProblem(DIFF, 1, 'expected a "*** Begin Patch" envelope', { format: 'codex' });
});

test.each([
  lines('--- /dev/null', '+++ b/a.md', '@@', prefixed('+', OTHERS)),
  lines('*** Begin Patch', '*** Add File: a.md', prefixed('+', OTHERS), '*** End Patch'),
  lines('a.md', '<<<<<<<<< SEARCH', '=========', OTHERS, '>>>>>>>>> REPLACE'),
])('the outermost structure decides in %j', (text) => {
  for (const form of [text, fenced(text)]) expect(entries(form)).toEqual([{ path: 'a.md', write: `${OTHERS}\n` }]);
});

test.each([DIFF, ENVELOPE, BLOCK, SET])('several of %j are one plan, with either line ending', (part) => {
  const aside = fenced('name: ci\nwith:\n  path: dist', 'yaml');
  const text = lines('[Docs](a.md) say:', aside, 'So:', fenced(part), 'And:', fenced(part), fenced('npm test', 'sh'));
  const options = { path: 'a.py' };
  expect(entries(text, options)).toEqual([...entries(part, options), ...entries(part, options)]);
  expect(read(text.replaceAll('\n', '\r\n'), options)).toEqual(read(text, options));
});

test.each([
  ['', 1, 'a unified diff'],
  ['Note: nothing to do.\n\n- all is well\n', 1, 'SEARCH/REPLACE'],
  [lines(fenced(YAML), fenced(JSON_PLAN)), 7, 'on line 2'],
  [lines(fenced(YAML), fenced(YAML.replace('write', 'wirte'))), 7, 'on line 2'],
  [lines(fenced(DIFF), ENVELOPE), 10, 'a unified diff on line 2'],
  [lines('Here:', '```yaml', YAML), 2, 'never closed'],
  [lines('Here:', '```yaml', 'files:'), 2, 'never closed'],
  [lines('```diff', DIFF), 1, 'never closed'],
  [lines(fenced(ENVELOPE), FENCE, '*** Beg'), 10, 'never closed'],
  [lines('base 1234567', YAML), 1, 'part of the plan'],
])('refuses %j', (text, line, message) => expectProblem(text, line, message));
