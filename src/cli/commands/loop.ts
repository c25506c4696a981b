import { commandModel } from '../../loop/commands.ts';
import { type FileLoopResult, loopOnFiles } from '../../loop/files.ts';
import { type Attempt, DEFAULTS, type Model } from '../../loop/rounds.ts';
import { UsageError } from '../../model/errors.ts';
import { fromRoot } from '../../read/reader.ts';
import { exitStatus } from '../../report/report.ts';
import { painter, renderError, textLines } from '../../report/terminal.ts';
import { openWorkspace } from '../../snapshot/workspace.ts';
import { neutralise } from '../../text/strings.ts';
import { defineCommand, POLICY_FLAGS, wholeNumber } from '../command.ts';
import { interruptibly, print, printError, printReport, toJson, usesColour } from '../output.ts';

const TIMEOUT = 600;
const SHOWN_LINES = 12;

function required(flag: string, value: string | undefined): string {
  if (value?.trim()) return value;
  throw new UsageError(`${flag} ${value === undefined ? 'is needed' : 'is empty'}. See \`patchplan loop --help\`.`);
}

function showAttempt({ iteration, outcome, error = '' }: Attempt): void {
  const paint = painter(usesColour(2));
  const lines = textLines(error);
  if (lines.length > SHOWN_LINES) lines.splice(SHOWN_LINES / 2, lines.length - SHOWN_LINES, '…');
  const detail = lines.map((line) => `  ${paint('dim', line)}\n`).join('');
  printError(`round ${iteration}: ${paint(outcome === 'satisfied' ? 'green' : 'yellow', outcome)}\n${detail}`);
}

function printResult({ report, exhausted, iterations, history }: FileLoopResult, json: boolean | undefined): number {
  const status = exhausted ? 1 : exitStatus(report);
  if (json) {
    print(toJson({ satisfied: status === 0, iterations, history, report }));
    printError(renderError(report));
  } else if (status === 0 && report.counts.applied === 0) print('The goal is met, and no file had to change.\n');
  else if (!exhausted) printReport(report, { diffs: true });
  if (exhausted) printError(`patchplan: ${exhausted} The files are as they were.\n`);
  return status;
}

export const loop = defineCommand({
  usage: 'loop PATH… --goal TEXT --model-cmd COMMAND [options]',
  summary: 'Has a model edit the named files until the goal is met. If it is not, they stay as they were.',
  flags: {
    goal: { value: 'TEXT', help: 'What must be true of the files' },
    'model-cmd': { value: 'COMMAND', help: 'Reads a prompt on standard input, and prints the reply' },
    check: { value: 'COMMAND', help: 'The goal is met when this succeeds; by default the model judges' },
    'max-iterations': { value: 'N', help: `Give up after N plans (${DEFAULTS.maxIterations})` },
    'max-unparseable': { value: 'N', help: `Give up after N unreadable replies in a row (${DEFAULTS.maxUnparseable})` },
    timeout: { value: 'SECONDS', help: `The limit for each run of either command (${TIMEOUT})` },
    ...POLICY_FLAGS,
    json: { help: 'Print the result as JSON' },
  },
  async run(flags, names): Promise<number> {
    if (names.length === 0) throw new UsageError('Name the files that the model may edit.');
    const goal = required('--goal', flags.goal);
    const timeout = wholeNumber('--timeout', flags.timeout, 1) ?? TIMEOUT;
    const ask = commandModel(required('--model-cmd', flags['model-cmd']), process.cwd(), timeout);
    const model: Model = (prompt, context) => {
      printError(`round ${context.iteration}: asking for ${context.purpose === 'edit' ? 'a plan' : 'a verdict'}\n`);
      return ask(prompt, context);
    };
    const options = {
      model,
      timeout,
      check: flags.check === undefined ? undefined : required('--check', flags.check),
      maxIterations: wholeNumber('--max-iterations', flags['max-iterations'], 1),
      maxUnparseable: wholeNumber('--max-unparseable', flags['max-unparseable'], 1),
      allow: flags.allow,
      deny: flags.deny,
      onAttempt: showAttempt,
      onNote: (note: string) => printError(`patchplan: ${neutralise(note)}\n`),
    };
    const workspace = await openWorkspace();
    const paths = names.map(fromRoot(workspace, '.'));
    const result = await interruptibly(({ signal, onWait }) =>
      loopOnFiles(workspace, paths, goal, { ...options, signal, onWait }),
    );
    return printResult(result, flags.json);
  },
});
