import { fits, parseAnchor } from '../anchors/anchor.ts';
import { nearShifts } from '../anchors/locate.ts';
import type { Lines } from '../text/lines.ts';
import { hasWord } from '../text/strings.ts';

/** An anchor and the bar that `cat` puts behind it; one with some other divider; or a line number and its text. */
const GUTTER =
  /^[ \t+]*(?:(\d+:(?:[\da-f]{3}(?:│| ?\|)|[\da-f]{2}\|))|(\d+:[\da-f]{3})(?=:|[ \t]+\S)|(\d+)(?:[\t:→]| ?[│|])(.*))/gim;
/** Far quicker to look for, since it is tied to no line's start. */
const DIVIDER = /\d(?:[\t:→]| ?[│|])/;
/** Many numbers can name one enormous line. */
const LONGEST_LINE = 1000;

export function isOwnAnchor(lines: Lines, text: string, nearby: boolean): boolean {
  const anchor = parseAnchor(text);
  if (!anchor) return false;
  if (fits(lines, anchor.line - 1, anchor)) return true;
  return nearby && anchor.scheme.followsDrift && nearShifts(lines, { from: anchor, to: anchor }).length > 0;
}

/** A number alone says nothing, so the text behind it must be that line's. */
function isOwnLine(lines: Lines, line: number, text: string): boolean {
  if (line < 1 || line > lines.count || lines.start(line) - lines.start(line - 1) > LONGEST_LINE) return false;
  return hasWord(text) && lines.text(line - 1).trim() === text.trim();
}

/** A gutter of this file's that leads a line of a text or, failing that, the first that looks like one from `cat`. */
export function findGutter(
  lines: Lines,
  text: string,
  drifted: boolean,
): { gutter: string; isOwn: boolean } | undefined {
  if (!DIVIDER.test(text)) return undefined;
  let foreign: string | undefined;
  for (const [, barred, divided, number, rest] of text.matchAll(GUTTER)) {
    const anchor = barred ?? divided;
    if (anchor ? isOwnAnchor(lines, anchor, drifted) : isOwnLine(lines, Number(number), rest!))
      return { gutter: anchor ?? number!, isOwn: true };
    foreign ??= barred;
  }
  return foreign ? { gutter: foreign, isOwn: false } : undefined;
}
