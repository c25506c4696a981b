import { NEEDS_HISTORY, type PlaceOptions, placeFrom, placeInferred } from '../carry/place.ts';
import type { Batch } from '../model/batch.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import { type Outcome, type Placement, rejected } from '../model/outcome.ts';
import { isAnchored } from '../model/plan.ts';
import { type Refusal, refuseNonText } from '../model/refusal.ts';
import type { Evidence, FileState } from '../model/versions.ts';
import { refuseEncoding } from '../resolve/guards.ts';
import { resolveEdits } from '../resolve/resolve.ts';
import { splice } from '../splice/splice.ts';
import { refuseBrokenSyntax } from '../splice/syntax.ts';
import { sameText } from '../text/bytes.ts';
import { Lines } from '../text/lines.ts';
import { decideDelete, decideGone, decideWrite, refuse, withExecutable } from './whole-file.ts';

export interface DecideOptions {
  lineWins?: boolean | undefined;
  requireBase?: boolean | undefined;
  /** The permission bits of a new file. */
  newMode: number;
}

/** The checks that need the whole of the new text. */
function refuseResult(
  { edits, path, move, verbatim }: Batch,
  today: Lines,
  { spans, base }: Placement,
  bytes: Buffer,
): Refusal | undefined {
  if (bytes.length > LIMITS.fileBytes) {
    return {
      code: 'file-too-large',
      message: `The file would grow past the limit of ${inMib(LIMITS.fileBytes)}. Change it with another tool.`,
    };
  }
  // The base may have been UTF-8 where today's file is not.
  for (const span of base ? spans : []) {
    const unwritable = refuseEncoding(today, edits[span.edit]!.text);
    if (unwritable) return unwritable;
  }
  const broken = verbatim ? undefined : refuseBrokenSyntax(move ?? path, today.bytes, bytes);
  if (!broken || !edits.some((edit) => edit.verbatim)) return broken;
  const guarded = spans.filter((span) => !edits[span.edit]!.verbatim);
  return refuseBrokenSyntax(move ?? path, today.bytes, splice(today, guarded));
}

function decideEdits(
  batch: Batch,
  today: FileState,
  evidence: Evidence,
  options: PlaceOptions,
): Outcome | typeof NEEDS_HISTORY {
  const { edits, finalNewline } = batch;
  const { named } = evidence;
  const mode = withExecutable(today.mode, batch.executable);
  const settle = (bytes: Buffer, lines?: Lines, placement?: Placement): Outcome =>
    batch.move === undefined && mode === today.mode && bytes.equals(today.bytes)
      ? { status: 'unchanged', lines, placement, done: placement?.base !== undefined || batch.executable !== undefined }
      : { status: 'applied', lines, placement, after: { bytes, mode } };
  if (edits.length === 0) return settle(today.bytes);
  const unreadable = refuseNonText(today.bytes);
  if (unreadable) return rejected(unreadable);
  const lines = new Lines(today.bytes);
  const placement: Placement | typeof NEEDS_HISTORY =
    named === 'today'
      ? resolveEdits(lines, edits, { lineWins: options.lineWins, isBase: true })
      : typeof named === 'object'
        ? placeFrom(named, lines, edits, {
            ...options,
            hasRun: evidence.runs.some((run) => sameText(run.bytes, named.bytes)),
          })
        : placeInferred(lines, edits, evidence, options);
  if (placement === NEEDS_HISTORY) return placement;
  if (placement.refusals.size > 0) return { status: 'rejected', lines, placement };
  const bytes = splice(lines, placement.spans, finalNewline);
  const refusal = refuseResult(batch, lines, placement, bytes);
  return refusal ? { status: 'rejected', refusal, lines, placement } : settle(bytes, lines, placement);
}

/** What becomes of one file. Pure: the bytes and what is known of their past go in, and new bytes or refusals come out. */
export function decide(
  batch: Batch,
  today: FileState | undefined,
  destination: FileState | undefined,
  evidence: Evidence,
  options: DecideOptions,
): Outcome | typeof NEEDS_HISTORY {
  const { named } = evidence;
  if (batch.unsupported)
    return refuse(
      'unsupported',
      `The plan holds ${batch.unsupported}, which patchplan does not apply. Use \`git apply\` for it.`,
    );
  if (options.requireBase && named === undefined && batch.edits.some(isAnchored)) {
    return refuse(
      'base-required',
      'Anchored edits must name a `base` here. Copy it from the header that `patchplan cat` prints.',
    );
  }
  // A blob id that is not today's settles a write or a delete, found or not. A pure move needs no base at all.
  const needsBase = batch.edits.length > 0 || (batch.base === undefined && batch.move === undefined);
  if (today && needsBase && (named === 'missing' || (named === 'absent' && batch.edits.length > 0))) {
    const cause = named === 'missing' ? 'The base cannot be found.' : "The file is not in the plan's base commit.";
    return refuse(
      'base-missing',
      `${cause} ${evidence.cure ?? 'Read the file again, and name the `base` that `patchplan cat` prints.'}`,
    );
  }
  if (batch.write !== undefined) return decideWrite(batch, batch.write, today, evidence, options.newMode);
  const isStale = batch.base !== undefined && named === undefined;
  const placing = { lineWins: options.lineWins, finalNewline: batch.finalNewline, isStale };
  if (!today) return decideGone(batch, destination, evidence, placing);
  if (batch.delete) return decideDelete(batch, today, evidence);
  if (destination)
    return refuse(
      'file-exists',
      `${batch.move} exists, and a move never overwrites. Choose another name, or delete it in an earlier plan.`,
    );
  return decideEdits(batch, today, evidence, placing);
}
