import { expect, test } from 'vitest';
import { BLOCK, entries, expectProblem, FENCE, lines, prefixed, read } from './read.ts';

const paths = (text, options) => entries(text, options).map((entry) => entry.path);
const block = (...body) => lines('a.md', '<<<<<<< SEARCH', ...body, '>>>>>>> REPLACE');

test('a block becomes a whole-line search with its line', () => {
  expect(read(lines('Unlike b.py, this needs a fix.', '', 'a.py', '```python', BLOCK, FENCE, 'Done.')).files).toEqual([
    { path: 'a.py', line: 5, edits: [{ kind: 'search', search: 'old\n', text: 'new\n', line: 5 }] },
  ]);
});

test.each([
  ['src/a.py\n```python', 'src/a.py'],
  ['```python\nsrc/a.py', 'src/a.py'],
  ['```python\n# src/a.py', 'src/a.py'],
  ['```src/a.py', 'src/a.py'],
  ['```python:src/a.py', 'src/a.py'],
  ['```python title="src/a.py"', 'src/a.py'],
  ['### 1. `src/__init__.py`:\n\n```', 'src/__init__.py'],
  ['**File:** `my notes.md`\n```', 'my notes.md'],
  ['**docs/my notes.md**\n```', 'docs/my notes.md'],
  ['app/(shop)/[id]/page.tsx\n```tsx', 'app/(shop)/[id]/page.tsx'],
  ['.gitignore\n```', '.gitignore'],
  ['Makefile\n```make', 'Makefile'],
  ['```sh\nconfigure', 'configure'],
  ['path: a.yaml\n```yaml', 'a.yaml'],
  ['```\na.py\n```\n```python', 'a.py'],
  ['## `Parser.parse`\n```python\na.py', 'a.py'],
])('finds the path in %j', (lead, path) => {
  expect(paths(lines(lead, BLOCK, FENCE))).toEqual([path]);
});

test.each([
  'This mirrors `b.py`:\n```',
  'Update a.py\n```',
  'Done.\n```',
  'Example:\n```',
  '`parse`\n```',
  'v1.2\n```',
  '```\npython',
  'a.py\nb.py\n```',
  '- b.py\n```',
  'https://example.com/a.py\n```',
  'a.py\nis fine, but the other is not:\n```',
  '```\na.py\n\nb.py\n```\n```',
])('takes no path from %j', (lead) => {
  expectProblem(lines(lead, BLOCK, FENCE), lead.split('\n').length + 1, 'which file');
});

test('tags serve as fences', () => {
  expect(paths(lines('a.py', '<source>python', BLOCK, '</source>'))).toEqual(['a.py']);
  const cline = '------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE';
  expect(paths(lines('<path>b.py</path>', '<diff>', cline, '</diff>'))).toEqual(['b.py']);
});

test('a path carries over to the next block only where no prose comes between', () => {
  expect(paths(lines('a.py', FENCE, BLOCK, '', BLOCK, FENCE, FENCE, BLOCK, FENCE))).toEqual(['a.py', 'a.py', 'a.py']);
  expectProblem(lines('a.py', BLOCK, 'Now the tests:', BLOCK), 8, 'which file');
  expectProblem(lines('a.py', BLOCK, 'Now the tests:', BLOCK), 8, 'which file', { path: 'c.py' });
});

test('the given path serves where the text has none', () => {
  expect(paths(lines(BLOCK, 'And:', BLOCK, 'b.py', BLOCK), { path: 'a.py' })).toEqual(['a.py', 'a.py', 'b.py']);
});

test.each([
  ['a deletion', block('x', '======='), 'x\n', ''],
  [
    'underlines',
    block('Title', '=====', '=======', 'Long title', '=========='),
    'Title\n=====\n',
    'Long title\n==========\n',
  ],
  ['an indented underline', block('x', '  =======', '=======', 'y'), 'x\n  =======\n', 'y\n'],
  ['a miscounted divider', block('x', '======', 'y'), 'x\n', 'y\n'],
  ['fences', block(FENCE, '=======', '```js'), '```\n', '```js\n'],
  [
    'a merge conflict',
    block('<<<<<<< HEAD', 'x', '=======', 'y', '>>>>>>> topic', '=======', 'y'),
    '<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> topic\n',
    'y\n',
  ],
  [
    'a block in wider markers',
    lines('a.md', '<<<<<<<<< SEARCH', 'x', '=========', BLOCK, '>>>>>>>>> REPLACE'),
    'x\n',
    `${BLOCK}\n`,
  ],
  ['an indented fence', lines('1. `a.md`', prefixed('   ', `${FENCE}\n${BLOCK}\n${FENCE}`)), 'old\n', 'new\n'],
])('reads %s', (_, text, search, replacement) => {
  expect(entries(text)).toEqual([{ path: 'a.md', edits: [{ kind: 'search', search, text: replacement }] }]);
});

test('an empty SEARCH writes the file', () => {
  expect(entries(block('=======', 'x', ''))).toEqual([{ path: 'a.md', write: 'x\n\n' }]);
});

test.each([
  [block('Install', '=======', '=======', 'x'), 2, 'lines 4 and 5'],
  [block('Title', '=====', 'text'), 2, 'no divider'],
  [block('x'), 2, 'no divider'],
  [lines('a.md', '<<<<<<< SEARCH', 'x', '=======', 'y'), 2, 'cut off'],
  [lines('a.md', '<<<<<<< SEARCH', 'x', '=======', 'y', BLOCK), 2, 'on line 6'],
  [lines('a.md', BLOCK, '<<<<<<< SERCH', 'x', '=======', '>>>>>>> REPLACE'), 10, 'opening marker'],
  [lines('a.md', prefixed('  ', '<<<<<<< SEARCH\n=======\nx\n>>>>>>> REPLACE')), 2, 'indentation'],
  [lines('a.md', '  ```', '  <<<<<<< SEARCH', ' x', '  =======', '  >>>>>>> REPLACE', '  ```'), 4, 'indented less'],
])('refuses %j', (text, line, message) => expectProblem(text, line, message));
