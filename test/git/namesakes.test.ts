import { expect, test } from 'vitest';
import { repo } from '../support/sandbox.ts';
import { planOf, shout, TEXT } from './support.ts';

const PATHS = ['app/src/retry.ts', 'lib/retry.ts', 'README.md', 'secret/key.txt', '.github/ci.yml'];
const INDEXES = ['a', 'b', 'c', 'd'].map((folder) => `${folder}/index.ts`);
const box = () => repo(Object.fromEntries([...PATHS, ...INDEXES].map((path) => [path, TEXT])));
const meant = (message: string) => /Did you mean (.*)\?/.exec(message)?.[1];

test('a missing file is refused with the tracked paths that end most like it, but none that is off limits', () => {
  const expected = {
    'src/retry.ts': 'app/src/retry.ts',
    'retry.ts': 'app/src/retry.ts or lib/retry.ts',
    'project/lib/retry.ts': 'lib/retry.ts',
    'docs/readme.md': 'README.md',
    'x/c/index.ts': 'c/index.ts',
    'index.ts': undefined,
    'key.txt': undefined,
    'ci.yml': undefined,
  };
  const { files } = box().apply(planOf(...Object.keys(expected).map((path) => shout(path))), '--deny', 'secret').report;
  expect(new Set(files.map(({ reason }) => reason))).toEqual(new Set(['file-missing']));
  expect(Object.fromEntries(files.map(({ path, refusal }) => [path, meant(refusal.message)]))).toEqual(expected);
});

test('cat suggests them too', () => {
  const { status, stderr } = box().run(['cat', 'src/retry.ts']);
  expect([status, meant(stderr)]).toEqual([1, 'app/src/retry.ts']);
});
