import type { Repository } from './repository.ts';
import { git, literal, records, scope, tryGit } from './run.ts';

/** How far back a base is looked for. */
export const RECENT_COMMITS = 200;

/** The blob ids that each path has had in recent commits, newest first. Two processes, however many paths. */
export async function recentBlobs({ root }: Repository, paths: readonly string[]): Promise<Map<string, string[]>> {
  const blobs = new Map(paths.map((path): [string, string[]] => [path, []]));
  const commits = await tryGit(root, ['rev-list', `--max-count=${RECENT_COMMITS}`, '--min-parents=1', 'HEAD', '--']);
  if (commits.stdout.length === 0) return blobs;
  const args = ['diff-tree', '--stdin', '-r', '--no-commit-id', '--no-renames', '--no-abbrev', '-z', ...scope(paths)];
  const fields = records(await git(root, args, { input: commits.stdout }));
  for (let at = 0; at < fields.length; at += 2) {
    const [, , before, after] = fields[at]!.split(' ') as [string, string, string, string];
    blobs.get(fields[at + 1]!)?.push(...[after, before].filter((id) => /[^0]/.test(id)));
  }
  return blobs;
}

/** The commit that last added a file. */
export async function commitThatAdded({ root }: Repository, path: string): Promise<string | undefined> {
  const args = [
    '-c',
    'log.follow=false',
    'log',
    '-1',
    '--no-show-signature',
    '--no-renames',
    '--diff-filter=A',
    '--format=%H',
  ];
  return (await git(root, [...args, '--', literal(path)])).trim() || undefined;
}
