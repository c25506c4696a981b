import type { SearchPass, Span } from '../model/span.ts';
import { sharedRuns } from '../text/common.ts';
import { type Lines, toRaw } from '../text/lines.ts';
import { asBlock, indentOf, isBlank, splitLines, squash, toLf, withEol } from '../text/strings.ts';
import type { Found } from './find.ts';
import { fitByExample, fitUniformly, type IndentFit, type IndentPair, indentsNear, reindent } from './indent.ts';
import { coversLines, indentPairs, type Match, type Needle } from './passes.ts';
import { collapse } from './views.ts';

/** Where the lines of a search lie in the file. */
interface Layout {
  start: number;
  end: number;
  /** Undefined where the pass has found the indentation equal. */
  pairs: IndentPair[] | undefined;
  /** The offset at which a search line starts or ends, where that is also the edge of a line of the file. */
  startOf: (at: number) => number | undefined;
  endOf: (at: number) => number | undefined;
  /** The search breaks its lines elsewhere than the file does. */
  rewrapped?: boolean;
  /** False when the match shares a line with other text. */
  whole: boolean;
  /** Blank lines at the search's two ends that the file does not have. */
  missing: { above: number; below: number };
}

const NONE_MISSING = { above: 0, below: 0 };

function lineLayout(lines: Lines, needle: Needle, { start, end, first }: Match, how: SearchPass): Layout {
  const startOf = (at: number): number => lines.start(first + at);
  const pairs = how === 'relative-indent' || how === 'trim' ? indentPairs(lines, needle, first) : undefined;
  return { start, end, pairs, startOf, endOf: (at) => startOf(at + 1), whole: true, missing: NONE_MISSING };
}

const solid = (raw: string): number => collapse(raw, 0, () => false).text.length - 2;

function tokenLayout(lines: Lines, needle: Needle, match: Match): Layout {
  const whole = coversLines(lines, match);
  // Lines of the two sides correspond where the same number of non-space bytes stands before them.
  const [opening, closing] = [new Map<number, number>(), new Map<number, number>()];
  for (let index = match.first, count = 0; index <= match.last; index++) {
    const size = solid(
      lines.raw.slice(Math.max(lines.start(index), match.start), Math.min(lines.end(index), match.end)),
    );
    if (size === 0) continue;
    opening.set(count, index);
    count += size;
    closing.set(count, index);
  }
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
  const pairs: IndentPair[] = [];
  let count = 0;
  needle.lines.forEach((line, at) => {
    const size = solid(toRaw(line));
    if (size === 0) return;
    const [opened, closed] = [opening.get(count), closing.get(count + size)];
    count += size;
    if (closed !== undefined) ends.set(at, whole || closed < match.last ? lines.start(closed + 1) : match.end);
    if (opened === undefined) return;
    starts.set(at, whole ? lines.start(opened) : Math.max(lines.start(opened), match.start));
    pairs.push({ typed: indentOf(line), actual: indentOf(lines.rawLine(opened)), at });
  });
  const layout = {
    ...match,
    pairs,
    whole,
    rewrapped: starts.size < opening.size,
    startOf: (at: number) => starts.get(at),
    endOf: (at: number) => ends.get(at),
  };
  if (!whole) return { ...layout, missing: NONE_MISSING };
  let [above, below] = [blankRun(needle.lines), blankRun(needle.lines.toReversed())];
  let { first, last } = match;
  for (; above > 0 && first > 0 && isBlank(lines.rawLine(first - 1)); above--) first--;
  for (; below > 0 && last + 1 < lines.count && isBlank(lines.rawLine(last + 1)); below--) last++;
  return { ...layout, start: lines.start(first), end: lines.start(last + 1), missing: { above, below } };
}

function blankRun(lines: readonly string[]): number {
  const first = lines.findIndex((line) => !isBlank(line));
  return first < 0 ? lines.length : first;
}

function fitOf(lines: Lines, first: number, pairs: readonly IndentPair[], written: readonly string[]): IndentFit {
  const indents = written.filter((line) => !isBlank(line)).map(indentOf);
  return fitUniformly(pairs, indents, () => indentsNear(lines, first)) ?? fitByExample(pairs);
}

