import { isMap, isScalar, isSeq } from 'yaml';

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
