import { spawnSync } from 'node:child_process';
import { repo } from '../support/sandbox.ts';

export const PLAN = '.patchplan/plan.json';
export const TEXT = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`).join('');
/** What the plan makes of the text. It adds a line, so that everything below moves. */
export const edited = (text: string) => text.replace('line 3\n', 'three\nand a half\n');
export const EDIT = { path: 'a.txt', edits: [{ search: 'line 3\n', replace: 'three\nand a half\n' }] };
export const MISS = { path: 'b.txt', edits: [{ search: 'absent', replace: 'x' }] };

export const project = () => repo({ 'a.txt': TEXT, 'b.txt': 'b\n' });

export function stagePlan(box, files: object[] = [EDIT], name = PLAN) {
  box.write({ [name]: JSON.stringify({ files }) });
  box.git('add', name);
}

/** Runs `git commit`, and returns its status with all that it printed. */
export function commit(box, args: string[] = [], env = {}) {
  const options = { cwd: box.root, env: { ...process.env, ...env }, encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync('git', ['commit', '-m', 'Work', ...args], options);
  return { status, output: stdout + stderr };
}

export const atHead = (box, path: string) => `${box.git('show', `HEAD:${path}`)}\n`;
export const status = (box) => box.git('status', '--porcelain');
