import type { Refusal } from '../model/refusal.ts';

/** As far as git looks for a NUL. */
const SNIFFED = 8000;

/** Why a file cannot be read or edited as lines, if it cannot. */
export function refuseNonText(bytes: Buffer): Refusal | undefined {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff)) {
    return { code: 'encoding', message: 'The file is UTF-16. Convert it to UTF-8 first.' };
  }
  if (!bytes.subarray(0, SNIFFED).includes(0)) return undefined;
  return {
    code: 'binary-file',
    message:
      'The file is binary, or UTF-16 with no byte order mark: it holds NUL bytes. It can only be moved or deleted.',
  };
}

/** The bytes as git stores them under line-ending conversion. The same buffer where that changes nothing. */
export function withoutCrlf(bytes: Buffer): Buffer {
  if (!bytes.includes(13) || refuseNonText(bytes)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/** Equal, but for a checkout's line-ending conversion. */
export const sameText = (a: Buffer, b: Buffer): boolean => a.equals(b) || withoutCrlf(a).equals(withoutCrlf(b));
