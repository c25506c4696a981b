const GRAM = 4;
/** Building the index costs about as much as this many scans. */
const SCANS_BEFORE_INDEX = 16;
const SMALLEST_INDEXED = 2 ** 12;

interface Rarest {
  offset: number;
  bucket: number;
  size: number;
}

/** Positions chained by the bucket of their key, each chain in rising order. */
export class Chains {
  private readonly heads: Int32Array;
  private readonly sizes: Int32Array;
  private readonly links: Int32Array;
  private readonly unusedBits: number;

  constructor(count: number, keyAt: (position: number) => number) {
    this.unusedBits = Math.max(Math.clz32(count | 1) - 1, 12);
    this.heads = new Int32Array(2 ** (32 - this.unusedBits)).fill(-1);
    this.sizes = new Int32Array(this.heads.length);
    this.links = new Int32Array(count);
    for (let position = count - 1; position >= 0; position--) {
      const bucket = this.bucket(keyAt(position));
      this.links[position] = this.heads[bucket]!;
      this.heads[bucket] = position;
      this.sizes[bucket]!++;
    }
  }

  private bucket(key: number): number {
    return Math.imul(key, 0x9e3779b1) >>> this.unusedBits;
  }

  /** The key of a run that the fewest positions share. */
  rarest(count: number, keyAt: (position: number) => number): Rarest {
    const best = { offset: 0, bucket: 0, size: Infinity };
    for (let offset = 0; offset < count && best.size > 1; offset++) {
      const bucket = this.bucket(keyAt(offset));
      if (this.sizes[bucket]! >= best.size) continue;
      best.offset = offset;
      best.bucket = bucket;
      best.size = this.sizes[bucket]!;
    }
    return best;
  }

  /** Every position at which the run could start, judged by that key alone. */
  *startsOf({ offset, bucket }: Rarest): Generator<number> {
    for (let at = this.heads[bucket]!; at >= 0; at = this.links[at]!) if (at >= offset) yield at - offset;
  }
}

const gramAt = (text: string, at: number): number =>
  (text.charCodeAt(at) << 24) |
  (text.charCodeAt(at + 1) << 16) |
  (text.charCodeAt(at + 2) << 8) |
  text.charCodeAt(at + 3);

/** Finds substrings of a byte string: by scanning at first, and through an index once many have been asked for. */
export class Finder {
  readonly text: string;
  private scans = 0;
  private grams: Chains | undefined;

  constructor(text: string) {
    this.text = text;
  }

  /** Every offset of a non-empty needle, overlapping ones too, in order. */
  *offsets(needle: string): Generator<number> {
    const { text } = this;
    if (needle.length < GRAM || text.length < SMALLEST_INDEXED || ++this.scans <= SCANS_BEFORE_INDEX) {
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) yield at;
      return;
    }
    this.grams ??= new Chains(text.length - GRAM + 1, (at) => gramAt(text, at));
    for (const at of this.grams.startsOf(this.grams.rarest(needle.length - GRAM + 1, (at) => gramAt(needle, at)))) {
      if (text.startsWith(needle, at)) yield at;
    }
  }
}
