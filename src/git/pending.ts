import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Repository } from './repository.ts';
import { git, gitFailed, literal, records, tryGit } from './run.ts';

export interface StagedFile {
  path: string;
  id: string;
}

/** The regular files under a top-level folder that the next commit adds or changes. One process, from anywhere in the tree. */
export async function stagedUnder(cwd: string, folder: string): Promise<StagedFile[]> {
  const format = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-relative', '--no-color'];
  const args = ['diff', '--cached', ...format, '--diff-filter=AMT', '--', `:(top,literal)${folder}`];
  const result = await tryGit(cwd, args);
  if (result.status !== 0) throw gitFailed(args, result);
  const fields = records(result.stdout.toString());
  const files: StagedFile[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode, , id] = fields[at]!.split(' ') as [string, string, string, string];
    if (mode.startsWith('100')) files.push({ path: fields[at + 1]!, id });
  }
  return files;
}

/** The commits whose content an unfinished merge, cherry-pick, rebase or revert has staged. */
const SOURCES = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REBASE_HEAD', 'REVERT_HEAD^'];

/** The ids of the blobs under a folder that such an operation, and not the user, may have staged. */
export async function broughtIn({ root }: Repository, folder: string): Promise<Set<string>> {
  const listings = await Promise.all(
    SOURCES.map((commit) => tryGit(root, ['ls-tree', '-r', '-z', commit, '--', literal(folder)])),
  );
  return new Set(listings.flatMap(({ stdout }) => records(stdout.toString()).map((line) => line.split(/\s/)[2]!)));
}

/** Where git keeps one of its own files or folders, which linked worktrees may share. */
export async function gitPath({ root }: Repository, name: string): Promise<string> {
  return resolve(root, (await git(root, ['rev-parse', '--git-path', name])).replace(/\n$/, ''));
}

/** The paths that a patch file changes. */
export async function patchedPaths({ root }: Repository, file: string): Promise<string[]> {
  const input = readFileSync(file);
  if (input.length === 0) return [];
  const listing = await git(root, ['apply', '--numstat', '-z', '--unidiff-zero', '--whitespace=nowarn'], { input });
  return records(listing).map((record) => record.replace(/^[^\t]*\t[^\t]*\t/, ''));
}
