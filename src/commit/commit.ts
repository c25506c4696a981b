import { rmSync, writeFileSync } from 'node:fs';
import { headOf, type Repository } from '../git/repository.ts';
import { git, literal, nulList, tryGit } from '../git/run.ts';
import { Fault, interrupted } from '../model/errors.ts';
import { neutralise, toLf } from '../text/strings.ts';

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

/** Adds a file's name to the subject, for one commit of several. */
export const withFileName = (message: string, path: string): string => message.trim().replace(/$/m, () => ` (${path})`);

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
      writeFileSync(messageFile, toLf(message).split('\n').map(neutralise).join('\n'), { mode: 0o600 });
      // Naming the paths makes git rebuild the index twice, so it is done only to leave something out.
      const only = staged.size > paths.length ? ['--only', '--pathspec-from-file=-', '--pathspec-file-nul'] : [];
      const args = ['commit', '--quiet', '--cleanup=whitespace', `--file=${messageFile}`, ...only];
      const input = only.length > 0 ? nulList(paths.map(literal)) : undefined;
      const { status, stdout, stderr } = await tryGit(repository.root, args, { input, env, signal });
      const now = await headOf(repository);
      const moved = now !== undefined && now !== (made.at(-1) ?? head);
      if (moved && (status === 0 || signal?.aborted)) made.push(now);
      if (signal?.aborted) throw interrupted();
      if (status !== 0)
        throw new Fault(
          'commit-failed',
          `git could not commit:\n${`${stdout}\n${stderr}`.trim() || `it, or a hook, exited with status ${status}`}`,
        );
    }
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
    rmSync(messageFile, { force: true });
  }
}
