import { anchorAt } from '../anchors/anchor.ts';
import { excerpt } from '../anchors/render.ts';
import type { Resolution } from '../model/outcome.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { orderSpans } from '../splice/order.ts';
import { splice, splicedStarts } from '../splice/splice.ts';
import { Lines, perText } from '../text/lines.ts';
import { hasWord, splitLines, toLf, withEol } from '../text/strings.ts';
import { Alignment } from './alignment.ts';

/** Where some lines stand today, and how many lines above and below them still agree. */
interface Landing {
  at: number;
  above: number;
  below: number;
}

const CONTEXT = 50;
/** With this many lines unchanged on each side, an edit cannot have been made already. */
const UNDISTURBED = 3;

const linesOf = perText((lines) => new Set(Array.from({ length: lines.count }, (_, index) => lines.rawLine(index))));

const isIntact = ({ above, below }: Landing): boolean => above > 0 && below > 0;

/** The one place that old lines `first` to `last` have gone to. `side` is the side that an insert is attached to. */
function land(
  alignment: Alignment,
  from: Lines,
  first: number,
  last: number,
  side?: 1 | -1,
): Landing | 'changed' | 'ambiguous' {
  const count = last - first + 1;
  const measure = (i: number, at: number): Landing => ({
    at,
    above: alignment.agreement(i - 1, at - 1, -1, CONTEXT),
    below: alignment.agreement(i + count, at + count, 1, CONTEXT),
  });
  const places = alignment
    .placesOf(first, last)
    .map((place) => ({ ...measure(first, place.at), excess: place.excess }));
  if (alignment.isPinned(first, last) && hasWord(from.raw.slice(from.start(first), from.start(last + 1))))
    return places[0] ?? 'changed';
  let best = places.filter((place) => place.excess === 0);
  if (best.length === 0) return 'changed';
  // A blank line or a brace only marks a spot. What an insert needs is the line on the spot's other side.
  const marksSpot = side !== undefined && !hasWord(from.rawLine(first));
  const holdsSpot = (landing: Landing): boolean => (side === 1 ? landing.below : landing.above) > 0;
  if (marksSpot && best.some(holdsSpot)) best = best.filter(holdsSpot);
  const chosen = best[0]!;
  if (best.length > 1) return 'ambiguous';
  // A common line with nothing familiar around it matches by chance.
  if (chosen.above + chosen.below === 0) return 'changed';
  // The shortest diff reads two swapped functions as two renamed ones, whose bodies have stayed.
  if (alignment.isReordered(first, last, chosen.at)) return 'ambiguous';
  const rivals = [
    ...places.filter((place) => place !== chosen),
    ...alignment
      .rivalsOf(first, last, chosen.at)
      .map((rival) => ({ ...measure(rival.at, chosen.at), excess: rival.excess })),
  ];
  const threatens = (rival: Landing & { excess: number }): boolean =>
    rival.excess === 0 ? !marksSpot || !holdsSpot(chosen) || holdsSpot(rival) : isIntact(rival) && !isIntact(chosen);
  return rivals.some(threatens) ? 'ambiguous' : chosen;
}

function move(base: Lines, today: Lines, span: Span, at: number): Span {
  const shift = at - span.first;
  const offset = (old: number): number => {
    const line = base.indexAt(old);
    return today.start(line + shift) + old - base.start(line);
  };
  const converted = base.eol(span.first) !== today.eol(at) || base.eol(span.last) !== today.eol(span.last + shift);
  const text = converted ? withEol(span.text, today.eol(at)) : span.text;
  return { ...span, start: offset(span.start), end: offset(span.end), text, first: at, last: span.last + shift };
}

const startsLine = (lines: Lines, offset: number): boolean =>
  offset === lines.start(0) || lines.raw[offset - 1] === '\n';

/** Whether the file already holds a span's text, over the very place that the span would put it. */
export function isCovered(lines: Lines, span: Span): boolean {
  const { start, end, text } = span;
  if (text.length <= end - start) return false;
  if (start === end) {
    // A second run finds its text below the anchor or, if the anchor has been pushed down by it, above.
    const pushed = start === lines.start(span.first) || span.how !== 'exact';
    const from = start - text.length;
    return lines.raw.startsWith(text, start) || (pushed && startsLine(lines, from) && lines.raw.startsWith(text, from));
  }
  // The newline that `raw` supplies is not in the file, and adding it may be the edit.
  if (!lines.terminated && end === lines.end(lines.count - 1) && text.endsWith('\n')) return false;
  const old = lines.raw.slice(start, end);
  const isBlock = startsLine(lines, start) && startsLine(lines, end);
  for (let at = text.indexOf(old), tries = 0; at >= 0 && tries < 64; at = text.indexOf(old, at + 1), tries++) {
    if (at <= start && lines.raw.startsWith(text, start - at) && (!isBlock || startsLine(lines, start - at)))
      return true;
  }
  return false;
}

const CAUSES = {
  changed: 'These lines have changed since the base.',
  ambiguous: 'Repeated lines let this place in the base match several in the file as it is now.',
  crowded: 'Lines that may be an earlier form of this insert have been added at its place since the base.',
};

