import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findRepository, type Repository } from '../git/repository.ts';
import type { HashName } from '../text/blob-id.ts';

/** The tree that a run works on. */
export interface Workspace {
  /** With no symbolic link in it. */
  root: string;
  /** Where patchplan keeps this tree's lock, journal and object store. */
  stateDir: string;
  hash: HashName;
  repository?: Repository | undefined;
}

export async function openWorkspace(cwd: string = process.cwd()): Promise<Workspace> {
  const folder = realpathSync.native(cwd);
  const repository = await findRepository(folder);
  if (repository) {
    const root = realpathSync.native(repository.root);
    return { root, stateDir: join(repository.gitDir, 'patchplan'), hash: repository.hash, repository };
  }
  const home = process.env.XDG_STATE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.local', 'state');
  const name = createHash('sha1').update(folder).digest('hex').slice(0, 20);
  return { root: folder, stateDir: join(home, 'patchplan', name), hash: 'sha1' };
}
