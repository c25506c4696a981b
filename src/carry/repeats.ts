import { DRIFT_WINDOW } from '../anchors/locate.ts';
import { excerpt } from '../anchors/render.ts';
import type { Resolution } from '../model/outcome.ts';
import { type Edit, isAnchored } from '../model/plan.ts';
import { isRefusal, type Refusal, type RefusalCode } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { rangeOf } from '../resolve/anchored.ts';
import { firstPass } from '../search/find.ts';
import { type Match, Needle } from '../search/passes.ts';
import type { Lines } from '../text/lines.ts';
import { asBlock, hasWord, splitLines, squash } from '../text/strings.ts';
import { isCovered } from './carry.ts';

/** What an edit is refused with once it has replaced the text that it looks for. */
const GONE: readonly RefusalCode[] = ['no-match', 'anchor-not-found', 'anchor-misplaced', 'anchor-line-out-of-range'];

export const refuseRepeat = (lines: Lines, { first, last }: Pick<Span, 'first' | 'last'>): Refusal => ({
  code: 'already-applied',
  message:
    'The file seems to hold this edit already. If it does, drop the edit; if it is meant again, name the `base` that you read.',
  lines: excerpt(lines, first, last),
});

/** Where an edit's new text stands in the file, if it is telling enough to suggest that the edit was made. */
function findResult(lines: Lines, edit: Edit): Match | undefined {
  const text = squash(edit.text);
  if (text.length < 3 || !hasWord(text) || ('search' in edit && squash(edit.search).includes(text))) return undefined;
  const range = isAnchored(edit) ? rangeOf(edit) : undefined;
  const near = (match: Match): boolean =>
    !range || isRefusal(range) || Math.abs(match.first - range.from.line) <= DRIFT_WINDOW;
  const found = firstPass(lines, new Needle(range ? asBlock(edit.text) : edit.text), 2, near, 'relative-indent');
  return found?.matches.length === 1 ? found.matches[0] : undefined;
}

/** What `isCovered` cannot see: a hunk that was appended, or a block that was wrapped and so now matches only loosely. */
function isHeld(lines: Lines, edit: Edit, span: Span): boolean {
  if (isAnchored(edit)) return false;
  if (edit.search === '') return span.start === lines.raw.length && lines.raw.endsWith(`\n${span.text}`);
  if (!span.indentShift || splitLines(edit.text).length <= splitLines(edit.search).length) return false;
  const surrounds = (match: Match): boolean => match.first <= span.first && match.last >= span.last;
  const [wrapper, wrapped] = [squash(edit.text), squash(edit.search)];
  return (
    wrapper !== wrapped &&
    wrapper.includes(wrapped) &&
    Boolean(firstPass(lines, new Needle(asBlock(edit.text)), 1, surrounds, 'relative-indent'))
  );
}

/** Refuses the edits that a file seems to hold already, in the absence of any version that could tell. */
export function refuseRepeats(lines: Lines, edits: readonly Edit[], { spans, refusals }: Resolution): void {
  for (const [index, refusal] of refusals) {
    const result = GONE.includes(refusal.code) && findResult(lines, edits[index]!);
    if (result) refusals.set(index, refuseRepeat(lines, result));
  }
  // Had a range been replaced, an anchor that is still exact would mark the start of its new text.
  const isInPlace = (span: Span): boolean =>
    edits[span.edit]!.kind !== 'range' || span.how !== 'exact' || lines.raw.startsWith(span.text, span.start);
  const covered = spans.filter(
    (span) => (isInPlace(span) && isCovered(lines, span)) || isHeld(lines, edits[span.edit]!, span),
  );
  if (covered.length === 0) return;
  const known = new Set(covered);
  const fresh = new Set(spans.filter((span) => !known.has(span)).map((span) => span.edit));
  for (const span of covered) {
    // A blank line or a brace beside its like says little, unless the rest of the batch says the same.
    if (fresh.has(span.edit) || edits[span.edit]!.verbatim || (fresh.size > 0 && !hasWord(span.text))) continue;
    if (!refusals.has(span.edit)) refusals.set(span.edit, refuseRepeat(lines, span));
  }
}

/** Whether each span's lines stand just where a first run would have left them. A deletion leaves no trace, so it passes. */
export function couldBeRerun(lines: Lines, spans: readonly Span[]): boolean {
  let growth = 0;
  return spans.every((span) => {
    const at = lines.indexAt(span.start);
    if (!lines.raw.startsWith(span.text, lines.start(Math.max(0, at + growth)))) return false;
    growth += splitLines(span.text).length - (lines.indexAt(span.end) - at);
    return true;
  });
}
