import { realpathSync } from 'node:fs';
import { stagedUnder } from '../../git/pending.ts';
import { findRepository, type Repository } from '../../git/repository.ts';
import { installHook, shellWord } from '../../hook/install.ts';
import { UsageError } from '../../model/errors.ts';
import type { ApplyOptions } from '../../pipeline/options.ts';
import { INBOX, isInInbox } from '../../snapshot/inbox.ts';
import { neutralise } from '../../text/strings.ts';
import { defineCommand, POLICY_FLAGS } from '../command.ts';
import { interruptibly, print, printError, printReport } from '../output.ts';

async function needRepository(): Promise<Repository> {
  const repository = await findRepository(process.cwd());
  if (!repository) throw new UsageError('hook needs a git repository, and this folder is not in one.');
  return repository;
}

async function install(flags: Record<string, boolean | string[] | undefined>): Promise<number> {
  const words = Object.entries(flags).flatMap(([name, value]) =>
    Array.isArray(value) ? value.map((item) => `--${name}=${item}`) : `--${name}`,
  );
  const file = installHook((await needRepository()).hooksDir, realpathSync(process.argv[1]!), words);
  print(`Installed ${neutralise(file)}\n`);
  return 0;
}

async function runHook(options: ApplyOptions): Promise<number> {
  // Most commits have no plan, and cost this one call of git.
  const inInbox = await stagedUnder(process.cwd(), INBOX).catch(async (error: unknown) => {
    await needRepository();
    throw error;
  });
  const staged = inInbox.filter(({ path }) => isInInbox(path));
  if (staged.length === 0) return 0;
  const { applyStaged, changedPaths } = await import('../../hook/apply.ts');
  const report = await interruptibly((hooks) => applyStaged(staged, { ...options, ...hooks }));
  if (!report) return 0;
  const status = printReport(report);
  if (status === 1) printError('\nThe commit is stopped. Fix the plan and stage it again, or unstage it.\n');
  if (status !== 0 || options.staged) return status;
  const paths = changedPaths(report).map(shellWord).join(' ');
  printError(
    `\nThe edits are not staged. Review them, stage them and commit again:\n  git add -- ${neutralise(paths)}\n`,
  );
  return 1;
}

export const hook = defineCommand({
  usage: 'hook [install] [options]',
  summary:
    `From a pre-commit hook: applies the plans staged in ${INBOX}/, all or nothing, so that their edits join the commit.\n` +
    '`hook install` writes such a hook, with the options given.',
  flags: {
    'no-stage': { help: 'Edit the files only, and stop the commit; the rule under the pre-commit framework' },
    'require-base': { help: 'Refuse anchored edits that name no base' },
    ...POLICY_FLAGS,
  },
  async run(flags, operands): Promise<number> {
    if (operands.join(' ') === 'install') return install(flags);
    if (operands.length > 0)
      throw new UsageError(
        `hook takes no paths: it applies the plans staged in ${INBOX}/. See \`patchplan hook --help\`.`,
      );
    // The framework sets unstaged changes aside, and cannot put them back once a hook has staged an edit near them.
    const staged = !flags['no-stage'] && process.env.PRE_COMMIT !== '1';
    return runHook({ staged, requireBase: flags['require-base'], allow: flags.allow, deny: flags.deny });
  },
});
