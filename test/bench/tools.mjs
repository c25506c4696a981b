// The programs under test, and how they are timed.
import { spawnSync } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE, git, unpack } from './corpus.mjs';

export const DIST = fileURLToPath(new URL('../../dist', import.meta.url));
export const NODE = `"${process.execPath}"`;
export const PATCHPLAN = `${NODE} "${join(DIST, 'bin/patchplan.cjs')}"`;

/** Codex's published binary is its patch applier, and nothing else, when called by this name. */
export function codex() {
  const link = join(CACHE, 'apply_patch');
  if (!existsSync(link)) {
    symlinkSync(join(unpack('@openai/codex@0.177.4-linux-x64'), 'vendor/x86_64-unknown-linux-musl/bin/codex'), link);
  }
  return `"${link}"`;
}

export function save(name, text) {
  writeFileSync(join(CACHE, name), text);
  return `"${join(CACHE, name)}"`;
}

/** Runs a shell script in a bare environment, since inherited NODE_* settings can triple Node's start-up. */
export function sh(cwd, script, stdout = 'ignore') {
  const options = { cwd, env: { PATH: process.env.PATH, HOME: CACHE }, stdio: ['ignore', stdout, 'pipe'] };
  const began = performance.now();
  const result = spawnSync('sh', ['-c', script], { ...options, encoding: 'utf8', maxBuffer: 2 ** 29 });
  return { ...result, ms: performance.now() - began };
}

/** Puts a repository back at a commit, with nothing left in its object store or on its way to the disk. */
export function reset(repo, commit) {
  git(repo, 'reset', '-q', '--hard', commit);
  git(repo, 'reflog', 'expire', '--expire=all', '--all');
  git(repo, 'repack', '-adq');
  git(repo, 'prune');
  spawnSync('sync');
}

export const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

export function printRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(title, ...cells) {
  console.log(`\n## ${title}\n`);
  printRow(...cells);
  console.log(`|${cells.map(() => '---').join('|')}|`);
}
