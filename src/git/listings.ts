import { headOf, type Repository } from './repository.ts';
import { git, gitFailed, nulList, records, scope, tryGit } from './run.ts';

/** A file in a tree or in the index. */
export interface Entry {
  id: string;
  /** In octal, as git writes it. */
  mode: string;
}

export interface IndexEntry extends Entry {
  /** Why git will not take this file from the working tree, if it will not. */
  held?: 'skip-worktree' | 'assume-unchanged' | 'unmerged' | undefined;
}

export const sameEntry = (a: Entry | undefined, b: Entry | undefined): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

/** A commit's entries for some paths, and perhaps for others. Before the first commit, HEAD has none. */
export async function treeEntries(
  repository: Repository,
  paths: readonly string[],
  commit = 'HEAD',
): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  if (paths.length === 0) return entries;
  const args = ['ls-tree', '-r', '-z', commit, ...scope(paths)];
  const result = await tryGit(repository.root, args);
  if (result.status !== 0 && (commit !== 'HEAD' || (await headOf(repository)))) throw gitFailed(args, result);
  for (const record of records(result.stdout.toString())) {
    const tab = record.indexOf('\t');
    entries.set(record.slice(tab + 1), { mode: record.slice(0, 6), id: record.slice(record.indexOf(' ', 7) + 1, tab) });
  }
  return entries;
}

export async function indexEntries({ root }: Repository, paths: readonly string[]): Promise<Map<string, IndexEntry>> {
  const entries = new Map<string, IndexEntry>();
  if (paths.length === 0) return entries;
  for (const record of records(await git(root, ['ls-files', '--stage', '-v', '-z', ...scope(paths)]))) {
    const tab = record.indexOf('\t');
    const tag = record[0]!;
    const held =
      record[tab - 1] !== '0'
        ? 'unmerged'
        : tag === 'H'
          ? undefined
          : tag === 'h'
            ? 'assume-unchanged'
            : 'skip-worktree';
    entries.set(record.slice(tab + 1), { mode: record.slice(2, 8), id: record.slice(9, tab - 2), held });
  }
  return entries;
}

export const trackedFiles = async ({ root }: Repository): Promise<Set<string>> =>
  new Set(records(await git(root, ['ls-files', '-z'])));

/** Every path whose index entry differs from HEAD's. */
export async function stagedPaths(repository: Repository): Promise<Set<string>> {
  const args = ['diff-index', '--cached', '--name-only', '--ignore-submodules=none', '-z', 'HEAD', '--'];
  const result = await tryGit(repository.root, args);
  if (result.status === 0) return new Set(records(result.stdout.toString()));
  if (await headOf(repository)) throw gitFailed(args, result);
  return trackedFiles(repository);
}

/** The paths whose files differ from the index once filters and line-ending conversion are applied. */
export async function unstagedPaths({ root }: Repository, paths: readonly string[]): Promise<Set<string>> {
  const args = [
    '-c',
    'diff.autoRefreshIndex=true',
    'diff',
    '--name-only',
    '--no-renames',
    '--no-ext-diff',
    '--ignore-submodules',
    '-z',
  ];
  return new Set(records(await git(root, [...args, ...scope(paths)])));
}

/** The paths that ignore rules match, tracked or not: asking git to consult the index costs a scan of it for each path. */
export async function matchIgnored(root: string, paths: readonly string[]): Promise<string[]> {
  const args = ['check-ignore', '--no-index', '--stdin', '-z'];
  // This command takes no pathspec magic, so a leading ./ keeps a colon from being read as some.
  const result = await tryGit(root, args, { input: nulList(paths.map((path) => `./${path}`)) });
  if (result.status > 1) throw gitFailed(args, result);
  return records(result.stdout.toString()).map((path) => path.slice(2));
}

/** The paths that a checkout alters by more than their line endings. */
export async function filteredPaths({ root }: Repository, paths: readonly string[]): Promise<Set<string>> {
  const args = ['check-attr', '--stdin', '-z', 'filter', 'ident', 'working-tree-encoding'];
  const fields = records(await git(root, args, { input: nulList(paths) }));
  return new Set(
    fields.filter((_, at) => at % 3 === 0 && fields[at + 2] !== 'unspecified' && fields[at + 2] !== 'unset'),
  );
}

/** Tracked and untracked files under some folders, without the ignored ones. */
export async function visibleFiles({ root }: Repository, pathspecs: readonly string[]): Promise<string[]> {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', '-z', '--', ...pathspecs];
  return [...new Set(records(await git(root, args)))].sort();
}
