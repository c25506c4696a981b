import { rehearseCommit } from '../commit/commit.ts';
import { batchOf } from '../model/batch.ts';
import { asFault, Fault, interrupted, UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import { fileReport } from '../report/files.ts';
import { faultOf, makeReport, withdraw } from '../report/report.ts';
import type { FileReport, Report } from '../report/schema.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { inSession, type Session } from '../write/session.ts';
import { runShell } from '../write/shell.ts';
import type { Item } from './intake.ts';
import { Landing } from './landing.ts';
import type { ApplyOptions, Seams } from './options.ts';
import { Run } from './run.ts';
import { survey } from './survey.ts';

const CHECK_FAILED: Refusal = {
  code: 'check-failed',
  message: 'The check failed with this change in place, so it is rolled back. See its output.',
};

function refuseOptions({ repository }: Workspace, { commit, staged }: ApplyOptions): void {
  if (commit && staged) throw new UsageError('--staged leaves the commit to you. Use it or --commit, not both.');
  if ((commit || staged) && !repository)
    throw new UsageError(`${staged ? '--staged' : '--commit'} needs a git repository, and this folder is not in one.`);
}

/** The report of a batch that a fault kept the run from reaching. */
function unreached({ plan, batch }: Item, options: ApplyOptions): FileReport {
  const report = fileReport(
    { plan, batch, outcome: { status: 'rejected' }, before: undefined, afterId: undefined },
    options,
  );
  return { ...report, status: 'skipped' };
}

async function transact(
  workspace: Workspace,
  session: Session,
  plans: readonly Plan[],
  options: ApplyOptions,
  seams: Seams,
): Promise<Report> {
  const { dryRun = false, check: command, signal } = options;
  const found = await survey(workspace, session, plans, options, seams);
  const landing = new Landing(workspace, session, found, options);
  const run = new Run(found, landing, options, seams);
  const files: FileReport[] = [];
  const rest: Partial<Report> = { dryRun, notes: session.notes };
  let fault: Fault | undefined;
  try {
    await run.decideAll(plans, files);
    await landing.land();
    if (command && !dryRun && landing.hasWork && !landing.isCancelled) {
      options.onCheck?.();
      const { status, output } = await runShell(command, {
        cwd: workspace.root,
        env: { ...session.env, ...options.checkEnv },
        signal,
      });
      if (!signal?.aborted) rest.check = { command, passed: status === 0, output };
    }
    if (signal?.aborted) throw interrupted();
    if (!landing.isCancelled && rest.check?.passed !== false) {
      if (dryRun && options.commit && landing.hasWork) await rehearseCommit(workspace.repository!);
      if (dryRun) return makeReport(files, rest);
      const removedPlans = await run.removePlans(plans, files);
      const commits = await landing.record({ plans, files, removed: removedPlans });
      try {
        landing.finish(commits.at(-1));
      } catch (error) {
        // Everything has landed, and the next run files the journal.
        if (commits.length === 0) throw error;
        session.notes.push(`The journal could not be closed: ${asFault(error).message}`);
      }
      return makeReport(files, { ...rest, removedPlans, commit: commits.at(-1), commits });
    }
  } catch (error) {
    if (!(error instanceof Fault) && !(error instanceof Error && 'syscall' in error)) await landing.rollBack();
    fault = asFault(error);
    // A terminal sends its signal to git too, whose failure is then only a symptom.
    if (signal?.aborted) fault = interrupted();
    for (const item of found.items.slice(files.length)) files.push(unreached(item, options));
  }

  const { kept, fault: second } = await landing.rollBack();
  for (const file of files) {
    if (!kept.has(file.path)) withdraw(file, !fault && rest.check?.passed === false ? CHECK_FAILED : undefined);
  }
  if (second) {
    const message = `The rollback is not complete. ${second.message}`;
    fault = new Fault((fault ?? second).code, fault ? `${fault.message}\n${message}` : message);
  }
  return makeReport(files, { ...rest, error: fault && faultOf(fault, [...kept]) });
}

/**
 * The one pipeline: runs plans in order, each on the result of the last, as one transaction.
 * Refusals and faults are in the report. Only options that cannot work are thrown, as `UsageError`.
 */
export async function applyPlans(
  workspace: Workspace,
  plans: readonly Plan[],
  options: ApplyOptions = {},
  seams: Seams = {},
): Promise<Report> {
  refuseOptions(workspace, options);
  try {
    return await inSession(workspace, options, (session) => transact(workspace, session, plans, options, seams));
  } catch (error) {
    const entries = plans.flatMap((plan) =>
      plan.files.map((entry) => unreached({ plan, batch: batchOf(entry, entry.path) }, options)),
    );
    return makeReport(entries, { dryRun: options.dryRun, error: faultOf(asFault(error)) });
  }
}
