import type { Cursor } from './cursor.ts';
import { closes, type Fence, failUnclosed, isFenceMark } from './fences.ts';

export type Syntax = 'yaml' | 'json';

/** What the lines ahead say about being a YAML or JSON plan. */
export interface Sighting {
  /** They hold keys that only a plan has together. */
  certain: boolean;
  /** They hold some key of a plan. */
  likely: boolean;
  /** The line where the look stopped. */
  stop: Cursor;
}

const PREAMBLE = /^(?:$|#|\/\/|\/\*|\*\/|\* |%YAML|---(?:$|\s+#))/;
const FLOW = /(?:---\s+)?(?:\{|\[\s*(?:[{\]#/]|$))/y;
const JSON_START = /(?:\[\s*)?(?:\{\s*)?(?:["}\]/]|$)/y;
const BLOCK = /^(?:-$|- +\{|(?:- +)?["']?[\w$-]+["']? *:(?:\s|$))/;
const CONTINUATION = /^(?:[\s{}[\]",]|- )/;
const BLOCK_SCALAR = /: [|>][-+\d]{0,2}$/;
const KEY = /\b([a-z_]{2,13})["']? ?:/g;
const TOP_KEY = /^(?:files|message|base|indent|path|edits):/;

const OPS = ['set_line', 'replace_lines', 'insert_after', 'old_text', 'new_text', 'anchor'];
const PLACES = ['from', 'from_anchor', 'after', 'before', 'search'];
const ACTIONS = ['edits', 'write', 'delete', 'move'];
const PAYLOADS = ['replace', 'insert'];
const KEYS = new Set([
  'files',
  'message',
  'base',
  'indent',
  'path',
  'kind',
  ...OPS,
  ...PLACES,
  ...ACTIONS,
  ...PAYLOADS,
]);

function spellsPlan(keys: Set<string>): boolean {
  const any = (names: string[]): boolean => names.some((name) => keys.has(name));
  return (
    (keys.has('path') && keys.has('files')) ||
    (any(['path', 'files']) && any(ACTIONS)) ||
    (any(PLACES) && any(PAYLOADS)) ||
    OPS.filter((name) => keys.has(name)).length + Number(keys.has('kind')) > 1
  );
}

function matchesAt(pattern: RegExp, cursor: Cursor): boolean {
  pattern.lastIndex = cursor.start + cursor.pad;
  return pattern.test(cursor.text);
}

/** The first line that is not blank, a comment or a document marker. */
export function firstValue(from: Cursor): Cursor {
  const cursor = from.fork();
  while (!cursor.done && PREAMBLE.test(cursor.content.trim())) cursor.advance();
  return cursor;
}

export const opensFlow = (cursor: Cursor): boolean => matchesAt(FLOW, cursor);

export const opensPlan = (cursor: Cursor): boolean =>
  !cursor.pad && (TOP_KEY.test(cursor.content) || opensFlow(cursor));

export function syntaxAt(from: Cursor): Syntax {
  const cursor = firstValue(from);
  return opensFlow(cursor) && matchesAt(JSON_START, cursor) ? 'json' : 'yaml';
}

/** Reads on while the lines could be YAML or JSON, and only until their keys settle the question. */
export function sight(from: Cursor): Sighting {
  const stop = firstValue(from);
  const keys = new Set<string>();
  let inScalar = false;
  if (!opensFlow(stop) && !BLOCK.test(stop.content.trim())) return { certain: false, likely: false, stop };
  for (; !stop.done; stop.advance()) {
    const line = stop.content;
    if (!PREAMBLE.test(line) && !CONTINUATION.test(line) && !BLOCK.test(line) && !opensFlow(stop)) break;
    if (!inScalar && isFenceMark(line.trim())) break;
    inScalar ||= BLOCK_SCALAR.test(line);
    for (const [, key] of line.matchAll(KEY)) {
      if (!KEYS.has(key!) || keys.has(key!)) continue;
      if (spellsPlan(keys.add(key!))) return { certain: true, likely: true, stop };
    }
  }
  return { certain: false, likely: keys.size > 0, stop };
}

/**
 * The text up to the fence's closer, or with no fence to the end, padded so that its lines keep their numbers.
 * An indented fence mark is part of a block scalar.
 */
export function takeNative(cursor: Cursor, fence: Fence | undefined): string {
  const lines = ['\n'.repeat(cursor.line - 1)];
  for (; !cursor.done; cursor.advance()) {
    if (fence && closes(fence, cursor.content.trimEnd())) return lines.join('');
    lines.push(cursor.text.slice(cursor.start, cursor.next));
  }
  return fence ? failUnclosed(cursor, fence) : lines.join('');
}
