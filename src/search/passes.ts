import type { SearchPass } from '../model/span.ts';
import { type Lines, lineIndexAt, perText, toRaw } from '../text/lines.ts';
import { foldTypography, indentOf, isBlank, splitLines, toLf } from '../text/strings.ts';
import { Chains, END } from './chains.ts';
import { fitUniformly, type IndentPair } from './indent.ts';
import { collapse, collapsedView, lfView, lineIndex, lineKey, type Separates, widthAt } from './views.ts';

/** A search, in the forms that the passes need. */
export class Needle {
  /** With LF endings. */
  readonly text: string;
  readonly lines: string[];
  /** Whether it names whole lines, by ending in a newline. */
  readonly isBlock: boolean;
  /** Whether it came from rho's `replace`, which has a pass of its own and protects string literals. */
  readonly spacing: boolean;
  /** Whether a match by tokens must cover whole lines. */
  readonly wholeLines: () => boolean;
  private cachedKeys: number[] | undefined = undefined;

  constructor(search: string, spacing = false, wholeLines: () => boolean = () => false) {
    this.wholeLines = wholeLines;
    this.text = toLf(search);
    this.lines = splitLines(this.text);
    this.isBlock = this.text.endsWith('\n');
    this.spacing = spacing;
  }

  get keys(): number[] {
    this.cachedKeys ??= this.lines.map(lineKey);
    return this.cachedKeys;
  }
}

const COMMENT_MARK = /\/\/|#|--/g;

/**
 * The needle for a replacement. A block that adds lines or a comment takes its search for whole lines, so that it
 * cannot land between `if (done)` and its statement, or comment out the rest of a line.
 */
export function needleFor(search: string, replacement: string, spacing?: boolean): Needle {
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const adds = (pattern: RegExp): boolean => count(replacement.trim(), pattern) > count(search.trim(), pattern);
  return new Needle(search, spacing, () => search.endsWith('\n') && (adds(/\n/g) || adds(COMMENT_MARK)));
}

export interface Match {
  /** Byte offsets. */
  start: number;
  end: number;
  /** 0-based lines, inclusive. */
  first: number;
  last: number;
  /** `lines` pair off with the search's lines; `tokens` may be wrapped in any way; `bytes` are an exact substring. */
  shape: 'lines' | 'tokens' | 'bytes';
}

export interface Pass {
  name: SearchPass;
  /** Offers every match, in order, until `take` says that it has enough. */
  find: (lines: Lines, needle: Needle, take: (match: Match) => boolean) => void;
}

export const blockMatch = (lines: Lines, first: number, count: number): Match => ({
  start: lines.start(first),
  end: lines.start(first + count),
  first,
  last: first + count - 1,
  shape: 'lines',
});

function byteMatch(lines: Lines, start: number, end: number, shape: Match['shape']): Match {
  return { start, end, first: lines.indexAt(start), last: lines.indexAt(end - 1), shape };
}

export function indentPairs(lines: Lines, needle: Needle, first: number): IndentPair[] {
  const pairs: IndentPair[] = [];
  needle.lines.forEach((line, at) => {
    if (!isBlank(line)) pairs.push({ typed: indentOf(line), actual: indentOf(lines.rawLine(first + at)), at });
  });
  return pairs;
}

export const blockFitsAt = (lines: Lines, block: readonly string[], first: number): boolean =>
  first >= 0 && first + block.length <= lines.count && block.every((line, at) => lines.text(first + at) === line);

const CROWDED = 200;

function exactKey(text: string): number {
  let key = 0;
  for (let at = 0; at < text.length; at++) key = (Math.imul(key, 31) + text.charCodeAt(at)) | 0;
  return key;
}

/** The first two lines of a search that lie at different depths. They rule out a flat stretch of the file at a glance. */
function stepOf({ lines }: Needle): [top: number, step: number] | undefined {
  const top = lines.findIndex((line) => !isBlank(line));
  const step = lines.findIndex((line) => !isBlank(line) && indentOf(line) !== indentOf(lines[top]!));
  return step < 0 ? undefined : [top, step];
}

