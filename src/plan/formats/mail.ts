import type { Cursor } from './cursor.ts';
import { opensDiff } from './diff.ts';

const START = /^(?:From [0-9a-f]{40,64} Mon Sep 17 |commit [0-9a-f]{40,64}\b)/;
const AUTHOR = /^(?:From|Author|Merge):/;

/** Whether the line starts a commit as `git format-patch` or `git show` prints it. */
export const opensCommit = (cursor: Cursor): boolean =>
  START.test(cursor.content) && AUTHOR.test(cursor.fork().advance().content);

/** Passes over the commit's message, which may hold anything, and returns a mail's subject unless it is encoded. */
export function readCommit(cursor: Cursor): string | undefined {
  let subject = '';
  let inSubject = false;
  for (cursor.advance(); !cursor.blank; cursor.advance()) {
    inSubject = cursor.startsWith('Subject: ') || (inSubject && cursor.pad > 0);
    if (inSubject) subject += cursor.content;
  }
  while (!cursor.done && !opensDiff(cursor) && !opensCommit(cursor)) cursor.advance();
  return subject.includes('=?') ? undefined : subject.replace(/^Subject: (?:\[[^\]]*\])?/, '').trim() || undefined;
}
