import { Composer, type CST, type Document, isMap, isScalar, isSeq, Lexer, Parser, type SchemaOptions } from 'yaml';

export interface YamlLimits {
  nesting: number;
  yamlTokens: number;
}

/** Parses YAML, and gives up at the offset where it passes a limit: the parser by itself would exhaust the stack or the heap. */
export function parseDocuments(
  text: string,
  limits: YamlLimits,
  options?: SchemaOptions,
): Document[] | { offset: number; limit: keyof YamlLimits } {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The stack also holds the document and the scalar at hand.
    if (parser.stack.length > limits.nesting + 2) return { offset: parser.offset, limit: 'nesting' };
    if (++count > limits.yamlTokens) return { offset: parser.offset, limit: 'yamlTokens' };
    // A text this broken needs no more errors to show it.
    if (tokens.length > 100 && tokens.at(-1)!.type === 'error') break;
  }
  for (const token of parser.end()) tokens.push(token);
  return [...new Composer({ ...options, uniqueKeys: false }).compose(tokens)];
}

/** The parser's own check compares every pair of keys, which takes seconds on a large map. */
export function findDuplicateKey(root: unknown): string | undefined {
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop();
    if (isSeq(node)) for (const item of node.items) pending.push(item);
    if (!isMap(node)) continue;
    const seen = new Set<unknown>();
    for (const { key, value } of node.items) {
      pending.push(value);
      if (!isScalar(key) || key.value === '<<') continue;
      if (seen.has(key.value)) return String(key.value);
      seen.add(key.value);
    }
  }
  return undefined;
}
