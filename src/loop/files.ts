import { stripVTControlCharacters } from 'node:util';
import { asFault } from '../model/errors.ts';
import type { ApplyOptions } from '../pipeline/options.ts';
import { hasChanged } from '../pipeline/tree.ts';
import { faultOf, makeReport } from '../report/report.ts';
import type { Report } from '../report/schema.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { tookTooLong, withDeadline } from './commands.ts';
import { land, type Originals, readOriginals } from './disk.ts';
import { Drafts } from './drafts.ts';
import type { Judgement } from './questions.ts';
import { type Attempt, describeRejections, type Host, type RoundOptions, Rounds } from './rounds.ts';

export interface FileLoopOptions extends RoundOptions, Pick<ApplyOptions, 'allow' | 'deny' | 'check' | 'onWait'> {
  /** The seconds that the check may take. */
  timeout: number;
  onNote: (note: string) => void;
}

export interface FileLoopResult {
  /** Of the run that landed, or of what stopped the loop. */
  report: Report;
  /** Why the loop gave up, if it reached a bound. */
  exhausted?: string | undefined;
  iterations: number;
  history: Attempt[];
}

/** Ends the loop over something that no reply could mend. */
class Halt extends Error {
  readonly report: Report;

  constructor(report: Report) {
    super('The loop cannot go on.');
    this.report = report;
  }
}

async function read(workspace: Workspace, names: readonly string[], options: FileLoopOptions): Promise<Originals> {
  const originals = await readOriginals(workspace, names, options);
  for (const note of originals.notes) options.onNote(note);
  if (originals.refused.length > 0) throw new Halt(makeReport(originals.refused));
  return originals;
}

/** Keeps the drafts in step with the disk, and writes them only to be checked, or once they are accepted. */
class FileHost implements Host {
  landed: Report = makeReport([]);
  private readonly workspace: Workspace;
  private readonly drafts: Drafts;
  private readonly options: FileLoopOptions;

  constructor(workspace: Workspace, drafts: Drafts, options: FileLoopOptions) {
    this.workspace = workspace;
    this.drafts = drafts;
    this.options = options;
  }

  async refresh(): Promise<string | undefined> {
    const { workspace, drafts, options } = this;
    const paths = drafts.files.map(({ path }) => path);
    const { files } = await read(workspace, paths, options);
    const lost = drafts.files.filter((draft) => {
      const current = files.get(draft.path);
      if (!hasChanged({ original: draft.original, current })) return false;
      options.onNote(`${draft.path} has changed on disk; the loop goes on from that version.`);
      return !drafts.rebase(draft, current);
    });
    const names = lost.map(({ path }) => path).join(', ');
    return names ? `conflict: someone else has changed ${names}, so your edits there are dropped.` : undefined;
  }

  async judge(askModel: () => Promise<Judgement | undefined>): Promise<Judgement | undefined> {
    if (this.options.check === undefined) {
      const verdict = await askModel();
      if (!verdict?.satisfied) return verdict;
    }
    const reason = (await this.refresh()) ?? (await this.land());
    return { satisfied: reason === undefined, reason };
  }

  /** Returns why the drafts did not stay on disk, if they did not. */
  private async land(): Promise<string | undefined> {
    const { allow, deny, check, onWait, timeout, signal } = this.options;
    const { result: report, timedOut } = await withDeadline(timeout, signal, (limited) =>
      land(this.workspace, this.drafts, { allow, deny, check, onWait, signal: check ? limited : signal }),
    );
    if (timedOut && report.error?.code === 'interrupted' && !report.error.notRestored)
      return `check-failed: ${tookTooLong('check', timeout)}`;
    if (report.error) throw new Halt(report);
    if (report.check?.passed === false)
      return `check-failed: ${check}\n${stripVTControlCharacters(report.check.output)}`.trimEnd();
    if (report.counts.rejected > 0) return describeRejections(report.files);
    this.landed = report;
    return undefined;
  }
}

/** Runs the loop on files, named from the root. They change only if it is satisfied, and then in one run. */
export async function loopOnFiles(
  workspace: Workspace,
  names: readonly string[],
  requirement: string,
  options: FileLoopOptions,
): Promise<FileLoopResult> {
  let rounds: Rounds | undefined;
  let ending: Pick<FileLoopResult, 'report' | 'exhausted'>;
  try {
    const drafts = new Drafts((await read(workspace, names, options)).files, workspace.hash);
    const host = new FileHost(workspace, drafts, options);
    rounds = new Rounds(drafts, requirement, options);
    ending = { exhausted: await rounds.run(host), report: host.landed };
  } catch (error) {
    ending = { report: error instanceof Halt ? error.report : makeReport([], { error: faultOf(asFault(error)) }) };
  }
  return { ...ending, iterations: rounds?.iterations ?? 0, history: rounds?.history ?? [] };
}
