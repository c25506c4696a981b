import { createHash } from 'node:crypto';
import type { Entry } from '../git/listings.ts';
import type { Batch } from '../model/batch.ts';
import type { ChainState } from '../model/versions.ts';
import { isNamedBy } from '../snapshot/past.ts';
import type { Chain } from '../store/journal.ts';
import type { Survey } from './survey.ts';
import { type File, type Slot, seenBy } from './tree.ts';

function digestOf({ path, edits, write, delete: deletes, move, executable }: Batch): string {
  // A correction elsewhere in the plan moves an edit's line, and does not make it another edit.
  const json = JSON.stringify([path, edits.map(({ line: _, ...edit }) => edit), write, deletes, move, executable]);
  return createHash('sha1').update(json).digest('hex');
}

/** What the journal needs to know a second run of several batches on the same files. */
export function chainOf({ slots, batches }: Slot['bundle'], head: ReadonlyMap<string, Entry>): Chain | undefined {
  if (batches.length < 2) return undefined;
  const files = slots.map((slot) => {
    const [{ original, current }, held] = [seenBy(slot), head.get(slot.path)?.id];
    return { path: slot.path, from: held && isNamedBy(original, held) ? held : original?.id, to: current?.id };
  });
  return { batches: batches.map(digestOf), files };
}

/** The chain that a batch was part of, if its files are still as it left them. */
export function findChain({ runs, tree }: Survey, batch: Batch): Chain | undefined {
  return runs
    .chainsOf(batch.path)
    .find(
      ({ batches, files }) => batches.includes(digestOf(batch)) && files.every(({ path, to }) => tree.found(path, to)),
    );
}

/** Whether a batch was part of a chain, and its file has not gone back to where that started. */
function hasRunInChain({ runs }: Survey, batch: Batch, original: File | undefined): boolean {
  const isBack = (from: string | undefined): boolean => (from === undefined ? !original : isNamedBy(original, from));
  return runs
    .chainsOf(batch.path)
    .some(
      ({ batches, files }) =>
        batches.includes(digestOf(batch)) && !files.some(({ path, from }) => path === batch.path && isBack(from)),
    );
}

export const chainStateOf = (survey: Survey, batch: Batch, original: File | undefined): ChainState | undefined =>
  findChain(survey, batch) ? 'intact' : hasRunInChain(survey, batch, original) ? 'changed' : undefined;

const runDigests = new WeakMap<object, Set<string>>();

/** Whether a run has all of a chain's batches, so that the chain's changes are all its own. */
export function coversChain({ items }: Survey, { batches }: Chain): boolean {
  const own = runDigests.get(items) ?? new Set(items.map(({ batch }) => digestOf(batch)));
  runDigests.set(items, own);
  return batches.every((digest) => own.has(digest));
}
