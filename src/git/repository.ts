import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { Fault } from '../model/errors.ts';
import type { HashName } from '../text/blob-id.ts';
import { gitFailed, tryGit } from './run.ts';

export interface Repository {
  root: string;
  /** This worktree's git dir. */
  gitDir: string;
  hooksDir: string;
  hash: HashName;
  shallow: boolean;
}

function hasGitAbove(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && hasGitAbove(dirname(folder)));
}

/** The repository around a folder. Outside one, git is not run at all. */
export async function findRepository(cwd: string): Promise<Repository | undefined> {
  if (!process.env.GIT_DIR && !hasGitAbove(cwd)) return undefined;
  const args = [
    '--show-toplevel',
    '--absolute-git-dir',
    '--git-path',
    'hooks',
    '--show-object-format',
    '--is-shallow-repository',
  ];
  const { status, stdout, stderr } = await tryGit(cwd, ['rev-parse', ...args], { env: { LC_ALL: 'C' } });
  if (status !== 0) {
    if (/not a git repository \(or any/.test(stderr)) return undefined;
    throw new Fault('git', `git cannot use this repository: ${stderr}`);
  }
  const [root, gitDir, hooks, hash, shallow] = stdout.toString().split('\n') as [
    string,
    string,
    string,
    HashName,
    string,
  ];
  return {
    root: resolve(root),
    gitDir: resolve(gitDir),
    hooksDir: resolve(cwd, hooks),
    hash,
    shallow: shallow === 'true',
  };
}

/** The commit that HEAD names; undefined before the first one. */
export async function headOf({ root }: Repository): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', 'HEAD'];
  const result = await tryGit(root, args);
  if (result.status > 1) throw gitFailed(args, result);
  return result.stdout.toString().trim() || undefined;
}

/** The index in force, relative to the git dir. */
export const indexFileOf = ({ root, gitDir }: Repository): string =>
  process.env.GIT_INDEX_FILE ? relative(gitDir, resolve(root, process.env.GIT_INDEX_FILE)) : 'index';
