import { commitThatAdded, recentBlobs } from '../git/history.ts';
import { type Entry, filteredPaths, treeEntries } from '../git/listings.ts';
import { readFiltered } from '../git/objects.ts';
import { type Batch, weigh } from '../model/batch.ts';
import { isAnchored, type Plan } from '../model/plan.ts';
import type { BaseSource, ChainState, Evidence, Version } from '../model/versions.ts';
import type { Change } from '../store/journal.ts';
import type { RecentRuns } from '../store/recent.ts';
import { readShown, shownVersions } from '../store/shown.ts';
import { convertedId, hashNameOf } from '../text/blob-id.ts';
import { sameText } from '../text/bytes.ts';
import type { Images } from './images.ts';
import type { ReadAhead } from './read-ahead.ts';
import type { Workspace } from './workspace.ts';

export type Content = Pick<Version, 'id' | 'bytes'>;

/** A batch, and its file as the batch finds it. */
export interface Question {
  plan: Plan;
  batch: Batch;
  today: Content | undefined;
  /** Only the run can tell, since a chain may span several of its files. */
  chainState: () => ChainState | undefined;
}

/** Where evidence of files' older versions comes from: the repository, or a replay case. */
export interface Past {
  evidence: (question: Question) => Promise<Evidence>;
  history: (question: Question) => Promise<Version[]>;
}

const MOST_VERSIONS = 12;
const MOST_RUNS = 3;

/** Whether a blob id, or a prefix of one, names this content or its form before a checkout converted it. */
export const isNamedBy = (content: Content | undefined, prefix: string): boolean =>
  content !== undefined &&
  (content.id.startsWith(prefix) || Boolean(convertedId(content.bytes, hashNameOf(content.id))?.startsWith(prefix)));

/** Each lookup covers all of a run's paths at once, and happens only when some file needs it. */
export class RepositoryPast implements Past {
  private readonly workspace: Workspace;
  private readonly images: Images;
  private readonly runs: RecentRuns;
  private readonly ahead: ReadAhead;
  private readonly paths: readonly string[];
  private readonly head: ReadonlyMap<string, Entry>;
  private readonly trees = new Map<string, Map<string, Entry> | undefined>();
  private readonly planCommits = new Map<Plan, string | undefined>();
  private shown: Map<string, string> | undefined;
  private everShown: Set<string> | undefined;
  private recent: Map<string, string[]> | undefined;
  private filtered: Set<string> | undefined;

  constructor(
    workspace: Workspace,
    images: Images,
    runs: RecentRuns,
    ahead: ReadAhead,
    paths: readonly string[],
    head: ReadonlyMap<string, Entry>,
  ) {
    this.workspace = workspace;
    this.images = images;
    this.runs = runs;
    this.ahead = ahead;
    this.paths = paths;
    this.head = head;
  }

  async evidence(question: Question): Promise<Evidence> {
    const { plan, batch, today } = question;
    const evidence: Evidence = { runs: [], trusted: [] };
    if (batch.base !== undefined || plan.base !== undefined) {
      evidence.named = await this.named(question);
      if (evidence.named === 'missing' && batch.baseIsHint) evidence.named = undefined;
      if (evidence.named === 'missing' && this.workspace.repository?.shallow) {
        evidence.cure = 'This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.';
      }
    }
    // A plan that names today's text as its base is meant again.
    if (evidence.named === 'today') return evidence;
    evidence.chain = question.chainState();
    if (evidence.chain || (typeof evidence.named === 'string' && today)) return evidence;
    const changes = this.runs.changesTo(batch.path);
    if (changes.length > 0) {
      const weight = weigh(batch);
      for (const { before, after } of changes.filter((change) => change.weight === weight).slice(0, MOST_RUNS)) {
        const version =
          before &&
          before.id !== today?.id &&
          (await this.version(before.lf ?? before.id, 'journal', question, before));
        if (version) evidence.runs.push({ ...version, made: after?.id });
      }
    }
    if (!today || evidence.named || !(batch.delete || batch.edits.some(isAnchored))) return evidence;
    this.shown ??= readShown(this.workspace.stateDir);
    const added =
      plan.source && this.head.has(plan.source.path) ? await this.atPlanCommit(plan, batch.path) : undefined;
    // Having read a file once is no reason to refuse its deletion.
    const shown = batch.delete ? undefined : this.shown.get(batch.path);
    if (shown === undefined && added === undefined) return evidence;
    const versions = [
      shown && (await this.version(shown, 'shown', question)),
      added && (await this.version(added, 'plan-commit', question)),
    ];
    for (const version of versions) if (version) evidence.trusted.push(version);
    return evidence;
  }

