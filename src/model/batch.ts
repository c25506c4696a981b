import { type Edit, type FileEntry, isAnchored } from './plan.ts';
import type { Refusal } from './refusal.ts';

/** All that one plan asks of one file. */
export interface Batch extends Omit<FileEntry, 'line' | 'edits'> {
  edits: Edit[];
  /** The first of the plan's entries for the file. */
  entry: FileEntry;
  /** Set where the batch is refused before the file is read. */
  refusal?: Refusal | undefined;
}

/** Spelled out, since objects made by spreading each get a shape of their own, which slows all that reads them. */
export const batchOf = (entry: FileEntry, path: string): Batch => ({
  path,
  entry,
  edits: entry.edits ?? [],
  base: entry.base,
  baseIsHint: entry.baseIsHint,
  write: entry.write,
  delete: entry.delete,
  expect: entry.expect,
  move: entry.move,
  verbatim: entry.verbatim,
  stray: entry.stray,
  executable: entry.executable,
  finalNewline: entry.finalNewline,
  unsupported: entry.unsupported,
  refusal: undefined,
});

const WHOLE_FILE = [
  'write',
  'delete',
  'expect',
  'move',
  'verbatim',
  'stray',
  'executable',
  'finalNewline',
  'unsupported',
] as const;

/** Adds another entry for the same file. */
export function mergeEntry(batch: Batch, entry: FileEntry): void {
  const disagree = (key: string): void => {
    batch.refusal ??= {
      code: 'entry-conflict',
      message: `Two entries for this file give different \`${key}\` values. Make them one entry.`,
    };
  };
  for (const key of WHOLE_FILE) {
    if (entry[key] === undefined) continue;
    if (batch[key] !== undefined && batch[key] !== entry[key]) disagree(key);
    Object.assign(batch, { [key]: entry[key] });
  }
  // In a series of commits, the first one's base is the snapshot.
  if (entry.base !== undefined && !(entry.baseIsHint && batch.base !== undefined)) {
    if (batch.base !== undefined && !batch.base.startsWith(entry.base) && !entry.base.startsWith(batch.base))
      disagree('base');
    batch.base = entry.base;
    batch.baseIsHint = entry.baseIsHint;
  }
  // The first entry's list belongs to the plan.
  if (batch.edits === batch.entry.edits) batch.edits = [...batch.edits];
  for (const edit of entry.edits ?? []) batch.edits.push(edit);
  const whole = [batch.write !== undefined, batch.delete, batch.move !== undefined || batch.edits.length > 0];
  if (whole.filter(Boolean).length > 1) {
    const message = 'One entry writes or deletes this whole file, and another changes it too. Make them one entry.';
    batch.refusal ??= { code: 'entry-conflict', message };
  }
}

/** A cheap fingerprint, which tells the earlier runs that cannot have been this batch from those worth checking. */
export function weigh({ edits }: Batch): number {
  let weight = 0;
  for (const edit of edits) {
    weight += 1 + edit.text.length;
    if (!isAnchored(edit)) weight += edit.search.length + ((edit.kind === 'search' && edit.nth) || 0);
    // Removing either of two equal lines gives the same text, and is not the same edit.
    else weight += 31 * (Number.parseInt(edit.kind === 'range' ? edit.from : edit.anchor, 10) || 0);
  }
  return weight;
}
