import { join } from 'node:path';
import { makeCommits } from '../commit/commit.ts';
import { divide, type Work } from '../commit/divide.ts';
import type { IndexView } from '../commit/index-view.ts';
import { type Entry, indexEntries, stagedPaths } from '../git/listings.ts';
import { headOf, indexFileOf } from '../git/repository.ts';
import { setEntries, stageFiles, writeBlob } from '../git/staging.ts';
import { asFault, Fault } from '../model/errors.ts';
import type { Refusal } from '../model/refusal.ts';
import { gitMode, LINK } from '../model/versions.ts';
import { withdraw } from '../report/report.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type IndexChange, readRun } from '../store/journal.ts';
import { uncommittedPart } from '../write/recover.ts';
import { restore } from '../write/restore.ts';
import type { Session } from '../write/session.ts';
import { Transaction, type Write } from '../write/transaction.ts';
import { chainOf } from './chains.ts';
import type { ApplyOptions } from './options.ts';
import type { Survey } from './survey.ts';
import { type File, hasChanged, type Slot } from './tree.ts';

const CHANGED: Refusal = {
  code: 'file-changed',
  message: 'The file changed while the plan was being applied, so it is left as it is. Run the plan again.',
};

const NOT_ROLLED_BACK =
  'Some files were changed or committed after they were written, or their old content cannot be read.';

type Ground = Pick<Survey, 'head' | 'index'>;

const plainEntry = (entry: Entry | undefined): Entry | undefined => entry && { id: entry.id, mode: entry.mode };

/** Brings what a run has decided to the disk, the index and a commit, or takes it all back. */
export class Landing {
  private readonly workspace: Workspace;
  private readonly session: Session;
  private readonly ground: Ground;
  private readonly options: ApplyOptions;
  private readonly transaction: Transaction;
  /** Each bundle's paths, in order, for the index and for commits. */
  private readonly groups = new Set<string[]>();
  private readonly adopted = new Set<string>();
  /** What the index is to hold where that is not the working tree's file. */
  private readonly indexOnly = new Map<string, File | undefined>();
  /** Paths that were left alone because they changed after they were read. */
  private readonly dropped = new Set<string>();
  private hasRejection = false;

  constructor(workspace: Workspace, session: Session, ground: Ground, options: ApplyOptions) {
    this.workspace = workspace;
    this.session = session;
    this.ground = ground;
    this.options = options;
    const atomic = Boolean(options.allOrNothing || options.check || ground.index);
    this.transaction = new Transaction(workspace, { atomic }, Boolean(options.allOrNothing));
  }

  /** Whether all-or-nothing has come to nothing. */
  get isCancelled(): boolean {
    return this.hasRejection && Boolean(this.options.allOrNothing);
  }

  get hasWork(): boolean {
    return this.groups.size > 0;
  }

  noteRejection(): void {
    this.hasRejection = true;
  }

  /** Has the commit include files that hold the plan's change from an earlier run. */
  adopt(paths: string[]): void {
    this.groups.add(paths);
    for (const path of paths) this.adopted.add(path);
  }

  isAdopted(path: string): boolean {
    return this.adopted.has(path);
  }

  isDropped(path: string): boolean {
    return this.dropped.has(path);
  }

  /** Takes on files that no plan will change again. Returns true if it has started some writes. */
  async take(bundles: readonly Slot['bundle'][]): Promise<boolean> {
    if (this.isCancelled) return false;
    let flushed = false;
    for (const bundle of bundles) {
      const { slots, reports } = bundle;
      const changed = slots.filter(({ work, index }) => hasChanged(work) || (index && hasChanged(index)));
      if (changed.length === 0) continue;
      const paths = changed.map(({ path }) => path);
      this.groups.add(paths);
      if (this.options.dryRun) continue;
      const writes: Write[] = [];
      for (const slot of changed) {
        if (slot.index) this.indexOnly.set(slot.path, slot.index.current);
        if (this.options.staged) await this.keepStaged(slot);
        if (hasChanged(slot.work)) writes.push(await this.writeOf(slot));
      }
      if (writes[0]) writes[0].chain = chainOf(bundle, this.ground.head);
      const onChanged = (): void => {
        this.hasRejection = true;
        this.groups.delete(paths);
        for (const path of paths) this.dropped.add(path);
        for (const report of reports) withdraw(report, CHANGED);
      };
      if (writes.length === 0 || !this.transaction.add(writes, onChanged)) continue;
      this.transaction.flush();
      flushed = true;
    }
    return flushed;
  }

  async land(): Promise<void> {
    if (!this.isCancelled) await this.transaction.land();
  }

