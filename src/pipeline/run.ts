import { setImmediate } from 'node:timers/promises';
import { NEEDS_HISTORY } from '../carry/place.ts';
import { IndexView } from '../commit/index-view.ts';
import { type Entry, treeEntries } from '../git/listings.ts';
import { weigh } from '../model/batch.ts';
import { interrupted } from '../model/errors.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { Plan } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Version } from '../model/versions.ts';
import { fileReport } from '../report/files.ts';
import type { FileReport } from '../report/schema.ts';
import { isInInbox } from '../snapshot/inbox.ts';
import { isNamedBy, type Past, RepositoryPast } from '../snapshot/past.ts';
import { Paths, type Target } from '../snapshot/paths.ts';
import { policyOf, type Standing, standingsOf } from '../snapshot/policy.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { sameText } from '../text/bytes.ts';
import { newFileMode } from '../write/disk.ts';
import type { Session } from '../write/session.ts';
import { decide } from './decide.ts';
import { type Item, intake, targetsOf } from './intake.ts';
import type { Landing } from './landing.ts';
import type { ApplyOptions, Seams } from './options.ts';
import { link, type Slot, seenBy, Tree } from './tree.ts';
import { carryToWork } from './unstaged.ts';

const UNCOMMITTED: Refusal = {
  code: 'uncommitted-changes',
  message:
    'The file has uncommitted changes, which the commit would take along. Commit them first, or apply without committing.',
};

/** What the repository says of a run's paths, looked up once for all of them. */
export interface Survey {
  items: Item[];
  paths: Paths;
  tree: Tree;
  head: ReadonlyMap<string, Entry>;
  standings: ReadonlyMap<string, Standing>;
  index: IndexView | undefined;
  past: RepositoryPast;
}

export async function survey(
  workspace: Workspace,
  session: Session,
  plans: readonly Plan[],
  options: ApplyOptions,
  seams: Seams,
): Promise<Survey> {
  const { repository } = workspace;
  const paths = new Paths(workspace);
  const tree = new Tree(workspace, Date.now());
  const items = intake(plans, paths);
  const targets = items.flatMap(targetsOf);
  const names = [
    ...new Set([...targets.map(({ path }) => path), ...plans.flatMap(({ source }) => source?.path ?? [])]),
  ];
  const [head, index] = await Promise.all([
    repository ? treeEntries(repository, names) : new Map<string, Entry>(),
    repository && (options.commit || options.staged)
      ? IndexView.open(repository, session.images.objects!, names, Boolean(options.commit))
      : undefined,
  ]);
  const standings = await (seams.standings ?? standingsOf.bind(null, workspace))(targets, head);
  return {
    items,
    paths,
    tree,
    head,
    standings,
    index,
    past: new RepositoryPast(workspace, session.images, names, head),
  };
}

/** Takes a run's batches through the core, one after another, and hands the results to the landing. */
export class Run {
  private readonly survey: Survey;
  private readonly options: ApplyOptions;
  private readonly seams: Seams;
  private readonly landing: Landing;
  private readonly past: Past;
  private readonly refusePath: ReturnType<typeof policyOf>;
  private readonly newMode = newFileMode();

  constructor(found: Survey, landing: Landing, options: ApplyOptions, seams: Seams) {
    this.survey = found;
    this.landing = landing;
    this.options = options;
    this.seams = seams;
    this.past = seams.past?.(found.past) ?? found.past;
    this.refusePath = policyOf(options);
  }

  /** Adds a report to `files` for each batch. */
  async decideAll(plans: readonly Plan[], files: FileReport[]): Promise<void> {
    const { items, tree } = this.survey;
    const { signal, onProgress } = this.options;
    for (const item of items) {
      const report = await this.decideItem(item);
      files.push(report);
      if (report.status === 'rejected') this.landing.noteRejection();
      // With one plan no file is needed twice, so each can be on its way to the disk while the next is resolved.
      const flushed = plans.length === 1 && (await this.landing.take(tree.drain()));
      if (flushed || files.length % 256 === 0) {
        await setImmediate();
        onProgress?.(files.length, items.length);
        if (signal?.aborted) throw interrupted();
      }
    }
    await this.landing.take(tree.drain());
  }

  /** Removes the inbox's plans that have wholly landed, unless they have been changed since they were read. */
  async removePlans(plans: readonly Plan[], files: readonly FileReport[]): Promise<string[]> {
    const { items, paths, tree } = this.survey;
    const failed = new Set(items.filter((_, at) => files[at]!.status === 'rejected').map(({ plan }) => plan));
    const removed: string[] = [];
    for (const { source } of plans.filter((plan) => !failed.has(plan))) {
      const target = source && isInInbox(source.path) ? paths.resolve(source.path, true) : undefined;
      const slot =
        target && !isRefusal(target) && target.path === source!.path ? await this.slotOf(target, false) : undefined;
      if (!slot || isRefusal(slot) || !isNamedBy(seenBy(slot).current, source!.id)) continue;
      seenBy(slot).current = undefined;
      removed.push(slot.path);
    }
    await this.landing.take(tree.drain());
    return removed;
  }

  private async slotOf(target: Target, observed = true): Promise<Slot | Refusal> {
    const { tree, index, past } = this.survey;
    const known = tree.known(target.path);
    if (known) return known;
    const slot = tree.read(target);
    if (isRefusal(slot)) return slot;
    if (index && this.options.staged) await tree.addIndexLayer(slot, index, past);
    if (observed) this.seams.onRead?.(slot.path, seenBy(slot).original);
    return slot;
  }

