import { type Batch, batchOf, mergeEntry } from '../model/batch.ts';
import type { Plan } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Paths, Target } from '../snapshot/paths.ts';

/** A batch, and where on disk it leads. The targets are missing where a path was refused. */
export interface Item {
  plan: Plan;
  batch: Batch;
  source?: Target | undefined;
  destination?: Target | undefined;
}

export const targetsOf = ({ source, destination }: Item): Target[] =>
  source ? (destination ? [source, destination] : [source]) : [];

/** Refuses a move that would not do what it says. */
function refuseMove(source: Target, destination: Target, paths: Paths): Refusal | undefined {
  const [from, to] = [source.spelled, destination.spelled];
  if (source.path === destination.path && from !== to && from.toLowerCase() === to.toLowerCase()) {
    return { code: 'path-collision', message: 'This file system ignores case. Rename the file with `git mv`.' };
  }
  const link = from === source.path ? source : paths.resolve(from, true);
  if (isRefusal(link) || link.path === source.path) return undefined;
  return {
    code: 'entry-conflict',
    message: 'The path is a symbolic link. Edit its target and move it in separate entries.',
  };
}

/** Gathers a plan's entries into one batch for each file, however its path is spelled. */
function itemsOf(plan: Plan, paths: Paths): Item[] {
  const items = new Map<string, Item>();
  for (const original of plan.files) {
    const source = paths.resolve(
      original.path,
      original.delete || (original.move !== undefined && !original.edits?.length),
    );
    const destination = original.move === undefined ? undefined : paths.resolve(original.move, true);
    const landing = destination && !isRefusal(destination) ? destination : undefined;
    const key = isRefusal(source) ? `\0${original.path}` : source.path;
    const stays = landing?.path === key;
    const entry = landing ? { ...original, move: stays ? undefined : landing.path } : original;
    let item = items.get(key);
    if (item) mergeEntry(item.batch, entry);
    else {
      item = {
        plan,
        batch: batchOf(entry, isRefusal(source) ? original.path : key),
        source: undefined,
        destination: undefined,
      };
      item.batch.entry = original;
      items.set(key, item);
    }
    if (isRefusal(source)) item.batch.refusal ??= source;
    else item.source ??= source;
    if (destination && isRefusal(destination))
      item.batch.refusal ??= { ...destination, message: `For \`move\`: ${destination.message}` };
    else if (!stays) item.destination ??= landing;
    if (landing && !isRefusal(source)) item.batch.refusal ??= refuseMove(source, landing, paths);
  }
  return [...items.values()];
}

const collision = (other: string, why: string): Refusal => ({
  code: 'path-collision',
  message: `The plan also names ${other}, ${why}. Keep one of the two.`,
});

/** Refuses paths that cannot both exist, here or on a file system that ignores case. */
function refuseCollisions(items: readonly Item[]): void {
  const claims = new Map<string, { item: Item; target: Target }>();
  const creates = (item: Item, target: Target): boolean =>
    !target.stats && (target === item.destination || item.batch.write !== undefined);
  const newFiles: [Item, Target][] = [];
  for (const item of items) {
    for (const target of item.batch.refusal ? [] : targetsOf(item)) {
      const key = target.path.toLowerCase().normalize();
      const other = claims.get(key);
      if (creates(item, target)) newFiles.push([item, target]);
      if (!other) claims.set(key, { item, target });
      else if (other.item === item) continue;
      else if (other.target.path === target.path) {
        // Each entry sees one snapshot, which a move onto another entry's file would break.
        const mover = target === item.destination ? item : other.item;
        if (other.item.plan !== item.plan) claims.set(key, { item, target });
        else mover.batch.refusal = collision(target.path, 'which is where this file would move');
      } else if (
        creates(item, target) ||
        creates(other.item, other.target) ||
        (target.stats && target.stats.ino === other.target.stats?.ino)
      ) {
        item.batch.refusal = collision(other.target.path, 'which is the same file where case is ignored');
      }
    }
  }
  const created = new Set(newFiles.map(([, { path }]) => path));
  for (const [item, { path }] of newFiles) {
    for (let cut = path.indexOf('/'); cut > 0; cut = path.indexOf('/', cut + 1)) {
      if (created.has(path.slice(0, cut)))
        item.batch.refusal = collision(path.slice(0, cut), 'as a file and not a folder');
    }
  }
}

/** Every batch of a run, in order. */
export function intake(plans: readonly Plan[], paths: Paths): Item[] {
  const items = plans.flatMap((plan) => itemsOf(plan, paths));
  refuseCollisions(items);
  return items;
}
