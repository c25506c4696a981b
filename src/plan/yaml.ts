import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  parseAllDocuments,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { PlanError, type Problem } from '../model/errors.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import type { Parsed } from './native.ts';
import { positionsIn } from './positions.ts';
import type { Path } from './problems.ts';

const NEW_TEXT = new Set(['replace', 'insert', 'new_text', 'text']);
const TEXT = new Set([...NEW_TEXT, 'search', 'old_text', 'write']);
const FLAGS = new Set(['all', 'eof', 'delete', 'verbatim']);
const AS_TYPED = 'put the text in quotes, or in a |2 block';
/** YAML writers fold lines at 80 columns, so a break well short of that was typed. */
const FOLD_WIDTH = 64;

const HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML cannot be indented with tabs; use spaces, and keep tabs for the text itself',
  BLOCK_AS_IMPLICIT_KEY: `a value holds ": ", or a line is indented wrongly; ${AS_TYPED}`,
  MULTILINE_IMPLICIT_KEY: `this line is not \`key: value\`; indent it as part of the block above, or ${AS_TYPED}`,
  BAD_SCALAR_START: `YAML reserves the first character of this value; ${AS_TYPED}`,
  TAG_RESOLVE_FAILED: `YAML reads a leading ! as a tag; ${AS_TYPED}`,
  BAD_DQ_ESCAPE: 'in double quotes a backslash starts an escape; use single quotes, or a |2 block',
  RESOURCE_EXHAUSTION: `the plan is nested more than ${LIMITS.nesting} deep`,
};

