import { Fault } from '../model/errors.ts';
import { type GitResult, git, records, tryGit } from './run.ts';

/** A setting for one git process. It travels in the environment, since other users can read a command line. */
export type Setting = readonly [key: string, value: string];

/** Hooks may run code that a plan has changed, so none runs beside credentials. */
const UNATTENDED: Setting[] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

function talk(root: string, args: readonly string[], settings: readonly Setting[]): Promise<GitResult> {
  const env: NodeJS.ProcessEnv = { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  let count = Number(process.env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of [...UNATTENDED, ...settings]) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return tryGit(root, args, { env: { ...env, GIT_CONFIG_COUNT: String(count) } });
}

/** Fetches from origin, and leaves tags, submodules and FETCH_HEAD alone. */
export function fetchOrigin(
  root: string,
  flags: readonly string[],
  wanted: readonly string[],
  settings: readonly Setting[],
): Promise<GitResult> {
  const quiet = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  return talk(root, ['fetch', ...quiet, ...flags, 'origin', ...wanted], settings);
}

/** Pushes one commit to one branch of origin, never by force. */
export async function pushCommit(
  root: string,
  commit: string,
  branch: string,
  settings: readonly Setting[],
): Promise<void> {
  const only = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
  const args = ['-c', 'advice.pushUpdateRejected=false', 'push', ...only, 'origin', `${commit}:refs/heads/${branch}`];
  const { status, stderr } = await talk(root, args, settings);
  if (status === 0) return;
  const cure = /\((?:fetch first|non-fast-forward)\)/.test(stderr)
    ? 'The branch has commits that this checkout lacks. Check out its tip and run again, or name a new branch.'
    : "Check the branch's rules, and that the token may write: the job needs `permissions: contents: write`.";
  throw new Fault('git', `The push to ${branch} was rejected. ${cure}\n${stderr}`);
}

/** The settings in force whose keys match a pattern. */
export async function settingsLike(root: string, pattern: string): Promise<Setting[]> {
  const { stdout } = await tryGit(root, ['config', '-z', '--get-regexp', pattern]);
  return records(stdout.toString()).map((record) => {
    const [key, ...value] = record.split('\n');
    return [key!, value.join('\n')];
  });
}

/** The oldest commits that HEAD reaches: in a shallow clone, where its history is cut. */
export async function oldestCommits(root: string): Promise<string[]> {
  return (await git(root, ['rev-list', '--max-parents=0', 'HEAD', '--'])).trim().split('\n');
}
