import { existsSync, mkdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { indexEntries, sameEntry, treeEntries } from '../git/listings.ts';
import { headOf } from '../git/repository.ts';
import { setEntries, writeBlob } from '../git/staging.ts';
import { asFault, type Fault } from '../model/errors.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { holds, statsOf } from '../snapshot/files.ts';
import type { Images } from '../snapshot/images.ts';
import { Paths } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Change, type IndexChange, Journals, type Run, readRun } from '../store/journal.ts';
import { cannotWrite, IN_FLIGHT, swapIn, tempPath, writeTemp } from './disk.ts';

export interface Restored {
  change: Change;
  /** `unchanged` where the file held its old content already. */
  status: 'restored' | 'unchanged' | 'kept';
  refusal?: Refusal;
}

export interface Restoration {
  files: Restored[];
  /** The first failure of the disk or of git. The other files were still tried. */
  fault?: Fault | undefined;
}

type Group = Run['changes'];

const CHANGED: Refusal = {
  code: 'file-changed',
  message: 'The file has changed since the run, so it is left as it is.',
};
const NO_IMAGE: Refusal = {
  code: 'image-missing',
  message: 'The old content is in neither the repository nor the store any more.',
};

/** Removes the folders that are empty, innermost first. */
export function removeFolders(root: string, folders: readonly string[]): void {
  for (const folder of folders.toReversed()) {
    try {
      rmdirSync(`${root}/${folder}`);
    } catch {
      // It holds something, or was never made.
    }
  }
}

function removeTemps(root: string, { id, changes }: Pick<Run, 'id' | 'changes'>): void {
  for (const { path, serial } of changes) {
    const temp = tempPath(`${root}/${path}`, id, serial);
    if (statsOf(temp)) unlinkSync(temp);
  }
}

function groupsOf({ changes }: Run): Group[] {
  const groups = new Map<number, Group>();
  for (const change of changes) groups.get(change.group)?.push(change) ?? groups.set(change.group, [change]);
  return [...groups.values()];
}

/** Where a file stands between a change's two images. */
function stageOf(root: string, { path, before, after }: Change): 'before' | 'after' | 'other' {
  const full = `${root}/${path}`;
  const onlyMode = before && before.id === after?.id;
  if (holds(full, after?.id)) return onlyMode && (statsOf(full)!.mode & 0o7777) === before.mode ? 'before' : 'after';
  return holds(full, before?.id) ? 'before' : 'other';
}

async function restoreGroup(
  root: string,
  paths: Paths,
  images: Images,
  id: string,
  group: Group,
  written?: ReadonlySet<string>,
): Promise<Restored[]> {
  const keep = (refusal: Refusal): Restored[] => group.map((change) => ({ change, status: 'kept', refusal }));
  const stages = group.map((change) => {
    if (written && !written.has(change.path)) return 'before';
    // A folder on the way may have become a link since.
    const target = paths.resolve(change.path, true);
    return isRefusal(target) || target.path !== change.path ? 'other' : stageOf(root, change);
  });
  if (stages.includes('other')) return keep(CHANGED);
  const landed = group.filter((_, at) => stages[at] === 'after').sort((a, b) => Number(!a.before) - Number(!b.before));
  const seen = landed.map(({ path }) => statsOf(`${root}/${path}`));
  const contents = await Promise.all(landed.map(({ before }) => before && images.load(before)));
  if (landed.some(({ before }, at) => before && !contents[at])) return keep(NO_IMAGE);
  if (landed.some(({ path }, at) => statsOf(`${root}/${path}`)?.ctimeMs !== seen[at]?.ctimeMs)) return keep(CHANGED);
  for (const [at, { path, before, after, serial }] of landed.entries()) {
    const full = `${root}/${path}`;
    const temp = before && tempPath(full, id, serial);
    try {
      if (!after) mkdirSync(dirname(full), { recursive: true });
      // A mode that the run left alone may have been changed by the user since.
      const mode = before && seen[at]?.isFile() && before.mode === after?.mode ? seen[at].mode & 0o7777 : before?.mode;
      if (temp) writeTemp(temp, { bytes: contents[at]!, mode: mode! }, seen[at]);
      await swapIn(temp, full);
    } catch (error) {
      removeTemps(root, { id, changes: group });
      throw cannotWrite(path, error);
    }
  }
  return group.map((change, at) => ({ change, status: stages[at] === 'after' ? 'restored' : 'unchanged' }));
}

