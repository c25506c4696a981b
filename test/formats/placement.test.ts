import { expect, test } from 'vitest';
import { applyToText } from '../../src/index.ts';
import { lines } from './read.ts';

const CLASSES = lines(
  'class A:',
  '    def run(self):',
  '        go()',
  '    def stop(self):',
  '        go()',
  'class B:',
  '    def run(self):',
  '        go()',
);
const GO = ['-        go()', '+        went()'];
const wentAt = (...numbers) =>
  CLASSES.split('\n')
    .map((line, at) => (numbers.includes(at + 1) ? '        went()' : line))
    .join('\n');
const update = (text, hunks) =>
  applyToText(text, lines('*** Begin Patch', '*** Update File: a', ...hunks, '*** End Patch'));

test.each([
  ['a landmark confines a hunk to its block', CLASSES, ['@@ def stop(self):', ...GO], wentAt(5)],
  ['landmarks stack', CLASSES, ['@@ class A:', '@@     def run(self):', ...GO], wentAt(3)],
  ['a stack reaches the later class', CLASSES, ['@@ class B:', '@@ def run(self):', ...GO], wentAt(8)],
  ['an earlier hunk rules out places above it', CLASSES, ['@@ def stop(self):', ...GO, '@@', ...GO], wentAt(5, 8)],
  ['a later hunk rules out places below it', CLASSES, ['@@', ...GO, '@@ def stop(self):', ...GO], wentAt(3, 5)],
  ['order alone places like hunks', CLASSES, ['@@', ...GO, '@@', ...GO, '@@', ...GO], wentAt(3, 5, 8)],
  ['End of File chooses the last', CLASSES, ['@@', ...GO, '*** End of File'], wentAt(8)],
  ['added lines follow their landmark', 'a\nb\n', ['@@ a', '+x'], 'a\nx\nb\n'],
  ['added lines with no landmark are appended', 'a\nb\n', ['@@', '+x', '@@', '-a', '+A'], 'A\nb\nx\n'],
  ['the result ends in a newline', 'a\nb', ['@@', '-a', '+A'], 'A\nb\n'],
])('%s', (_, text, hunks, result) => expect(update(text, hunks).content).toBe(result));

test.each([
  ['several places', CLASSES, ['@@', ...GO], 'multiple-matches'],
  ['two hunks for three places', CLASSES, ['@@', ...GO, '@@', ...GO], 'multiple-matches'],
  ['a repeated landmark', CLASSES, ['@@ def run(self):', ...GO], 'multiple-matches'],
  ['a missing landmark', CLASSES, ['@@ class C:', ...GO], 'no-match'],
  ['a match only above the landmark', 'a\nb\n', ['@@ b', '-a', '+A'], 'no-match'],
  ['hunks out of order', 'a\nb\n', ['@@', '-b', '+B', '@@', '-a', '+A'], 'hunk-order'],
])('refuses %s', (_, content, hunks, reason) => expect(update(content, hunks)).toMatchObject({ reason, content }));
