import { type Lines, lineIndexAt } from '../text/lines.ts';
import { indentOf, isBlank } from '../text/strings.ts';

/** The indentation of one line as the plan typed it, and as the file has it. */
export interface IndentPair {
  typed: string;
  actual: string;
  /** The line's index in the search. */
  at: number;
}

export interface IndentFit {
  /** Columns added; negative where they are removed. */
  shift: number;
  /** Gives the file's indentation for a typed one, near a line of the search. */
  map: (typed: string, near: number) => string;
}

const TAB_WIDTHS = [4, 2, 8, 3];
const NEIGHBOURHOOD = 30;

const columns = (indent: string, tab: number): number => indent.replaceAll('\t', ' '.repeat(tab)).length;

function render(width: number, tab: number, tabs: boolean): string {
  const size = Math.max(0, Math.round(width));
  return tabs ? '\t'.repeat(Math.floor(size / tab)) + ' '.repeat(size % tab) : ' '.repeat(size);
}

const hasTab = (indent: string): boolean => indent.includes('\t');
/** One space is the alignment of a block comment, not a level. */
const hasSpaceLevel = (indent: string): boolean => indent.includes('  ');

/** The indents of the non-blank lines around a line. */
export function indentsNear(lines: Lines, index: number): string[] {
  const indents: string[] = [];
  for (let at = Math.max(0, index - NEIGHBOURHOOD); at < Math.min(lines.count, index + NEIGHBOURHOOD); at++) {
    const line = lines.rawLine(at);
    if (!isBlank(line)) indents.push(indentOf(line));
  }
  return indents;
}

/** The same characters added to, or taken from, the front of every line. */
function byPrefix(pairs: readonly IndentPair[]): IndentFit | undefined {
  const { typed, actual } = pairs[0] ?? { typed: '', actual: '' };
  const shift = actual.length - typed.length;
  const prefix = shift >= 0 ? actual.slice(0, shift) : typed.slice(0, -shift);
  const holds = (pair: IndentPair): boolean =>
    shift >= 0 ? pair.actual === prefix + pair.typed : pair.typed === prefix + pair.actual;
  if (!pairs.every(holds)) return undefined;
  return { shift, map: (indent) => (shift >= 0 ? prefix + indent : indent.slice(-shift)) };
}

/** One shift in columns, between a plan in spaces and a file in tabs, or the reverse. */
function byColumns(pairs: readonly IndentPair[], spaced: readonly string[], tabs: boolean): IndentFit | undefined {
  const shiftAt = (tab: number, pair: IndentPair): number => columns(pair.actual, tab) - columns(pair.typed, tab);
  const steady = TAB_WIDTHS.filter((tab) => pairs.every((pair) => shiftAt(tab, pair) === shiftAt(tab, pairs[0]!)));
  const whole = (tab: number): boolean =>
    spaced.every((indent) => (indent.length + (tabs ? shiftAt(tab, pairs[0]!) : 0)) % tab < (tab > 2 ? 2 : 1));
  const tab = steady.find(whole) ?? steady.find((width) => shiftAt(width, pairs[0]!) === 0) ?? steady[0];
  if (tab === undefined) return undefined;
  const shift = shiftAt(tab, pairs[0]!);
  return { shift, map: (indent) => render(columns(indent, tab) + shift, tab, tabs) };
}

/**
 * The one shift that takes every typed indent to the file's, if there is one.
 * `written` are the indents of the new text, and `around` gives those of the file near the place.
 */
export function fitUniformly(
  pairs: readonly IndentPair[],
  written: readonly string[] = [],
  around: () => string[] = () => [],
): IndentFit | undefined {
  const prefixed = byPrefix(pairs);
  if (pairs.length === 0) return prefixed;
  const typed = [...pairs.map((pair) => pair.typed), ...written];
  const [typedTabs, typedSpaces] = [typed.some(hasTab), typed.some(hasSpaceLevel)];
  const confirmed = pairs.some((pair) => hasTab(pair.typed) || hasSpaceLevel(pair.typed));
  const matched = pairs.map((pair) => pair.actual);
  // Unindented lines say nothing of how the plan's indentation relates to the file's.
  if (prefixed && (confirmed || typedTabs === typedSpaces || matched.join('') === '')) return prefixed;
  const file = [...matched, ...around()];
  const [fileTabs, fileSpaces] = [file.some(hasTab), file.some(hasSpaceLevel)];
  // In a file that mixes the two, text that fits as typed is left as typed.
  if (prefixed && (fileTabs === fileSpaces || fileTabs === typedTabs)) return prefixed;
  const tabs = prefixed ? fileTabs : matched.some(hasTab);
  return byColumns(pairs, tabs ? typed : file, tabs) ?? prefixed;
}

/** For a search whose lines are off by different amounts: each indent follows the search line most like it. */
export function fitByExample(pairs: readonly IndentPair[]): IndentFit {
  const tab = TAB_WIDTHS[0]!;
  const tabs = pairs.some((pair) => hasTab(pair.actual));
  const examples = pairs.map((pair) => ({ ...pair, from: columns(pair.typed, tab), to: columns(pair.actual, tab) }));
  const first = examples[0]!;
  const other = examples.find((example) => example.from !== first.from) ?? first;
  const slope = (other.to - first.to) / (other.from - first.from);
  const linear = slope > 0 && examples.every(({ from, to }) => to - first.to === slope * (from - first.from));
  const levels = new Map<number, typeof examples>();
  for (const example of examples) levels.get(example.from)?.push(example) ?? levels.set(example.from, [example]);
  const places = new Map([...levels.values()].map((level) => [level, level.map(({ at }) => at)]));
  const depths = [...levels.keys()].sort((a, b) => a - b);
  const map = (indent: string, near: number): string => {
    const width = columns(indent, tab);
    const level = levels.get(depths.findLast((depth) => depth <= width) ?? depths[0]!)!;
    // Between two equally near lines, new text belongs with the deeper one.
    const index = lineIndexAt(places.get(level)!, near);
    const [above, below = above] = [level[index]!, level[index + 1]];
    const nearer = Math.abs(above.at - near) - Math.abs(below.at - near);
    const model = nearer > 0 || (nearer === 0 && below.to > above.to) ? below : above;
    return model.from === width
      ? model.actual
      : render(model.to + (width - model.from) * (linear ? slope : 1), tab, tabs);
  };
  return { shift: first.to - first.from, map };
}

export function reindent(line: string, fit: IndentFit, near = 0): string {
  if (isBlank(line)) return line;
  const indent = indentOf(line);
  return fit.map(indent, near) + line.slice(indent.length);
}

/** Adds `delta` spaces to each non-blank line or, where it is negative, removes up to that many. */
export const shiftIndent = (lines: readonly string[], delta: number): string[] =>
  lines.map((line) =>
    reindent(line, {
      shift: delta,
      map: (indent) => ' '.repeat(Math.max(delta, 0)) + indent.slice(Math.max(-delta, 0)),
    }),
  );
