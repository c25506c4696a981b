import { indexEntries, sameEntry } from '../git/listings.ts';
import { indexFileOf } from '../git/repository.ts';
import { setEntries, writeBlob } from '../git/staging.ts';
import type { Images } from '../snapshot/images.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import type { IndexChange } from '../store/journal.ts';

export interface RestoredEntry {
  change: IndexChange;
  /** Whether the entry is now as it was before the run. */
  isBack: boolean;
}

/** Puts back the entries that still are as a run left them, if the index in force is the one that it changed. */
export async function restoreIndex(
  { repository }: Workspace,
  images: Images,
  indexFile: string | undefined,
  changes: readonly IndexChange[],
): Promise<RestoredEntry[]> {
  if (!repository || indexFile !== indexFileOf(repository)) return changes.map((change) => ({ change, isBack: false }));
  const now = await indexEntries(
    repository,
    changes.map(({ path }) => path),
  );
  const due = new Set<IndexChange>();
  for (const change of changes) {
    const { path, before, after } = change;
    if (sameEntry(now.get(path), before) || (after !== undefined && !sameEntry(now.get(path), after ?? undefined)))
      continue;
    const blob = before && (await images.find(before.id));
    // `git gc` drops a blob that was only ever staged.
    if (blob && !blob.inRepository) await writeBlob(repository, blob.bytes);
    if (blob || !before) due.add(change);
  }
  await setEntries(
    repository,
    Array.from(due, ({ path, before }) => [path, before]),
  );
  return changes.map((change) => ({
    change,
    isBack: due.has(change) || sameEntry(now.get(change.path), change.before),
  }));
}
