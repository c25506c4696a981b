import { type Lines, lineIndexAt } from '../text/lines.ts';
import { Distances } from './distances.ts';
import { lineIds, longestRising, onlyPlaces } from './uniques.ts';

/** Lines `a` up to `aEnd` of the old text, and `b` up to `bEnd` of the new, which are aligned by themselves. */
interface Gap {
  a: number;
  aEnd: number;
  b: number;
  bEnd: number;
}

interface Costs {
  forward: Distances;
  backward: Distances;
  total: number;
}

/** Somewhere that a run of lines may have gone. `excess` is how much longer than the shortest diff that makes it. */
export interface Place {
  at: number;
  excess: number;
}

/** A pin may be a moved line, so one divides the texts only within a run of this many equal lines, or to bound the work. */
const SURE_RUN = 24;
const WIDEST_GAP = 800;
/** Differences in one gap beyond which nothing there is followed. Memory grows with the square of this. */
const MOST_DIFFERENCES = 2000;
/** Real changes are not always the shortest diff, so nearly shortest ones count as rivals. */
const SLACK = 2;
const MOST_PLACES = 16;

/**
 * How the lines of an old text correspond to those of a new one, ignoring line endings.
 * A line that occurs once in each, in order, is a pin. For any other, every shortest diff is considered.
 */
export class Alignment {
  private readonly a: Int32Array;
  private readonly b: Int32Array;
  private readonly onlyInOld: Int32Array;
  private readonly onlyInNew: Int32Array;
  /** The old and the new line of each pin, between one above the texts and one below them. */
  private readonly oldPins: number[] = [-1];
  private readonly newPins: number[] = [-1];
  /** Each line that occurs once in both texts, moved or not, in the order of each text and after a -1. */
  private readonly oldUniques: number[];
  private readonly newUniques: Int32Array;
  /** How far the texts agree from a pin, by its index: down for a positive one, up for a negative. */
  private readonly reaches = new Map<number, number>();
  /** The gap that each old line lies in, or ends. */
  private readonly gapAt: Int32Array;
  private readonly gaps: Gap[] = [];
  /** Spans come in order, so only the last gap's costs are worth keeping. */
  private last: { gap: Gap; costs: Costs | undefined } | undefined;

  constructor(from: Lines, to: Lines) {
    [this.a, this.b] = lineIds(from, to);
    this.gapAt = new Int32Array(from.count + 1);
    let [a, b] = [0, 0];
    const divideAt = (aEnd: number, bEnd: number): void => {
      this.gapAt.fill(this.gaps.length, a, aEnd + 1);
      this.gaps.push({ a, aEnd, b, bEnd });
      a = aEnd + 1;
      b = bEnd + 1;
    };
    this.onlyInOld = onlyPlaces(this.a, from.count + to.count);
    this.onlyInNew = onlyPlaces(this.b, from.count + to.count);
    const [olds, news] = this.uniquePairs();
    this.oldUniques = [-1].concat(olds);
    this.newUniques = Int32Array.from([-1].concat(news)).sort();
    for (const pair of longestRising(news)) {
      const [i, j] = [olds[pair]!, news[pair]!];
      this.oldPins.push(i);
      this.newPins.push(j);
      const isSure =
        (i === a && j === b && a > 0) ||
        this.agreement(i, j, -1, SURE_RUN) + this.agreement(i, j, 1, SURE_RUN) > SURE_RUN;
      if (isSure || i - a + j - b > WIDEST_GAP) divideAt(i, j);
    }
    divideAt(from.count, to.count);
    this.oldPins.push(from.count);
    this.newPins.push(to.count);
  }

  /** The old and the new place of each line that occurs once in both texts. */
  private uniquePairs(): [number[], number[]] {
    const [olds, news]: [number[], number[]] = [[], []];
    for (let i = 0; i < this.a.length; i++) {
      const id = this.a[i]!;
      if (this.onlyInOld[id] !== i || this.onlyInNew[id]! < 0) continue;
      olds.push(i);
      news.push(this.onlyInNew[id]!);
    }
    return [olds, news];
  }

  private costsOf(gap: Gap): Costs | undefined {
    if (this.last?.gap === gap) return this.last.costs;
    const [a, b] = [this.a.subarray(gap.a, gap.aEnd), this.b.subarray(gap.b, gap.bEnd)];
    const forward = new Distances(a, b, MOST_DIFFERENCES, SLACK);
    const { total } = forward;
    const costs =
      total === undefined
        ? undefined
        : { forward, backward: new Distances(a.toReversed(), b.toReversed(), total, SLACK), total };
    this.last = { gap, costs };
    return costs;
  }

  /** The index of the first pin at or below an old line. */
  private pinFrom(line: number): number {
    return lineIndexAt(this.oldPins, Math.max(line, 0) - 1) + 1;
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
    return this.oldPins[this.pinFrom(first)]! <= Math.min(last, this.a.length - 1);
  }

  /** Whether old lines and a new place stand under different unique lines, one of which has taken its block along elsewhere. */
  isReordered(first: number, last: number, at: number): boolean {
    const i = this.oldUniques[lineIndexAt(this.oldUniques, first)]!;
    const j = this.newUniques[lineIndexAt(this.newUniques, at)]!;
    if (this.a[i] === this.b[j]) return false;
    return (
      (i >= 0 && this.equal(i, this.onlyInNew[this.a[i]!]!, last - i + 1)) ||
      (j >= 0 && this.equal(this.onlyInOld[this.b[j]!]!, j, at + last - first - j + 1))
    );
  }

  /** The old lines from `first` to `last` that occur once in both texts, wherever they have gone. */
  survivorsOf(first: number, last: number): number[] {
    return this.oldUniques.slice(lineIndexAt(this.oldUniques, first - 1) + 1, lineIndexAt(this.oldUniques, last) + 1);
  }

  /** Where old lines `first` to `last` may now stand, whole and unchanged. */
  placesOf(first: number, last: number): Place[] {
    const gap = this.gaps[this.gapAt[first]!]!;
    const count = last - first + 1;
    if (this.isPinned(first, last)) {
      const pin = this.pinFrom(first);
      const at = this.newPins[pin]! - (this.oldPins[pin]! - first);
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
    const { a, b } = this;
    // Reading past the end of a typed array slows every read at that spot.
    const left = (list: Int32Array, at: number): number =>
      at < 0 || at >= list.length ? 0 : step > 0 ? list.length - at : at + 1;
    const [inOld, inNew] = [left(a, i), left(b, j)];
    const end = Math.min(most, inOld, inNew);
    let count = 0;
    while (count < end && a[i + count * step] === b[j + count * step]) count++;
    return count < most && count === inOld && count === inNew ? count + 1 : count;
  }

  /** The new lines between the pins around old lines `first` to `last`: where their text went, if anywhere. */
  region(first: number, last: number): [first: number, last: number] {
    const [above, below] = [this.pinFrom(first) - 1, Math.min(this.pinFrom(last + 1), this.oldPins.length - 1)];
    const reach = (pin: number, step: 1 | -1, most: number): number => {
      const key = step * (pin + 1);
      if (!this.reaches.has(key))
        this.reaches.set(key, this.agreement(this.oldPins[pin]! + step, this.newPins[pin]! + step, step, Infinity));
      return 1 + Math.min(this.reaches.get(key)!, most);
    };
    const from = this.newPins[above]! + reach(above, 1, first - this.oldPins[above]! - 1);
    const to = this.newPins[below]! - reach(below, -1, this.oldPins[below]! - last - 1);
    return [Math.min(from, to), Math.max(from, to)];
  }
}
