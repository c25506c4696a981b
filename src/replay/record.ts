import { readdirSync, readlinkSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { asFault, UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import { type Evidence, type FileState, LINK, type Version } from '../model/versions.ts';
import { applyPlans } from '../pipeline/apply.ts';
import type { LoadedPlan } from '../pipeline/load.ts';
import type { ApplyOptions, Seams } from '../pipeline/options.ts';
import type { ReadPlanOptions } from '../plan/read.ts';
import type { Report } from '../report/schema.ts';
import { statsOf } from '../snapshot/files.ts';
import type { Past, Question } from '../snapshot/past.ts';
import { childOf, insideRoot } from '../snapshot/paths.ts';
import { standingsOf } from '../snapshot/policy.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { ifPresent } from '../store/state.ts';
import { basePath, type Case, type Files, writeFiles, writePart } from './case.ts';
import { saveExpectations } from './replay.ts';
import { defaultNamed, runCase } from './run.ts';

/** These keep git from converting, filtering or ignoring any file of a case. */
const GIT_FILES: [string, Buffer][] = [
  ['.gitattributes', Buffer.from('* -text -filter -ident -working-tree-encoding\n')],
  ['.gitignore', Buffer.from('!*\n')],
];

/** Watches a run, and keeps what it read. */
class Recording {
  readonly before: Files = new Map();
  readonly base: Files = new Map();
  readonly tree = {
    executable: [] as string[],
    folders: [] as string[],
    links: {} as Record<string, string>,
    standings: {},
  };
  readonly past = new Map<string, Case['past'][number]>();
  /** Files that stand in a path's way, or are refused unread: a case needs their names, but not their text. */
  readonly blanks = new Set<string>();
  private readonly workspace: Workspace;
  private readonly plans: readonly Plan[];

  constructor(workspace: Workspace, plans: readonly Plan[]) {
    this.workspace = workspace;
    this.plans = plans;
  }

  readonly seams: Seams = {
    onRead: (path: string, state: FileState | undefined): void => {
      this.blanks.delete(path);
      if (!state || state.mode === LINK) return;
      this.before.set(path, state.bytes);
      if (state.mode & 0o100) this.tree.executable.push(path);
    },
    standings: async (targets, head) => {
      const standings = await standingsOf(this.workspace, targets, head);
      this.tree.standings = Object.fromEntries(standings);
      return standings;
    },
    past: (real: Past): Past => ({
      evidence: async (question: Question): Promise<Evidence> => {
        const evidence = await real.evidence(question);
        const { named, chain, runs, trusted } = evidence;
        const keep = <T extends Version>(version: T): Omit<T, 'bytes'> => this.keep(question, version);
        if (named !== defaultNamed(question))
          this.recordOf(question).named = typeof named === 'object' ? keep(named) : named;
        if (chain) this.recordOf(question).chain = chain;
        if (runs.length + trusted.length > 0)
          Object.assign(this.recordOf(question), { runs: runs.map(keep), trusted: trusted.map(keep) });
        return evidence;
      },
      history: async (question: Question): Promise<Version[]> => {
        const history = await real.history(question);
        if (history.length > 0)
          this.recordOf(question).history = history.map((version) => this.keep(question, version));
        return history;
      },
    }),
  };

  /** Notes the links, folders and other obstacles on the way to a path. */
  trace(given: string, hops = 0): void {
    const { root } = this.workspace;
    const parts = insideRoot(root, resolve(root, given.replaceAll('\\', '/')))?.split('/') ?? [];
    if (
      hops > 40 ||
      given.length > 4000 ||
      /[\x00-\x1f]/.test(given) ||
      parts.some((part) => /^\.git$/i.test(part) || part.length > 255)
    )
      return;
    for (let at = 0, path = ''; at < parts.length && parts[0] !== ''; at++) {
      path = childOf(path, parts[at]!);
      const stats = statsOf(join(root, path));
      if (stats?.isDirectory() && at < parts.length - 1) continue;
      if (stats?.isSymbolicLink()) {
        const folder = dirname(join(root, path));
        const target = resolve(folder, readlinkSync(join(root, path)));
        const inside = insideRoot(root, target);
        this.tree.links[path] = (
          inside === undefined ? join(relative(folder, root), '../outside') : relative(folder, target) || '.'
        ).replaceAll(sep, '/');
        if (inside !== undefined) this.trace(posix.join(inside, ...parts.slice(at + 1)), hops + 1);
      } else if (stats?.isFile()) this.blanks.add(path);
      else if (stats) this.tree.folders.push(path);
      else if (at > 0 && hops > 0) this.tree.folders.push(posix.dirname(path));
      return;
    }
  }

  private keep<T extends Version>({ batch }: Question, { bytes, ...version }: T): Omit<T, 'bytes'> {
    this.base.set(basePath(version.id, batch.path), bytes);
    return version;
  }

  private recordOf({ plan, batch: { path } }: Question): Case['past'][number] {
    const index = this.plans.indexOf(plan);
    const key = `${index}/${path}`;
    if (!this.past.has(key)) this.past.set(key, { plan: index, path });
    return this.past.get(key)!;
  }
}

/** Returns a stand-in for `applyPlans` that also saves the run in `folder`, as a replay case. */
export function recorder(
  folder: string,
  loaded: readonly LoadedPlan[],
  { format, path }: ReadPlanOptions,
): typeof applyPlans {
  const planFiles: Files = new Map(
    loaded.map(({ plan, bytes }, at) => [
      `plan${loaded.length > 1 ? `-${at + 1}` : ''}${/^\.\w+$/.exec(extname(plan.name))?.[0] ?? '.txt'}`,
      bytes,
    ]),
  );
  return async (workspace: Workspace, plans: readonly Plan[], options: ApplyOptions = {}): Promise<Report> => {
    if (statsOf(folder)?.isFile() || ifPresent(() => readdirSync(folder))?.length)
      throw new UsageError(`--record needs a new or empty folder, and ${folder} is neither.`);
    const recording = new Recording(workspace, plans);
    const named = plans.flatMap((plan) =>
      plan.files.flatMap((entry) => (entry.move === undefined ? [entry.path] : [entry.path, entry.move])),
    );
    for (const name of named) recording.trace(name);
    const report = await applyPlans(workspace, plans, options, recording.seams);
    if (report.error) return report;

    const { dryRun, allOrNothing, requireBase, lineWins, trackedOnly, allow, deny, check } = options;
    const root = named.some((name) => isAbsolute(name) && insideRoot(workspace.root, name))
      ? workspace.root
      : undefined;
    const data: Case = {
      version: 1,
      plans: [...planFiles.keys()],
      options: {
        format,
        path,
        dryRun,
        allOrNothing,
        requireBase,
        lineWins,
        trackedOnly,
        allow: allow && [...allow],
        deny: deny && [...deny],
        check,
      },
      tree: { root, hash: workspace.hash === 'sha1' ? undefined : workspace.hash, ...recording.tree },
      past: [...recording.past.values()],
    };
    const { before, base, blanks } = recording;
    for (const name of blanks) before.set(name, Buffer.alloc(0));
    try {
      // Expectations come from a replay, so that a check or the state of the index, which no replay has, plays no part in them.
      const result = await runCase(data, { before, base, plans: planFiles, after: new Map() });
      writeFiles(folder, [...GIT_FILES, ...planFiles]);
      writePart(folder, 'before', before);
      writePart(folder, 'base', base);
      saveExpectations(folder, data, result);
      return report;
    } catch (error) {
      return {
        ...report,
        notes: [...(report.notes ?? []), `The run stands, but its case could not be saved: ${asFault(error).message}`],
      };
    }
  };
}
