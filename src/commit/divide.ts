import type { Plan } from '../model/plan.ts';
import type { FileReport } from '../report/schema.ts';
import { plural } from '../text/strings.ts';
import type { Commit } from './commit.ts';

export interface Work {
  /** The paths that go into one commit whatever happens, such as the two halves of a move. */
  groups: readonly string[][];
  /** Committed plans that leave the inbox. */
  removed: readonly string[];
  plans: readonly Plan[];
  files: readonly FileReport[];
}

/** Divides a run's work into commits, and words their messages. */
export function divide({ groups, removed, plans, files }: Work, each: boolean, override: string | undefined): Commit[] {
  // One plan may adopt a file that the next one edits.
  const seen = new Set(removed);
  const parts = groups
    .map((group) => group.filter((path) => !seen.has(path) && seen.add(path)))
    .filter((group) => group.length > 0);
  if (seen.size === 0) return [];
  if (!each || parts.length <= 1) {
    const accepted = new Set(files.filter(({ status }) => status !== 'rejected').map(({ plan }) => plan));
    const messages = new Set(plans.flatMap(({ name, message }) => (accepted.has(name) && message?.trim()) || []));
    const subject = parts.length === 1 ? parts[0]![0] : plural(parts.length, 'file');
    const fallback = parts.length === 0 ? 'Remove applied plans' : `Edit ${subject}`;
    return [{ message: override?.trim() || [...messages].join('\n\n') || fallback, paths: [...seen] }];
  }
  const messageOf = new Map(plans.map(({ name, message }) => [name, message?.trim()]));
  const planOf = new Map(files.map(({ path, plan }) => [path, plan]));
  const commits = parts.map((paths): Commit => {
    const message = override?.trim() || messageOf.get(planOf.get(paths[0]!)!);
    return { message: message ? message.replace(/$/m, () => ` (${paths[0]})`) : `Edit ${paths[0]}`, paths };
  });
  commits.at(-1)!.paths.push(...removed);
  return commits;
}
