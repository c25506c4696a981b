import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, readText, writeWhole } from './state.ts';

const MOST_BYTES = 2 ** 20;

const logOf = (stateDir: string): string => join(stateDir, 'shown');

/** The id of the version of each path that `cat` or `grep` showed last, the oldest first. */
export function readShown(stateDir: string): Map<string, string> {
  const shown = new Map<string, string>();
  for (const line of readText(logOf(stateDir)).split('\n')) {
    const space = line.indexOf(' ');
    if (space !== 40 && space !== 64) continue;
    shown.delete(line.slice(space + 1));
    shown.set(line.slice(space + 1), line.slice(0, space));
  }
  return shown;
}

/** Every version in the log, as its id, a space and its path. */
export const shownVersions = (stateDir: string): Set<string> => new Set(readText(logOf(stateDir)).split('\n'));

const toLog = (versions: readonly (readonly [path: string, id: string])[]): string =>
  versions.map(([path, id]) => `${id} ${path}\n`).join('');

/** Appending needs no lock, so a read never waits for a run. */
export function noteShown(stateDir: string, versions: readonly (readonly [path: string, id: string])[]): void {
  const log = logOf(stateDir);
  makePrivateFolder(stateDir);
  appendFileSync(log, toLog(versions), { mode: 0o600 });
  if (statSync(log).size > MOST_BYTES) writeWhole(log, toLog([...readShown(stateDir)].slice(-5000)));
}
