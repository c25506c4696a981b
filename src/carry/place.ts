import type { Placement, Resolution } from '../model/outcome.ts';
import { type Edit, isAnchored } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Evidence, Version } from '../model/versions.ts';
import { isExact, rangeOf } from '../resolve/anchored.ts';
import { type ResolveOptions, resolveEdits } from '../resolve/resolve.ts';
import { splice } from '../splice/splice.ts';
import { blobId, hashNameOf, shortId } from '../text/blob-id.ts';
import { isText, sameText } from '../text/bytes.ts';
import { Lines } from '../text/lines.ts';
import { carry } from './carry.ts';
import { couldBeRerun, refuseRepeat, refuseRepeats } from './repeats.ts';

export interface PlaceOptions extends ResolveOptions {
  finalNewline?: boolean | undefined;
  /** The journal shows a run of these edits on the base. */
  hasRun?: boolean | undefined;
}

export const NEEDS_HISTORY = 'needs-history';

const isDone = ({ spans, refusals }: Resolution): boolean => spans.length === 0 && refusals.size === 0;

const anchorsAreExact = (lines: Lines, edits: readonly Edit[]): boolean =>
  edits.every((edit) => {
    const range = isAnchored(edit) ? rangeOf(edit) : undefined;
    return !range || (!isRefusal(range) && isExact(lines, range));
  });

/** Resolves edits against an older version, and carries them to today's. */
export function placeFrom(
  base: Version,
  today: Lines,
  edits: readonly Edit[],
  options: PlaceOptions,
  lines = new Lines(base.bytes),
): Placement {
  const resolved = resolveEdits(lines, edits, { lineWins: options.lineWins, isBase: true });
  const refusals = new Map<number, Refusal>();
  for (const [index, { lines: shown, ...refusal }] of resolved.refusals) {
    refusals.set(index, { ...refusal, message: `In the base: ${refusal.message}`, ...(shown && { baseLines: shown }) });
  }
  const spans = resolved.spans.filter((span) => !refusals.has(span.edit));
  const made = splice(lines, spans, options.finalNewline);
  if (refusals.size === 0 && sameText(made, today.bytes)) return { spans: [], refusals, base, made };
  const carried = carry(lines, today, spans, options.hasRun || base.source === 'journal');
  return { spans: carried.spans, refusals: new Map([...refusals, ...carried.refusals]), base, made };
}

/** The placements from those versions in which every anchor is exact and every search is found. */
function fitting(
  versions: readonly Version[],
  today: Lines,
  edits: readonly Edit[],
  options: PlaceOptions,
): Placement[] {
  return versions.flatMap((version) => {
    const lines = new Lines(version.bytes);
    if (!isText(version.bytes) || !anchorsAreExact(lines, edits)) return [];
    const placement = placeFrom(version, today, edits, options, lines);
    return [...placement.refusals.values()].some(({ code }) => code === 'no-match') ? [] : [placement];
  });
}

/** The first placement, unless another that is as likely would leave the file different. */
function agreed(today: Lines, edits: readonly Edit[], placements: readonly Placement[]): Placement {
  const first = placements[0]!;
  if (placements.length === 1) return first;
  const results = placements.map(({ spans, refusals }) => (refusals.size > 0 ? undefined : splice(today, spans)));
  const other = results.findIndex((result) =>
    result && results[0] ? !result.equals(results[0]) : result !== results[0],
  );
  if (other < 0) return first;
  const name = ({ base }: Placement): string =>
    base ? `${shortId(base.id)} (${base.source})` : 'the file as it is now';
  const refusal: Refusal = {
    code: 'base-ambiguous',
    message: `The anchors fit both ${name(first)} and ${name(placements[other]!)}, with different results. Name the \`base\` that you read.`,
  };
  return { spans: [], refusals: new Map(edits.flatMap((edit, index) => (isAnchored(edit) ? [[index, refusal]] : []))) };
}

function resolveToday(today: Lines, edits: readonly Edit[], { lineWins, isStale }: PlaceOptions): Resolution {
  const now = resolveEdits(today, edits, { lineWins, isStale });
  refuseRepeats(today, edits, now);
  return now;
}

const fitsToday = (today: Lines, edits: readonly Edit[], { spans, refusals }: Resolution): boolean =>
  refusals.size === 0
    ? spans.every(({ how }) => how !== 'drifted' && how !== 'line-wins')
    : anchorsAreExact(today, edits);

/** Places edits that name no base: on today's text where they fit it, and otherwise through the version that they fit. */
export function placeInferred(
  today: Lines,
  edits: readonly Edit[],
  evidence: Evidence,
  options: PlaceOptions,
): Placement | typeof NEEDS_HISTORY {
  const ran = evidence.runs.flatMap((run) =>
    fitting([run], today, edits, options).filter(
      ({ made }) => run.made && blobId(made!, hashNameOf(run.made)) === run.made,
    ),
  );
  const rerun = ran.find(({ made }) => sameText(made!, today.bytes));
  if (rerun) return rerun;

  const anchored = edits.some(isAnchored);
  const trusted = anchored ? [...ran, ...fitting(evidence.trusted, today, edits, options)] : [];
  // A stale plan mostly shows it at its last anchor, which spares wording refusals that an older version makes needless.
  const now = anchorsAreExact(today, edits.slice(-1)) ? resolveToday(today, edits, options) : undefined;
  if (!now || !fitsToday(today, edits, now)) {
    if (trusted.length > 0) return trusted.find(isDone) ?? agreed(today, edits, trusted);
    if (!evidence.history) return NEEDS_HISTORY;
    const past = fitting(evidence.history, today, edits, options);
    return past.length > 0 ? agreed(today, edits, past) : (now ?? resolveToday(today, edits, options));
  }

  const isClean = now.refusals.size === 0;
  // Only the journal can prove a second run of a plan that fits today's file as well.
  if (trusted.length > 0) return (isClean ? ran : trusted).find(isDone) ?? agreed(today, edits, [...trusted, now]);

  // A search that finds text which is new since its run is meant again. One that would fit its own result is not.
  const earlier = ran.find((run) =>
    isClean ? resolveEdits(new Lines(run.made!), edits).refusals.size === 0 : isDone(run),
  );
  if (earlier) return earlier;
  const mayBeDone = isClean
    ? anchored && couldBeRerun(today, now.spans)
    : [...now.refusals.values()].some(({ code }) => code === 'already-applied' || code === 'no-match');
  if (!mayBeDone) return now;
  if (!evidence.history) return NEEDS_HISTORY;
  const done = fitting(evidence.history, today, edits, options).find(isDone);
  if (!done || !isClean) return done ?? now;
  // The plan fits today's file, and also made it. Nothing tells which is meant.
  const changing = now.spans.filter((span) => span.text !== today.raw.slice(span.start, span.end));
  return { spans: [], refusals: new Map(changing.map((span) => [span.edit, refuseRepeat(today, span)])) };
}
