import type { HunkEdit } from '../../model/plan.ts';
import { type Cursor, NONE } from './cursor.ts';
import { closes, type Fence } from './fences.ts';
import { ADDED, CONTEXT, type HunkHeader, hunkHeader, isSign, REMOVED, Sides } from './hunk.ts';

const BACKSLASH = 92;
const USUAL_CONTEXT = 3;
/** What tools print after a hunk. */
const FOLLOWER =
  /^(?:@@|diff |--|Index: |Only in |Binary files |Submodule |From \w{40}|commit \w{40}|base-commit: |[A-Z]{3,}$)/;

/** What the hunks of one input share. */
export interface DiffState {
  fence?: Fence | undefined;
  /** Whether every header so far has counted its lines right. Undefined before the first. */
  countsHold?: boolean;
}

export interface Hunk {
  edit: HunkEdit;
  /** Whether each side ends without a newline. */
  oldOpen: boolean;
  newOpen: boolean;
  /** Its changed lines differ only in their endings. */
  onlyEndings: boolean;
}

export const opensFileHeader = (cursor: Cursor): boolean =>
  cursor.startsWith('--- ') && cursor.fork().advance().startsWith('+++ ');

/** How many of the pending empty lines the header counts as context. Negative unless they complete its counts. */
function blanksOwed(header: HunkHeader | undefined, sides: Sides, blanks: number): number {
  if (!header) return -1;
  const owed = header.oldCount - sides.before.length;
  return owed <= blanks && owed === header.newCount - sides.after.length ? owed : -1;
}

/** Whether a line that starts with `--` is the next file's header or a mail's signature, and not a removed line. */
function endsHunk(cursor: Cursor, header: HunkHeader | undefined, sides: Sides, blanks: number): boolean {
  const owed = blanksOwed(header, sides, blanks);
  const next = cursor.fork().advance();
  if (!cursor.startsWith('--- ')) {
    const line = cursor.content.trimEnd();
    if (line === '---') return owed >= 0 && blanks > owed;
    return line === '--' && (/^\d+\.\d/.test(next.content) || (owed >= 0 && /^\w/.test(next.content)));
  }
  if (!next.startsWith('+++ ')) return owed >= 0 && next.done;
  if (owed >= 0) return true;
  if (!next.advance().startsWith('@@')) return false;
  // Only a hunk with no context can end in such a pair and have another hunk follow.
  const counted = header?.oldCount === sides.before.length + 1 && header.newCount === 1;
  return !(counted && !sides.after.length && !blanks);
}

/** Miscounting and truncation both leave lines owed. A whole hunk ends in about as much context as it began with. */
function isCutShort(header: HunkHeader, sides: Sides, state: DiffState): boolean {
  if (sides.before.length > header.oldCount || sides.after.length > header.newCount) return false;
  const { leading, trailing } = sides;
  const least = Math.max(1, Math.min(leading, USUAL_CONTEXT));
  return state.countsHold === true || trailing < least || trailing > Math.max(leading, USUAL_CONTEXT);
}

function checkFollower(cursor: Cursor, state: DiffState, mayBeProse: boolean): void {
  if (cursor.done || FOLLOWER.test(cursor.content)) return;
  if (state.fence ? closes(state.fence, cursor.content.trimEnd()) : mayBeProse) return;
  cursor.fail('each line of a hunk must start with a space, "-" or "+"');
}

/** Reads the hunk at the current line. With `exact`, lines keep a CR that the diff's own lines lack. */
export function readHunk(cursor: Cursor, state: DiffState, exact: boolean): Hunk {
  const { line, text } = cursor;
  const headed = cursor.startsWith('@@');
  const header = headed ? hunkHeader(cursor.content) : undefined;
  const keepCr = exact && !cursor.endsInCr;
  if (headed) cursor.advance();
  const sides = new Sides();
  let [oldOpen, newOpen] = [false, false];
  let [blanks, last, crBalance] = [0, NONE, 0];
  let afterGap: number | undefined;
  for (; !cursor.done; cursor.advance()) {
    const sign = cursor.first;
    if (
      sign === NONE ||
      (sign === CONTEXT && cursor.end === cursor.start + 1 && blanksOwed(header, sides, blanks) >= 0)
    ) {
      blanks++;
      continue;
    }
    if (sign === BACKSLASH && cursor.startsWith('\\ ')) {
      if (blanks) last = CONTEXT;
      sides.addBlanks(blanks);
      blanks = 0;
      oldOpen ||= last !== ADDED;
      newOpen ||= last !== REMOVED;
      continue;
    }
    if (!isSign(sign)) break;
    if (sign === REMOVED && cursor.startsWith('--') && endsHunk(cursor, header, sides, blanks)) break;
    if ((oldOpen && sign !== ADDED) || (newOpen && sign !== REMOVED)) {
      if (blanks) break;
      cursor.fail('this line follows the one that "\\ No newline at end of file" marks as the last');
    }
    if (blanks) {
      const owed = blanksOwed(header, sides, blanks);
      if (owed >= 0 && owed < blanks) afterGap ??= cursor.line;
      sides.addBlanks(blanks);
      blanks = 0;
    }
    const cr = cursor.endsInCr;
    if (cr && sign !== CONTEXT) crBalance += sign === ADDED ? 1 : -1;
    sides.add(sign, text.slice(cursor.start + 1, cr && keepCr ? cursor.end + 1 : cursor.end));
    last = sign;
  }

  const owed = blanksOwed(header, sides, blanks);
  sides.addBlanks(owed);
  if (cursor.done && header && owed < 0 && isCutShort(header, sides, state)) {
    cursor.fail('this hunk has fewer lines than its header counts, so the diff may be cut off', line);
  }
  checkFollower(cursor, state, owed >= 0 || blanks > 0);
  if (sides.empty || (cursor.done && !sides.changed)) cursor.fail('this hunk has no "-" or "+" lines', line);
  if (afterGap && owed < 0 && !state.fence && !FOLLOWER.test(cursor.content)) {
    cursor.fail('this line could be prose or more of the hunk above; put the diff in a fence', afterGap);
  }
  state.countsHold = (state.countsHold ?? true) && owed >= 0;
  const edit = sides.toEdit(line);
  if (header) edit.offset = header.offset;
  if (header?.heading) edit.heading = header.heading;
  return { edit, oldOpen, newOpen, onlyEndings: crBalance !== 0 && oldOpen === newOpen && edit.search === edit.text };
}
