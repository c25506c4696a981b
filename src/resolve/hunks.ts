import { lineSpan } from '../anchors/span.ts';
import type { HunkEdit } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { type Found, findAtEnd, firstPass, refuseNoMatch, refuseSeveral } from '../search/find.ts';
import { blockFitsAt, blockMatch, type Match, Needle, PASSES } from '../search/passes.ts';
import { spansOf } from '../search/rewrite.ts';
import { type Lines, perText } from '../text/lines.ts';
import { indentOf, isBlank } from '../text/strings.ts';

/** Lines `from` up to `end` are the landmark's own block; a hunk may also lie anywhere after it. */
interface Scope {
  from: number;
  end: number;
}

/** How a text relates to the one that a diff's line numbers count in. With neither, nothing is known. */
export interface Vintage {
  /** The text is the one that the plan was written against. */
  isBase?: boolean | undefined;
  /** The plan names another text, which cannot be found. */
  isStale?: boolean | undefined;
}

/** More places than this for one hunk could not be told apart anyway. */
const MOST_PLACES = 1000;

const exactly = (match: Match): Found => ({ pass: 'exact', matches: [match] });

/** Any line that reads as the landmark, at whatever depth; failing that, any that holds it. */
function landmarkLines(lines: Lines, landmark: string): number[] {
  const trimPass = PASSES.find((pass) => pass.name === 'trim')!;
  const whole: Match[] = [];
  trimPass.find(lines, new Needle(`${landmark}\n`), (match) => {
    whole.push(match);
    return false;
  });
  const matches =
    whole.length > 0 ? whole : (firstPass(lines, new Needle(landmark.trim()), MOST_PLACES)?.matches ?? []);
  const exact = matches.filter((match) => lines.text(match.first) === landmark);
  return (exact.length > 0 && indentOf(landmark) !== '' ? exact : matches)
    .slice(0, MOST_PLACES)
    .map((match) => match.first);
}

