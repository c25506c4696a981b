import { closeSync, constants, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { errorCode } from '../model/errors.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { type FileState, LINK } from '../model/versions.ts';
import { blobId, hashNameOf } from '../text/blob-id.ts';
import { refuseUnreadable } from './paths.ts';

/** Should the file have been swapped for a link or a FIFO since it was looked at, this neither follows nor hangs. */
const READ = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Reads the file that `stats` describe. A change since then shows when they are compared again before the write. */
export function readState(full: string, stats: Stats): FileState | Refusal {
  if (stats.size > LIMITS.fileBytes) {
    return {
      code: 'file-too-large',
      message: `The file is over the limit of ${inMib(LIMITS.fileBytes)}. Change it with another tool.`,
    };
  }
  try {
    if (stats.isSymbolicLink()) return { bytes: readlinkSync(full, 'buffer'), mode: LINK };
    if (!stats.isFile()) {
      return {
        code: 'not-a-file',
        message: `The path is ${stats.isDirectory() ? 'a folder' : 'a FIFO, a socket or a device'}. Give the path of a file.`,
      };
    }
    const bytes = Buffer.allocUnsafe(stats.size);
    const descriptor = openSync(full, READ);
    try {
      let size = 0;
      for (let read = 1; read > 0 && size < bytes.length; size += read)
        read = readSync(descriptor, bytes, size, bytes.length - size, size);
      return { bytes: size < bytes.length ? bytes.subarray(0, size) : bytes, mode: stats.mode & 0o7777 };
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    return refuseUnreadable(error);
  }
}

export function statsOf(full: string): Stats | undefined {
  try {
    return lstatSync(full, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Whether a path holds the content with this id or, given none, nothing. */
export function holds(full: string, id: string | undefined): boolean {
  const stats = statsOf(full);
  if (!stats || !id) return !stats && !id;
  const state = readState(full, stats);
  return !isRefusal(state) && blobId(state.bytes, hashNameOf(id)) === id;
}

/** What was seen of a file when it was read. */
export interface Stamp {
  ino: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  uid: number;
  gid: number;
  /** The file was so new that another write could have come within the same tick of the file system's clock. */
  racy: boolean;
}

export function stampOf({ ino, size, mtimeMs, ctimeMs, uid, gid }: Stats, since: number): Stamp {
  return { ino, size, mtimeMs, ctimeMs, uid, gid, racy: since - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 20) };
}

/** Whether a file is still as it was read. Its content is compared only where the stamp cannot tell. */
export function isUnchanged(
  full: string,
  stamp: Stamp | undefined,
  id: string | undefined,
  mode: number | undefined,
): boolean {
  const now = statsOf(full);
  if (!now || !stamp) return !now && !stamp;
  const same =
    now.ino === stamp.ino && now.size === stamp.size && now.mtimeMs === stamp.mtimeMs && now.ctimeMs === stamp.ctimeMs;
  return (same && !stamp.racy) || ((mode === LINK || (now.mode & 0o7777) === mode) && holds(full, id));
}
