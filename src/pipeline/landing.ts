import { join } from 'node:path';
import { type Commit, makeCommits, withFileName } from '../commit/commit.ts';
import type { IndexView } from '../commit/index-view.ts';
import { type Entry, indexEntries } from '../git/listings.ts';
import { setEntries, stageFiles, writeBlob } from '../git/staging.ts';
import type { Plan } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import { gitMode, LINK } from '../model/versions.ts';
import { withdraw } from '../report/report.ts';
import type { FileReport } from '../report/schema.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { readRun } from '../store/journal.ts';
import { plural } from '../text/strings.ts';
import { type Restoration, restore } from '../write/restore.ts';
import type { Session } from '../write/session.ts';
import { Transaction, type Write } from '../write/transaction.ts';
import type { ApplyOptions } from './options.ts';
import { type File, hasChanged, type Slot } from './tree.ts';

const CHANGED: Refusal = {
  code: 'file-changed',
  message: 'The file changed while the plan was being applied, so it is left as it is. Run the plan again.',
};

export interface Ground {
  /** HEAD's entries for the run's paths. */
  head: ReadonlyMap<string, Entry>;
  index: IndexView | undefined;
  /** HEAD itself, where the run touches the index. Null before the first commit. */
  commit: string | null | undefined;
}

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
  private hasRejection = false;

  constructor(workspace: Workspace, session: Session, ground: Ground, options: ApplyOptions) {
    this.workspace = workspace;
    this.session = session;
    this.ground = ground;
    this.options = options;
    const atomic = Boolean(options.allOrNothing || options.check || ground.index);
    this.transaction = new Transaction(workspace, { atomic, head: ground.commit }, Boolean(options.allOrNothing));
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

  /** Takes on files that no plan will change again. Returns true if it has started some writes. */
  async take(bundles: readonly Slot['bundle'][]): Promise<boolean> {
    if (this.options.dryRun || this.isCancelled) return false;
    let flushed = false;
    for (const { slots, reports } of bundles) {
      const changed = slots.filter(({ work, index }) => hasChanged(work) || (index && hasChanged(index)));
      if (changed.length === 0) continue;
      const paths = changed.map(({ path }) => path);
      this.groups.add(paths);
      const writes: Write[] = [];
      for (const slot of changed) {
        if (slot.index) this.indexOnly.set(slot.path, slot.index.current);
        if (this.options.staged) await this.keepStaged(slot);
        if (hasChanged(slot.work)) writes.push(await this.writeOf(slot));
      }
      const onChanged = (): void => {
        this.hasRejection = true;
        this.groups.delete(paths);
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
  async record(plans: readonly Plan[], files: readonly FileReport[]): Promise<string[]> {
    const { index, head, commit } = this.ground;
    if (!index || !this.hasWork) return [];
    const { repository, entries } = index;
    const paths = [...new Set([...this.groups].flat())];
    const entryOf = (from: ReadonlyMap<string, Entry>, path: string): Entry | undefined => {
      const entry = from.get(path);
      return entry && { id: entry.id, mode: entry.mode };
    };
    this.transaction.record({ index: paths.map((path) => ({ path, before: entryOf(entries, path) })) });
    await stageFiles(
      repository,
      paths.filter((path) => !this.indexOnly.has(path)),
    );
    if (this.options.staged) {
      const updates: [string, Entry | undefined][] = [];
      for (const path of paths.filter((name) => this.indexOnly.has(name))) {
        const file = this.indexOnly.get(path);
        updates.push([
          path,
          file && {
            id: await writeBlob(repository, file.bytes, file.mode === LINK ? undefined : path),
            mode: gitMode(file.mode),
          },
        ]);
      }
      await setEntries(repository, updates);
      const now = await indexEntries(repository, paths);
      this.transaction.record({
        index: paths.map((path) => ({ path, before: entryOf(entries, path), after: entryOf(now, path) ?? null })),
      });
      return [];
    }
    // A plan that was never committed leaves the inbox with nothing for a commit to show.
    const planPaths = new Set(plans.flatMap(({ source }) => source?.path ?? []));
    const shows = (path: string): boolean => head.has(path) || !planPaths.has(path);
    const staged = new Set([...index.staged, ...paths].filter(shows));
    const groups = [...this.groups].map((group) => group.filter(shows)).filter((group) => group.length > 0);
    const messageFile = join(this.workspace.stateDir, 'message');
    const { env } = this.session;
    return makeCommits(repository, this.commitsOf(groups, plans, files, planPaths), {
      head: commit ?? undefined,
      staged,
      messageFile,
      env,
      signal: this.options.signal,
    });
  }

  finish(commit: string | undefined): void {
    this.transaction.finish(commit);
  }

  async rollBack(): Promise<Restoration> {
    const { transaction } = this;
    await transaction.stop();
    if (!transaction.journal) return { files: [] };
    return restore(this.workspace, this.session.images, readRun(transaction.journal), { written: transaction.written });
  }

  private async writeOf({ path, work: { original, current }, stamp, weight }: Slot): Promise<Write> {
    const before =
      original &&
      (await this.session.images.keep(
        { id: original.id, mode: original.mode },
        original.bytes,
        this.ground.head.get(path)?.id,
      ));
    return { path, before, after: current && { id: current.id, mode: current.mode }, state: current, stamp, weight };
  }

  /** A staged blob that no commit holds is lost to `git gc` once the index lets go of it. */
  private async keepStaged({ path }: Slot): Promise<void> {
    const { images } = this.session;
    const entry = this.ground.index!.entries.get(path);
    const blob = entry && entry.id !== this.ground.head.get(path)?.id && (await images.find(entry.id));
    if (blob) await images.keep({ id: blob.id, mode: 0 }, blob.bytes, undefined);
  }

  private commitsOf(
    groups: string[][],
    plans: readonly Plan[],
    files: readonly FileReport[],
    planPaths: ReadonlySet<string>,
  ): Commit[] {
    if (groups.length === 0) return [];
    const ofFiles = groups.filter((group) => !planPaths.has(group[0]!));
    const accepted = new Set(files.filter(({ status }) => status !== 'rejected').map(({ plan }) => plan));
    const messages = plans.flatMap(({ name, message }) => (accepted.has(name) && message?.trim()) || []);
    const given = this.options.message?.trim() || [...new Set(messages)].join('\n\n');
    if (this.options.commit !== 'each' || ofFiles.length <= 1) {
      const fallback =
        ofFiles.length === 0
          ? 'Remove applied plans'
          : `Edit ${ofFiles.length === 1 ? ofFiles[0]![0] : plural(ofFiles.length, 'file')}`;
      return [{ message: given || fallback, paths: [...new Set(groups.flat())] }];
    }
    const planOf = new Map(files.map(({ path, plan }) => [path, plan]));
    const commits = ofFiles.map((paths): Commit => {
      const message =
        this.options.message?.trim() || plans.find(({ name }) => name === planOf.get(paths[0]!))?.message?.trim();
      return { message: message ? withFileName(message, paths[0]!) : `Edit ${paths[0]}`, paths: [...paths] };
    });
    commits.at(-1)!.paths.push(...groups.flat().filter((path) => planPaths.has(path)));
    return commits;
  }
}
