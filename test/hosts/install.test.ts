import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, repo } from '../support/sandbox.ts';
import { shared, succeed } from './support.ts';

const PROGRAM = `import { apply, type Plan, type Report } from 'patchplan';
import * as anchors from 'patchplan/anchors';
import * as rho from 'patchplan/rho';
import * as search from 'patchplan/search';

const plan: Plan = { files: [{ path: 'a.txt', edits: [{ search: 'two', replace: 'three' }] }] };
const report: Report = await apply(plan);
// @ts-expect-error: the types are real, so a count is no string.
const applied: string = report.counts.applied;
console.log(applied, [anchors, rho, search].every((part) => Object.keys(part).length > 0));
`;

test.each([
  ['the tarball', () => shared('patchplan.tgz')],
  ['git', () => `git+file://${shared('source')}`],
])('an install from %s works as a command and as a typed import', (_, source) => {
  const box = repo({ 'a.txt': 'one\n', 'package.json': '{ "type": "module" }', '.gitignore': 'node_modules\n' });
  box.write({ 'main.ts': PROGRAM });
  succeed(box.root, ['npm', 'install', source(), '@types/node@20']);
  const patchplan = (...args: string[]) => succeed(box.root, ['node_modules/.bin/patchplan', ...args]);

  const [anchor] = /1:\w{3}/.exec(patchplan('cat', 'a.txt'));
  box.write({ 'plan.yaml': `files:\n  - path: a.txt\n    edits:\n      - { from: "${anchor}", replace: two }\n` });
  patchplan('apply', 'plan.yaml', '--commit');
  expect(box.git('show', 'HEAD:a.txt')).toBe('two');
  expect(patchplan('--version')).toMatch(/^\d+\.\d+\.\d+\n$/);

  const tsc = join(PROJECT, 'node_modules/.bin/tsc');
  succeed(box.root, [tsc, '--strict', '--module', 'nodenext', '--types', 'node', 'main.ts']);
  expect([succeed(box.root, ['node', 'main.js']), box.read('a.txt')]).toEqual(['1 true\n', 'three\n']);
});

test('the tarball holds the command, the library and the manual, and nothing else', () => {
  const names = succeed('.', ['tar', '-tzf', shared('patchplan.tgz')])
    .trim()
    .split('\n');
  const expected = /^package\/(dist\/bin\/|dist\/lib\/(?!action\/)|specs\/|(package\.json|LICENSE|\w+\.md)$)/;
  expect(names.filter((name) => !expected.test(name))).toEqual([]);
  expect(names.filter((name) => name.endsWith('.cache'))).toEqual([]);
  expect(names).toContain('package/dist/bin/LICENSES.txt');
});
