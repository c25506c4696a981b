import { describe, expect, test } from 'vitest';
import { applyToText } from '../../src/index.ts';
import { Lines, search, shiftIndent, tokenize } from '../../src/search/index.ts';

const edit = (text, find, replace, options = {}) => applyToText(text, [{ search: find, replace, ...options }]);

test.each([
  ['exact', 'let a = 1;\n', 'a = 1', 'a = 2', 'let a = 2;\n'],
  ['exact', 'ab\nb\n', 'b\n', 'c', 'ab\nc\n'],
  ['exact', 'a\r\nb\r\n', 'a\nb', 'x\ny', 'x\r\ny\r\n'],
  ['exact', 'a\r\nb\nc\r\n', 'a\nb\nc\n', 'a\nb\nd\n', 'a\r\nb\nd\r\n'],
  ['exact', 'a\nb', 'b\n', 'c\nd\n', 'a\nc\nd'],
  ['exact', '\ufeffa\n', '\ufeffa\n', '\ufeffb\n', '\ufeffb\n'],
  ['rstrip', 'a  \nb\n', 'a\nb\n', 'a\nc\n', 'a  \nc\n'],
  ['rstrip', 'a \nb\nc\n', 'a\nb', 'x', 'x\nc\n'],
  ['unicode', 'it’s – so\nb\n', "it's - so\nb\n", "it's - so\nc\n", 'it’s – so\nc\n'],
  ['relative-indent', '  if a:\n    b\n', 'if a:\n  b\n', 'if a:\n  b\n\n  c\n', '  if a:\n    b\n\n    c\n'],
  ['relative-indent', 'a\n  b\n', '    a\n      b\n', '    a\n      c\n', 'a\n  c\n'],
  [
    'relative-indent',
    '\tif a {\n\t\tb\n\t}\n',
    '  if a {\n    b\n',
    '  if a {\n    if c {\n      d\n    }\n',
    '\tif a {\n\t\tif c {\n\t\t\td\n\t\t}\n\t}\n',
  ],
  ['relative-indent', 'f {\n\tb\n}\n', 'b\n', 'if c {\n    b\n}\n', 'f {\n\tif c {\n\t\tb\n\t}\n}\n'],
  ['relative-indent', 'f:\n  a:\n    b\n', '\ta:\n\t\tb\n', '\ta:\n\t\tc:\n\t\t\td\n', 'f:\n  a:\n    c:\n      d\n'],
  ['trim', 'if a:\n    b\n', 'if a:\n  b\n', 'if a:\n  if c:\n    d\n', 'if a:\n    if c:\n        d\n'],
  [
    'trim',
    '    if a:\n        b\n    c\n',
    'if a:\n        b\n    c\n',
    'if z:\n        b\n        y\n    c\n',
    '    if z:\n        b\n        y\n    c\n',
  ],
  ['trim', 'if a:\n    b\nc\n', 'if a:\nb\nc\n', 'if a:\nx\nb\nd\n', 'if a:\n    x\n    b\nd\n'],
  ['tokens', '  f(a,\n    b);\n  g();\n', 'f(a, b);\ng();\n', 'f(a, b);\nh();\n', '  f(a,\n    b);\n  h();\n'],
  ['tokens', 'x = a  +  b # sum\n', 'a + b\n', 'c\n', 'x = c # sum\n'],
  ['tokens', 'one\n\ntwo\nend\n', 'one\ntwo\n', 'three\n', 'three\nend\n'],
  ['tokens', 'f(a,\n  b)\n\nz\n', 'f(a, b)\n\n', 'f(a, b)\n', 'f(a, b)\nz\n'],
  ['tokens', 'say “a\nb” now\n', '"a b"', 'it', 'say it now\n'],
])('%s: %j, %j to %j', (how, text, find, replace, expected) => {
  const result = edit(text, find, replace);
  expect([result.content, result.edits[0].how]).toEqual([expected, how]);
});

test('unindented lines are no reason to turn spaces into tabs', () => {
  expect(edit('a\n\tb\n', 'a \n', 'a\n  c\n').content).toBe('a\n  c\n\tb\n');
});

const envelope = (hunk) => `*** Begin Patch\n*** Update File: a\n${hunk}*** End Patch\n`;

