import type { Span } from '../model/span.ts';
import type { Lines } from '../text/lines.ts';

/** Joins a snapshot and its ordered spans in one pass. By default the result ends in a newline if the snapshot did. */
export function splice(lines: Lines, spans: readonly Span[], finalNewline: boolean = lines.terminated): Buffer {
  const { raw, bytes: source } = lines;
  let size = raw.length;
  for (const span of spans) size += span.text.length - (span.end - span.start);
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  let to = 0;
  const keepUpTo = (end: number): void => {
    if (at < source.length) source.copy(bytes, to, at, end);
    // The supplied newline is in `raw` alone.
    if (end > source.length)
      bytes.write(raw.slice(Math.max(at, source.length), end), to + Math.max(source.length - at, 0), 'latin1');
    to += end - at;
  };
  for (const span of spans) {
    keepUpTo(span.start);
    to += bytes.write(span.text, to, 'latin1');
    at = span.end;
  }
  keepUpTo(raw.length);
  if (finalNewline || bytes.at(-1) !== 10) return bytes;
  // Where the supplied newline is still there, only that goes, even if a CR of the file's stands before it.
  const supplied = !lines.terminated && at < raw.length ? lines.eol(lines.count - 1).length : undefined;
  return bytes.subarray(0, -(supplied ?? (bytes.at(-2) === 13 ? 2 : 1)));
}

/** Where each span's text starts in the spliced result. */
export function splicedStarts(spans: readonly Span[]): number[] {
  let growth = 0;
  return spans.map((span) => {
    const start = span.start + growth;
    growth += span.text.length - (span.end - span.start);
    return start;
  });
}
