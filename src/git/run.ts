import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { resolve as resolvePath } from 'node:path';
import type { Readable } from 'node:stream';
import { Fault } from '../model/errors.ts';

export interface GitOptions {
  input?: string | Buffer | Readable | undefined;
  env?: NodeJS.ProcessEnv | undefined;
  signal?: AbortSignal | undefined;
}

export interface GitResult {
  status: number;
  stdout: Buffer;
  stderr: string;
}

const FIXED_ENV = {
  // Reading must not take the index lock from under the user.
  GIT_OPTIONAL_LOCKS: '0',
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
};

/** The one door to git. Arguments are an array, so no shell ever sees them. */
export function spawnGit(
  cwd: string,
  args: readonly string[],
  env?: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  const all: NodeJS.ProcessEnv = { ...process.env, ...FIXED_ENV, ...env };
  // These start from the user's folder, and git is run in the root.
  for (const name of ['GIT_DIR', 'GIT_WORK_TREE']) all[name] &&= resolvePath(all[name]);
  const child = spawn('git', args, { cwd, env: all, windowsHide: true });
  // A git that exits early says why in its status.
  child.stdin.on('error', () => {});
  return child;
}

export const cannotRunGit = (error: Error): Fault => new Fault('git', `git could not be run: ${error.message}`);

/** Runs git, whatever its exit status. */
export function tryGit(
  cwd: string,
  args: readonly string[],
  { input, env, signal }: GitOptions = {},
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(cwd, args, env);
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    const stop = (): void => {
      child.kill();
      // A hook may outlive git and hold its pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    signal?.addEventListener('abort', stop);
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (error) => reject(cannotRunGit(error)));
    child.on('close', (status) => {
      signal?.removeEventListener('abort', stop);
      resolve({
        status: status ?? 128,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString().trim(),
      });
    });
    if (input === undefined) child.stdin.destroy();
    else if (typeof input === 'object' && 'pipe' in input) input.pipe(child.stdin);
    else child.stdin.end(input);
  });
}

export const gitFailed = (args: readonly string[], { stderr }: GitResult): Fault =>
  new Fault('git', `git ${args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith('-'))} failed: ${stderr}`);

/** Runs git for its output. A failure is a fault. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.status !== 0) throw gitFailed(args, result);
  return result.stdout.toString();
}

export const records = (output: string): string[] => output.split('\0').slice(0, -1);

export const nulList = (items: Iterable<string>): string => Array.from(items, (item) => `${item}\0`).join('');

/** A pathspec for exactly this name. Unlike GIT_LITERAL_PATHSPECS, it does not leak into the user's hooks. */
export const literal = (path: string): string => `:(literal)${path}`;

/** Narrows a listing to a few paths. With many, matching each costs more than listing all, and overflows a command line. */
export const scope = (paths: readonly string[]): string[] =>
  paths.length <= 64 && paths.join().length < 8000 ? ['--', ...paths.map(literal)] : [];
