import { existsSync, mkdirSync } from 'node:fs';
import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { FileState } from '../model/versions.ts';
import { isUnchanged, type Stamp } from '../snapshot/files.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Change, type JournalRecord, Journals } from '../store/journal.ts';
import { removeFile, uniqueName } from '../store/state.ts';
import { cannotWrite, IN_FLIGHT, removeFolders, swapIn, tempPath, writeTemp } from './disk.ts';

export interface Write extends Omit<Change, 'group'> {
  /** What the path is to hold; undefined to remove it. */
  state: FileState | undefined;
  stamp: Stamp | undefined;
}

interface Group {
  writes: (Write & { temp?: string })[];
  /** Called, in place of the writes, if a file is no longer as it was read. */
  onChanged: () => void;
}

const GROUPS_AT_ONCE = 48;

/** The writes of one run. Each is journalled before it is made, so that any later run can take it back. */
export class Transaction {
  /** The journal's file, once anything has been recorded. */
  journal: string | undefined;
  /** The paths that have been changed so far, in that order. */
  readonly written: string[] = [];
  private readonly root: string;
  private readonly journals: Journals;
  private readonly header: JournalRecord & { id: string };
  /** Keep every temporary file back until `land`, since a later refusal may cancel them all. */
  private readonly holdsBack: boolean;
  private readonly limit = pLimit(IN_FLIGHT);
  private readonly folders = new Set<string>();
  private dropped = 0;
  private readonly landings: Promise<void>[] = [];
  private queued: Group[] = [];
  private prepared: Group[] = [];
  private serial = 0;
  private groups = 0;
  private failure: unknown;
  private stopped = false;

  constructor({ root, stateDir }: Workspace, header: JournalRecord, holdsBack: boolean) {
    this.root = root;
    this.journals = new Journals(stateDir);
    this.header = { id: uniqueName(), ...header };
    this.holdsBack = holdsBack;
  }

  record(record: JournalRecord): void {
    const header = this.journal ? undefined : this.header;
    this.journal ??= this.journals.create();
    this.journals.append(this.journal, { ...header, ...record });
  }

  /** Queues writes that land together or not at all. Returns true when enough are queued to call `flush`. */
  add(writes: Write[], onChanged: () => void): boolean {
    // New content first, so that a crash in the middle of a move leaves two copies and not none.
    if (writes.length > 1) writes.sort((a, b) => Number(!a.state) - Number(!b.state));
    return this.queued.push({ writes, onChanged }) >= GROUPS_AT_ONCE || (writes[0]?.state?.bytes.length ?? 0) > 2 ** 22;
  }

  /** Journals the queued writes, makes their temporary files, and starts to put those in place. */
  flush(): void {
    if (this.failure) throw this.failure;
    const groups = this.queued;
    if (groups.length === 0) return;
    this.queued = [];
    const changes: Change[] = [];
    const folders: string[] = [];
    for (const { writes } of groups) {
      for (const { path, before, after, weight, head, chain } of writes) {
        changes.push({ path, before, after, weight, head, chain, group: this.groups });
        if (!before) this.findMissingFolders(posix.dirname(path), folders);
      }
      this.groups++;
    }
    this.record({ changes, ...(folders.length > 0 && { folders }) });
    for (const folder of folders) mkdirSync(`${this.root}/${folder}`, { recursive: true });
    for (const group of groups) {
      for (const write of group.writes) this.prepare(write, this.serial++);
      this.prepared.push(group);
    }
    if (!this.holdsBack) this.start();
  }

  /** Puts every write in place, and waits until all are. */
  async land(): Promise<void> {
    this.flush();
    this.start();
    await Promise.all(this.landings.splice(0));
    if (this.failure) throw this.failure;
  }

  /** Lets the writes in flight end, and starts no more. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.landings.splice(0));
  }

  /** Closes the journal. A run that wrote or staged something becomes the one that `undo` reverts. */
  finish(commit: string | undefined, staged: boolean): void {
    if (!this.journal) return;
    if (this.dropped > 0) removeFolders(this.root, [...this.folders]);
    if (commit) this.record({ commit });
    this.journals.close(this.journal, staged || this.serial > this.dropped);
  }

  private findMissingFolders(folder: string, missing: string[]): void {
    if (folder === '.' || this.folders.has(folder) || existsSync(`${this.root}/${folder}`)) return;
    this.findMissingFolders(posix.dirname(folder), missing);
    this.folders.add(folder);
    missing.push(folder);
  }

  private prepare(write: Group['writes'][number], serial: number): void {
    if (!write.state) return;
    write.temp = tempPath(`${this.root}/${write.path}`, this.header.id, serial);
    try {
      writeTemp(write.temp, write.state, write.stamp);
    } catch (error) {
      throw cannotWrite(write.path, error);
    }
    // The bytes are on disk now, and a large run must not hold them all.
    write.state = undefined;
  }

  private start(): void {
    for (const group of this.prepared) this.landings.push(this.limit(() => this.landGroup(group)));
    this.prepared = [];
  }

  private async landGroup({ writes, onChanged }: Group): Promise<void> {
    if (this.stopped || this.failure) return;
    let current = writes[0]!;
    try {
      if (
        writes.every(({ path, stamp, before }) => isUnchanged(`${this.root}/${path}`, stamp, before?.id, before?.mode))
      ) {
        for (current of writes) {
          await swapIn(current.temp, `${this.root}/${current.path}`);
          this.written.push(current.path);
        }
        return;
      }
      for (const { temp } of writes) if (temp) removeFile(temp);
      this.dropped += writes.length;
      this.record({ dropped: writes.map(({ path }) => path) });
      onChanged();
    } catch (error) {
      this.failure ??= cannotWrite(current.path, error);
    }
  }
}