  /** Updates the index, and makes any commits. Returns their ids. */
  async record({ plans, files, removed }: Omit<Work, 'groups'>): Promise<string[]> {
    const { index, head } = this.ground;
    if (!index || !this.hasWork) return [];
    const { repository } = index;
    const paths = [...new Set([...this.groups].flat())];
    if (this.options.staged) {
      await this.stage(index, paths);
      return [];
    }
    this.noteIndex(index, paths);
    // The user may have staged more while a long check ran.
    const staged = new Set([...(this.options.check ? await stagedPaths(repository) : index.staged), ...paths]);
    const lookup = headOf(repository);
    lookup.catch(() => {});
    await stageFiles(repository, paths);
    // A plan that was never committed leaves the inbox with nothing for a commit to show.
    for (const path of removed) if (!head.has(path)) staged.delete(path);
    const groups = [...this.groups].map((group) => group.filter((path) => staged.has(path)));
    const work = { groups, removed: removed.filter((path) => staged.has(path)), plans, files };
    return makeCommits(repository, divide(work, this.options.commit === 'each', this.options.message), {
      head: await lookup,
      staged,
      messageFile: join(this.workspace.stateDir, 'message'),
      env: this.session.env,
      signal: this.options.signal,
    });
  }

  finish(commit: string | undefined): void {
    this.transaction.finish(commit, Boolean(this.options.staged) && this.hasWork);
  }

  /** Takes everything back. Returns the paths that it could not, and why. */
  async rollBack(): Promise<{ kept: Set<string>; fault?: Fault | undefined }> {
    await this.transaction.stop();
    const { journal, written } = this.transaction;
    const kept = new Set(written);
    if (!journal) return { kept };
    try {
      const run = readRun(journal);
      const part = await uncommittedPart(this.workspace, run);
      const { files, fault } = await restore(this.workspace, this.session.images, run, { ...part, written });
      for (const { change, status } of files) if (status !== 'kept') kept.delete(change.path);
      return { kept, fault: fault ?? (kept.size > 0 ? new Fault('io', NOT_ROLLED_BACK) : undefined) };
    } catch (error) {
      return { kept, fault: asFault(error) };
    }
  }

  private async stage(index: IndexView, paths: readonly string[]): Promise<void> {
    const { repository } = index;
    const entries = new Map<string, Entry | undefined>();
    for (const path of paths.filter((name) => this.indexOnly.has(name))) {
      const file = this.indexOnly.get(path);
      const id = file && (await writeBlob(repository, file.bytes, file.mode === LINK ? undefined : path));
      entries.set(path, file && { id: id!, mode: gitMode(file.mode) });
    }
    this.noteIndex(index, paths, (path) => (entries.has(path) ? (entries.get(path) ?? null) : undefined));
    await stageFiles(
      repository,
      paths.filter((path) => !entries.has(path)),
    );
    await setEntries(repository, [...entries]);
    const now = await indexEntries(repository, paths);
    this.noteIndex(index, paths, (path) => plainEntry(now.get(path)) ?? null);
  }

  private noteIndex(index: IndexView, paths: readonly string[], after?: (path: string) => IndexChange['after']): void {
    const changes = paths.map((path): IndexChange => {
      const before = plainEntry(index.entries.get(path));
      return { path, before, after: after?.(path), head: this.otherHead(path, before) };
    });
    this.transaction.record({ index: changes, indexFile: indexFileOf(index.repository) });
  }

  /** HEAD's blob for a path, as the journal notes it. */
  private otherHead(path: string, before: { id: string } | undefined): string | null | undefined {
    const id = this.ground.head.get(path)?.id;
    return id === before?.id ? undefined : (id ?? null);
  }

  private async writeOf({ path, work: { original, current }, stamp, weight }: Slot): Promise<Write> {
    const before =
      original &&
      (await this.session.images.keep(
        { id: original.id, mode: original.mode },
        original.bytes,
        this.ground.head.get(path)?.id,
      ));
    const after = current && { id: current.id, mode: current.mode };
    return { path, before, after, head: this.otherHead(path, before), state: current, stamp, weight };
  }

  /** A staged blob that no commit holds is lost to `git gc` once the index lets go of it. */
  private async keepStaged({ path }: Slot): Promise<void> {
    const { images } = this.session;
    const entry = this.ground.index!.entries.get(path);
    const blob = entry && entry.id !== this.ground.head.get(path)?.id && (await images.find(entry.id));
    if (blob) await images.keep({ id: blob.id, mode: 0 }, blob.bytes, undefined);
  }
}