test.each([
  ['if (done) return x;\n', [{ search: 'return x;\n', replace: 'cleanup();\nreturn x;\n' }]],
  ['x = 1; y = 2;\n', [{ search: 'x = 1;\n', replace: 'x = 1; // one\n' }]],
  ['export const a = 1;\n', envelope('@@\n+const z = 0;\n const a = 1;\n')],
  ['limit = 10 * 1024\n', envelope('@@\n-limit = 10\n+limit = 20\n')],
])('whole lines are not put into the middle of %j', (text, plan) => {
  expect(applyToText(text, plan)).toMatchObject({ reason: 'no-match', content: text });
});

test("a landmark's own block comes before a stricter match below it", () => {
  const plan = envelope('@@ def f():\n-    return 1\n+    return 2\n');
  const once = applyToText('def f():\n    return 1  \n\ndef g():\n    return 1\n', plan).content;
  expect(once).toBe('def f():\n    return 2\n\ndef g():\n    return 1\n');
  expect(applyToText(once, plan)).toMatchObject({ reason: 'already-applied', content: once });
});

test('the first pass with a match decides', () => {
  expect(edit('  a\na\n', 'a\n', 'b\n').content).toBe('  a\nb\n');
});

describe('several matches', () => {
  test('are refused with their anchors, overlapping ones too', () => {
    expect(edit('a\nb\na\n', 'a\n', 'x\n').edits[0]).toMatchObject({
      code: 'multiple-matches',
      anchors: ['1:061', '3:061'],
    });
    expect(edit('aaa\n', 'aa', 'x').reason).toBe('multiple-matches');
    expect(edit('a\na\na\n', 'a\na\n', 'x\n').reason).toBe('multiple-matches');
  });

  test('can be chosen among', () => {
    expect(edit('a a a\n', 'a', 'b', { all: true }).content).toBe('b b b\n');
    expect(edit('aaa\n', 'aa', 'b', { all: true }).content).toBe('ba\n');
    expect(edit('a a a\n', 'a', 'b', { nth: 2 }).content).toBe('a b a\n');
    const edits = [7, 1, 40, 2].map((nth) => ({ search: 'a', replace: String(nth), nth }));
    expect(applyToText('a '.repeat(40), edits).content).toBe(`1 2 a a a a 7 ${'a '.repeat(32)}40 `);
    expect(edit('a a a\n', 'a', 'b', { nth: 4 }).reason).toBe('no-match');
    expect([0, -1, 1.5].map((nth) => search('a a a\n', 'a', { nth }).code)).toEqual(Array(3).fill('no-match'));
    expect(edit('}\nx\n} \n\n', '}\n', '};\n', { eof: true }).content).toBe('}\nx\n};\n\n');
    expect(edit('a\nb\n', 'a\n', 'c\n', { eof: true }).content).toBe('c\nb\n');
  });
});

test('a miss shows the nearest text, anchored, and changes nothing', () => {
  const text = `${'filler\n'.repeat(30)}const retries = 3;\nconst delay = 250;\n`;
  const result = edit(text, 'const retries = 4;\nconst delay = 250;\n', '');
  expect(result.content).toBe(text);
  expect(result.edits[0].code).toBe('no-match');
  expect(result.edits[0].anchors[0]).toMatch(/^31:/);
  expect(result.edits[0].lines.join('\n')).toContain('const retries = 3;');
});

test('search gives the pass, the indent shift and byte offsets', () => {
  expect(search('é\n    a\n', 'a\n', { replace: 'b\n' })).toEqual({
    pass: 'relative-indent',
    hits: [{ start: 3, end: 9, fromLine: 2, toLine: 2, indentShift: 4, replacement: '    b\n' }],
  });
  expect(shiftIndent(['  a', '', ' b'], -2)).toEqual(['a', '', 'b']);
  expect(shiftIndent(['a', ''], 2)).toEqual(['  a', '']);
  expect(tokenize(' a  bc')).toEqual([
    ['a', 1, 2],
    ['bc', 4, 6],
  ]);
});

test('an indexed text gives the same matches as a scan', () => {
  const text = Array.from({ length: 4000 }, (_, n) => `value ${n % 1000} of row ${n};\n`).join('');
  const lines = new Lines(text);
  for (let n = 0; n < 200; n++) {
    const needle = `e ${n * 5} of`;
    const expected = [...text.matchAll(new RegExp(needle, 'g'))].map((match) => match.index);
    expect(search(lines, needle, { all: true }).hits.map((hit) => hit.start)).toEqual(expected);
  }
});
