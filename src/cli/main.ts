import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asFault, UsageError } from '../model/errors.ts';
import { faultOf, makeReport, usageReport } from '../report/report.ts';
import { neutralise } from '../text/strings.ts';
import type { Command } from './command.ts';
import { print, printError, printReport } from './output.ts';

/** Each command is set up only when it is the one asked for. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<Command>]> = {
  cat: ['Show files as anchored lines', async () => (await import('./commands/read.ts')).cat],
  grep: ['Search files, and show anchored hits', async () => (await import('./commands/read.ts')).grep],
  apply: ['Apply plans', async () => (await import('./commands/apply.ts')).apply],
  undo: ['Revert the last run', async () => (await import('./commands/undo.ts')).undo],
  replay: ['Run recorded cases, and compare the results', async () => (await import('./commands/replay.ts')).replay],
  hook: ['Apply the staged plans from a pre-commit hook', async () => (await import('./commands/hook.ts')).hook],
  loop: ['Edit, check and retry with a model', async () => (await import('./commands/loop.ts')).loop],
  prompt: [
    'Print instructions that teach a model the format',
    async () => (await import('./commands/prompt.ts')).prompt,
  ],
  schema: ['Print the JSON Schema of plans or reports', async () => (await import('./commands/schema.ts')).schema],
};

const HELP = `Usage: patchplan COMMAND [options]

Applies edit plans written by coding agents.

${Object.entries(COMMANDS)
  .map(([name, [summary]]) => `  ${name.padEnd(8)}${summary}\n`)
  .join('')}
\`patchplan COMMAND --help\` lists a command's options.
Exit status: 0 done, 1 something was refused, 2 unusable plan or command line, 3 fault of the environment.
`;

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    printError(HELP);
    return 2;
  }
  if (name === 'help' && args[0] !== undefined) return dispatch([args[0], '--help']);
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name]![1]()).run(args);
  if (['--help', '-h', 'help'].includes(name)) print(HELP);
  else if (['--version', '-V', '-v'].includes(name))
    print(`${JSON.parse(readFileSync(join(__dirname, '../../package.json'), 'utf8')).version}\n`);
  else
    throw new UsageError(
      `There is no command ${JSON.stringify(name)}. The commands are ${Object.keys(COMMANDS).join(', ')}.`,
    );
  return 0;
}

// A larger pool spares most files an allocation of their own, and the collector the work of freeing it.
Buffer.poolSize = 2 ** 18;

async function main(): Promise<number> {
  try {
    return await dispatch(process.argv.slice(2));
  } catch (error) {
    return printReport(
      error instanceof UsageError ? usageReport(error) : makeReport([], { error: faultOf(asFault(error)) }),
    );
  }
}

main()
  .catch((error: Error) => {
    const detail = process.env.PATCHPLAN_DEBUG
      ? `\n${error.stack}`
      : `: ${neutralise(error.message)}. Set PATCHPLAN_DEBUG=1 to see where.`;
    printError(`patchplan: internal error${detail}\n`);
    return 3;
  })
  .then((status) => {
    // Output is written already, except on Windows, and freeing a large run's memory first only takes time.
    if (process.platform !== 'win32') process.exit(status);
    process.exitCode = status;
  });
