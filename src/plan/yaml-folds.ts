import type { Scalar } from 'yaml';
import { indentOf, isBlank } from '../text/strings.ts';

/** YAML writers fold at the word that passes column 80. */
const FOLD_WIDTH = 80;

/** Who broke a value's lines: its author, a YAML writer, or either, as between two statements near column 80. */
export type Breaker = 'author' | 'writer' | 'either';

/** A test for the lines of a value that YAML joins to their like. In a > block, deeper lines keep their breaks. */
function joinable({ type, value }: Scalar<string>, lines: readonly string[]): (line: string) => boolean {
  if (type !== 'BLOCK_FOLDED') return (line) => !isBlank(line);
  const firstIndent = (list: readonly string[]): number => indentOf(list.find((line) => !isBlank(line)) ?? '').length;
  const depth = firstIndent(lines) - firstIndent(value.split('\n'));
  return (line) => !isBlank(line) && indentOf(line).length === depth;
}

/** Who made each of the line breaks that YAML turns into spaces. */
export function breakersOf(node: Scalar<string>, text: string): Breaker[] {
  const [start, end] = node.range!;
  if (node.type === 'BLOCK_LITERAL' || !text.slice(start, end).includes('\n')) return [];
  const lines = text.slice(text.lastIndexOf('\n', start) + 1, end).split(/\r?\n/);
  if (node.type === 'BLOCK_FOLDED') lines.shift();
  const joins = joinable(node, lines);
  // Whoever got a newline into quotes knows how.
  const isDeliberate = node.type!.startsWith('QUOTE') && node.value.includes('\n');
  return lines.slice(0, -1).flatMap((line, index): Breaker | [] => {
    if (!joins(line) || !joins(lines[index + 1]!)) return [];
    if (node.type === 'QUOTE_DOUBLE' && line.endsWith('\\')) return 'writer';
    const next = /\S+/.exec(lines[index + 1]!)?.[0] ?? '';
    if (line.length + next.length < FOLD_WIDTH - 2 || /\S \S/.test(line.slice(FOLD_WIDTH + 2))) return 'author';
    return !isDeliberate && /[;:{})]$/.test(line.trimEnd()) && /^[\w$}]/.test(next) ? 'either' : 'writer';
  });
}
