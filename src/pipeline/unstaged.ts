import { carry } from '../carry/carry.ts';
import type { Batch } from '../model/batch.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { FileState } from '../model/versions.ts';
import { splice } from '../splice/splice.ts';
import { isText } from '../text/bytes.ts';
import { Lines } from '../text/lines.ts';

const COLLIDES = 'The edit collides with unstaged work in this file. Stage that work, or put it aside, and try again.';

/** Makes a change to the index's copy of a file in the working tree's copy too, around the user's unstaged work. */
export function carryToWork(batch: Batch, outcome: Outcome, work: FileState | undefined): Outcome {
  const { after, lines, placement } = outcome;
  const collision = rejected({ code: 'conflict', message: COLLIDES });
  if (batch.delete) return work ? collision : outcome;
  if (batch.write !== undefined) return work?.bytes.equals(after!.bytes) ? outcome : collision;
  if (!work) return collision;
  const mode = batch.executable === undefined ? work.mode : after!.mode;
  if (!lines || !placement) return { ...outcome, after: { bytes: work.bytes, mode } };
  if (!isText(work.bytes)) return collision;
  const today = new Lines(work.bytes);
  const carried = carry(lines, today, placement.spans);
  for (const refusal of carried.refusals.values()) refusal.message = COLLIDES;
  if (carried.refusals.size > 0) return { status: 'rejected', lines: today, placement: carried };
  return { ...outcome, after: { bytes: splice(today, carried.spans, batch.finalNewline), mode } };
}
