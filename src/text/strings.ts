/** The lines of a text, CRs included. A final newline adds no line. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines[lines.length - 1] === '') lines.pop();
  return lines;
}

export const toLf = (text: string): string => (text.includes('\r') ? text.replaceAll('\r\n', '\n') : text);

export const withEol = (text: string, eol: string): string =>
  eol === '\n' ? toLf(text) : toLf(text).replaceAll('\n', eol);

/** Text as whole lines: nothing stays nothing, and anything else ends in a newline. */
export const asBlock = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

export const isBlank = (text: string): boolean => !/[^ \t-\r]/.test(text);

/** Whether a line says more than punctuation does. */
export const hasWord = (text: string): boolean => /[\w\x80-\uffff]/.test(text);

export function indentOf(line: string): string {
  let end = 0;
  while (end < line.length && (line.charCodeAt(end) === 32 || line.charCodeAt(end) === 9)) end++;
  return line.slice(0, end);
}

/** Typographic characters, by the plain one that a model may type instead. */
const LOOKALIKES: Readonly<Record<string, string>> = {
  '-': '\u2010\u2011\u2012\u2013\u2014\u2015\u2212',
  "'": '\u2018\u2019\u201a\u201b',
  '"': '\u201c\u201d\u201e\u201f',
  ' ': '\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000',
};

export const PLAIN: ReadonlyMap<string, string> = new Map(
  Object.entries(LOOKALIKES).flatMap(([plain, fancy]) => [...fancy].map((char): [string, string] => [char, plain])),
);

const FANCY = new RegExp(`[${Object.values(LOOKALIKES).join('')}]`, 'g');

export const foldTypography = (text: string): string => text.replace(FANCY, (char) => PLAIN.get(char)!);

/** What is left of a text when spacing and typography are ignored. */
export const squash = (text: string): string => foldTypography(text).replace(/\s+/g, '');

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const CONTROL = /[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const symbolOf = (char: string): string => (char < ' ' ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : '\ufffd');

/** Makes control characters visible, so that foreign text cannot drive a terminal. Newlines, tabs and form feeds pass. */
export const neutraliseLines = (text: string): string => text.replace(CONTROL, symbolOf);

/** The same, for text that must stay on one line. */
export const neutralise = (text: string): string => neutraliseLines(text).replaceAll('\n', symbolOf);
