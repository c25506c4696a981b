import type { Entry } from '../git/listings.ts';
import type { FileState } from '../model/versions.ts';
import type { Detail } from '../report/files.ts';
import type { Past } from '../snapshot/past.ts';
import type { Target } from '../snapshot/paths.ts';
import type { PolicyOptions, Standing } from '../snapshot/policy.ts';
import type { SessionOptions } from '../write/session.ts';

export interface ApplyOptions extends PolicyOptions, Detail, SessionOptions {
  /** One rejection stops every file. */
  allOrNothing?: boolean | undefined;
  /** Refuse anchored edits that name no base. */
  requireBase?: boolean | undefined;
  /** Write to the stated line of an anchor that fits in several places. */
  lineWins?: boolean | undefined;
  /** Commit the accepted files together, or each by itself. */
  commit?: boolean | 'each' | undefined;
  /** Overrides the plan's commit message. */
  message?: string | undefined;
  /** Edit the index, and carry the edit to the working tree. */
  staged?: boolean | undefined;
  /** A shell command to run in the root after writing. If it fails, the run is rolled back. */
  check?: string | undefined;
  /** Changes to the check's environment; undefined removes a variable. */
  checkEnv?: NodeJS.ProcessEnv | undefined;
  /** Called as the check starts. */
  onCheck?: (() => void) | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** The points at which recording watches a run, and at which replay stands in for the repository. */
export interface Seams {
  standings?: (targets: readonly Target[], head: ReadonlyMap<string, Entry>) => Promise<Map<string, Standing>>;
  past?: (real: Past) => Past;
  onRead?: (path: string, state: FileState | undefined) => void;
}
