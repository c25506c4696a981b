import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { SearchPass } from '../model/span.ts';
import { asLines, fromRaw, type Lines } from '../text/lines.ts';
import { type Choice, findMatches } from './find.ts';
import { needleFor } from './passes.ts';
import { spansOf } from './rewrite.ts';

export { isRefusal, type Refusal } from '../model/refusal.ts';
export type { SearchPass } from '../model/span.ts';
export { Lines } from '../text/lines.ts';
export { shiftIndent } from './indent.ts';

export interface SearchOptions extends Choice {
  /** The text to put in each match's place. By default, the search text itself. */
  replace?: string;
  /** Also ignore the spacing around punctuation, as rho's `replace` does. */
  spacing?: boolean;
}

export interface SearchHit {
  /** Byte offsets. */
  start: number;
  end: number;
  /** 1-based and inclusive. */
  fromLine: number;
  toLine: number;
  /** Columns by which the file is deeper than the search. */
  indentShift: number;
  /** `replace`, re-indented and with the file's line endings. */
  replacement: string;
}

/** Finds a search block. Pass the same `Lines` to many searches, and the text is indexed only once. */
export function search(
  content: string | Uint8Array | Lines,
  text: string,
  options: SearchOptions = {},
): { pass: SearchPass; hits: SearchHit[] } | Refusal {
  const lines = asLines(content);
  const needle = needleFor(text, options.replace ?? text, options.spacing);
  const found = findMatches(lines, needle, options);
  if (isRefusal(found)) return found;
  const hits = spansOf(lines, needle, found, options.replace ?? text).map((span): SearchHit => {
    const unterminated = !lines.terminated && span.end === lines.raw.length;
    return {
      start: span.start,
      end: unterminated ? lines.end(span.last) : span.end,
      fromLine: span.first + 1,
      toLine: span.last + 1,
      indentShift: span.indentShift ?? 0,
      replacement: fromRaw(unterminated ? span.text.replace(/\r?\n$/, '') : span.text),
    };
  });
  return { pass: found.pass, hits };
}

/** Each run of non-space characters, with its offsets in the string. */
export const tokenize = (text: string): [token: string, start: number, end: number][] =>
  Array.from(text.matchAll(/\S+/g), ({ 0: token, index }) => [token, index, index + token.length]);