/** Puts back the index entries that still are as the run left them. */
async function restoreIndex({ repository }: Workspace, images: Images, changes: readonly IndexChange[]): Promise<void> {
  if (!repository || changes.length === 0) return;
  const now = await indexEntries(
    repository,
    changes.map(({ path }) => path),
  );
  const due = changes.filter(
    ({ path, before, after }) =>
      !sameEntry(now.get(path), before) && (after === undefined || sameEntry(now.get(path), after ?? undefined)),
  );
  const found = await pLimit(IN_FLIGHT).map(due, async ({ before }) => {
    const blob = before && (await images.find(before.id));
    // `git gc` drops a blob that was only ever staged.
    if (blob && !blob.inRepository) await writeBlob(repository, blob.bytes);
    return !before || blob !== undefined;
  });
  await setEntries(
    repository,
    due.filter((_, at) => found[at]).map(({ path, before }) => [path, before]),
  );
}

/** Whether HEAD is where it was when the run began. Only runs that touch the index record it. */
export const headIsUnmoved = async ({ repository }: Workspace, { head }: Run): Promise<boolean> =>
  head === undefined || !repository || ((await headOf(repository)) ?? null) === head;

export interface RestoreOptions {
  /** The changes to take back. By default, all. */
  groups?: Group[];
  /** Leave the index as it is, since a commit has been made from it. */
  keepIndex?: boolean;
  /** The paths that the run is known to have written. */
  written?: ReadonlySet<string>;
}

/**
 * Takes back an open run's changes, and closes its journal. A file is restored only if it still
 * holds what the run wrote.
 */
export async function restore(
  workspace: Workspace,
  images: Images,
  run: Run,
  options: RestoreOptions = {},
): Promise<Restoration> {
  const { groups = groupsOf(run), keepIndex, written } = options;
  const { root, stateDir } = workspace;
  const paths = new Paths(workspace);
  let fault: Fault | undefined;
  removeTemps(root, run);
  const results = await pLimit(IN_FLIGHT).map(groups, (group) =>
    restoreGroup(root, paths, images, run.id, group, written).catch((error): Restored[] => {
      fault ??= asFault(error);
      return group.map((change) => ({ change, status: stageOf(root, change) === 'before' ? 'restored' : 'kept' }));
    }),
  );
  const files = results.flat();
  removeFolders(root, run.folders);
  const back = new Set(files.filter(({ status }) => status !== 'kept').map(({ change }) => change.path));
  const standing = new Set(run.changes.map(({ path }) => path).filter((path) => !back.has(path)));
  const journals = new Journals(stateDir);
  try {
    const kept = new Set(files.filter(({ status }) => status === 'kept').map(({ change }) => change.path));
    const due = run.index.filter(({ path, after }) => !standing.has(path) || (after === undefined && kept.has(path)));
    if (!keepIndex) await restoreIndex(workspace, images, due);
    if (standing.size > 0) journals.append(run.file, { dropped: [...back] });
    journals.close(run.file, standing.size > 0);
  } catch (error) {
    // The journal stays open, so the next run finishes the job.
    fault ??= asFault(error);
  }
  return { files, fault };
}

/** Cleans up after runs that died. An atomic one is rolled back; any other keeps the files that it had finished. */
export async function recover(workspace: Workspace, images: Images): Promise<{ notes: string[]; rolledBack: boolean }> {
  const { root, stateDir, repository } = workspace;
  const notes: string[] = [];
  let rolledBack = false;
  for (const file of new Journals(stateDir).list('open')) {
    const run = readRun(file);
    const paths = run.changes.map(({ path }) => path);
    const moved = repository && !(await headIsUnmoved(workspace, run));
    const [then, now] = moved
      ? await Promise.all([
          run.head ? treeEntries(repository, paths, run.head) : new Map(),
          treeEntries(repository, paths),
        ])
      : [];
    // What has been committed since, by the run or by the user, stays.
    const isCommitted = ({ path }: Change): boolean => Boolean(moved) && !sameEntry(then?.get(path), now?.get(path));
    const allCommitted =
      run.commit !== undefined ||
      (Boolean(moved) &&
        run.changes.filter(({ path }) => then?.has(path) || now?.has(path)).every(isCommitted) &&
        run.changes.some(isCommitted));
    const groups = groupsOf(run).filter((group) =>
      run.atomic
        ? !allCommitted && !group.some(isCommitted)
        : group.some((change) => stageOf(root, change) === 'before'),
    );
    const { files, fault } = await restore(workspace, images, run, { groups, keepIndex: allCommitted });
    if (fault) throw fault;
    rolledBack = !existsSync(file.replace(/open$/, 'jsonl'));
    const restored = files.filter(({ status }) => status === 'restored').length;
    const kept = files.filter(({ status }) => status === 'kept').map(({ change }) => change.path);
    notes.push(
      `An earlier run was cut short. ${run.atomic && groups.length > 0 ? `It is rolled back (${restored} restored)` : 'The files that it finished are kept'}` +
        `${kept.length > 0 ? `, except for ${kept.join(', ')}` : ''}.`,
    );
  }
  return { notes, rolledBack };
}
