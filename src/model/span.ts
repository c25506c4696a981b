const SEARCH_PASSES = ['exact', 'rstrip', 'unicode', 'relative-indent', 'trim', 'tokens', 'spacing'] as const;
export type SearchPass = (typeof SEARCH_PASSES)[number];

/** How an edit was placed: by a search pass, or by an anchor that was exact, drifted, or overruled by its line. */
export const PLACINGS = [...SEARCH_PASSES, 'drifted', 'line-wins'] as const;
export type Placing = (typeof PLACINGS)[number];

/** A resolved edit: bytes `start` to `end` of one snapshot become `text`. */
export interface Span {
  /** The edit's index in its batch. An edit with `all` has several spans. */
  edit: number;
  start: number;
  end: number;
  /** One character per byte, with the file's line endings. */
  text: string;
  /** The 0-based lines that the span depends on, inclusive. For an insert, the line that it is attached to. */
  first: number;
  last: number;
  how: Placing;
  /** Columns by which the text was re-indented. */
  indentShift?: number;
  note?: string;
}
