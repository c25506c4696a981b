import { excerpt } from '../anchors/render.ts';
import { type Edit, isAnchored } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Span } from '../model/span.ts';
import { fitUniformly, indentsNear, reindent } from '../search/indent.ts';
import type { Lines } from '../text/lines.ts';
import { indentOf, isBlank } from '../text/strings.ts';

/** The first non-blank line from an index on, going down or up. */
function nonBlank(lines: Lines, from: number, step: 1 | -1): string {
  for (let index = from; index >= 0 && index < lines.count; index += step) {
    if (!isBlank(lines.rawLine(index))) return lines.rawLine(index);
  }
  return '';
}

const isIndented = (line: string): boolean => indentOf(line) !== '';
const startsFlush = ({ text }: Span): boolean => !isIndented(text.split('\n').find((line) => !isBlank(line)) ?? ' ');

/** An exact match that starts after the indentation: its first line is in place, and the later ones are as typed. */
const startsMidLine = (lines: Lines, span: Span): boolean =>
  span.how === 'exact' && span.start > lines.start(span.first) && span.last === span.first;

/** Whether the later lines of such a text are too shallow to have been typed at the file's depth. */
function trailsShallow(lines: Lines, span: Span): boolean {
  const depth = indentOf(lines.rawLine(span.first)).length;
  const [first, ...later] = span.text.split('\n').filter((line, at) => at === 0 || !isBlank(line));
  const opens = /[:{([]\s*$/.test(first!);
  return (
    depth > 0 &&
    later.some((line, at) => indentOf(line).length < depth + Number(at === 0 && opens && !/^\s*[)\]}]/.test(line)))
  );
}

/** Whether a search's text would land shallower than the lines that it replaces. A loose match has been shifted already. */
function fallsShort(lines: Lines, span: Span): boolean {
  if (startsMidLine(lines, span)) return trailsShallow(lines, span);
  return (
    span.start === lines.start(span.first) &&
    !span.indentShift &&
    startsFlush(span) &&
    isIndented(nonBlank(lines, span.first, 1))
  );
}

/** Carries out `indent: match`. */
export function matchDepth(lines: Lines, edit: Edit, span: Span): Span {
  const inline = !isAnchored(edit) && startsMidLine(lines, span);
  if (!isAnchored(edit) && !(inline && edit.bareBlock) && !fallsShort(lines, span)) return span;
  const written = span.text.split('\n');
  const indents = written.filter((line) => !isBlank(line)).map(indentOf);
  const pair = { typed: inline ? '' : (indents[0] ?? ''), actual: indentOf(nonBlank(lines, span.first, 1)), at: 0 };
  const fit = fitUniformly([pair], indents, () => indentsNear(lines, span.first));
  if (!fit) return span;
  const text = written.map((line, at) => (inline && at === 0 ? line : reindent(line, fit))).join('\n');
  return { ...span, text, indentShift: fit.shift };
}

function belongsIndented(lines: Lines, edit: Edit, span: Span): boolean {
  if (!isAnchored(edit)) return fallsShort(lines, span);
  // YAML keeps a tab, so a block that is indented with tabs has lost nothing.
  if (!startsFlush(span)) return false;
  if (edit.kind === 'range') return isIndented(nonBlank(lines, span.first, 1));
  const at = lines.indexAt(span.start);
  const next = nonBlank(lines, at, 1);
  if (isIndented(next)) return true;
  if (!isIndented(nonBlank(lines, at - 1, -1))) return false;
  // At the end of an indented block, only a blank line or an anchor on the next item says that a new item starts.
  if (/^(?:[)\]}]|<\/|(?:end|fi|done|esac)\b)/.test(next)) return true;
  return edit.side === 'after' && !isBlank(lines.rawLine(span.first)) && !/^\r?\n/.test(span.text);
}

/** Refuses a bare YAML block, or an unquoted value, that would land in column 0 among indented lines. */
export function refuseLostIndent(lines: Lines, edit: Edit, span: Span): Refusal | undefined {
  if (!belongsIndented(lines, edit, span)) return undefined;
  return {
    code: 'indent-lost',
    message:
      'YAML strips the indentation of a bare | block or an unquoted value, so this text would land too far left. ' +
      "Add `indent: match` to shift it to the depth of its line. Or write |2, and type the file's own indentation after the two spaces that set a block off from its key.",
    lines: excerpt(lines, span.first, span.last),
  };
}
