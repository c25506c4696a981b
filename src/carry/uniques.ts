import type { Lines } from '../text/lines.ts';

/** An id for each line of two texts, shared by lines that are equal but for their endings: the place of the first, counting through both. */
export function lineIds(from: Lines, to: Lines): [Int32Array, Int32Array] {
  const firsts = new Map<string, number>();
  const idOf = (line: string, place: number): number => {
    const id = firsts.get(line);
    if (id === undefined) firsts.set(line, place);
    return id ?? place;
  };
  const [a, b] = [new Int32Array(from.count), new Int32Array(to.count)];
  for (let i = 0; i < a.length; i++) a[i] = idOf(from.rawLine(i), i);
  // Most lines follow the line that they followed before, and a comparison is quicker than a lookup.
  for (let i = 0, j = 0; j < b.length; i++, j++) {
    const line = to.rawLine(j);
    if (i < a.length && line === from.rawLine(i)) b[j] = a[i]!;
    else b[j] = i = idOf(line, a.length + j);
  }
  return [a, b];
}

/** For each line id, the one place in a list that has it; negative where there is none, or several. */
export function onlyPlaces(list: Int32Array, kinds: number): Int32Array {
  const places = new Int32Array(kinds).fill(-1);
  for (let index = 0; index < list.length; index++) places[list[index]!] = places[list[index]!] === -1 ? index : -2;
  return places;
}

/** The indices of a longest rising run of values. */
export function longestRising(values: readonly number[]): number[] {
  const tails: number[] = [];
  const links = new Int32Array(values.length);
  values.forEach((value, index) => {
    let [low, high] = [0, tails.length];
    if (high > 0 && values[tails[high - 1]!]! < value) low = high;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[tails[middle]!]! < value) low = middle + 1;
      else high = middle;
    }
    links[index] = tails[low - 1] ?? -1;
    tails[low] = index;
  });
  const run: number[] = [];
  for (let index = tails.at(-1) ?? -1; index >= 0; index = links[index]!) run.push(index);
  return run.reverse();
}
