import { mkdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { errorCode } from '../model/errors.ts';

/** Only the owner may read what patchplan keeps: it holds copies of files that git may never have seen. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

export function writeWhole(file: string, data: string | Uint8Array): void {
  const temp = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(temp, data, { mode: 0o600 });
    renameSync(temp, file);
  } catch (error) {
    removeFile(temp);
    throw error;
  }
}

/** The result of a read, or undefined where there is nothing to read. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Removes a file if it is there. */
export const removeFile = (file: string): void => ifPresent(() => unlinkSync(file));

/** Does some tidying whose failure must not change the result of a run. */
export function tidily(tidy: () => void): void {
  try {
    tidy();
  } catch {
    // What is left behind does no harm.
  }
}

export const readText = (file: string): string => ifPresent(() => readFileSync(file, 'utf8')) ?? '';

/** A name that no other process is using. Nothing depends on its being hard to guess. */
export const uniqueName = (): string => `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
