import { describe, expect, test } from 'vitest';
import { applyToText } from '../../src/index.ts';
import { anchorOf } from '../support/sandbox.ts';

/** One line for each word; `_` is a blank line. */
const file = (words: string) =>
  words
    .split(' ')
    .map((word) => `${word === '_' ? '' : word}\n`)
    .join('');

function outcome(base, today, edits, named = true) {
  const at = (line) => line && anchorOf(file(base), line);
  const anchored = edits.map(({ from, to, after, before, ...rest }) =>
    JSON.parse(JSON.stringify({ from: at(from), to: at(to), after: at(after), before: at(before), ...rest })),
  );
  const result = applyToText(file(today), anchored, named ? { base: file(base) } : {});
  return result.status === 'applied'
    ? result.content
        .trimEnd()
        .split('\n')
        .map((line) => line || '_')
        .join(' ')
    : (result.reason ?? result.status);
}

describe('with a base', () => {
  test.each([
    ['a line that moved', 'a b c', 'x y a b c', [{ from: 2, replace: 'B' }], 'x y a B c'],
    ['a change beside the span', 'a b c', 'A b C', [{ from: 2, replace: 'B' }], 'A B C'],
    ['a change inside the span', 'a b c', 'a X c', [{ from: 1, to: 3, replace: 'z' }], 'conflict'],
    ['lines added inside the span', 'a b', 'a x b', [{ from: 1, to: 2, replace: 'z' }], 'conflict'],
    ['a changed anchor', 'a b c', 'a X c', [{ after: 2, insert: 'z' }], 'conflict'],
    ['a search that now has two matches', 'a foo b', 'foo a foo b', [{ search: 'oo', replace: 'x' }], 'foo a fx b'],
    ['one more of a repeated line', 'a x x b', 'a x x x b', [{ from: 3, replace: 'z' }], 'conflict'],
    ['one fewer of a repeated line', 'a x x b', 'a x b', [{ from: 2, replace: 'z' }], 'conflict'],
    ['a block that was doubled', 'top { x } end', 'top { x } { x } end', [{ from: 3, replace: 'z' }], 'conflict'],
    [
      'an insert after a blank line, with a block added above it',
      'a _ b',
      'a _ x _ b',
      [{ after: 2, insert: 'z\n\n' }],
      'a _ x _ z _ b',
    ],
    ['a blank line amid rewritten ones', 'a _ b', 'x _ y', [{ after: 2, insert: 'z' }], 'conflict'],
    ['an insert that was made', 'a b', 'top a z b', [{ after: 1, insert: 'z' }], 'unchanged'],
    ['a deletion that was made', 'a b c', 'top a c', [{ from: 2, replace: '' }], 'unchanged'],
    [
      'one edit made and one not',
      'a b c d e',
      'a B c d e',
      [
        { from: 2, replace: 'B' },
        { from: 5, replace: 'E' },
      ],
      'a B c d E',
    ],
    [
      'an insert that was made and then reworded',
      'aaa end',
      'aaa one 222 end',
      [{ after: 1, insert: 'one\ntwo' }],
      'conflict',
    ],
    [
      'a deletion whose text was changed, between blank lines',
      'a _ b c _ d',
      'a _ b C _ d',
      [{ from: 3, to: 5, replace: '' }],
      'conflict',
    ],
    [
      'two blocks with one body, swapped',
      'fa save } _ fb save }',
      'fb save } _ fa save }',
      [{ from: 2, replace: 'z' }],
      'conflict',
    ],
    ['a deletion of a line that has moved', 'a debug b c d', 'a b c debug d', [{ from: 2, replace: '' }], 'conflict'],
    [
      'an insert that was made only in a block like its own',
      'top go 1 2 3 4 ~ go 1 2 3 ~ end',
      'top go 0 1 2 3 ~ go 1 2 ~ end',
      [{ after: 8, insert: '0' }],
      'top go 0 1 2 3 ~ go 0 1 2 ~ end',
    ],
    ['an insert that repeats the next line', 'a b c', 'top a b c', [{ after: 1, insert: 'b' }], 'top a b b c'],
  ])('%s', (_, base, today, edits, expected) => {
    expect(outcome(base, today, edits)).toBe(expected);
  });

  test("a checkout's line endings are no change", () => {
    const edits = [{ search: 'b\nc', replace: 'x\ny\nz' }];
    expect(applyToText('top\r\na\r\nb\r\nc\r\n', edits, { base: 'a\nb\nc\n' }).content).toBe(
      'top\r\na\r\nx\r\ny\r\nz\r\n',
    );
  });

  test('a conflict shows the base, the text now and fresh anchors', () => {
    const [verdict] = applyToText('top\na\nx\nc\n', [{ from: '2:062', replace: 'z' }], { base: 'a\nb\nc\n' }).edits;
    expect(verdict.baseLines).toContain('2:062│ b');
    expect(verdict.lines).toContain('3:078│ x');
    expect(verdict.anchors).toEqual(['3:078']);
  });
});

