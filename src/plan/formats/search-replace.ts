import type { FileEntry } from '../../model/plan.ts';
import { type Cursor, wholeLines } from './cursor.ts';

const OPENER = /^(<{5,}(?=SEARCH)|<{3,}(?= )|-{3,}(?= )) ?SEARCH>?$/;
const CLOSER = /^(>{3,}|\+{3,}) ?REPLACE>?$/;
const DIVIDER = /^={3,}$/;

export const opensSearch = (trimmed: string): boolean => OPENER.test(trimmed);
export const closesSearch = (trimmed: string): boolean => CLOSER.test(trimmed);

/** The lines up to the block's closer. A marker of another width or depth is content. */
function readBody(cursor: Cursor, pad: number, width: number): string[] {
  const opener = cursor.line;
  const body: string[] = [];
  let nested = false;
  for (cursor.advance(); !cursor.done; cursor.advance()) {
    const line = cursor.content;
    const marker = cursor.pad === pad ? line.trim() : '';
    const closer = CLOSER.exec(marker)?.[1];
    if (closer && (!nested || closer.length === width)) {
      cursor.advance();
      return body;
    }
    const inner = OPENER.exec(line.trim())?.[1];
    if (inner?.length === width && cursor.pad <= pad + 1) {
      cursor.fail(`this SEARCH block has no ">>>>>>> REPLACE" before the next one, on line ${cursor.line}`, opener);
    }
    nested ||= Boolean(inner && marker);
    body.push(line);
  }
  return cursor.fail('this SEARCH block has no ">>>>>>> REPLACE", so the plan may be cut off', opener);
}

/** The indexes of the lines that could be the divider. The one inside a whole merge conflict cannot. */
function dividers(body: string[], pad: number, width: number): number[] {
  const found: number[] = [];
  let conflict: number | undefined;
  body.forEach((line, index) => {
    if (line.startsWith('<<<<<<< ')) conflict = found.length;
    else if (line.startsWith('>>>>>>> ')) {
      if (conflict === found.length - 1) found.pop();
      conflict = undefined;
    } else if (line.indexOf('=') === pad && DIVIDER.test(line.trim())) found.push(index);
  });
  const widthAt = (index: number): number | undefined => body[index]?.trim().length;
  const fitting = found.filter((index) => widthAt(index) === width);
  if (fitting.length || found.length > 1) return fitting;
  // A lone divider may be miscounted by a little, unless it could be the underline of the line above.
  return found.filter((index) => Math.abs(widthAt(index)! - 7) <= 2 && widthAt(index) !== widthAt(index - 1));
}

/** Reads the block that opens on the current line. */
export function readSearchReplace(cursor: Cursor, path: string): FileEntry {
  const { line, pad } = cursor;
  const width = OPENER.exec(cursor.content.trim())![1]!.length;
  const body = readBody(cursor, pad, width);
  const [divider, rival] = dividers(body, pad, width);
  if (divider === undefined) cursor.fail(`this SEARCH block has no divider: a line of ${width} "="`, line);
  if (rival !== undefined) {
    const both = `lines ${line + 1 + divider} and ${line + 1 + rival}`;
    cursor.fail(`${both} could each be this block's divider; make its three markers wider than any in the text`, line);
  }
  const text = wholeLines(body.slice(divider + 1));
  if (divider > 0) {
    return { path, line, edits: [{ kind: 'search', search: wholeLines(body.slice(0, divider)), text, line }] };
  }
  if (pad && /^[ \t]/.test(text))
    cursor.fail("the markers are indented, so the new file's indentation is unclear", line);
  return { path, line, write: text };
}
