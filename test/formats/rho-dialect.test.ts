import { describe, expect, test } from 'vitest';
import { PlanError } from '../../src/index.ts';
import * as rho from '../../src/library/rho.ts';
import { repo } from '../support/sandbox.ts';

const TEXT = 'line1\nline2\nline3\n';
const calls = { ...rho };

test.each([
  ['', '05'],
  ['   \t\r', '05'],
  ['line1', '02'],
  ['line2', 'b2'],
  ['line3', '83'],
  ['alpha', 'c8'],
  ['}', '18'],
  ['  const x = 1;  ', '7d'],
  ['constx=1;', '7d'],
  ['    print(msg)', '51'],
  ['function verifyToken(token, options = {}) {', '60'],
  ['naïve café ✅', 'a1'],
  ['😀', 'bc'],
  ['ab', '53'],
  ['a\u0085b', '53'],
  ['a\ufeffb', '3d'],
])('%j hashes to %s', (line, hash) => expect(rho.computeLineHash(line)).toBe(hash));

test('formatHashes numbers from a chosen line', () => {
  expect(rho.formatHashes('\ufeffline1\r\nline2')).toBe('1:02|line1\n2:b2|line2');
  expect(rho.formatHashes('line1\nline2', 10)).toBe('10:02|line1\n11:b2|line2');
});

test.each(['5:a3', '5:A3', ' 5 : a3 ', '5:a3|some | content', '5:a3  some content'])('parseAnchor reads %j', (text) =>
  expect(rho.parseAnchor(text)).toEqual({ line: 5, hash: 'a3' }),
);

test.each([
  ['setLine', [TEXT, '2:b2', 'x\ny'], 'line1\nx\ny\nline3\n'],
  ['setLine', [TEXT, '2:b2|line2', ''], 'line1\nline3\n'],
  ['setLine', ['', '1:05', 'x'], 'x\n'],
  ['replaceLines', [TEXT, '1:02', '2:b2', 'x'], 'x\nline3\n'],
  ['replaceLines', [TEXT, '2:b2', '2:ff', 'x'], 'line1\nx\nline3\n'],
  ['insertAfter', ['line1\r\nline2', '1:02', 'x'], 'line1\r\nx\r\nline2'],
  ['insertAfter', ['line1\nx\n', '1:02', 'x'], 'line1\nx\nx\n'],
  ['replace', [TEXT, 'ne2', 'X'], 'line1\nliX\nline3\n'],
  ['replace', [TEXT, 'line', 'L', true], 'L1\nL2\nL3\n'],
  ['replace', ['f(a,b);\n', 'f( a, b )', 'g()'], 'g();\n'],
])('%s%j', (name, args, result) => expect(calls[name](...args)).toBe(result));

test.each([
  ['parseAnchor', ['0:a3'], 'anchor-malformed'],
  ['parseAnchor', ['5:a3f'], 'anchor-malformed'],
  ['setLine', [TEXT, 'two', 'x'], 'anchor-malformed'],
  ['setLine', [TEXT, '2:ff', 'x'], 'anchor-not-found'],
  ['setLine', [TEXT, '1:b2', 'x'], 'anchor-ambiguous'],
  ['insertAfter', [TEXT, '9:ff', 'x'], 'anchor-line-out-of-range'],
  ['replaceLines', [TEXT, '3:83', '1:02', 'x'], 'anchor-range-inverted'],
  ['replace', [TEXT, 'line', 'x'], 'multiple-matches'],
  ['replace', ['a b\n', 'ab', 'x'], 'no-match'],
])('%s%j throws %s', (name, args, code) => {
  expect(() => calls[name](...args)).toThrow(expect.objectContaining({ name: 'RefusalError', code }));
});

test('insertAfter refuses empty text', () => expect(() => rho.insertAfter(TEXT, '1:02', '')).toThrow(PlanError));

describe('the command', () => {
  const FILE = `${TEXT}alpha\nx = x\n`;
  const OPS = Object.entries({
    set_line: { anchor: '1:02', new_text: 'one' },
    replace_lines: { start_anchor: '2:b2', end_anchor: '3:83', new_text: 'two' },
    insert_after: { anchor: '4:c8', text: 'beta' },
    replace: { old_text: 'x', new_text: 'y', all: true },
  });
  const BLOCKS = `<<<<SET 1:02\none\nSET<<<<\n<<<<RANGE 2:b2 3:83\ntwo\nRANGE<<<<\nAnd then:
<<<<INSERT_AFTER 4:c8\nbeta\nINSERT_AFTER<<<<\n<<<<REPLACE ALL\nx\ny\nREPLACE<<<<\n`;

  test.each([
    ['nested ops', { path: 'a', edits: OPS.map(([kind, op]) => ({ [kind]: op })) }, []],
    ['flat ops', OPS.map(([kind, op]) => ({ kind, anchor: null, all: false, ...op })), ['--path', 'a']],
    ['blocks', BLOCKS, ['--path', 'a']],
  ])('applies %s', (_, plan, flags) => {
    const box = repo({ a: FILE });
    const { status, file } = box.apply(plan, ...flags);
    expect(status).toBe(0);
    expect(file.edits[0].anchors).toEqual([`1:${rho.computeLineHash('one')}`]);
    expect(box.read('a')).toBe('one\ntwo\nalpha\nbeta\ny = y\n');
  });

  test('cat --scheme rho shows lines that serve as anchors', () => {
    const box = repo({ a: FILE });
    const shown = box.run(['cat', 'a', '--scheme', 'rho', '--from', '2:b2', '--to', '3']).stdout.split('\n');
    expect(shown.slice(1)).toEqual(['2:b2|line2', '3:83|line3', '']);
    box.apply({ path: 'a', edits: [{ set_line: { anchor: shown[1], new_text: 'two' } }] });
    expect(box.read('a')).toBe(FILE.replace('line2', 'two'));
  });
});
