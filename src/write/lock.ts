import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { asFault, errorCode, Fault, interrupted } from '../model/errors.ts';
import { ifPresent, makePrivateFolder, readText, removeFile, tidily, uniqueName } from '../store/state.ts';

const PATIENCE_MS = 10 * 60_000;
/** Whether a process on another host lives cannot be asked, so its lock lapses instead. */
const FOREIGN_LOCK_MS = 60 * 60_000;

export interface Lock {
  /** The lock belongs to a run that started this one, through a hook or a check. */
  borrowed: boolean;
  /** For child processes, so that they borrow the lock and do not wait on it. */
  env: NodeJS.ProcessEnv;
  release: () => void;
}

/** A process's state and start time on Linux, which tell a zombie or a reused pid from the owner. Empty elsewhere. */
function lifeOf(pid: number): { zombie: boolean; born: string } {
  let fields: string[] = [];
  try {
    if (process.platform === 'linux')
      fields = readText(`/proc/${pid}/stat`)
        .replace(/^.*\) /s, '')
        .split(' ');
  } catch {
    // The process ended as it was read, or is hidden: the signal decides.
  }
  return { zombie: fields[0] === 'Z', born: fields[19] ?? '' };
}

function isAlive(pid: number, born = ''): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  const life = lifeOf(pid);
  return !life.zombie && (born === '' || life.born === '' || life.born === born);
}

function isHeld(file: string, owner: string): boolean {
  const [host, born] = readText(file).split('\n');
  if (!host || host === hostname()) return isAlive(Number.parseInt(owner, 10), born);
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < FOREIGN_LOCK_MS;
}

const removeIfEmpty = (folder: string): void => tidily(() => rmdirSync(folder));

/**
 * Takes a tree's lock: a folder that holds one file, named for its owner. Renaming a prepared folder into place is atomic,
 * and a dead owner's file can be removed by name without any risk of removing a live one's.
 */
export async function takeLock(stateDir: string, signal?: AbortSignal, onWait?: (pid: number) => void): Promise<Lock> {
  const [lock, name] = [join(stateDir, 'lock'), uniqueName()];
  const claim = `${lock}-${name}`;
  const release = (): void => {
    tidily(() => removeFile(join(lock, name)));
    removeIfEmpty(lock);
  };
  let taken = false;
  try {
    makePrivateFolder(stateDir);
    for (const entry of readdirSync(stateDir)) {
      if (entry.startsWith('lock-') && !isAlive(Number.parseInt(entry.slice(5), 10)))
        rmSync(join(stateDir, entry), { recursive: true, force: true });
    }
    mkdirSync(claim, 0o700);
    writeFileSync(join(claim, name), `${hostname()}\n${lifeOf(process.pid).born}`, { mode: 0o600 });
    for (let tries = 0, deadline = Date.now() + PATIENCE_MS; ; tries++) {
      try {
        renameSync(claim, lock);
        taken = true;
        return { borrowed: false, env: { PATCHPLAN_LOCK: name }, release };
      } catch (error) {
        if (
          !['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error)!) ||
          (process.platform !== 'win32' && errorCode(error) === 'EPERM')
        )
          throw error;
      }
      const [owner] = ifPresent(() => readdirSync(lock)) ?? [];
      if (owner === undefined) removeIfEmpty(lock);
      else if (!isHeld(join(lock, owner), owner)) removeFile(join(lock, owner));
      else if (owner === process.env.PATCHPLAN_LOCK) return { borrowed: true, env: {}, release: () => {} };
      else if (tries === 40) onWait?.(Number.parseInt(owner, 10));
      if (Date.now() > deadline)
        throw new Fault(
          'locked',
          `Another patchplan run has held ${lock} for ten minutes. If it is gone, remove that folder.`,
        );
      await new Promise((resolve) => setTimeout(resolve, Math.min(1 + tries, 50)));
      if (signal?.aborted) throw interrupted();
    }
  } catch (error) {
    if (error instanceof Fault) throw error;
    throw new Fault('io', `patchplan needs to write its lock and journal in ${stateDir}: ${asFault(error).message}`);
  } finally {
    if (!taken) tidily(() => rmSync(claim, { recursive: true, force: true }));
  }
}
