import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ObjectReader } from '../git/objects.ts';
import { broughtIn, type StagedFile } from '../git/pending.ts';
import { Fault, UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import { applyPlans } from '../pipeline/apply.ts';
import type { ApplyOptions } from '../pipeline/options.ts';
import { readPlan } from '../plan/read.ts';
import type { FileReport, Report } from '../report/schema.ts';
import { INBOX } from '../snapshot/inbox.ts';
import { openWorkspace, type Workspace } from '../snapshot/workspace.ts';
import { hiddenPaths } from './hidden.ts';

const PARTIAL_COMMIT =
  'A plan cannot be applied under `git commit PATH`: git commits from a temporary index, and would drop the edits ' +
  'from the real one. Stage what you want with `git add`, and run `git commit` with no paths.';

/** The paths that a run has changed, the plans that it removed included. */
export const changedPaths = ({ files, removedPlans = [] }: Report): string[] => [
  ...new Set([...files.filter(({ status }) => status === 'applied').flatMap(pathsOf), ...removedPlans]),
];

const pathsOf = ({ path, movedTo }: FileReport): string[] => (movedTo === undefined ? [path] : [path, movedTo]);

/** Whether a run in this very tree started the hook. The variable alone may be inherited from a run in another. */
function isOwnCommit({ stateDir }: Workspace): boolean {
  const owner = process.env.PATCHPLAN_LOCK;
  return Boolean(owner) && existsSync(join(stateDir, 'lock', owner!));
}

/** Reads the plans as they are staged, whatever their files hold now. */
async function readStaged({ root }: Workspace, files: readonly StagedFile[]): Promise<Plan[]> {
  const objects = new ObjectReader(root);
  try {
    const plans: Plan[] = [];
    for (const source of files) {
      const blob = await objects.read(source.id);
      if (!blob) throw new Fault('git', `git cannot read the staged copy of ${source.path}.`);
      plans.push({ ...readPlan(blob.bytes, { name: source.path }), source });
    }
    return plans;
  } finally {
    objects.close();
  }
}

async function refuseHidden(workspace: Workspace, plans: readonly Plan[], options: ApplyOptions): Promise<void> {
  const hidden = await hiddenPaths(workspace.repository!);
  if (hidden.size === 0) return;
  const trial = await applyPlans(workspace, plans, { ...options, dryRun: true });
  const atRisk = [...changedPaths(trial), ...plans.map(({ name }) => name)].filter((path) => hidden.has(path));
  if (atRisk.length > 0)
    throw new UsageError(
      `lefthook has set aside unstaged changes to ${atRisk.join(', ')}, and could not put them back safely after ` +
        'the plan. Stage those changes, or run `patchplan apply --staged` and commit again.',
    );
}

/** Applies the plans that the commit in the making would add, all or nothing. Undefined where none is the hook's to apply. */
export async function applyStaged(staged: readonly StagedFile[], options: ApplyOptions): Promise<Report | undefined> {
  const workspace = await openWorkspace();
  if (!workspace.repository || isOwnCommit(workspace)) return undefined;
  // Applying a plan that a revert has brought back would cancel the revert.
  const foreign = await broughtIn(workspace.repository, INBOX);
  const own = staged.filter(({ id }) => !foreign.has(id)).sort((a, b) => (a.path < b.path ? -1 : 1));
  if (own.length === 0) return undefined;
  if (/^next-index-\d+\.lock$/.test(basename(process.env.GIT_INDEX_FILE ?? ''))) throw new UsageError(PARTIAL_COMMIT);
  const plans = await readStaged(workspace, own);
  const run = { ...options, allOrNothing: true, diffs: false, anchors: false };
  await refuseHidden(workspace, plans, run);
  return applyPlans(workspace, plans, run);
}
