import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { decideInMemory } from '../library/text.ts';
import { type Batch, batchOf, mergeEntry } from '../model/batch.ts';
import type { Plan } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import type { File } from '../pipeline/tree.ts';
import type { FileReport } from '../report/schema.ts';
import type { HashName } from '../text/blob-id.ts';

/** A file that the model may edit: as the loop found it, and as the rounds have left it. Undefined means absent. */
export interface Draft {
  path: string;
  original: File | undefined;
  current: File | undefined;
}

/** A batch that changed a draft. */
export interface Step {
  iteration: number;
  plan: Plan;
  batch: Batch;
  /** The text that it was written against. */
  base: File | undefined;
}

const NO_MOVE: Refusal = {
  code: 'unsupported',
  message: 'Files cannot be moved here. Write the new file, and delete the old one.',
};

const tidy = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));

export const isLegacy = (file: File | undefined): boolean => file !== undefined && !isUtf8(file.bytes);

/** The loop's files, in memory, and the steps that have changed them. */
export class Drafts {
  readonly files: readonly Draft[];
  steps: Step[] = [];
  private readonly hash: HashName;

  constructor(originals: ReadonlyMap<string, File | undefined>, hash: HashName = 'sha1') {
    this.files = [...originals].map(([path, original]) => ({ path, original, current: original }));
    this.hash = hash;
  }

  /** Applies a plan to the current texts: to every file or, if any is rejected, to none. */
  apply(plan: Plan, iteration: number): FileReport[] {
    const results = this.batchesOf(plan).map((batch) => {
      const draft = this.find(batch.path);
      const shown = draft?.current;
      // An empty SEARCH reads as a write, and often means "append". So overwriting still takes a named base.
      const base = batch.write !== undefined && batch.base === undefined ? undefined : shown;
      const step = { iteration, plan, batch, base };
      return { draft, step, ...decideInMemory(plan, batch, shown, base, { hash: this.hash }) };
    });
    const reports = results.map(({ report }) => report);
    if (reports.some(({ status }) => status === 'rejected')) return reports;
    for (const { draft, step, after } of results.filter(({ report }) => report.status === 'applied')) {
      draft!.current = after;
      this.steps.push(step);
    }
    return reports;
  }

  stepsOf({ path }: Draft): Step[] {
    return this.steps.filter(({ batch }) => batch.path === path);
  }

  /** Starts a draft again from another original, and carries its steps over. Returns false if they had to be dropped. */
  rebase(draft: Draft, original: File | undefined): boolean {
    const steps = this.stepsOf(draft);
    draft.original = draft.current = original;
    const carries = ({ plan, batch, base }: Step): boolean => {
      const { report, after } = decideInMemory(plan, batch, draft.current, base, { hash: this.hash });
      draft.current = after;
      return report.status !== 'rejected';
    };
    // A legacy file lands step by step, so its steps must start from the very text on disk.
    if (steps.every((step) => !isLegacy(original) && carries(step))) return true;
    draft.current = original;
    this.steps = this.steps.filter((step) => !steps.includes(step));
    return false;
  }

  private find(path: string): Draft | undefined {
    return (
      this.files.find((draft) => draft.path === path) ?? this.files.find((draft) => tidy(draft.path) === tidy(path))
    );
  }

  private batchesOf(plan: Plan): Batch[] {
    const batches = new Map<string, Batch>();
    for (const entry of plan.files) {
      const path = this.find(entry.path)?.path ?? entry.path;
      if (batches.has(path)) mergeEntry(batches.get(path)!, entry);
      else batches.set(path, batchOf(entry, path));
    }
    const names = this.files.map(({ path }) => path).join(', ');
    for (const batch of batches.values()) {
      if (!this.find(batch.path))
        batch.refusal = { code: 'path-denied', message: `Only these files may be edited: ${names}.` };
      else if (batch.move !== undefined) batch.refusal = NO_MOVE;
    }
    return [...batches.values()];
  }
}
