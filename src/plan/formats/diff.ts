import type { FileEntry } from '../../model/plan.ts';
import { type Cursor, NONE } from './cursor.ts';
import { type FileHeader, opensGitHeader, readFileHeader } from './diff-header.ts';
import { type DiffState, type Hunk, opensFileHeader, readHunk } from './diff-hunk.ts';
import { commonPath, nameIn } from './diff-names.ts';
import { isSign } from './hunk.ts';

const COMBINED = /^diff --(?:cc|combined) /;
const COMBINED_LINE = /^(?:[-+ @\\]|index |mode |new file |deleted file |Binary files )/;
const BINARY = /^Binary files (.{1,1000}?) and (.{1,1000}) differ$/;
const SUBMODULE = /^Submodule (.{1,1000}) [0-9a-f]{7,64}\.{2,3}[0-9a-f]{7,64}/;
/** How the id of an empty blob starts, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(?:e69de29|473a0f4)/;
const BASE = /^(?!0+$)[0-9a-f]{7,64}$/;

export const opensDiff = (cursor: Cursor): boolean =>
  opensGitHeader(cursor) ||
  opensFileHeader(cursor) ||
  [COMBINED, BINARY, SUBMODULE].some((pattern) => pattern.test(cursor.content));

export const opensHunk = (trimmed: string): boolean => /^@@(?: |-|$)/.test(trimmed);

/** The entry for a section that has no ordinary header, and that cannot be applied. */
function readOddity(cursor: Cursor): FileEntry | undefined {
  const { line, content } = cursor;
  if (COMBINED.test(content)) {
    const path = nameIn(cursor, content.replace(COMBINED, ''));
    do cursor.advance();
    while (!cursor.done && (cursor.first === NONE || COMBINED_LINE.test(cursor.content)));
    return { path, line, unsupported: 'a combined diff' };
  }
  const [, before, after] = BINARY.exec(content) ?? [];
  const path = before && after ? (commonPath(before, after, true) ?? after) : SUBMODULE.exec(content)?.[1];
  if (!path) return undefined;
  cursor.advance();
  return { path, line, unsupported: before ? 'a binary patch' : 'a submodule' };
}

function readHunks(cursor: Cursor, state: DiffState, header: FileHeader): Hunk[] {
  const hunks: Hunk[] = [];
  while (!cursor.done && cursor.first === NONE) cursor.advance();
  // Models sometimes leave out the first `@@` line.
  let headless = header.paired && isSign(cursor.first) && !cursor.startsWith('--');
  for (; headless || cursor.startsWith('@@'); headless = false) {
    header.created ||= header.oldAbsent && cursor.startsWith('@@ -0,0 ');
    header.deleted ||= header.newAbsent && cursor.content.includes(' +0,0 ');
    hunks.push(readHunk(cursor, state, Boolean(header.created || header.deleted)));
  }
  return hunks;
}

/** The whole text of a new or deleted file, from the only side that its hunks may have. */
function wholeFile(cursor: Cursor, hunks: Hunk[], created: boolean): string {
  const parts = hunks.map(({ edit, oldOpen, newOpen }) => {
    const [text, other, open] = created ? [edit.text, edit.search, newOpen] : [edit.search, edit.text, oldOpen];
    // An empty line that lost its sign reads as context.
    if (/[^\n]/.test(other)) {
      cursor.fail(
        `each line of a ${created ? 'new file must start with "+"' : 'deleted file must start with "-"'}`,
        edit.line,
      );
    }
    return open ? text.slice(0, -1) : text;
  });
  return parts.join('');
}

/** Edits keep a file's endings and its BOM, so these changes would be reported as made, and not be. */
function unsupportedIn(hunks: Hunk[], { deleted }: FileHeader): string | undefined {
  if (hunks.some((hunk) => hunk.onlyEndings)) return 'a change of line endings';
  const top = deleted ? undefined : hunks[0]?.edit;
  const dropsBom = top?.offset === 0 && top.search.startsWith('\ufeff') && !top.text.startsWith('\ufeff');
  return dropsBom ? 'the removal of a byte order mark' : undefined;
}

function addEdits(cursor: Cursor, entry: FileEntry, hunks: Hunk[]): void {
  entry.edits = hunks.map(({ edit, oldOpen, newOpen }) => {
    if (!edit.search && edit.offset === undefined) {
      cursor.fail('this hunk has neither context nor line numbers to place it by', edit.line);
    }
    if (oldOpen !== newOpen) {
      entry.finalNewline = oldOpen;
      edit.eof = true;
    }
    return edit;
  });
}

/**
 * Reads the file's section that opens on the current line. `given` names the file where the section does not,
 * and `command` is the line above it.
 */
export function readDiff(cursor: Cursor, state: DiffState, given?: string, command = ''): FileEntry {
  const oddity = readOddity(cursor);
  if (oddity) return oddity;
  const { line } = cursor;
  const headless = cursor.startsWith('@@');
  const header = readFileHeader(cursor, command.startsWith('diff -'));
  const hunks = readHunks(cursor, state, header);
  const problem = headless
    ? 'this hunk has no "---" and "+++" lines above it; add them, or name the file with --path'
    : 'this header does not name one file; use the same path on both sides, "rename from" and "rename to", or --path';
  const entry: FileEntry = { path: header.path || given || cursor.fail(problem, line), line };
  const unsupported = header.unsupported ?? unsupportedIn(hunks, header);
  if (unsupported) return { ...entry, unsupported };

  const { created, deleted, oldId = '', newId = '', newMode, move } = header;
  if (created && deleted) cursor.fail('this header marks the file as both new and deleted', line);
  const emptyFile = created && (newId ? EMPTY_BLOB.test(newId) : !header.differs && !cursor.done);
  if (!hunks.length && !deleted && !emptyFile && (created || header.differs || !(move || newMode))) {
    cursor.fail('this file has no hunks, so the diff may be cut off', line);
  }
  if (!created && BASE.test(oldId)) {
    entry.base = oldId;
    entry.baseIsHint = true;
  }
  if (move) entry.move = move;
  if (newMode && (!created || newMode === '100755')) entry.executable = newMode === '100755';
  if (created) entry.write = wholeFile(cursor, hunks, true);
  else if (deleted) {
    entry.delete = true;
    if (hunks.length || EMPTY_BLOB.test(oldId)) entry.expect = wholeFile(cursor, hunks, false);
  } else if (hunks.length) addEdits(cursor, entry, hunks);
  return entry;
}
