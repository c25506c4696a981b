import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import type { BaseSource, Evidence, Version } from '../model/versions.ts';
import { applyPlans } from '../pipeline/apply.ts';
import { readPlan } from '../plan/read.ts';
import { exitStatus, usageReport } from '../report/report.ts';
import type { Report } from '../report/schema.ts';
import { isNamedBy, type Past, type Question } from '../snapshot/past.ts';
import { basePath, type Case, type Expectation, type Files, type readContents, readFiles, writeFiles } from './case.ts';

export interface Result {
  verdicts: Expectation;
  /** The files that are new, or differ from before. */
  after: Files;
}

type Contents = ReturnType<typeof readContents>;

/** What a base is taken for where a case says nothing of it. */
export function defaultNamed({ plan, batch, today }: Question): 'today' | 'missing' | undefined {
  if (batch.base === undefined) return plan.base === undefined ? undefined : 'missing';
  return isNamedBy(today, batch.base) ? 'today' : batch.baseIsHint ? undefined : 'missing';
}

function recordedPast(data: Case, bases: Files, plans: readonly Plan[]): Past {
  const records = new Map(data.past.map((record) => [`${record.plan}/${record.path}`, record]));
  const recordOf = ({ plan, batch }: Question): Case['past'][number] | undefined =>
    records.get(`${plans.indexOf(plan)}/${batch.path}`);
  const load = <T extends { id: string; source: BaseSource }>(version: T, { batch }: Question): T & Version => {
    const bytes = bases.get(basePath(version.id, batch.path));
    if (!bytes) throw new UsageError(`The case lacks base/${basePath(version.id, batch.path)}.`);
    return { ...version, bytes };
  };
  return {
    async evidence(question: Question): Promise<Evidence> {
      const { named = defaultNamed(question), chain, runs = [], trusted = [] } = recordOf(question) ?? {};
      return {
        named: typeof named === 'object' ? load(named, question) : named,
        chain,
        runs: runs.map((run) => ({ made: undefined, ...load(run, question) })),
        trusted: trusted.map((version) => load(version, question)),
      };
    },
    history: async (question) => (recordOf(question)?.history ?? []).map((version) => load(version, question)),
  };
}

function layOut(root: string, { tree }: Case, before: Files): void {
  writeFiles(root, before);
  for (const path of tree.executable ?? []) if (before.has(path)) chmodSync(join(root, path), 0o755);
  const links = Object.entries(tree.links ?? {});
  for (const path of [...(tree.folders ?? []), ...links.map(([link]) => dirname(link))])
    mkdirSync(join(root, path), { recursive: true });
  // Links come last, once every folder is a real one, so that nothing is ever made through a link.
  for (const [path, target] of links) symlinkSync(target, join(root, path));
}

/** The links under a folder, and which files are executable. */
function inspect(root: string, files: Files): Pick<Expectation, 'links' | 'executable'> {
  const links: Record<string, string> = {};
  const visit = (prefix: string): void => {
    for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
      if (entry.isDirectory()) visit(`${prefix}${entry.name}/`);
      else if (entry.isSymbolicLink())
        links[prefix + entry.name] = readlinkSync(join(root, prefix, entry.name)).replaceAll(sep, '/');
    }
  };
  visit('');
  return { links, executable: [...files.keys()].filter((path) => lstatSync(join(root, path)).mode & 0o100).sort() };
}

async function runIn(folder: string, data: Case, contents: Contents): Promise<Report> {
  const { format, path, check: _never, ...options } = data.options;
  const { root: recordedRoot, hash = 'sha1', standings = {} } = data.tree;
  const sources = data.plans.map((name) => contents.plans.get(name) ?? name);
  const missing = sources.find((source) => typeof source === 'string');
  if (missing) throw new UsageError(`The case lacks its plan, ${missing}.`);
  let plans: Plan[];
  try {
    plans = sources.map((bytes, at) => readPlan(bytes, { name: data.plans[at], format, path }));
  } catch (error) {
    if (error instanceof UsageError) return usageReport(error);
    throw error;
  }
  const rebase = (given: string): string =>
    recordedRoot && given.startsWith(`${recordedRoot}/`) ? given.slice(recordedRoot.length + 1) : given;
  for (const entry of plans.flatMap((plan) => plan.files))
    Object.assign(entry, { path: rebase(entry.path), move: entry.move && rebase(entry.move) });
  const workspace = { root: join(folder, 'tree'), stateDir: join(folder, 'state'), hash };
  return applyPlans(
    workspace,
    plans,
    { ...options, anchors: false },
    {
      standings: async () => new Map(Object.entries(standings)),
      past: () => recordedPast(data, contents.base, plans),
    },
  );
}

/** Runs a case through the pipeline, in a folder of its own. */
export async function runCase(data: Case, contents: Contents): Promise<Result> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'patchplan-replay-')));
  const root = join(folder, 'tree');
  try {
    mkdirSync(root);
    layOut(root, data, contents.before);
    const report = await runIn(folder, data, contents);
    const files = readFiles(root);
    const verdicts: Expectation = {
      exit: exitStatus(report),
      files: report.files.map(({ path, status, reason, edits }) => ({
        path,
        status,
        reason,
        edits: edits.map(({ code, status: verdict }) => code ?? verdict),
      })),
      removed: [...contents.before.keys()].filter((path) => !files.has(path)).sort(),
      ...inspect(root, files),
    };
    return {
      verdicts,
      after: new Map([...files].filter(([path, bytes]) => !contents.before.get(path)?.equals(bytes))),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