function linePass(name: SearchPass, normalise: (line: string) => string, uniform = false): Pass {
  const ownIndex = perText(
    (lines) => new Chains(new Int32Array(lines.count).map((_, index) => exactKey(normalise(lines.text(index))))),
  );
  const find: Pass['find'] = (lines, needle, take) => {
    const block = needle.lines;
    let index = lineIndex(lines);
    let rarest = index.rarest(needle.keys);
    // Where many lines share a key, only an index as strict as the pass can rule them out.
    if (rarest.size > CROWDED) {
      index = ownIndex(lines);
      rarest = index.rarest(block.map((line) => exactKey(normalise(line))));
    }
    const step = uniform ? stepOf(needle) : undefined;
    const wanted = new Array<string | undefined>(block.length);
    // Among repeated lines, the one that ruled out the last place tends to rule out the next.
    let suspect = rarest.offset;
    for (let at = rarest.head; at !== END; at = index.next(at)) {
      const first = at - rarest.offset;
      if (first + block.length > lines.count) return;
      if (first < 0 || (step && indentOf(lines.rawLine(first + step[0])) === indentOf(lines.rawLine(first + step[1]))))
        continue;
      let left = block.length;
      for (; left > 0; left--, suspect = (suspect + 1) % block.length) {
        wanted[suspect] ??= normalise(block[suspect]!);
        if (normalise(lines.text(first + suspect)) !== wanted[suspect]) break;
      }
      if (left > 0 || (uniform && !fitUniformly(indentPairs(lines, needle, first)))) continue;
      if (take(blockMatch(lines, first, block.length))) return;
    }
  };
  return { name, find };
}

const substring: Pass = {
  name: 'exact',
  find(lines: Lines, needle: Needle, take: (match: Match) => boolean): void {
    if (needle.isBlock) return;
    const raw = toRaw(needle.text);
    const { finder, origin } = lfView(lines);
    for (const at of finder.offsets(raw))
      if (take(byteMatch(lines, origin(at), origin(at + raw.length), 'bytes'))) return;
  },
};

const LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\\n]|\\.)*`/g;

const literalsOf = perText((lines) => {
  const found = [...lines.raw.matchAll(LITERAL)];
  return { starts: found.map(({ index }) => index), ends: found.map(({ index, 0: text }) => index + text.length) };
});

/** Whether the match and the search spell their string literals, and the parts of any that they cut, alike. */
function keepsLiterals(lines: Lines, { start, end }: Match, search: string): boolean {
  const { starts, ends } = literalsOf(lines);
  for (let at = lineIndexAt(starts, start); at < starts.length && starts[at]! < end; at++) {
    if (!search.includes(lines.raw.slice(Math.max(starts[at]!, start), Math.min(ends[at]!, end)))) return false;
  }
  const matched = lines.raw.slice(start, end);
  return (search.match(LITERAL) ?? []).every((piece) => matched.includes(piece));
}

export const coversLines = (lines: Lines, { start, end, first, last }: Match): boolean =>
  isBlank(lines.raw.slice(lines.start(first), start)) && isBlank(lines.raw.slice(end, lines.end(last)));

function tokenPass(name: SearchPass, separates: Separates): Pass {
  const viewOf = collapsedView(separates);
  return {
    name,
    find(lines: Lines, needle: Needle, take: (match: Match) => boolean): void {
      if (name === 'spacing' && !needle.spacing) return;
      const raw = toRaw(needle.text);
      const tokens = collapse(raw, 0, separates).text.slice(1, -1);
      if (tokens === '') return;
      const { finder, origin } = viewOf(lines);
      // A match may not begin or end inside a token of the file.
      const cuts = (at: number): boolean => {
        const [before, after] = [finder.text.charCodeAt(at - 1), finder.text.charCodeAt(at)];
        return before !== 32 && after !== 32 && separates(before, after);
      };
      for (const at of finder.offsets(tokens)) {
        if (cuts(at) || cuts(at + tokens.length)) continue;
        const lastByte = origin(at + tokens.length - 1);
        const match = byteMatch(lines, origin(at), lastByte + widthAt(lines.raw, lastByte), 'tokens');
        if (!coversLines(lines, match) && needle.wholeLines()) continue;
        if ((!needle.spacing || keepsLiterals(lines, match, raw)) && take(match)) return;
      }
    },
  };
}

const isWordByte = (code: number): boolean => code > 127 || /[\w$]/.test(String.fromCharCode(code));
/** Dropping this space would fuse two words, or turn `- -` into `--`. */
const wouldFuse: Separates = (before, after) =>
  (isWordByte(before) && isWordByte(after)) || (before === after && '+-*/&|<>='.includes(String.fromCharCode(before)));

const foldAndTrim = (line: string): string => foldTypography(line).trim();

/** From the strictest to the loosest. */
export const PASSES: readonly Pass[] = [
  substring,
  linePass('exact', (line) => line),
  linePass('rstrip', (line) => line.trimEnd()),
  linePass('unicode', (line) => foldTypography(line).trimEnd()),
  linePass('relative-indent', foldAndTrim, true),
  linePass('trim', foldAndTrim),
  tokenPass('tokens', () => true),
  tokenPass('spacing', wouldFuse),
];
