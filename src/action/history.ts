import { RECENT_COMMITS } from '../git/history.ts';
import { ObjectReader } from '../git/objects.ts';
import { fetchOrigin, oldestCommits } from '../git/remote.ts';
import { Fault } from '../model/errors.ts';
import { isAnchored, type Plan } from '../model/plan.ts';
import { credentialsFor } from './credentials.ts';

/** The objects among some names that the repository lacks. */
async function missing(root: string, names: readonly string[]): Promise<string[]> {
  const objects = new ObjectReader(root);
  try {
    const found = await Promise.all(names.map((name) => objects.read(name).then(Boolean)));
    return names.filter((_, at) => !found[at]);
  } finally {
    objects.close();
  }
}

/**
 * Fetches what a shallow clone lacks of the plans' bases, in growing steps: recent history, all of HEAD's, every
 * branch, and commits that no branch holds. An abbreviated id or a blob cannot be asked for by itself.
 */
export async function fetchBases(root: string, plans: readonly Plan[]): Promise<void> {
  const [required, hints] = [new Set<string>(), new Set<string>()];
  let infers = false;
  for (const plan of plans) {
    for (const { base, baseIsHint, edits } of plan.files) {
      if (base !== undefined) (baseIsHint ? hints : required).add(`${base}^{blob}`);
      else if (plan.base !== undefined) required.add(`${plan.base}^{commit}`);
      else infers ||= Boolean(edits?.some(isAnchored));
    }
  }
  if (!infers && (await missing(root, [...required, ...hints])).length === 0) return;

  const credentials = await credentialsFor(root);
  const fetch = async (flags: string[], wanted: string[]): Promise<string[]> => {
    const { status, stderr } = await fetchOrigin(root, flags, wanted, credentials);
    if (status !== 0) throw new Fault('git', stderr);
    return missing(root, [...required]);
  };
  let lacking = await fetch([`--deepen=${RECENT_COMMITS}`], await oldestCommits(root));
  // The largest depth means all. Unlike --unshallow, it is no error where the last fetch has reached the root.
  const whole = [`--depth=${2 ** 31 - 1}`];
  if (lacking.length > 0) lacking = await fetch(whole, await oldestCommits(root));
  if (lacking.length > 0) lacking = await fetch(whole, ['+refs/heads/*:refs/remotes/origin/*']);
  const commits = lacking.flatMap((name) => /^(?:[\da-f]{40}|[\da-f]{64})(?=\^\{commit)/.exec(name) ?? []);
  if (commits.length > 0) await fetch([], commits);
}
