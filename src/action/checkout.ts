import { currentBranch, headReaches, headReachesRef, isBranchName, startBranch } from '../git/branches.ts';
import { settingsLike } from '../git/remote.ts';
import { UsageError } from '../model/errors.ts';
import { openWorkspace, type Workspace } from '../snapshot/workspace.ts';
import { keepsCredentials } from './credentials.ts';
import type { Inputs } from './inputs.ts';

const BOT = { name: 'github-actions[bot]', email: '41898282+github-actions[bot]@users.noreply.github.com' };

/** Without git, nothing would tell tracked files from the rest. */
export async function openCheckout({ cwd }: Inputs): Promise<Workspace> {
  const workspace = await openWorkspace(cwd);
  if (workspace.repository) return workspace;
  throw new UsageError(`${cwd} is not in a git repository. Run actions/checkout first, on a runner that has git.`);
}

/** The variables that supply whatever part of an identity the job has not set. */
export async function missingIdentity(root: string): Promise<NodeJS.ProcessEnv> {
  const keys = new Set((await settingsLike(root, '^(user|author|committer)\\.')).map(([key]) => key));
  const env: NodeJS.ProcessEnv = {};
  for (const role of ['author', 'committer']) {
    for (const [part, value] of Object.entries(BOT)) {
      const name = `GIT_${role}_${part}`.toUpperCase();
      if (!process.env[name] && !keys.has(`user.${part}`) && !keys.has(`${role}.${part}`)) env[name] = value;
    }
  }
  return env;
}

/** Whether HEAD holds the commit that GitHub makes to try out a pull request, by the event or by the ref checked out. */
async function holdsTrialMerge(root: string): Promise<boolean> {
  const { GITHUB_REF = '', GITHUB_SHA } = process.env;
  if (/^refs\/pull\/\d+\/merge$/.test(GITHUB_REF) && GITHUB_SHA && (await headReaches(root, GITHUB_SHA))) return true;
  return headReachesRef(root, ['refs/remotes/pull/*/merge', 'refs/pull/*/merge']);
}

/** Refuses a run that could not end well, before anything is written. Then moves to the branch to commit on, and returns it. */
export async function readyCheckout(root: string, { branch, push, options }: Inputs): Promise<string | undefined> {
  if (branch !== undefined && !(await isBranchName(root, branch)))
    throw new UsageError(`The input branch, ${JSON.stringify(branch)}, is not the name of a branch.`);
  if (options.check && (await keepsCredentials(root)))
    throw new UsageError(
      "The check could read the credentials in git's settings. Give actions/checkout `persist-credentials: false`; " +
        'this Action fetches and pushes with its own token input.',
    );
  if (push && (await holdsTrialMerge(root)))
    throw new UsageError(
      "The checkout is a pull request's merge commit, which is never pushed. " +
        'Give actions/checkout `ref: ${{ github.head_ref }}`.',
    );
  const current = await currentBranch(root);
  if (push && !branch && !current)
    throw new UsageError('The checkout is not on a branch, so there is none to push to. Set the input branch.');
  if (branch && branch !== current && !options.dryRun) await startBranch(root, branch);
  return branch ?? current;
}
