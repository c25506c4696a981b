import { type Batch, batchOf, mergeEntry } from '../model/batch.ts';
import { UsageError } from '../model/errors.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { Plan } from '../model/plan.ts';
import { type Evidence, NO_EVIDENCE } from '../model/versions.ts';
import { decide } from '../pipeline/decide.ts';
import type { File } from '../pipeline/tree.ts';
import type { Format } from '../plan/formats/index.ts';
import { readPlan } from '../plan/read.ts';
import type { EditInput, PlanInput } from '../plan/schema.ts';
import { fileReport } from '../report/files.ts';
import type { FileReport } from '../report/schema.ts';
import { isNamedBy } from '../snapshot/past.ts';
import { blobId, type HashName } from '../text/blob-id.ts';

const MODE = 0o644;

export interface TextOptions {
  /** The text that the edits were written against, if it is an older one. */
  base?: string | Uint8Array | undefined;
  /** Names the text in the report, and turns on the syntax check for JSON and YAML. */
  path?: string | undefined;
  /** For a plan given as text. By default the content decides. */
  format?: Format | undefined;
  lineWins?: boolean | undefined;
  /** Give the diff. */
  diffs?: boolean | undefined;
}

export interface TextResult<T> extends FileReport {
  /** The new content or, where nothing was applied, the old. */
  content: T;
}

export function fileOf(content: string | Uint8Array): File {
  if (typeof content === 'string' && !content.isWellFormed())
    throw new UsageError('The text holds half of a surrogate pair, which no file could.');
  const bytes = Buffer.from(content);
  return { bytes, id: blobId(bytes), mode: MODE };
}

/** Takes a batch through the core with no repository behind it: `base` is the only other version there is. */
export function decideInMemory(
  plan: Plan,
  batch: Batch,
  before: File | undefined,
  base: File | undefined,
  options: Pick<TextOptions, 'lineWins' | 'diffs'> & { hash?: HashName } = {},
): { report: FileReport; after: File | undefined } {
  let named: Evidence['named'] = base && (base.id === before?.id ? 'today' : { ...base, source: 'named' });
  if (batch.base !== undefined && !isNamedBy(base, batch.base))
    named = isNamedBy(before, batch.base) ? 'today' : batch.baseIsHint ? named : 'missing';
  const evidence = { ...NO_EVIDENCE, named };
  const outcome = batch.refusal
    ? rejected(batch.refusal)
    : (decide(batch, before, undefined, evidence, { lineWins: options.lineWins, newMode: MODE }) as Outcome);
  const made = outcome.after && { ...outcome.after, id: blobId(outcome.after.bytes, options.hash) };
  const report = fileReport({ plan, batch, outcome, before, afterId: made?.id }, options);
  return { report, after: outcome.status === 'applied' ? made : before };
}

/** Applies edits, or a plan for one file in any format, to content in memory. No file is read or written. */
export function applyToText(
  content: string,
  edits: readonly EditInput[] | PlanInput | string,
  options?: TextOptions,
): TextResult<string>;
export function applyToText(
  content: Uint8Array,
  edits: readonly EditInput[] | PlanInput | string,
  options?: TextOptions,
): TextResult<Uint8Array>;
export function applyToText(
  content: string | Uint8Array,
  edits: readonly EditInput[] | PlanInput | string,
  options: TextOptions = {},
): TextResult<string | Uint8Array> {
  const path = options.path ?? 'text';
  const plan = readPlan(Array.isArray(edits) ? { files: [{ path, edits }] } : (edits as PlanInput | string), {
    path,
    format: options.format,
  });
  const [entry, ...others] = plan.files;
  if (
    others.some((other) => other.path !== entry!.path) ||
    plan.files.some((file) => file.delete || file.move !== undefined)
  ) {
    throw new UsageError('A plan for text in memory must edit or write one file. Use `apply` for more.');
  }
  const batch: Batch = batchOf(entry!, options.path ?? entry!.path);
  for (const other of others) mergeEntry(batch, other);

  const before = fileOf(content);
  const base = options.base === undefined ? undefined : fileOf(options.base);
  const { report, after } = decideInMemory(plan, batch, before, base, options);
  if (report.status !== 'applied') return { ...report, content };
  return { ...report, content: typeof content === 'string' ? after!.bytes.toString() : after!.bytes };
}