describe('with no base', () => {
  const far = 'p q r s t u';
  test.each([
    [
      'sure edits on both sides prove a shift',
      `a ${far} } ${far} } b`,
      `top a ${far} } ${far} } b`,
      [1, 8, 16],
      `top Z ${far} Z ${far} } Z`,
    ],
    ['a sure edit close by proves it', 'a } b }', 'top a } b }', [1, 2], 'top Z Z b }'],
    ['a distant one does not', `a ${far} } b }`, `top a ${far} } b }`, [1, 8], 'anchor-ambiguous'],
    ['a brace that is exact by chance is refused', 'a } b }', 'x y a } b }', [1, 4], 'anchor-ambiguous'],
    ['so is one whose true place has shifted further', 'a b } c }', 'x a b y } c }', [1, 5], 'anchor-ambiguous'],
    ['a move below an exact brace does not discredit it', 'a } } b c', 'a } } x y z b c', [2, 5], 'a Z } x y z b Z'],
  ])('%s', (_, base, today, lines, expected) => {
    expect(
      outcome(
        base,
        today,
        lines.map((from) => ({ from, replace: 'Z' })),
        false,
      ),
    ).toBe(expected);
  });

  test.each([
    [[{ search: 'foo()\n', replace: 'if x:\n    foo()\n' }]],
    ['*** Begin Patch\n*** Update File: a\n@@\n+bar()\n*** End Patch\n'],
  ])('a second run of %j is refused too', (plan) => {
    expect(applyToText(applyToText('foo()\n', plan).content, plan).reason).toBe('already-applied');
  });

  test('adding a second blank line above a block is not taken for a second run', () => {
    expect(applyToText('a\n\nb\n', [{ search: '\nb\n', replace: '\n\nb\n' }]).content).toBe('a\n\n\nb\n');
  });

  test('adding a final newline is not taken for a second run', () => {
    expect(applyToText('a\nb', [{ search: 'b', replace: 'b\n' }]).content).toBe('a\nb\n');
  });

  test('the report says when the window was used', () => {
    expect(applyToText('top\na\n', [{ from: '1:061', replace: 'z' }])).toMatchObject({
      window: true,
      edits: [{ how: 'drifted' }],
    });
  });

  test.each([
    [{ after: '1:061', insert: 'new line' }],
    [{ before: '2:062', insert: 'new line' }],
    [{ from: '1:061', replace: 'a\nnew line' }],
    [{ from: '2:062', replace: 'new line' }],
    [{ search: 'b', replace: 'b + more' }],
    [{ search: 'b\n', replace: 'new line\n' }],
  ])('a second run of %j is refused as likely', (edit) => {
    const once = applyToText('a\nb\n', [edit]).content;
    expect(applyToText(once, [edit])).toMatchObject({ reason: 'already-applied', content: once });
  });
});
