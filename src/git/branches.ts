import { git, tryGit } from './run.ts';

/** The branch that is checked out; undefined on a detached HEAD. */
export async function currentBranch(root: string): Promise<string | undefined> {
  return (await git(root, ['branch', '--show-current'])).trim() || undefined;
}

export async function isBranchName(root: string, name: string): Promise<boolean> {
  if (/^(?:-|refs\/|HEAD$|@$)/.test(name)) return false;
  return (await tryGit(root, ['check-ref-format', `refs/heads/${name}`])).status === 0;
}

/** Starts a branch at HEAD, and switches to it. It fails where the name is taken. */
export async function startBranch(root: string, name: string): Promise<void> {
  await git(root, ['switch', '--quiet', '--no-track', '--create', name]);
}

/** Whether HEAD's history holds a commit. */
export async function headReaches(root: string, commit: string): Promise<boolean> {
  return (await tryGit(root, ['merge-base', '--is-ancestor', commit, 'HEAD'])).status === 0;
}

/** Whether HEAD's history holds the tip of a ref that matches one of some patterns. */
export async function headReachesRef(root: string, patterns: readonly string[]): Promise<boolean> {
  return (await tryGit(root, ['for-each-ref', '--count=1', '--merged=HEAD', ...patterns])).stdout.length > 0;
}
