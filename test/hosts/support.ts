import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../support/sandbox.ts';

/** Something that setup.ts has laid out. */
export const shared = (name: string) => join(process.env.HOSTS, name);

/** The first code block under a heading of the manual, so that what is tested is what people copy. */
export function recipe(page: string, heading: string) {
  const text = readFileSync(join(PROJECT, 'specs', page), 'utf8');
  return /```\w+\n(.*?)```/s.exec(text.split(`# ${heading}\n`)[1])[1];
}

export function exec(cwd: string, [program, ...args]: string[], env = {}) {
  const options = { cwd, env: { ...process.env, ...env }, input: '', encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync(program, args, options);
  return { status, output: stdout + stderr };
}

/** Runs a program that must succeed, and returns what it printed. */
export function succeed(cwd: string, command: string[], env = {}) {
  const { status, output } = exec(cwd, command, env);
  if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}:\n${output}`);
  return output;
}
