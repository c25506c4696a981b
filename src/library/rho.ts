import { formatHash, lineHash, parseAnchor as parseAnyAnchor } from '../anchors/anchor.ts';
import { type Row, renderAnchored } from '../anchors/render.ts';
import { RHO } from '../anchors/schemes.ts';
import type { Refusal, RefusalCode } from '../model/refusal.ts';
import type { EditInput } from '../plan/schema.ts';
import { refusalsOf } from '../report/report.ts';
import { splitLines } from '../text/strings.ts';
import { applyToText } from './text.ts';

/** What the one-call functions throw. `applyToText` returns the same refusals as values. */
export class RefusalError extends Error {
  override name = 'RefusalError';
  readonly code: RefusalCode;
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.message);
    this.code = refusal.code;
    this.refusal = refusal;
  }
}

function applyOp(content: string, op: EditInput): string {
  // The caller has the very text in hand, so it is the base, and a repeated call is meant.
  const result = applyToText(content, [op], { base: content });
  const [refusal] = refusalsOf(result);
  if (refusal) throw new RefusalError({ ...refusal, message: refusal.message ?? refusal.code });
  return result.content;
}

/** The two-digit hash of a line. */
export const computeLineHash = (line: string): string => lineHash(line, RHO);

/** Each line as `LINE:HASH|text`, numbered from `startLine`. */
export const formatHashes = (content: string, startLine = 1): string =>
  renderAnchored(
    splitLines(content.replace(/^\ufeff/, '')).map((text, at): Row => [startLine + at, text]),
    { scheme: RHO },
  );

export function parseAnchor(text: string): { line: number; hash: string } {
  const anchor = parseAnyAnchor(text);
  if (anchor?.scheme === RHO) return { line: anchor.line, hash: formatHash(anchor.hash, RHO) };
  throw new RefusalError({
    code: 'anchor-malformed',
    message: `${JSON.stringify(text)} is not an anchor of the form 5:a3.`,
  });
}

export const setLine = (content: string, anchor: string, newText: string): string =>
  applyOp(content, { set_line: { anchor, new_text: newText } });

export const replaceLines = (content: string, startAnchor: string, endAnchor: string, newText: string): string =>
  applyOp(content, { replace_lines: { start_anchor: startAnchor, end_anchor: endAnchor, new_text: newText } });

/** Throws `PlanError` for empty text. */
export const insertAfter = (content: string, anchor: string, text: string): string =>
  applyOp(content, { insert_after: { anchor, text } });

/** Replaces text that occurs once or, with `all`, wherever it occurs. Spacing is ignored where nothing matches exactly. */
export const replace = (content: string, oldText: string, newText: string, all = false): string =>
  applyOp(content, { replace: { old_text: oldText, new_text: newText, all } });
