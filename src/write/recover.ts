import { existsSync } from 'node:fs';
import { treeEntries } from '../git/listings.ts';
import { gitMode } from '../model/versions.ts';
import type { Images } from '../snapshot/images.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Change, type IndexChange, Journals, type Run, readRun } from '../store/journal.ts';
import { groupsOf, type RestoreOptions, restore, stageOf } from './restore.ts';

const headBefore = ({ head, before }: Change | IndexChange): string | undefined =>
  head === undefined ? before?.id : (head ?? undefined);

/** The paths of a run that a commit has changed since it began, whether the run made that commit or the user did. */
export async function committedPaths({ repository }: Workspace, { changes, index }: Run): Promise<Set<string>> {
  if (!repository) return new Set();
  const all = [...changes, ...index];
  const now = await treeEntries(repository, [...new Set(all.map(({ path }) => path))]);
  const modes = changes.filter(
    ({ path, before, after }) =>
      before && after && gitMode(before.mode) !== gitMode(after.mode) && now.get(path)?.mode === gitMode(after.mode),
  );
  const contents = all.filter((change) => now.get(change.path)?.id !== headBefore(change));
  return new Set([...modes, ...contents].map(({ path }) => path));
}

/** What a rollback takes back: all but what has been committed. */
export async function uncommittedPart(
  workspace: Workspace,
  run: Run,
): Promise<Required<Omit<RestoreOptions, 'written'>>> {
  const committed = await committedPaths(workspace, run);
  // No commit can show that an untracked file, such as a plan, was removed.
  const shows = (change: Change): boolean => committed.has(change.path) || (!change.after && !headBefore(change));
  if (run.commit !== undefined || (committed.size > 0 && run.changes.every(shows))) return { groups: [], index: [] };
  return {
    groups: groupsOf(run).filter((group) => !group.some(({ path }) => committed.has(path))),
    index: run.index.filter(({ path }) => !committed.has(path)),
  };
}

/** Cleans up after runs that died. An atomic one is rolled back; any other keeps the files that it had finished. */
export async function recover(workspace: Workspace, images: Images): Promise<{ notes: string[]; rolledBack: boolean }> {
  const notes: string[] = [];
  let rolledBack = false;
  for (const file of new Journals(workspace.stateDir).list('open')) {
    const run = readRun(file);
    const part = await uncommittedPart(workspace, run);
    if (!run.atomic)
      part.groups = groupsOf(run).filter((group) =>
        group.some((change) => stageOf(workspace.root, change) === 'before'),
      );
    const { files, fault } = await restore(workspace, images, run, part);
    if (fault) throw fault;
    rolledBack = !existsSync(file.replace(/open$/, 'jsonl'));
    const restored = files.filter(({ status }) => status === 'restored').length;
    const kept = files.filter(({ status }) => status === 'kept').map(({ change }) => change.path);
    const result =
      run.atomic && part.groups.length > 0
        ? `It is rolled back (${restored} restored)`
        : 'The files that it finished are kept';
    notes.push(`An earlier run was cut short. ${result}${kept.length > 0 ? `, except for ${kept.join(', ')}` : ''}.`);
  }
  return { notes, rolledBack };
}
