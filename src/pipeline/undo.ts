import { asFault, UsageError } from '../model/errors.ts';
import { faultOf, makeReport } from '../report/report.ts';
import type { FileReport, Report } from '../report/schema.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { Journals, readRun } from '../store/journal.ts';
import { shortId } from '../text/blob-id.ts';
import { headIsUnmoved, type Restored, restore } from '../write/restore.ts';
import { inSession, type SessionOptions } from '../write/session.ts';

function toFileReport({ change: { path, before, after }, status, refusal }: Restored): FileReport {
  return {
    path,
    plan: 'undo',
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
      const keepIndex = run.commit !== undefined || !(await headIsUnmoved(workspace, run));
      const { files, fault } = await restore(workspace, images, { ...run, file: journals.reopen(last) }, { keepIndex });
      if (keepIndex) {
        const commit = run.commit ? `Commit ${shortId(run.commit)}` : 'The commit made since the run';
        notes.push(`${commit} stays in history. Only the files are restored, as uncommitted changes.`);
      }
      return makeReport(files.map(toFileReport), { notes, error: fault && faultOf(fault) });
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return makeReport([], { error: faultOf(asFault(error)) });
  }
}
