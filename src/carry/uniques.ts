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