function conflict(base: Lines, today: Lines, alignment: Alignment, span: Span, cause: keyof typeof CAUSES): Refusal {
  const [first, last] = alignment
    .region(span.first, span.last)
    .map((line) => Math.max(0, Math.min(line, today.count - 1))) as [number, number];
  return {
    code: 'conflict',
    message: `${CAUSES[cause]} Write the edit again against the current text, with its anchors and its base.`,
    anchors: today.count > 0 ? [...new Set([anchorAt(today, first), anchorAt(today, last)])] : [],
    lines: excerpt(today, first, last),
    baseLines: excerpt(base, span.first, span.last),
  };
}

/** Whether lines that are new beside an insert's anchor repeat some of the insert: a version of it is already there. */
function isCrowded(base: Lines, today: Lines, span: Span, at: number, side: 1 | -1): boolean {
  const written = splitLines(toLf(span.text));
  const [own, other] = [new Set(written.filter((line) => /\w{3}/.test(line))), span.first + side];
  const limit = other >= 0 && other < base.count ? base.rawLine(other) : undefined;
  let shared = 0;
  for (let step = 1; step <= written.length + 2; step++) {
    const index = at + step * side;
    if (index < 0 || index >= today.count || (today.rawLine(index) === limit && hasWord(limit))) break;
    if (own.has(today.rawLine(index))) shared++;
  }
  return shared > 0 && 2 * shared >= own.size;
}

/**
 * Carries spans from the text that they were resolved against to today's. Those that today's already holds are dropped.
 * With `hasRun`, they are known to have been made once, so new lines where an insert goes are what has become of it.
 */
export function carry(base: Lines, today: Lines, spans: readonly Span[], hasRun = false): Resolution {
  const alignment = new Alignment(base, today);
  const carried: Resolution = { spans: [], refusals: new Map() };
  const starts = splicedStarts(spans);
  let made: { lines: Lines; alignment: Alignment } | undefined;

  /** How much context agrees around the span's result, if today's text holds it with a line on each side. */
  const presence = (span: Span, start: number, isInPlace = false): number | undefined => {
    if (!made) {
      const lines = new Lines(splice(base, spans, true));
      made = { lines, alignment: new Alignment(lines, today) };
    }
    const { lines } = made;
    // A line that the span removes may only have been moved.
    const survivors = span.start < span.end ? alignment.survivorsOf(span.first, span.last) : [];
    if (survivors.some((line) => !linesOf(lines).has(base.rawLine(line)))) return undefined;
    const [above, below] = [lines.indexAt(start) - 1, lines.indexAt(Math.max(start + span.text.length - 1, 0)) + 1];
    const [first, last] = [Math.max(above, 0), Math.min(below, lines.count - 1)];
    if (last < first) return today.count === 0 ? CONTEXT : undefined;
    const [place, ...others] = made.alignment.placesOf(first, last).filter(({ excess }) => excess === 0);
    if (!place || others.length > 0) return undefined;
    const up = made.alignment.agreement(above, place.at + above - first, -1, CONTEXT);
    const down = made.alignment.agreement(below, place.at + below - first, 1, CONTEXT);
    // Blank lines and braces agree by chance, so each side must agree as far as a line that is sure, or the text's edge.
    const sureAbove = up === CONTEXT || above - up < -1 || made.alignment.isPinned(above - up + 1, above);
    const sureBelow =
      down === CONTEXT || below + down > lines.count || made.alignment.isPinned(below, below + down - 1);
    return (sureAbove && sureBelow) || (isInPlace && up > 0 && down > 0) ? up + down : undefined;
  };

  const carryOne = (span: Span, start: number): Span | 'present' | keyof typeof CAUSES => {
    if (span.first >= base.count) {
      // There is no line to follow: the span appends.
      const end = today.raw.length;
      return presence(span, start) === undefined
        ? { ...span, start: end, end, first: today.count, last: today.count }
        : 'present';
    }
    const last = Math.min(span.last, base.count - 1);
    const side = span.start < span.end ? undefined : span.start === base.start(span.first) ? -1 : 1;
    const landing = land(alignment, base, span.first, last, side);
    if (typeof landing === 'string') return presence(span, start) === undefined ? landing : 'present';
    const moved = move(base, today, { ...span, last }, landing.at);
    const covered = isCovered(today, moved);
    if (Math.min(landing.above, landing.below) >= UNDISTURBED && !covered) return moved;
    // An insert's anchor is part of its context, as it is part of the result's.
    const context =
      Math.min(landing.above + Number(side === 1), CONTEXT) + Math.min(landing.below + Number(side === -1), CONTEXT);
    const present = presence(span, start, covered) ?? -1;
    // A result that stands somewhere else than the span lands may belong to a near-identical block.
    if (present > context && (covered || (!side && !isIntact(landing)))) return 'present';
    if (present >= context && span.text !== base.raw.slice(span.start, span.end)) return 'ambiguous';
    const open = side && (side === 1 ? landing.below : landing.above) === 0;
    return open && (hasRun || isCrowded(base, today, span, landing.at, side)) ? 'crowded' : moved;
  };

  spans.forEach((span, index) => {
    if (carried.refusals.has(span.edit)) return;
    const result = carryOne(span, starts[index]!);
    if (typeof result === 'object') carried.spans.push(result);
    else if (result !== 'present') carried.refusals.set(span.edit, conflict(base, today, alignment, span, result));
  });
  orderSpans(today, carried.spans, carried.refusals);
  return carried;
}
