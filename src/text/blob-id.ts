import { createHash } from 'node:crypto';
import { withoutCrlf } from './bytes.ts';

export type HashName = 'sha1' | 'sha256';

/** The id that git gives these bytes. */
export const blobId = (bytes: Uint8Array, hash: HashName = 'sha1'): string =>
  createHash(hash).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

export const hashNameOf = (id: string): HashName => (id.length === 64 ? 'sha256' : 'sha1');

/** The id that git gives these bytes after line-ending conversion, where that changes them. */
export function convertedId(bytes: Buffer, hash: HashName): string | undefined {
  const converted = withoutCrlf(bytes);
  return converted === bytes ? undefined : blobId(converted, hash);
}

export const shortId = (id: string): string => id.slice(0, 12);
