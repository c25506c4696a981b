import { realpathSync } from 'node:fs';
import { isAbsolute, posix, sep } from 'node:path';
import type { Row } from '../anchors/render.ts';
import { type Entry, treeEntries } from '../git/listings.ts';
import { asFault } from '../model/errors.ts';
import { isRefusal, type Refusal, refuseNonText } from '../model/refusal.ts';
import { readState } from '../snapshot/files.ts';
import { Images } from '../snapshot/images.ts';
import { insideRoot, type Target } from '../snapshot/paths.ts';
import { type PolicyOptions, policyOf, type Standing, standingsOf } from '../snapshot/policy.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { noteShown } from '../store/shown.ts';
import { blobId, convertedId } from '../text/blob-id.ts';

export interface ReadOptions extends PolicyOptions {
  /** The folder that relative paths start from. By default, the root. */
  cwd?: string | undefined;
}

export interface ShownFile {
  /** Relative to the root, as a plan needs it. */
  path: string;
  /** The blob id of the whole file. */
  base: string;
  /** No commit holds this version, so a plan that names it can be carried only on this machine. */
  local: boolean;
  rows: Row[];
  /** An anchor could not be followed, so its line number was used. */
  stale?: boolean;
}

export interface Reading {
  files: ShownFile[];
  refused: ({ path: string } & Refusal)[];
  notes: string[];
}

/** Paths on a command line start from the current folder; everything inside starts from the root. */
export function fromRoot({ root }: Workspace, cwd: string | undefined): (path: string) => string {
  const prefix = cwd === undefined ? '' : (insideRoot(root, realpathSync.native(cwd)) ?? '');
  return (path) => (isAbsolute(path) || prefix === '' ? path : posix.join(prefix, path.replaceAll(sep, '/')));
}

export function readTextFile({ root }: Workspace, { path, stats }: Target): Buffer | Refusal {
  if (!stats)
    return {
      code: 'file-missing',
      message: `There is no such file.${/:\d/.test(path) ? ' To show some of its lines, use --from and --to.' : ''}`,
    };
  const state = readState(`${root}/${path}`, stats);
  return isRefusal(state) ? state : (refuseNonText(state.bytes) ?? state.bytes);
}

/** Shows files under the path policy, and keeps each version that it showed so that plans can name it later. */
export class Reader {
  readonly reading: Reading = { files: [], refused: [], notes: [] };
  private readonly workspace: Workspace;
  private readonly images: Images;
  readonly refusePath: ReturnType<typeof policyOf>;
  private head: ReadonlyMap<string, Entry> = new Map();
  private standings: ReadonlyMap<string, Standing> = new Map();

  constructor(workspace: Workspace, options: PolicyOptions) {
    this.workspace = workspace;
    this.images = new Images(workspace);
    this.refusePath = policyOf(options);
  }

  /** Looks the targets up in the repository, all at once. It must come before `refuse` and `show`. */
  async survey(targets: readonly Target[]): Promise<void> {
    const { repository } = this.workspace;
    if (repository)
      this.head = await treeEntries(
        repository,
        targets.map(({ path }) => path),
      );
    this.standings = await standingsOf(this.workspace, targets, this.head);
  }

  refuse(target: Target): Refusal | undefined {
    return this.refusePath(target, this.standings.get(target.path));
  }

  async show(path: string, bytes: Buffer, rows: Row[], stale?: boolean): Promise<void> {
    const { hash } = this.workspace;
    const [id, held] = [blobId(bytes, hash), this.head.get(path)?.id];
    const local = id !== held && (held === undefined || convertedId(bytes, hash) !== held);
    this.reading.files.push({ path, base: local ? id : held!, local, rows, ...(stale && { stale }) });
    if (local) await this.remember(() => this.images.keep({ id, mode: 0 }, bytes, undefined));
  }

  async finish(): Promise<Reading> {
    const { files } = this.reading;
    if (files.length > 0)
      await this.remember(() =>
        noteShown(
          this.workspace.stateDir,
          files.map(({ path, base }) => [path, base]),
        ),
      );
    this.images.close();
    return this.reading;
  }

  /** A read is still of use where nothing can be written, as in a sandbox. */
  private async remember(write: () => unknown): Promise<void> {
    if (this.reading.notes.length > 0) return;
    try {
      await write();
    } catch (error) {
      this.reading.notes.push(
        `These versions could not be kept, so a later change may make their bases missing: ${asFault(error).message}`,
      );
    }
  }
}
