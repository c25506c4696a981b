import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { asFault, type Fault } from '../model/errors.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { holds, statsOf } from '../snapshot/files.ts';
import type { Images } from '../snapshot/images.ts';
import { Paths } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { type Change, type IndexChange, Journals, type Run } from '../store/journal.ts';
import { cannotWrite, IN_FLIGHT, removeFolders, removeTemps, swapIn, tempPath, writeTemp } from './disk.ts';
import { type RestoredEntry, restoreIndex } from './restore-index.ts';

export interface Restored {
  change: Change;
  /** `unchanged` where the file held its old content already. */
  status: 'restored' | 'unchanged' | 'kept';
  refusal?: Refusal;
}

export interface Restoration {
  files: Restored[];
  entries: RestoredEntry[];
  /** The first failure of the disk or of git. The other files were still tried. */
  fault?: Fault | undefined;
}

type Group = Run['changes'];

const CHANGED: Refusal = {
  code: 'file-changed',
  message: 'The file has changed since the run, so it is left as it is. To restore it, take that change back first.',
};
const NO_IMAGE: Refusal = {
  code: 'image-missing',
  message: 'The old content is in neither the repository nor the store any more.',
};

export function groupsOf({ changes }: Run): Group[] {
  const groups = new Map<number, Group>();
  for (const change of changes) groups.get(change.group)?.push(change) ?? groups.set(change.group, [change]);
  return [...groups.values()];
}

/** Where a file stands between a change's two images. */
export function stageOf(root: string, { path, before, after }: Change): 'before' | 'after' | 'other' {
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
      removeTemps(root, id, group);
      throw cannotWrite(path, error);
    }
  }
  return group.map((change, at) => ({ change, status: stages[at] === 'after' ? 'restored' : 'unchanged' }));
}

export interface RestoreOptions {
  /** The changes to take back. By default, all. */
  groups?: Group[];
  /** The index entries to put back. */
  index: readonly IndexChange[];
  /** For a run's own rollback: the paths that it has written. */
  written?: ReadonlySet<string>;
}

/** Takes back an open run's changes, and closes its journal. A file is restored only if it still holds what the run wrote. */
export async function restore(
  workspace: Workspace,
  images: Images,
  run: Run,
  { groups = groupsOf(run), index, written }: RestoreOptions,
): Promise<Restoration> {
  const { root, stateDir } = workspace;
  const paths = new Paths(workspace);
  let fault: Fault | undefined;
  removeTemps(root, run.id, run.changes);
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
  let entries: Restoration['entries'] = [];
  try {
    // A run unstages all that it staged. Later on, the entry of a file that is kept may be the user's.
    const due = written ? index : index.filter(({ path }) => !standing.has(path));
    entries = await restoreIndex(workspace, images, run.indexFile, due);
    if (standing.size > 0) journals.append(run.file, { dropped: [...back] });
    journals.close(run.file, standing.size > 0);
  } catch (error) {
    // The journal stays open, so the next run finishes the job.
    fault ??= asFault(error);
  }
  return { files, entries, fault };
}
