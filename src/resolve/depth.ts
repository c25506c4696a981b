import { excerpt } from '../anchors/render.ts';
import type { Edit } from '../model/plan.ts';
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
const isFlush = (line: string): boolean => !isBlank(line) && !isIndented(line);

/** An exact match that starts after the indentation: its first line is in place, and the later ones are as typed. */
const startsMidLine = (lines: Lines, span: Span): boolean =>
  span.how === 'exact' && span.start > lines.start(span.first) && span.last === span.first;

/** Carries out `indent: match`. */
export function matchDepth(lines: Lines, edit: Edit, span: Span): Span {
  const written = span.text.split('\n');
  const searched = edit.kind === 'search' || edit.kind === 'hunk';
  if (searched && !(startsMidLine(lines, span) && written.slice(1).some(isFlush))) return span;
  const indents = written.filter((line) => !isBlank(line)).map(indentOf);
  const pair = { typed: searched ? '' : (indents[0] ?? ''), actual: indentOf(nonBlank(lines, span.first, 1)), at: 0 };
  const fit = fitUniformly([pair], indents, () => indentsNear(lines, span.first));
  if (!fit) return span;
  const text = written.map((line, at) => (searched && at === 0 ? line : reindent(line, fit))).join('\n');
  return { ...span, text, indentShift: fit.shift };
}

function belongsIndented(lines: Lines, edit: Edit, span: Span): boolean {
  if (edit.kind === 'range') return isIndented(nonBlank(lines, span.first, 1));
  if (edit.kind !== 'insert') {
    return (
      startsMidLine(lines, span) &&
      isIndented(lines.rawLine(span.first)) &&
      span.text.split('\n').slice(1).some(isFlush)
    );
  }
  const at = lines.indexAt(span.start);
  const next = nonBlank(lines, at, 1);
  if (isIndented(next)) return true;
  if (!isIndented(nonBlank(lines, at - 1, -1))) return false;
  // At the end of an indented block, only a blank line or an anchor on the next item says that a new item starts.
  if (/^(?:[)\]}]|<\/|(?:end|fi|done|esac)\b)/.test(next)) return true;
  return edit.side === 'after' && !isBlank(lines.rawLine(span.first)) && !/^\r?\n/.test(span.text);
}

/** Refuses a bare YAML block that would land in column 0 among indented lines. */
export function refuseLostIndent(lines: Lines, edit: Edit, span: Span): Refusal | undefined {
  if (isBlank(span.text) || !belongsIndented(lines, edit, span)) return undefined;
  return {
    code: 'indent-lost',
    message:
      'YAML strips the indentation of a bare | block, so this text would land in column 0 among indented lines. ' +
      'Add `indent: match` to shift it to the depth of its line, or write |2 to keep it as typed.',
    lines: excerpt(lines, span.first, span.last),
  };
}
