import { anchorAt } from '../anchors/anchor.ts';
import { excerpt } from '../anchors/render.ts';
import type { Refusal } from '../model/refusal.ts';
import type { SearchPass } from '../model/span.ts';
import { type Lines, perText, toRaw } from '../text/lines.ts';
import { isBlank } from '../text/strings.ts';
import { type Match, type Needle, PASSES } from './passes.ts';
import { lfView } from './views.ts';

export interface Found {
  pass: SearchPass;
  matches: Match[];
}

export interface Choice {
  all?: boolean | undefined;
  /** 1-based. */
  nth?: number | undefined;
  eof?: boolean | undefined;
}

const MOST_SHOWN = 10;
const MOST_PIECES = 6;

/** The matches of the first pass that has any, going no further than the `loosest`. */
export function firstPass(
  lines: Lines,
  needle: Needle,
  limit: number,
  accept?: (match: Match) => boolean,
  loosest?: SearchPass,
): Found | undefined {
  const matches: Match[] = [];
  const take = (match: Match): boolean => (!accept || accept(match)) && matches.push(match) >= limit;
  for (const { name, find } of PASSES) {
    find(lines, needle, take);
    if (matches.length > 0) return { pass: name, matches };
    if (name === loosest) break;
  }
  return undefined;
}

const endOfText = perText((lines): number => {
  let end = lines.raw.length;
  while (end > 0 && isBlank(lines.raw[end - 1]!)) end--;
  return end;
});

/** The match that only blank space follows. */
export function findAtEnd(lines: Lines, needle: Needle): Found | undefined {
  const found = firstPass(lines, needle, Infinity, (match) => match.end >= endOfText(lines));
  return found && { pass: found.pass, matches: found.matches.slice(-1) };
}

/** The line at which the search comes closest to the file. It is only ever shown, never edited. */
function nearestLine(lines: Lines, needle: Needle): number | undefined {
  const { finder, origin } = lfView(lines);
  const votes = new Map<number, number>();
  /** Lets the longest few pieces vote for the places where the search would start. Returns whether one was found just once. */
  const poll = (pieces: [piece: string, at: number][]): boolean => {
    let isSure = false;
    for (const [piece, at] of pieces.sort((a, b) => b[0].length - a[0].length).slice(0, MOST_PIECES)) {
      const places: number[] = [];
      for (const offset of finder.offsets(piece))
        if (places.push(Math.max(0, lines.indexAt(origin(offset)) - at)) === MOST_SHOWN) break;
      for (const place of places) votes.set(place, (votes.get(place) ?? 0) + piece.length / Math.sqrt(places.length));
      isSure ||= places.length === 1;
    }
    return isSure;
  };
  // Pieces under four bytes would each cost a scan of a large file.
  const shortest = lines.raw.length > 2 ** 17 ? 4 : 2;
  const sample = needle.lines.slice(0, 12).map((line) => toRaw(line.trim()));
  const piecesOf = (split: (line: string) => Iterable<string>): [string, number][] => {
    const pieces: [string, number][] = [];
    sample.forEach((line, at) => {
      for (const piece of split(line)) if (piece.length >= shortest) pieces.push([piece, at]);
    });
    return pieces;
  };
  if (!poll(piecesOf((line) => [line]))) poll(piecesOf((line) => new Set(line.slice(0, 400).split(/\W+/))));
  let best: [number, number] | undefined;
  for (const entry of votes) if (!best || entry[1] > best[1]) best = entry;
  return best?.[0];
}

export function refuseNoMatch(lines: Lines, needle: Needle): Refusal {
  const first = nearestLine(lines, needle);
  if (first === undefined) {
    return {
      code: 'no-match',
      message: 'Nothing in the file resembles the search text. Check the path, and read the file again.',
    };
  }
  return {
    code: 'no-match',
    message: `The search text is not in the file. The nearest text is at line ${first + 1}: copy it exactly, or use its anchors.`,
    anchors: [anchorAt(lines, first)],
    lines: excerpt(lines, first, first + needle.lines.length - 1, undefined, 1),
  };
}

export function refuseSeveral(lines: Lines, { pass, matches }: Found, cure: string): Refusal {
  const shown = matches.slice(0, MOST_SHOWN);
  const count = matches.length > MOST_SHOWN ? `more than ${MOST_SHOWN}` : matches.length;
  return {
    code: 'multiple-matches',
    message: `The search text matches ${count} places (${pass}). ${cure}`,
    anchors: shown.map((match) => anchorAt(lines, match.first)),
    lines: [
      ...new Set(
        shown.flatMap((match) => excerpt(lines, match.first, Math.min(match.last, match.first + 2), undefined, 1)),
      ),
    ],
  };
}

const counted = perText(() => new Map<string, { limit: number; found: Found | undefined }>());

/** At least the first `count` matches. Edits that take one search's matches in turn share them, or each would start over. */
function countMatches(lines: Lines, needle: Needle, count: number): Found | undefined {
  const key = `${needle.spacing} ${needle.wholeLines()} ${needle.text}`;
  let known = counted(lines).get(key);
  if (!known || known.limit < count) {
    known = { limit: 2 * count, found: firstPass(lines, needle, 2 * count) };
    counted(lines).set(key, known);
  }
  return known.found;
}

/** The matches that an edit is to replace: one, unless `all` asks for more. */
export function findMatches(lines: Lines, needle: Needle, { all, nth, eof }: Choice): Found | Refusal {
  if (needle.text === '') {
    return {
      code: 'empty-search',
      message: 'The search text is empty. To add lines, use `after` or `before` with an anchor.',
    };
  }
  const found =
    (eof && findAtEnd(lines, needle)) ||
    (nth && !all ? countMatches(lines, needle, nth) : firstPass(lines, needle, all ? Infinity : MOST_SHOWN + 1));
  if (!found) return refuseNoMatch(lines, needle);
  const { pass, matches } = found;
  if (all) {
    let end = 0;
    const apart = matches.filter((match) => {
      if (match.start < end) return false;
      end = match.end;
      return true;
    });
    return { pass, matches: apart };
  }
  if (nth === undefined) {
    return matches.length === 1 ? found : refuseSeveral(lines, found, 'Add context, or choose with `nth` or `all`.');
  }
  const chosen = matches[nth - 1];
  if (chosen) return { pass, matches: [chosen] };
  const message = `\`nth\` is ${nth}, but the search text has only ${matches.length} (${pass}). Choose one of them.`;
  return { ...refuseSeveral(lines, found, ''), code: 'no-match', message };
}
