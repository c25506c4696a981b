import { xxHash32 } from 'js-xxhash';

/** How lines are hashed and shown. An anchor's number of hex digits tells its scheme. */
export interface Scheme {
  name: 'vis' | 'rho';
  digits: number;
  gutter: string;
  /** Whether the hash is strong enough to follow a line that moved. */
  followsDrift: boolean;
  hash: (line: string) => number;
}

/** Java's `Character.isWhitespace`, which leaves out the no-break spaces. */
function isJavaSpace(code: number): boolean {
  if (code <= 32) return code >= 28 || (code >= 9 && code <= 13);
  if (code < 0x1680) return false;
  if (code >= 0x2000 && code <= 0x200a) return code !== 0x2007;
  return code === 0x1680 || code === 0x2028 || code === 0x2029 || code === 0x205f || code === 0x3000;
}

export const VIS: Scheme = {
  name: 'vis',
  digits: 3,
  gutter: '│ ',
  followsDrift: true,
  hash(line: string): number {
    let start = 0;
    let end = line.length;
    while (start < end && isJavaSpace(line.charCodeAt(start))) start++;
    while (end > start && isJavaSpace(line.charCodeAt(end - 1))) end--;
    let hash = 0;
    for (let at = start; at < end; at++) hash = (hash * 31 + line.charCodeAt(at)) & 0xfff;
    return hash;
  },
};

export const RHO: Scheme = {
  name: 'rho',
  digits: 2,
  gutter: '|',
  followsDrift: false,
  // Unicode's White_Space, which `\s` is not: it takes U+FEFF and leaves U+0085.
  hash: (line: string): number => xxHash32(Buffer.from(line.replace(/\p{White_Space}+/gu, '')), 0) & 0xff,
};

export const SCHEMES = { vis: VIS, rho: RHO } as const;
