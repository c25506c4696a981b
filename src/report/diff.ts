import { isUtf8 } from 'node:buffer';
import { deflateSync } from 'node:zlib';
import type { Span } from '../model/span.ts';
import { type FileState, gitMode } from '../model/versions.ts';
import { splicedStarts } from '../splice/splice.ts';
import { isText } from '../text/bytes.ts';
import { sharedRuns } from '../text/common.ts';
import { Lines } from '../text/lines.ts';

export interface Side extends FileState {
  path: string;
  id: string;
  lines?: Lines | undefined;
}

/** Lines `a` up to `aEnd` of the old text became lines `b` up to `bEnd` of the new. */
interface Region {
  a: number;
  aEnd: number;
  b: number;
  bEnd: number;
}

const CONTEXT = 3;
const NOTHING = new Lines('');

/** A line with its BOM and its ending, as git sees it. */
function lineOf(lines: Lines, index: number): string {
  const unterminated = index === lines.count - 1 && !lines.terminated;
  return lines.raw.slice(
    index === 0 ? 0 : lines.start(index),
    unterminated ? lines.end(index) : lines.start(index + 1),
  );
}

/** The spans say where the texts differ, so nothing else needs to be compared. */
function regionsOf(before: Lines, after: Lines, spans: readonly Span[] | undefined): Region[] {
  if (!spans) return [{ a: 0, aEnd: before.count, b: 0, bEnd: after.count }];
  const regions: Region[] = [];
  const add = (region: Region): void => {
    const last = regions.at(-1);
    if (last && region.a <= last.aEnd) Object.assign(last, { aEnd: region.aEnd, bEnd: region.bEnd });
    else regions.push(region);
  };
  const starts = splicedStarts(spans);
  const toEnd = { aEnd: before.count, bEnd: after.count };
  let growth = 0;
  spans.forEach((span, index) => {
    // One line more on each side: the line above can lose its newline, and a BOM moves to whichever line is first.
    const a = Math.max(0, before.indexAt(span.start) - 1);
    const aEnd = before.indexAt(span.end) + 1;
    const region = { a, b: a + growth, aEnd, bEnd: after.indexAt(starts[index]! + span.text.length) + 1 };
    add(aEnd >= before.count ? { ...region, ...toEnd } : region);
    growth = region.bEnd - aEnd;
  });
  const a = Math.max(0, before.count - 1);
  if (before.terminated !== after.terminated) add({ a, b: a + growth, ...toEnd });
  return regions;
}

/** Narrows regions to the lines that really differ. */
function changesIn(before: Lines, after: Lines, regions: readonly Region[]): Region[] {
  const changes: Region[] = [];
  const slice = (lines: Lines, from: number, to: number): string[] =>
    Array.from({ length: to - from }, (_, at) => lineOf(lines, from + at));
  for (const { a, aEnd, b, bEnd } of regions) {
    let [i, j] = [a, b];
    for (const run of [
      ...sharedRuns(slice(before, a, aEnd), slice(after, b, bEnd)),
      { a: aEnd - a, b: bEnd - b, count: 0 },
    ]) {
      if (a + run.a > i || b + run.b > j) changes.push({ a: i, aEnd: a + run.a, b: j, bEnd: b + run.b });
      [i, j] = [a + run.a + run.count, b + run.b + run.count];
    }
  }
  return changes;
}

