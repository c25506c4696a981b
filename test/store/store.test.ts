import { randomBytes } from 'node:crypto';
import { copyFileSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Journals, KEPT_RUNS, readRun } from '../../src/store/journal.ts';
import { ObjectStore } from '../../src/store/objects.ts';
import { blobId } from '../../src/text/blob-id.ts';
import { abc, inject, json, loud, planOf, shout, TEXT, trace, undo } from '../git/support.ts';
import { isWindows, Sandbox, tempFolder } from '../support/sandbox.ts';

const loadsStore = ({ modules }) => modules.some((file) => file.includes('isomorphic-git'));

test('is neither loaded nor made for files that HEAD holds', () => {
  const box = abc();
  const runs = [['cat', 'a.txt'], ['apply', box.plan(planOf(shout('a.txt')))], ['undo']].map((args) =>
    trace(box, args, '^spawn'),
  );
  expect([runs.map(loadsStore), box.has('.git/patchplan/store')]).toEqual([[false, false, false], false]);
  expect(runs[1].steps.map((step) => step.split(' ')[2])).toEqual(['rev-parse', 'ls-tree']);
  expect(loadsStore(trace(box.write({ 'a.txt': 'mine\n' }), ['cat', 'a.txt']))).toBe(true);
});

test.skipIf(isWindows)('is a sound repository that only its owner can read', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'ten') });
  box.run(['cat', 'a.txt']);
  box.apply(planOf(shout('a.txt')));
  const state = box.path('.git/patchplan');
  expect(
    ['.', ...readdirSync(state, { recursive: true })].filter((name) => statSync(join(state, name)).mode & 0o077),
  ).toEqual([]);
  expect(box.git(`--git-dir=${state}/store`, 'fsck')).toBe(`dangling blob ${blobId(Buffer.from(loud(TEXT, 'ten')))}`);
});

test('outside a repository it is in the state folder, and git is never run', () => {
  const [box, home] = [new Sandbox().write({ 'a.txt': TEXT }), tempFolder()];
  const options = { env: { XDG_STATE_HOME: home, PATH: '' } };
  expect(json(box, ['apply', box.plan(planOf(shout('a.txt')))], options).status).toBe(0);
  expect([readdirSync(box.root), readdirSync(home)]).toEqual([['a.txt'], ['patchplan']]);
  expect([json(box, ['undo'], options).status, box.read('a.txt')]).toEqual([0, TEXT]);
});

test('where it cannot be written, cat goes on and apply names the folder', () => {
  const box = abc().write({ 'a.txt': loud(TEXT, 'ten') });
  const readOnly = inject({ match: 'patchplan', at: 1, onward: true, error: 'EROFS' });
  expect(box.run(['cat', 'a.txt'], readOnly)).toMatchObject({ status: 0, stdout: expect.stringContaining('TEN') });
  const { status, report } = json(box, ['apply', box.plan(planOf(shout('a.txt')))], readOnly);
  expect([status, report.error.message]).toEqual([3, expect.stringContaining(box.path('.git/patchplan'))]);
});

test.each(['sha1', 'sha256'] as const)(
  'past its bound it drops the oldest objects that undo does not need (%s)',
  async (hash) => {
    const folder = tempFolder();
    const store = new ObjectStore(folder, hash);
    const contents = Array.from({ length: 6 }, () => randomBytes(100));
    const ids = contents.map((bytes) => blobId(bytes, hash));
    const held = () =>
      Promise.all(ids.map(async (id, at) => Boolean((await store.get(id.slice(0, 12)))?.bytes.equals(contents[at]))));
    for (const [at, bytes] of contents.entries()) {
      await store.put(ids[at], bytes);
      utimesSync(join(folder, 'store/objects', blobId(bytes).replace(/^../, '$&/')), at + 1, at + 1);
      if (at === 5) expect(await held()).toEqual(Array(6).fill(true));
      store.prune(() => [ids[0]], 5 * 4096);
    }
    expect(await held()).toEqual([true, false, false, false, false, true]);
  },
);

test('keeps the journals of the last runs', () => {
  const journals = new Journals(tempFolder());
  for (let run = 0; run <= KEPT_RUNS; run++) {
    const file = journals.create();
    journals.append(file, { id: String(run) });
    journals.close(file, true);
  }
  const ids = journals.list('jsonl').map((file) => Number(readRun(file).id));
  expect([ids.length, ids[0], ids.at(-1)]).toEqual([KEPT_RUNS, KEPT_RUNS, 1]);
});

test('a journal from a newer release is refused, not misread', () => {
  const box = abc().write({ '.git/patchplan/runs/000000001.jsonl': '{"version":2,"id":"x"}' });
  expect(undo(box).report.error.message).toContain('newer patchplan');
});

test('an object whose content is not what its id says counts as missing', async () => {
  const folder = tempFolder();
  const store = new ObjectStore(folder, 'sha1');
  const [one, two] = [Buffer.from('one\n'), Buffer.from('two\n')];
  for (const bytes of [one, two]) await store.put(blobId(bytes), bytes);
  const fileOf = (bytes) => join(folder, 'store/objects', blobId(bytes).replace(/^../, '$&/'));
  copyFileSync(fileOf(one), fileOf(two));
  expect([await store.get(blobId(one)), await store.get(blobId(two))]).toEqual([
    { id: blobId(one), bytes: one },
    undefined,
  ]);
});
