import { resolve } from 'node:path';
import { SCHEMES } from '../anchors/schemes.ts';
import { applyPlans } from '../pipeline/apply.ts';
import { type LoadedPlan, loadPlanFile, situate } from '../pipeline/load.ts';
import type { ApplyOptions as RunOptions } from '../pipeline/options.ts';
import { undoLastRun } from '../pipeline/undo.ts';
import { type ReadPlanOptions, readPlan } from '../plan/read.ts';
import type { PlanInput } from '../plan/schema.ts';
import { type CatOptions, catFiles } from '../read/cat.ts';
import { type GrepOptions, grepFiles } from '../read/grep.ts';
import type { Reading } from '../read/reader.ts';
import { type FileView, toView } from '../read/render.ts';
import type { Report } from '../report/schema.ts';
import { openWorkspace } from '../snapshot/workspace.ts';

/** A plan's data, its text in any format, or the file that holds it. */
export type PlanSource = PlanInput | string | Uint8Array | { file: string };

export interface ApplyOptions extends RunOptions, Omit<ReadPlanOptions, 'name'> {
  /** A folder in the tree to work on. By default, the current one. */
  cwd?: string | undefined;
}

function load(source: PlanSource, name: string, { cwd = '.', format, path }: ApplyOptions): LoadedPlan {
  if (typeof source === 'object' && source !== null && 'file' in source && !('files' in source)) {
    return loadPlanFile(resolve(cwd, source.file), { name: source.file, format, path });
  }
  return { plan: readPlan(source as PlanInput, { name, format, path }), bytes: Buffer.alloc(0) };
}

/** Applies a plan, or several in order, to a folder. Throws `PlanError` or `UsageError` before anything has changed. */
export async function apply(plans: PlanSource | readonly PlanSource[], options: ApplyOptions = {}): Promise<Report> {
  const sources: readonly PlanSource[] = Array.isArray(plans) ? plans : [plans as PlanSource];
  const loaded = sources.map((source, at) => load(source, sources.length > 1 ? `plan ${at + 1}` : 'plan', options));
  const workspace = await openWorkspace(options.cwd);
  return applyPlans(
    workspace,
    loaded.map((plan) => situate(plan, workspace)),
    options,
  );
}

/** Restores the files of the last run in a folder's tree. Throws `UsageError` if there is none. */
export async function undo(options: Pick<ApplyOptions, 'cwd' | 'signal'> = {}): Promise<Report> {
  return undoLastRun(await openWorkspace(options.cwd), options);
}

interface Viewing {
  scheme?: keyof typeof SCHEMES | undefined;
}

export interface Views extends Omit<Reading, 'files'> {
  files: FileView[];
}

const toViews = (reading: Reading, { scheme = 'vis' }: Viewing): Views => ({
  ...reading,
  files: reading.files.map((file) => toView(file, SCHEMES[scheme])),
});

/** Reads files as anchored lines, and keeps each version so that a plan can name it as its base. */
export async function cat(paths: string | readonly string[], options: CatOptions & Viewing = {}): Promise<Views> {
  return toViews(
    await catFiles(await openWorkspace(options.cwd), [paths].flat(), { ...options, cwd: options.cwd ?? '.' }),
    options,
  );
}

/** Searches files, and gives the hits as anchored lines. */
export async function grep(
  pattern: string,
  paths: string | readonly string[] = [],
  options: GrepOptions & Viewing = {},
): Promise<Views> {
  return toViews(
    await grepFiles(await openWorkspace(options.cwd), pattern, [paths].flat(), { ...options, cwd: options.cwd ?? '.' }),
    options,
  );
}