/** Builds the new text: lines shared with the search come from the file, and the others are re-indented to it. */
function compose(lines: Lines, needle: Needle, layout: Layout, replacement: string): { text: string; shift: number } {
  let written = splitLines(replacement);
  const { above, below } = layout.missing;
  if (above > 0) written = written.slice(Math.min(above, blankRun(written)));
  if (below > 0) written = written.slice(0, written.length - Math.min(below, blankRun(written.toReversed())));
  const first = lines.indexAt(layout.start);
  const fit = layout.pairs && fitOf(lines, first, layout.pairs, written);
  const eol = lines.eol(first);
  let text = '';
  let searched = 0;
  let done = 0;
  const typeUpTo = (a: number, b: number): void => {
    for (let near = searched; done < b; done++, near++) {
      const line = written[done]!;
      text += toRaw(fit ? reindent(line, fit, a > searched ? Math.min(near, a - 1) : a - 0.5) : line) + eol;
    }
  };
  // An edit that changes nothing but spacing is about the layout, so its wrapping is not a slip.
  const isRewrap =
    layout.rewrapped && squash(needle.text) === squash(replacement) && needle.lines.join('\n') !== written.join('\n');
  for (let { a, b, count } of isRewrap ? [] : sharedRuns(needle.lines, written)) {
    for (; count > 0 && layout.startOf(a) === undefined; count--) [a, b] = [a + 1, b + 1];
    while (count > 0 && layout.endOf(a + count - 1) === undefined) count--;
    if (count === 0) continue;
    typeUpTo(a, b);
    text += asBlock(lines.raw.slice(layout.startOf(a), layout.endOf(a + count - 1)));
    searched = a + count;
    done = b + count;
  }
  typeUpTo(needle.lines.length, written.length);
  return { text, shift: fit?.shift ?? 0 };
}

function trimSpace(raw: string): string {
  let [start, end] = [0, raw.length];
  while (start < end && isBlank(raw[start]!)) start++;
  while (end > start && isBlank(raw[end - 1]!)) end--;
  return raw.slice(start, end);
}

/** Whether typing an exact match's replacement could change the ending of a line that it shares with the search. */
function hasMixedEndings(lines: Lines, { first, last }: Match): boolean {
  const eol = lines.eol(first);
  for (let index = first + 1; index <= last; index++) if (lines.eol(index) !== eol) return true;
  return false;
}

function rewrite(lines: Lines, needle: Needle, match: Match, how: SearchPass, replacement: string, edit: number): Span {
  const { start, end, first, last, shape } = match;
  const typed = toLf(replacement);
  if (how === 'exact' && !hasMixedEndings(lines, match)) {
    const text = withEol(toRaw(needle.isBlock ? asBlock(typed) : typed), lines.eol(first));
    return { edit, start, end, text, first, last, how };
  }
  if (shape === 'bytes') {
    // Pair the endings off in order, so that a replacement of the same shape leaves each as it was.
    let index = first;
    const text = toRaw(typed).replaceAll('\n', () => lines.eol(Math.min(index++, last)));
    return { edit, start, end, text, first, last, how };
  }
  const layout = (shape === 'lines' ? lineLayout : tokenLayout)(lines, needle, match, how);
  const { text, shift } = compose(lines, needle, layout, needle.isBlock ? typed : `${typed}\n`);
  return {
    edit,
    start: layout.start,
    end: layout.end,
    text: layout.whole ? text : trimSpace(text),
    first: shape === 'lines' ? first : lines.indexAt(layout.start),
    last: shape === 'lines' ? last : lines.indexAt(layout.end - 1),
    how,
    indentShift: shift,
  };
}

/** The spans that put a replacement in the place of each match. */
export const spansOf = (lines: Lines, needle: Needle, found: Found, replacement: string, edit = 0): Span[] =>
  found.matches.map((match) => rewrite(lines, needle, match, found.pass, replacement, edit));
