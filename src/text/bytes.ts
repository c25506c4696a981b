/** As far as git looks for a NUL. */
const SNIFFED = 8000;

export const isUtf16 = (bytes: Buffer): boolean =>
  (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);

export const isText = (bytes: Buffer): boolean => !isUtf16(bytes) && !bytes.subarray(0, SNIFFED).includes(0);

/** The bytes as git stores them under line-ending conversion. The same buffer where that changes nothing. */
export function withoutCrlf(bytes: Buffer): Buffer {
  if (!bytes.includes(13) || !isText(bytes)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/** Equal, but for a checkout's line-ending conversion. */
export const sameText = (a: Buffer, b: Buffer): boolean => a.equals(b) || withoutCrlf(a).equals(withoutCrlf(b));
