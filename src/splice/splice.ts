import type { Span } from '../model/span.ts';
import type { Lines } from '../text/lines.ts';

/** Joins a snapshot and its ordered spans in one pass. By default the result ends in a newline if the snapshot did. */
export function splice(lines: Lines, spans: readonly Span[], finalNewline: boolean = lines.terminated): Buffer {
  const { raw } = lines;
  let text = '';
  let at = 0;
  for (const span of spans) {
    text += raw.slice(at, span.start) + span.text;
    at = span.end;
  }
  const bytes = Buffer.from(text + raw.slice(at), 'latin1');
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
