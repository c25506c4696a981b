/** Where a file's base came from: named by the plan, or inferred. */
export const BASE_SOURCES = ['named', 'journal', 'shown', 'plan-commit', 'history'] as const;
export type BaseSource = (typeof BASE_SOURCES)[number];

export interface Version {
  id: string;
  bytes: Buffer;
  source: BaseSource;
}

/** An earlier run had this batch among several for its file, and that file is still as it left it, or has changed since. */
export const CHAIN_STATES = ['intact', 'changed'] as const;
export type ChainState = (typeof CHAIN_STATES)[number];

/** What is known of a file's past. It is gathered outside the core, and never includes today's text. */
export interface Evidence {
  /** The base that the plan names: an older version, today's file, no file at that commit, or not to be found. */
  named?: Version | 'today' | 'absent' | 'missing' | undefined;
  /** How to get a base that is missing. */
  cure?: string | undefined;
  /** What earlier runs of what may be this plan started from, and the id of what they made. */
  runs: (Version & { made: string | undefined })[];
  chain?: ChainState | undefined;
  /** The version last shown, and the one at the commit that added the plan. */
  trusted: Version[];
  /** Recent versions, newest first. Undefined until the core asks for them, since they are costly. */
  history?: Version[] | undefined;
}

export const NO_EVIDENCE: Evidence = { runs: [], trusted: [], history: [] };

/** A file's content and its permission bits, or `LINK` and the target of a symbolic link. */
export interface FileState {
  bytes: Buffer;
  mode: number;
}

export const LINK = 0o120000;

export const gitMode = (mode: number): string => (mode === LINK ? '120000' : mode & 0o100 ? '100755' : '100644');
