import type { Lines } from '../text/lines.ts';
import type { Refusal } from './refusal.ts';
import type { Span } from './span.ts';
import type { FileState, Version } from './versions.ts';

export interface Resolution {
  /** In file order, none overlapping unless that is among the refusals. */
  spans: Span[];
  /** By the edit's index. */
  refusals: Map<number, Refusal>;
}

/** A batch's spans against today's text. An edit with neither a span nor a refusal is in the text already. */
export interface Placement extends Resolution {
  /** The older version that the edits were resolved against. */
  base?: Version;
  /** What the edits make of that version. */
  made?: Buffer;
}

/** What becomes of one file. */
export interface Outcome {
  status: 'applied' | 'unchanged' | 'rejected';
  /** A refusal of the file as a whole. */
  refusal?: Refusal | undefined;
  /** What the file, or its destination, becomes. Undefined for a deletion. */
  after?: FileState | undefined;
  /** Today's text, which the placement refers to. */
  lines?: Lines | undefined;
  placement?: Placement | undefined;
  /** For an unchanged file: it is so because this very change has been made before. */
  done?: boolean;
}

export const rejected = (refusal: Refusal): Outcome => ({ status: 'rejected', refusal });
