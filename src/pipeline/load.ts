import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plan } from '../model/plan.ts';
import { type ReadPlanOptions, readPlan, readPlanBytes } from '../plan/read.ts';
import { isInInbox } from '../snapshot/inbox.ts';
import { insideRoot } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { blobId } from '../text/blob-id.ts';

/** A plan as it was given, and as it was understood. */
export interface LoadedPlan {
  plan: Plan;
  bytes: Buffer;
  /** Its full path, if it came from a file. */
  file?: string | undefined;
}

export function loadPlanFile(file: string, options: ReadPlanOptions = {}): LoadedPlan {
  const name = options.name ?? file;
  const bytes = readPlanBytes(file, name);
  return {
    plan: readPlan(bytes, { ...options, name }),
    bytes,
    file: join(realpathSync.native(dirname(file)), basename(file)),
  };
}

/** Tells a plan that is kept in the tree where it is, which the inbox and the search for its base both need. */
export function situate({ plan, bytes, file }: LoadedPlan, { root, hash }: Workspace): Plan {
  const path = file && insideRoot(root, file);
  if (!path) return plan;
  // Only a plan in the inbox is compared with its file again, and hashing a large one takes time.
  return { ...plan, source: { path, id: isInInbox(path) ? blobId(bytes, hash) : '' } };
}
