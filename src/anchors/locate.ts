import { isRefusal, type Refusal } from '../model/refusal.ts';
import { asLines, type Lines } from '../text/lines.ts';
import { plural } from '../text/strings.ts';
import { type Anchor, allHashes, anchorAt, fits, formatAnchor, linesWithHash, parseAnchor } from './anchor.ts';
import { excerpt } from './render.ts';

/** How many lines an anchor may have moved and still be followed. */
export const DRIFT_WINDOW = 40;
const MOST_CANDIDATES = 8;

export interface AnchorRange {
  from: Anchor;
  to: Anchor;
}

/** 1-based and inclusive. */
export interface LineRange {
  fromLine: number;
  toLine: number;
  how: 'exact' | 'drifted' | 'line-wins';
}

function malformed(text: string): Refusal {
  const given = JSON.stringify(text.slice(0, 60));
  return {
    code: 'anchor-malformed',
    message: `${given} is not an anchor. Copy one from \`patchplan cat\`, in the form 12:a80.`,
  };
}

export function parseRange(fromText: string, toText: string = fromText): AnchorRange | Refusal {
  const from = parseAnchor(fromText);
  if (!from) return malformed(fromText);
  const to = toText === fromText ? from : parseAnchor(toText);
  if (!to) return malformed(toText);
  if (to.line < from.line) {
    const message = `The range starts at line ${from.line} and ends before that, at line ${to.line}. Swap the two anchors.`;
    return { code: 'anchor-range-inverted', message };
  }
  // The rho dialect ignores the end's hash when both ends state one line.
  return { from, to: to.line === from.line && to.scheme.name === 'rho' ? from : to };
}

export const fitsAt = (lines: Lines, { from, to }: AnchorRange, shift: number): boolean =>
  fits(lines, from.line - 1 + shift, from) && (to === from || fits(lines, to.line - 1 + shift, to));

/** The shifts within the window at which both ends fit. */
export function nearShifts(lines: Lines, range: AnchorRange): number[] {
  const shifts: number[] = [];
  const { line, hash, scheme } = range.from;
  const hashes = allHashes(lines, scheme);
  for (let shift = Math.max(-DRIFT_WINDOW, 1 - line); shift <= DRIFT_WINDOW && line + shift <= lines.count; shift++) {
    if (hashes[line - 1 + shift] === hash && fitsAt(lines, range, shift)) shifts.push(shift);
  }
  return shifts;
}

const shifted = ({ from, to }: AnchorRange, shift: number, how: LineRange['how']): LineRange => ({
  fromLine: from.line + shift,
  toLine: to.line + shift,
  how,
});

/** The first few lines that an anchor fits, the nearest first. */
function candidatesOf(lines: Lines, anchor: Anchor): number[] {
  const near = nearShifts(lines, { from: anchor, to: anchor }).sort((a, b) => Math.abs(a) - Math.abs(b));
  if (near.length > 0) return near.map((shift) => anchor.line - 1 + shift);
  const far = linesWithHash(lines, anchor.hash, anchor.scheme).slice(0, 8 * MOST_CANDIDATES);
  return far.filter((index) => fits(lines, index, anchor)).slice(0, MOST_CANDIDATES);
}

export function refuseAmbiguous(lines: Lines, { from, to }: AnchorRange, shifts: readonly number[]): Refusal {
  const starts = shifts
    .toSorted((a, b) => Math.abs(a) - Math.abs(b))
    .slice(0, MOST_CANDIDATES)
    .sort((a, b) => a - b)
    .map((shift) => from.line - 1 + shift);
  const cause =
    shifts.length > 1
      ? `${shifts.length} places near line ${from.line} fit ${formatAnchor(from)}, and the file has shifted`
      : `${formatAnchor(from)} has moved, and a two-digit hash is too weak to follow`;
  return {
    code: 'anchor-ambiguous',
    message: `${cause}. Use the anchor of the line that you mean.`,
    anchors: starts.map((index) => anchorAt(lines, index, from.scheme)),
    lines: [...new Set(starts.flatMap((index) => excerpt(lines, index, index + to.line - from.line, from.scheme, 1)))],
  };
}

