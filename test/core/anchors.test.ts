import { describe, expect, test } from 'vitest';
import * as anchors from '../../src/anchors/index.ts';
import { anchorOf } from '../support/sandbox.ts';

const { Lines, lineHash, parseAnchor, resolveRange, resolveReadRange, resolveEditSpan } = anchors;

test.each([
  ['', '000'],
  ['}', '07d'],
  ['  return x;\r', 'bb3'],
  ['const greeting = "hi";', '4cf'],
  ['naïve café ✅', 'd3b'],
  ['😀 ok', '9b9'],
  ['a', '061'],
  ['\u2003a', '061'],
  ['\x1fa', '061'],
  ['\u00a0a', '3c1'],
])('%j hashes to %s', (line, hash) => {
  expect(lineHash(line)).toBe(hash);
});

test('lines split on LF alone, and map to byte offsets and back', () => {
  const lines = new Lines('\ufeffé\r\n\f\u2028\nlast');
  expect(anchors.rowsOf(lines)).toEqual([
    [1, 'é'],
    [2, '\f\u2028'],
    [3, 'last'],
  ]);
  expect([0, 1, 2].map((index) => lines.start(index))).toEqual([3, 7, 12]);
  expect([3, 6, 7, 15].map((offset) => lines.indexAt(offset))).toEqual([0, 0, 1, 2]);
  expect(['', '\n', 'a', 'a\n', 'a\n\n'].map((text) => new Lines(text).count)).toEqual([0, 1, 1, 1, 2]);
  expect(anchors.splitLines('a\r\nb\n')).toEqual(['a\r', 'b']);
});

describe('parsing', () => {
  test.each([
    '12:a80',
    ' "12:A80" ',
    "'12:a80'",
    '`12:a80`',
    '12:a80│ x',
    '    12:a80│ a │ b',
    '"12:a80│ x"',
    '12:a80\r\n',
    '12:a80│',
  ])('%j', (text) => {
    expect(anchors.anchorToken(text)).toBe('12:a80');
  });

  test.each(['12', 'a80', ':a80', '0:a80', '-1:a80', '12:a8g', '12:a800', '1.5:a80', '12:a80│ x\n13:07d│ }', ''])(
    '%j is no anchor',
    (text) => {
      expect(parseAnchor(text)).toBeUndefined();
      expect(resolveRange('x\n', text).code).toBe('anchor-malformed');
    },
  );

  test('an anchor is told from a line number, and a bare one from a shown line', () => {
    expect(['12', '12:a80', '12:a80│ x'].map(anchors.isAnchor)).toEqual([false, true, true]);
    expect(['12', '12:a80', '12:a80│ x'].map(anchors.isBareAnchor)).toEqual([false, true, false]);
  });
});

test('rendering', () => {
  const rows = [
    [9, 'a\r'],
    [10, ''],
    [14, '}'],
  ];
  expect(anchors.renderAnchored(rows, { indent: ' ' })).toBe(' 9:061│ a\n 10:000│ \n 14:07d│ }');
  expect(anchors.renderNumbered(rows)).toBe(' 9│ a\n10│ \n14│ }');
  expect(anchors.renderWindows(rows)).toBe('-- range 9-10 --\n9:061│ a\n10:000│ \n-- range 14-14 --\n14:07d│ }');
  expect(Object.entries(anchors.anchorMap(rows))).toEqual([
    ['9:061', 'a'],
    ['10:000', ''],
    ['14:07d', '}'],
  ]);
  expect(anchors.rowsOfMap({ '14:07d': '}', '9:061': 'a' })).toEqual([
    [9, 'a'],
    [14, '}'],
  ]);
  expect(anchors.findHash('}\na\n  }\n', '07d')).toEqual([0, 2]);
});

describe('resolving for a write', () => {
  const text = 'a\n}\nb\n}\nc\n';
  const padded = (count) => `${'\n'.repeat(count)}${text}`;

  test('an exact anchor is used whatever other lines do', () => {
    expect(resolveRange(text, '4:07d')).toEqual({ fromLine: 4, toLine: 4, how: 'exact' });
  });

  test('drift is followed for 40 lines and no further', () => {
    expect(resolveRange(padded(40), '3:062')).toEqual({ fromLine: 43, toLine: 43, how: 'drifted' });
    expect(resolveRange(padded(41), '3:062')).toMatchObject({ code: 'anchor-misplaced', anchors: ['44:062'] });
  });

  test('a line that the file has shrunk away from is still followed', () => {
    expect(resolveRange('c\n', '5:063')).toMatchObject({ fromLine: 1, how: 'drifted' });
    expect(resolveRange('c\n', '50:063').code).toBe('anchor-line-out-of-range');
  });

  test('a range drifts when exactly one shift fits both ends', () => {
    expect(resolveRange(padded(1), '2:07d', '4:07d')).toEqual({ fromLine: 3, toLine: 5, how: 'drifted' });
    expect(resolveRange('a\nnew\n}\nb\n', '1:061', '3:062')).toMatchObject({
      code: 'anchor-misplaced',
      anchors: ['1:061', '4:062'],
    });
  });

  test('several near lines are refused unless the line is told to win', () => {
    expect(resolveRange(padded(1), '2:07d')).toMatchObject({ code: 'anchor-ambiguous', anchors: ['3:07d', '5:07d'] });
    expect(resolveRange(padded(1), '2:07d', undefined, { lineWins: true })).toMatchObject({
      fromLine: 2,
      how: 'line-wins',
    });
  });

  test('a lost line hands back what is there now', () => {
    const refusal = resolveRange(text, '3:fff');
    expect(refusal).toMatchObject({ code: 'anchor-not-found', anchors: ['3:062'] });
    expect(refusal.lines).toContain('3:062│ b');
  });

  test.each([
    ['max_items = 584', 'exact'],
    ['max_items', 'exact'],
    ['max_… = 584', 'exact'],
    ['  max_items  =  584...', 'exact'],
    ['max_items = 100', 'anchor-not-found'],
  ])('shown text %j gives %s', (shown, outcome) => {
    const result = resolveRange('max_items = 584\n', `1:cd3│ ${shown}`);
    expect(result.code ?? result.how).toBe(outcome);
  });
});

test('a read falls back to the line number, and never inverts', () => {
  const text = 'a\nb\nc\n';
  expect(resolveReadRange(text, '1:062', 9)).toEqual({ fromLine: 2, toLine: 3, stale: false });
  expect(resolveReadRange(text, '3:fff', '1:061')).toEqual({ fromLine: 1, toLine: 3, stale: true });
  expect(resolveReadRange(text, 7).code).toBe('anchor-line-out-of-range');
  expect(resolveReadRange(text, 'top').code).toBe('anchor-malformed');
});

test.each([
  ['a\r\nb\r\n', 1, 'x\ny', 'x\r\ny\r\nb\r\n'],
  ['a\nb\n', 1, '', 'b\n'],
  ['a\nb\n', 1, '\n', '\nb\n'],
  ['a\nb\n', 2, 'é\n\n', 'a\né\n\n'],
  ['a\nb', 2, 'x\n', 'a\nx'],
  ['a\nb', 2, '', 'a'],
])("an edit's span in %j, line %i, with %j", (text, line, replacement, expected) => {
  const span = resolveEditSpan(text, anchorOf(text, line), undefined, replacement);
  expect(text.slice(0, span.start) + span.replacement + text.slice(span.end)).toBe(expected);
});
