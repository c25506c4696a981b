import { diffArrays } from 'diff';

/** `count` lines that two lists share, from index `a` in one and `b` in the other. */
export interface Run {
  a: number;
  b: number;
  count: number;
}

/** Beyond this many differences a diff costs more than it tells, so the middle counts as rewritten. */
const MOST_DIFFERENCES = 400;

function sharesAny(a: readonly string[], b: readonly string[]): boolean {
  if (a.length * b.length < 400) return a.some((line) => b.includes(line));
  const known = new Set(a);
  return b.some((line) => known.has(line));
}

/** The runs of lines that two blocks share, in order. */
export function sharedRuns(a: readonly string[], b: readonly string[]): Run[] {
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < most - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  const runs: Run[] = head > 0 ? [{ a: 0, b: 0, count: head }] : [];
  const middleA = a.slice(head, a.length - tail);
  const middleB = b.slice(head, b.length - tail);
  if (sharesAny(middleA, middleB)) {
    let [atA, atB] = [head, head];
    for (const { added, removed, count } of diffArrays(middleA, middleB, { maxEditLength: MOST_DIFFERENCES }) ?? []) {
      if (!added && !removed) runs.push({ a: atA, b: atB, count });
      if (!added) atA += count;
      if (!removed) atB += count;
    }
  }
  if (tail > 0) runs.push({ a: a.length - tail, b: b.length - tail, count: tail });
  return runs;
}
