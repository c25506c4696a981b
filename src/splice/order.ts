import { excerpt } from '../anchors/render.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import type { Lines } from '../text/lines.ts';

/** At one position: inserts after the line above, inserts before the line below, then a replacement. Ties keep plan order. */
const inFileOrder = (a: Span, b: Span): number =>
  a.start - b.start || a.end - b.end || a.first - b.first || a.edit - b.edit;

const isSameInsert = (a: Span, b: Span): boolean =>
  a.start === b.start &&
  a.end === b.start &&
  b.end === b.start &&
  a.first === b.first &&
  a.text === b.text &&
  a.text !== '';

/** Sorts spans in place, and refuses both sides of every overlap. Spans may touch. */
export function orderSpans(lines: Lines, spans: Span[], refusals: Map<number, Refusal>): void {
  spans.sort(inFileOrder);
  const refuse = (span: Span, other: Span): void => {
    if (refusals.has(span.edit)) return;
    refusals.set(span.edit, {
      code: 'overlap',
      message: `This edit overlaps edit ${other.edit + 1}. Both address the original text, so merge them into one.`,
      lines: excerpt(lines, Math.min(span.first, other.first), Math.max(span.last, other.last)),
    });
  };
  let furthest: Span | undefined;
  for (const span of spans) {
    if (furthest && (span.start < furthest.end || isSameInsert(furthest, span))) {
      refuse(furthest, span);
      refuse(span, furthest);
    }
    if (!furthest || span.end >= furthest.end) furthest = span;
  }
}
