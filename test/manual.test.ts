import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { applyToText, jsonSchema, REFUSAL_CODES } from '../src/index.ts';
import { readPlan } from '../src/plan/read.ts';
import { PROJECT, Sandbox } from './support/sandbox.ts';

const read = (path: string) => readFileSync(join(PROJECT, path), 'utf8');
const blocks = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map((match) => match[1]);
const pages = [
  'README.md',
  ...readdirSync(join(PROJECT, 'specs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `specs/${name}`),
];

function example() {
  const tree = new Sandbox();
  cpSync(join(PROJECT, 'fixtures/example/before'), tree.root, { recursive: true });
  return tree;
}

test("the README's plan and output are real", () => {
  expect(blocks('README.md', 'yaml')[0]).toBe(read('fixtures/example/plan.yaml'));
  const { status, stdout } = spawnSync(process.execPath, [join(PROJECT, 'test/support/example.mjs')], {
    encoding: 'utf8',
  });
  expect([status, stdout]).toEqual([0, blocks('README.md', 'text')[0]]);
});

test("the manual's `cat` output is real", () => {
  const tree = example();
  tree.git('init', '-q');
  tree.commit();
  expect(tree.run(['cat', 'src/config.js']).stdout).toBe(blocks('specs/cli.md', 'text')[0]);
});

test("the manual's plans are valid, and its block scalars land at their depth", () => {
  const [overview, scalars] = blocks('specs/plans.md', 'yaml');
  expect(readPlan(overview).files).toHaveLength(4);
  expect(applyToText(read('fixtures/hazards/yaml-block-indent/before/garden.py'), scalars).content).toBe(
    'def water(beds):\n    for bed in beds:\n        bed.weed()\n        bed.soak(3)\n    log(beds)\n    return beds\n',
  );
});

test.each(blocks('specs/library.md', 'js').map((code, at) => [at + 1, code]))('library example %i runs', (_, code) => {
  const tree = example().write({ 'main.mjs': code });
  mkdirSync(tree.path('node_modules'));
  symlinkSync(PROJECT, tree.path('node_modules/patchplan'), 'junction');
  expect(spawnSync(process.execPath, ['main.mjs'], { cwd: tree.root, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test('every refusal code has its row, and every row its code', () => {
  const rows = [...read('specs/refusals.md').matchAll(/^\| `([a-z-]+)` \|/gm)].map((match) => match[1]);
  expect(rows.sort()).toEqual([...REFUSAL_CODES].sort());
});

test.each([
  ['cat', 'cli'],
  ['grep', 'cli'],
  ['apply', 'cli'],
  ['undo', 'cli'],
  ['replay', 'cli'],
  ['loop', 'loop'],
])('every option of %s is in specs/%s.md', (command, page) => {
  const flags = new Sandbox().run([command, '--help']).stdout.match(/--[a-z-]+/g);
  expect(flags.filter((flag) => !read(`specs/${page}.md`).includes(flag))).toEqual([]);
});

test.each(['plan', 'report'])('the published %s schema is current', (kind) => {
  expect(JSON.parse(read(`specs/${kind}.schema.json`))).toEqual(JSON.parse(JSON.stringify(jsonSchema(kind))));
});

test('the compatibility table names every export of the pure modules', async () => {
  const modules = await Promise.all([
    import('../src/anchors/index.ts'),
    import('../src/search/index.ts'),
    import('../src/library/rho.ts'),
  ]);
  const names = modules.flatMap(Object.keys).filter((name) => !['isRefusal', 'RHO'].includes(name));
  expect(names.filter((name) => !read('specs/compatibility.md').includes(`\`${name}\``))).toEqual([]);
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map((match) => match[1]);
  expect(targets.filter((target) => !existsSync(join(PROJECT, dirname(page), target)))).toEqual([]);
});
