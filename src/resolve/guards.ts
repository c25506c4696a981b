import { isBareAnchor, parseAnchor } from '../anchors/anchor.ts';
import { excerpt } from '../anchors/render.ts';
import { type Edit, isAnchored } from '../model/plan.ts';
import type { Refusal, RefusalCode } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { fromRaw, isAsciiText, type Lines } from '../text/lines.ts';
import { hasWord, isBlank, splitLines } from '../text/strings.ts';
import { findGutter, isOwnAnchor } from './gutters.ts';
import { type Extent, findPlaceholder, findShownForm } from './placeholder.ts';

const OVERRIDE = 'If the text is meant, add `verbatim: true`.';

const refuse = (code: RefusalCode, message: string, lines: Lines, span: Span): Refusal => ({
  code,
  message: `${message} ${OVERRIDE}`,
  lines: excerpt(lines, span.first, span.last),
});

/** Refuses text that carries this file's gutter. Returns a note for text that only looks as if it did. */
export function checkGutters(lines: Lines, text: string, drifted = false): Refusal | string | undefined {
  const found = findGutter(lines, text, drifted);
  if (!found) return undefined;
  if (!found.isOwn)
    return `${found.gutter} looks like an anchor, but is not one of this file's, so it was written as text.`;
  const kind = found.gutter.includes(':') ? 'anchors' : 'line numbers';
  return {
    code: 'pasted-anchors',
    message: `The new text still has this file's ${kind} on it, such as ${found.gutter}. Remove them. ${OVERRIDE}`,
  };
}

function refuseBareAnchor(lines: Lines, edit: Edit, span: Span): Refusal | undefined {
  if (edit.text.length > 20 || !isBareAnchor(edit.text)) return undefined;
  // A time or a ratio looks the same, so it passes where it replaces its like or could hardly be an anchor.
  const likely = isAnchored(edit) && parseAnchor(edit.text)?.scheme.followsDrift;
  if (isBareAnchor(lines.raw.slice(span.start, span.end)) || !(likely || isOwnAnchor(lines, edit.text, false)))
    return undefined;
  return refuse(
    'anchor-as-text',
    'The new text is only an anchor. Put it in `to`, and give the text to write.',
    lines,
    span,
  );
}

const standsIn = (message: string): Refusal => ({ code: 'placeholder', message: `${message} ${OVERRIDE}` });

/** Refuses what only stands for the text that it would replace, as the comment "rest unchanged" does. */
export function refusePlaceholder(lines: Lines, span: Extent, text: string): Refusal | undefined {
  const placeholder = findPlaceholder(lines, span, text);
  if (placeholder)
    return standsIn(
      `${JSON.stringify(placeholder)} would replace real code. Write that code out, or edit only the lines that change.`,
    );
  const shown = findShownForm(lines, span, text);
  if (!shown) return undefined;
  return standsIn(
    shown === '…'
      ? 'A long line was shown cut short at …, and the new text would lose the rest. Change a part of it with `search`.'
      : `${shown} is only how a control character is shown. Write that as an escape, or change the text beside it with \`search\`.`,
  );
}

const LONGEST_ECHO = 5;

/** The lines beside a range that its replacement repeats: above it for step -1, below it for step 1. */
function echoed(lines: Lines, span: Span, written: readonly string[], step: 1 | -1): string[] | undefined {
  for (let count = 1; count <= LONGEST_ECHO && count < written.length; count++) {
    const edge = step < 0 ? written.slice(0, count) : written.slice(-count);
    const standsAt = (from: number): boolean =>
      from >= 0 &&
      from + count <= lines.count &&
      edge.every((line, at) => line.trimEnd() === lines.rawLine(from + at).trimEnd());
    if (!standsAt(step < 0 ? span.first - count : span.last + 1) || edge.every(isBlank)) continue;
    // A range that itself starts or ends with those lines is only keeping its own.
    return count <= span.last - span.first + 1 && standsAt(step < 0 ? span.first : span.last + 1 - count)
      ? undefined
      : edge;
  }
  return undefined;
}

/** Rules most texts out before they are split into lines: an echo starts with one of the few lines above. */
function startsWithLineAbove(lines: Lines, { first, text }: Span): boolean {
  const end = text.indexOf('\n');
  if (end === text.length - 1) return false;
  const line = text.slice(0, end).trimEnd();
  for (let index = Math.max(first - LONGEST_ECHO, 0); index < first; index++)
    if (lines.raw.startsWith(line, lines.start(index))) return true;
  return false;
}

