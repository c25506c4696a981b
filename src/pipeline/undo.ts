import { asFault, UsageError } from '../model/errors.ts';
import { faultOf, makeReport, UNDO } from '../report/report.ts';
import type { FileReport, Report } from '../report/schema.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Change, type IndexChange, Journals, readRun } from '../store/journal.ts';
import { shortId } from '../text/blob-id.ts';
import { committedPaths } from '../write/recover.ts';
import { type Restored, restore } from '../write/restore.ts';
import { inSession, type SessionOptions } from '../write/session.ts';

function toFileReport({
  change: { path, before, after },
  status,
  refusal,
}: Omit<Restored, 'change'> & { change: Change | IndexChange }): FileReport {
  return {
    path,
    plan: UNDO,
    action: before ? 'write' : 'delete',
    status: status === 'restored' ? 'applied' : status === 'unchanged' ? status : refusal ? 'rejected' : 'skipped',
    ...(refusal && { reason: refusal.code, refusal }),
    before: (status === 'restored' ? after?.id : status === 'unchanged' ? before?.id : undefined) ?? null,
    after: (status === 'kept' ? undefined : before?.id) ?? null,
    edits: [],
  };
}

/** Restores the files of the last run that has not been undone. It never rewrites history. */
export async function undoLastRun(workspace: Workspace, options: Omit<SessionOptions, 'dryRun'> = {}): Promise<Report> {
  try {
    return await inSession(workspace, { ...options, dryRun: false }, async ({ images, notes, rolledBack }) => {
      // The run to undo was the one that died, so going further back would undo too much.
      if (rolledBack) return makeReport([], { notes });
      const journals = new Journals(workspace.stateDir);
      const [last] = journals.list('jsonl');
      if (!last) throw new UsageError('There is no run to undo here.');
      const run = readRun(last);
      const committed = await committedPaths(workspace, run);
      const index = run.commit ? [] : run.index.filter(({ path }) => !committed.has(path));
      const { files, entries, fault } = await restore(
        workspace,
        images,
        { ...run, file: journals.reopen(last) },
        { index },
      );
      if (committed.size > 0) {
        const commit = run.commit ? `Commit ${shortId(run.commit)}` : 'The commit made since the run';
        notes.push(`${commit} stays in history. Only the files are restored, as uncommitted changes.`);
      }
      const reports = files.map(toFileReport);
      const written = new Set(run.changes.map(({ path }) => path));
      for (const { change, isBack } of entries) {
        if (!isBack) notes.push(`The index is left as it is for ${change.path}: it is not as the run left it.`);
        else if (!written.has(change.path)) reports.push(toFileReport({ change, status: 'restored' }));
      }
      return makeReport(reports, { notes, error: fault && faultOf(fault) });
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return makeReport([], { error: faultOf(asFault(error)) });
  }
}
