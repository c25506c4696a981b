import { writeFileSync } from 'node:fs';
import { sameEntry, stagedPaths, treeEntries } from '../git/listings.ts';
import { headOf, type Repository } from '../git/repository.ts';
import { type GitResult, git, literal, nulList, tryGit } from '../git/run.ts';
import { setEntries } from '../git/staging.ts';
import { Fault, interrupted } from '../model/errors.ts';
import { removeFile, tidily } from '../store/state.ts';
import { neutraliseLines, toLf } from '../text/strings.ts';

export interface Commit {
  message: string;
  paths: string[];
}

export interface CommitOptions {
  /** HEAD before the first of these commits. */
  head: string | undefined;
  /** Every path that the index holds changes to, these commits' included. */
  staged: ReadonlySet<string>;
  /** Where a message can be put for git to read. */
  messageFile: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
}

function commitFailed({ status, stdout, stderr }: GitResult): Fault {
  const output = `${stdout}\n${stderr}`.trim() || `it, or a hook, exited with status ${status}`;
  return new Fault('commit-failed', `git could not commit:\n${output}`);
}

/** Fails as a commit would for want of an identity. Hooks and signing cannot be tried without committing. */
export async function rehearseCommit({ root }: Repository): Promise<void> {
  for (const role of ['AUTHOR', 'COMMITTER']) {
    const result = await tryGit(root, ['var', `GIT_${role}_IDENT`]);
    if (result.status !== 0) throw commitFailed(result);
  }
}

/** Under `--only`, what a hook stages reaches the commit but not the index, which would then undo it in the next one. */
async function catchUpIndex(repository: Repository, commits: readonly Commit[], options: CommitOptions): Promise<void> {
  const own = new Set(commits.flatMap(({ paths }) => paths));
  const behind = [...(await stagedPaths(repository))].filter((path) => own.has(path) || !options.staged.has(path));
  const [then, now] = await Promise.all([
    options.head ? treeEntries(repository, behind, options.head) : undefined,
    treeEntries(repository, behind),
  ]);
  const committed = behind.filter((path) => !sameEntry(then?.get(path), now.get(path)));
  await setEntries(
    repository,
    committed.map((path) => [path, now.get(path)]),
  );
}

/**
 * Commits staged files through `git commit`, so that the user's identity, signing and hooks apply.
 * If any commit fails, HEAD goes back to where it was.
 */
export async function makeCommits(
  repository: Repository,
  commits: readonly Commit[],
  options: CommitOptions,
): Promise<string[]> {
  const { head, staged, messageFile, env, signal } = options;
  const made: string[] = [];
  try {
    for (const { message, paths } of commits) {
      writeFileSync(messageFile, neutraliseLines(toLf(message)), { mode: 0o600 });
      // Naming the paths makes git rebuild the index twice, so it is done only to leave something out.
      const only = staged.size > paths.length ? ['--only', '--pathspec-from-file=-', '--pathspec-file-nul'] : [];
      const args = ['commit', '--quiet', '--cleanup=whitespace', `--file=${messageFile}`, ...only];
      const input = only.length > 0 ? nulList(paths.map(literal)) : undefined;
      if (signal?.aborted) throw interrupted();
      const result = await tryGit(repository.root, args, { input, env, signal });
      const now = await headOf(repository);
      const moved = now !== undefined && now !== (made.at(-1) ?? head);
      if (moved && (result.status === 0 || signal?.aborted)) made.push(now);
      if (signal?.aborted) throw interrupted();
      if (result.status !== 0) throw commitFailed(result);
    }
    if (commits.some(({ paths }) => staged.size > paths.length)) await catchUpIndex(repository, commits, options);
    return made;
  } catch (error) {
    const last = made.at(-1);
    if (last)
      await git(repository.root, [
        'update-ref',
        '-m',
        'patchplan: roll back',
        ...(head ? ['HEAD', head] : ['-d', 'HEAD']),
        last,
      ]);
    throw error;
  } finally {
    tidily(() => removeFile(messageFile));
  }
}
