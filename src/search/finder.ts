import { Chains, END } from './chains.ts';

const GRAM = 4;
/** Building the index costs about as much as this many scans. */
const SCANS_BEFORE_INDEX = 16;
const SMALLEST_INDEXED = 2 ** 12;

/** The four bytes that start at each offset. */
function gramsOf(text: string): Int32Array {
  const grams = new Int32Array(text.length - GRAM + 1);
  for (let at = 0, gram = 0; at < text.length; at++) {
    gram = (gram << 8) | text.charCodeAt(at);
    if (at >= GRAM - 1) grams[at - GRAM + 1] = gram;
  }
  return grams;
}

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
    this.grams ??= new Chains(gramsOf(text));
    const { offset, head } = this.grams.rarest(gramsOf(needle));
    for (let at = head; at !== END; at = this.grams.next(at)) {
      if (at >= offset && text.startsWith(needle, at - offset)) yield at - offset;
    }
  }
}
