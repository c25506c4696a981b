import type { HunkEdit } from '../../model/plan.ts';
import { type Cursor, wholeLines } from './cursor.ts';

export const CONTEXT = 32;
export const ADDED = 43;
export const REMOVED = 45;

export const isSign = (code: number): boolean => code === CONTEXT || code === ADDED || code === REMOVED;

export interface HunkHeader {
  /** How many lines of the old file stand before the hunk. */
  offset: number;
  oldCount: number;
  newCount: number;
  /** The text after the closing @@. */
  heading: string;
}

const NUMBERS = /^@@ *-(\d{1,10})(?:,(\d{1,10}))? +\+\d{1,10}(?:,(\d{1,10}))? *(?:@@|$)/;

export function hunkHeader(line: string): HunkHeader | undefined {
  const found = NUMBERS.exec(line);
  if (!found) return undefined;
  const [start, oldCount] = [Number(found[1]), Number(found[2] ?? 1)];
  // An empty range names the line before it.
  const offset = oldCount ? Math.max(0, start - 1) : start;
  const close = found.input.indexOf('@@', 2);
  return {
    offset,
    oldCount,
    newCount: Number(found[3] ?? 1),
    heading: close < 0 ? '' : found.input.slice(close + 2).trim(),
  };
}

/** The two sides of a hunk, as its lines are read. */
export class Sides {
  readonly before: string[] = [];
  readonly after: string[] = [];
  /** Context lines ahead of the first change, and since the last. */
  leading = 0;
  trailing = 0;
  changed = false;

  get empty(): boolean {
    return !this.before.length && !this.after.length;
  }

  add(sign: number, line: string): void {
    if (sign !== ADDED) this.before.push(line);
    if (sign !== REMOVED) this.after.push(line);
    if (sign !== CONTEXT) {
      this.changed = true;
      this.trailing = 0;
    } else if (this.changed) this.trailing++;
    else this.leading++;
  }

  addLine(cursor: Cursor): void {
    this.add(cursor.first, cursor.text.slice(cursor.start + 1, cursor.end));
  }

  /** Editors and models drop the space from an empty context line. */
  addBlanks(count: number): void {
    for (let left = count; left > 0; left--) this.add(CONTEXT, '');
  }

  toEdit(line: number): HunkEdit {
    return { kind: 'hunk', search: wholeLines(this.before), text: wholeLines(this.after), line };
  }
}
