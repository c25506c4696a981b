/** What `\a`, `\b`, `\e`, `\f` and `\v` become in quotes, where they stand as in `\bword`, `\frac` or `C:\app`. */
const STRAY = /\x08|[\x07\x0b\x0c\x1b](?=[A-Za-z])/;

/** A control character that a backslash may have made by accident. In text meant for a terminal none is. */
export function strayIn(text: string): string | undefined {
  const stray = STRAY.exec(text)?.[0];
  return stray && !/\x1b[[\]]/.test(text) ? stray : undefined;
}
