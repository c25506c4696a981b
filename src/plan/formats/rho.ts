import type { Edit } from '../../model/plan.ts';
import { type Cursor, wholeLines } from './cursor.ts';

const OPENER = /^<<<<(SET|RANGE|INSERT_AFTER|REPLACE|SEARCH)(?=\s|$)/;
const CLOSER = /^(?:SET|RANGE|INSERT_AFTER|REPLACE|SEARCH)<<<<$/;
const ANCHOR_PAIR = /^([^\s:]+ *: *\w+["']?),?\s+([^\s:]+ *: *\w+["']?)$/;

export const opensRho = (trimmed: string): boolean => OPENER.test(trimmed);
export const closesRho = (trimmed: string): boolean => CLOSER.test(trimmed);

interface Block {
  kind: string;
  header: string;
  body: string[];
  line: number;
}

function readBlock(cursor: Cursor): Block {
  const { line } = cursor;
  const opener = cursor.content.trim();
  const kind = OPENER.exec(opener)![1]!;
  const closer = `${kind}<<<<`;
  const body: string[] = [];
  for (cursor.advance(); cursor.content.trim() !== closer; cursor.advance()) {
    if (cursor.done || OPENER.exec(cursor.content.trim())?.[1] === kind) {
      cursor.fail(`this block is not closed by a line "${closer}"`, line);
    }
    body.push(cursor.content);
  }
  cursor.advance();
  return { kind, header: opener.slice(closer.length).trim(), body, line };
}

function anchoredEdit(cursor: Cursor, { kind, header, body, line }: Block): Edit {
  // The format spells an empty body as one blank line.
  const text = body.length === 1 && !body[0] ? '' : wholeLines(body);
  if (kind === 'RANGE') {
    const [, from, to] = ANCHOR_PAIR.exec(header) ?? cursor.fail('RANGE needs two anchors, as in "1:02 3:83"', line);
    return { kind: 'range', from: from!, to: to!, text, line };
  }
  if (!header) cursor.fail(`${kind} needs an anchor, as in "2:b2"`, line);
  if (kind === 'SET') return { kind: 'range', from: header, text, line };
  if (!text) cursor.fail('INSERT_AFTER has no text to insert', line);
  return { kind: 'insert', side: 'after', anchor: header, text, line };
}

function searchEdit(cursor: Cursor, block: Block): Edit {
  const { line } = block;
  const paired = block.kind === 'SEARCH';
  if (paired && OPENER.exec(cursor.skipBlanks().content.trim())?.[1] !== 'REPLACE') {
    cursor.fail('this SEARCH block is not followed by a <<<<REPLACE block', line);
  }
  const { header, body } = paired ? readBlock(cursor) : block;
  const all = header === 'ALL';
  if (paired ? block.header || (header && !all) : header.startsWith('ALL ')) {
    cursor.fail('put the text on the lines below the marker', line);
  }
  const search = paired ? block.body.join('\n') : (!all && header) || body.shift();
  if (!search) cursor.fail('this block has no text to search for', line);
  return { kind: 'search', search, text: body.join('\n'), spacing: true, ...(all && { all }), line };
}

/** Reads the block that opens on the current line. */
export function readRho(cursor: Cursor): Edit {
  const block = readBlock(cursor);
  return block.kind === 'REPLACE' || block.kind === 'SEARCH' ? searchEdit(cursor, block) : anchoredEdit(cursor, block);
}
