/** The key of a run that the fewest positions share. */
export interface Rarest {
  /** Its place in the run. */
  offset: number;
  /** How many positions its chain has, and the first of them. */
  size: number;
  head: number;
}

/** Where each chain ends. */
export const END = -1;

/** A larger table would spare some comparisons, and cost more than that in cache misses. */
const unusedBits = (count: number): number => Math.max(Math.clz32(count | 2) + 1, 12);

/** A bucket takes two places in the table, side by side. */
const slotOf = (key: number, shift: number): number => (Math.imul(key, 0x9e3779b1 | 0) >>> shift) << 1;

/** Turns each key into a link to the next position in its bucket. Returns each bucket's first position, plus one, and its size. */
function link(keys: Int32Array, shift: number): Int32Array {
  const table = new Int32Array(2 << (32 - shift)).fill(0);
  for (let position = keys.length - 1; position >= 0; position--) {
    const slot = slotOf(keys[position]!, shift);
    keys[position] = table[slot]! - 1;
    table[slot] = position + 1;
    table[slot + 1]!++;
  }
  return table;
}

/** Positions chained by the bucket of their key, each chain in rising order. */
export class Chains {
  private readonly shift: number;
  private readonly table: Int32Array;
  private readonly links: Int32Array;

  /** Takes over `keys`, which has one for each position. */
  constructor(keys: Int32Array) {
    this.shift = unusedBits(keys.length);
    this.table = link(keys, this.shift);
    this.links = keys;
  }

  rarest(keys: ArrayLike<number>): Rarest {
    const best = { offset: 0, size: this.links.length + 1, head: END };
    for (let offset = 0; offset < keys.length && best.size > 1; offset++) {
      const slot = slotOf(keys[offset]!, this.shift);
      if (this.table[slot + 1]! >= best.size) continue;
      best.offset = offset;
      best.size = this.table[slot + 1]!;
      best.head = this.table[slot]! - 1;
    }
    return best;
  }

  next(position: number): number {
    return this.links[position]!;
  }
}
