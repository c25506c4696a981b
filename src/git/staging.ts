import { PassThrough } from 'node:stream';
import type { Entry } from './listings.ts';
import type { Repository } from './repository.ts';
import { git, nulList } from './run.ts';

/** From this many files on, one pack is quicker to write than a loose object for each. */
const BULK = 100;
/** Without this, glibc hands zlib's memory back to the system after each file, which takes a third of the time. */
const KEEP_HEAP = { MALLOC_TOP_PAD_: String(2 ** 22) };

/**
 * Makes the index agree with the working tree on some paths, through the user's filters.
 * git stores each file as soon as it is named, and writes the index at the end.
 */
export class Staging {
  /** The paths that have been named. */
  readonly paths = new Set<string>();
  private readonly root: string;
  private readonly args: string[];
  private readonly input = new PassThrough();
  private running: Promise<string> | undefined;

  constructor({ root }: Repository, expected: number) {
    const bulk = expected < BULK ? [] : ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1'];
    this.root = root;
    this.args = [...bulk, 'update-index', '--add', '--remove', '-z', '--stdin'];
  }

  add(paths: readonly string[]): void {
    if (paths.length === 0) return;
    this.running ??= git(this.root, this.args, { input: this.input, env: KEEP_HEAP });
    // A failure is reported by `finish`.
    this.running.catch(() => {});
    this.input.write(nulList(paths));
    for (const path of paths) this.paths.add(path);
  }

  async finish(): Promise<void> {
    this.input.end();
    await this.running;
  }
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
