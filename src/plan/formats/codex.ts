import type { FileEntry, HunkEdit } from '../../model/plan.ts';
import { type Cursor, NONE, wholeLines } from './cursor.ts';
import { ADDED, hunkHeader, isSign, Sides } from './hunk.ts';

const BEGIN = '*** Begin Patch';
const END = '*** End Patch';
const END_OF_FILE = '*** End of File';
const MOVE = '*** Move to:';
const FILE = /^\*\*\* (Add|Delete|Update) File:/;
const CHANGE_FOLDER = /\bcd +(?:"([^"]+)"|'([^']+)'|([^\s&;]+)) *(?:&&|;) *apply_?patch\b/;

export const opensEnvelope = (trimmed: string): boolean => trimmed === BEGIN;
export const belongsInEnvelope = (trimmed: string): boolean => trimmed === END || FILE.test(trimmed);

/** The line of the End marker. An indented one may be context, and counts only where the envelope has no other. */
function endLine(begin: Cursor): number {
  let indented: number | undefined;
  for (const cursor = begin.fork().advance(); !cursor.done; cursor.advance()) {
    const { first } = cursor;
    if (cursor.pad) {
      if (cursor.content.trim() === END) indented = cursor.line;
    } else if (first !== NONE && !isSign(first)) {
      const line = cursor.content.trimEnd();
      if (line === END) return cursor.line;
      if (line === BEGIN || (indented && !/^(?:@@|\*\*\* )/.test(line))) break;
    }
  }
  return indented ?? begin.fail(`this patch has no "${END}", so it may be cut off`);
}

function readAdded(cursor: Cursor, end: number): string {
  const lines: string[] = [];
  let kept = 0;
  for (; cursor.line < end && (cursor.first === ADDED || cursor.first === NONE); cursor.advance()) {
    lines.push(cursor.content.slice(1));
    if (cursor.first === ADDED) kept = lines.length;
  }
  return wholeLines(lines.slice(0, kept));
}

function readChunk(cursor: Cursor, end: number): HunkEdit {
  const { line } = cursor;
  const landmarks: string[] = [];
  let offset: number | undefined;
  for (; cursor.startsWith('@@'); cursor.advance()) {
    const header = hunkHeader(cursor.content);
    const landmark = cursor.content.trimEnd().slice(2).replace(/ @@$/, '').replace(/^ /, '');
    if (header) offset = header.offset;
    else if (landmark && landmark !== '...') landmarks.push(landmark);
  }
  const sides = new Sides();
  // Empty lines after the last marked one only set the chunk apart from the next.
  let blanks = 0;
  for (; cursor.line < end && (cursor.first === NONE || isSign(cursor.first)); cursor.advance()) {
    if (cursor.first === NONE) blanks++;
    else {
      sides.addBlanks(blanks);
      blanks = 0;
      sides.addLine(cursor);
    }
  }
  if (cursor.line < end && !cursor.startsWith('@@') && !cursor.startsWith('***')) {
    cursor.fail('each line of a chunk must start with a space, "-" or "+"');
  }
  if (sides.empty) cursor.fail('this chunk has no lines', line);
  const edit = sides.toEdit(line);
  if (landmarks.length) edit.landmarks = landmarks;
  if (offset !== undefined) edit.offset = offset;
  if (cursor.content.trimEnd() === END_OF_FILE) {
    edit.eof = true;
    cursor.advance();
  }
  return edit;
}

function readChunks(cursor: Cursor, end: number): HunkEdit[] {
  const edits: HunkEdit[] = [];
  while (cursor.line < end && !cursor.startsWith('***')) {
    if (cursor.first === NONE) cursor.advance();
    else edits.push(readChunk(cursor, end));
  }
  return edits;
}

function takePath(cursor: Cursor, folder: string): string {
  const { content } = cursor;
  const path = content.slice(content.indexOf(':') + 1).trim() || cursor.fail('this header names no file');
  cursor.advance();
  return folder && !path.startsWith('/') ? `${folder}/${path}` : path;
}

function readFile(cursor: Cursor, end: number, folder: string): FileEntry {
  const { line } = cursor;
  const action =
    FILE.exec(cursor.content.trim())?.[1] ??
    cursor.fail(`expected "*** Add File:", "*** Update File:", "*** Delete File:" or "${END}"`);
  const path = takePath(cursor, folder);
  if (action === 'Delete') return { path, line, delete: true };
  if (action === 'Add') return { path, line, write: readAdded(cursor, end) };
  const entry: FileEntry = { path, line };
  if (cursor.startsWith(MOVE)) entry.move = takePath(cursor, folder);
  const edits = readChunks(cursor, end);
  if (!entry.move && edits.every((edit) => edit.search === edit.text)) {
    cursor.fail('this update changes nothing: it needs lines that start with "-" or "+"', line);
  }
  return edits.length ? { ...entry, edits, finalNewline: true } : entry;
}

/** Reads the envelope that opens on the current line. `command` is the line above, which may change folder first. */
export function readEnvelope(cursor: Cursor, command = ''): FileEntry[] {
  const { line } = cursor;
  const end = endLine(cursor);
  const folder = CHANGE_FOLDER.exec(command.slice(-1000))?.slice(1).find(Boolean) ?? '';
  if (cursor.advance().startsWith('*** Environment ID:')) cursor.advance();
  const files: FileEntry[] = [];
  while (cursor.skipBlanks().line < end) files.push(readFile(cursor, end, folder));
  if (!files.length) cursor.fail('this patch names no file', line);
  cursor.advance();
  return files;
}
