import { isText, isUtf16 } from '../text/bytes.ts';

/** Refusals that depend only on the plan and the files. Each has a replay case under fixtures/. */
export const PLAN_REFUSALS = [
  'anchor-malformed',
  'anchor-line-out-of-range',
  'anchor-range-inverted',
  'anchor-ambiguous',
  'anchor-misplaced',
  'anchor-not-found',
  'empty-search',
  'no-match',
  'multiple-matches',
  'hunk-order',
  'overlap',
  'anchor-as-text',
  'pasted-anchors',
  'placeholder',
  'boundary-echo',
  'anchor-echo',
  'stray-escape',
  'indent-lost',
  'breaks-syntax',
  'encoding',
  'binary-file',
  'conflict',
  'already-applied',
  'base-missing',
  'base-required',
  'base-ambiguous',
  'file-missing',
  'file-exists',
  'not-a-file',
  'entry-conflict',
  'unsupported',
  'path-invalid',
  'path-outside-root',
  'path-in-git',
  'path-protected',
  'path-ignored',
  'path-untracked',
  'path-denied',
  'path-collision',
] as const;

/** Refusals that depend on the machine, the state of the repository or another process. */
const ENVIRONMENT_REFUSALS = [
  'file-too-large',
  'file-unreadable',
  'file-changed',
  'uncommitted-changes',
  'not-stageable',
  'check-failed',
  'image-missing',
] as const;

export const REFUSAL_CODES = [...PLAN_REFUSALS, ...ENVIRONMENT_REFUSALS] as const;
export type RefusalCode = (typeof REFUSAL_CODES)[number];

export interface Refusal {
  code: RefusalCode;
  /** The cause, then the cure. */
  message: string;
  /** Anchors to retry with. */
  anchors?: string[];
  /** The file as it is now, as shown lines. */
  lines?: string[];
  /** The same place in the base, as shown lines. */
  baseLines?: string[];
}

export const isRefusal = (value: object): value is Refusal => 'code' in value;

/** Why a file cannot be read or edited as lines, if it cannot. */
export function refuseNonText(bytes: Buffer): Refusal | undefined {
  if (isText(bytes)) return undefined;
  if (isUtf16(bytes)) return { code: 'encoding', message: 'The file is UTF-16. Convert it to UTF-8 first.' };
  return {
    code: 'binary-file',
    message:
      'The file is binary, or UTF-16 with no byte order mark: it holds NUL bytes. It can only be moved or deleted.',
  };
}
