// Files and edits at any size, made from the corpus.
import { anchorEdit, widen } from './cases.mjs';
import { toText } from './corpus.mjs';

/** `count` real files with their real edits, each made a distinct blob by a last line. */
export const manyFiles = (corpus, count) =>
  Array.from({ length: count }, (_, i) => {
    const { path, lines, hunks } = corpus[i % corpus.length];
    return {
      path: `copy${Math.floor(i / corpus.length)}/${path}`,
      lines: [...lines, '', '', '', '', `copy ${i}`],
      hunks,
    };
  });

/** One file of the given lines, with an edit every 40. */
export function editedFile(lines) {
  const hunk = (_, i) => ({ start: i * 40 + 9, count: 1, lines: [`${lines[i * 40 + 9]} edited`] });
  return [{ path: 'big.txt', lines, hunks: Array.from({ length: lines.length / 40 }, hunk) }];
}

/** Real lines, numbered so that every block is unique. */
export function bigFile(corpus, count) {
  const pool = corpus.flatMap((file) => file.lines);
  return editedFile(Array.from({ length: count }, (_, i) => `${pool[i % pool.length]} //${i};`));
}

/** A hunk as a search with a line of context, each line of which `slip` miscopies. */
export const searchEdit =
  (slip = (line) => line) =>
  (lines, hunk) => {
    const block = widen(lines, hunk, 1, 1);
    return {
      search: toText(lines.slice(block.start, block.start + block.count).map(slip)),
      replace: toText(block.lines),
    };
  };

export const entriesOf = (files, toEdit = anchorEdit) =>
  files.map(({ path, lines, hunks }) => ({ path, edits: hunks.map((hunk) => toEdit(lines, hunk)) }));
