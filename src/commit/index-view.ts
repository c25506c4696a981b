import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type IndexEntry, indexEntries, stagedPaths, unstagedPaths } from '../git/listings.ts';
import type { ObjectReader } from '../git/objects.ts';
import { indexFileOf, type Repository } from '../git/repository.ts';
import { git } from '../git/run.ts';
import { Fault } from '../model/errors.ts';
import type { Refusal } from '../model/refusal.ts';
import { gitMode } from '../model/versions.ts';
import type { Target } from '../snapshot/paths.ts';

const IN_PROGRESS = { MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

/** The index as a run that commits or stages finds it. */
export class IndexView {
  readonly repository: Repository;
  readonly entries: ReadonlyMap<string, IndexEntry>;
  /** Every path with staged changes. Looked up only for a commit. */
  readonly staged: ReadonlySet<string>;
  private readonly paths: readonly string[];
  private fileMode: string | undefined;
  private unstaged: Set<string> | undefined;

  private constructor(
    repository: Repository,
    paths: readonly string[],
    entries: Map<string, IndexEntry>,
    staged: Set<string>,
  ) {
    this.repository = repository;
    this.paths = paths;
    this.entries = entries;
    this.staged = staged;
  }

  /** Fails at once where the index could not be written or a commit could not be made. */
  static async open(
    repository: Repository,
    objects: ObjectReader,
    paths: readonly string[],
    commits: boolean,
  ): Promise<IndexView> {
    const lock = `${resolve(repository.gitDir, indexFileOf(repository))}.lock`;
    if (existsSync(lock))
      throw new Fault('locked', `${lock} exists, so another git process may be at work. If none is, remove it.`);
    const [entries, staged, ...operations] = await Promise.all([
      indexEntries(repository, paths),
      commits ? stagedPaths(repository) : new Set<string>(),
      ...Object.entries(commits ? IN_PROGRESS : {}).map(async ([ref, name]) =>
        (await objects.read(ref)) ? name : undefined,
      ),
    ]);
    const operation = operations.find(Boolean);
    if (operation)
      throw new Fault(
        'commit-failed',
        `A ${operation} is in progress. Finish or abort it first, or apply without committing.`,
      );
    return new IndexView(repository, paths, entries, staged);
  }

  /** Whether the working tree differs from the index. git is asked only when ids and modes leave a doubt. */
  async isUnstaged(path: string, file: { id: string; mode: number } | undefined): Promise<boolean> {
    const entry = this.entries.get(path);
    if (!entry || !file) return Boolean(entry) !== Boolean(file);
    if (entry.id === file.id && entry.mode === gitMode(file.mode)) return false;
    this.unstaged ??= await unstagedPaths(this.repository, this.paths);
    return this.unstaged.has(path);
  }

  /** Whether `core.fileMode` is off. */
  async ignoresModes(): Promise<boolean> {
    this.fileMode ??= (
      await git(this.repository.root, ['config', '--type=bool', '--default=true', 'core.fileMode'])
    ).trim();
    return this.fileMode === 'false';
  }

  /** Why git would not record a change to this file, if it would not. */
  refuse({ path, nested }: Target, ignored: boolean): Refusal | undefined {
    const held = this.entries.get(path)?.held;
    const message =
      (nested && `The file belongs to the repository in ${nested}. Run patchplan there.`) ||
      (held === 'unmerged' && 'The file has unresolved conflicts. Resolve them first.') ||
      (held && `The index marks the file ${held}. Clear that mark, or widen the sparse checkout.`) ||
      (ignored && 'git ignores the file. Change it without --commit or --staged, or `git add -f` it first.');
    return message ? { code: 'not-stageable', message } : undefined;
  }
}
