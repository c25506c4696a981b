import type { Lines } from '../text/lines.ts';
import { anchorAt, lineAnchor } from './anchor.ts';
import { type Scheme, VIS } from './schemes.ts';

/** A 1-based line number and the line's text. */
export type Row = readonly [line: number, text: string];

export interface Window {
  from: number;
  to: number;
  rows: Row[];
}

export interface RenderOptions {
  scheme?: Scheme;
  indent?: string;
}

const withoutCr = (text: string): string => (text.endsWith('\r') ? text.slice(0, -1) : text);

/** The rows from one 1-based line to another, inclusive, as far as the text has them. */
export function rowsOf(lines: Lines, from = 1, to: number = lines.count): Row[] {
  const rows: Row[] = [];
  for (let line = Math.max(from, 1); line <= Math.min(to, lines.count); line++) rows.push([line, lines.text(line - 1)]);
  return rows;
}

const showLine = ([line, text]: Row, scheme: Scheme = VIS): string =>
  `${lineAnchor(line, text, scheme)}${scheme.gutter}${withoutCr(text)}`;

export const renderAnchored = (rows: readonly Row[], { scheme, indent = '' }: RenderOptions = {}): string =>
  rows.map((row) => indent + showLine(row, scheme)).join('\n');

/** A gutter for people: right-aligned line numbers and no hashes. */
export function renderNumbered(rows: readonly Row[]): string {
  const width = String(rows.reduce((widest, [line]) => Math.max(widest, line), 0)).length;
  return rows.map(([line, text]) => `${String(line).padStart(width)}${VIS.gutter}${withoutCr(text)}`).join('\n');
}

/** Splits rows into runs of consecutive lines. */
export function toWindows(rows: readonly Row[]): Window[] {
  const windows: Window[] = [];
  for (const row of rows) {
    const last = windows.at(-1);
    if (last?.to === row[0] - 1) {
      last.to++;
      last.rows.push(row);
    } else windows.push({ from: row[0], to: row[0], rows: [row] });
  }
  return windows;
}

export const renderWindows = (rows: readonly Row[], render: (rows: Row[]) => string = renderAnchored): string =>
  toWindows(rows)
    .map((window) => `-- range ${window.from}-${window.to} --\n${render(window.rows)}`)
    .join('\n');

/** Anchor to text, in line order. */
export const anchorMap = (rows: readonly Row[], scheme: Scheme = VIS): Record<string, string> =>
  Object.fromEntries(rows.map(([line, text]) => [lineAnchor(line, text, scheme), withoutCr(text)]));

export const rowsOfMap = (map: Readonly<Record<string, string>>): Row[] =>
  Object.entries(map)
    .map(([anchor, text]): Row => [Number.parseInt(anchor, 10), text])
    .sort((a, b) => a[0] - b[0]);

const EXCERPT_LINES = 40;
export const EXCERPT_WIDTH = 400;

/** Shown lines for a refusal: 0-based `first` to `last` and a margin, with the middle of a long run left out. */
export function excerpt(lines: Lines, first: number, last: number, scheme: Scheme = VIS, margin = 2): string[] {
  const [from, to] = [Math.max(first - margin, 0), Math.min(last + margin, lines.count - 1)];
  const shown: string[] = [];
  for (let index = from; index <= to; index++) {
    if (shown.length === EXCERPT_LINES / 2) index = Math.max(index, to - EXCERPT_LINES / 2 + 1);
    const raw = lines.rawLine(index);
    // A cut can fall inside a character.
    const text =
      raw.length > EXCERPT_WIDTH
        ? `${lines.decode(raw.slice(0, EXCERPT_WIDTH)).replace(/\ufffd$/, '')}…`
        : lines.decode(raw);
    shown.push(anchorAt(lines, index, scheme) + scheme.gutter + text);
  }
  return shown;
}
