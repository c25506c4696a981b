import type { Cursor } from './cursor.ts';

/** A Markdown fence, or a tag that serves as one. */
export interface Fence {
  line: number;
  /** The run of backticks or tildes, or the closing tag. */
  closer: string;
  /** What follows the opening mark: a language, and sometimes a path. */
  info: string;
  /** The indentation that the fence and its content share. */
  indent: number;
}

const MARK = /^(?:`{3,}|~{3,})/;
const TAG = /^<(source|sourcecode|code|codeblock|pre|diff)>([\w.+#/-]*)$/;

/** The fence that the current line opens. */
export function openedFence(cursor: Cursor, trimmed: string): Fence | undefined {
  const mark = MARK.exec(trimmed)?.[0];
  const tag = mark ? null : TAG.exec(trimmed);
  if (!mark && !tag) return undefined;
  const info = mark ? trimmed.slice(mark.length).trim() : tag![2]!;
  if (info.includes('`')) return undefined;
  const indent = cursor.indent + Math.min(cursor.pad, cursor.fork().advance().skipBlanks().pad);
  return { line: cursor.line, closer: mark ?? `</${tag![1]}>`, info, indent };
}

export const closes = (fence: Fence, trimmed: string): boolean =>
  trimmed.startsWith(fence.closer) && (trimmed === fence.closer || MARK.exec(trimmed)?.[0] === trimmed);

export const isFenceMark = (trimmed: string): boolean => MARK.test(trimmed);

export const failUnclosed = (cursor: Cursor, fence: Fence): never =>
  cursor.fail('this fence is never closed, so the plan may be cut off', fence.line);
