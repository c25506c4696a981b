import { isAlias, isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml';
import { LIMITS } from '../model/limits.ts';
import { breakersOf } from './yaml-folds.ts';

const NEW_TEXT = new Set(['replace', 'insert', 'new_text', 'text']);
const TEXT = new Set([...NEW_TEXT, 'search', 'old_text', 'write']);
const FLAGS = new Set(['all', 'eof', 'delete', 'verbatim']);
/** What a node costs against the budget for aliases, beside its text. */
const NODE_BYTES = 64;

export const AS_TYPED = 'put the text in quotes, or in a | block';
export const READS_TAG = `YAML reads a leading ! as a tag; ${AS_TYPED}`;
const READS_ALIAS = `YAML reads a leading * as an alias; ${AS_TYPED}`;
export const TOO_DEEP = `the plan is nested more than ${LIMITS.nesting} deep`;

const joinsLines = (key: string): string =>
  `YAML would join the lines of \`${key}\` with spaces; write them in a | block`;

/** Turns YAML nodes into data in which every text is as it was typed, noting each place where it would not be. */
export class Converter {
  readonly problems: [offset: number, message: string][] = [];
  readonly bareBlocks = new Set<object>();
  private readonly text: string;
  private readonly anchors = new Map<string, Node>();
  private readonly unused = new Set<Node>();
  /** Values whose line breaks are a writer's only if the plan has others that surely are. */
  private readonly doubtful: [Node, string][] = [];
  private isFolded = false;
  private budget: number;

  constructor(text: string) {
    this.text = text;
    this.budget = Math.min(LIMITS.aliasGrowth * text.length, LIMITS.planBytes);
  }

  /** Whether a limit was passed, which leaves the data incomplete. */
  get gaveUp(): boolean {
    return this.budget < 0;
  }

  convertAll(root: unknown): unknown {
    const data = this.convert(root, '', 0, false);
    for (const node of this.unused) this.flag(node, `YAML reads a leading & as an anchor; ${AS_TYPED}`);
    if (!this.isFolded) for (const [node, key] of this.doubtful) this.flag(node, joinsLines(key));
    return data;
  }

  private flag(node: Node, message: string): string {
    this.problems.push([node.range![0], message]);
    return '?';
  }

  private convert(node: unknown, key: string, depth: number, again: boolean): unknown {
    if (!isScalar(node) && !isMap(node) && !isSeq(node) && !isAlias(node)) return null;
    if (this.budget < 0) return '?';
    this.budget -= NODE_BYTES + (isScalar(node) ? String(node.value).length : 0);
    if (this.budget < 0)
      return this.flag(
        node,
        `aliases make the plan too large, or more than ${LIMITS.aliasGrowth} times its size; write it out`,
      );
    if (depth > LIMITS.nesting) {
      this.budget = -1;
      return this.flag(node, TOO_DEEP);
    }
    if (isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (!target) return this.flag(node, READS_ALIAS);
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
      const at = isScalar(keyNode) ? keyNode : node;
      if (entries.has(key)) this.flag(at, `the key \`${key}\` appears twice; start each edit and each file with "- "`);
      if (node.flow && value === null && entries.size > 0) {
        this.flag(at, 'inside { } a comma ends the text; put it in quotes');
        continue;
      }
      entries.set(key, this.convert(value, key, depth + 1, again));
      const source = isAlias(value) ? this.anchors.get(value.source) : value;
      if (!TEXT.has(key) || !isScalar(source) || source.type?.startsWith('QUOTE')) continue;
      if (source.type !== 'PLAIN' && !again) this.checkBlock(source, at, key);
      if (NEW_TEXT.has(key)) bare = !/^[|>][+-]?\d/.test(this.text.slice(source.range![0], source.range![0] + 3));
    }
    const data = Object.fromEntries(entries);
    if (bare) this.bareBlocks.add(data);
    return data;
  }

  /** An empty block is a plan cut short, and a # line left of a block's text is taken for a comment. */
  private checkBlock(node: Scalar, keyNode: Node, key: string): void {
    const column = (offset: number): number => offset - this.text.lastIndexOf('\n', offset - 1) - 1;
    const end = node.range![1];
    const comment = /^\s*#/.exec(this.text.slice(end, end + 400));
    const mark = comment ? end + comment[0].length - 1 : undefined;
    if (mark !== undefined && column(mark) > column(keyNode.range![0])) {
      this.problems.push([
        mark,
        `YAML would drop this line of \`${key}\` as a comment; indent it as far as the block's first line, or write |2`,
      ]);
    } else if (node.value === '')
      this.flag(node, `the block of \`${key}\` is empty, so the plan may be cut off; write "" for no text`);
  }

  private convertScalar(node: Scalar<string>, key: string): unknown {
    const value = node.value ?? '';
    if (TEXT.has(key) && node.tag === '!') return this.flag(node, READS_TAG);
    const breakers = TEXT.has(key) ? breakersOf(node, this.text) : [];
    if (breakers.includes('author')) return this.flag(node, joinsLines(key));
    if (breakers.includes('writer')) this.isFolded = true;
    else if (breakers.length > 0) this.doubtful.push([node, key]);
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
