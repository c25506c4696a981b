import type { Entry } from './listings.ts';
import type { Repository } from './repository.ts';
import { git, nulList } from './run.ts';

/** From this many files on, one pack is quicker to write than a loose object for each. */
const BULK = 100;
/** Without this, glibc hands zlib's memory back to the system after each file, which takes a third of the time. */
const KEEP_HEAP = { MALLOC_TOP_PAD_: String(2 ** 22) };

/** Makes the index agree with the working tree on some paths, through the user's filters. */
export async function stageFiles({ root }: Repository, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const bulk = paths.length < BULK ? [] : ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1'];
  await git(root, [...bulk, 'update-index', '--add', '--remove', '-z', '--stdin'], {
    input: nulList(paths),
    env: KEEP_HEAP,
  });
}

/** Sets index entries outright; undefined removes one. */
export async function setEntries(
  { root, hash }: Repository,
  entries: readonly [string, Entry | undefined][],
): Promise<void> {
  if (entries.length === 0) return;
  const none = { mode: '0', id: '0'.repeat(hash === 'sha1' ? 40 : 64) };
  const input = nulList(entries.map(([path, { mode, id } = none]) => `${mode} ${id}\t${path}`));
  await git(root, ['update-index', '-z', '--index-info'], { input });
}

/** Stores bytes as git would for a file at `path`, or as they are with no path. Returns the blob's id. */
export async function writeBlob({ root }: Repository, bytes: Buffer, path?: string): Promise<string> {
  const filters = path === undefined ? '--no-filters' : `--path=${path}`;
  return (await git(root, ['hash-object', '-w', '--stdin', filters], { input: bytes })).trim();
}
