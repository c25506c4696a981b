import { appendFileSync, readdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from '../git/listings.ts';
import { Fault } from '../model/errors.ts';
import { ifPresent, makePrivateFolder, readText, removeFile } from './state.ts';

const VERSION = 1;
/** How many runs `undo` can go back. */
export const KEPT_RUNS = 20;

export interface Image {
  id: string;
  mode: number;
  /** The repository's blob that gives these bytes when every LF becomes CRLF. */
  lf?: string | undefined;
}

/** What several plans of one run made of the same files. No one of them leads from the first version to the last. */
export interface Chain {
  /** A digest of each batch. */
  batches: string[];
  /** Each file's id before and after; missing for no file. */
  files: { path: string; from?: string | undefined; to?: string | undefined }[];
}

/** One file's part in a run. A missing image means no file. */
export interface Change {
  path: string;
  before?: Image | undefined;
  after?: Image | undefined;
  /** Changes with one number, such as the two halves of a move, stand or fall together. */
  group: number;
  /** The fingerprint of the batch that made it. */
  weight?: number | undefined;
  /** On one change of its group. */
  chain?: Chain | undefined;
  /** HEAD's blob for the path when the run began, where that is not `before`'s; null if HEAD had none. */
  head?: string | null | undefined;
}

export interface IndexChange extends Pick<Change, 'path' | 'head'> {
  before?: Entry | undefined;
  /** Null for a removal; missing until git has said. */
  after?: Entry | null | undefined;
}

/** One line of a journal. Each is written before the step that it describes; lists add up, and later values win. */
export interface JournalRecord {
  version?: number;
  /** Part of the name of each temporary file. */
  id?: string;
  /** An interrupted run is to be rolled back. */
  atomic?: boolean;
  /** The index that the run changed, relative to the git dir. */
  indexFile?: string;
  commit?: string;
  changes?: Change[];
  /** Folders that the run made, outermost first. */
  folders?: string[];
  index?: IndexChange[];
  /** Paths whose change never landed, or has been taken back. */
  dropped?: string[];
}

export interface Run extends Pick<JournalRecord, 'atomic' | 'indexFile' | 'commit'> {
  file: string;
  id: string;
  /** The changes that stand, each with the number in its temporary file's name. */
  changes: (Change & { serial: number })[];
  folders: string[];
  index: IndexChange[];
}

export const tempName = (id: string, serial: number): string => `.patchplan-${id}-${serial}.tmp`;

export function readRun(file: string): Run {
  const run: Run = { file, id: '', changes: [], folders: [], index: [] };
  const index = new Map<string, IndexChange>();
  const dropped = new Set<string>();
  for (const line of readText(file).split('\n')) {
    let record: JournalRecord;
    try {
      record = JSON.parse(line);
    } catch {
      // A line that a crash cut short describes a step that was never taken.
      continue;
    }
    const { version, changes, folders, index: entries, dropped: paths, ...rest } = record;
    if ((version ?? VERSION) > VERSION)
      throw new Fault('io', `${file} was written by a newer patchplan. Use that release.`);
    Object.assign(run, rest);
    for (const change of changes ?? []) run.changes.push(Object.assign(change, { serial: run.changes.length }));
    for (const folder of folders ?? []) run.folders.push(folder);
    for (const entry of entries ?? []) index.set(entry.path, entry);
    for (const path of paths ?? []) dropped.add(path);
  }
  run.changes = run.changes.filter(({ path }) => !dropped.has(path));
  run.index = [...index.values()].filter(({ path }) => !dropped.has(path));
  return run;
}

/** The journals of a tree: open ones, whose run is going on or has died, and those of finished runs. */
export class Journals {
  private readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'runs');
  }

  /** Newest first. */
  list(kind: 'open' | 'jsonl'): string[] {
    const names = (ifPresent(() => readdirSync(this.folder)) ?? []).filter((name) => name.endsWith(`.${kind}`));
    return names
      .sort()
      .reverse()
      .map((name) => join(this.folder, name));
  }

  /** The newest finished runs: the last, and as many more as are quick to read. */
  recent(): Run[] {
    let budget = 2 ** 19;
    return this.list('jsonl').flatMap((file, at) => {
      budget -= statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      return at === 0 || budget > 0 ? [readRun(file)] : [];
    });
  }

  /** The ids that undoing the last run, or rolling back an open one, would need. */
  neededIds(): string[] {
    const runs = [...this.list('open'), ...this.list('jsonl').slice(0, 1)].map(readRun);
    return runs.flatMap((run) => [...run.changes, ...run.index].flatMap(({ before }) => before?.id ?? []));
  }

  /** Names a new journal. It comes into being with its first record. */
  create(): string {
    makePrivateFolder(this.folder);
    const last = readdirSync(this.folder).reduce((most, name) => Math.max(most, Number.parseInt(name, 10) || 0), 0);
    return join(this.folder, `${String(last + 1).padStart(9, '0')}.open`);
  }

  append(file: string, record: JournalRecord): void {
    // The leading newline keeps this record clear of one that was cut short.
    appendFileSync(file, `\n${JSON.stringify(record.id ? { version: VERSION, ...record } : record)}`, { mode: 0o600 });
  }

  reopen(file: string): string {
    const open = file.replace(/jsonl$/, 'open');
    this.append(file, { atomic: false });
    renameSync(file, open);
    return open;
  }

  /** Files a journal among the finished runs or, if none of its changes stand, forgets it. */
  close(file: string, stands: boolean): void {
    if (stands) {
      // The rename comes last, so that a failure leaves the journal where a rollback looks for it.
      for (const old of this.list('jsonl').slice(KEPT_RUNS - 1)) removeFile(old);
      renameSync(file, file.replace(/open$/, 'jsonl'));
    } else removeFile(file);
  }
}
