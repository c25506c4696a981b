import { accessSync, constants, existsSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { asFault, UsageError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { applyPlans } from '../../pipeline/apply.ts';
import { type LoadedPlan, loadPlanFile, situate } from '../../pipeline/load.ts';
import type { ApplyOptions } from '../../pipeline/options.ts';
import { FORMATS } from '../../plan/formats/index.ts';
import { type ReadPlanOptions, readPlan, tooLarge } from '../../plan/read.ts';
import { renderMarkdown } from '../../report/markdown.ts';
import { faultOf, makeReport, usageReport } from '../../report/report.ts';
import type { Report } from '../../report/schema.ts';
import { INBOX, inboxPlans } from '../../snapshot/inbox.ts';
import { openWorkspace, type Workspace } from '../../snapshot/workspace.ts';
import { neutralise } from '../../text/strings.ts';
import { defineCommand, oneOf, POLICY_FLAGS } from '../command.ts';
import { interruptibly, printError, printReport, toJson } from '../output.ts';

async function loadStdin(options: ReadPlanOptions): Promise<LoadedPlan> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LIMITS.planBytes) throw tooLarge('stdin');
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return { plan: readPlan(bytes, { ...options, name: 'stdin' }), bytes };
}

async function loadAll(
  names: readonly string[],
  opening: Promise<Workspace>,
  options: ReadPlanOptions,
): Promise<LoadedPlan[]> {
  if (names.filter((name) => name === '-').length > 1) throw new UsageError('Standard input can be read only once.');
  let files = names;
  if (files.length === 0) {
    const { root } = await opening;
    files = inboxPlans(root).map((path) => relative('.', join(root, path)));
    if (files.length === 0)
      throw new UsageError(`Name a plan, or - for standard input. The inbox, ${INBOX}/, has none.`);
  }
  const plans: LoadedPlan[] = [];
  for (const file of files) plans.push(file === '-' ? await loadStdin(options) : loadPlanFile(file, options));
  return plans;
}

const OVERWRITES = '--report names a plan, or a file that a plan changes. Choose another name.';

/** Finds out before anything is written whether the report can be. */
function checkReportFile(file: string, plans: readonly string[]): void {
  if (plans.some((plan) => resolve(plan) === resolve(file))) throw new UsageError(OVERWRITES);
  if (!/\.(?:json|md)$/i.test(file)) throw new UsageError('--report needs a file name that ends in .json or .md.');
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    accessSync(stats ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new UsageError(`The report cannot be written to ${file}: ${(error as Error).message}`);
  }
}

/** The report is written last, so it would replace a plan or an edited file with no way back. */
function isPartOfRun(file: string, { root }: Workspace, loaded: readonly LoadedPlan[]): boolean {
  const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));
  const report = real(join(real(dirname(file)), basename(file)));
  const isReport = (path: string | undefined): boolean =>
    path !== undefined && /\.(?:json|md)$/i.test(path) && real(resolve(root, path.replaceAll('\\', '/'))) === report;
  return loaded.some(
    ({ plan, file: source }) =>
      isReport(source) || plan.files.some(({ path, move }) => isReport(path) || isReport(move)),
  );
}

export const apply = defineCommand({
  usage: 'apply [PLAN…] [options]',
  summary:
    "Applies plans in order, each file's edits together or not at all. - is standard input; with no PLAN, the inbox.",
  flags: {
    'dry-run': { short: 'n', help: 'Write nothing, and show the diffs' },
    diff: { help: 'Show the diffs' },
    'all-or-nothing': { help: 'One rejection stops every file' },
    'require-base': { help: 'Refuse anchored edits that name no base' },
    'line-wins': { help: 'Write to the stated line of an ambiguous anchor' },
    commit: { help: 'Make one commit of the accepted files' },
    'commit-each': { help: 'Make one commit for each accepted file' },
    message: { short: 'm', value: 'TEXT', help: "Use this commit message, not the plan's" },
    staged: { help: 'Edit the index, and carry the edit to the working tree' },
    check: { value: 'COMMAND', help: 'Run after writing; roll back if it fails' },
    ...POLICY_FLAGS,
    format: { value: 'NAME', help: `One of ${FORMATS.join(', ')}; by default the content decides` },
    path: { value: 'PATH', help: 'The file to edit, where the plan names none' },
    json: { help: 'Print the report as JSON' },
    report: { value: 'FILE', help: 'Also write the report to a .json or .md file' },
    record: { value: 'DIR', help: 'Save the run as a replay case' },
  },
  async run(flags, names): Promise<number> {
    // git starts up while the plans are parsed.
    const opening = openWorkspace();
    opening.catch(() => {});
    let reportFile = flags.report;
    if (reportFile !== undefined) checkReportFile(reportFile, names);
    const showsDiffs = flags.diff || flags['dry-run'];
    const detailed = Boolean(flags.json || flags.report);
    let report: Report;
    try {
      if (flags.commit && flags['commit-each']) throw new UsageError('Use --commit or --commit-each, not both.');
      const reading = { format: oneOf('--format', flags.format, FORMATS), path: flags.path };
      const loaded = await loadAll(names, opening, reading);
      const workspace = await opening;
      if (reportFile && isPartOfRun(reportFile, workspace, loaded)) {
        reportFile = undefined;
        throw new UsageError(OVERWRITES);
      }
      const plans = loaded.map((plan) => situate(plan, workspace));
      const options: ApplyOptions = {
        dryRun: flags['dry-run'],
        allOrNothing: flags['all-or-nothing'],
        requireBase: flags['require-base'],
        lineWins: flags['line-wins'],
        commit: flags['commit-each'] ? 'each' : flags.commit,
        message: flags.message,
        staged: flags.staged,
        check: flags.check,
        allow: flags.allow,
        deny: flags.deny,
        diffs: showsDiffs || detailed,
        anchors: detailed,
      };
      const folder = flags.record;
      const record =
        folder === undefined ? undefined : (await import('../../replay/record.ts')).recorder(folder, loaded, reading);
      loaded.length = 0;
      report = await interruptibly((hooks) => (record ?? applyPlans)(workspace, plans, { ...options, ...hooks }));
    } catch (error) {
      report = error instanceof UsageError ? usageReport(error) : makeReport([], { error: faultOf(asFault(error)) });
    }
    const status = printReport(report, { json: flags.json, diffs: showsDiffs });
    try {
      if (reportFile) writeFileSync(reportFile, /\.md$/i.test(reportFile) ? renderMarkdown(report) : toJson(report));
    } catch (error) {
      // The run stands, and its status says so.
      printError(`patchplan: the report could not be written: ${neutralise(asFault(error).message)}\n`);
    }
    return status;
  },
});
