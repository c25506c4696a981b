import { EXCERPT_WIDTH } from '../anchors/render.ts';
import type { Span } from '../model/span.ts';
import { isAsciiText, type Lines } from '../text/lines.ts';
import { hasWord, indentOf, neutraliseLines, splitLines, toLf } from '../text/strings.ts';

export type Extent = Pick<Span, 'start' | 'end' | 'first' | 'last'>;

const LONGEST = 120;
const COMMENT = /^(?:\/\/+|#+|\{?\/\*+|\*|<!--|--|;+|%+|"""|[([<])\s*(.*?)\s*(?:\*\/\}?|-->|"""|[)\]>])?$/;
/** The marks that do not also open a list item, a tag or an expression. */
const PLAIN_COMMENT = /^(?:\/\/|#|\{?\/\*|<!--)/;

const anyOf = (...phrases: string[]): RegExp => new RegExp(`^(?:${phrases.join('|')})\\.?$`, 'i');

const STANDS_IN =
  /\b(?:rest|remaining|remainder|existing|unchanged|omitted|previous|original|other|same|as before|no changes)\b/i;
const SAYS_SO = anyOf(
  '(?:the |all )?(?:rest|remainder|remaining|other|existing|previous|everything else)\\b.{0,40}\\b(?:unchanged|omitted|the same|as before|as is|here)',
  '(?:the )?rest of (?:the )?(?:code|file|class|function|method|implementation)s?',
  '(?:keep )?existing (?:code|implementation|methods|logic)',
  '(?:code )?(?:unchanged|same as before|omitted for brevity)',
);
/** Finds a line that opens as `SAYS_SO` does, without splitting the text. */
const MAY_SAY_SO =
  /^[^\w\n\r\u2028\u2029]*(?:the |all |keep |code )?(?:re(?:st|main)|other|existing|previous|everything|unchanged|same as|omitted)/im;
/** Wordings that an ordinary comment may have too. */
const SUGGESTS_IT = anyOf(
  '(?:\\.{3}|…) ?(?:\\S+ ){0,2}\\S*',
  '(?:\\S+ ){1,6}(?:unchanged|(?:stays?|remains?|rest) the same|omitted(?: for brevity)?)',
  'keep (?:the rest|(?:all )?(?:the )?(?:existing|other|remaining))\\b.{0,40}',
  '(?:no changes|unchanged)(?: \\S+){0,3}',
  'same as (?:above|(?:the )?original)',
  '(?:the |your )?(?:existing|original|previous|remaining) (?:code|content|implementation|imports|logic|methods)(?: (?:goes )?here)?',
  '(?:todo: )?(?:the )?rest of (?:the |your )?\\w+(?: (?:goes )?here)?',
);

/** `shrinks` lets weaker signs count: where the text does not, they are common in examples and in real comments. */
function isPlaceholder(line: string, shrinks: boolean): boolean {
  if (line.length > LONGEST) return false;
  const comment = COMMENT.exec(line)?.[1]
    ?.replace(/^[([<](.*)[)\]>]$/, '$1')
    .replace(/^[([<]/, '');
  if (comment === undefined) return /^(?:\.{3}|…) /.test(line) && STANDS_IN.test(line);
  // A long sentence that trails off is an ordinary comment.
  const elides = /^(?:\.{3}|…)/.test(comment) || (/(?:\.{3}|…)$/.test(comment) && comment.split(' ').length <= 7);
  if ((elides && STANDS_IN.test(comment)) || SAYS_SO.test(comment)) return true;
  return shrinks && PLAIN_COMMENT.test(line) && SUGGESTS_IT.test(comment);
}

/** Python takes an ellipsis for a whole body. */
function isStub(typed: readonly string[], at: number): boolean {
  const [above = '', below = ''] = [typed[at - 1], typed[at + 1]];
  if (at > 0 && !/(?::|"""|''')\s*$/.test(above)) return false;
  return indentOf(below).length < indentOf(typed[at]!).length;
}

function hasFewerLines(text: string, count: number): boolean {
  let left = count - 1;
  for (let at = 0; left >= 0 && at < text.length; left--) at = text.indexOf('\n', at) + 1 || text.length;
  return left >= 0;
}

/** The line of a new text, if there is one, that only stands in for code which the span removes. */
export function findPlaceholder(lines: Lines, { start, end, first, last }: Extent, text: string): string | undefined {
  const shrinks = last > first && hasFewerLines(text, last - first + 1);
  const isSuspect =
    (shrinks && /\/[/*]|#|<!--/.test(text)) || text.includes('...') || text.includes('…') || MAY_SAY_SO.test(text);
  if (!isSuspect) return undefined;
  const typed = splitLines(text);
  const written = typed.map((line) => line.trim());
  const suspects = written.filter(
    (line, at) => isPlaceholder(line, shrinks) || (shrinks && /^(?:\.{3}|…)$/.test(line) && !isStub(typed, at)),
  );
  if (suspects.length === 0) return undefined;
  const old = splitLines(lines.decode(lines.raw.slice(start, end))).map((line) => line.trim());
  const [known, kept] = [new Set(old), new Set(written)];
  const losesCode = old.some((line) => hasWord(line) && !kept.has(line) && !COMMENT.test(line.slice(0, LONGEST)));
  return losesCode ? suspects.find((line) => !known.has(line)) : undefined;
}

const CONTROL_SYMBOL = /[\u2400-\u241f\ufffd]/g;

/** A mark that stood for some of the span's text when that was shown: a control character's symbol, or the … that cuts a long line. */
export function findShownForm(lines: Lines, { start, end }: Extent, text: string): string | undefined {
  if (isAsciiText(text)) return undefined;
  const isLong = (line: string, bytes: number): boolean => Buffer.byteLength(line) > bytes;
  const hasCut = splitLines(toLf(text)).some((line) => line.endsWith('…') && isLong(line, EXCERPT_WIDTH / 2));
  const symbols = new Set(text.match(CONTROL_SYMBOL));
  if (!hasCut && symbols.size === 0) return undefined;
  const old = toLf(lines.decode(lines.raw.slice(start, end)));
  if (hasCut && splitLines(old).some((line) => !line.endsWith('…') && isLong(line, EXCERPT_WIDTH))) return '…';
  const shown = neutraliseLines(old);
  return [...symbols].find((symbol) => shown.includes(symbol) && !old.includes(symbol));
}
