import type { Cursor } from './cursor.ts';

export const NO_FILE = '/dev/null';

const LONGEST = 10_000;
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const STAMP = /\t| \d{4}-\d\d-\d\d[ T]\d\d:\d\d/;
const ABSENT = /\s(?:19(?:70-01-01|69-12-31) |\(nonexistent\))/;
const PREFIX = /^(?:[abciow12]|old|new|orig|original|modified|before|after)\//;
const BACKUP = /(?:\.(?:orig|old|bak|new)|~)(?=\/|$)/;

function unescaped(cursor: Cursor, quoted: string): string {
  // Octal escapes are UTF-8 bytes, which is what percent escapes are too.
  const encoded = quoted.replace(/%|\\([0-3][0-7]{2})|\\(.)/g, (_, octal?: string, letter?: string) => {
    if (octal) return `%${Number.parseInt(octal, 8).toString(16).padStart(2, '0')}`;
    return letter && letter !== '%' ? (ESCAPES[letter] ?? letter) : '%25';
  });
  try {
    return decodeURIComponent(encoded);
  } catch {
    return cursor.fail('this file name is not UTF-8');
  }
}

/** The name that a header gives, without its quotes or timestamp. */
export function nameIn(cursor: Cursor, field: string): string {
  if (field.length > LONGEST) cursor.fail('this file name is too long');
  const quoted = QUOTED.exec(field)?.[1];
  const name = quoted === undefined ? field.split(STAMP, 1)[0]!.trim() : unescaped(cursor, quoted);
  return name || cursor.fail('this header names no file');
}

/** `diff -N` dates a missing file at the epoch, and Subversion says so in words. */
export const marksAbsent = (field: string): boolean => ABSENT.test(field);

const tail = (name: string): string => name.slice(name.indexOf('/') + 1);

/** The two names on a `diff --git` line, where they can be told apart. */
export function gitNames(cursor: Cursor, both: string): [string, string] | undefined {
  if (both.length > LONGEST) return undefined;
  const middle = (both.length - 1) / 2;
  const even = both[middle] === ' ' && tail(both.slice(0, middle)) === tail(both.slice(middle + 1));
  const space = both.indexOf(' ');
  const cut = QUOTED.exec(both)?.[0].length ?? (even ? middle : space === both.lastIndexOf(' ') ? space : -1);
  if (cut < 1 || cut + 1 >= both.length) return undefined;
  return [nameIn(cursor, both.slice(0, cut)), nameIn(cursor, both.slice(cut + 1))];
}

/** The one file that an old and a new name stand for. `prefixed` says that any first folders that differ are prefixes. */
export function commonPath(before: string, after: string, prefixed: boolean): string | undefined {
  if (before === NO_FILE) return after === NO_FILE ? undefined : after.replace(/^b\//, '');
  if (after === NO_FILE) return before.replace(/^a\//, '');
  if (before === after) return after;
  if (before === `a/${after}`) return after;
  if (after === `b/${before}`) return before;
  const known = PREFIX.test(before) && PREFIX.test(after);
  if (tail(before) === tail(after)) {
    return prefixed || known || before.replace(BACKUP, '') === after ? tail(after) : undefined;
  }
  const [from, to] = known && before[0] !== after[0] ? [tail(before), tail(after)] : [before, after];
  if (from.replace(BACKUP, '') === to) return to;
  return to.replace(BACKUP, '') === from ? from : undefined;
}
