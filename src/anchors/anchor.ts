import { asLines, type Lines, perText } from '../text/lines.ts';
import { neutralise, squash } from '../text/strings.ts';
import { RHO, type Scheme, VIS } from './schemes.ts';

export interface Anchor {
  /** 1-based. */
  line: number;
  hash: number;
  scheme: Scheme;
  /** The text behind the gutter, where a whole shown line was given. */
  shown: string | undefined;
}

const ANCHOR = /^(["'`]*)\s*(\d{1,9}) *: *([\da-fA-F]{2,3})["'`]*(?:(?:[ \t]*[│|]| {2})([^\n]*))?$/;

export const formatHash = (hash: number, scheme: Scheme): string => hash.toString(16).padStart(scheme.digits, '0');

export const lineHash = (text: string, scheme: Scheme = VIS): string => formatHash(scheme.hash(text), scheme);

export const lineAnchor = (line: number, text: string, scheme: Scheme = VIS): string =>
  `${line}:${lineHash(text, scheme)}`;

export const formatAnchor = ({ line, hash, scheme }: Anchor): string => `${line}:${formatHash(hash, scheme)}`;

const LONG_LINE = 2000;
const longHashes = perText(() => new Map<string, number>());

/** Many edits can share one enormous line, which is then hashed only once. */
function hashAt(lines: Lines, index: number, scheme: Scheme): number {
  if (lines.start(index + 1) - lines.start(index) < LONG_LINE) return scheme.hash(lines.text(index));
  const [known, key] = [longHashes(lines), `${scheme.name} ${index}`];
  if (!known.has(key)) known.set(key, scheme.hash(lines.text(index)));
  return known.get(key)!;
}

export const anchorAt = (lines: Lines, index: number, scheme: Scheme = VIS): string =>
  `${index + 1}:${formatHash(hashAt(lines, index, scheme), scheme)}`;

/** Reads a bare anchor or a whole shown line, with or without stray quotes. */
export function parseAnchor(text: string): Anchor | undefined {
  const match = ANCHOR.exec(text.trim());
  if (!match) return undefined;
  const quote = match[1]!;
  const digits = match[3]!;
  const line = Number(match[2]);
  let shown = match[4]?.trim();
  if (quote && shown?.endsWith(quote)) shown = shown.slice(0, -quote.length);
  if (line === 0) return undefined;
  return {
    line,
    hash: Number.parseInt(digits, 16),
    scheme: digits.length === 2 ? RHO : VIS,
    shown: shown || undefined,
  };
}

/** The `line:hash` inside an anchor or a shown line. */
export function anchorToken(text: string): string | undefined {
  const anchor = parseAnchor(text);
  return anchor && formatAnchor(anchor);
}

/** True for an anchor or a shown line; false for a plain line number. */
export const isAnchor = (text: string): boolean => parseAnchor(text) !== undefined;

/** True for an anchor with no text behind it. */
export const isBareAnchor = (text: string): boolean => /^["'`]*\d+:[\da-f]{2,3}["'`]* ?[│|]?$/i.test(text.trim());

/** Shown text may be cut short, or shortened with an ellipsis, but may not say anything that the line does not. */
function agrees(shown: string, line: string): boolean {
  const plain = (text: string): string => squash(neutralise(text));
  const whole = plain(line);
  let at = 0;
  return plain(shown)
    .split(/\.{3}|…/)
    .every((piece) => {
      const found = whole.indexOf(piece, at);
      at = found + piece.length;
      return found >= 0;
    });
}

/** Whether the line at a 0-based index could be the one that the anchor was minted for. */
export function fits(lines: Lines, index: number, { hash, scheme, shown }: Anchor): boolean {
  if (index < 0 || index >= lines.count) return false;
  return hashAt(lines, index, scheme) === hash && (shown === undefined || agrees(shown, lines.text(index)));
}

const perScheme = <T>(compute: (lines: Lines, scheme: Scheme) => T): ((lines: Lines, scheme: Scheme) => T) => {
  const [vis, rho] = [perText((lines) => compute(lines, VIS)), perText((lines) => compute(lines, RHO))];
  return (lines, scheme) => (scheme === VIS ? vis : rho)(lines);
};

/** Every line's hash. Only a stale anchor needs them all. */
export const allHashes: (lines: Lines, scheme: Scheme) => Uint16Array = perScheme((lines, scheme) => {
  const hashes = new Uint16Array(lines.count);
  for (let index = 0; index < lines.count; index++) hashes[index] = hashAt(lines, index, scheme);
  return hashes;
});

const hashTable = perScheme((lines, scheme) => {
  const table = new Map<number, number[]>();
  allHashes(lines, scheme).forEach((hash, index) => {
    table.get(hash)?.push(index) ?? table.set(hash, [index]);
  });
  return table;
});

/** 0-based indices of the lines with a hash, in order. */
export const linesWithHash = (lines: Lines, hash: number, scheme: Scheme): readonly number[] =>
  hashTable(lines, scheme).get(hash) ?? [];

/** 0-based indices of the lines whose hash is `hash`, given in hex. */
export const findHash = (content: string | Uint8Array | Lines, hash: string): number[] => [
  ...linesWithHash(asLines(content), Number.parseInt(hash, 16), hash.length === 2 ? RHO : VIS),
];
