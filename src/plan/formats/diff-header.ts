import type { Cursor } from './cursor.ts';
import { opensFileHeader } from './diff-hunk.ts';
import { commonPath, gitNames, marksAbsent, NO_FILE, nameIn } from './diff-names.ts';

/** What stands above a file's hunks. */
export interface FileHeader {
  /** Undefined where the names are missing or disagree. */
  path?: string | undefined;
  move?: string;
  oldId?: string | undefined;
  newId?: string | undefined;
  /** Set for a new file and a changed mode. */
  newMode?: string;
  created?: boolean;
  deleted?: boolean;
  /** It has the `---` and `+++` lines. */
  paired?: boolean;
  /** A side is dated as missing, which holds only if the hunk agrees. */
  oldAbsent?: boolean;
  newAbsent?: boolean;
  /** The header says that the content differs, so hunks must follow. */
  differs?: boolean;
  unsupported?: string;
}

const GIT = 'diff --git ';
const FIELD =
  /^(index|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|GIT binary|Binary files) /;
const IDS = /^([0-9a-f]+)\.\.([0-9a-f]+)/i;
const SPECIAL_MODES: Record<string, string> = { '120000': 'a symbolic link', '160000': 'a submodule' };

export const opensGitHeader = (cursor: Cursor): boolean => cursor.startsWith(GIT);

function readField(cursor: Cursor, header: FileHeader, field: string, value: string): void {
  if (field === 'index' || field.endsWith('mode')) {
    const special = SPECIAL_MODES[value.slice(-6)];
    if (special && (field !== 'index' || value.at(-7) === ' ')) header.unsupported ??= special;
  }
  switch (field) {
    case 'index':
      [, header.oldId, header.newId] = IDS.exec(value.toLowerCase()) ?? [];
      header.differs = true;
      break;
    case 'new file mode':
    case 'new mode':
      header.created ||= field === 'new file mode';
      header.newMode = value;
      break;
    case 'deleted file mode':
      header.deleted = true;
      break;
    case 'rename from':
      header.path = nameIn(cursor, value);
      break;
    case 'rename to':
      header.move = nameIn(cursor, value);
      break;
    case 'copy to':
      header.path = nameIn(cursor, value);
      header.unsupported ??= 'a copy';
      break;
    case 'similarity index':
      header.differs ||= value !== '100%';
      break;
    case 'GIT binary':
    case 'Binary files':
      header.unsupported ??= 'a binary patch';
  }
}

/** Reads git's header lines and the `---` and `+++` pair, whichever are there. `recursive` is for `diff -r`. */
export function readFileHeader(cursor: Cursor, recursive: boolean): FileHeader {
  const header: FileHeader = {};
  const { line } = cursor;
  const git = opensGitHeader(cursor);
  const names = git ? gitNames(cursor, cursor.content.slice(GIT.length).trimEnd()) : undefined;
  while (git) {
    const field = FIELD.exec(cursor.advance().content)?.[1];
    if (!field) break;
    readField(cursor, header, field, cursor.content.slice(field.length).trim());
  }
  if (header.move !== undefined ? !header.path : header.path && !header.unsupported) {
    cursor.fail('a rename needs both "rename from" and "rename to"', line);
  }
  const listed = names && commonPath(...names, true);
  if (!opensFileHeader(cursor)) {
    header.path ??= listed;
    return header;
  }
  const side = (): [string, boolean] => {
    const field = cursor.content.slice(4);
    const name = nameIn(cursor, field);
    cursor.advance();
    return [name, marksAbsent(field)];
  };
  const [[before, oldAbsent], [after, newAbsent]] = [side(), side()];
  const [created, deleted] = [before === NO_FILE, after === NO_FILE];
  const repeats = names && (created || before === names[0]) && (deleted || after === names[1]);
  const path = (repeats && listed) || commonPath(before, after, git || recursive);
  if (!listed || listed === path) header.path ??= path;
  header.created ||= created;
  header.deleted ||= deleted;
  return Object.assign(header, { oldAbsent, newAbsent, paired: true, differs: true });
}
