import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import { loadPlanFile, situate } from '../pipeline/load.ts';
import { readPlan } from '../plan/read.ts';
import { inboxPlans } from '../snapshot/inbox.ts';
import { insideRoot } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Inputs, workspaceFolder } from './inputs.ts';

/** What reports call a plan that was given as text. */
export const INLINE = 'inputs.plan';

function expand(pattern: string, cwd: string): string[] {
  const file = resolve(cwd, pattern);
  if (existsSync(file) || !isDynamicPattern(pattern)) return [file];
  const options = { cwd, dot: true, expandDirectories: false, followSymbolicLinks: false, ignore: ['**/.git/**'] };
  // Windows' RUNNER_TEMP has backslashes, which a glob takes for escapes.
  const matches = globSync(process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern, options);
  if (matches.length === 0) throw new UsageError(`No plan matches ${pattern}.`);
  return matches.sort().map((match) => resolve(cwd, match));
}

/** A checkout is untrusted, and a link in it could have any file on the runner read and quoted as a plan. */
function refuseLink(file: string, name: string): void {
  const top = realpathSync.native(workspaceFolder());
  const path = insideRoot(top, file) ?? insideRoot(workspaceFolder(), file);
  if (path === undefined || !existsSync(file)) return;
  if (realpathSync.native(file).toLowerCase() !== join(top, path).toLowerCase())
    throw new UsageError(`The plan ${name} is reached through a symbolic link. Name the file itself.`);
}

/** The plans that the inputs name, in order. One in the tree is called by its path from the root. */
export function loadPlans({ plan, plans, cwd }: Inputs, workspace: Workspace): Plan[] {
  if (plan !== undefined) return [readPlan(plan, { name: INLINE })];
  const { root } = workspace;
  const files =
    plans.length > 0
      ? plans.flatMap((pattern) => expand(pattern, realpathSync.native(cwd)))
      : inboxPlans(root).map((path) => join(root, path));
  return [...new Set(files)].map((file) => {
    const name = insideRoot(root, file) ?? file;
    refuseLink(file, name);
    return situate(loadPlanFile(file, { name }), workspace);
  });
}
