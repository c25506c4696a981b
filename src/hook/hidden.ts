import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gitPath, patchedPaths } from '../git/pending.ts';
import type { Repository } from '../git/repository.ts';

/**
 * The files whose unstaged changes lefthook has set aside while its jobs run. It puts them back by line number,
 * so an edit to one of these files would misplace them or lose them.
 */
export async function hiddenPaths(repository: Repository): Promise<Set<string>> {
  const folder = await gitPath(repository, 'info');
  const names = ['lefthook-unstaged.patch', `lefthook-unstaged.${basename(repository.gitDir)}.patch`];
  const patches = names.map((name) => join(folder, name)).filter(existsSync);
  return new Set((await Promise.all(patches.map((patch) => patchedPaths(repository, patch)))).flat());
}