  /** The slots of an item's source and destination, once both may be touched. Nothing is read before that. */
  private async open(item: Item): Promise<Slot[] | Refusal> {
    const { standings, index } = this.survey;
    const targets = targetsOf(item);
    const about = (target: Target, refusal: Refusal): Refusal =>
      target === item.source ? refusal : { ...refusal, message: `For ${target.path}: ${refusal.message}` };
    for (const target of targets) {
      const standing = standings.get(target.path);
      const refusal = this.refusePath(target, standing) ?? index?.refuse(target, standing === 'ignored');
      if (refusal) return about(target, refusal);
    }
    if (item.batch.refusal) return item.batch.refusal;
    const slots: Slot[] = [];
    for (const target of targets) {
      const slot = await this.slotOf(target);
      if (isRefusal(slot)) return about(target, slot);
      slots.push(slot);
    }
    return slots;
  }

  private async outcomeOf({ plan, batch }: Item, [source, destination]: Slot[]): Promise<Outcome> {
    const { original, current: today } = seenBy(source!);
    const question = { plan, batch, today };
    const evidence = await this.past.evidence(question);
    // What an earlier plan of this run has changed is a version too, though it is stored nowhere yet.
    const earlier: Version[] =
      original && original !== today ? [{ id: original.id, bytes: original.bytes, source: 'history' }] : [];
    if (evidence.named === 'missing' && batch.base && isNamedBy(earlier[0], batch.base))
      evidence.named = { ...earlier[0]!, source: 'named' };
    if (evidence.named === 'absent' && today && !original) evidence.named = undefined;
    const options = { lineWins: this.options.lineWins, requireBase: this.options.requireBase, newMode: this.newMode };
    const occupant = destination && (seenBy(destination).current ?? destination.work.current);
    const outcome = decide(batch, today, occupant, evidence, options);
    if (outcome !== NEEDS_HISTORY) return outcome;
    const history = [...earlier, ...(await this.past.history(question))];
    return decide(batch, today, occupant, { ...evidence, history }, options) as Outcome;
  }

  /** Refuses to commit a file with changes of the user's. Changes that an earlier run of this plan wrote are the plan's own. */
  private async forCommit(item: Item, slots: Slot[], outcome: Outcome, index: IndexView): Promise<Outcome> {
    if (outcome.status === 'rejected' || (outcome.status === 'unchanged' && !outcome.done)) return outcome;
    let dirty = false;
    for (const { path, work } of slots) {
      dirty ||=
        !this.landing.isAdopted(path) && (index.staged.has(path) || (await index.isUnstaged(path, work.original)));
    }
    if (!dirty) return outcome;
    if (outcome.status === 'applied') return rejected(UNCOMMITTED);
    const { batch } = item;
    const entry = this.survey.head.get(batch.path);
    const bytes = entry && (await this.survey.past.checkedOut(entry.id, batch.path))?.bytes;
    const today = slots.at(-1)!.work.current;
    if (batch.write === undefined && !batch.delete) {
      const committed = bytes && { bytes, mode: today!.mode };
      const again = decide(
        batch,
        committed,
        undefined,
        { named: outcome.placement?.base ?? 'today', runs: [], trusted: [], history: [] },
        { ...this.options, newMode: 0 },
      ) as Outcome;
      // The commit holds the change already, so what is uncommitted is all the user's.
      if (again.status === 'unchanged') return outcome;
      if (!again.after || !sameText(again.after.bytes, today!.bytes)) return rejected(UNCOMMITTED);
    }
    // A version that is staged, and is neither the commit's nor the file's, would be lost.
    for (const { path, work } of slots) {
      if (index.staged.has(path) && (await index.isUnstaged(path, work.original))) return rejected(UNCOMMITTED);
    }
    this.landing.adopt(slots.map(({ path }) => path));
    return outcome;
  }

  private async decideItem(item: Item): Promise<FileReport> {
    const { plan, batch } = item;
    const { tree, index } = this.survey;
    const slots = await this.open(item);
    if (isRefusal(slots))
      return fileReport({ plan, batch, outcome: rejected(slots), before: undefined, afterId: undefined }, this.options);
    const [source, destination = source] = slots as [Slot, Slot?];
    const before = seenBy(source).current;
    let outcome = await this.outcomeOf(item, slots);
    if (index && this.options.commit) outcome = await this.forCommit(item, slots, outcome, index);
    const inWork =
      source.index && outcome.status === 'applied' ? carryToWork(batch, outcome, source.work.current) : outcome;
    if (inWork.status === 'rejected') outcome = inWork;
    const after = outcome.after && tree.identify(outcome.after);
    const report = fileReport({ plan, batch, outcome, before, afterId: after?.id }, this.options);
    if (outcome.status !== 'applied') return report;

    source.weight = source.bundle.reports.length === 0 ? weigh(batch) : undefined;
    source.work.current = undefined;
    if (source.index) {
      source.index.current = undefined;
      destination.index ??= { original: destination.work.original, current: undefined };
    }
    if (destination.index) destination.index.current = after;
    destination.work.current = inWork === outcome ? after : inWork.after && tree.identify(inWork.after);
    link(source, destination);
    source.bundle.reports.push(report);
    return report;
  }
}