/** Whether YAML joined lines that the author broke on purpose. */
function joinsTypedLines(node: Scalar<string>, text: string): boolean {
  if (node.type === 'BLOCK_LITERAL') return false;
  const [start, end] = node.range!;
  if (!text.slice(start, end).includes('\n')) return false;
  const lines = text.slice(text.lastIndexOf('\n', start) + 1, end).split('\n');
  return lines.some((line, index) => {
    const next = /\S+/.exec(lines[index + 1] ?? '')?.[0];
    if (!next || line.length + next.length > FOLD_WIDTH || (index === 0 && node.type === 'BLOCK_FOLDED')) return false;
    const word = /[^\s"']*$/.exec(line.trimEnd())![0];
    return line.trim() !== '' && !word.endsWith('\\') && node.value.includes(`${word} ${/^[^"'\\]*/.exec(next)![0]}`);
  });
}

/** Turns YAML nodes into data in which every text is as it was typed, noting each place where it would not be. */
class Converter {
  readonly problems: [offset: number, message: string][] = [];
  readonly bareBlocks = new WeakSet<object>();
  private readonly text: string;
  private readonly anchors = new Map<string, Node>();
  private readonly unused = new Set<Node>();
  private budget: number;

  constructor(text: string) {
    this.text = text;
    this.budget = Math.min(LIMITS.aliasGrowth * text.length, LIMITS.planBytes);
  }

  convertAll(root: unknown): unknown {
    const data = this.convert(root, '', 0, false);
    for (const node of this.unused) this.flag(node, `YAML reads a leading & as an anchor; ${AS_TYPED}`);
    return data;
  }

  private flag(node: Node, message: string): string {
    this.problems.push([node.range![0], message]);
    return '?';
  }

  private convert(node: unknown, key: string, depth: number, again: boolean): unknown {
    if (!isScalar(node) && !isMap(node) && !isSeq(node) && !isAlias(node)) return null;
    if (this.budget < 0) return '?';
    this.budget -= isScalar(node) ? 1 + String(node.value).length : 1;
    if (this.budget < 0)
      return this.flag(node, `aliases make the plan more than ${LIMITS.aliasGrowth} times its size; write it out`);
    if (depth > LIMITS.nesting) {
      this.budget = -1;
      return this.flag(node, HINTS.RESOURCE_EXHAUSTION!);
    }
    if (isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (!target) return this.flag(node, `YAML reads a leading * as an alias; ${AS_TYPED}`);
      this.unused.delete(target);
      return this.convert(target, key, depth + 1, true);
    }
    if (node.anchor && !again) {
      this.anchors.set(node.anchor, node);
      if (TEXT.has(key)) this.unused.add(node);
    }
    if (isSeq(node)) return node.items.map((item) => this.convert(item, '', depth + 1, again));
    return isMap(node) ? this.convertMap(node, depth, again) : this.convertScalar(node as Scalar<string>, key);
  }

  private convertMap(node: YAMLMap, depth: number, again: boolean): object {
    const entries = new Map<string, unknown>();
    let bare = false;
    for (const { key: keyNode, value } of node.items) {
      const key = isScalar(keyNode) ? String(keyNode.value) : '?';
      if (entries.has(key))
        this.flag(
          isScalar(keyNode) ? keyNode : node,
          `the key \`${key}\` appears twice; start each edit and each file with "- "`,
        );
      entries.set(key, this.convert(value, key, depth + 1, again));
      const source = isAlias(value) ? this.anchors.get(value.source) : value;
      if (NEW_TEXT.has(key) && isScalar(source) && source.type?.startsWith('BLOCK')) {
        bare = !/^[|>][+-]?\d/.test(this.text.slice(source.range![0], source.range![0] + 3));
      }
    }
    const data = Object.fromEntries(entries);
    if (bare) this.bareBlocks.add(data);
    return data;
  }

  private convertScalar(node: Scalar<string>, key: string): unknown {
    const value = node.value ?? '';
    if (TEXT.has(key) && node.tag === '!') return this.flag(node, HINTS.TAG_RESOLVE_FAILED!);
    if (TEXT.has(key) && joinsTypedLines(node, this.text)) {
      return this.flag(node, `YAML would join the lines of \`${key}\` with spaces; write them in a |2 block`);
    }
    if (node.type !== 'PLAIN') return value;
    // After a message a comment is likely meant as one, but "Fix #12" is not.
    const comment = TEXT.has(key) ? /^[ \t]*#/ : key === 'message' ? /^ #\S/ : undefined;
    if (comment?.test(this.text.slice(node.range![1], node.range![1] + 200))) {
      return this.flag(node, `YAML would cut \`${key}\` short at the #; ${AS_TYPED}`);
    }
    if (/^(?:|~|null|Null|NULL)$/.test(value)) return null;
    if (FLAGS.has(key) && /^(?:true|false|yes|no)$/i.test(value)) return /^[ty]/i.test(value);
    return key === 'nth' && /^-?\d+$/.test(value) ? Number(value) : value;
  }
}

function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let offset = (root as Node | null)?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[key as number] : pair?.value;
    offset = ((pair?.key ?? node) as Node | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

export function parseYaml(text: string, name: string): Parsed {
  if (text.length > LIMITS.yamlBytes)
    throw new PlanError(name, [
      { message: `a YAML plan may be at most ${inMib(LIMITS.yamlBytes)}; split it, or use JSON` },
    ]);
  const position = positionsIn(text);
  const located = (found: [number, string][]): Problem[] =>
    found.map(([offset, message]) => ({ ...position(offset), message }));
  const nest = /^[^#\n'"]{0,80}?(?:[[{] ?|- ){1000}/m.exec(text);
  if (nest) throw new PlanError(name, located([[nest.index, HINTS.RESOURCE_EXHAUSTION!]]));
  // The failsafe schema reads every scalar as text. The parser's check for equal keys is quadratic.
  const documents: Document[] = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const errors = documents.flatMap((document) => [
    ...document.errors,
    ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  if (errors.length > 0) {
    const found = new Map<number, Problem>();
    for (const problem of located(
      errors.slice(0, 100).map(({ pos, code, message }) => [pos[0], HINTS[code] ?? `not valid YAML: ${message}`]),
    )) {
      if (!found.has(problem.line!)) found.set(problem.line!, problem);
    }
    throw new PlanError(name, [...found.values()]);
  }
  const [root, second] = documents
    .map(({ contents }) => contents)
    .filter((node) => node && !(isScalar(node) && !node.value));
  if (second) {
    throw new PlanError(
      name,
      located([
        [second.range![0], 'a second YAML document starts here; merge the `files` lists, or save each plan by itself'],
      ]),
    );
  }
  const converter = new Converter(text);
  const data = converter.convertAll(root);
  const problems = located(converter.problems);
  if (problems.some(({ message }) => message.includes(' more than '))) throw new PlanError(name, problems.slice(-1));
  return { data, place: (path) => position(offsetOf(root, path)), bareBlocks: converter.bareBlocks, problems };
}
