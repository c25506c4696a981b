import type { Span } from '../model/span.ts';
import type { Lines } from '../text/lines.ts';

/** Joins a snapshot and its ordered spans in one pass. By default the result ends in a newline if the snapshot did. */
export function splice(lines: Lines, spans: readonly Span[], finalNewline: boolean = lines.terminated): Buffer {
  const { raw } = lines;
  let room = 0;
  for (const span of spans) room += Math.max(span.text.length - (span.end - span.start), 0);
  // The snapshot is laid behind room for all growth. Sliding its kept parts forward is cheaper than copying each in.
  const buffer = Buffer.allocUnsafe(room + raw.length);
  buffer.write(raw, room, 'latin1');
  let at = 0;
  let to = 0;
  for (const { start, end, text } of spans) {
    buffer.copyWithin(to, room + at, room + start);
    to += start - at;
    to += buffer.write(text, to, 'latin1');
    at = end;
  }
  const bytes = buffer.copyWithin(to, room + at).subarray(0, to + raw.length - at);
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
