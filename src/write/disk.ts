import {
  closeSync,
  fchmodSync,
  fchownSync,
  openSync,
  rename,
  rmdirSync,
  symlinkSync,
  unlink,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { asFault, errorCode, Fault } from '../model/errors.ts';
import { type FileState, LINK } from '../model/versions.ts';
import { type Stamp, statsOf } from '../snapshot/files.ts';
import { type Run, tempName } from '../store/journal.ts';
import { tidily } from '../store/state.ts';

/** How many renames may be in flight. They wait on the disk, so they overlap well with the work on later files. */
export const IN_FLIGHT = 128;

let umask: number | undefined;

function maskedBits(): number {
  umask ??= process.umask();
  return umask;
}

export const newFileMode = (): number => 0o666 & ~maskedBits();

/** A temporary file stands beside its target, so that the rename never crosses file systems. */
export const tempPath = (full: string, id: string, serial: number): string =>
  full.slice(0, full.lastIndexOf('/') + 1) + tempName(id, serial);

const [uid, gid] = [process.geteuid?.(), process.getegid?.()];

function keepOwner(descriptor: number, owner: Pick<Stamp, 'uid' | 'gid'>): void {
  try {
    fchownSync(descriptor, uid === 0 ? owner.uid : -1, owner.gid);
  } catch {
    // Only root, or a member of the group, may; any editor leaves the file as its own otherwise.
  }
}

export function writeTemp(temp: string, { bytes, mode }: FileState, owner?: Pick<Stamp, 'uid' | 'gid'>): void {
  if (mode === LINK) {
    symlinkSync(bytes, temp);
    return;
  }
  const descriptor = openSync(temp, 'wx', mode & 0o777);
  try {
    for (let written = 0; written < bytes.length; ) written += writeSync(descriptor, bytes, written);
    if (owner && uid !== undefined && (owner.uid !== uid || owner.gid !== gid)) keepOwner(descriptor, owner);
    if (mode & (maskedBits() | 0o7000)) fchmodSync(descriptor, mode);
  } finally {
    closeSync(descriptor);
  }
}

/** Puts a temporary file in a path's place or, given none, removes the path. A reader sees the old file or the new one. */
export function swapIn(temp: string | undefined, full: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const done = (error: Error | null): void => (error ? reject(error) : resolve());
    if (temp === undefined) unlink(full, done);
    else rename(temp, full, done);
  });
}

export function removeTemps(root: string, id: string, changes: Run['changes']): void {
  for (const { path, serial } of changes) {
    const temp = tempPath(`${root}/${path}`, id, serial);
    tidily(() => statsOf(temp) && unlinkSync(temp));
  }
}

/** Removes the folders that are empty, innermost first. */
export function removeFolders(root: string, folders: readonly string[]): void {
  for (const folder of folders.toReversed()) tidily(() => rmdirSync(`${root}/${folder}`));
}

/** The system's own message names the temporary file, which would mean nothing to the user. */
export function cannotWrite(path: string, error: unknown): Fault {
  const hint = errorCode(error) === 'EACCES' ? '. A file is replaced by a rename, so its folder must be writable.' : '';
  return new Fault('io', `${path} could not be written: ${asFault(error).message.replace(/,.*/s, '')}${hint}`);
}
