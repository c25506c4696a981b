import type { AnchorRange } from '../anchors/locate.ts';
import { lineSpan } from '../anchors/span.ts';
import type { Resolution } from '../model/outcome.ts';
import type { AnchoredEdit, Edit, HunkEdit, SearchEdit } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { findMatches } from '../search/find.ts';
import { needleFor } from '../search/passes.ts';
import { spansOf } from '../search/rewrite.ts';
import { orderSpans } from '../splice/order.ts';
import type { Lines } from '../text/lines.ts';
import { locateRanges, rangeOf } from './anchored.ts';
import { matchDepth, refuseLostIndent } from './depth.ts';
import { guardText, refuseEncoding, refuseSplitCharacter } from './guards.ts';
import { resolveHunks, type Vintage } from './hunks.ts';

export interface ResolveOptions extends Vintage {
  /** Write to the stated line of an anchor that fits in several places. */
  lineWins?: boolean | undefined;
}

/** Text copied from the top of a file may bring the BOM along, which stays where it is. */
function withoutBom(edit: Edit): Edit {
  const strip = (text: string): string => text.replace(/^\ufeff/, '');
  return 'search' in edit
    ? { ...edit, search: strip(edit.search), text: strip(edit.text) }
    : { ...edit, text: strip(edit.text) };
}

function resolveSearch(lines: Lines, edit: SearchEdit, index: number): Span[] | Refusal {
  const needle = needleFor(edit.search, edit.text, edit.spacing);
  const found = findMatches(lines, needle, edit);
  return isRefusal(found) ? found : spansOf(lines, needle, found, edit.text, index);
}

/** Resolves every edit of a batch against one snapshot, and collects every refusal. */
export function resolveEdits(lines: Lines, batch: readonly Edit[], options: ResolveOptions = {}): Resolution {
  const edits = lines.start(0) > 0 ? batch.map(withoutBom) : batch;
  const spans: Span[] = [];
  const refusals = new Map<number, Refusal>();

  const accept = (index: number, found: Span | Refusal, guarded = true): void => {
    if (isRefusal(found)) return void refusals.set(index, found);
    const edit = edits[index]!;
    const span = edit.matchIndent ? matchDepth(lines, edit, found) : found;
    let verdict: Refusal | string | undefined = refuseSplitCharacter(lines, span);
    if (!verdict && !edit.verbatim) {
      if (guarded) verdict = guardText(lines, edit, span);
      if (edit.bareBlock && !edit.matchIndent && typeof verdict !== 'object')
        verdict = refuseLostIndent(lines, edit, span) ?? verdict;
    }
    if (typeof verdict === 'object') refusals.set(index, verdict);
    else spans.push(verdict ? { ...span, note: verdict } : span);
  };

  const anchored: number[] = [];
  const ranges: AnchorRange[] = [];
  const hunks: [number, HunkEdit][] = [];
  edits.forEach((edit, index) => {
    const unwritable =
      refuseEncoding(lines, edit.text) ?? ('search' in edit ? refuseEncoding(lines, edit.search) : undefined);
    if (unwritable) refusals.set(index, unwritable);
    else if (edit.kind === 'hunk') hunks.push([index, edit]);
    else if (edit.kind === 'search') {
      const found = resolveSearch(lines, edit, index);
      if (isRefusal(found)) refusals.set(index, found);
      // Every match gets the same text, so guarding the first is enough.
      else for (const span of found) accept(index, span, span === found[0]);
    } else {
      const range = rangeOf(edit);
      if (isRefusal(range)) refusals.set(index, range);
      else {
        anchored.push(index);
        ranges.push(range);
      }
    }
  });
  locateRanges(lines, ranges, options.lineWins ?? false).forEach((place, at) => {
    const index = anchored[at]!;
    const edit = edits[index] as AnchoredEdit;
    accept(
      index,
      isRefusal(place)
        ? place
        : lineSpan(lines, place, edit.text, index, edit.kind === 'insert' ? edit.side : undefined),
    );
  });
  resolveHunks(lines, hunks, options).forEach((found, at) => {
    accept(hunks[at]![0], found);
  });
  orderSpans(lines, spans, refusals);
  return { spans, refusals };
}
