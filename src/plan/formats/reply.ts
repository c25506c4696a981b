import type { FileEntry } from '../../model/plan.ts';
import { blockPath, type ProseLine, pathInInfo } from './block-path.ts';
import { belongsInEnvelope, opensEnvelope, readEnvelope } from './codex.ts';
import type { Cursor } from './cursor.ts';
import { opensDiff, opensHunk, readDiff } from './diff.ts';
import type { DiffState } from './diff-hunk.ts';
import { closes, type Fence, failUnclosed, openedFence } from './fences.ts';
import { opensCommit, readCommit } from './mail.ts';
import { opensPlan, type Syntax, sight, syntaxAt, takeNative } from './native.ts';
import { closesRho, opensRho, readRho } from './rho.ts';
import { closesSearch, opensSearch, readSearchReplace } from './search-replace.ts';

export const KINDS = {
  native: 'a YAML or JSON plan',
  'search-replace': 'SEARCH/REPLACE blocks',
  codex: 'a "*** Begin Patch" envelope',
  diff: 'a unified diff',
  rho: '<<<<SET blocks',
} as const;
export type Kind = keyof typeof KINDS;

export interface NativeText {
  text: string;
  syntax: Syntax;
  fenced: boolean;
}

/** A changed line of a diff, as opposed to a bullet, a rule or a command's option. */
const CHANGE = /^(?:\+|--- |-(?! \S|-|$))/;

/**
 * Finds the plan among prose and fences. A block's reader takes all of its lines,
 * so the markers of one format mean nothing inside another.
 */
export class Reply {
  readonly files: FileEntry[] = [];
  readonly subjects: (string | undefined)[] = [];
  native: NativeText | undefined;
  private readonly cursor: Cursor;
  private readonly path: string | undefined;
  private readonly only: Kind | undefined;
  private readonly fences: Fence[] = [];
  private readonly diff: DiffState = {};
  private found: { kind: Kind; line: number } | undefined;
  /** The last two lines of prose since the last block. */
  private prose: ProseLine[] = [];
  /** The start of a fence that has only some of a plan's keys. */
  private maybeNative: { from: Cursor; fence: Fence } | undefined;
  /** Lines before this one have been looked at for a native plan. */
  private sighted = 0;
  private strayChange: number | undefined;

  constructor(cursor: Cursor, path: string | undefined, only: Kind | undefined) {
    this.cursor = cursor;
    this.path = path;
    this.only = only;
  }

  read(): this {
    const { cursor } = this;
    while (!cursor.skipBlanks().done) {
      const trimmed = cursor.content.trim();
      if (!this.readBlock(trimmed) && !this.readFence(trimmed)) this.readProse(trimmed);
    }
    if (this.fences[0] && (this.found || this.maybeNative)) failUnclosed(cursor, this.fences[0]);
    if (this.strayChange && this.found?.kind === 'diff') {
      cursor.fail('this line looks like part of a diff, but stands in no hunk', this.strayChange);
    }
    // With nothing better in the reply, the native reader can say what the near miss lacks.
    if (!this.found && this.maybeNative) this.takeNative(this.maybeNative.from, this.maybeNative.fence);
    return this;
  }

  private wants(kind: Kind): boolean {
    return !this.only || this.only === kind;
  }

  private kindAt(trimmed: string): Kind | undefined {
    const { cursor } = this;
    if (this.wants('diff') && (opensDiff(cursor) || opensHunk(cursor.content))) return 'diff';
    if (this.wants('search-replace') && opensSearch(trimmed)) return 'search-replace';
    if (this.wants('codex') && opensEnvelope(trimmed)) return 'codex';
    return this.wants('rho') && opensRho(trimmed) ? 'rho' : undefined;
  }

  /** Runs a block's reader, unless the reply already holds a plan that the block cannot join. */
  private take(kind: Kind, read: () => void): void {
    const { cursor, found } = this;
    if (found && (found.kind !== kind || kind === 'native')) {
      cursor.fail(
        `found ${KINDS[kind]} here and ${KINDS[found.kind]} on line ${found.line}; send one plan in one format`,
      );
    }
    this.found ??= { kind, line: cursor.line };
    cursor.outdented = undefined;
    read();
    if (cursor.outdented && cursor.outdented < cursor.line) {
      cursor.fail('this line is indented less than the fence around it', cursor.outdented);
    }
    this.prose = [];
  }

