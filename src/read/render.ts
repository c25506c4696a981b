import { anchorMap, type Row, renderAnchored, renderWindows } from '../anchors/render.ts';
import { type Scheme, VIS } from '../anchors/schemes.ts';
import { shortId } from '../text/blob-id.ts';
import { neutralise, neutraliseLines } from '../text/strings.ts';
import type { ShownFile } from './reader.ts';

export interface ShowOptions {
  scheme?: Scheme | undefined;
  /** Head each run of consecutive lines with its range. */
  windows?: boolean | undefined;
}

/** Anchored lines under a header with the path and its base. */
export function renderShown(
  { path, base, local, stale, rows }: ShownFile,
  { scheme = VIS, windows }: ShowOptions = {},
): string {
  const remarks = [
    local && 'uncommitted: this base exists only on this machine',
    stale && 'stale anchor: showing by line number',
  ].filter(Boolean);
  const render = (some: Row[]): string => neutraliseLines(renderAnchored(some, { scheme }));
  const header = `== ${neutralise(path)}  base: ${shortId(base)}${remarks.length > 0 ? `  (${remarks.join('; ')})` : ''}\n`;
  return rows.length === 0 ? header : `${header}${windows ? renderWindows(rows, render) : render(rows)}\n`;
}

export interface FileView {
  path: string;
  base: string;
  /** Present when no commit holds the base. */
  local?: true;
  /** Present when an anchor could not be followed. */
  stale?: true;
  /** Anchor to text, in line order. */
  lines: Record<string, string>;
}

export const toView = ({ path, base, local, stale, rows }: ShownFile, scheme?: Scheme): FileView => ({
  path,
  base: shortId(base),
  ...(local && { local }),
  ...(stale && { stale }),
  lines: anchorMap(rows, scheme),
});
