import { type Lines, perText, toRaw } from '../text/lines.ts';
import { PLAIN, squash } from '../text/strings.ts';
import { Chains } from './chains.ts';
import { Finder } from './finder.ts';

/** A file with some differences flattened away, and the way back to its own offsets. */
export interface View {
  finder: Finder;
  /** The offset in the file of the character at an offset in the view. */
  origin: (offset: number) => number;
}

/** Decides whether the space between two bytes still counts. */
export type Separates = (before: number, after: number) => boolean;

const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

const RAW_PLAIN = new Map([...PLAIN].map(([fancy, plain]) => [toRaw(fancy), plain.charCodeAt(0)]));

/** The length of the typographic character at an offset, or 1 for any other byte. */
export function widthAt(raw: string, offset: number): number {
  const lead = raw.charCodeAt(offset);
  const width = lead === 0xc2 ? 2 : lead === 0xe2 || lead === 0xe3 ? 3 : 1;
  return width > 1 && RAW_PLAIN.has(raw.slice(offset, offset + width)) ? width : 1;
}

/** Folds typography and reduces each run of space to one space, or to none. The result has a space at each end. */
export function collapse(raw: string, start: number, separates: Separates): { text: string; origins: Uint32Array } {
  const bytes = Buffer.allocUnsafe(raw.length + 2);
  const origins = new Uint32Array(raw.length + 2);
  let size = 1;
  let spaced = false;
  bytes[0] = 32;
  for (let offset = start, width = 1; offset < raw.length; offset += width) {
    let code = raw.charCodeAt(offset);
    width = code < 0xc2 ? 1 : widthAt(raw, offset);
    if (width > 1) code = RAW_PLAIN.get(raw.slice(offset, offset + width))!;
    if (isSpace(code)) spaced = size > 1;
    else {
      if (spaced && separates(bytes[size - 1]!, code)) bytes[size++] = 32;
      spaced = false;
      origins[size] = offset;
      bytes[size++] = code;
    }
  }
  bytes[size++] = 32;
  return { text: bytes.toString('latin1', 0, size), origins };
}

export const collapsedView = (separates: Separates): ((lines: Lines) => View) =>
  perText((lines) => {
    const { text, origins } = collapse(lines.raw, lines.start(0), separates);
    return { finder: new Finder(text), origin: (offset) => origins[offset]! };
  });

/** The file with LF endings, no BOM, and no final newline that it does not have. */
export const lfView: (lines: Lines) => View = perText((lines) => {
  const start = lines.start(0);
  const body = lines.raw.slice(start, lines.terminated ? undefined : lines.end(lines.count - 1));
  if (!body.includes('\r\n')) return { finder: new Finder(body), origin: (offset) => start + offset };
  const text = body.replaceAll('\r\n', '\n');
  const origins = new Uint32Array(text.length + 1);
  for (let offset = 0, at = 0; offset <= text.length; offset++, at++) {
    origins[offset] = start + at;
    if (body.charCodeAt(at) === 13 && body.charCodeAt(at + 1) === 10) at++;
  }
  return { finder: new Finder(text), origin: (offset) => origins[offset]! };
});

/** The end of a line tells it from most others, and is quicker to hash than all of it. */
const KEY_LENGTH = 12;

const NOT_ASCII = -1;

/** Hashes the last non-space characters of a range. Gives up at one outside ASCII, unless the text is already squashed. */
function hashRange(text: string, start: number, end: number, squashed: boolean): number {
  let hash = 0;
  for (let offset = end - 1, left = KEY_LENGTH; offset >= start && left > 0; offset--) {
    const code = text.charCodeAt(offset);
    if (code > 127 && !squashed) return NOT_ASCII;
    if (code <= 32) continue;
    hash = (hash * 31 + code) & 0xffffff;
    left--;
  }
  return hash;
}

/** A key that is equal for any two lines which some line pass would match. */
export function lineKey(text: string): number {
  const plain = hashRange(text, 0, text.length, false);
  if (plain !== NOT_ASCII) return plain;
  const squashed = squash(text);
  return hashRange(squashed, 0, squashed.length, true);
}

/** The loop stands alone, so that it is compiled early and stays so. */
function asciiKeys(raw: string, starts: Int32Array): Int32Array {
  const keys = new Int32Array(starts.length - 1);
  for (let index = 0; index < keys.length; index++)
    keys[index] = hashRange(raw, starts[index]!, starts[index + 1]!, false);
  return keys;
}

/** One index serves every line pass. */
export const lineIndex: (lines: Lines) => Chains = perText((lines) => {
  const keys = asciiKeys(lines.raw, lines.starts);
  for (let at = keys.indexOf(NOT_ASCII); at >= 0; at = keys.indexOf(NOT_ASCII, at + 1))
    keys[at] = lineKey(lines.text(at));
  return new Chains(keys);
});
