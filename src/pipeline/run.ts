import { setImmediate } from 'node:timers/promises';
import { NEEDS_HISTORY } from '../carry/place.ts';
import { weigh } from '../model/batch.ts';
import { interrupted } from '../model/errors.ts';
import { type Outcome, rejected } from '../model/outcome.ts';
import type { Plan } from '../model/plan.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { LINK, type Version } from '../model/versions.ts';
import { fileReport } from '../report/files.ts';
import type { FileReport } from '../report/schema.ts';
import { isInInbox } from '../snapshot/inbox.ts';
import { isNamedBy, type Past } from '../snapshot/past.ts';
import type { Target } from '../snapshot/paths.ts';
import { newFileMode } from '../write/disk.ts';
import { chainStateOf } from './chains.ts';
import { decide } from './decide.ts';
import { withholdForeignBase } from './foreign-base.ts';
import { type Item, targetsOf } from './intake.ts';
import type { Landing } from './landing.ts';
import type { ApplyOptions, Seams } from './options.ts';
import type { Survey } from './survey.ts';
import { link, type Slot, seenBy } from './tree.ts';
import { forCommit } from './uncommitted.ts';
import { carryToWork } from './unstaged.ts';

const NOT_STAGED: Refusal = {
  code: 'not-stageable',
  message: 'The file is not in the index, which --staged edits. `git add` it first.',
};
const RAN_BEFORE: Refusal = {
  code: 'already-applied',
  message:
    'An earlier run made these edits along with those of other plans, and the file has changed since. Drop them or, if they are meant again, name the `base` that you read.',
};
const MOVED_LINK: Refusal = {
  code: 'not-a-file',
  message: 'An earlier plan of this run puts a symbolic link here. Edit its target by its own path.',
};

/** Takes a run's batches through the core, one after another, and hands the results to the landing. */
export class Run {
  private readonly survey: Survey;
  private readonly options: ApplyOptions;
  private readonly seams: Seams;
  private readonly landing: Landing;
  private readonly past: Past;
  private readonly newMode = newFileMode();

  constructor(found: Survey, landing: Landing, options: ApplyOptions, seams: Seams) {
    this.survey = found;
    this.landing = landing;
    this.options = options;
    this.seams = seams;
    this.past = seams.past?.(found.past) ?? found.past;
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
      if (!source || !isInInbox(source.path)) continue;
      const target = paths.resolve(source.path, true);
      const slot = isRefusal(target) || target.path !== source.path ? undefined : await this.slotOf(target, false);
      if (!slot || isRefusal(slot)) continue;
      // A staged draft of the plan goes with it, but a newer draft in the working tree stays.
      if (isNamedBy(slot.work.current, source.id)) slot.work.current = undefined;
      else if (!isNamedBy(slot.index?.current, source.id)) continue;
      if (slot.index) slot.index.current = undefined;
      removed.push(slot.path);
    }
    await this.landing.take(tree.drain());
    await this.landing.land();
    return removed.filter((path) => !this.landing.isDropped(path));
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
    const { standings, refusePath, index } = this.survey;
    const targets = targetsOf(item);
    const about = (target: Target, refusal: Refusal): Refusal =>
      target === item.source ? refusal : { ...refusal, message: `For ${target.path}: ${refusal.message}` };
    for (const target of targets) {
      const standing = standings.get(target.path);
      const refusal = refusePath(target, standing) ?? index?.refuse(target, standing === 'ignored');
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
    const question = { plan, batch, today, chainState: () => chainStateOf(this.survey, batch, original) };
    const evidence = await this.past.evidence(question);
    if (evidence.chain) return evidence.chain === 'intact' ? { status: 'unchanged', done: true } : rejected(RAN_BEFORE);
    if (today?.mode === LINK && (batch.write !== undefined || batch.edits.length > 0)) return rejected(MOVED_LINK);
    if (!today && source!.work.current && batch.write === undefined) return rejected(NOT_STAGED);
    // What an earlier plan of this run has changed is a version too, though it is stored nowhere yet.
    const earlier: Version[] =
      original && original !== today ? [{ id: original.id, bytes: original.bytes, source: 'history' }] : [];
    if (evidence.named === 'missing' && batch.base && isNamedBy(earlier[0], batch.base))
      evidence.named = { ...earlier[0]!, source: 'named' };
    if (evidence.named === 'absent' && today && !original) evidence.named = undefined;
    const options = { lineWins: this.options.lineWins, requireBase: this.options.requireBase, newMode: this.newMode };
    const occupant = destination && (seenBy(destination).current ?? destination.work.current);
    const outcome = decide(batch, today, occupant, evidence, options);
    if (outcome !== NEEDS_HISTORY) {
      if (outcome.status === 'rejected') await withholdForeignBase(this.survey.past, batch, outcome);
      return outcome;
    }
    const history = [...earlier, ...(await this.past.history(question))];
    return decide(batch, today, occupant, { ...evidence, history }, options) as Outcome;
  }

  private async decideItem(item: Item): Promise<FileReport> {
    const { plan, batch } = item;
    const { tree } = this.survey;
    const slots = await this.open(item);
    if (isRefusal(slots))
      return fileReport({ plan, batch, outcome: rejected(slots), before: undefined, afterId: undefined }, this.options);
    const [source, destination = source] = slots as [Slot, Slot?];
    const before = seenBy(source).current;
    let outcome = await this.outcomeOf(item, slots);
    if (outcome.refusal) outcome.refusal = await this.survey.namesakes.suggest(batch.path, outcome.refusal);
    if (this.options.commit)
      outcome = await forCommit(this.survey, this.landing, batch, slots, outcome, this.options.lineWins);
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
    source.bundle.batches.push(batch);
    return report;
  }
}