  private readBlock(trimmed: string): boolean {
    if (this.wants('diff') && opensCommit(this.cursor)) {
      this.subjects.push(readCommit(this.cursor));
      return true;
    }
    const kind = this.kindAt(trimmed);
    if (!kind) return false;
    this.take(kind, () => {
      for (const entry of this.entries(kind)) this.files.push(entry);
    });
    return true;
  }

  private entries(kind: Kind): FileEntry[] {
    const { cursor } = this;
    const { line } = cursor;
    const above = this.prose.at(-1)?.text;
    if (kind === 'codex') return readEnvelope(cursor, above);
    if (kind === 'rho') {
      const path = this.path ?? cursor.fail('these blocks name no file; name it with --path');
      return [{ path, line, edits: [readRho(cursor)] }];
    }
    const path = (): string | undefined => blockPath(this.prose, this.files.at(-1)?.path, this.path);
    if (kind === 'diff') {
      this.diff.fence = this.fences.at(-1);
      return [readDiff(cursor, this.diff, cursor.startsWith('@@') ? path() : this.path, above)];
    }
    const unclear = 'cannot tell which file this block edits; put the path alone on the line above it, or use --path';
    return [readSearchReplace(cursor, path() ?? cursor.fail(unclear))];
  }

  private takeNative(from: Cursor, fence: Fence | undefined): void {
    this.native = { syntax: syntaxAt(from), text: takeNative(from, fence), fenced: Boolean(fence) };
  }

  /** Takes the native plan that starts on the current line, if one does. */
  private readNative(fence: Fence | undefined): boolean {
    const { cursor } = this;
    if (!this.wants('native') || cursor.line < this.sighted) return false;
    const { certain, likely, stop } = sight(cursor);
    this.sighted = stop.line;
    if (certain) this.take('native', () => this.takeNative(cursor, fence));
    else if (likely && fence) this.maybeNative ??= { from: cursor.fork(), fence };
    return certain;
  }

  private readFence(trimmed: string): boolean {
    const { cursor, fences } = this;
    const [outer, inner] = [fences[0], fences.at(-1)];
    const closed = [outer, inner].find(
      (fence) => fence && closes(fence, trimmed) && (fence === inner || !closes(inner!, trimmed)),
    );
    const opened = closed ? undefined : openedFence(cursor, trimmed);
    if (closed) {
      fences.length = closed === inner ? fences.length - 1 : 0;
      // The last line of a listing names no block's file.
      if (this.prose.length > 1 && this.prose[0]!.line > closed.line) this.note({ text: '', line: cursor.line });
    } else if (opened) {
      fences.push(opened);
      const named = pathInInfo(opened.info, opened.line);
      if (named) this.note(named);
    } else return false;
    cursor.indent = fences.at(-1)?.indent ?? 0;
    cursor.advance();
    if (opened) this.readNative(opened);
    return true;
  }

  private note(line: ProseLine): void {
    if (this.prose.push(line) > 2) this.prose.shift();
  }

  private readProse(text: string): void {
    const { cursor } = this;
    const { line } = cursor;
    const fence = this.fences.at(-1);
    if (!fence && opensPlan(cursor)) {
      const above = this.prose.at(-1);
      if (this.readNative(undefined)) {
        // The line above could be a mistyped key, such as the base.
        if (above?.line !== line - 1 || above.text.endsWith(':')) return;
        cursor.fail('cannot tell whether this line is part of the plan below it; put the plan in a fence', above.line);
      }
    }
    if (
      (this.wants('search-replace') && closesSearch(text)) ||
      (this.wants('codex') && belongsInEnvelope(text)) ||
      (this.wants('rho') && closesRho(text))
    ) {
      cursor.fail('this marker belongs to a block whose opening marker is missing or misspelled');
    }
    const nearDiff = fence ? fence === this.diff.fence || /^(?:diff|patch)\b/.test(fence.info) : this.found;
    if ((nearDiff && CHANGE.test(cursor.content)) || opensHunk(text)) this.strayChange ??= line;
    this.note({ text, line, fenced: fence?.line === line - 1 && fence.info !== '' });
    cursor.advance();
  }
}
