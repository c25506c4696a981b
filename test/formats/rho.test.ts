import { expect, test } from 'vitest';
import { expectProblem, lines, read, SET } from './read.ts';

const options = { path: 'a.py' };
const search = (old, text, rest = {}) => ({ kind: 'search', search: old, text, spacing: true, ...rest });

test.each([
  [SET, { kind: 'range', from: '2:b2', text: 'new\n' }],
  ['<<<<SET 2:b2|x = 1\n  y\n\nSET<<<<', { kind: 'range', from: '2:b2|x = 1', text: '  y\n\n' }],
  ['<<<<SET 2:b2\n\nSET<<<<', { kind: 'range', from: '2:b2', text: '' }],
  ['<<<<RANGE 1:02 3 : 83\nRANGE<<<<', { kind: 'range', from: '1:02', to: '3 : 83', text: '' }],
  ['<<<<INSERT_AFTER 1:02\nx\nINSERT_AFTER<<<<', { kind: 'insert', side: 'after', anchor: '1:02', text: 'x\n' }],
  ['<<<<REPLACE\nx\ny\nz\nREPLACE<<<<', search('x', 'y\nz')],
  ['<<<<REPLACE ALL\nx\nREPLACE<<<<', search('x', '', { all: true })],
  ['<<<<REPLACE x = 1\ny\nREPLACE<<<<', search('x = 1', 'y')],
  ['<<<<SEARCH\nx\ny\nSEARCH<<<<\n\n<<<<REPLACE\nz\nREPLACE<<<<', search('x\ny', 'z')],
])('reads %j', (text, edit) => {
  expect(read(lines('Here:', text, 'Done.'), options).files).toEqual([
    { path: 'a.py', line: 2, edits: [{ ...edit, line: 2 }] },
  ]);
});

test.each([
  ['<<<<SET 2:b2\nx', 1, 'not closed'],
  [`<<<<SET 1:02\nx\n${SET}`, 1, 'not closed'],
  ['<<<<SET\nx\nSET<<<<', 1, 'needs an anchor'],
  ['<<<<RANGE 1:02\nx\nRANGE<<<<', 1, 'two anchors'],
  ['<<<<INSERT_AFTER 1:02\n\nINSERT_AFTER<<<<', 1, 'no text'],
  ['<<<<REPLACE\n\nx\nREPLACE<<<<', 1, 'no text'],
  ['<<<<REPLACE ALL x\ny\nREPLACE<<<<', 1, 'below the marker'],
  ['<<<<SEARCH\nx\nSEARCH<<<<', 1, 'not followed'],
  [`${SET}\n<<<SET 1:02\nx\nSET<<<<`, 6, 'opening marker'],
])('refuses %j', (text, line, message) => expectProblem(text, line, message, options));

test('needs a path', () => expectProblem(SET, 1, '--path'));
