import type { Lines } from '../text/lines.ts';
import { Distances } from './distances.ts';

/** Lines `a` up to `aEnd` of the old text, and `b` up to `bEnd` of the new, between two pins. */
interface Gap {
  a: number;
  aEnd: number;
  b: number;
  bEnd: number;
  /** Null once found too different to align. */
  costs?: { forward: Distances; backward: Distances; total: number } | null;
}

/** Somewhere that a run of lines may have gone. `excess` is how much longer than the shortest diff that makes it. */
export interface Place {
  at: number;
  excess: number;
}

/** Differences between two pins beyond which nothing there is followed. Memory grows with the square of this. */
const MOST_DIFFERENCES = 2000;
/** Real changes are not always the shortest diff, so nearly shortest ones count as rivals. */
const SLACK = 2;
const MOST_PLACES = 16;

/** The indices of a longest rising run of values. */
function longestRising(values: readonly number[]): number[] {
  const tails: number[] = [];
  const links = new Int32Array(values.length);
  values.forEach((value, index) => {
    let [low, high] = [0, tails.length];
    if (high > 0 && values[tails[high - 1]!]! < value) low = high;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[tails[middle]!]! < value) low = middle + 1;
      else high = middle;
    }
    links[index] = tails[low - 1] ?? -1;
    tails[low] = index;
  });
  const run: number[] = [];
  for (let index = tails.at(-1) ?? -1; index >= 0; index = links[index]!) run.push(index);
  return run.reverse();
}

/**
 * How the lines of an old text correspond to those of a new one, ignoring line endings.
 * Lines that occur once in each pin the two together; between pins, every shortest diff is considered.
 */
export class Alignment {
  private readonly a: Int32Array;
  private readonly b: Int32Array;
  /** The gap that each old line lies in, or that ends at it if it is a pin. */
  private readonly gapAt: Int32Array;
  private readonly gaps: Gap[] = [];

  constructor(from: Lines, to: Lines) {
    const ids = new Map<string, number>();
    const intern = (lines: Lines): Int32Array => {
      const list = new Int32Array(lines.count);
      for (let index = 0; index < lines.count; index++) {
        const line = lines.rawLine(index);
        let id = ids.get(line);
        if (id === undefined) {
          id = ids.size;
          ids.set(line, id);
        }
        list[index] = id;
      }
      return list;
    };
    this.a = intern(from);
    this.b = intern(to);
    this.gapAt = new Int32Array(from.count + 1);
    let [a, b] = [0, 0];
    for (const [aEnd, bEnd] of [...this.pins(ids.size), [from.count, to.count] as const]) {
      this.gapAt.fill(this.gaps.length, a, aEnd + 1);
      this.gaps.push({ a, aEnd, b, bEnd });
      [a, b] = [aEnd + 1, bEnd + 1];
    }
  }

  private pins(kinds: number): (readonly [number, number])[] {
    const onlyPlace = (list: Int32Array): Int32Array => {
      const places = new Int32Array(kinds).fill(-1);
      list.forEach((id, index) => {
        places[id] = places[id] === -1 ? index : -2;
      });
      return places;
    };
    const [inA, inB] = [onlyPlace(this.a), onlyPlace(this.b)];
    const pairs: (readonly [number, number])[] = [];
    this.a.forEach((id, i) => {
      const j = inB[id]!;
      if (inA[id] === i && j >= 0) pairs.push([i, j]);
    });
    return longestRising(pairs.map(([, j]) => j)).map((index) => pairs[index]!);
  }

  private costsOf(gap: Gap): Gap['costs'] {
    if (gap.costs !== undefined) return gap.costs;
    const [a, b] = [this.a.subarray(gap.a, gap.aEnd), this.b.subarray(gap.b, gap.bEnd)];
    const forward = new Distances(a, b, MOST_DIFFERENCES, SLACK);
    const { total } = forward;
    gap.costs =
      total === undefined
        ? null
        : { forward, backward: new Distances(a.toReversed(), b.toReversed(), total, SLACK), total };
    return gap.costs;
  }

  private equal(i: number, j: number, count: number): boolean {
    for (let at = 0; at < count; at++) if (this.a[i + at] !== this.b[j + at]) return false;
    return true;
  }

  private excess(gap: Gap, i: number, j: number, count: number): number {
    const costs = this.costsOf(gap);
    if (!costs || i < gap.a || j < gap.b || i + count > gap.aEnd || j + count > gap.bEnd) return Infinity;
    const cost = costs.forward.to(i - gap.a, j - gap.b) + costs.backward.to(gap.aEnd - i - count, gap.bEnd - j - count);
    return cost <= costs.total + SLACK && this.equal(i, j, count) ? cost - costs.total : Infinity;
  }

  /** Whether old lines `first` to `last` hold a pin, and so can be in one place only. */
  isPinned(first: number, last: number): boolean {
    return this.gaps[this.gapAt[first]!]!.aEnd <= last;
  }

  /** Where old lines `first` to `last` may now stand, whole and unchanged. */
  placesOf(first: number, last: number): Place[] {
    const gap = this.gaps[this.gapAt[first]!]!;
    const count = last - first + 1;
    if (this.isPinned(first, last)) {
      const at = gap.bEnd - (gap.aEnd - first);
      return this.equal(first, at, count) ? [{ at, excess: 0 }] : [];
    }
    const reach = (this.costsOf(gap)?.total ?? -Infinity) + SLACK;
    const straight = gap.b + first - gap.a;
    const places: Place[] = [];
    for (let at = Math.max(gap.b, straight - reach); at <= Math.min(gap.bEnd, straight + reach); at++) {
      const excess = this.a[first] === this.b[at] ? this.excess(gap, first, at, count) : Infinity;
      if (excess <= SLACK && places.push({ at, excess }) > MOST_PLACES) break;
    }
    return places;
  }

  /** Other old lines, with the same text, that the new lines at `at` could have come from. */
  rivalsOf(first: number, last: number, at: number): Place[] {
    if (this.isPinned(first, last)) return [];
    const gap = this.gaps[this.gapAt[first]!]!;
    const reach = 2 * ((this.costsOf(gap)?.total ?? 0) + SLACK);
    const rivals: Place[] = [];
    for (let i = Math.max(gap.a, first - reach); i <= Math.min(gap.aEnd, first + reach); i++) {
      const excess = i !== first && this.a[i] === this.b[at] ? this.excess(gap, i, at, last - first + 1) : Infinity;
      if (excess <= SLACK && rivals.push({ at: i, excess }) > MOST_PLACES) break;
    }
    return rivals;
  }

  /** How many lines agree, going up (-1) or down (1) from an old and a new line. Both ends of the text count as one. */
  agreement(i: number, j: number, step: 1 | -1, most: number): number {
    let count = 0;
    for (; count < most && this.a[i + count * step] === this.b[j + count * step]; count++) {
      if (this.a[i + count * step] === undefined) return count + 1;
    }
    return count;
  }

  /** The new lines between the pins around old lines `first` to `last`: where their text went, if anywhere. */
  region(first: number, last: number): [first: number, last: number] {
    const top = this.gaps[this.gapAt[first]!]!;
    const bottom = this.gaps[this.gapAt[last]!]!;
    const from = Math.min(top.b + this.agreement(top.a, top.b, 1, first - top.a), top.bEnd);
    const to = bottom.bEnd - this.agreement(bottom.aEnd, bottom.bEnd, -1, bottom.aEnd - last);
    return [Math.min(from, to), Math.max(from, to)];
  }
}
