import { NEEDS_HISTORY, type PlaceOptions, placeFrom, placeInferred } from '../carry/place.ts';
import type { Batch } from '../model/batch.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import { type Outcome, type Placement, rejected } from '../model/outcome.ts';
import { isAnchored } from '../model/plan.ts';
import { type Refusal, type RefusalCode, refuseNonText } from '../model/refusal.ts';
import { type Evidence, type FileState, LINK, type Version } from '../model/versions.ts';
import { checkGutters, refuseEncoding, refusePlaceholder } from '../resolve/guards.ts';
import { resolveEdits } from '../resolve/resolve.ts';
import { splice } from '../splice/splice.ts';
import { refuseBrokenSyntax } from '../splice/syntax.ts';
import { sameText, withoutCrlf } from '../text/bytes.ts';
import { Lines } from '../text/lines.ts';
import { withEol } from '../text/strings.ts';

export interface DecideOptions {
  lineWins?: boolean | undefined;
  requireBase?: boolean | undefined;
  /** The permission bits of a new file. */
  newMode: number;
}

const refuse = (code: RefusalCode, message: string): Outcome => rejected({ code, message });

const refuseStale = (verb: string): Outcome =>
  refuse(
    'conflict',
    `The file is no longer the one that the plan would ${verb}. Read it again, and name its new \`base\`.`,
  );

const withExecutable = (mode: number, executable: boolean | undefined): number =>
  executable === undefined || mode === LINK ? mode : executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;

/** A model is shown neither a BOM nor CRs, so a whole text that it writes over a file takes the file's. */
function inStyleOf({ bytes }: FileState, text: string): string {
  const bom = bytes.toString('utf8', 0, 3) === '\ufeff' && text !== '' && !text.startsWith('\ufeff') ? '\ufeff' : '';
  return bom + (bytes[bytes.indexOf(10) - 1] === 13 && !text.includes('\r') ? withEol(text, '\r\n') : text);
}

function decideWrite(
  batch: Batch,
  text: string,
  today: FileState | undefined,
  { named }: Evidence,
  newMode: number,
): Outcome {
  const unwritable = refuseEncoding(undefined, text);
  if (unwritable) return rejected(unwritable);
  let styled = today && !batch.verbatim ? inStyleOf(today, text) : text;
  // Where nothing else differs from the text that was read, the endings or the BOM are the point of the write.
  if (named === 'today' && today?.bytes.equals(Buffer.from(styled))) styled = text;
  const after = { bytes: Buffer.from(styled), mode: withExecutable(today?.mode ?? newMode, batch.executable) };
  if (!today) return typeof named === 'object' ? refuseStale('overwrite') : { status: 'applied', after };
  if (today.bytes.equals(after.bytes) || (named !== 'today' && withoutCrlf(today.bytes).equals(after.bytes))) {
    return after.mode === today.mode
      ? { status: 'unchanged', done: named !== 'today' }
      : { status: 'applied', after: { ...after, bytes: today.bytes } };
  }
  if (typeof named === 'object' || named === 'absent') return refuseStale('overwrite');
  if (named !== 'today' && today.bytes.length > 0) {
    return refuse('file-exists', 'The file exists with other content. Edit it or, to overwrite it, name its `base`.');
  }
  const lines = new Lines(today.bytes);
  if (lines.encoding === 'legacy' && refuseEncoding(lines, text)) return rejected(refuseEncoding(lines, text)!);
  const gutters = checkGutters(lines, text);
  const slip =
    (typeof gutters === 'object' ? gutters : undefined) ??
    refusePlaceholder(lines, { start: 0, end: lines.raw.length }, text) ??
    refuseBrokenSyntax(batch.path, today.bytes, after.bytes);
  return slip && !batch.verbatim ? rejected(slip) : { status: 'applied', after, lines };
}

function decideDelete({ expect }: Batch, today: FileState, { named }: Evidence): Outcome {
  const stale =
    expect === undefined
      ? typeof named === 'object' || named === 'absent'
      : !sameText(today.bytes, Buffer.from(expect));
  return stale ? refuseStale('delete') : { status: 'applied' };
}

/** The file is not there: it never was, or this plan has moved or deleted it before. */
function decideGone(
  batch: Batch,
  destination: FileState | undefined,
  evidence: Evidence,
  options: PlaceOptions,
): Outcome | typeof NEEDS_HISTORY {
  const missing = refuse(
    'file-missing',
    'There is no such file. Paths start from the root, as the headers of `cat` and `grep` show them. To create it, use `write`.',
  );
  if (!batch.delete && !destination) return missing;
  const { named, runs, history } = evidence;
  const becomes = (version: Version): boolean => {
    if (!destination || sameText(version.bytes, destination.bytes)) return batch.edits.length === 0;
    if (batch.edits.length === 0) return false;
    const { spans, refusals } = placeFrom(version, new Lines(destination.bytes), batch.edits, options);
    return spans.length === 0 && refusals.size === 0;
  };
  const done: Outcome = { status: 'unchanged', done: true };
  if (runs.some((run) => run.made === undefined && becomes(run))) return done;
  // A blob id alone does not say that the file was ever at this path.
  if (typeof named === 'object' && (destination || batch.base === undefined) && becomes(named)) return done;
  if (!history) return NEEDS_HISTORY;
  if (
    history.some(
      (version) => (destination || (typeof named === 'object' && named.id === version.id)) && becomes(version),
    )
  )
    return done;
  if (history.length === 0) return missing;
  return refuse(
    'already-applied',
    'The file was here once and is gone, so this seems to be done already. If so, drop the entry.',
  );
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
      ? { status: 'unchanged', lines, placement, done: placement?.base !== undefined }
      : { status: 'applied', lines, placement, after: { bytes, mode } };
  if (edits.length === 0) return settle(today.bytes);
  const unreadable = refuseNonText(today.bytes);
  if (unreadable) return rejected(unreadable);
  const lines = new Lines(today.bytes);
  const placement: Placement | typeof NEEDS_HISTORY =
    named === 'today'
      ? resolveEdits(lines, edits, { lineWins: options.lineWins, isBase: true })
      : typeof named === 'object'
        ? placeFrom(named, lines, edits, options)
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
  const written =
    batch.write !== undefined && today && sameText(today.bytes, Buffer.from(inStyleOf(today, batch.write)));
  const movesOnly = batch.move !== undefined && batch.edits.length === 0;
  if (today && !written && !movesOnly && (named === 'missing' || (named === 'absent' && batch.edits.length > 0))) {
    const cause = named === 'missing' ? 'The base cannot be found.' : "The file is not in the plan's base commit.";
    return refuse(
      'base-missing',
      `${cause} ${evidence.cure ?? 'Read the file again, and name the `base` that `patchplan cat` prints.'}`,
    );
  }
  if (batch.write !== undefined) {
    return !today && named === 'missing' && batch.base !== undefined
      ? refuseStale('overwrite')
      : decideWrite(batch, batch.write, today, evidence, options.newMode);
  }
  const placing = { lineWins: options.lineWins, finalNewline: batch.finalNewline };
  if (!today) return decideGone(batch, destination, evidence, placing);
  if (batch.delete) return decideDelete(batch, today, evidence);
  if (destination)
    return refuse(
      'file-exists',
      `${batch.move} exists, and a move never overwrites. Choose another name, or delete it in an earlier plan.`,
    );
  return decideEdits(batch, today, evidence, placing);
}
