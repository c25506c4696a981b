import type { IndexView } from '../commit/index-view.ts';
import type { Batch } from '../model/batch.ts';
import { Fault } from '../model/errors.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { type FileState, LINK } from '../model/versions.ts';
import type { FileReport } from '../report/schema.ts';
import { holds, readState, type Stamp, stampOf } from '../snapshot/files.ts';
import type { RepositoryPast } from '../snapshot/past.ts';
import type { Target } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { blobId } from '../text/blob-id.ts';

export interface File extends FileState {
  id: string;
}

/** One copy of a file: as the run found it, and as the plans so far have left it. Undefined means absent. */
export interface Layer {
  original: File | undefined;
  current: File | undefined;
}

export interface Slot {
  path: string;
  work: Layer;
  /** The index's copy, where plans edit the index and it differs from the working tree's. */
  index?: Layer;
  stamp: Stamp | undefined;
  /** The fingerprint of the one batch that changed it. */
  weight?: number | undefined;
  /** The slots that must be written together, because a move links them, and the batches that changed them, with their reports. */
  bundle: { slots: Slot[]; reports: FileReport[]; batches: Batch[] };
}

/** The copy that plans address. */
export const seenBy = (slot: Slot): Layer => slot.index ?? slot.work;

export const hasChanged = ({ original, current }: Layer): boolean =>
  original?.id !== current?.id || original?.mode !== current?.mode;

export function link(a: Slot, b: Slot): void {
  const { slots, reports, batches } = b.bundle;
  if (a.bundle === b.bundle) return;
  a.bundle.slots.push(...slots);
  a.bundle.reports.push(...reports);
  a.bundle.batches.push(...batches);
  for (const slot of slots) slot.bundle = a.bundle;
}

/** The snapshot of a run. Each file is read once; plans change only this copy until it is handed to the transaction. */
export class Tree {
  private readonly slots = new Map<string, Slot>();
  private readonly workspace: Workspace;
  /** When the first target was looked at. */
  private readonly since: number;

  constructor(workspace: Workspace, since: number) {
    this.workspace = workspace;
    this.since = since;
  }

  identify({ bytes, mode }: FileState): File {
    return { bytes, mode, id: blobId(bytes, this.workspace.hash) };
  }

  known(path: string): Slot | undefined {
    return this.slots.get(path);
  }

  /** Whether the run found this content at a path or, given none, nothing. */
  found(path: string, id: string | undefined): boolean {
    const slot = this.slots.get(path);
    return slot ? seenBy(slot).original?.id === id : holds(`${this.workspace.root}/${path}`, id);
  }

  read({ path, stats }: Target): Slot | Refusal {
    const state = stats && readState(`${this.workspace.root}/${path}`, stats);
    if (state && isRefusal(state)) return state;
    const file = state && this.identify(state);
    const slot: Slot = {
      path,
      work: { original: file, current: file },
      stamp: stats && stampOf(stats, this.since),
      bundle: { slots: [], reports: [], batches: [] },
    };
    slot.bundle.slots.push(slot);
    this.slots.set(path, slot);
    return slot;
  }

  /** Gives a slot the index's copy, if the user has unstaged work in the file. */
  async addIndexLayer(slot: Slot, index: IndexView, past: RepositoryPast): Promise<void> {
    if (!(await index.isUnstaged(slot.path, slot.work.original))) return;
    const entry = index.entries.get(slot.path);
    const bytes = entry && (await past.checkedOut(entry.id, slot.path))?.bytes;
    if (entry && !bytes) throw new Fault('git', `git cannot read the staged version of ${slot.path}.`);
    const file =
      bytes && this.identify({ bytes, mode: entry.mode === '120000' ? LINK : Number.parseInt(entry.mode, 8) & 0o777 });
    slot.index = { original: file, current: file };
  }

  /** Hands over every slot, in its bundle, and forgets it. */
  drain(): Slot['bundle'][] {
    const bundles: Slot['bundle'][] = [];
    for (const slot of this.slots.values()) if (slot.bundle.slots[0] === slot) bundles.push(slot.bundle);
    this.slots.clear();
    return bundles;
  }
}
