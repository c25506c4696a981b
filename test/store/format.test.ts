import { expect, test } from 'vitest';
import { blob, planOf, shout, statusOf, undo, verdicts } from '../git/support.ts';
import { repo } from '../support/sandbox.ts';
import saved from './format-1.json' with { type: 'json' };

// Users have this format on disk, so the data must never be regenerated: a new format gets a file of its own.
test('reads the journals, store and shown log of format 1', () => {
  const box = repo({ 'a.txt': 'one\n' }).write({ 'a.txt': 'one\nTWO\n', 'd/v.txt': 'only copy\n' });
  box.git('add', 'a.txt');
  for (const [name, text] of Object.entries(saved.text)) box.write({ [`.git/patchplan/${name}`]: text });
  for (const [name, data] of Object.entries(saved.base64))
    box.write({ [`.git/patchplan/${name}`]: Buffer.from(data, 'base64') });

  expect(box.apply(planOf(shout('a.txt', 'two'))).file).toMatchObject({
    status: 'unchanged',
    base: { source: 'journal' },
  });
  expect([verdicts(undo(box)), verdicts(undo(box))]).toEqual([['applied'], ['applied', 'applied']]);
  expect(box.files()).toEqual({ 'a.txt': 'one\ntwo\n', 'u.txt': 'only copy\n' });
  expect([blob(box, ':a.txt'), statusOf(box), box.has('d')]).toEqual(['one\ntwo\n', ['M  a.txt', '?? u.txt'], false]);

  box.write({ 'u.txt': 'first\nonly copy\n' });
  expect(box.apply(planOf({ path: 'u.txt', edits: [{ from: '1:b69', replace: 'x' }] })).file.base.source).toBe('shown');
});