function refuseBoundaryEcho(lines: Lines, span: Span): Refusal | undefined {
  if (!startsWithLineAbove(lines, span)) return undefined;
  const written = splitLines(span.text);
  const above = echoed(lines, span, written, -1);
  const below = above && echoed(lines, span, written, 1);
  if (!above || !below || above.length + below.length > written.length || ![...above, ...below].some(hasWord))
    return undefined;
  const message =
    'The replacement retypes the lines above and below its range, which would double them. Leave them out, or widen the range.';
  return refuse('boundary-echo', message, lines, span);
}

function refuseAnchorEcho(lines: Lines, side: 'after' | 'before', span: Span): Refusal | undefined {
  const { text } = span;
  const edge =
    side === 'after' ? text.slice(0, text.indexOf('\n')) : text.slice(text.lastIndexOf('\n', text.length - 2) + 1);
  const anchor = lines.rawLine(span.first).trim();
  if (edge.trim() !== anchor || !hasWord(anchor) || isBlank(text.replaceAll(anchor, ''))) return undefined;
  return refuse(
    'anchor-echo',
    'The insert retypes its anchor line, which would double it. Leave that line out.',
    lines,
    span,
  );
}

const ESCAPES: Record<string, string> = { '\x07': 'a', '\b': 'b', '\x1b': 'e', '\f': 'f', '\v': 'v' };

/** Refuses a control character that seems to be an accident, unless the file has its like. */
export function refuseStray(bytes: Buffer | undefined, stray: string | undefined): Refusal | undefined {
  if (!stray || bytes?.includes(stray)) return undefined;
  return {
    code: 'stray-escape',
    message: `In double quotes \\${ESCAPES[stray]} is a control character. To write a backslash, double it or use a YAML | block. ${OVERRIDE}`,
  };
}

/** Refuses text that the file's encoding cannot hold. `verbatim` does not turn this off. */
export function refuseEncoding(lines: Lines | undefined, text: string): Refusal | undefined {
  if (lines && text.includes('\0'))
    return {
      code: 'binary-file',
      message: 'The text holds a NUL, which would make the file binary. Write it as an escape.',
    };
  if (lines?.encoding === 'legacy' && !isAsciiText(text)) {
    return {
      code: 'encoding',
      message: 'The file is not UTF-8, so it takes ASCII edits only. Use anchors and ASCII text, or convert the file.',
    };
  }
  return !text.isWellFormed()
    ? { code: 'encoding', message: 'The text holds half of a surrogate pair. Type the whole character.' }
    : undefined;
}

/** In Shift JIS, GBK and Big5, the second byte of a character can look like an ASCII one. */
export function refuseSplitCharacter(lines: Lines, span: Span): Refusal | undefined {
  if (lines.encoding !== 'legacy' || !/^[\x81-\xfe][0-9@-~]$/.test(lines.raw.slice(span.start - 1, span.start + 1)))
    return undefined;
  return {
    code: 'encoding',
    message: 'The file is not UTF-8, and the match may begin in the middle of a character. Start the search elsewhere.',
    lines: excerpt(lines, span.first, span.last),
  };
}

const ADDS_BREAK =
  'A | block ends in a newline and the search does not, so a line break was added. Write |- to leave it out.';

/** Checks one span's text for a model's slips. Returns a refusal, a note, or nothing. */
export function guardText(lines: Lines, edit: Edit, span: Span): Refusal | string | undefined {
  // A hunk's context is the file's own text, and is not in its span.
  const text = edit.kind === 'hunk' ? fromRaw(span.text) : edit.text;
  const gutters = checkGutters(lines, text, span.how === 'drifted');
  if (typeof gutters === 'object') return gutters;
  return (
    refuseBareAnchor(lines, edit, span) ??
    (edit.kind === 'insert' ? refuseAnchorEcho(lines, edit.side, span) : refusePlaceholder(lines, span, text)) ??
    refuseStray(lines.bytes, edit.stray) ??
    (edit.kind === 'range' ? refuseBoundaryEcho(lines, span) : undefined) ??
    gutters ??
    (edit.kind === 'search' && edit.bareBlock && edit.text.endsWith('\n') && !edit.search.endsWith('\n')
      ? ADDS_BREAK
      : undefined)
  );
}
