import { join } from 'node:path';
import type { Work } from '../commit/divide.ts';
import { asFault, Fault } from '../model/errors.ts';
import type { Refusal } from '../model/refusal.ts';
import { withdraw } from '../report/report.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { readRun } from '../store/journal.ts';
import { uncommittedPart } from '../write/recover.ts';
import { restore } from '../write/restore.ts';
import type { Session } from '../write/session.ts';
import { Transaction, type Write } from '../write/transaction.ts';
import { chainOf } from './chains.ts';
import { Indexing, otherHead } from './indexing.ts';
import type { ApplyOptions } from './options.ts';
import type { Survey } from './survey.ts';
import { type File, hasChanged, type Slot } from './tree.ts';

const CHANGED: Refusal = {
  code: 'file-changed',
  message: 'The file changed while the plan was being applied, so it is left as it is. Run the plan again.',
};

const NOT_ROLLED_BACK =
  'Some files were changed or committed after they were written, or their old content cannot be read.';

type Ground = Pick<Survey, 'head' | 'index' | 'items'>;

/** Brings what a run has decided to the disk, the index and a commit, or takes it all back. */
export class Landing {
  private readonly workspace: Workspace;
  private readonly session: Session;
  private readonly ground: Ground;
  private readonly options: ApplyOptions;
  private readonly transaction: Transaction;
  private readonly indexing: Indexing | undefined;
  /** How many of the written files git has been told of. */
  private indexed = 0;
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
    this.indexing = ground.index && new Indexing(ground.index, ground.head, this.transaction, ground.items.length);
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
    // A check must see the index as it was, and may yet change the files.
    if (flushed && this.options.commit && !this.options.check) {
      this.indexing?.add(this.transaction.written.slice(this.indexed));
      this.indexed = this.transaction.written.length;
    }
    return flushed;
  }

  async land(): Promise<void> {
    if (!this.isCancelled) await this.transaction.land();
  }

  /** Updates the index, and makes any commits. Returns their ids. */
  async record(work: Omit<Work, 'groups'>): Promise<string[]> {
    if (!this.indexing || !this.hasWork) return [];
    const groups = [...this.groups];
    const messageFile = join(this.workspace.stateDir, 'message');
    if (this.options.commit)
      return this.indexing.commit({ ...work, groups }, this.options, messageFile, this.session.env);
    await this.indexing.stage([...new Set(groups.flat())], this.indexOnly);
    return [];
  }

  finish(commit: string | undefined): void {
    this.transaction.finish(commit, Boolean(this.options.staged) && this.hasWork);
  }

  /** Takes everything back. Returns the paths that it could not, and why. */
  async rollBack(): Promise<{ kept: Set<string>; fault?: Fault | undefined }> {
    await this.transaction.stop();
    await this.indexing?.stop();
    const { journal } = this.transaction;
    const written = new Set(this.transaction.written);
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

  private async writeOf({ path, work: { original, current }, stamp, weight }: Slot): Promise<Write> {
    const before =
      original &&
      (await this.session.images.keep(
        { id: original.id, mode: original.mode },
        original.bytes,
        this.ground.head.get(path)?.id,
      ));
    const after = current && { id: current.id, mode: current.mode };
    return { path, before, after, head: otherHead(this.ground.head.get(path), before), state: current, stamp, weight };
  }

  /** A staged blob that no commit holds is lost to `git gc` once the index lets go of it. */
  private async keepStaged({ path }: Slot): Promise<void> {
    const { images } = this.session;
    const entry = this.ground.index!.entries.get(path);
    const blob = entry && entry.id !== this.ground.head.get(path)?.id && (await images.find(entry.id));
    if (blob) await images.keep({ id: blob.id, mode: 0 }, blob.bytes, undefined);
  }
}
