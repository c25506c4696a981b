import { chmodSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { BIN, repo, type Sandbox } from '../support/sandbox.ts';

/** Twelve distinct lines. */
export const TEXT = 'one two three four five six seven eight nine ten eleven twelve '.replaceAll(' ', '\n');

/** A text with some of its words in upper case. */
export const loud = (text: string, ...words: string[]) =>
  words.reduce((result, word) => result.replace(word, word.toUpperCase()), text);

/** An entry that puts a word in upper case. */
export const shout = (path: string, word = 'three') => ({
  path,
  edits: [{ search: word, replace: word.toUpperCase() }],
});

export const miss = (path: string) => shout(path, 'absent');
export const planOf = (...files: object[]) => ({ files });
export const abc = () => repo({ 'a.txt': TEXT, 'b.txt': TEXT, 'c.txt': TEXT });

/** Each file's reason if it has one, and otherwise its status. */
export const verdicts = ({ report }) => report.files.map((file) => file.reason ?? file.status);

export const statusOf = (box: Sandbox) => box.git('status', '--porcelain', '-uall').split('\n').filter(Boolean);

export const committed = (box: Sandbox, commit = 'HEAD') =>
  box.git('diff-tree', '-r', '--root', '--no-commit-id', '--name-only', '-z', commit).split('\0').filter(Boolean);

export const blob = (box: Sandbox, name: string) => `${box.git('cat-file', 'blob', name)}\n`;

export function expectSound(box: Sandbox) {
  expect(box.git('fsck', '--strict', '--no-dangling', '--no-progress')).toBe('');
}

export function json(box: Sandbox, args: string[], options = {}) {
  const { status, stdout, stderr } = box.run([...args, '--json'], options);
  expect(stdout, stderr).not.toBe('');
  return { status, stderr, report: JSON.parse(stdout) };
}

export const undo = (box: Sandbox) => json(box, ['undo']);

export function hook(box: Sandbox, name: string, script: string) {
  box.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

/** The command, for use in a shell. */
export const PATCHPLAN = `"${process.execPath}" "${BIN}"`.replaceAll('\\', '/');

/** A shell command that runs a script, which must hold no double quote. */
export const node = (script: string) => `"${process.execPath}" -e "${script}"`;

/** The environment that preloads inject.cjs, which describes the fields. */
export const inject = (fault: object) => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('./inject.cjs', import.meta.url)))}`,
    INJECT: JSON.stringify(fault),
  },
});

/** Runs the command, and gives the steps that it took and the modules that it loaded. */
export function trace(box: Sandbox, args: string[], match = '') {
  const log = `${box.root}-trace.json`;
  return { ...json(box, args, inject({ log, match })), ...JSON.parse(readFileSync(log, 'utf8')) };
}
