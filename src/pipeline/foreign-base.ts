import type { Batch } from '../model/batch.ts';
import type { Outcome } from '../model/outcome.ts';
import type { RepositoryPast } from '../snapshot/past.ts';
import { isBlank, splitLines, toLf } from '../text/strings.ts';

const UNKNOWN =
  'The edit does not fit its base, which is not a recent version of this file. Read the file again, and name its `base`.';

function isMostlyIn(base: Buffer, today: Buffer): boolean {
  const linesOf = (bytes: Buffer): string[] =>
    splitLines(toLf(bytes.toString('latin1'))).filter((line) => !isBlank(line));
  const [old, known] = [linesOf(base), new Set(linesOf(today))];
  return 2 * old.filter((line) => known.has(line)).length > old.length;
}

/** A plan can name any blob as a base, a refused file's too. So refusals show none that is not evidently this file's. */
export async function withholdForeignBase(
  past: RepositoryPast,
  batch: Batch,
  { placement, lines }: Outcome,
): Promise<void> {
  if (!placement?.base || !lines || batch.base === undefined) return;
  const { base, refusals } = placement;
  if (isMostlyIn(base.bytes, lines.bytes) || (await past.wasAt(batch.path, base.id))) return;
  for (const [index, { code, message, anchors, lines: shown }] of refusals) {
    refusals.set(index, code === 'conflict' ? { code, message, anchors, lines: shown } : { code, message: UNKNOWN });
  }
}
