/** What every reader yields. It can say more than a YAML plan can spell: order, landmarks and line hints. */
export interface Plan {
  /** The plan's path, or a label such as `stdin`. */
  name: string;
  message?: string;
  /** The commit that the plan was written against. */
  base?: string;
  files: FileEntry[];
  /** For a plan kept in the tree: its path from the root, and the id of the bytes that were read. */
  source?: { path: string; id: string };
  /** Finds lines on demand, for readers that leave `line` out to save time. */
  lineOf?: (item: FileEntry | Edit) => number | undefined;
}

export interface FileEntry {
  path: string;
  /** 1-based line in the plan. */
  line?: number;
  /** A blob id, or a prefix of one, in lower case. */
  base?: string;
  /** The edits carry their own context, so they may go on when `base` cannot be found. */
  baseIsHint?: boolean;
  edits?: Edit[];
  write?: string;
  delete?: boolean;
  /** With `delete`: the text that the file must still hold. */
  expect?: string;
  move?: string;
  /** Turns off the text guards for `write`. */
  verbatim?: boolean;
  /** As for an edit. */
  stray?: string;
  executable?: boolean;
  /** Whether the result ends in a newline. By default it does if the file did. */
  finalNewline?: boolean;
  /** Names a feature of the format that cannot be applied, such as "a binary patch". */
  unsupported?: string;
}

interface EditText {
  /** The new text. */
  text: string;
  /** 1-based line in the plan. */
  line?: number;
  verbatim?: boolean;
  /** Shift the text to the depth of the line that it is anchored to. */
  matchIndent?: boolean;
  /** The text was unquoted YAML, or a block with no indentation indicator, so its depth is unknown. */
  bareBlock?: boolean;
  /** A control character in the text that a backslash in quotes may have made by accident. */
  stray?: string;
}

export interface RangeEdit extends EditText {
  kind: 'range';
  from: string;
  to?: string;
}

export interface InsertEdit extends EditText {
  kind: 'insert';
  side: 'after' | 'before';
  anchor: string;
}

export interface SearchEdit extends EditText {
  kind: 'search';
  search: string;
  all?: boolean;
  nth?: number;
  eof?: boolean;
  /** Also try a pass that ignores the spacing around punctuation. */
  spacing?: boolean;
}

/**
 * A hunk of a diff. `search` is its context and removed lines, `text` its context and added lines,
 * each line ending in LF. A file's hunks must land in the order given.
 */
export interface HunkEdit extends EditText {
  kind: 'hunk';
  /** Empty for a hunk of added lines only. */
  search: string;
  /** Lines to find in turn before the hunk, outermost first. */
  landmarks?: string[];
  /** How many lines of the old file stand before the hunk, by its header. */
  offset?: number;
  /** The line that the header says the hunk stands under. It can discredit `offset`. */
  heading?: string;
  eof?: boolean;
}

export type AnchoredEdit = RangeEdit | InsertEdit;
export type Edit = AnchoredEdit | SearchEdit | HunkEdit;

export const isAnchored = (edit: Edit): edit is AnchoredEdit => edit.kind === 'range' || edit.kind === 'insert';

export const planLine = (plan: Plan, item: FileEntry | Edit): number | undefined => item.line ?? plan.lineOf?.(item);
