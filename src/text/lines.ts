import { isAscii, isUtf8 } from 'node:buffer';

const BOM = '\xef\xbb\xbf';

export const isAsciiText = (text: string): boolean => Buffer.byteLength(text) === text.length;

/** Text as UTF-8, one character per byte: the form in which files are searched and spliced. */
export const toRaw = (text: string): string => (isAsciiText(text) ? text : Buffer.from(text).toString('latin1'));

export const fromRaw = (raw: string): string => (isAsciiText(raw) ? raw : Buffer.from(raw, 'latin1').toString());

/** Offsets are gathered here and then copied out, which is cheaper than growing a list for each text. */
let scratch = new Int32Array(4096);

/** `first`, and the offset after each LF. */
export function lineStarts(text: string, first: number): Int32Array {
  let count = 1;
  scratch[0] = first;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    if (count === scratch.length) {
      const full = scratch;
      scratch = new Int32Array(4 * count);
      scratch.set(full);
    }
    scratch[count++] = at + 1;
  }
  return scratch.slice(0, count);
}

export function lineIndexAt(starts: ArrayLike<number>, offset: number): number {
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * A file's bytes, indexed by line. Lines split on LF alone and are numbered from 0; offsets count bytes.
 * A BOM stands before line 0.
 */
export class Lines {
  /** One character per byte. A missing final newline is supplied, so that no caller has to treat the last line apart. */
  readonly raw: string;
  /** The content as it was given. */
  readonly bytes: Buffer;
  readonly count: number;
  /** False when the final newline in `raw` was supplied. */
  readonly terminated: boolean;
  readonly encoding: 'ascii' | 'utf8' | 'legacy';
  /** What `perText` has computed. A WeakMap would keep every text alive until a full collection. */
  derived: Map<unknown, unknown> | undefined = undefined;
  /** Where each line starts, and then the end of the text. */
  readonly starts: Int32Array;

  constructor(content: string | Uint8Array) {
    const bytes =
      typeof content === 'string'
        ? Buffer.from(content)
        : Buffer.isBuffer(content)
          ? content
          : Buffer.from(content.buffer, content.byteOffset, content.byteLength);
    this.bytes = bytes;
    this.encoding = isAscii(bytes) ? 'ascii' : isUtf8(bytes) ? 'utf8' : 'legacy';
    let raw = bytes.toString('latin1');
    const first = raw.startsWith(BOM) ? BOM.length : 0;
    this.terminated = raw.length === first || raw.endsWith('\n');
    if (!this.terminated) raw += raw.endsWith('\r') || raw[raw.lastIndexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
    const starts = lineStarts(raw, first);
    this.raw = raw;
    this.starts = starts;
    this.count = starts.length - 1;
  }

  /** Where a line starts. Past the last line, the end of the text. */
  start(index: number): number {
    return this.starts[Math.min(index, this.count)]!;
  }

  /** Where a line's text ends, before its CR and LF. */
  end(index: number): number {
    const end = this.starts[index + 1]! - 1;
    return end > 0 && this.raw.charCodeAt(end - 1) === 13 ? end - 1 : end;
  }

  /** The line that holds an offset. The end of the text gives `count`. */
  indexAt(offset: number): number {
    return lineIndexAt(this.starts, offset);
  }

  rawLine(index: number): string {
    return this.raw.slice(this.starts[index], this.end(index));
  }

  /** A line's text without its ending. */
  text(index: number): string {
    return this.decode(this.rawLine(index));
  }

  /** The ending of a line, or of the last line where there is no such line. */
  eol(index: number): string {
    const line = Math.min(index, this.count - 1);
    return line >= 0 && this.end(line) < this.starts[line + 1]! - 1 ? '\r\n' : '\n';
  }

  /** A piece of `raw` as text. Legacy bytes read as Latin-1, which loses none. */
  decode(raw: string): string {
    return this.encoding === 'utf8' ? fromRaw(raw) : raw;
  }
}

export const asLines = (content: string | Uint8Array | Lines): Lines =>
  content instanceof Lines ? content : new Lines(content);

/** Computes something about a text once, for as long as the text lives. */
export const perText =
  <T>(compute: (lines: Lines) => T): ((lines: Lines) => T) =>
  (lines) => {
    lines.derived ??= new Map();
    if (!lines.derived.has(compute)) lines.derived.set(compute, compute(lines));
    return lines.derived.get(compute) as T;
  };
