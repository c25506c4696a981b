import { formatAnchor } from '../anchors/anchor.ts';
import {
  type AnchorRange,
  fitsAt,
  type LineRange,
  locateRange,
  nearShifts,
  parseRange,
  refuseAmbiguous,
} from '../anchors/locate.ts';
import type { AnchoredEdit } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Lines } from '../text/lines.ts';

export const rangeOf = (edit: AnchoredEdit): AnchorRange | Refusal =>
  edit.kind === 'range' ? parseRange(edit.from, edit.to) : parseRange(edit.anchor);

/** rho shows the empty line after a final newline, so its anchors may name that line. */
const isPastEnd = (lines: Lines, { from, to }: AnchorRange): boolean =>
  to.line === lines.count + 1 &&
  lines.terminated &&
  formatAnchor(to) === `${to.line}:05` &&
  (from === to || fitsAt(lines, { from, to: from }, 0));

export const isExact = (lines: Lines, range: AnchorRange): boolean =>
  fitsAt(lines, range, 0) || isPastEnd(lines, range);

/** Within this many lines, one sure edit is enough to vouch for another. */
const CLOSE = 5;

interface Witness {
  range: AnchorRange;
  shift: number;
}

/** The shift that the sure edits above and below leave for a range that fits in several places. */
function provenShift(
  range: AnchorRange,
  shifts: readonly number[],
  above?: Witness,
  below?: Witness,
): number | undefined {
  const inOrder = shifts.filter(
    (shift) =>
      (!above || range.from.line + shift >= above.range.from.line + above.shift) &&
      (!below || range.from.line + shift <= below.range.from.line + below.shift),
  );
  if (inOrder.length === 1 && shifts.length > 1 && (!above || above.shift !== below?.shift)) return inOrder[0];
  const close = [
    above && range.from.line - above.range.to.line <= CLOSE ? above.shift : undefined,
    below && below.range.from.line - range.to.line <= CLOSE ? below.shift : undefined,
  ];
  const between = above && below ? inOrder.filter((shift) => (shift - above.shift) * (shift - below.shift) <= 0) : [];
  const vouched = between.length === 1 ? between : inOrder.filter((shift) => close.includes(shift));
  return vouched.length === 1 ? vouched[0] : undefined;
}

/** Places a batch's ranges. Where the file has shifted, the ones that fit in only one place vouch for the others. */
export function locateRanges(lines: Lines, ranges: readonly AnchorRange[], lineWins: boolean): (LineRange | Refusal)[] {
  const placed = ranges.map((range): LineRange | Refusal =>
    isPastEnd(lines, range)
      ? { fromLine: range.from.line, toLine: range.to.line, how: 'exact' }
      : locateRange(lines, range, lineWins),
  );
  if (placed.length < 2 || !placed.some((place) => !isRefusal(place) && place.how === 'drifted')) {
    if (placed.every((place) => !isRefusal(place) || place.code !== 'anchor-ambiguous')) return placed;
  }
  const items = ranges
    .map((range, index) => ({ range, index, shifts: nearShifts(lines, range) }))
    .sort((a, b) => a.range.from.line - b.range.from.line);
  const witnessOf = ({ range, shifts }: (typeof items)[number]): Witness | undefined =>
    shifts.length === 1 && range.from.scheme.followsDrift ? { range, shift: shifts[0]! } : undefined;
  const belows: (Witness | undefined)[] = [];
  for (let at = items.length - 1; at > 0; at--) belows[at - 1] = witnessOf(items[at]!) ?? belows[at];
  let above: Witness | undefined;
  items.forEach((item, at) => {
    const { range, index, shifts } = item;
    const witness = witnessOf(item);
    if (witness) above = witness;
    if (witness || shifts.length === 0) return;
    const below = belows[at];
    if (shifts.includes(0)) {
      // A repeated line that is exact while its neighbours have all moved is exact by chance.
      // A move that shows only below it may have begun below it, so that one counts only where its shift fits.
      const byChance = below?.shift !== 0 && (above ? above.shift !== 0 : below && shifts.includes(below.shift));
      if (byChance && !lineWins) placed[index] = refuseAmbiguous(lines, range, shifts);
      return;
    }
    const shift = provenShift(range, shifts, above, below);
    if (shift !== undefined)
      placed[index] = { fromLine: range.from.line + shift, toLine: range.to.line + shift, how: 'drifted' };
  });
  return placed;
}
