import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { asLines, fromRaw, type Lines, toRaw } from '../text/lines.ts';
import { asBlock, withEol } from '../text/strings.ts';
import { type LineRange, resolveRange } from './locate.ts';

/** The span that replaces a range of lines or, given a side, inserts beside it. */
export function lineSpan(lines: Lines, range: LineRange, text: string, edit = 0, side?: 'after' | 'before'): Span {
  const first = range.fromLine - 1;
  const last = range.toLine - 1;
  return {
    edit,
    start: lines.start(side === 'after' ? last + 1 : first),
    end: lines.start(side === 'before' ? first : last + 1),
    text: withEol(asBlock(toRaw(text)), lines.eol(first)),
    first,
    last,
    how: range.how,
  };
}

export interface EditSpan extends LineRange {
  /** Byte offsets. */
  start: number;
  end: number;
  /** What belongs between them, with the file's line endings. */
  replacement: string;
}

/** Resolves an anchored replacement to a span of bytes, without building the new text. */
export function resolveEditSpan(
  content: string | Uint8Array | Lines,
  from: string,
  to: string | undefined,
  replacement: string,
): EditSpan | Refusal {
  const lines = asLines(content);
  const range = resolveRange(lines, from, to);
  if (isRefusal(range)) return range;
  const span = lineSpan(lines, range, replacement);
  const text = fromRaw(span.text);
  if (lines.terminated || range.toLine < lines.count)
    return { ...range, start: span.start, end: span.end, replacement: text };
  // The file stays without a final newline, even when its last line goes.
  const start = text === '' && span.first > 0 ? lines.end(span.first - 1) : span.start;
  return { ...range, start, end: lines.end(span.last), replacement: text.replace(/\r?\n$/, '') };
}
