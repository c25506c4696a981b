import { type Fault, PlanError, type UsageError } from '../model/errors.ts';
import type { Refusal } from '../model/refusal.ts';
import { shortId } from '../text/blob-id.ts';
import { plural } from '../text/strings.ts';
import type { FileReport, Report } from './schema.ts';

/** What an undo's report gives as each file's plan. */
export const UNDO = '(undo)';

export function makeReport(files: FileReport[], rest: Partial<Report> = {}): Report {
  const counts = { applied: 0, unchanged: 0, rejected: 0, skipped: 0 };
  for (const { status } of files) counts[status]++;
  const known = Object.entries(rest).filter(
    ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  );
  return { version: 1, dryRun: false, counts, ...Object.fromEntries(known), files };
}

export const faultOf = ({ code, message }: Fault, notRestored: string[] = []): NonNullable<Report['error']> => ({
  code,
  message,
  ...(notRestored.length > 0 && { notRestored }),
});

/** The report of a run that never started. */
export function usageReport(error: UsageError): Report {
  const { message } = error;
  if (!(error instanceof PlanError)) return makeReport([], { error: { code: 'usage', message } });
  const problems = error.problems.map((problem) => ({ plan: error.plan, ...problem }));
  return makeReport([], { error: { code: 'invalid-plan', message, problems } });
}

/** 0 when all is well, 1 for a rejection, 2 for an unusable request, 3 for a fault of the environment. */
export function exitStatus({ error, counts, check }: Report): 0 | 1 | 2 | 3 {
  if (error) return error.code === 'usage' || error.code === 'invalid-plan' ? 2 : 3;
  return counts.rejected > 0 || check?.passed === false ? 1 : 0;
}

/** Takes back the claim that a file was applied: it is rejected with a refusal, and otherwise skipped. */
export function withdraw(file: FileReport, refusal?: Refusal): void {
  if (file.status !== 'applied') return;
  file.status = refusal ? 'rejected' : 'skipped';
  if (refusal) Object.assign(file, { reason: refusal.code, refusal });
  file.after = file.before;
  if (file.diff) file.diff = '';
  file.edits = file.edits.map(({ status, anchors: _, ...rest }) => ({
    status: status === 'applied' ? 'skipped' : status,
    ...rest,
  }));
}

/** One line on a run: "2 applied, 1 rejected". */
export function summarise({ counts, dryRun }: Report): string {
  const parts = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  return `${parts.join(', ') || 'No files'}${dryRun ? ' (dry run: nothing was written)' : ''}`;
}

/** A file's refusals, each with the number of its edit where it has one. */
export function refusalsOf(file: FileReport): (NonNullable<FileReport['refusal']> & { edit?: number })[] {
  const ofEdits = file.edits.flatMap((verdict, index) =>
    verdict.code ? [{ ...verdict, code: verdict.code, edit: index + 1 }] : [],
  );
  return file.refusal ? [file.refusal, ...ofEdits] : ofEdits;
}

/** What a reader should know of how a file was handled, in a few words each. */
export function remarksOn(file: FileReport): string[] {
  const remarks: string[] = [];
  if (file.plan === UNDO) return [file.action === 'delete' ? 'removed again' : 'restored'];
  if (file.action === 'write') remarks.push(file.before ? 'whole file' : 'new file');
  if (file.action === 'delete') remarks.push('delete');
  if (file.edits.length > 0) remarks.push(plural(file.edits.length, 'edit'));
  if (file.base)
    remarks.push(
      `${file.status === 'unchanged' ? 'already made' : 'carried'} from ${shortId(file.base.id)} (${file.base.source})`,
    );
  const loose = new Set<string>();
  for (const { how } of file.edits) if (how && how !== 'exact') loose.add(HOW[how] ?? `${how} match`);
  return [...remarks, ...loose];
}

const HOW: Record<string, string> = {
  drifted: 'drifted within the 40-line window',
  'line-wins': 'LINE WINS over its hash',
};
