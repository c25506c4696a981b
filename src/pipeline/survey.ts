import { IndexView } from '../commit/index-view.ts';
import { type Entry, treeEntries } from '../git/listings.ts';
import type { Plan } from '../model/plan.ts';
import { Namesakes } from '../snapshot/namesakes.ts';
import { RepositoryPast } from '../snapshot/past.ts';
import { Paths } from '../snapshot/paths.ts';
import { policyOf, type Standing, standingsOf } from '../snapshot/policy.ts';
import { ReadAhead } from '../snapshot/read-ahead.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { RecentRuns } from '../store/recent.ts';
import type { Session } from '../write/session.ts';
import { type Item, intake, targetsOf } from './intake.ts';
import type { ApplyOptions, Seams } from './options.ts';
import { Tree } from './tree.ts';

/** What the repository says of a run's paths, looked up once for all of them. */
export interface Survey {
  items: Item[];
  paths: Paths;
  tree: Tree;
  head: ReadonlyMap<string, Entry>;
  standings: ReadonlyMap<string, Standing>;
  refusePath: ReturnType<typeof policyOf>;
  namesakes: Namesakes;
  index: IndexView | undefined;
  runs: RecentRuns;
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
  const runs = new RecentRuns(workspace.stateDir);
  const [head, index] = await Promise.all([
    repository ? treeEntries(repository, names) : new Map<string, Entry>(),
    repository && (options.commit || options.staged)
      ? IndexView.open(repository, session.images.objects!, names, Boolean(options.commit))
      : undefined,
    // Plans that name no base will need the journals, which can be read while git is at work.
    items.some(({ plan, batch }) => (batch.base ?? plan.base) === undefined) &&
      Promise.resolve().then(() => runs.read()),
  ]);
  const standings = await (seams.standings ?? standingsOf.bind(null, workspace))(targets, head);
  const refusePath = policyOf(options);
  return {
    items,
    paths,
    tree,
    head,
    standings,
    refusePath,
    namesakes: new Namesakes(workspace, names, refusePath),
    index,
    runs,
    past: new RepositoryPast(workspace, session.images, runs, new ReadAhead(session.images, items), names, head),
  };
}
