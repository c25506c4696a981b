import { batchOf } from '../model/batch.ts';
import { interrupted } from '../model/errors.ts';
import { rejected } from '../model/outcome.ts';
import type { FileEntry, Plan } from '../model/plan.ts';
import { isRefusal, type Refusal, refuseNonText } from '../model/refusal.ts';
import { applyPlans } from '../pipeline/apply.ts';
import type { ApplyOptions } from '../pipeline/options.ts';
import { type File, hasChanged, Tree } from '../pipeline/tree.ts';
import { Reader } from '../read/reader.ts';
import { fileReport } from '../report/files.ts';
import { faultOf, makeReport } from '../report/report.ts';
import type { FileReport, Report } from '../report/schema.ts';
import { Paths, type Target } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { inSession } from '../write/session.ts';
import { runShell } from '../write/shell.ts';
import { type Draft, type Drafts, isLegacy } from './drafts.ts';

const NAME = 'loop';

export interface Originals {
  /** By their paths from the root. Undefined for a file that does not exist. */
  files: Map<string, File | undefined>;
  refused: FileReport[];
  notes: string[];
}

function refusedFile(path: string, refusal: Refusal): FileReport {
  const [plan, batch] = [{ name: NAME, files: [] }, batchOf({ path }, path)];
  return fileReport({ plan, batch, outcome: rejected(refusal), before: undefined, afterId: undefined }, {});
}

/** Reads files under the path policy. It takes the lock, so as not to see what another run may yet roll back. */
export const readOriginals = (
  workspace: Workspace,
  names: readonly string[],
  options: ApplyOptions,
): Promise<Originals> =>
  inSession(workspace, options, async ({ notes }) => {
    const [paths, tree, reader] = [
      new Paths(workspace),
      new Tree(workspace, Date.now()),
      new Reader(workspace, options),
    ];
    const targets = names.map((name) => paths.resolve(name));
    await reader.survey(targets.filter((target): target is Target => !isRefusal(target)));
    await reader.finish();
    const originals: Originals = { files: new Map(), refused: [], notes };
    targets.forEach((target, at) => {
      const slot = isRefusal(target) ? target : (reader.refuse(target) ?? tree.read(target));
      const refusal = isRefusal(slot) ? slot : slot.work.original && refuseNonText(slot.work.original.bytes);
      if (refusal) originals.refused.push(refusedFile(names[at]!, refusal));
      else if (!isRefusal(slot)) originals.files.set(slot.path, slot.work.original);
    });
    return originals;
  });

/** The entries that lead from a draft's original to its current text. */
function entriesOf(draft: Draft, drafts: Drafts): FileEntry[] {
  const { path, original, current } = draft;
  if (!hasChanged(draft)) return [];
  if (!current) return [{ path, base: original!.id, delete: true }];
  // A plan's text is Unicode and cannot spell legacy bytes, so such a file takes its steps over again.
  if (isLegacy(original)) return drafts.stepsOf(draft).map(({ batch, base }) => ({ ...batch, base: base?.id }));
  const executable = current.mode === original?.mode ? undefined : Boolean(current.mode & 0o100);
  // Each step has passed the guards already.
  return [{ path, base: original?.id, write: current.bytes.toString(), verbatim: true, executable }];
}

/** The drafts' net change: one plan, and more only for a legacy file's later steps. */
function plansOf(drafts: Drafts): Plan[] {
  const plans: Plan[] = [];
  for (const draft of drafts.files) {
    entriesOf(draft, drafts).forEach((entry, at) => {
      plans[at] ??= { name: NAME, files: [] };
      plans[at].files.push(entry);
    });
  }
  return plans;
}

/** Writes the drafts as one run of the pipeline, which a failing check rolls back. */
export async function land(workspace: Workspace, drafts: Drafts, options: ApplyOptions): Promise<Report> {
  const { check: command, signal } = options;
  const plans = plansOf(drafts);
  const report =
    plans.length > 0
      ? await applyPlans(workspace, plans, { ...options, allOrNothing: true, diffs: true })
      : makeReport([]);
  if (!command || report.check || report.error || report.counts.rejected > 0) return report;
  // The pipeline checks only what it has written, and files that are unchanged need a verdict too.
  const { status, output } = await runShell(command, { cwd: workspace.root, signal });
  const check = { command, passed: status === 0, output };
  return makeReport(report.files, signal?.aborted ? { error: faultOf(interrupted()) } : { check });
}