  async history(question: Question): Promise<Version[]> {
    await this.readHistory();
    this.ahead.from(question.batch, ({ path }) => this.recentIds(path).filter((id) => id !== this.head.get(path)?.id));
    const versions = await Promise.all(
      this.recentIds(question.batch.path).map((id) => this.version(id, 'history', question)),
    );
    return versions.filter((version) => version !== undefined);
  }

  /** Whether a blob is known to have been at a path. Any other might be that of a file which must not be shown. */
  async wasAt(path: string, id: string): Promise<boolean> {
    const { stateDir } = this.workspace;
    const journalled = this.runs
      .changesTo(path)
      .some(({ before, after }) => [before?.id, before?.lf, after?.id].includes(id));
    this.everShown ??= shownVersions(stateDir);
    if (journalled || this.head.get(path)?.id === id || this.everShown.has(`${id} ${path}`)) return true;
    await this.readHistory();
    return Boolean(this.recent!.get(path)?.includes(id));
  }

  /** A blob's text as a checkout would give it, but for line endings. */
  async checkedOut(id: string, path: string): Promise<Content | undefined> {
    const { root, repository } = this.workspace;
    const found = await this.images.find(id);
    if (!found?.inRepository || !repository) return found;
    this.filtered ??= await filteredPaths(repository, this.paths);
    return this.filtered.has(path) ? { id: found.id, bytes: await readFiltered(root, found.id, path) } : found;
  }

  private async readHistory(): Promise<void> {
    const { repository } = this.workspace;
    this.recent ??= repository ? await recentBlobs(repository, this.paths) : new Map();
  }

  /** The ids that a path has had lately, newest first. */
  private recentIds(path: string): string[] {
    const journalled = this.runs.changesTo(path).flatMap(({ before }) => before?.lf ?? before?.id ?? []);
    const ids = new Set([...journalled, this.head.get(path)?.id, ...(this.recent?.get(path) ?? [])]);
    return [...ids].filter((id) => id !== undefined).slice(0, MOST_VERSIONS);
  }

  /** The version with an id, unless it is missing or is today's text. */
  private async version(
    id: string,
    source: BaseSource,
    { batch, today }: Question,
    image?: Change['before'],
  ): Promise<Version | undefined> {
    if (today?.id === id) return undefined;
    const bytes = image ? await this.images.load(image) : (await this.checkedOut(id, batch.path))?.bytes;
    return bytes && !(today && sameText(bytes, today.bytes)) ? { id, bytes, source } : undefined;
  }

  private async named({ plan, batch, today }: Question): Promise<Evidence['named']> {
    const tree = batch.base === undefined ? await this.treeAt(plan.base!) : undefined;
    const idOf = ({ base, path }: Batch): string | undefined => base ?? tree?.get(path)?.id;
    const id = idOf(batch);
    if (id === undefined) return tree ? 'absent' : 'missing';
    if (isNamedBy(today, id)) return 'today';
    this.ahead.from(batch, (next) => {
      const base = idOf(next);
      return base === undefined || this.head.get(next.path)?.id.startsWith(base) ? [] : [base];
    });
    const found = await this.checkedOut(id, batch.path);
    if (!found) return 'missing';
    return today && sameText(found.bytes, today.bytes)
      ? 'today'
      : { id: found.id, bytes: found.bytes, source: 'named' };
  }

  private async treeAt(commit: string): Promise<Map<string, Entry> | undefined> {
    if (!this.trees.has(commit)) {
      const found = await this.images.objects?.read(`${commit}^{commit}`);
      this.trees.set(commit, found && (await treeEntries(this.workspace.repository!, this.paths, found.id)));
    }
    return this.trees.get(commit);
  }

  private async atPlanCommit(plan: Plan, path: string): Promise<string | undefined> {
    if (!this.planCommits.has(plan))
      this.planCommits.set(plan, await commitThatAdded(this.workspace.repository!, plan.source!.path));
    const commit = this.planCommits.get(plan);
    return commit && (await this.treeAt(commit))?.get(path)?.id;
  }
}
