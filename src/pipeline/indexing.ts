import { makeCommits } from '../commit/commit.ts';
import { divide, type Work } from '../commit/divide.ts';
import type { IndexView } from '../commit/index-view.ts';
import { type Entry, indexEntries, stagedPaths } from '../git/listings.ts';
import { headOf, indexFileOf } from '../git/repository.ts';
import { Staging, setEntries, writeBlob } from '../git/staging.ts';
import { gitMode, LINK } from '../model/versions.ts';
import type { IndexChange } from '../store/journal.ts';
import type { Transaction } from '../write/transaction.ts';
import type { ApplyOptions } from './options.ts';
import type { File } from './tree.ts';

const plainEntry = (entry: Entry | undefined): Entry | undefined => entry && { id: entry.id, mode: entry.mode };

/** HEAD's blob for a path, as the journal notes it: only where it is not the one in `before`. */
export function otherHead(head: Entry | undefined, before: { id: string } | undefined): string | null | undefined {
  return head?.id === before?.id ? undefined : (head?.id ?? null);
}

/** Brings the files that a run has written to the index, and perhaps to a commit, journalling each step first. */
export class Indexing {
  private readonly index: IndexView;
  private readonly head: ReadonlyMap<string, Entry>;
  private readonly transaction: Transaction;
  private readonly staging: Staging;

  constructor(index: IndexView, head: ReadonlyMap<string, Entry>, transaction: Transaction, expected: number) {
    this.index = index;
    this.head = head;
    this.transaction = transaction;
    this.staging = new Staging(index.repository, expected);
  }

  /** Has git start to store files, which it does while later ones are being written. */
  add(paths: readonly string[]): void {
    const fresh = paths.filter((path) => !this.staging.paths.has(path));
    if (fresh.length === 0) return;
    this.note(fresh);
    this.staging.add(fresh);
  }

  /** Lets git end, so that a rollback finds the index free. */
  async stop(): Promise<void> {
    await this.staging.finish().catch(() => {});
  }

  /** `indexOnly` is what the index is to hold where that is not the working tree's file. */
  async stage(paths: readonly string[], indexOnly: ReadonlyMap<string, File | undefined>): Promise<void> {
    const { repository } = this.index;
    const entries = new Map<string, Entry | undefined>();
    for (const path of paths.filter((name) => indexOnly.has(name))) {
      const file = indexOnly.get(path);
      const id = file && (await writeBlob(repository, file.bytes, file.mode === LINK ? undefined : path));
      entries.set(path, file && { id: id!, mode: gitMode(file.mode) });
    }
    this.note([...entries.keys()], (path) => entries.get(path) ?? null);
    this.add(paths.filter((path) => !entries.has(path)));
    await this.staging.finish();
    await setEntries(repository, [...entries]);
    const now = await indexEntries(repository, paths);
    this.note(paths, (path) => plainEntry(now.get(path)) ?? null);
  }

  /** Returns the ids of the commits. */
  async commit(work: Work, options: ApplyOptions, messageFile: string, env: NodeJS.ProcessEnv): Promise<string[]> {
    const { repository } = this.index;
    const paths = [...new Set(work.groups.flat())];
    // The user may have staged more while a long check ran.
    const staged = new Set([...(options.check ? await stagedPaths(repository) : this.index.staged), ...paths]);
    this.add(paths);
    const [staging, lookup] = [this.staging.finish(), headOf(repository)];
    const [, head] = await Promise.all([staging, lookup]);
    // A plan that was never committed leaves the inbox with nothing for a commit to show.
    for (const path of work.removed) if (!this.head.has(path)) staged.delete(path);
    const shown = (group: readonly string[]): string[] => group.filter((path) => staged.has(path));
    const commits = divide(
      { ...work, groups: work.groups.map(shown), removed: shown(work.removed) },
      options.commit === 'each',
      options.message,
    );
    return makeCommits(repository, commits, { head, staged, messageFile, env, signal: options.signal });
  }

  private note(paths: readonly string[], after?: (path: string) => IndexChange['after']): void {
    const changes = paths.map((path): IndexChange => {
      const before = plainEntry(this.index.entries.get(path));
      return { path, before, after: after?.(path), head: otherHead(this.head.get(path), before) };
    });
    this.transaction.record({ index: changes, indexFile: indexFileOf(this.index.repository) });
  }
}
