import type { Batch } from '../model/batch.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { Refusal } from '../model/refusal.ts';
import { gitMode, NO_EVIDENCE } from '../model/versions.ts';
import { sameText } from '../text/bytes.ts';
import { coversChain, findChain } from './chains.ts';
import { decide } from './decide.ts';
import type { Landing } from './landing.ts';
import type { Survey } from './survey.ts';
import type { Slot } from './tree.ts';

const UNCOMMITTED: Refusal = {
  code: 'uncommitted-changes',
  message:
    'The file has uncommitted changes, which the commit would take along. Commit them first, or apply without committing. If an earlier plan made them, `undo` it and give both plans to one `apply`.',
};

/**
 * Refuses to commit a file with changes of the user's. Changes that are just what the batch makes of
 * HEAD's version are the plan's own, from an earlier run, and the landing adopts them.
 */
export async function forCommit(
  survey: Survey,
  landing: Landing,
  batch: Batch,
  slots: readonly Slot[],
  outcome: Outcome,
  lineWins: boolean | undefined,
): Promise<Outcome> {
  const { index, head, past } = survey;
  if (!index || outcome.status === 'rejected' || (outcome.status === 'unchanged' && !outcome.done)) return outcome;
  const dirty: string[] = [];
  let inBoth = false;
  for (const { path, work } of slots) {
    if (landing.isAdopted(path)) continue;
    const [staged, unstaged] = [index.staged.has(path), await index.isUnstaged(path, work.original)];
    if (staged || unstaged) dirty.push(path);
    inBoth ||= staged && unstaged;
  }
  if (dirty.length === 0) return outcome;
  if (outcome.status === 'applied') return rejected(UNCOMMITTED);
  const chain = findChain(survey, batch);
  if (chain) {
    if (!coversChain(survey, chain) || chain.files.some(({ path, from }) => head.get(path)?.id !== from))
      return rejected(UNCOMMITTED);
  } else if (batch.write === undefined && !batch.delete) {
    const today = slots.at(-1)!.work.current!;
    const entry = head.get(batch.path);
    const bytes = entry && (await past.checkedOut(entry.id, batch.path))?.bytes;
    const evidence = { ...NO_EVIDENCE, named: outcome.placement?.base ?? ('today' as const) };
    // Where git takes no notice of modes, the file's own is as good as the commit's.
    const mode =
      entry && (entry.mode === gitMode(today.mode) || (await index.ignoresModes()))
        ? today.mode
        : Number.parseInt(entry?.mode ?? '0', 8);
    const committed = bytes && { bytes, mode };
    const again = decide(batch, committed, undefined, evidence, { lineWins, newMode: 0 }) as Outcome;
    // The commit holds the change already, so what is uncommitted is all the user's.
    if (again.status === 'unchanged') return outcome;
    if (!again.after || !sameText(again.after.bytes, today.bytes) || gitMode(again.after.mode) !== gitMode(today.mode))
      return rejected(UNCOMMITTED);
  }
  // A version that is staged, and is neither the commit's nor the file's, would be lost.
  if (inBoth) return rejected(UNCOMMITTED);
  landing.adopt(dirty);
  return outcome;
}