function blockOf(lines: Lines, line: number): Scope {
  const depth = indentOf(lines.rawLine(line)).length;
  let end = line + 1;
  for (; end < lines.count; end++) {
    const text = lines.rawLine(end);
    if (!isBlank(text) && indentOf(text).length <= depth && !/^\s*(?:\{|\).*[:{])\s*$/.test(text)) break;
  }
  return { from: line, end: end + 1 };
}

const isInside = (scopes: readonly Scope[], line: number): boolean =>
  scopes.some(({ from, end }) => line >= from && line < end);

const knownBlocks = perText(() => new Map<number, Scope>());

function scopesOf(lines: Lines, landmarks: readonly string[]): Scope[] | Refusal {
  let scopes: Scope[] = [{ from: 0, end: lines.count }];
  for (const landmark of landmarks) {
    const below = landmarkLines(lines, landmark).filter((line) => line >= scopes[0]!.from);
    const inside = below.filter((line) => isInside(scopes, line));
    const found = inside.length > 0 ? inside : below;
    if (found.length === 0) {
      const message = `The landmark ${JSON.stringify(landmark)} is not in the file. Copy a whole line after @@, or leave it out.`;
      return { ...refuseNoMatch(lines, new Needle(`${landmark}\n`)), message };
    }
    const known = knownBlocks(lines);
    for (const line of found) if (!known.has(line)) known.set(line, blockOf(lines, line));
    scopes = found.map((line) => known.get(line)!);
  }
  return scopes;
}

/** Whether a diff's heading is met, going up from a line, before any other line that git would have taken for one. */
function isUnder(lines: Lines, line: number, heading: string | undefined): boolean {
  for (let index = line - 1; heading && index >= Math.max(0, line - MOST_PLACES); index--) {
    const text = lines.text(index);
    if (text.trimStart().startsWith(heading)) return true;
    if (/^[a-z_$]/i.test(text)) return false;
  }
  return !heading || line > MOST_PLACES;
}

function placesOf(
  lines: Lines,
  hunk: HunkEdit,
  needle: Needle,
  drift: number,
  { isBase, isStale }: Vintage,
): Found | Refusal {
  const landmarks = hunk.landmarks?.filter((landmark) => !isBlank(landmark)) ?? [];
  const scopes = scopesOf(lines, landmarks);
  if (isRefusal(scopes)) return scopes;
  const size = needle.lines.length;
  if (size === 0) {
    if (landmarks.length > 0 && !hunk.eof)
      return { pass: 'exact', matches: scopes.map(({ from }) => blockMatch(lines, from + 1, 0)) };
    if (hunk.offset === undefined || lines.count === 0) return exactly(blockMatch(lines, lines.count, 0));
    if (isBase && hunk.offset <= lines.count) return exactly(blockMatch(lines, hunk.offset, 0));
    const message = 'The hunk has no context, and no base vouches for its line number. Include the lines around it.';
    return { code: 'empty-search', message };
  }
  const hinted = hunk.offset === undefined || hunk.eof || isStale ? -1 : hunk.offset + drift;
  if (blockFitsAt(lines, needle.lines, hinted) && (isBase || isUnder(lines, hinted, hunk.heading))) {
    return exactly(blockMatch(lines, hinted, size));
  }
  const inBlock = (match: Match): boolean => isInside(scopes, match.first);
  // What the landmark's own block holds, however loosely, comes before anything below it. So does the hunk's result.
  const isSettled = (): boolean =>
    hunk.text !== '' && Boolean(firstPass(lines, new Needle(hunk.text), 1, inBlock, 'trim'));
  const found =
    (hunk.eof && findAtEnd(lines, needle)) ||
    firstPass(lines, needle, MOST_PLACES, inBlock) ||
    (landmarks.length > 0 &&
      !isSettled() &&
      firstPass(lines, needle, MOST_PLACES, (match) => match.first >= scopes[0]!.from));
  if (!found) return refuseNoMatch(lines, needle);
  return found.matches.length === MOST_PLACES ? refuseSeveral(lines, found, 'Add context.') : found;
}

/** A hunk's context only locates it. Without it in the span, a change to the context since the base is no conflict. */
function withoutContext(lines: Lines, span: Span): Span {
  let { start, end, text, first, last } = span;
  if (start !== lines.start(first) || end !== lines.start(last + 1)) return span;
  const lineAt = (index: number): string => lines.raw.slice(lines.start(index), lines.start(index + 1));
  let [from, to] = [0, text.length];
  for (; first <= last && text.startsWith(lineAt(first), from); first++) from += lineAt(first).length;
  for (; first <= last && text.endsWith(lineAt(last), to); last--) {
    const next = to - lineAt(last).length;
    if (next < from || (next > 0 && text[next - 1] !== '\n')) break;
    to = next;
  }
  [start, end] = [lines.start(first), lines.start(last + 1)];
  if (first > last) first = last = Math.max(last, 0);
  return { ...span, start, end, text: text.slice(from, to), first, last };
}

function spanOf(lines: Lines, hunk: HunkEdit, needle: Needle, found: Found, edit: number): Span {
  if (needle.text !== '') return withoutContext(lines, spansOf(lines, needle, found, hunk.text, edit)[0]!);
  const { first } = found.matches[0]!;
  const line = Math.max(first, 1);
  return lineSpan(
    lines,
    { fromLine: line, toLine: line, how: 'exact' },
    hunk.text,
    edit,
    first > 0 ? 'after' : 'before',
  );
}

/** Places a file's hunks, each with its index in the batch. They must fit, in their order, in exactly one way. */
export function resolveHunks(lines: Lines, hunks: readonly [number, HunkEdit][], vintage: Vintage): (Span | Refusal)[] {
  const needles = hunks.map(([, hunk]) => new Needle(hunk.search, false, () => true));
  let drift = 0;
  let cursor = 0;
  // An appended hunk goes to the end wherever it stands in the list.
  const ordered = (at: number): boolean => needles[at]!.text !== '' || Boolean(hunks[at]![1].landmarks?.length);
  const places = hunks.map(([, hunk], at): Found | Refusal => {
    const found = placesOf(lines, hunk, needles[at]!, drift, vintage);
    if (isRefusal(found) || !ordered(at)) return found;
    const matches = found.matches.filter((match) => match.start >= cursor);
    if (matches.length === 0) {
      const message =
        'The hunk fits only above the end of the hunk before it. Put the hunks in file order, and merge any that overlap.';
      return { ...refuseSeveral(lines, found, ''), code: 'hunk-order', message };
    }
    cursor = matches[0]!.end;
    if (hunk.offset !== undefined && matches.length === 1) drift = matches[0]!.first - hunk.offset;
    return { ...found, matches };
  });
  cursor = Infinity;
  const spans: (Span | Refusal)[] = [];
  for (let at = hunks.length - 1; at >= 0; at--) {
    let found = places[at]!;
    if (!isRefusal(found) && ordered(at)) {
      found = { ...found, matches: found.matches.filter((match) => match.end <= cursor) };
      cursor = found.matches.at(-1)!.start;
      if (found.matches.length > 1) found = refuseSeveral(lines, found, 'Add context or an @@ landmark.');
    }
    spans[at] = isRefusal(found) ? found : spanOf(lines, hunks[at]![1], needles[at]!, found, hunks[at]![0]);
  }
  return spans;
}
