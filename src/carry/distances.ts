/**
 * Edit distances between prefixes of two sequences, from the furthest-reaching paths of Myers' algorithm.
 * A diff library gives one shortest alignment; these tell whether there are others.
 */
export class Distances {
  /** For each distance d, the furthest index into `a` on each diagonal from -d to d, in steps of two. */
  private readonly reach: Int32Array[] = [];
  /** The distance between the whole sequences, or undefined past the limit. */
  readonly total: number | undefined;

  constructor(a: Int32Array, b: Int32Array, limit: number, slack: number) {
    for (let d = 0; d <= (this.total === undefined ? limit : this.total + slack); d++) {
      const [row, previous] = [new Int32Array(d + 1), this.reach[d - 1]];
      for (let slot = 0; slot <= d; slot++) {
        const diagonal = 2 * slot - d;
        let i = previous ? Math.max(slot > 0 ? previous[slot - 1]! + 1 : 0, slot < d ? previous[slot]! : 0) : 0;
        while (i < a.length && i - diagonal < b.length && a[i] === b[i - diagonal]) i++;
        row[slot] = i;
        if (diagonal === a.length - b.length && i >= a.length) this.total ??= d;
      }
      this.reach.push(row);
    }
  }

  /** The distance between the first `i` items of `a` and the first `j` of `b`; Infinity beyond what was explored. */
  to(i: number, j: number): number {
    const diagonal = i - j;
    const least = Math.abs(diagonal);
    const steps = Math.floor((this.reach.length - 1 - least) / 2) + 1;
    let [low, high] = [0, steps];
    while (low < high) {
      const middle = (low + high) >> 1;
      const d = least + 2 * middle;
      if (this.reach[d]![(diagonal + d) / 2]! >= i) high = middle;
      else low = middle + 1;
    }
    return low < steps ? least + 2 * low : Infinity;
  }
}
