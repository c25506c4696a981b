import { NEEDS_HISTORY, type PlaceOptions, placeFrom } from '../carry/place.ts';
import type { Batch } from '../model/batch.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { RefusalCode } from '../model/refusal.ts';
import { type Evidence, type FileState, LINK, type Version } from '../model/versions.ts';
import { checkGutters, refuseEncoding, refusePlaceholder, refuseStray } from '../resolve/guards.ts';
import { refuseBrokenSyntax } from '../splice/syntax.ts';
import { sameText, withoutCrlf } from '../text/bytes.ts';
import { Lines } from '../text/lines.ts';
import { withEol } from '../text/strings.ts';

export const refuse = (code: RefusalCode, message: string): Outcome => rejected({ code, message });

const refuseStale = (verb: string): Outcome =>
  refuse(
    'conflict',
    `The file is no longer the one that the plan would ${verb}. Read it again, and name its new \`base\`.`,
  );

const isStale = (named: Evidence['named']): boolean => named !== undefined && named !== 'today';

export const withExecutable = (mode: number, executable: boolean | undefined): number =>
  executable === undefined || mode === LINK ? mode : executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;

/** A model is shown neither a BOM nor CRs, so a whole text that it writes over a file takes the file's. */
function inStyleOf({ bytes }: FileState, text: string): string {
  const bom = bytes.toString('utf8', 0, 3) === '\ufeff' && text !== '' && !text.startsWith('\ufeff') ? '\ufeff' : '';
  return bom + (bytes[bytes.indexOf(10) - 1] === 13 && !text.includes('\r') ? withEol(text, '\r\n') : text);
}

export function decideWrite(
  batch: Batch,
  text: string,
  today: FileState | undefined,
  { named }: Evidence,
  newMode: number,
): Outcome {
  const unwritable =
    refuseEncoding(undefined, text) ?? (batch.verbatim ? undefined : refuseStray(today?.bytes, batch.stray));
  if (unwritable) return rejected(unwritable);
  let styled = today && !batch.verbatim ? inStyleOf(today, text) : text;
  // Where nothing else differs from the text that was read, the endings or the BOM are the point of the write.
  if (named === 'today' && today?.bytes.equals(Buffer.from(styled))) styled = text;
  const after = { bytes: Buffer.from(styled), mode: withExecutable(today?.mode ?? newMode, batch.executable) };
  const wasThere = typeof named === 'object' || (named === 'missing' && batch.base !== undefined);
  if (!today) return wasThere ? refuseStale('overwrite') : { status: 'applied', after };
  if (today.bytes.equals(after.bytes) || (named !== 'today' && withoutCrlf(today.bytes).equals(after.bytes))) {
    return after.mode === today.mode
      ? { status: 'unchanged', done: named !== 'today' }
      : { status: 'applied', after: { ...after, bytes: today.bytes } };
  }
  if (isStale(named)) return refuseStale('overwrite');
  if (named !== 'today' && today.bytes.length > 0) {
    return refuse('file-exists', 'The file exists with other content. Edit it or, to overwrite it, name its `base`.');
  }
  const lines = new Lines(today.bytes);
  if (lines.encoding === 'legacy' && refuseEncoding(lines, text)) return rejected(refuseEncoding(lines, text)!);
  const gutters = checkGutters(lines, text);
  const slip =
    (typeof gutters === 'object' ? gutters : undefined) ??
    refusePlaceholder(lines, { start: 0, end: lines.raw.length, first: 0, last: lines.count - 1 }, text) ??
    refuseBrokenSyntax(batch.path, today.bytes, after.bytes);
  return slip && !batch.verbatim ? rejected(slip) : { status: 'applied', after, lines };
}

export function decideDelete({ expect }: Batch, today: FileState, { named, runs, trusted }: Evidence): Outcome {
  // With no base: an earlier run has deleted another file here, or this one has changed since the plan was committed.
  const isOther = named === undefined && (trusted.length > 0 || runs.some(({ made }) => made === undefined));
  const stale = expect === undefined ? isOther || isStale(named) : !sameText(today.bytes, Buffer.from(expect));
  return stale ? refuseStale('delete') : { status: 'applied' };
}

/** The file is not there: it never was, or this plan has moved or deleted it before. */
export function decideGone(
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