function refuseLost(lines: Lines, { from, to }: AnchorRange): Refusal {
  const { scheme } = from;
  const [fromFound, toFound] = [candidatesOf(lines, from), candidatesOf(lines, to)];
  const isNear = (anchor: Anchor, found: number[]): boolean =>
    found.length > 0 && Math.abs(found[0]! + 1 - anchor.line) <= DRIFT_WINDOW;
  if (isNear(from, fromFound) && isNear(to, toFound)) {
    const ends = [fromFound[0]!, toFound[0]!];
    return {
      code: 'anchor-misplaced',
      message: `Lines were added or removed between ${formatAnchor(from)} and ${formatAnchor(to)}. Check the text, and use its new anchors.`,
      anchors: ends.map((index) => anchorAt(lines, index, scheme)),
      lines: excerpt(lines, Math.min(...ends), Math.max(...ends), scheme),
    };
  }
  const [lost, found] = isNear(from, fromFound) ? [to, toFound] : [from, fromFound];
  const name = formatAnchor(lost);
  if (lost.line > lines.count) {
    return {
      code: 'anchor-line-out-of-range',
      message: `${name} is past the end: the file has ${plural(lines.count, 'line')}. Use an anchor from the file as it is now.`,
      anchors: found.map((index) => anchorAt(lines, index, scheme)),
      lines: excerpt(lines, found[0] ?? lines.count - 1, found[0] ?? lines.count - 1, scheme),
    };
  }
  if (found.length > 0) {
    const where = found.length === 1 ? `line ${found[0]! + 1}` : 'several lines';
    return {
      code: 'anchor-misplaced',
      message: `${name} now fits only ${where}, more than ${DRIFT_WINDOW} lines away, and line ${lost.line} is now ${anchorAt(lines, lost.line - 1, scheme)}. Use the anchor of the one that you mean.`,
      anchors: found.map((index) => anchorAt(lines, index, scheme)),
      // The hash may only have been mistyped, so the stated line is shown too.
      lines: [lost.line - 1, ...found].flatMap((index) =>
        excerpt(lines, index, index, scheme, found.length === 1 ? 1 : 0),
      ),
    };
  }
  const now = anchorAt(lines, lost.line - 1, scheme);
  return {
    code: 'anchor-not-found',
    message: `No line fits ${name}${lost.shown ? ' and its text' : ''}; line ${lost.line} is now ${now}. Check the text, and use its anchor.`,
    anchors: [now],
    lines: excerpt(lines, from.line - 1, to.line - 1, scheme),
  };
}

/** Places a range by its own anchors alone. */
export function locateRange(lines: Lines, range: AnchorRange, lineWins = false): LineRange | Refusal {
  if (fitsAt(lines, range, 0)) return shifted(range, 0, 'exact');
  const shifts = nearShifts(lines, range);
  if (shifts.length === 0) return refuseLost(lines, range);
  if (shifts.length === 1 && range.from.scheme.followsDrift) return shifted(range, shifts[0]!, 'drifted');
  if (lineWins && shifts.length > 1 && range.to.line <= lines.count) return shifted(range, 0, 'line-wins');
  return refuseAmbiguous(lines, range, shifts);
}

/** Resolves one anchor, or a range of two, for a write. */
export function resolveRange(
  content: string | Uint8Array | Lines,
  from: string,
  to?: string,
  options: { lineWins?: boolean } = {},
): LineRange | Refusal {
  const range = parseRange(from, to);
  return isRefusal(range) ? range : locateRange(asLines(content), range, options.lineWins);
}

export interface ReadRange {
  fromLine: number;
  toLine: number;
  /** An anchor could not be followed, so its line number was used. */
  stale: boolean;
}

function resolveEnd(lines: Lines, end: string | number): { line: number; stale: boolean } | Refusal {
  if (/^\s*0*[1-9]\d*\s*$/.test(String(end))) return { line: Number(end), stale: false };
  const range = parseRange(String(end));
  if (isRefusal(range)) return range;
  const found = locateRange(lines, range);
  return isRefusal(found) ? { line: range.from.line, stale: true } : { line: found.fromLine, stale: false };
}

/** Resolves a window for a read. Its ends are anchors or line numbers; a stale anchor falls back to its number. */
export function resolveReadRange(
  content: string | Uint8Array | Lines,
  from: string | number,
  to: string | number = from,
): ReadRange | Refusal {
  const lines = asLines(content);
  const [start, end] = [resolveEnd(lines, from), resolveEnd(lines, to)];
  if (isRefusal(start)) return start;
  if (isRefusal(end)) return end;
  const fromLine = Math.min(start.line, end.line);
  if (fromLine > lines.count) {
    const message = `Line ${fromLine} is past the end: the file has ${plural(lines.count, 'line')}.`;
    return { code: 'anchor-line-out-of-range', message };
  }
  return { fromLine, toLine: Math.min(Math.max(start.line, end.line), lines.count), stale: start.stale || end.stale };
}
