import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from './support/sandbox.ts';

const rows = [...readFileSync(join(PROJECT, 'specs/architecture.md'), 'utf8').matchAll(/^\| `(\w+)` \|.*\|(.*)\|$/gm)];
const folders = rows.map((row) => row[1]);

function sourceOf(folder: string) {
  const files = readdirSync(join(PROJECT, 'src', folder), { recursive: true }).filter((name) => name.endsWith('.ts'));
  return files.map((name) => readFileSync(join(PROJECT, 'src', folder, name), 'utf8')).join('\n');
}

test('the map names every folder', () => {
  const entries = readdirSync(join(PROJECT, 'src'), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.toSorted()).toEqual(entries.map(({ name }) => name).sort());
});

test.each(rows.map(([, folder, purity], at) => [folder, purity.trim(), at]))(
  '%s imports only what it may',
  (folder, purity, at) => {
    const source = sourceOf(folder);
    const used = [...source.matchAll(/'(?:\.\.\/)+(\w+)\//g)].map((match) => match[1]);
    expect(used.filter((other) => folders.indexOf(other) > at)).toEqual([]);
    if (purity === 'Yes') expect(source).not.toMatch(/'node:(?:fs|child_process|os)/);
  },
);