function hunksOf(before: Lines, after: Lines, changes: readonly Region[]): string {
  const marked = (mark: string, lines: Lines, from: number, to: number): string => {
    let text = '';
    for (let index = from; index < to; index++) text += mark + lineOf(lines, index);
    return to > from && to === lines.count && !lines.terminated ? `${text}\n\\ No newline at end of file\n` : text;
  };
  const range = (start: number, count: number): string =>
    count === 1 ? `${start + 1}` : `${count === 0 ? start : start + 1},${count}`;
  let text = '';
  for (let next = 0; next < changes.length; ) {
    const first = changes[next]!;
    const a = Math.max(0, first.a - CONTEXT);
    const b = first.b - (first.a - a);
    let [body, last] = ['', { ...first, aEnd: a }];
    for (; next < changes.length && changes[next]!.a - last.aEnd <= 2 * CONTEXT; last = changes[next++]!) {
      const change = changes[next]!;
      body +=
        marked(' ', before, last.aEnd, change.a) +
        marked('-', before, change.a, change.aEnd) +
        marked('+', after, change.b, change.bEnd);
    }
    const below = Math.min(CONTEXT, before.count - last.aEnd);
    text += `@@ -${range(a, last.aEnd + below - a)} +${range(b, last.bEnd + below - b)} @@\n${body}${marked(' ', before, last.aEnd, last.aEnd + below)}`;
  }
  return text;
}

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';

/** git's binary form, for bytes that a JSON string cannot carry. */
function binaryPatch(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  let text = `GIT binary patch\nliteral ${bytes.length}\n`;
  for (let at = 0; at < packed.length; at += 52) {
    const size = Math.min(52, packed.length - at);
    const row = Buffer.concat([packed.subarray(at, at + size)], Math.ceil(size / 4) * 4);
    text += BASE85[9 + size];
    for (let word = 0; word < row.length; word += 4) {
      for (let power = 4; power >= 0; power--) text += BASE85[Math.floor(row.readUInt32BE(word) / 85 ** power) % 85];
    }
    text += '\n';
  }
  return `${text}\n`;
}

const quote = (path: string): string => (/["\\]/.test(path) ? `"${path.replace(/["\\]/g, '\\$&')}"` : path);

/** One file's change, as `git diff` would give it. Spans, where there are some, lead from `before` to `after`. */
export function unifiedDiff(before: Side | undefined, after: Side | undefined, spans?: readonly Span[]): string {
  const [from, to] = [(before ?? after)!.path, (after ?? before)!.path];
  const [oldMode, newMode] = [before && gitMode(before.mode), after && gitMode(after.mode)];
  let header = `diff --git ${quote(`a/${from}`)} ${quote(`b/${to}`)}\n`;
  if (!before || !after) header += before ? `deleted file mode ${oldMode}\n` : `new file mode ${newMode}\n`;
  else if (oldMode !== newMode) header += `old mode ${oldMode}\nnew mode ${newMode}\n`;
  if (from !== to) header += `rename from ${quote(from)}\nrename to ${quote(to)}\n`;
  if (before?.id === after?.id) return header;

  const none = '0'.repeat((before ?? after)!.id.length);
  header += `index ${before?.id ?? none}..${after?.id ?? none}${oldMode === newMode ? ` ${newMode}` : ''}\n`;
  const binary = (): string => header + binaryPatch(after?.bytes ?? Buffer.alloc(0));
  if ([before, after].some((side) => side && !isText(side.bytes))) return binary();
  const [oldLines, newLines] = [before, after].map((side) =>
    side ? (side.lines ?? new Lines(side.bytes)) : NOTHING,
  ) as [Lines, Lines];
  // A file that is only a BOM has no line here, but has one for git.
  if ([oldLines, newLines].some((lines) => lines.count === 0 && lines.raw !== '')) return binary();
  const hunks = Buffer.from(
    hunksOf(oldLines, newLines, changesIn(oldLines, newLines, regionsOf(oldLines, newLines, spans))),
    'latin1',
  );
  if (hunks.length === 0) return header;
  if (!isUtf8(hunks)) return binary();
  const name = (side: Side | undefined, prefix: string): string =>
    side ? quote(prefix + side.path) + (side.path.includes(' ') ? '\t' : '') : '/dev/null';
  return `${header}--- ${name(before, 'a/')}\n+++ ${name(after, 'b/')}\n${hunks}`;
}
