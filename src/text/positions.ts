import { lineIndexAt, lineStarts } from './lines.ts';

/** Turns offsets in a text into 1-based lines and columns. */
export function positionsIn(text: string): (offset: number) => { line: number; column: number } {
  let starts: Int32Array | undefined;
  return (offset) => {
    starts ??= lineStarts(text, 0);
    const index = lineIndexAt(starts, offset);
    return { line: index + 1, column: offset - starts[index]! + 1 };
  };
}
